//! The rules of a trace, and the pools that spare them work.

use super::{Scratch, check, found, options};
use crate::json::{Document, Json, MEMBERS_VISITED};
use crate::verify::examine::EventExaminer;
use crate::{Format, Input, Mode, Options, Rule, replay, verify};

const SEALED: &str = r#"{"type":"GOVERNANCE_TRACE","schema_version":1,"action":"pay","profile":"FULL","verdict":"ALLOW","phase":"SEAL_ISSUED","seal_present":true,"seal_ref":"s","plan":[["ftra",1],["stpa",1],["confidence",1],["opa",1],["cbf",2]],"outcomes":[["ftra","PASS"],["stpa","PASS"],["confidence","PASS"],["opa","PASS"],["cbf","PASS"]]}"#;

/// `changes | messages`. Each change sets one member of the sealed event.
const CASES: &str = r#"
"path":"x"; "schema_version":1.0 |
"schema_version":true | schema: schema_version must be the number 1, found true
"path":{"a":1} | schema: path must be a string, found an object
"path":null | schema: path must be a string, found null
"plan":[["opa",3]] | schema: plan[0] must be a tier's name and stage 1 or 2, found ["opa", 3]
"plan":[["opa",1,1]] | schema: plan[0] must be a tier's name and stage 1 or 2, found an array
"outcomes":[[["opa"]]] | schema: outcomes[0] must be a tier's name and PASS or FAIL, found an array
"outcomes":[["ftra","pass"]] | schema: outcomes[0] must be a tier's name and PASS or FAIL, found ["ftra", "pass"]
"phase":"EXECUTED"; "seal_ref":"" | schema: seal_ref must be a string that is not empty, found ""
"phase":"EXECUTED"; "seal_present":false | seal: executed with seal_present false
"type":" governance_trace" | schema: type must be exactly GOVERNANCE_TRACE, found " governance_trace"
"type":5 | schema: the entry has the members of an event, but its type is not GOVERNANCE_TRACE
"type":"OTHER" | foreign
"type":"OTHER"; "conformant_trace":[] | schema: conformant_trace must be an array, in a file's only entry
"type":"OTHER"; "event":{"type":"GOVERNANCE_TRACE"} | schema: schema_version must be the number 1, but is missing
"type":"OTHER"; "payload_json":"{}" | foreign
"type":"OTHER"; "payload_json":"[]" | schema: payload_json must be the text of one strict JSON object, found an array
"type":"OTHER"; "payload_json":"{}"; "event_type":"GOVERNANCE_TRACE" | schema: event_type is GOVERNANCE_TRACE, but the payload's type is not
"seal_ref":"" | seal: seal_present is true, but there is no seal_ref
"phase":"CHECKING"; "seal_present":false | seal: seal_present is false, but there is a seal_ref
"seal_present":false | reachable: sealed, but seal_present is false + seal: seal_present must be true in phase SEAL_ISSUED, found false; seal_present is false, but there is a seal_ref
"profile":"DRY_RUN" | reachable: sealed, but the profile is DRY_RUN + seal: a dry run issued a seal
"profile":"POST_HITL" | plan: "ftra" is planned, but does not run under POST_HITL
"profile":"POST_HITL"; "plan":[["opa",1]]; "outcomes":[["opa","PASS"]] | coverage: the plan of a run after approval has no tier of stage 2
"profile":"POST_HITL"; "plan":[["opa",2]]; "outcomes":[["opa","PASS"]] | plan: "opa" must have stage 1, but is planned with stage 2
"profile":"POST_HITL"; "plan":[["x",2]]; "outcomes":[["x","PASS"]] | coverage: the plan of a run after approval must name opa, but does not
"governed":false | coverage: the action is ungoverned, yet its plan names "confidence"
"plan":[["a",1],["a",1]] | plan: "a" is planned twice; outcomes[0] is for "ftra", where the plan has "a" + coverage: the plan of a governed action must name ftra, but does not
"outcomes":[["ftra","PASS"]] | reachable: sealed, but stpa never ran
"outcomes":[["ftra","FAIL"]] | reachable: sealed, but ftra failed
"profile":"POST_HITL"; "plan":[["opa",1],["a b",2]]; "outcomes":[["opa","PASS"]] | reachable: sealed, but "a b" never ran
"outcomes":[["stpa","PASS"]] | plan: outcomes[0] is for "stpa", where the plan has "ftra" + reachable: sealed, but ftra never ran
"verdict":"NARROW"; "phase":"NARROW" | reachable: narrowed, but no tier failed
"verdict":"NARROW"; "phase":"NARROW"; "outcomes":[["ftra","FAIL"]]; "narrower_present":true | reachable: narrowed, but clamped_params_valid is false
UNSEALED |
UNSEALED; "outcomes":[] | reachable: allowed, but ftra never ran
UNSEALED; "verdict":"NARROW" | reachable: narrowing was offered, but no tier failed
UNSEALED; "verdict":"NARROW"; "outcomes":[["ftra","FAIL"]]; "narrower_present":true | reachable: narrowing was offered, but narrower_present or clamped_params_valid is false
UNSEALED; "verdict":"NARROW"; "outcomes":[["ftra","FAIL"]]; "narrower_present":true; "clamped_params_valid":true |
UNSEALED; BLOCKED; "outcomes":[] |
UNSEALED; BLOCKED | reachable: still checking, but narrower_present is true
UNSEALED; BLOCKED; "outcomes":[]; "profile":"FULL" | reachable: still checking, but narrower_present is true
UNSEALED; BLOCKED; "outcomes":[]; "clamped_params_valid":true | reachable: still checking, but narrower_present is true and clamped_params_valid is true
UNSEALED; "verdict":"DENY"; "phase":"DENIED" | reachable: denied, but no tier failed
"#;

#[test]
fn each_case_gives_its_own_message() {
    let members = |text: &str| match Document::default().parse(text).unwrap().into() {
        Json::Object(members) => members,
        _ => unreachable!(),
    };
    for case in CASES.trim().lines() {
        let (changes, expected) = case.split_once('|').unwrap();
        let changes = changes
            .replace(
                "UNSEALED",
                r#""phase":"CHECKING"; "profile":"DRY_RUN"; "seal_present":false; "seal_ref":null"#,
            )
            .replace("BLOCKED", r#""verdict":"INFRASTRUCTURE_BLOCK"; "narrower_present":true"#);
        let mut event = std::collections::BTreeMap::from_iter(members(SEALED));
        changes.split(';').for_each(|change| event.extend(members(&format!("{{{change}}}"))));
        // The second line keeps the first from being a bundle.
        let audit = check(&[Json::object(event).compact(), "{}".into()], &options(Mode::Trace));
        let own = audit.findings().filter(|finding| finding.rule != Rule::NoDirectBind);
        let messages: Vec<_> =
            own.map(|it| format!("{}: {}", it.rule.name(), it.message)).collect();
        let said = if audit.checked() == 0 { "foreign".into() } else { messages.join(" + ") };
        assert_eq!(said, expected.trim(), "{case}");
    }
}

#[test]
fn joins_follow_the_current_issuance() {
    // Issued for "pay", for another action, for none, or unreachably; executed for the first three.
    let event = |letter: char| {
        let event = match letter.to_ascii_lowercase() {
            'p' => SEALED.into(),
            'o' => SEALED.replace("pay", "other"),
            'n' => SEALED.replace("\"action\"", "\"x\""),
            _ => SEALED.replace("PASS", "FAIL"),
        };
        if letter.is_uppercase() { event } else { event.replace("SEAL_ISSUED", "EXECUTED") }
    };
    for (story, expected) in [
        ("Pp", ".."),
        ("p", "b"),
        ("Ppp", "..u"),
        ("Po", ".b"),
        ("Pn", ".."),
        ("No", ".."),
        ("PP", ".."),
        ("POo", ".u."),
        ("PNo", "..."),
        ("Fp", ".b"),
        ("FPp", "..."),
        ("PpPp", "...u"),
        ("pPp", "b.u"),
    ] {
        let audit = check(&Vec::from_iter(story.chars().map(event)), &options(Mode::Trace));
        let mut outcomes = vec!['.'; story.len()];
        for finding in audit.findings().filter(|finding| finding.rule != Rule::Reachable) {
            outcomes[finding.index.unwrap() as usize] = match finding.rule {
                Rule::SingleUse => 'u',
                Rule::NoDirectBind => 'b',
                other => panic!("{other:?}"),
            };
        }
        assert_eq!(String::from_iter(outcomes), expected, "{story}");
    }
}

/// Whatever one byte of a remembered decision is changed to, no pool or memo changes an answer.
#[test]
fn the_memo_never_answers_for_another_decision() {
    let (mut warm, mut document) = (EventExaminer::default(), Document::default());
    let mut answer = |text: &str, examiner: &mut EventExaminer| {
        let fact = examiner.examine(document.parse(text).ok()?, 1);
        Some(format!("{:?} {:?}", fact.breaches, fact.summary))
    };
    for at in 0..SEALED.len() {
        for byte in ["1", "x"] {
            let changed = [&SEALED[..at], byte, &SEALED[at + 1..]].concat();
            answer(SEALED, &mut warm);
            assert_eq!(answer(&changed, &mut warm), answer(&changed, &mut Default::default()));
        }
    }
}

#[test]
fn a_rotated_log_in_a_folder_is_neither_accused_nor_passed() {
    let (scratch, options) = (Scratch::new(), Options::default());
    let executed = SEALED.replace("SEAL_ISSUED", "EXECUTED");
    let older = scratch.write("rotated/trace.log.1", SEALED);
    let newer = scratch.write("rotated/trace.log", &executed);
    let error = verify([Input::path(scratch.0.join("rotated"))], &options).unwrap_err().to_string();
    assert!(error.contains("trace.log.1:1") && error.contains("oldest first"), "{error}");

    let findings = |paths: &[_]| found(&verify(paths.iter().map(Input::path), &options).unwrap());
    assert_eq!(findings(&[older.clone(), newer.clone()]), "");
    assert_eq!(findings(&[newer, older]), "0 no_direct_bind");
    for (later, is_refused) in [("log.1", true), ("log2", false)] {
        scratch.write(&format!("{later}/log"), SEALED);
        scratch.write(&format!("{later}/{later}"), &executed);
        assert_eq!(verify([Input::path(scratch.0.join(later))], &options).is_err(), is_refused);
    }
    // Within one file the order is the gateway's own.
    scratch.write("late/a", SEALED.replace(r#":"s""#, r#":"t""#));
    scratch.write("late/b", format!("{executed}\n{SEALED}"));
    assert_eq!(findings(&[scratch.0.join("late")]), "1 no_direct_bind");
}

#[test]
fn replay_is_linear_in_the_members_of_a_result() {
    let (log, options) = (|| [Input::path("fixtures/trace/conformant.jsonl")], Options::default());
    let mut result = Vec::new();
    verify(log(), &options).unwrap().write(Format::Json, &mut result).unwrap();
    let result = String::from_utf8(result).unwrap();
    for object in ["\"developer_fields\": {", "\"options\": {", "\"coverage\": {"] {
        let [few, many] = [1000, 2000].map(|count| {
            let extra = String::from_iter((0..count).map(|i| format!("\"m{i}\": 0,")));
            let record = result.replace(object, &[object, &extra].concat()).replace(",}", "}");
            MEMBERS_VISITED.set(0);
            let replay = replay(Input::reader("result", record.as_bytes()), log(), &options);
            assert_eq!(replay.unwrap().difference_count().min(count), count);
            MEMBERS_VISITED.get()
        });
        assert!(few < many && many <= 2 * few, "{object} {few}, then {many}");
    }
}
