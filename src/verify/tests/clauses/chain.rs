//! SPEC.md, "The chain", "Time and cuts" and "Digests".

use super::payload::*;
use super::{PASS, hashed, of_records, of_stream, texts};
use crate::verify::tests::gateway::{chain, digest, field};

/// A chain of `length` records. Those from `fork` on are of another history.
fn forked(length: u64, fork: u64) -> Vec<String> {
    hashed(&Vec::from_iter((0..length).map(|at| other().set("is_forked", at >= fork))))
}

fn honest(length: u64) -> Vec<String> {
    forked(length, length)
}

/// A record at genesis, changed after it was hashed.
#[track_caller]
fn changed(old: &str, new: &str) -> String {
    let record = hashed(&[other()]).remove(0);
    assert!(record.contains(old));
    of_records(&[record.replacen(old, new, 1)])
}

fn with_field(field: &str) -> String {
    changed("{", &format!("{{{field},"))
}

#[test]
fn chain_schema_1_record_misfit() {
    assert_eq!(changed(r#""sequence":"0""#, r#""sequence":0.0"#), PASS);
    for sequence in ["00", "+0", "9007199254740992"] {
        let new = format!(r#""sequence":"{sequence}""#);
        assert_eq!(changed(r#""sequence":"0""#, &new), "0 chain_schema.1 firm");
    }
    for (old, new) in [("3.0", "2.0"), ("SHA-256", "SHA-1"), (r#""AC-3""#, "null"), ("main", "")] {
        assert_eq!(changed(old, new), "0 chain_schema.1 firm");
    }
    assert_eq!(with_field(r#""pause_token":null,"narrowing_applied":null"#), PASS);
    assert_eq!(with_field(r#""narrowing_applied":"[]""#), "0 chain_schema.1 firm");
}

#[test]
fn chain_schema_2_payload_unusable() {
    let as_object = r#""payload":{ "type": "GOVERNANCE_DEFERRAL" },"x""#;
    assert_eq!(changed(r#""payload_json""#, as_object), PASS);
    assert_eq!(changed("payload_json", "x"), "0 chain_schema.2 firm");
    // An opaque record counts as not there.
    let mut log = honest(3);
    log[1] = log[1].replace("is_forked", "type");
    assert_eq!(of_records(&log), "1 chain_schema.2 firm, 2 chain_continuity.5 firm");
}

#[test]
fn chain_schema_3_payload_type_differs() {
    assert_eq!(of_stream(&[other().without("type").set("kind", "UNKNOWN")]), PASS);
    assert_eq!(changed("GOVERNANCE_DEFERRAL", "OTHER"), "0 chain_schema.3 firm");
}

#[test]
fn chain_schema_4_payload_copy_differs() {
    assert_eq!(with_field(r#""payload":{"type":"GOVERNANCE_DEFERRAL"}"#), PASS);
    assert_eq!(with_field(r#""payload":null"#), PASS);
    assert_eq!(with_field(r#""payload":{"type":"OTHER"}"#), "0 chain_schema.4 firm");
}

#[test]
fn chain_schema_5_record_type_misspelled() {
    assert_eq!(of_stream(&[Payload::of_type("CBF_COMMITTED")]), PASS);
    for name in ["cbf_commit", " ACTUATION_RECEIPT", "Governance_Trace "] {
        assert_eq!(of_stream(&[Payload::of_type(name)]), "0 chain_schema.5 firm");
    }
}

#[test]
fn chain_hash_1_hash_wrong() {
    assert_eq!(with_field(r#""timestamp_utc":"never","evidence_class":"ANY""#), PASS);
    assert_eq!(changed("AC-3", "AC-4"), "0 chain_hash.1 firm");
    assert_eq!(changed(r#"{\"type"#, r#"{ \"type"#), "0 chain_hash.1 firm");
    assert_eq!(with_field(r#""narrowing_applied":"{}""#), "0 chain_hash.1 firm");
}

#[test]
fn chain_continuity_1_genesis_has_prev_hash() {
    assert_eq!(of_records(&honest(1)), PASS);
    let linked = format!(r#""prev_hash":"{}""#, digest("earlier"));
    assert_eq!(changed(r#""prev_hash":"""#, &linked), "0 chain_continuity.1 firm");
}

#[test]
fn chain_continuity_2_prev_hash_is_no_digest() {
    assert_eq!(of_records(&honest(2)[1..]), PASS);
    assert_eq!(changed(r#""sequence":"0""#, r#""sequence":"1""#), "0 chain_continuity.2 firm");
}

#[test]
fn chain_continuity_3_chain_renamed() {
    let mut log = honest(2);
    assert_eq!(of_records(&log), PASS);
    log[1] = log[1].replace("main", "side");
    assert_eq!(of_records(&log), "1 chain_hash.1 firm, 1 chain_continuity.3 firm");
}

#[test]
fn chain_continuity_4_fork() {
    assert_eq!(of_records(&[&honest(3), &honest(4)[1..]].concat()), PASS);
    assert_eq!(of_records(&[&honest(3), &forked(4, 1)[1..]].concat()), "4 chain_continuity.4 firm");
}

#[test]
fn chain_continuity_5_hole() {
    let mut log = honest(3);
    assert_eq!(of_records(&log), PASS);
    log.remove(1);
    assert_eq!(of_records(&log), "1 chain_continuity.5 firm");
}

#[test]
fn chain_continuity_6_link_broken() {
    assert_eq!(of_records(&[&honest(2), &forked(3, 2)[2..]].concat()), PASS);
    assert_eq!(of_records(&[&honest(2), &forked(3, 1)[2..]].concat()), "2 chain_continuity.6 firm");
    // A record of another history cannot hide among repeats.
    let log = [&honest(3), &forked(2, 1)[1..], &honest(3)[2..]].concat();
    assert_eq!(of_records(&log), "4 chain_continuity.6 firm");
}

#[test]
fn chain_continuity_10_clock_set_back() {
    let behind =
        |payload: Payload, seconds: f64| of_stream(&[other().at(0.0), payload.at(-seconds)]);
    assert_eq!(behind(other(), HOUR), PASS);
    assert_eq!(behind(other(), HOUR + INSTANT), "1 chain_continuity.10 undecided");
    // The clock stays where it was set, and only a time with a zone is one.
    let log = [other().at(9.0 * HOUR), other().at(0.0), other().at(1.0)];
    assert_eq!(of_stream(&log), "1 chain_continuity.10 undecided");
    let local = other().set("timestamp_utc", "2001-01-01T00:00:00");
    assert_eq!(of_stream(&[other().at(0.0), local]), PASS);
    assert_eq!(of_stream(&consumed(&[other().at(0.0), receipt().at(-9.0 * HOUR)])), PASS);
}

#[test]
fn chain_continuity_11_repeat_stops_short() {
    let log = honest(4);
    assert_eq!(of_records(&[&log[..3], &log[1..]].concat()), PASS);
    let short = [&log[..3], &log[1..2], &log[3..]].concat();
    assert_eq!(of_records(&short), "4 chain_continuity.11 undecided");
    assert_eq!(of_records(&short[..4]), "-1 chain_continuity.11 undecided");
}

#[test]
fn chain_continuity_12_repeats_unchecked() {
    let log = honest(4);
    assert_eq!(of_records(&[&log[1..3], &log[1..]].concat()), PASS);
    assert_eq!(of_records(&[&log[1..3], &log].concat()), "2 chain_continuity.12 undecided");
}

#[test]
fn chain_continuity_13_second_chain() {
    let first = honest(2);
    let binding = [("previous_chain_head_hash", &*field(&first[1], "record_hash"))];
    let second = chain("next", &texts(&[other(), other()]), &binding);
    assert_eq!(of_records(&second), PASS);
    assert_eq!(of_records(&[first, second].concat()), "2 chain_continuity.13 undecided");
}

#[test]
fn digest_format_1_no_digest() {
    let deep = |name: &str, value: &str| {
        of_stream(&[other().with(&format!(r#""events":[[{{"{name}":{value}}}]]"#))])
    };
    for name in ["governance_decision_digest", "refusal_proof_hash"] {
        assert_eq!(deep(name, r#""<d>""#), PASS);
        for value in ["null", r#""secret""#, r#""<d>\n""#] {
            assert_eq!(deep(name, value), "0 digest_format.1 firm");
        }
    }
}
