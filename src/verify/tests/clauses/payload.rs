//! The payloads of one honest request, and the means to change them a member at a time.
//!
//! As in `gateway`, `<x>` stands for a digest, and `DECIDED` for the hash of the latest decision.
//! No payload but a fence has a time until it is given one.

use crate::json::{Document, Json};
use crate::time::Time;

pub const HOUR: f64 = 3600.0;
/// The least step of time, in seconds.
pub const INSTANT: f64 = 1e-6;

#[derive(Clone)]
pub struct Payload(Vec<(String, Json)>);

impl Payload {
    pub fn of_type(name: &str) -> Self {
        Self(vec![("type".into(), name.into())])
    }

    /// Sets `members`, which are written as in a JSON object.
    pub fn with(self, members: &str) -> Self {
        let text = format!("{{{members}}}");
        let Json::Object(members) = Document::default().parse(&text).unwrap().into() else {
            unreachable!()
        };
        members.into_iter().fold(self, |payload, (name, value)| payload.set(&name, value))
    }

    pub fn set(mut self, name: &str, value: impl Into<Json>) -> Self {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((name.into(), value.into())),
        }
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(self.0.iter().position(|(known, _)| known == name).unwrap());
        self
    }

    /// Stamps it this many seconds after an arbitrary instant.
    pub fn at(self, seconds: f64) -> Self {
        let micros = 1_800_000_000_000_000 + (seconds * 1e6).round() as i64;
        self.set("timestamp_utc", Time::from_micros(micros).to_string())
    }

    /// Plans the `tiers`, which all pass. A name that ends in `:2` has stage 2.
    pub fn passing(self, tiers: &str) -> Self {
        let (plan, outcomes) = clean_run(tiers);
        self.set("plan", plan).set("outcomes", outcomes)
    }

    /// Likewise, for the second run of a narrow decision.
    pub fn passing_again(self, tiers: &str) -> Self {
        let (plan, outcomes) = clean_run(tiers);
        self.set("clamped_plan", plan).set("clamped_outcomes", outcomes)
    }

    /// Has a settlement list the debits of these letters.
    pub fn listing(self, letters: &str) -> Self {
        self.set("debit_ids", Json::array(letters.chars().map(debit_id)))
    }

    pub fn text(&self) -> String {
        Json::Object(self.0.clone()).compact()
    }
}

fn clean_run(tiers: &str) -> (Json, Json) {
    let tiers = || {
        tiers.split_whitespace().map(|it| it.strip_suffix(":2").map_or((it, 1), |name| (name, 2)))
    };
    let pair = |name: &str, second: Json| Json::Array(vec![name.into(), second]);
    (
        Json::array(tiers().map(|(name, stage): (&str, u64)| pair(name, stage.into()))),
        Json::array(tiers().map(|(name, _)| pair(name, "PASS".into()))),
    )
}

pub fn debit_id(letter: char) -> String {
    letter.to_string().repeat(32)
}

/// A record of a type that no rule reads.
pub fn other() -> Payload {
    Payload::of_type("GOVERNANCE_DEFERRAL")
}

pub fn loading() -> Payload {
    Payload::of_type("GOVERNANCE_THRESHOLDS_LOADED").with(r#""thresholds_digest":"<t>""#)
}

/// Takes 10 from 100, over a floor of 20.
pub fn commit(debit: char) -> Payload {
    Payload::of_type("CBF_COMMIT").set("debit_id", debit_id(debit)).with(
        r#""invariant_id":"cash","action":"pay","state_before":100,"cost":10,"state_after":90,
        "threshold":20,"gamma":0.5,"h_t":80,"h_next":70"#,
    )
}

fn sealed(name: &str) -> Payload {
    Payload::of_type(name).passing("ftra stpa opa confidence cbf:2").with(
        r#""action":"pay","path":"govern","profile":"FULL","verdict":"ALLOW","phase":"SEAL_ISSUED",
        "seal_present":true,"governed":true,"narrower_present":false,"clamped_params_valid":false"#,
    )
}

pub fn decision() -> Payload {
    sealed("GOVERNANCE_DECISION")
        .with(r#""schema_version":2,"params_hash":"<p>","thresholds_digest":"<t>","seal_ttl_s":30"#)
}

/// A decision with no stage 2, whose request needs no debit and no settlement.
pub fn free_decision() -> Payload {
    decision().passing("ftra stpa opa confidence")
}

/// What makes a sealed decision or event a narrow one.
pub const NARROWED: &str = r#""verdict":"NARROW","phase":"NARROW","narrower_present":true,
    "clamped_params_valid":true,"outcomes":[["ftra","FAIL"]]"#;

pub fn narrow_decision() -> Payload {
    let narrowed = decision().with(NARROWED).set("clamped_governed", true);
    narrowed.passing_again("ftra stpa opa confidence cbf:2")
}

pub fn older_decision() -> Payload {
    Payload::of_type("GOVERNANCE_DECISION").with(r#""action":"pay","params_hash":"1f2e""#)
}

pub fn issuance() -> Payload {
    sealed("GOVERNANCE_TRACE").with(r#""schema_version":1,"seal_ref":"<s>""#)
}

/// An allowed dry run.
pub fn preview() -> Payload {
    issuance()
        .with(r#""profile":"DRY_RUN","phase":"CHECKING","seal_present":false,"seal_ref":null"#)
}

pub fn consumption() -> Payload {
    Payload::of_type("GOVERNANCE_SEAL_CONSUMED").with(
        r#""seal_ref":"<s>","decision_record_hash":"DECIDED","action":"pay","params_hash":"<p>""#,
    )
}

pub fn execution() -> Payload {
    Payload::of_type("GOVERNANCE_TRACE")
        .with(r#""schema_version":1,"phase":"EXECUTED","seal_ref":"<s>","action":"pay""#)
}

pub fn receipt() -> Payload {
    Payload::of_type("ACTUATION_RECEIPT")
        .with(r#""governance_decision_digest":"<s>","action":"pay","accepted":true"#)
}

pub fn refusal_receipt() -> Payload {
    receipt().with(r#""type":"ACTUATION_REFUSAL_RECEIPT","accepted":false"#)
}

pub fn indeterminate_receipt() -> Payload {
    receipt().with(r#""type":"ACTUATION_INDETERMINATE_RECEIPT","accepted":false"#)
}

pub fn refund(debit: char) -> Payload {
    Payload::of_type("CBF_ROLLBACK").set("debit_id", debit_id(debit)).with(
        r#""invariant_id":"cash","status":"ROLLED_BACK","state_before":90,"restore":10,
        "state_after":100"#,
    )
}

pub fn unledgered(debit: char) -> Payload {
    refund(debit).with(r#""status":"ROLLED_BACK_UNLEDGERED","restore":0,"state_after":90"#)
}

pub fn noop(debit: char) -> Payload {
    unledgered(debit).set("status", "NOOP")
}

/// An executed settlement, which lists the debit `a`.
pub fn settlement() -> Payload {
    Payload::of_type("GOVERNANCE_SETTLEMENT").listing("a").with(
        r#""seal_ref":"<s>","executed":true,"status":"CONFIRMED","failures":[],"commit_count":1,
        "tiers":["cbf"]"#,
    )
}

/// A settlement that is not executed, which lists the debit `a`.
pub fn release() -> Payload {
    settlement().with(r#""executed":false,"status":"ROLLED_BACK""#)
}

pub fn refusal(reason: &str) -> Payload {
    let body = [("proof_hash", "<r>".into()), ("violated_rule", reason.into())];
    Payload::of_type("GOVERNANCE_REFUSAL").set("receipt", Json::object(body))
}

pub fn fence(epoch: u64) -> Payload {
    let fence = Payload::of_type("RECONCILIATION_DISCREPANCY_FENCE").at(0.0);
    fence.set("fence_id", format!("cash:{epoch}")).set("fence_epoch", epoch).with(
        r#""controlId":"CA-7","invariant_id":"cash","discrepancy_count":1,"reasons":["drift"],
        "discrepancy_digests":["<d>"],"custodian_snapshot_digest":"<c>""#,
    )
}

/// The debit `a`, its decision and the consumption of its seal, and then `rest` from index 3.
pub fn consumed(rest: &[Payload]) -> Vec<Payload> {
    [&[commit('a'), decision(), consumption()], rest].concat()
}
