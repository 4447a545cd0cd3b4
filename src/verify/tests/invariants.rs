//! What must hold of whole stories, in which many clauses meet. `clauses` has each by itself.

use super::gateway::{digest, stories, stream};
use super::{check, found, options};
use crate::{Digest, Expectations, Mode, Options, Reason};

#[test]
fn the_honest_story_conforms() {
    let audit = check(&stream(&stories(3)), &options(Mode::Stream));
    assert_eq!((audit.verdict().reason(), audit.checked()), (Reason::Conforms, 60));
}

#[test]
fn what_is_used_once_stays_used_in_a_later_request() {
    for (record, old, new, findings) in [
        (27, "\"a2\"", "\"a1\"", "27 settlement"),
        (27, "\"a2\"", "\"b1\"", "27 settlement"),
        (35, "epoch\":2", "epoch\":1", "35 reconciliation_fence?, 36 reconciliation_fence?"),
        (35, "cash:2", "cash:1", "35 reconciliation_fence?, 36 reconciliation_fence?"),
        (29, "GOVERNANCE_DECISION", "OTHER", "30 single_use"),
        (20, "<t>", "<u>", "22 thresholds?, 29 thresholds?"),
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
        (8, 12, "8 cbf_rollback?, 12 cbf_barrier, 14 settlement"),
        (15, 16, "15 reconciliation_fence?"),
        (6, 7, ""),
    ] {
        let mut payloads = stories(1);
        payloads.swap(a, b);
        assert_eq!(found(&check(&stream(&payloads), &options(Mode::Stream))), findings);
    }
    let mut payloads = stories(1);
    payloads.swap(6, 7);
    payloads[7] = payloads[7].replace("ACTUATION_", "ACTUATION_REFUSAL_");
    assert_eq!(found(&check(&stream(&payloads), &options(Mode::Stream))), "7 settlement?");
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
        (16, "epoch=1", "epoch=0", "0 reconciliation_fence?"),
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
        "-1 chain_continuity, -1 reconciliation_fence, -1 refusal_evidence, -1 settlement?";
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

#[test]
fn a_story_with_every_type_of_record_exercises_every_rule() {
    let mut options = options(Mode::Stream);
    options.expected.publish_failures = Some(0);
    let mut page = Vec::new();
    check(&stream(&stories(1)), &options).write(crate::Format::Html, &mut page).unwrap();
    assert_eq!(String::from_utf8(page).unwrap().matches("good'>No finding").count(), 20);
}
