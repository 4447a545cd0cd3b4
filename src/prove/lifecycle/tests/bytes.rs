//! The searches read typed records and keep a normal form. `verify` reads bytes and keeps
//! everything. These tests hold the two to the same findings.

use std::collections::BTreeSet;
use std::mem::discriminant;

use super::scribe::{Found, Scribe, as_stream, in_periods};
use super::walks::{Path, Scribbler, of_gateway, write_out};
use super::*;
use crate::fault::Class;
use crate::prove::lifecycle::alphabet::Alphabet;
use crate::prove::lifecycle::honest::Happening;
use crate::prove::lifecycle::letter::Letter;
use crate::prove::lifecycle::parts::EVERY_MEMBER;
use crate::rng::Rng;
use crate::rules::clock::HOUR;
use crate::verify::tests::archives::check_batches;
use crate::{Audit, Options};

const HOLE: &str = "chain_continuity.5";

/// Wider than any part that can be searched.
const WIDEST: Alphabet =
    Alphabet { seals: 2, decisions: 2, debits: 2, loadings: 2, ..EVERY_MEMBER };

/// Whole, and then as two periods, of which the first is a log that was cut short.
fn assert_found<T>(
    items: &[T],
    run: fn(&[T], Options) -> Audit,
    path: &Path,
    due: &[Found],
    rng: &mut Rng,
) {
    assert_eq!(in_periods(&[items], run), due, "{path:?}");
    let (first, second) = items.split_at(rng.below(items.len() + 1));
    assert_eq!(in_periods(&[first, second], run), due, "split at {}: {path:?}", first.len());
}

/// Gives the findings, and the log's lines if it is one chain.
fn assert_foretold(path: &Path, is_honest: bool, rng: &mut Rng) -> (Vec<Found>, Vec<String>) {
    let mut scribe = Scribe::new(is_honest, 12);
    let due = write_out(path, &mut scribe);
    match scribe.lines() {
        Some(lines) => assert_found(&lines, as_stream, path, &due, rng),
        None => assert_found(&scribe.batches(), check_batches, path, &due, rng),
    }
    (due, scribe.lines().unwrap_or_default())
}

fn assert_honest_logs_agree(paths_a_part: usize) {
    let (mut rng, mut findings) = (Rng(1), 0);
    for &(_, name, deployment) in DEPLOYMENTS {
        let model = Honest::new(&[(name, deployment)], None, false);
        for _ in 0..paths_a_part {
            let path = of_gateway(&model, &mut rng, 30);
            let (found, lines) = assert_foretold(&path, true, &mut rng);
            assert!(found.is_empty() || deployment.has_mishaps(), "{path:?}");
            findings += found.len();

            // An export that starts anywhere accuses no one either.
            let start = rng.below(lines.len() + 1);
            for (_, _, clause, class) in
                found.into_iter().chain(in_periods(&[&lines[start..]], as_stream))
            {
                assert!(
                    class == Class::Undecided || clause.to_string() == HOLE,
                    "{start}: {path:?}"
                );
            }
        }
    }
    assert!(findings > paths_a_part);
}

/// Gives the clauses that were found.
fn assert_any_logs_agree(paths_a_part: usize) -> BTreeSet<String> {
    let (mut rng, mut clauses) = (Rng(2), BTreeSet::new());
    for alphabet in ALPHABETS.iter().map(|part| part.2).chain([WIDEST]) {
        let scribbler = Scribbler::new(alphabet);
        for _ in 0..paths_a_part {
            let path = scribbler.path(&mut rng, 20);
            let (found, _) = assert_foretold(&path, false, &mut rng);
            clauses.extend(found.iter().map(|finding| finding.2.to_string()));
        }
    }
    clauses
}

#[test]
fn verify_finds_in_an_honest_log_what_the_model_does() {
    assert_honest_logs_agree(6);
}

#[test]
fn verify_finds_in_any_log_what_the_model_does() {
    assert!(assert_any_logs_agree(6).len() > 15);
}

#[test]
#[ignore = "needs a release build"]
fn verify_agrees_with_the_models_on_thousands_of_logs() {
    assert_honest_logs_agree(100);
    let mut others = assert_any_logs_agree(100);
    others.retain(|id| !WITHOUT.contains(&&**id));
    // So no clause that joins these records is missing from the list. This one needs no history.
    assert_eq!(Vec::from_iter(others), ["reachable.4"]);
}

/// An unlucky gateway's log, with holes, a wrong clock, and records that break the promise.
fn log_with_faults_and_breaches(part: &str, rng: &mut Rng, batch_size: usize) -> Scribe {
    let (model, letters) = (Honest::new(&select(DEPLOYMENTS, part), None, false), WIDEST.letters());
    let kinds = Vec::from_iter(letters.chunk_by(|a, b| discriminant(a) == discriminant(b)));
    let mut scribe = Scribe::new(true, batch_size);
    for step in of_gateway(&model, rng, 60) {
        let is_record = matches!(step.0, Happening::Write(_));
        write_out(&vec![step], &mut scribe);
        match rng.below(40) {
            _ if !is_record => {}
            0 => scribe.move_clock(-2 * HOUR),
            1 => _ = scribe.write(Letter::Hour),
            2 => _ = scribe.write(Letter::Hole),
            3..11 => {
                let kind = *rng.pick(&kinds);
                scribe.write(*rng.pick(kind));
            }
            _ => {}
        }
    }
    scribe
}

/// Gives the findings of one run.
fn assert_every_cut_joins<T>(items: &[T], run: fn(&[T], Options) -> Audit) -> Vec<Found> {
    let whole = in_periods(&[items], run);
    for cut in 0..=items.len() {
        assert_eq!(in_periods(&[&items[..cut], &items[cut..]], run), whole, "cut at {cut}");
    }
    assert_eq!(in_periods(&Vec::from_iter(items.chunks(1)), run), whole, "cut everywhere");
    whole
}

fn assert_periods_join(streams: usize, archives: usize) {
    let (mut rng, mut found) = (Rng(3), Vec::new());
    for part in ["unlucky-hours", "unlucky-frail", "two-rollout"].iter().cycle().take(streams) {
        let lines = log_with_faults_and_breaches(part, &mut rng, usize::MAX).lines().unwrap();
        found.extend(assert_every_cut_joins(&lines, as_stream));
    }
    for _ in 0..archives {
        let batches = log_with_faults_and_breaches("unlucky-cuts", &mut rng, 8).batches();
        found.extend(assert_every_cut_joins(&batches, check_batches));
    }
    for class in [Class::Firm, Class::Undecided] {
        let clauses: BTreeSet<_> = found.iter().filter(|it| it.3 == class).map(|it| it.2).collect();
        assert!(clauses.len() >= 5, "{clauses:?}");
        // The class of a missing record depends on the latest cut, which a checkpoint must keep too.
        let of_missing = [5, 13, 15, 17].map(|number| format!("no_direct_bind.{number}"));
        assert!(clauses.iter().any(|it| of_missing.contains(&it.to_string())), "{clauses:?}");
    }
}

#[test]
fn runs_joined_by_a_checkpoint_give_the_findings_of_one_at_every_cut() {
    assert_periods_join(6, 1);
}

#[test]
#[ignore = "needs a release build"]
fn runs_joined_by_a_checkpoint_give_the_findings_of_one_in_many_logs() {
    assert_periods_join(90, 30);
}
