//! Each clause of the stream's invariants, broken alone in an honest story that is then hashed.

use super::gateway::{digest, stories, stream};
use super::{check, found, options};
use crate::{Digest, Expectations, Mode, Options, Reason};

/// `record | old text | new text | findings`. The text `+` puts the record in again at that place.
const CASES: &str = r#"
0 | "<t>" | 5 | 0 thresholds
2 | "<t>" | "<u>" | 2 thresholds
2 | :2, | :1, | 2 decision_schema, 4 no_direct_bind
2 | "governed":false | "governed":true | 2 coverage, 4 no_direct_bind
2 | ["opa",1] | ["opa",2] | 2 plan, 4 no_direct_bind
2 | "opa","PASS" | "opa","FAIL" | 2 reachable, 4 no_direct_bind
2 | "ALLOW" | "NARROW" | 2 decision_schema, 4 no_direct_bind
2 | "SEAL_ISSUED" | "NARROW" | 2 decision_schema, 4 no_direct_bind
9 | "verdict":"NARROW" | "verdict":"ALLOW" | 9 seal, 10 no_direct_bind
9 | ["stpa","PASS"]] | ["stpa","FAIL"]] | 9 narrow_reverified, 10 no_direct_bind
9 | _present":true,"cl | _present":false,"cl | 9 narrow_reverified, 9 reachable, 10 no_direct_bind
9 | valid":true | valid":false | 9 narrow_reverified, 9 reachable, 10 no_direct_bind
3 | :1, | :2, | 3 decision_schema
3 | "<a1>" | null | 3 seal
3 | "opa","PASS" | "opa","FAIL" | 3 reachable
3 | "governed":false | "governed":true |
4 | "pay" | "steal" | 4 no_direct_bind, 6 no_direct_bind
4 | "<p>" | "<other>" | 4 no_direct_bind
4 | "DECIDED" | "<other>" | 4 no_direct_bind
4 | "DECIDED" | 5 | 4 no_direct_bind
4 | "<a1>" | "a" | 4 no_direct_bind, 5 no_direct_bind, 6 no_direct_bind, 7 no_direct_bind
4 | + | 20 | 20 single_use
10 | + | 20 | 20 single_use
5 | + | 20 | 20 single_use
6 | + | 20 | 20 single_use
6 | "pay" | null | 6 no_direct_bind
6 | "<a1>" | "secret" | 6 digest_format, 6 no_direct_bind
6 | ACTUATION_ | ACTUATION_REFUSAL_ | 7 settlement
6 | ACTUATION_ | ACTUATION_INDETERMINATE_ |
11 | _REFUSAL | _INDETERMINATE | 14 settlement
7 | + | 20 | 20 settlement
7 | [] | ["x"] | 7 settlement
7 | [] | {} | 7 settlement
7 | [] | null |
7 | "CONFIRMED" | "FAILED" | 7 settlement
7 | "x" | "" | 7 settlement
7 | "x" | "a1" |
7 | "x" | "b1" | 8 cbf_barrier, 12 cbf_rollback
14 | "b1" | "a1" | 14 settlement
14 | "ROLLED_BACK" | "CONFIRMED" | 14 settlement
1 | + | 20 | 20 cbf_barrier
1 | "cash" | "" | 1 cbf_barrier
1 | "a1" | "" | 1 cbf_barrier
1 | "cost":10 | "cost":10.00000008 |
1 | "cost":10 | "cost":10.0000001 | 1 cbf_barrier
1 | "cost":10 | "cost":"10" | 1 cbf_barrier
1 | 100,"cost":10,"state_after":90,"threshold":20,"gamma":0.5,"h_t":80 | 89,"cost":-1,"state_after":90,"threshold":20,"gamma":0.5,"h_t":69 | 1 cbf_barrier
1 | 100,"cost":10,"state_after":90,"threshold":20,"gamma":0.5,"h_t":80 | 90,"cost":0,"state_after":90,"threshold":20,"gamma":0,"h_t":70 | 1 cbf_barrier
1 | 100,"cost":10,"state_after":90,"threshold":20,"gamma":0.5,"h_t":80,"h_next":70 | 10,"cost":0,"state_after":10,"threshold":20,"gamma":1e-12,"h_t":-10,"h_next":-10 | 1 cbf_barrier
1 | "h_t":80 | "h_t":81 | 1 cbf_barrier
1 | "h_next":70 | "h_next":71 | 1 cbf_barrier
1 | 0.5 | 1 |
1 | 0.5 | 1.01 | 1 cbf_barrier
1 | 0.5 | 0.1249999999 |
1 | 0.5 | 0.12499999 | 1 cbf_barrier
12 | + | 20 | 20 cbf_rollback
12 | "state_after":100 | "state_after":101 | 12 cbf_rollback
12 | 90,"restore":10 | 80,"restore":20 | 12 cbf_rollback
12 | "cash" | "dose" | 12 cbf_rollback
12 | "ROLLED_BACK" | "ROLLED_BACK_UNLEDGERED" | 12 cbf_rollback
12 | BACK","state_before":90,"restore":10 | BACK_UNLEDGERED","state_before":100,"restore":0 |
12 | "b1" | "a1" | 12 cbf_rollback, 13 cbf_rollback, 14 settlement
12 | "ROLLED_BACK" | "UNDONE" | 12 cbf_rollback, 13 cbf_rollback, 14 settlement
13 | "restore":0 | "restore":1 | 13 cbf_rollback
13 | "state_after":100 | "state_after":101 | 13 cbf_rollback
8 | "cost":10 | "cost":null | 8 cbf_barrier, 12 cbf_rollback
15 | + | 20 | 20 reconciliation_fence
15 | "controlId":"CA-7" | "controlId":"","control_id":"CA-7" |
15 | "CA-7" | "CA-8" | 15 reconciliation_fence, 16 reconciliation_fence
15 | "drift" | "\u001c " | 15 reconciliation_fence, 16 reconciliation_fence
15 | "<d>" | "<d>","<e>" | 15 reconciliation_fence, 16 reconciliation_fence
15 | "fence_epoch":1 | "fence_epoch":0 | 15 reconciliation_fence, 16 reconciliation_fence
16 | cash:1 | cash:2 | 16 reconciliation_fence
16 | epoch=1 | epoch=-1 | 16 reconciliation_fence
16 | epoch=1 | epoch=2x |
16 | fence_epoch=1 | my_fence_epoch=2 |
16 | fence_epoch=1 | FENCE_ADVANCED: expected 1, got 2 | 16 reconciliation_fence
16 | fence_epoch=1 | FENCE_ADVANCED:expected0,got1 |
16 | RECONCILIATION_FENCE_ACTIVE (fence_id=cash:1 | (fence_id=cash:2 |
16 | RECONCILIATION_ | OPA_ERROR: | 16 refusal_evidence
16 | RECONCILIATION_ | éOPA_ERROR: |
16 | "proof_hash" | "receipt_digest" | 16 refusal_evidence, 17 refusal_evidence
18 | déjà vu | [TIER_EXCEPTION] | 18 refusal_evidence
18 | "receipt_digest" | "proof_hash":"x","receipt_digest" | 18 refusal_evidence
18 | vu" | vu","standing_snapshot":{"reconciliation_fenced":true,"fence_epoch":1.0,"fence_id":null} |
18 | vu" | vu","standing_snapshot":{"reconciliation_fenced":true,"fence_epoch":"1"} | 18 reconciliation_fence
18 | vu" | vu","tier_failures":[{"rule_description":"below barrier floor","governing_state":{"fence_id":"x"}}] | 18 reconciliation_fence
18 | vu" | vu","deep":[[{"refusal_proof_hash":null}]] | 18 digest_format
19 | "opa" | " " | 19 infrastructure_block
19 | "<p>" | "<p>","kms_signature":"00" | 19 infrastructure_block
19 | "<p>" | "<p>","attempted_params":{} |
19 | "<p>" | "<p>","dependency":"twice" | 19 chain_schema
"#;

/// Each case as a stream, with the findings that it must give.
pub fn faulty_streams() -> impl Iterator<Item = (Vec<String>, &'static str, &'static str)> {
    CASES.trim().lines().map(|case| {
        let [record, old, new, findings] = case.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{case}")
        };
        let (mut payloads, record) = (stories(1), record.parse::<usize>().unwrap());
        assert!(old == "+" || payloads[record].contains(old), "{case}");
        match old {
            "+" => payloads.insert(new.parse().unwrap(), payloads[record].clone()),
            _ => payloads[record] = payloads[record].replacen(old, new, 1),
        }
        (stream(&payloads), findings, case)
    })
}

#[test]
fn the_honest_story_conforms() {
    let audit = check(&stream(&stories(3)), &options(Mode::Stream));
    assert_eq!((audit.verdict().reason(), audit.checked()), (Reason::Conforms, 60));
}

#[test]
fn each_clause_is_broken_by_its_own_fault() {
    for (lines, findings, case) in faulty_streams() {
        assert_eq!(found(&check(&lines, &options(Mode::Stream))), findings, "{case}");
    }
}

#[test]
fn what_is_used_once_stays_used_in_a_later_request() {
    for (record, old, new, findings) in [
        (27, "\"a2\"", "\"a1\"", "27 settlement"),
        (27, "\"a2\"", "\"b1\"", "27 settlement"),
        (35, "epoch\":2", "epoch\":1", "35 reconciliation_fence, 36 reconciliation_fence"),
        (35, "cash:2", "cash:1", "35 reconciliation_fence, 36 reconciliation_fence"),
        (29, "GOVERNANCE_DECISION", "OTHER", "30 single_use"),
        (20, "<t>", "<u>", "22 thresholds, 29 thresholds"),
    ] {
        let mut payloads = stories(2);
        payloads[record] = payloads[record].replace(old, new);
        assert_eq!(found(&check(&stream(&payloads), &options(Mode::Stream))), findings, "{new}");
    }
}

#[test]
fn order_matters() {
    for (a, b, findings) in [
        (4, 6, "4 no_direct_bind, 5 no_direct_bind"),
        (8, 12, "8 cbf_rollback, 12 cbf_barrier"),
        (15, 16, "15 reconciliation_fence"),
        (6, 7, ""),
    ] {
        let mut payloads = stories(1);
        payloads.swap(a, b);
        assert_eq!(found(&check(&stream(&payloads), &options(Mode::Stream))), findings);
    }
    let mut payloads = stories(1);
    payloads.swap(6, 7);
    payloads[7] = payloads[7].replace("ACTUATION_", "ACTUATION_REFUSAL_");
    assert_eq!(found(&check(&stream(&payloads), &options(Mode::Stream))), "7 settlement");
}

#[test]
fn a_slice_waives_nothing_and_accuses_no_one() {
    let lines = stream(&stories(1));
    for cut in 1..lines.len() {
        let audit = check(&lines[cut..], &options(Mode::Stream));
        let is_between_requests = [1, 2, 8, 14, 15, 18, 19].contains(&cut);
        let expected = if is_between_requests { Reason::Conforms } else { Reason::Undecided };
        assert_eq!(audit.verdict().reason(), expected, "from {cut}: {}", found(&audit));
    }
    for (record, old, new, findings) in [
        (12, "after\":100", "after\":101", "0 cbf_rollback"),
        (11, "\"pay\"", "5", "0 no_direct_bind"),
        (10, "\"<p>\"", "5", "0 no_direct_bind"),
        (5, "<a1>", "short", "0 no_direct_bind"),
        (16, "epoch=1", "epoch=0", "0 reconciliation_fence"),
        (16, " (fence_id=cash:1, fence_epoch=1)", "", "0 reconciliation_fence?"),
    ] {
        let mut payloads = stories(1);
        payloads[record] = payloads[record].replace(old, new);
        assert_eq!(
            found(&check(&stream(&payloads)[record..=record], &options(Mode::Stream))),
            findings
        );
    }
}

#[test]
fn each_expectation_passes_when_met_and_fails_when_not() {
    let lines = stream(&stories(1));
    let hex = |name| Digest::from_hex(&digest(name)).unwrap();
    let met = Expectations {
        record_hashes: Vec::new(),
        thresholds_digest: Some(hex("t")),
        thresholds_loaded: true,
        settled: true,
        refusal_hashes: vec![hex("r1"), hex("q1")],
        refusal_count: Some(2),
        publish_failures: Some(0),
        fence_epochs: vec![1],
        genesis: true,
        head_hashes: Vec::from_iter(check(&lines, &options(Mode::Stream)).chains()[0].head_hash),
    };
    let with = |lines: &[String], expected| {
        found(&check(lines, &Options { expected, ..options(Mode::Stream) }))
    };
    assert_eq!(with(&lines, met.clone()), "");
    assert_eq!(with(&lines[1..], met.clone()), "-1 chain_continuity, -1 thresholds");
    let unfinished =
        "-1 chain_continuity, -1 reconciliation_fence, -1 refusal_evidence, -1 settlement";
    assert_eq!(with(&lines[..9], met.clone()), unfinished);
    let thresholds_digest = Some(hex("u"));
    for (expected, findings) in [
        (Expectations { refusal_count: Some(3), ..met.clone() }, "-1 refusal_evidence"),
        (Expectations { refusal_hashes: vec![hex("r2")], ..met.clone() }, "-1 refusal_evidence"),
        (Expectations { publish_failures: Some(1), ..met.clone() }, "-1 evidence_loss"),
        (
            Expectations { thresholds_digest, ..met.clone() },
            "0 thresholds, 2 thresholds, 9 thresholds",
        ),
    ] {
        assert_eq!(with(&lines, expected), findings);
    }
}

#[test]
fn what_stands_in_the_place_of_a_digest_is_never_shown() {
    for secret in ["\"x424242\"", "424242", "[424242]"] {
        let payloads =
            Vec::from_iter(stories(1)[6..7].iter().map(|p| p.replace("\"<a1>\"", secret)));
        let audit = check(&stream(&payloads), &options(Mode::Stream));
        assert_eq!(
            audit.findings().filter(|finding| !finding.message.contains("424242")).count(),
            2
        );
    }
}
