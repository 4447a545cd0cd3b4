//! SPEC.md, "Entries of a trace" and "Seals in a trace".

use super::payload::*;
use super::{PASS, hashed, of_entries, of_stream, of_trace};
use crate::json::Json;

/// `entry` has index 1, unless it is foreign.
fn after_an_event(entry: &str) -> String {
    of_entries(&[preview().text(), entry.into()])
}

#[test]
fn schema_1_entry_is_no_object() {
    assert_eq!(after_an_event("{}"), PASS);
    for entry in ["5", "null", "\"text\""] {
        assert_eq!(after_an_event(entry), "1 schema.1 firm");
    }
}

#[test]
fn schema_2_payload_text_misfit() {
    assert_eq!(after_an_event(r#"{"payload_json":"{}"}"#), PASS);
    for payload in [r#""[]""#, r#""{""#, "{}", "null", r#""{\"a\":1,\"a\":2}""#] {
        assert_eq!(after_an_event(&format!(r#"{{"payload_json":{payload}}}"#)), "1 schema.2 firm");
    }
}

#[test]
fn schema_3_event_types_at_odds() {
    let [event, deferral] = [preview(), other()].map(|payload| hashed(&[payload]).remove(0));
    assert_eq!(of_entries(&[event.clone(), deferral.clone()]), PASS);
    assert_eq!(after_an_event(&event.replacen("_TRACE", "_OTHER", 1)), "1 schema.3 firm");
    assert_eq!(after_an_event(&deferral.replacen("_DEFERRAL", "_TRACE", 1)), "1 schema.3 firm");
}

#[test]
fn schema_4_event_type_misspelled() {
    assert_eq!(after_an_event(r#"{"type":"GOVERNANCE_TRACES"}"#), PASS);
    assert_eq!(after_an_event(r#"{"type":" governance_trace"}"#), "1 schema.4 firm");
    assert_eq!(after_an_event(r#"{"event":{"type":"GOVERNANCE_TRACE "}}"#), "1 schema.4 firm");
}

#[test]
fn schema_5_event_type_missing() {
    assert_eq!(of_trace(&[preview(), execution().without("type").without("phase")]), PASS);
    assert_eq!(of_trace(&[preview(), execution().without("type")]), "1 schema.5 firm");
    assert_eq!(of_trace(&[preview(), execution().with(r#""type":5"#)]), "1 schema.5 firm");
}

#[test]
fn schema_6_bundle_misplaced() {
    let bundle = format!(r#"{{"conformant_trace":[{}]}}"#, preview().text());
    assert_eq!(of_entries(std::slice::from_ref(&bundle)), PASS);
    assert_eq!(after_an_event(&bundle), "1 schema.6 firm");
}

#[test]
fn schema_7_event_misfit() {
    assert_eq!(of_trace(&[issuance().without("action").without("governed")]), PASS);
    for member in [r#""schema_version":true"#, r#""governed":"true""#, r#""plan":[["opa",3]]"#] {
        assert_eq!(of_trace(&[issuance().with(member)]), "0 schema.7 firm");
    }
    // Such an event issues no seal.
    let log = [issuance().without("profile"), execution()];
    assert_eq!(of_trace(&log), "0 schema.7 firm, 1 no_direct_bind.1 firm");
}

#[test]
fn schema_8_event_wrapped() {
    let quoted = |text: &str| Json::from(text).compact();
    let event = execution().text();
    let (text, line) = (quoted(&event), quoted(&format!("{event}\n")));
    let prefixed =
        quoted(&format!("2026-07-01 09:30:00,125 INFO [gateway.trace] {event} (0.2 ms)"));
    let docker = format!(r#"{{"log":{line},"stream":"stdout","time":"2026-07-01T09:30:00Z"}}"#);
    let (repr, cut_short) = (quoted(&event.replace('"', "'")), quoted(&event[..event.len() - 9]));
    let wrapped = [
        format!(r#"{{"insertId":"a1","severity":"INFO","jsonPayload":{event}}}"#),
        format!(r#"{{"insertId":"a1","textPayload":{prefixed}}}"#),
        format!(r#"{{"logEvents":[{{"id":"1","timestamp":1782898200000,"message":{text}}}]}}"#),
        format!(r#"{{"_index":"logs","_source":{{"@timestamp":"2026-07-01","doc":{event}}}}}"#),
        format!(r#"{{"streams":[{{"stream":{{"app":"cage"}},"values":[["178",{text}]]}}]}}"#),
        format!(r#"{{"logRecords":[{{"severityText":"INFO","body":{{"stringValue":{text}}}}}]}}"#),
        format!(r#"{{"sourcetype":"cage","event":{text}}}"#),
        format!(r#"{{"event":"traced","level":"info","data":{event}}}"#),
        format!(r#"{{"topic":"cage","payload":{event}}}"#),
        format!(r#"{{"levelname":"INFO","message":{repr}}}"#),
        format!(r#"{{"MESSAGE":{cut_short},"_SYSTEMD_UNIT":"cage.service"}}"#),
        format!(r#"{{"kubernetes":{{"pod_name":"cage"}},"log":{}}}"#, quoted(&docker)),
        docker,
        r#"{"e.type":"GOVERNANCE_TRACE","e.schema_version":1,"e.phase":"EXECUTED","e.seal_ref":"a"}"#.into(),
    ];
    for entry in wrapped {
        assert_eq!(after_an_event(&entry), "1 schema.8 undecided", "{entry}");
    }

    let foreign = [
        r#"{"message":"dropped 3 GOVERNANCE_TRACE events in phase CHECKING"}"#,
        r#"{"metric":"events_total","labels":{"type":"GOVERNANCE_TRACE"},"value":7}"#,
        r#"{"log":"{\"phase\":\"startup\",\"port\":8080}\n","stream":"stdout"}"#,
        r#"{"jsonPayload":{"type":"GOVERNANCE_SEAL_CONSUMED","schema_version":1,"phase":"EXECUTED","seal_ref":"a"}}"#,
    ];
    for entry in foreign {
        assert_eq!(after_an_event(entry), PASS, "{entry}");
    }
}

#[test]
fn no_direct_bind_1_never_issued() {
    assert_eq!(of_trace(&[issuance(), execution()]), PASS);
    assert_eq!(of_trace(&[execution(), issuance()]), "0 no_direct_bind.1 firm");
    assert_eq!(
        of_trace(&[issuance().set("seal_ref", "b"), execution()]),
        "1 no_direct_bind.1 firm"
    );
}

#[test]
fn no_direct_bind_2_issued_outside_model() {
    let unearned = issuance().with(r#""outcomes":[]"#);
    assert_eq!(of_trace(&[issuance(), execution()]), PASS);
    assert_eq!(of_trace(&[unearned, execution()]), "0 reachable.4 firm, 1 no_direct_bind.2 firm");
    assert_eq!(of_trace(&[issuance().passing("opa"), execution()]), "0 coverage.3 firm");
}

#[test]
fn no_direct_bind_3_issued_for_other_action() {
    let stealing = execution().set("action", "steal");
    assert_eq!(of_trace(&[issuance().without("action"), stealing.clone()]), PASS);
    assert_eq!(of_trace(&[issuance(), stealing]), "1 no_direct_bind.3 firm");
}

#[test]
fn single_use_1_executed_twice() {
    assert_eq!(of_trace(&[issuance(), execution(), issuance()]), PASS);
    let again = [issuance(), execution(), issuance(), execution()];
    assert_eq!(of_trace(&again), "3 single_use.1 firm");
    assert_eq!(of_stream(&consumed(&[execution()])), PASS);
    assert_eq!(of_stream(&consumed(&[execution(), execution()])), "4 single_use.1 firm");
}

#[test]
fn single_use_2_issued_for_two_actions() {
    assert_eq!(of_trace(&[issuance(), issuance()]), PASS);
    assert_eq!(of_trace(&[issuance(), issuance().set("action", "steal")]), "1 single_use.2 firm");
}
