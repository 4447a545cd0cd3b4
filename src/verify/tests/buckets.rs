//! No period of a bucket, with or without overlapping batches, hides a record.

use std::collections::BTreeSet;
use std::ops::Range;

use super::archives::check_folder;
use super::gateway::{Batch, field, stories, stream};
use super::{Scratch, options};
use crate::rng::Rng;
use crate::{Audit, Mode, Options, Period};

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
