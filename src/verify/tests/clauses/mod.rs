//! One test for each clause of SPEC.md, named `<rule>_<number>_<fault>`.
//!
//! Each has a control that passes, and a log like it that breaks the clause. It states the whole
//! [`outcome`] of both. `lists` fails if a clause, or one of its classes, has no such test.
//! A log that is given as payloads is also run in two periods, divided at each of its records.

mod barrier;
mod chain;
mod consumption;
pub mod continuity;
mod custody;
mod decision;
mod expectations;
mod lists;
pub mod payload;
mod refusals;
mod settlement;
mod trace;

use std::collections::BTreeSet;

use super::archives::check_batches;
use super::gateway::{self, Batch};
use super::{check, options};
use crate::{Audit, Clause, Mode, Options};
use payload::{Payload, other};

pub const PASS: &str = "pass";

/// The index and the clause of each finding, and whether it is undecided.
fn findings(audit: &Audit) -> BTreeSet<(Option<u64>, Clause, bool)> {
    audit.findings().map(|it| (it.index, it.clause, it.undecided)).collect()
}

/// [`PASS`], or each finding as `index clause class`.
pub fn outcome(audit: &Audit) -> String {
    let mut findings: Vec<_> =
        audit.findings().map(|it| (it.index, it.clause, it.undecided)).collect();
    if findings.is_empty() {
        let verdict = audit.verdict();
        return if verdict.is_verified() { PASS.into() } else { format!("{:?}", verdict.reason()) };
    }
    findings.sort();
    let shown = findings.into_iter().map(|(index, clause, is_undecided)| {
        let class = if is_undecided { "undecided" } else { "firm" };
        format!("{} {clause} {class}", index.map_or(-1, |index| index as i64))
    });
    shown.collect::<Vec<_>>().join(", ")
}

pub fn texts(payloads: &[Payload]) -> Vec<String> {
    payloads.iter().map(Payload::text).collect()
}

/// The records of a chain from genesis.
pub fn hashed(payloads: &[Payload]) -> Vec<String> {
    gateway::stream(&texts(payloads))
}

pub fn of_records(records: &[String]) -> String {
    outcome(&check(records, &options(Mode::Stream)))
}

/// The outcome of one run, once any two that a checkpoint joins are seen to find the same.
fn of_whole_and_divided(records: &[String], mode: Mode) -> String {
    let whole = check(records, &options(mode));
    for cut in 1..records.len() {
        let mut first = check(&records[..cut], &options(mode));
        let checkpoint_bytes = Some(super::saved(&mut first));
        let second = check(&records[cut..], &Options { checkpoint_bytes, ..options(mode) });
        assert_eq!(&findings(&first) | &findings(&second), findings(&whole), "divided at {cut}");
    }
    outcome(&whole)
}

pub fn of_stream(payloads: &[Payload]) -> String {
    of_whole_and_divided(&hashed(payloads), Mode::Stream)
}

/// The same records from sequence 1 on, so that a cut lies before them.
pub fn of_slice(payloads: &[Payload]) -> String {
    of_whole_and_divided(&hashed(&[&[other()], payloads].concat())[1..], Mode::Stream)
}

pub fn of_archive(batches: &[Batch]) -> String {
    outcome(&check_batches(batches, options(Mode::Stream)))
}

pub fn of_entries(entries: &[String]) -> String {
    outcome(&check(entries, &options(Mode::Trace)))
}

pub fn of_trace(events: &[Payload]) -> String {
    let entries = Vec::from_iter(texts(events).iter().map(|event| gateway::with_digests(event)));
    of_whole_and_divided(&entries, Mode::Trace)
}
