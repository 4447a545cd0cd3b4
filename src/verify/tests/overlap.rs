//! Dumps that overlap, in any order, hide no record and accuse no one.

use std::collections::BTreeSet;
use std::ops::Range;

use super::gateway::{chain, field, stories, stream};
use super::{Scratch, check, options, try_lines};
use crate::rng::Rng;
use crate::{Audit, Digest, Input, Mode, Options, Reason, verify};

/// Four honest stories, and then a second use of the first one's seal and of its debit.
fn log_with_breaches() -> Vec<String> {
    let mut payloads = stories(4);
    payloads.insert(45, payloads[6].clone());
    payloads.insert(70, payloads[1].clone());
    stream(&payloads)
}

fn by_sequence(audit: &Audit) -> BTreeSet<(Option<u64>, String)> {
    audit.findings().map(|finding| (finding.sequence, finding.clause.to_string())).collect()
}

fn check_files(scratch: &Scratch, files: &[(String, &[String])]) -> Audit {
    let paths = files.iter().map(|(name, records)| scratch.write(name, records.join("\n")));
    verify(paths.map(Input::Path), &options(Mode::Stream)).unwrap()
}

/// Windows that each end later than the last, and start at or before its end.
fn dumps(rng: &mut Rng, length: usize) -> Vec<Range<usize>> {
    let mut dumps = vec![0..1 + rng.below(20); 1];
    while let Some(Range { start, end }) = dumps.last().cloned().filter(|it| it.end < length) {
        dumps.push(start + rng.below(end - start + 1)..length.min(end + 1 + rng.below(25)));
    }
    dumps
}

#[test]
fn successive_dumps_give_the_findings_of_the_whole_log() {
    let (log, mut rng) = (log_with_breaches(), Rng(14));
    let whole = by_sequence(&check(&log, &options(Mode::Stream)));
    assert_eq!(whole.len(), 2);
    for _ in 0..40 {
        let (scratch, dumps) = (Scratch::new(), dumps(&mut rng, log.len()));
        let mut files: Vec<_> =
            dumps.iter().map(|dump| (format!("{dump:?}"), &log[dump.clone()])).collect();
        (1..files.len()).for_each(|at| files.swap(at, rng.below(at + 1)));
        let audit = check_files(&scratch, &files);
        let given: usize = dumps.iter().map(Range::len).sum();
        assert_eq!(by_sequence(&audit), whole, "{dumps:?}");
        assert_eq!(audit.checked(), log.len() as u64);
        assert_eq!(audit.coverage.repeated, (given - log.len()) as u64);

        let (mut joined, mut checkpoint) = (BTreeSet::new(), None);
        for dump in dumps {
            let mut audit = check(&log[dump], &Options { checkpoint, ..options(Mode::Stream) });
            joined.extend(by_sequence(&audit));
            checkpoint = scratch.checkpoint(&mut audit);
        }
        assert_eq!(joined, whole);
    }
}

#[test]
fn no_windows_of_two_histories_pass_unless_each_record_was_checked_once() {
    let honest = stream(&stories(2));
    let mut payloads = stories(2);
    payloads[19] = payloads[6].clone();
    let (forked, mut rng, mut passes) = (stream(&payloads), Rng(4), 0);
    for _ in 0..1500 {
        let mut lines = Vec::new();
        for window in 0..1 + rng.below(3) {
            let history = if rng.below(4) == 0 { &forked } else { &honest };
            let start = if window == 0 && rng.below(4) > 0 { 0 } else { rng.below(40) };
            lines.extend_from_slice(&history[start..start + 1 + rng.below(40 - start)]);
        }
        let Ok(audit) = try_lines(&lines, &options(Mode::Stream)) else { continue };
        if audit.verdict().is_verified() {
            passes += 1;
            assert_eq!(audit.checked(), BTreeSet::from_iter(&lines).len() as u64);
            assert_eq!(audit.checked() + audit.coverage.repeated, lines.len() as u64);
        }
    }
    assert!(passes > 200, "{passes}");
}

#[test]
fn files_in_two_forms_are_ordered_by_their_records() {
    let (log, scratch) = (stream(&stories(1)), Scratch::new());
    let padded: Vec<_> = log[..9].iter().map(|record| " ".repeat(4000) + record).collect();
    let audit = check_files(&scratch, &[("long".into(), &log), ("short".into(), &padded)]);
    assert_eq!((audit.verdict().reason(), audit.coverage.repeated), (Reason::Conforms, 9));
}

#[test]
fn a_bound_chain_is_read_after_its_predecessor() {
    let (payloads, scratch) = (stories(3), Scratch::new());
    let bound = |id, payloads, earlier: &[String]| {
        let head = field(earlier.last().unwrap(), "record_hash");
        chain(id, payloads, &[("previous_chain_head_hash", &head)])
    };
    // Each restart comes between a commit and the rest of its request.
    let first = chain("a", &payloads[..22], &[]);
    let second = bound("b", &payloads[22..42], &first);
    let third = bound("c", &payloads[42..], &second);
    let files = [("c".into(), &*third), ("a".into(), &first), ("b".into(), &second)];
    let audit = check_files(&scratch, &files);
    let clauses: Vec<_> = audit.findings().map(|it| (it.index, it.clause.to_string())).collect();
    let second_chain = || String::from("chain_continuity.13");
    assert_eq!(clauses, [(Some(22), second_chain()), (Some(42), second_chain())]);
    assert_eq!((audit.verdict().reason(), audit.chains().len()), (Reason::Undecided, 3));
}

#[test]
fn a_second_dump_may_be_in_pages_that_each_start_with_the_last_record_of_the_one_before() {
    let log = stream(&stories(1));
    let paged = [&log[..12], &log[2..6], &log[5..9], &log[8..]].concat();
    let audit = check(&paged, &options(Mode::Stream));
    assert_eq!((audit.verdict().reason(), audit.coverage.repeated), (Reason::Conforms, 12));

    let other = chain("main", &stories(1)[1..], &[]);
    let paged = [&log[..12], &other[2..6], &log[5..]].concat();
    assert_eq!(check(&paged, &options(Mode::Stream)).verdict().reason(), Reason::Undecided);
}

#[test]
fn a_folder_of_plain_logs_is_read_as_its_files() {
    let (log, scratch) = (stream(&stories(1)), Scratch::new());
    for (name, records) in [("z", &log[..5]), ("old/2026-07.ndjson", &log[5..12]), ("a", &log[9..])]
    {
        scratch.write(&format!("logs/{name}"), records.join("\n"));
    }
    scratch.write("logs/Thumbs.db", "junk");
    let folder = || verify([Input::path(scratch.0.join("logs"))], &Options::default());
    let audit = folder().unwrap();
    assert_eq!((audit.verdict().reason(), audit.checked()), (Reason::Conforms, 20));

    // A month and a day are no range of sequences, and a dot name hides no record.
    scratch.write("logs/07-15.ndjson", log[12..].join("\n"));
    scratch.write("logs/.editor/settings.json", "{}");
    assert_eq!(folder().unwrap().verdict().reason(), Reason::Conforms);
    for hidden in [&log[3], &field(&log[3], "payload_json")] {
        let path = scratch.write("logs/.old/b.jsonl", format!("{{}}\n{hidden}"));
        assert!(folder().unwrap_err().to_string().contains("b.jsonl: this log has a dot name"));
        std::fs::remove_file(path).unwrap();
    }

    scratch.write("logs/main/000000000000-000000000001.ndjson", log[..2].join("\n"));
    assert!(folder().unwrap_err().to_string().contains("--custody-key"));
}

#[test]
fn the_files_of_a_trace_in_a_folder_are_read_in_the_order_of_their_numbers() {
    let scratch = Scratch::new();
    for name in ["log10", "log2", "log1", "log02b", "last"] {
        scratch.write(&format!("logs/{name}"), "{}");
    }
    let audit = verify([Input::path(scratch.0.join("logs"))], &Options::default()).unwrap();
    let names = audit.inputs().iter().filter_map(|input| input.name.rsplit(['/', '\\']).next());
    assert_eq!(Vec::from_iter(names), ["last", "log1", "log2", "log02b", "log10"]);
}

#[test]
fn a_dump_in_reverse_is_refused_with_its_mend() {
    let mut log = stream(&stories(1));
    log.reverse();
    assert!(try_lines(&log, &options(Mode::Stream)).unwrap_err().to_string().contains("XRANGE"));
}

#[test]
fn an_expected_record_may_be_anywhere_in_the_run() {
    let log = stream(&stories(1));
    let expecting = |at: usize| {
        let mut options = options(Mode::Stream);
        options.expected.record_hashes =
            Vec::from_iter(Digest::from_hex(&field(&log[at], "record_hash")));
        check(&log[..12], &options).verdict().reason()
    };
    assert_eq!([0, 11, 12].map(expecting), [Reason::Conforms, Reason::Conforms, Reason::Violated]);
}
