//! Archives that reach the arms of a rule which the test of its clause does not.

use std::fs;
use std::ops::Range;

use super::archives::{check_batches, check_folder};
use super::clauses::continuity::*;
use super::clauses::payload::{self, Payload};
use super::clauses::{PASS, of_archive, outcome, texts};
use super::gateway::{Batch, chain, digest};
use super::{Scratch, saved};
use crate::crypto::p256::testing::SigningKey;
use crate::json::Json;
use crate::{ErrorKind, Input, Options, Start, verify, visit_archive};

/// Batches of these ranges of the main chain, whose records were appended at the `times`.
fn ranges(times: &[u64], ranges: &[Range<usize>]) -> Vec<Batch> {
    let records = appended("main", times, &[]);
    ranges.iter().map(|range| Batch::of(&records[range.clone()])).collect()
}

/// The batches, each in the folder of its day of January 1970.
fn filed(batches: &[Batch], days: &[u8]) -> Vec<Batch> {
    let file = |(batch, day): (&Batch, _)| {
        let folder = format!("1970/01/{day:02}/");
        let stem = batch.stem.replace("2026/", &folder);
        Batch { stem, ..batch.clone().attesting("2026/", &folder) }
    };
    batches.iter().zip(days).map(file).collect()
}

fn stored(batches: &[Batch]) -> Scratch {
    let scratch = Scratch::new();
    batches.iter().for_each(|batch| batch.store(&scratch, "archive"));
    scratch
}

fn of_period_with(batches: &[Batch], name: &str, content: &str) -> String {
    let scratch = stored(batches);
    scratch.write(&format!("archive/{name}"), content);
    outcome(&check_folder(&scratch, "archive", over_period()))
}

fn starting(chain_id: &str, sequence: u64) -> Options {
    let from_sequence = vec![Start { chain_id: Some(chain_id.into()), sequence }];
    Options { from_sequence, ..archive() }
}

fn in_two_streams(first: &[Payload], second: &[Payload]) -> String {
    let batch = |id, payloads| vec![Batch::of(&chain(id, &texts(payloads), &[]))];
    of_archive(&[of_other_stream(batch("side", first)), batch("main", second)].concat())
}

#[test]
fn the_batch_after_the_period_must_verify() {
    let forging_last = |all: &[Batch]| {
        let last = all.last().unwrap();
        let name = format!("evidence-stream/{}.attestation.json", last.stem);
        of_period_with(all, &name, &last.signed().replace("production", "staging"))
    };
    assert_eq!(forging_last(&witnessed()), "-1 custody_signature.8 firm");
    let with_late = [witnessed(), of_other_stream(unbound("late", &[END]))].concat();
    assert_eq!(forging_last(&with_late), "-1 custody_continuity.15 undecided");
}

#[test]
fn a_witness_is_of_the_same_stream_and_names_the_head() {
    let all = witnessed();
    let of_other_head = binding("next", &[END], &digest("another head"), &digest(&all[1].signed()));
    let of_other_stream = of_other_stream(all[2..].into());
    assert_eq!(of_period(&[&all[..2], &of_other_stream].concat()), "-1 custody_continuity.14 firm");
    assert_eq!(of_period(&[&all[..2], &of_other_head].concat()), "-1 custody_continuity.14 firm");
}

#[test]
fn the_witness_is_the_first_later_batch_that_goes_further_and_it_may_overlap() {
    let times = [START, END, END + 1, END + 2];
    assert_eq!(of_period(&ranges(&times, &[0..3, 1..4])), PASS);
    assert_eq!(of_period(&ranges(&times, &[0..3, 1..3, 3..4])), PASS);
    let backdated = ranges(&[START, END, END + 1, START + 1], &[0..3, 1..3, 3..4]);
    assert_eq!(of_period(&backdated), "-1 custody_continuity.14 firm");
}

#[test]
fn a_stream_with_no_readable_first_id_is_not_shown_to_begin_later() {
    let late = Batch::of(&[appended("late", &[7], &[])[0].replace("\"7-0\"", "\"x\"")]);
    let all = [witnessed(), of_other_stream(filed(&[late], &[3]))].concat();
    assert_eq!(of_period(&all), "-1 custody_continuity.15 undecided");
}

#[test]
fn the_first_id_gives_a_batch_its_day_and_none_hides_behind_a_later_one() {
    let audit = check_batches(&filed(&witnessed(), &[2, 2, 2]), over_period());
    assert_eq!((&*outcome(&audit), audit.checked()), (PASS, 2));
    let hidden = unbound("main", &[START, END, START + 1, END + 1]);
    assert_eq!(of_period(&filed(&hidden, &[2, 2, 2, 3])), "-1 custody_continuity.2 firm");
}

#[test]
fn each_stream_needs_context_of_its_own() {
    let (side, main) = (unbound("side", &[1, END]), unbound("main", &[0, START, END]));
    for all in [
        [of_other_stream(side.clone()), main[1..].into()],
        [side, of_other_stream(main[1..].into())],
    ] {
        assert_eq!(of_period(&all.concat()), "-1 custody_continuity.12 undecided");
    }
}

#[test]
fn a_stray_file_counts_unless_its_folder_is_later_than_the_period() {
    let with = |name| of_period_with(&witnessed(), name, "");
    assert_eq!(with("evidence-stream/1970/01/03/main/notes"), PASS);
    assert_eq!(with("evidence-stream/1970/01/02/main/notes"), "-1 custody_digest.1 undecided");
    assert_eq!(with("evidence-stream/notes"), "-1 custody_digest.1 undecided");
    assert!(with("beside/5-5.ndjson").starts_with("-1 custody_digest.10"));
}

#[test]
fn a_folder_that_cannot_be_listed_is_an_error() {
    let scratch = stored(&main());
    let folder = scratch.0.join("archive/evidence-stream/2027");
    fs::create_dir(&folder).unwrap();
    let listed = visit_archive(&scratch.0.join("archive"), |entry| {
        // Its parent has been listed by now, but it has not.
        if entry.path() == folder && entry.file_type().unwrap().is_dir() {
            fs::remove_dir(&folder).and_then(|()| fs::write(&folder, "")).unwrap();
        }
    });
    assert!(listed.is_err());
}

#[test]
fn a_checkpoint_covers_only_what_it_saw() {
    let all = unbound("main", &[1, 2, 3, START, END]);
    let mut earlier = check_batches(&[all[0].clone(), all[2].clone()], archive());
    let checkpoint_bytes = Some(saved(&mut earlier));
    let after = Options { checkpoint_bytes, accept_earlier_findings: Some(2), ..over_period() };
    assert_eq!(outcome(&check_batches(&all[2..], after.clone())), PASS);
    assert_eq!(
        outcome(&check_batches(&all, after)),
        "2 chain_continuity.12 undecided, 3 chain_continuity.11 undecided"
    );

    let backwards = Batch { stem: "2026/main/2-1".into(), ..all[2].clone() };
    let next = [&all[..], &[backwards]].concat();
    assert!(resumed(&all[..3], &next, over_period()).starts_with("-1 custody_digest.6"));
}

#[test]
fn a_checkpoint_covers_no_batch_of_a_later_day() {
    let all = filed(&unbound("main", &[1, START + 1, END]), &[1, 2, 3]);
    assert_eq!(resumed(&all[..1], &all, over_period()), PASS);
    let forked = Batch::of(&appended("main", &[START], &[("pause_token", "another history")]));
    let next = [all.clone(), filed(&[forked], &[2])].concat();
    assert!(resumed(&all[..1], &next, over_period()).contains("1 chain_continuity.4 firm"));
}

#[test]
fn batches_that_go_no_further_accuse_no_one() {
    let twice = ranges(&[1, 2, 3], &[0..3, 1..3]);
    assert_eq!(of_archive(&[twice[0].clone(), declaring_gap(&twice[1])]), PASS);
    for either in &twice {
        assert_eq!(of_archive(&[twice.clone(), bound("next", &[4], either)].concat()), PASS);
    }
    let nested = ranges(&[1, 2, 3, 4], &[0..3, 1..2, 3..4]);
    assert_eq!(of_archive(&nested), "4 chain_continuity.11 undecided");

    let all = [main(), bound("next", &[4, 5], &main()[2])].concat();
    assert_eq!(resumed(&all[..4], &all[2..], archive()), PASS);
}

#[test]
fn each_record_of_a_batch_has_the_sequence_that_is_due() {
    let mut records = appended("main", &[1, 2, 3], &[]);
    records[1] = records[0].replace("\"1-0\"", "\"2-0\"");
    assert!(of_archive(&[Batch::of(&records)]).starts_with("-1 custody_digest.8 firm"));
}

#[test]
fn a_free_start_is_no_licence_for_a_second_chain() {
    let beside =
        |more: &[Batch], options| outcome(&check_batches(&[&main(), more].concat(), options));
    let misbound = bound("next", &[4, 5], &main()[1]);
    assert_eq!(beside(&misbound, starting("next", 1)), "-1 custody_continuity.5 firm");
    let headless = &unbound("next", &[4, 5])[1..];
    assert_eq!(beside(headless, starting("next", 1)), "-1 custody_continuity.9 firm");
    // With no declared start, the lost batch may have had a binding.
    assert_eq!(beside(headless, archive()), "-1 custody_continuity.1 firm");

    let restarted = bound("next", &[START - HOUR, START], &main()[2]);
    let all = [restarted, unbound("third", &[START + 1, END])].concat();
    assert_eq!(of_period(&all), "-1 custody_continuity.9 firm");
}

#[test]
fn a_start_in_a_chain_that_the_archive_lacks_is_refused() {
    let custody_key_bytes = Some(SigningKey::from_seed(1).pem().into());
    let options = Options { custody_key_bytes, ..starting("absent", 1) };
    let refusal = verify([Input::path(stored(&main()).0.join("archive"))], &options).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Usage);
}

#[test]
fn two_streams_may_list_the_same_token() {
    use payload::{consumption, free_decision, release, settlement};
    let request = |seal: &str, settled: Payload, token: &str| {
        let settled = settled.without("tiers").set("debit_ids", Json::array([token]));
        [free_decision(), consumption().set("seal_ref", seal), settled.set("seal_ref", seal)]
    };
    for (settled, token) in [(settlement(), "Hold(1)"), (release(), "hold")] {
        let [first, second] = ["<1>", "<2>"].map(|seal| request(seal, settled.clone(), token));
        assert_eq!(in_two_streams(&first, &second), PASS);
    }
}

#[test]
fn after_a_cut_only_a_second_use_in_another_stream_is_firm() {
    use payload::{commit, consumption, issuance, noop, older_decision};
    let seal = in_two_streams(&[issuance()], &[older_decision(), consumption()]);
    assert!(seal.ends_with("1 single_use.6 undecided"), "{seal}");
    let debit = in_two_streams(&[noop('a')], &[older_decision(), commit('a')]);
    assert!(debit.contains("1 cbf_barrier.") && debit.ends_with("undecided"), "{debit}");
}

#[test]
fn the_witness_is_in_the_first_of_the_later_chains_whatever_their_names() {
    let next = bound("z", &[END], &witnessed()[1]);
    let all = [&witnessed()[..2], &next, &bound("a", &[END + 1], &next[0])].concat();
    assert_eq!(of_period(&all), PASS);
}

#[test]
fn a_batch_beyond_the_witness_is_checked_if_it_was_moved_into_the_period_or_has_no_day() {
    let all = unbound("main", &[START, END, END + 1]);
    let (honest, early) = (filed(&all, &[2, 3, 3]), filed(&all[2..], &[2]).remove(0));
    assert_eq!(of_period(&honest), PASS);
    let moved = Batch { stem: early.stem.clone(), ..honest[2].clone() };
    let undated = early.attesting(&format!("\"{}-0\"", END + 1), "\"x\"");
    for (last, clause) in [(moved, "custody_digest.6"), (undated, "custody_digest.8")] {
        assert!(of_period(&[&honest[..2], &[last]].concat()).contains(clause), "{clause}");
    }
}

#[test]
fn a_checkpoint_remembers_whether_anything_before_its_period_was_left_out() {
    let all = unbound("main", &[START, START + 1, END, END + START]);
    let widened = |batches: &[Batch], first: Options| {
        let checkpoint_bytes = Some(saved(&mut check_batches(batches, first)));
        let period = "1970-01-01..1970-01-03".parse().ok();
        outcome(&check_batches(batches, Options { checkpoint_bytes, period, ..archive() }))
    };
    assert_eq!(widened(&all, over_period()), PASS);
    assert_eq!(widened(&all[1..], over_period()), "-1 custody_continuity.16 undecided");
    let declared = Options { period: over_period().period, ..starting("main", 1) };
    assert_eq!(widened(&all, declared), "-1 custody_continuity.16 undecided");
}

#[cfg(unix)]
#[test]
fn only_a_system_folder_beside_the_root_may_be_closed_to_the_auditor() {
    use std::os::unix::fs::PermissionsExt;
    for (name, may_be_closed) in
        [("lost+found", true), ("beside", false), ("evidence-stream/lost+found", false)]
    {
        let scratch = stored(&main());
        let folder = scratch.0.join("archive").join(name);
        fs::create_dir(&folder).unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o000)).unwrap();
        // Nothing is closed to the superuser.
        let is_open = fs::read_dir(&folder).is_ok();
        let is_listed = visit_archive(&scratch.0.join("archive"), |_| ()).is_ok();
        fs::remove_dir(&folder).unwrap();
        assert_eq!(is_listed, is_open || may_be_closed, "{name}");
    }
}
