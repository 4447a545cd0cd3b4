//! Checkpoints and declared starts.

use super::archives::{check_batches, honest};
use super::gateway::{Batch, batches, field, stories, stream, successor, with_digests};
use super::{Scratch, check, found, options, try_lines};
use crate::rng::Rng;
use crate::{Audit, ChainCoverage, Mode, Options, Reason, Start};

/// All that the findings say, but for their files and lines.
fn facts(audit: &Audit) -> Vec<String> {
    let facts = audit.findings().map(|f| {
        format!(
            "{:?}",
            (f.chain_id, f.index, f.rule, f.message, f.sequence, f.undecided, f.related.is_some())
        )
    });
    facts.collect()
}

/// What coverage says of each chain over all periods so far.
fn reach(audit: &Audit) -> Vec<String> {
    let reach = |it: &ChainCoverage| {
        let ends = (it.first_sequence, it.last_sequence, it.head_hash);
        format!("{:?}", (&it.chain_id, ends, &it.missing, it.gaps, &it.stream, &it.successor))
    };
    audit.chains().iter().map(reach).collect()
}

/// Whether these records end inside a repeat, which a checkpoint cannot carry over.
fn ends_in_repeat(lines: &[String]) -> bool {
    let sequences = || lines.iter().map(|line| field(line, "sequence").parse::<u64>().unwrap());
    sequences().next_back() < sequences().max()
}

/// Asserts that three periods, cut at random, give the findings and the chains of one run.
fn assert_periods_join<T>(
    rng: &mut Rng,
    items: &[T],
    mode: Mode,
    can_end_period: impl Fn(&[T]) -> bool,
    run: impl Fn(&[T], Options) -> Audit,
) {
    let (scratch, whole) = (Scratch::new(), run(items, options(mode)));
    let ends = Vec::from_iter((0..items.len()).filter(|&end| can_end_period(&items[..end])));
    let mut cuts = [0, *rng.pick(&ends), *rng.pick(&ends), items.len()];
    cuts.sort();
    let (mut checkpoint, mut joined, mut checked, mut chains) = (None, Vec::new(), 0, Vec::new());
    for period in cuts.windows(2) {
        let mut audit = run(&items[period[0]..period[1]], Options { checkpoint, ..options(mode) });
        assert_eq!(audit.earlier_findings().unwrap_or(0), joined.len() as u64);
        joined.extend(facts(&audit));
        checked += audit.checked();
        (checkpoint, chains) = (scratch.checkpoint(&mut audit), reach(&audit));
    }
    let mut expected = facts(&whole);
    [&mut joined, &mut expected].into_iter().for_each(|facts| facts.sort());
    assert_eq!((joined, checked, chains), (expected, whole.checked(), reach(&whole)), "{cuts:?}");
}

/// Drops, repeats or swaps up to two items.
fn damaged<T: Clone>(rng: &mut Rng, mut items: Vec<T>) -> Vec<T> {
    for _ in 0..rng.below(3) {
        let (a, b) = (rng.below(items.len()), rng.below(items.len()));
        match rng.below(3) {
            0 => _ = items.remove(a),
            1 => items.insert(b, items[a].clone()),
            _ => items.swap(a, b),
        }
    }
    items
}

#[test]
fn periods_of_a_trace_join() {
    let mut rng = Rng(4);
    let events: Vec<_> =
        stories(3).into_iter().filter(|payload| payload.contains("_TRACE")).collect();
    for _ in 0..100 {
        let mut events = damaged(&mut rng, events.clone());
        let (old, new) =
            *rng.pick(&[("pay", "steal"), ("PASS", "FAIL"), ("<a2>", "<a1>"), ("", "")]);
        let at = rng.below(events.len());
        events[at] = events[at].replace(old, new);
        let lines: Vec<_> = events.iter().map(|event| with_digests(event)).collect();
        assert_periods_join(
            &mut rng,
            &lines,
            Mode::Trace,
            |_| true,
            |lines, options| check(lines, &options),
        );
    }
}

#[test]
fn periods_of_a_stream_join() {
    let mut rng = Rng(5);
    for _ in 0..60 {
        let shuffled = stream(&damaged(&mut rng, stories(2)));
        for lines in [damaged(&mut rng, shuffled.clone()), shuffled[rng.below(9)..].into()] {
            let can_end = |lines: &[String]| !ends_in_repeat(lines);
            assert_periods_join(&mut rng, &lines, Mode::Stream, can_end, |lines, options| {
                check(lines, &options)
            });
        }
    }
}

#[test]
fn periods_of_an_archive_join() {
    let mut rng = Rng(6);
    for _ in 0..24 {
        let mut all = batches(&stream(&damaged(&mut rng, stories(1))), 5);
        all.extend(successor("next", &all[all.len() - 1]));
        match (rng.below(3), rng.below(all.len())) {
            (0, at) => _ = all.remove(at),
            (1, at) => all[at].data.push(' '),
            _ => {}
        }
        assert_periods_join(&mut rng, &all, Mode::Stream, |_| true, check_batches);
    }
}

#[test]
fn a_gap_between_periods_is_a_finding_and_an_overlap_is_skipped() {
    let (scratch, lines, all) = (Scratch::new(), stream(&stories(1)[..4]), honest());
    let checkpoint = scratch.checkpoint(&mut check(&lines[..2], &options(Mode::Stream)));
    let resumed = Options { checkpoint, ..options(Mode::Stream) };
    assert_eq!(found(&check(&lines[3..], &resumed)), "2 chain_continuity");
    let overlapping = check(&lines[1..], &resumed);
    assert_eq!((&*found(&overlapping), overlapping.checked()), ("", 2));

    scratch.checkpoint(&mut check_batches(&all[..2], options(Mode::Stream)));
    assert!(found(&check_batches(&all[3..], resumed.clone())).starts_with("-1 custody_continuity"));
    assert_eq!(check_batches(&all[1..2], resumed.clone()).verdict().reason(), Reason::Empty);
    let succeeded: Vec<Batch> = [&all[..2], &successor("next", &all[1])].concat();
    scratch.checkpoint(&mut check_batches(&succeeded, options(Mode::Stream)));
    assert_eq!(found(&check_batches(&all[2..3], resumed)), "-1 custody_continuity");
}

#[test]
fn a_replayed_seal_is_caught_and_a_bad_period_is_not_laundered() {
    let (scratch, events) =
        (Scratch::new(), Vec::from_iter(stories(3).iter().map(|event| with_digests(event))));
    let checkpoint = scratch.checkpoint(&mut check(&events[..20], &options(Mode::Trace)));
    let resumed = |accept_earlier_findings| Options {
        checkpoint: checkpoint.clone(),
        accept_earlier_findings,
        ..options(Mode::Trace)
    };
    let mut bad = check(&events[5..6], &resumed(None));
    assert_eq!(found(&bad), "2 single_use");
    assert_eq!(bad.findings().next().unwrap().related.unwrap().to_string(), "log:6");
    scratch.checkpoint(&mut bad);
    for (accepted, reason) in [
        (None, Reason::EarlierFindings),
        (Some(2), Reason::EarlierFindings),
        (Some(1), Reason::Conforms),
    ] {
        assert_eq!(check(&events[20..40], &resumed(accepted)).verdict().reason(), reason);
    }
    scratch.checkpoint(&mut check(&events[20..40], &resumed(Some(1))));
    assert_eq!(check(&events[40..], &resumed(None)).verdict().reason(), Reason::EarlierFindings);
}

#[test]
fn a_damaged_checkpoint_or_one_of_another_mode_is_refused() {
    let (scratch, lines) = (Scratch::new(), stream(&stories(1)));
    let checkpoint = scratch.checkpoint(&mut check(&lines[..3], &options(Mode::Stream)));
    let text = std::fs::read_to_string(checkpoint.as_ref().unwrap()).unwrap();
    let resume = |text: &[u8], mode| {
        scratch.write("checkpoint", text);
        let audit =
            try_lines(&lines[3..], &Options { checkpoint: checkpoint.clone(), ..options(mode) });
        audit.ok().map(|audit| audit.verdict().clone())
    };
    let verdict = resume(text.as_bytes(), Mode::Stream);
    assert!(verdict.as_ref().unwrap().is_verified());
    assert_eq!(
        resume(format!("\u{feff}{}\n", text.replace('\n', "\r\n")).as_bytes(), Mode::Stream),
        verdict
    );
    assert_eq!(resume(text.as_bytes(), Mode::Trace), None);
    let path = scratch.write("checkpoint", text.replacen("section", "?", 1));
    let error = try_lines(&lines, &Options { checkpoint: Some(path), ..options(Mode::Stream) });
    assert!(error.unwrap_err().to_string().contains("the checkpoint is damaged"));
    for more in ["x", "{}"] {
        assert_eq!(resume(format!("{text}{more}").as_bytes(), Mode::Stream), None);
    }
    for at in (0..text.len() - 1).step_by(3) {
        let mut bytes = text.clone().into_bytes();
        assert_eq!(resume(&bytes[..at], Mode::Stream), None);
        bytes[at] ^= 1;
        assert_eq!(resume(&bytes, Mode::Stream), None, "byte {at}");
    }
}

#[test]
fn a_window_passes_from_a_declared_start_and_a_later_violation_does_not() {
    let from = |sequence| Options {
        from_sequence: vec![Start { chain_id: None, sequence }],
        ..options(Mode::Stream)
    };
    let (scratch, mut payloads) = (Scratch::new(), stories(3));
    let lines = stream(&payloads);
    let mut audit = check(&lines[5..40], &from(8));
    assert_eq!((audit.verdict().reason(), audit.checked()), (Reason::Conforms, 32));
    assert_eq!(audit.coverage.context, 3);
    assert_eq!(found(&check(&lines[5..40], &from(7))), "2 no_direct_bind?");
    assert_eq!(found(&check(&lines[8..40], &from(8))), "");
    let late = check(&lines[8..40], &from(5));
    assert_eq!(found(&late), "-1 chain_continuity");
    assert!(late.findings().all(|finding| finding.message.ends_with("5 to 7 are missing")));
    assert_eq!(check(&lines[5..40], &from(40)).verdict().reason(), Reason::Empty);
    let resumed = check(
        &lines[40..],
        &Options { checkpoint: scratch.checkpoint(&mut audit), ..options(Mode::Stream) },
    );
    assert_eq!(crate::report::summary::headline(&resumed), "CONFORMANT (from sequence 8)");

    // Context must still be a sound chain.
    for (old, new, findings) in
        [("AC-3", "AC-4", "0 chain_hash"), ("\"5\"", "\"x\"", "0 chain_schema, 0 no_direct_bind?")]
    {
        let damaged = [&[lines[5].replace(old, new)], &lines[6..40]].concat();
        assert_eq!(found(&check(&damaged, &from(8))), findings);
    }
    payloads[39] = payloads[24].clone();
    assert_eq!(found(&check(&stream(&payloads)[5..40], &from(8))), "34 single_use");
}
