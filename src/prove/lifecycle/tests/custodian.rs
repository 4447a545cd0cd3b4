//! Signs a scribe's records in batches, and has `verify` read them as an archive.

use std::fs;

use crate::crypto::p256::testing::SigningKey;
use crate::crypto::sha256;
use crate::json::{Document, Json};
use crate::{Audit, Input, Options, Rule, verify};

pub struct SignedBatch {
    /// Its path, less the ending.
    stem: String,
    data: String,
    pub attestation: String,
}

impl SignedBatch {
    pub fn new(stream_key: &str, records: &[String]) -> Self {
        let field = |record: Option<&String>, name| {
            let mut document = Document::default();
            let record = document.parse(record.unwrap()).unwrap();
            record.get(name).unwrap().as_str().unwrap().to_owned()
        };
        let (first, last) = (|it| field(records.first(), it), |it| field(records.last(), it));
        let [from, to] = [first("sequence"), last("sequence")].map(|it| it.parse::<u64>().unwrap());
        let stem = format!("evidence-stream/{}/{from:012}-{to:012}", first("chain_id"));
        let data = records.join("\n") + "\n";

        let texts = [
            ("schema", "cage-evidence-batch/1".into()),
            ("signature_status", "SIGNED".into()),
            ("stream_key", stream_key.into()),
            ("data_key", format!("{stem}.ndjson")),
            ("content_sha256", sha256(data.as_bytes()).to_string()),
            ("chain_id", first("chain_id")),
            ("first_prev_hash", first("prev_hash")),
            ("first_stream_id", first("stream_id")),
            ("last_record_hash", last("record_hash")),
            ("last_stream_id", last("stream_id")),
        ];
        let mut members = Vec::from(texts.map(|(name, text)| (name, Json::from(text))));
        members.extend([("first_sequence", from.into()), ("last_sequence", to.into())]);
        members.extend([("entries_count", records.len().into()), ("evidentiary", true.into())]);
        members.push(("gap", Json::object([("detected", false.into())])));
        let value = key().sign_hex(&sha256(Json::object(members.clone()).canonical().as_bytes()));
        let signature = [("algorithm", "AWS_KMS"), ("key_id", "k"), ("value", &value)];
        members.push(("signature", Json::object(signature.map(|(name, it)| (name, it.into())))));
        Self { stem, data, attestation: Json::object(members).canonical() }
    }
}

fn key() -> SigningKey {
    SigningKey::from_seed(1)
}

pub fn as_archive(batches: &[SignedBatch], options: Options) -> Audit {
    let (process, thread) = (std::process::id(), std::thread::current().id());
    let folder = std::env::temp_dir().join(format!("sealcheck-lifecycle-{process}-{thread:?}"));
    fs::create_dir_all(folder.join("evidence-stream")).unwrap();
    for SignedBatch { stem, data, attestation } in batches {
        fs::create_dir_all(folder.join(stem).parent().unwrap()).unwrap();
        fs::write(folder.join(format!("{stem}.ndjson")), data).unwrap();
        fs::write(folder.join(format!("{stem}.attestation.json")), attestation).unwrap();
    }
    let options = Options { custody_key_bytes: Some(key().pem().into()), ..options };
    let audit = verify([Input::path(&folder)], &options);
    fs::remove_dir_all(&folder).unwrap();
    let audit = audit.unwrap();
    // A hole or a slice breaks continuity, but nothing else about a batch may be amiss.
    assert!(audit.findings().all(|it| it.index.is_some() || it.rule == Rule::CustodyContinuity));
    audit
}
