//! SPEC.md, "Expectations" and "A declared start".

use super::payload::*;
use super::{PASS, hashed, outcome};
use crate::verify::tests::gateway::{digest, field};
use crate::verify::tests::{check, options};
use crate::{Digest, Expectations, Mode, Options, Start};

fn expecting(records: &[String], expect: impl Fn(&mut Expectations)) -> String {
    let mut options = options(Mode::Stream);
    expect(&mut options.expected);
    outcome(&check(records, &options))
}

/// The digest that `<name>` stands for.
fn named(name: &str) -> Digest {
    Digest::from_hex(&digest(name)).unwrap()
}

fn hash_of(record: &str) -> Digest {
    Digest::from_hex(&field(record, "record_hash")).unwrap()
}

fn three_records() -> Vec<String> {
    hashed(&[other(), other(), other()])
}

#[test]
fn chain_continuity_7_starts_after_declared_start() {
    let from = |sequence| {
        let from_sequence = vec![Start { chain_id: None, sequence }];
        outcome(&check(&three_records()[1..], &Options { from_sequence, ..options(Mode::Stream) }))
    };
    assert_eq!([from(1), from(2)], [PASS; 2]);
    assert_eq!(from(0), "-1 chain_continuity.7 firm");
}

#[test]
fn chain_continuity_8_not_from_genesis() {
    let from = |first: usize| expecting(&three_records()[first..], |it| it.genesis = true);
    assert_eq!(from(0), PASS);
    assert_eq!([from(1), from(3)], ["-1 chain_continuity.8 firm"; 2]);
}

#[test]
fn a_late_start_that_is_not_genesis_either_is_one_finding() {
    let from_sequence = vec![Start { chain_id: None, sequence: 0 }];
    let mut options = Options { from_sequence, ..options(Mode::Stream) };
    options.expected.genesis = true;
    assert_eq!(outcome(&check(&three_records()[1..], &options)), "-1 chain_continuity.7 firm");
}

#[test]
fn chain_continuity_9_expected_head_missing() {
    let log = three_records();
    let head = |at: usize| expecting(&log[..2], |it| it.head_hashes = vec![hash_of(&log[at])]);
    assert_eq!(head(1), PASS);
    assert_eq!([head(0), head(2)], ["-1 chain_continuity.9 firm"; 2]);
}

#[test]
fn chain_continuity_14_expected_record_missing() {
    let log = three_records();
    let record = |at: usize| expecting(&log[..2], |it| it.record_hashes = vec![hash_of(&log[at])]);
    assert_eq!([record(0), record(1)], [PASS; 2]);
    assert_eq!(record(2), "-1 chain_continuity.14 firm");
}

#[test]
fn thresholds_2_thresholds_not_expected() {
    let log = hashed(&[loading(), decision()]);
    let under = |name| expecting(&log, |it| it.thresholds_digest = Some(named(name)));
    assert_eq!(under("t"), PASS);
    assert_eq!(under("u"), "0 thresholds.2 firm, 1 thresholds.2 firm");
}

#[test]
fn thresholds_5_thresholds_never_loaded() {
    let loaded = |log: &[Payload]| expecting(&hashed(log), |it| it.thresholds_loaded = true);
    assert_eq!(loaded(&[decision(), loading()]), PASS);
    assert_eq!(loaded(&[decision()]), "-1 thresholds.5 firm");
}

fn settled(log: &[Payload]) -> String {
    expecting(&hashed(log), |it| it.settled = true)
}

#[test]
fn settlement_20_debit_in_flight() {
    assert_eq!(settled(&[commit('a'), refund('a')]), PASS);
    assert_eq!(settled(&[commit('a')]), "-1 settlement.20 undecided");
    // What is overdue is not reported a second time.
    let overdue = [commit('a').at(0.0), other().at(2.0 * HOUR)];
    assert_eq!(settled(&overdue), "1 settlement.18 undecided");
}

#[test]
fn settlement_21_seal_in_flight() {
    assert_eq!(settled(&consumed(&[settlement()])), PASS);
    assert_eq!(settled(&[free_decision(), consumption()]), PASS);
    assert_eq!(settled(&consumed(&[refund('a')])), "-1 settlement.21 undecided");
}

#[test]
fn refusal_evidence_4_expected_refusal_missing() {
    let log = hashed(&[refusal("no")]);
    let proof = |name| expecting(&log, |it| it.refusal_hashes = vec![named("r"), named(name)]);
    assert_eq!(proof("r"), PASS);
    assert_eq!(proof("other"), "-1 refusal_evidence.4 firm");
}

#[test]
fn refusal_evidence_5_too_few_refusals() {
    let log = hashed(&[refusal("one proof"), refusal("the same proof")]);
    let at_least = |count| expecting(&log, |it| it.refusal_count = Some(count));
    assert_eq!(at_least(1), PASS);
    assert_eq!(at_least(2), "-1 refusal_evidence.5 firm");
}

#[test]
fn reconciliation_fence_7_expected_fence_missing() {
    let log = hashed(&[fence(1), fence(3)]);
    let epoch = |epoch| expecting(&log, |it| it.fence_epochs = vec![3, epoch]);
    assert_eq!(epoch(1), PASS);
    assert_eq!(epoch(2), "-1 reconciliation_fence.7 firm");
}

#[test]
fn evidence_loss_1_publish_failures() {
    let failures = |count| expecting(&three_records(), |it| it.publish_failures = Some(count));
    assert_eq!(failures(0), PASS);
    assert_eq!(failures(1), "-1 evidence_loss.1 firm");
}
