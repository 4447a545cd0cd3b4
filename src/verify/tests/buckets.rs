//! No period of a bucket, with or without overlapping batches, hides a record.

use std::collections::BTreeSet;
use std::ops::Range;

use super::archives::{check_batches, check_folder};
use super::gateway::{Batch, chain, field, stories, stream, successor};
use super::{Scratch, found, options};
use crate::crypto::p256::testing::SigningKey;
use crate::rng::Rng;
use crate::{Audit, Input, Mode, Options, Period, show};

const RECORDS_A_DAY: usize = 15;
const DAYS: usize = 6;

/// The records, appended one an hour from each midnight, starting on 1 January 1970.
fn dated(payloads: &[String]) -> Vec<String> {
    let date = |(at, record): (usize, &String)| {
        let hours = at / RECORDS_A_DAY * 24 + at % RECORDS_A_DAY;
        let id = format!("\"{}\"", field(record, "stream_id"));
        record.replace(&id, &format!("\"{}-0\"", hours * 3_600_000))
    };
    stream(&payloads[..DAYS * RECORDS_A_DAY]).iter().enumerate().map(date).collect()
}

/// Each day's records in batches, some of which start inside the one before.
fn ranges(rng: &mut Rng) -> Vec<Range<usize>> {
    let (mut ranges, mut start, mut end) = (Vec::new(), 0, 0);
    while end < DAYS * RECORDS_A_DAY {
        let midnight = end - end % RECORDS_A_DAY;
        start = end.saturating_sub(rng.below(3) * rng.below(2)).max(midnight).max(start);
        end = (end + 1 + rng.below(8)).min(midnight + RECORDS_A_DAY);
        ranges.push(start..end);
    }
    ranges
}

fn day_of(sequence: usize) -> usize {
    1 + sequence / RECORDS_A_DAY
}

fn bucket(log: &[String], ranges: &[Range<usize>]) -> Scratch {
    let scratch = Scratch::new();
    for range in ranges {
        let Batch { stem, data, attestation } = Batch::of(&log[range.clone()]);
        let file = |text: String| {
            text.replace("2026/main", &format!("1970/01/{:02}/main", day_of(range.start)))
        };
        Batch { stem: file(stem), data, attestation: file(attestation) }.store(&scratch, "bucket");
    }
    scratch
}

fn over(first: usize, last: usize) -> Options {
    let period: Period = format!("1970-01-{first:02}..1970-01-{last:02}").parse().unwrap();
    Options { period: Some(period), ..options(Mode::Stream) }
}

fn sequences(audit: &Audit) -> BTreeSet<Option<u64>> {
    audit.findings().map(|finding| finding.sequence).collect()
}

#[test]
fn periods_check_each_record_once_and_report_each_breach() {
    let mut rng = Rng(3);
    for _ in 0..8 {
        // A second receipt for the first seal, and a second commit of its debit.
        let (mut payloads, breaches) = (stories(5), [20 + rng.below(20), 45 + rng.below(30)]);
        payloads.insert(breaches[0], payloads[6].clone());
        payloads.insert(breaches[1], payloads[1].clone());
        let scratch = bucket(&dated(&payloads), &ranges(&mut rng));

        let (mut first, mut checkpoint) = (1, None);
        let (mut joined, mut alone) = ((0, BTreeSet::new()), (0, BTreeSet::new()));
        while first < DAYS {
            let last = first + rng.below(DAYS - first);
            // A period that starts late must still check all that its checkpoint has not seen.
            let asked = if checkpoint.is_some() { first + rng.below(last - first + 1) } else { 1 };
            let options = Options { checkpoint, ..over(asked, last) };
            let mut audit = check_folder(&scratch, "bucket", options);
            let unjoined = check_folder(&scratch, "bucket", over(first, last));
            for (total, audit) in [(&mut joined, &audit), (&mut alone, &unjoined)] {
                total.0 += audit.checked() as usize;
                total.1.extend(sequences(audit));
            }
            (first, checkpoint) = (last + 1, scratch.checkpoint(&mut audit));
        }
        let due = ((DAYS - 1) * RECORDS_A_DAY, breaches.map(|at| Some(at as u64)).into());
        assert_eq!(joined, due);
        assert_eq!(alone, due);
    }
}

#[test]
fn a_period_passes_only_with_all_its_records_and_the_next() {
    let (log, mut rng, mut outcomes) = (dated(&stories(5)), Rng(8), BTreeSet::new());
    for _ in 0..40 {
        let mut ranges = ranges(&mut rng);
        let from = rng.below(ranges.len());
        let longest = if rng.below(2) == 0 { 2 } else { ranges.len() };
        ranges.drain(from..ranges.len().min(from + rng.below(longest)));
        let first = 2 + rng.below(3);
        let last = first + rng.below(DAYS - first);

        let audit = check_folder(&bucket(&log, &ranges), "bucket", over(first, last));
        let is_held = |sequence: usize| ranges.iter().any(|range| range.contains(&sequence));
        let passes = audit.verdict().is_verified();
        if passes {
            assert!(((first - 1) * RECORDS_A_DAY..=last * RECORDS_A_DAY).all(is_held));
        } else {
            assert!(!(0..=last * RECORDS_A_DAY).all(is_held), "{first} to {last}: {ranges:?}");
        }
        outcomes.insert(passes);
    }
    assert_eq!(outcomes.len(), 2);
}

/// A batch of these records, appended one after the other on this day.
fn on_day(day: usize, records: &[String]) -> Batch {
    let date = |record: &String| {
        let id = format!("\"{}-{}\"", (day - 1) * 86_400_000, field(record, "sequence"));
        record.replace(&format!("\"{}\"", field(record, "stream_id")), &id)
    };
    Batch::of(&Vec::from_iter(records.iter().map(date)))
}

fn of_infra(batch: Batch) -> Batch {
    batch.attesting(r#":"evidence""#, r#":"infra""#)
}

#[test]
fn an_overlapping_batch_with_an_earlier_date_turns_no_record_into_context() {
    let mut payloads = stories(1);
    payloads.insert(8, payloads[6].clone());
    let log = stream(&payloads);
    // Only its first id, which is of a repeat, lies before the period.
    let lines = on_day(1, &log[3..4]).data + &on_day(2, &log[4..10]).data;
    let backdated = Batch::of(&Vec::from_iter(lines.lines().map(String::from)));
    let all = [on_day(2, &log[..4]), backdated, on_day(2, &log[10..12]), on_day(3, &log[12..])];
    assert_eq!(found(&check_batches(&all, over(2, 2))), "9 single_use");
}

#[test]
fn a_batch_of_context_answers_for_its_records_after_midnight() {
    let mut payloads = stories(1);
    payloads.insert(8, payloads[6].clone());
    let log = stream(&payloads);
    for (midnight, due) in [(8, "8 single_use"), (9, "")] {
        let lines = on_day(1, &log[..midnight]).data + &on_day(2, &log[midnight..10]).data;
        let across = Batch::of(&Vec::from_iter(lines.lines().map(String::from)));
        let all = [across, on_day(2, &log[10..12]), on_day(3, &log[12..])];
        let audit = check_batches(&all, over(2, 2));
        assert_eq!((&*found(&audit), audit.checked()), (due, 2));

        let scratch = Scratch::new();
        all.iter().for_each(|batch| batch.store(&scratch, "bucket"));
        let custody_key = Some(scratch.write("key.pem", SigningKey::from_seed(1).pem()));
        let (options, mut text) = (Options { custody_key, ..over(2, 2) }, Vec::new());
        let story =
            show(&field(&log[8], "record_hash"), [Input::path(scratch.0.join("bucket"))], &options);
        story.unwrap().write_text(&mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        let line = text.lines().find(|line| line.contains("sequence 8 ")).unwrap();
        assert_eq!(line.contains("only context"), due.is_empty(), "{text}");
    }
}

#[test]
fn a_seal_from_after_midnight_is_compared_with_context_that_is_read_later() {
    let (ours, theirs) = (chain("infra", &stories(1), &[]), stream(&stories(1)));
    let end = ours.len() - 1;
    let lines = on_day(1, &ours[..1]).data + &on_day(2, &ours[1..end]).data;
    let across = Batch::of(&Vec::from_iter(lines.lines().map(String::from)));
    let [early, late] = [(1, &theirs[..end]), (3, &theirs[end..])];
    let mut all = vec![of_infra(across), of_infra(on_day(3, &ours[end..]))];
    all.extend([early, late].map(|(day, records)| on_day(day, records)));
    let found = found(&check_batches(&all, over(2, 2)));
    assert!(found.contains("single_use"), "{found}");
}

#[test]
fn the_context_of_every_stream_comes_first_though_no_folder_names_a_day() {
    let (main, side) = (stream(&stories(1)[..9]), chain("side", &stories(1)[..9], &[]));
    for (main_day, side_day) in [(1, 2), (2, 1)] {
        let main = [on_day(main_day, &main[..2]), on_day(3, &main[2..])];
        let side = [on_day(side_day, &side[..2]), on_day(3, &side[2..])].map(of_infra);
        assert_eq!(found(&check_batches(&[main, side].concat(), over(2, 2))), "1 cbf_barrier");
    }
}

#[test]
fn a_late_stream_that_changes_the_verdict_changes_the_evidence() {
    let (main, late) = (stream(&stories(1)[..2]), chain("late", &stories(1)[..2], &[]));
    let main = [on_day(2, &main[..1]), on_day(3, &main[1..])];
    let with = |late: &[Batch]| {
        let audit = check_batches(&[&main, late].concat(), over(2, 2));
        (audit.verdict().is_verified(), audit.inputs()[0].sha256)
    };
    let alone = with(&[]);
    assert_eq!(with(&[of_infra(on_day(3, &late))]), (true, alone.1));
    let (passes, digest) = with(&[of_infra(on_day(3, &late[1..]))]);
    assert!(!passes && digest != alone.1);
}

#[test]
fn a_restart_may_be_bound_to_a_second_custodian_s_batch_from_after_the_period() {
    let log = stream(&stories(1)[..8]);
    let lines = on_day(1, &log[..6]).data + &on_day(2, &log[6..]).data;
    let log = Vec::from_iter(lines.lines().map(String::from));
    let (whole, last) = (Batch::of(&log), Batch::of(&log[6..]));
    let all = [vec![whole, last.clone()], successor("next", &last)].concat();
    assert_eq!(found(&check_batches(&all, over(1, 1))), "");
}
