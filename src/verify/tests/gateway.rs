//! A synthetic gateway and custodian. They share no code with the checkers' idea of a link.

use super::Scratch;
use crate::crypto::p256::testing::SigningKey;
use crate::crypto::sha256;
use crate::json::{Document, Json};

/// One of each payload, in an honest order. `<x>` stands for a digest, `#` for the story's number.
const STORY: [&str; 20] = [
    r#""GOVERNANCE_THRESHOLDS_LOADED","thresholds_digest":"<t>""#,
    r#""CBF_COMMIT","debit_id":"a#",COMMIT"#,
    r#""GOVERNANCE_DECISION","schema_version":2,"params_hash":"<p>","thresholds_digest":"<t>",ALLOW"#,
    r#""GOVERNANCE_TRACE","schema_version":1,"seal_ref":"<a#>",ALLOW"#,
    r#""GOVERNANCE_SEAL_CONSUMED","seal_ref":"<a#>",CONSUMED"#,
    r#""GOVERNANCE_TRACE","schema_version":1,"seal_ref":"<a#>","phase":"EXECUTED","action":"pay""#,
    r#""ACTUATION_RECEIPT","governance_decision_digest":"<a#>","action":"pay""#,
    r#""GOVERNANCE_SETTLEMENT","seal_ref":"<a#>","executed":true,"status":"CONFIRMED","debit_ids":["a#","x"],"failures":[]"#,
    r#""CBF_COMMIT","debit_id":"b#",COMMIT"#,
    r#""GOVERNANCE_DECISION","schema_version":2,"params_hash":"<p>","thresholds_digest":"<t>",NARROWED"#,
    r#""GOVERNANCE_SEAL_CONSUMED","seal_ref":"<b#>",CONSUMED"#,
    r#""ACTUATION_REFUSAL_RECEIPT","governance_decision_digest":"<b#>","action":"pay""#,
    r#""CBF_ROLLBACK","debit_id":"b#","invariant_id":"cash","status":"ROLLED_BACK","state_before":90,"restore":10,"state_after":100"#,
    r#""CBF_ROLLBACK","debit_id":"b#","status":"NOOP","state_before":100,"restore":0,"state_after":100"#,
    r#""GOVERNANCE_SETTLEMENT","seal_ref":"<b#>","executed":false,"status":"ROLLED_BACK","debit_ids":["b#"]"#,
    r#""RECONCILIATION_DISCREPANCY_FENCE","controlId":"CA-7","fence_id":"cash:#","fence_epoch":#,"invariant_id":"cash","timestamp_utc":"now","discrepancy_count":1,"reasons":["drift"],"discrepancy_digests":["<d>"],"custodian_snapshot_digest":"<s>""#,
    r#""GOVERNANCE_REFUSAL","receipt":{"proof_hash":"<r#>","violated_rule":"RECONCILIATION_FENCE_ACTIVE (fence_id=cash:#, fence_epoch=#)"}"#,
    r#""WORKLOAD_QUARANTINE_RECEIPT","refusal_proof_hash":"<r#>""#,
    r#""GOVERNANCE_REFUSAL_RECEIPT","receipt_digest":"<q#>","refusal_reason":"déjà vu""#,
    r#""GOVERNANCE_INFRASTRUCTURE_BLOCK","dependency":"opa","failure_code":"OPA_ERROR","params_hash":"<p>""#,
];

const PARTS: [(&str, &str); 5] = [
    (
        ",COMMIT",
        r#","invariant_id":"cash","state_before":100,"cost":10,"state_after":90,"threshold":20,"gamma":0.5,"h_t":80,"h_next":70"#,
    ),
    (",CONSUMED", r#","decision_record_hash":"DECIDED","action":"pay","params_hash":"<p>""#),
    (
        ",ALLOW",
        r#","verdict":"ALLOW","phase":"SEAL_ISSUED","narrower_present":false,"clamped_params_valid":false,RUN["opa","PASS"]]"#,
    ),
    (
        ",NARROWED",
        r#","verdict":"NARROW","phase":"NARROW","narrower_present":true,"clamped_params_valid":true,RUN["opa","FAIL"]],"clamped_governed":false,"clamped_plan":[["opa",1],["ftra",1],["stpa",1]],"clamped_outcomes":[["opa","PASS"],["ftra","PASS"],["stpa","PASS"]]"#,
    ),
    (
        ",RUN",
        r#","action":"pay","profile":"FULL","seal_present":true,"governed":false,"plan":[["ftra",1],["stpa",1],["opa",1]],"outcomes":[["ftra","PASS"],["stpa","PASS"],"#,
    ),
];

/// The payloads of `count` stories, with `<x>` still in them.
pub fn stories(count: usize) -> Vec<String> {
    let tell = |number: usize| {
        STORY.map(|payload| {
            let whole = PARTS
                .iter()
                .fold(payload.to_owned(), |text, (name, part)| text.replace(name, part));
            format!("{{\"type\":{}}}", whole.replace('#', &number.to_string()))
        })
    };
    (1..=count).flat_map(tell).collect()
}

pub fn digest(name: &str) -> String {
    sha256(name.as_bytes()).to_string()
}

pub fn with_digests(payload: &str) -> String {
    let pieces = payload.split(['<', '>']).enumerate();
    pieces.map(|(i, piece)| if i % 2 == 1 { digest(piece) } else { piece.into() }).collect()
}

pub fn field(record: &str, name: &str) -> String {
    Document::default().parse(record).unwrap().get(name).unwrap().as_str().unwrap().into()
}

/// The records of one chain, from genesis. The first also has the hashed `fields`.
pub fn chain(id: &str, payloads: &[String], fields: &[(&'static str, &str)]) -> Vec<String> {
    continued(id, (0, ""), payloads, fields)
}

/// Likewise, from the sequence `first` on, after a record with the hash `head`.
pub fn continued(
    id: &str,
    (first, head): (usize, &str),
    payloads: &[String],
    fields: &[(&'static str, &str)],
) -> Vec<String> {
    let (mut head, mut decided) = (head.to_owned(), digest("nothing"));
    let link = |(sequence, payload): (usize, &String)| {
        let payload = with_digests(payload).replace("DECIDED", &decided);
        let event_type = payload.split('"').nth(3).unwrap();
        let mut record = vec![
            ("schema", "cage-audit/3.0"),
            ("chain_id", id),
            ("event_type", event_type),
            ("control_id", "AC-3"),
            ("trace_id", "7"),
            ("hash_algorithm", "SHA-256"),
            ("canonicalization", "RFC8785"),
        ];
        record.extend(fields.iter().filter(|_| sequence == 0));
        let header = record.iter().map(|&(name, text)| (name, text.into()));
        let header = Json::object(header.chain([("sequence", sequence.into())])).canonical();
        let hash = digest(&[&head, &header, &payload].map(String::as_str).concat());
        let (sequence, stream_id) = (sequence.to_string(), format!("{}-{sequence}", id.len()));
        record.extend([("sequence", &*sequence), ("prev_hash", &head), ("record_hash", &hash)]);
        record.extend([("payload_json", &*payload), ("stream_id", &stream_id)]);
        let record =
            Json::object(record.into_iter().map(|(name, text)| (name, text.into()))).compact();
        if event_type == "GOVERNANCE_DECISION" {
            decided = hash.clone();
        }
        head = hash;
        record
    };
    (first..).zip(payloads).map(link).collect()
}

pub fn stream(payloads: &[String]) -> Vec<String> {
    chain("main", payloads, &[])
}

/// A batch, before its attestation is signed.
#[derive(Clone)]
pub struct Batch {
    pub stem: String,
    pub data: String,
    pub attestation: String,
}

impl Batch {
    pub fn of(records: &[String]) -> Self {
        let (first, last) = (&records[0], &records[records.len() - 1]);
        let [from, to] =
            [first, last].map(|record| field(record, "sequence").parse::<u64>().unwrap());
        let stem = format!("2026/{}/{from:012}-{to:012}", field(first, "chain_id"));
        let data = records.join("\n") + "\n";
        let attestation = Json::object([
            ("schema", "cage-evidence-batch/2".into()),
            ("deployment_posture", "production".into()),
            ("stream_key", "evidence".into()),
            ("chain_id", field(first, "chain_id").into()),
            ("first_sequence", from.into()),
            ("last_sequence", to.into()),
            ("entries_count", records.len().into()),
            ("first_stream_id", field(first, "stream_id").into()),
            ("last_stream_id", field(last, "stream_id").into()),
            ("first_prev_hash", field(first, "prev_hash").into()),
            ("last_record_hash", field(last, "record_hash").into()),
            ("content_sha256", digest(&data).into()),
            ("data_key", format!("evidence-stream/{stem}.ndjson").into()),
            ("gap", Json::object([("detected", false.into())])),
            ("signature_status", "SIGNED".into()),
            ("evidentiary", true.into()),
        ]);
        Self { stem, data, attestation: attestation.canonical() }
    }

    /// Changes what its attestation says, before that is signed.
    #[track_caller]
    pub fn attesting(self, old: &str, new: &str) -> Self {
        assert!(self.attestation.contains(old), "{old}");
        Self { attestation: self.attestation.replace(old, new), ..self }
    }

    pub fn signed(&self) -> String {
        let canonical = Document::default().parse(&self.attestation).unwrap().canonical();
        let value = SigningKey::from_seed(1).sign_hex(&sha256(canonical.as_bytes()));
        format!(
            r#"{{"signature":{{"algorithm":"AWS_KMS","key_id":"k","value":"{value}"}},{}"#,
            &canonical[1..]
        )
    }

    pub fn store(&self, scratch: &Scratch, archive: &str) {
        scratch.write(&format!("{archive}/evidence-stream/{}.ndjson", self.stem), &self.data);
        scratch.write(
            &format!("{archive}/evidence-stream/{}.attestation.json", self.stem),
            self.signed(),
        );
    }
}

pub fn batches(records: &[String], size: usize) -> Vec<Batch> {
    records.chunks(size).map(Batch::of).collect()
}

/// The batches of a chain that is bound to `predecessor`.
pub fn successor(id: &str, predecessor: &Batch) -> Vec<Batch> {
    let (head, attestation) =
        (field(&predecessor.attestation, "last_record_hash"), digest(&predecessor.signed()));
    let binding = [
        ("previous_chain_head_hash", &*head),
        ("previous_batch_attestation_digest", &*attestation),
    ];
    let last_id = field(&predecessor.attestation, "last_stream_id");
    let millis: usize = last_id.split('-').next().unwrap().parse().unwrap();
    let [own, later] = [id.len(), millis + 1].map(|millis| format!("stream_id\":\"{millis}-"));
    // Its debit and its seal are new to the stream.
    let payloads = Vec::from_iter(stories(1)[..4].iter().map(|it| it.replace("a1", id)));
    let records = chain(id, &payloads, &binding);
    batches(&Vec::from_iter(records.iter().map(|record| record.replace(&own, &later))), 2)
}
