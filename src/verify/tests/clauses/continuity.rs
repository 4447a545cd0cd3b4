//! SPEC.md, "Across batches" and "A period of an archive".

use super::payload::other;
use super::{PASS, of_archive, outcome, texts};
use crate::verify::tests::archives::check_batches;
use crate::verify::tests::gateway::{Batch, batches, chain, digest, field};
use crate::verify::tests::{options, saved};
use crate::{Digest, Mode, Options};

/// The period is 2 January 1970. These are its first and the next millisecond, and an hour.
pub const START: u64 = 24 * HOUR;
pub const END: u64 = 48 * HOUR;
pub const HOUR: u64 = 3_600_000;

/// A record for each of the `times`, at which it was appended. The first also has the `fields`.
pub fn appended(id: &str, times: &[u64], fields: &[(&'static str, &str)]) -> Vec<String> {
    let records = chain(id, &texts(&vec![other(); times.len()]), fields);
    let stamp = |(record, time): (&String, _)| {
        record.replace(&format!("\"{}\"", field(record, "stream_id")), &format!("\"{time}-0\""))
    };
    records.iter().zip(times).map(stamp).collect()
}

/// A chain that is not bound, in batches of one record.
pub fn unbound(id: &str, times: &[u64]) -> Vec<Batch> {
    batches(&appended(id, times, &[]), 1)
}

pub fn binding(id: &str, times: &[u64], head: &str, attestation: &str) -> Vec<Batch> {
    let fields =
        [("previous_chain_head_hash", head), ("previous_batch_attestation_digest", attestation)];
    batches(&appended(id, times, &fields), 1)
}

pub fn bound(id: &str, times: &[u64], to: &Batch) -> Vec<Batch> {
    binding(id, times, &head_of(to), &digest(&to.signed()))
}

pub fn head_of(batch: &Batch) -> String {
    field(&batch.attestation, "last_record_hash")
}

pub fn main() -> Vec<Batch> {
    unbound("main", &[1, 2, 3])
}

/// The main chain, and then `more`.
fn beside(more: &[Batch]) -> String {
    of_archive(&[&main(), more].concat())
}

pub fn declaring_gap(batch: &Batch) -> Batch {
    batch.clone().attesting(r#""detected":false"#, r#""detected":true"#)
}

pub fn of_other_stream(batches: Vec<Batch>) -> Vec<Batch> {
    batches.into_iter().map(|batch| batch.attesting(r#":"evidence""#, r#":"infra""#)).collect()
}

/// The batches `next`, from the checkpoint that `earlier` leaves.
pub fn resumed(earlier: &[Batch], next: &[Batch], options: Options) -> String {
    let checkpoint_bytes = Some(saved(&mut check_batches(earlier, archive())));
    outcome(&check_batches(next, Options { checkpoint_bytes, ..options }))
}

pub fn archive() -> Options {
    options(Mode::Stream)
}

#[test]
fn custody_continuity_1_batches_missing() {
    let all = main();
    assert_eq!(of_archive(&all), PASS);
    assert_eq!(of_archive(&all[1..]), "-1 custody_continuity.1 firm");
    let hole = "-1 custody_continuity.1 firm, 1 chain_continuity.5 firm";
    assert_eq!(of_archive(&[all[0].clone(), all[2].clone()]), hole);
    assert_eq!(resumed(&all[..1], &all[2..], archive()), hole);
}

#[test]
fn custody_continuity_2_stream_id_does_not_rise() {
    assert_eq!(of_archive(&unbound("main", &[9, 10, 11])), PASS);
    let records = appended("main", &[1, 3, 3], &[]);
    for size in [1, 3] {
        assert_eq!(of_archive(&batches(&records, size)), "-1 custody_continuity.2 firm");
    }
    let backdated = bound("next", &[2], &main()[2]);
    assert_eq!(beside(&backdated), "-1 custody_continuity.2 firm");
    assert_eq!(resumed(&main(), &backdated, archive()), "-1 custody_continuity.2 firm");
}

#[test]
fn custody_continuity_3_batch_link_broken() {
    let second = |fields| Batch::of(&appended("main", &[1, 2], fields)[1..]);
    assert_eq!(of_archive(&[main().remove(0), second(&[])]), PASS);
    assert_eq!(
        of_archive(&[main().remove(0), second(&[("pause_token", "another history")])]),
        "-1 custody_continuity.3 firm, 1 chain_continuity.6 firm"
    );
    let linked = main().remove(0).attesting(r#"prev_hash":""#, r#"prev_hash":"0"#);
    assert_eq!(of_archive(&[linked]), "-1 custody_digest.8 firm, -1 custody_continuity.3 firm");
}

#[test]
fn custody_continuity_4_loss_declared() {
    assert_eq!(beside(&[declaring_gap(&bound("next", &[4], &main()[2])[0])]), PASS);
    assert_eq!(beside(&[declaring_gap(&main()[2])]), "-1 custody_continuity.4 firm");
}

#[test]
fn custody_continuity_5_bound_to_no_end() {
    let all = main();
    assert_eq!(beside(&bound("next", &[4], &all[2])), PASS);
    for next in [
        bound("next", &[4], &all[1]),
        binding("next", &[4], &head_of(&all[2]), &digest("another attestation")),
        binding("next", &[4], &digest("another head"), &digest(&all[2].signed())),
        of_other_stream(bound("next", &[4], &all[2])),
    ] {
        assert_eq!(beside(&next), "-1 custody_continuity.5 firm");
    }
}

#[test]
fn custody_continuity_6_second_successor() {
    let next = bound("next", &[4], &main()[2]);
    let then = |to: &Batch| beside(&[next.clone(), bound("a-third", &[5], to)].concat());
    assert_eq!(then(&next[0]), PASS);
    assert_eq!(then(&main()[2]), "-1 custody_continuity.6 firm");
}

#[test]
fn custody_continuity_7_goes_on_after_successor() {
    let all = main();
    assert_eq!(resumed(&all[..2], &all[2..], archive()), PASS);
    let succeeded = [&all[..2], &bound("next", &[4], &all[1])].concat();
    assert_eq!(resumed(&succeeded, &all[2..], archive()), "-1 custody_continuity.7 firm");
}

#[test]
fn custody_continuity_8_unbound_after_gap() {
    assert_eq!(of_archive(&main()[..1]), PASS);
    assert_eq!(of_archive(&[declaring_gap(&main()[0])]), "-1 custody_continuity.8 firm");
}

#[test]
fn custody_continuity_9_second_unbound_chain() {
    assert_eq!(beside(&of_other_stream(unbound("next", &[4]))), PASS);
    assert_eq!(beside(&unbound("next", &[4])), "-1 custody_continuity.9 firm");
    assert_eq!(beside(&binding("next", &[4], " ", "")), "-1 custody_continuity.9 firm");
}

#[test]
fn custody_continuity_10_postures_differ() {
    let staging =
        Vec::from_iter(main().into_iter().map(|it| it.attesting("production", "staging")));
    assert_eq!(of_archive(&staging), PASS);
    assert_eq!(beside(&staging[1..]), "-1 custody_continuity.10 firm");
}

#[test]
fn custody_continuity_11_stream_id_malformed() {
    let with_id = |id: &str| {
        let mut records = appended("main", &[1, 2, 3], &[]);
        records[1] = records[1].replace(r#""2-0""#, id);
        of_archive(&[Batch::of(&records)])
    };
    assert_eq!(with_id(r#""1-18446744073709551615""#), PASS);
    for id in [r#""2""#, r#""+2-0""#, r#""٢-0""#, r#""1-18446744073709551616""#, "null"] {
        assert_eq!(with_id(id), "-1 custody_continuity.11 firm");
    }
}

pub fn over_period() -> Options {
    Options { period: Some("1970-01-02..1970-01-02".parse().unwrap()), ..archive() }
}

pub fn of_period(batches: &[Batch]) -> String {
    outcome(&check_batches(batches, over_period()))
}

/// Two batches of the period, and their witness.
pub fn witnessed() -> Vec<Batch> {
    unbound("main", &[START, END - 1, END])
}

#[test]
fn custody_continuity_12_too_little_context() {
    let from = |time| unbound("main", &[0, time, START, END]);
    assert_eq!([of_period(&from(START - HOUR)[1..]), of_period(&witnessed())], [PASS; 2]);
    let late = from(START - HOUR + 1);
    assert_eq!(of_period(&late[1..]), "-1 custody_continuity.12 undecided");
    assert_eq!(resumed(&late[..1], &late[1..], over_period()), PASS);
    let restarted = |time| of_period(&bound("next", &[time, START, END], &main()[2]));
    assert_eq!(restarted(START - HOUR), PASS);
    assert_eq!(restarted(START - 1), "-1 custody_continuity.12 undecided");
}

#[test]
fn custody_continuity_13_witness_missing() {
    let all = witnessed();
    assert_eq!(of_period(&all), PASS);
    assert_eq!(of_period(&all[..2]), "-1 custody_continuity.13 undecided");
    let mut retired = over_period();
    retired.expected.head_hashes.extend(Digest::from_hex(&head_of(&all[1])));
    assert_eq!(outcome(&check_batches(&all[..2], retired)), PASS);
    // A stream that only the checkpoint knows needs its witness too.
    let withheld = of_other_stream(unbound("side", &[1]));
    assert_eq!(resumed(&withheld, &all, over_period()), "-1 custody_continuity.13 undecided");
}

#[test]
fn custody_continuity_14_witness_unlinked() {
    let all = witnessed();
    let before = |witness: &[Batch]| of_period(&[&all[..2], witness].concat());
    assert_eq!([before(&all[2..]), before(&bound("next", &[END], &all[1]))], [PASS; 2]);
    let forked = appended("main", &[START, END - 1, END], &[("pause_token", "another history")]);
    for witness in
        [batches(&forked[2..], 1), bound("next", &[END], &all[0]), unbound("next", &[END])]
    {
        assert_eq!(before(&witness), "-1 custody_continuity.14 firm");
    }
    assert_eq!(of_period(&[all[0].clone(), all[2].clone()]), "-1 custody_continuity.1 firm");
}

#[test]
fn custody_continuity_15_late_start_unproven() {
    let with_late =
        |late: &[Batch]| of_period(&[witnessed(), of_other_stream(late.into())].concat());
    let late = unbound("late", &[END, END + 1]);
    assert_eq!(with_late(&late), PASS);
    let altered = Batch { data: late[0].data.clone() + " ", ..late[0].clone() };
    for late in
        [&late[1..], &[altered], &[declaring_gap(&late[0])], &bound("late", &[END], &main()[2])]
    {
        assert_eq!(with_late(late), "-1 custody_continuity.15 undecided");
    }
}

#[test]
fn custody_continuity_16_period_precedes_checkpoint() {
    let all = unbound("main", &[1, START, END, END + START]);
    let three_days = Some("1970-01-01..1970-01-03".parse().unwrap());
    let after = |earlier: Options, period| {
        let checkpoint_bytes = Some(saved(&mut check_batches(&all, earlier)));
        outcome(&check_batches(&all, Options { checkpoint_bytes, period, ..archive() }))
    };
    assert_eq!(after(over_period(), Some("1970-01-02..1970-01-03".parse().unwrap())), PASS);
    assert_eq!(after(over_period(), three_days), "-1 custody_continuity.16 undecided");
    let first_day = Some("1970-01-01..1970-01-01".parse().unwrap());
    assert_eq!(after(Options { period: first_day, ..archive() }, three_days), PASS);
}
