//! One test for each clause of SPEC.md, named `<rule>_<number>_<fault>`.
//!
//! Each has a control that passes, and a log like it that breaks the clause. It states the whole
//! [`outcome`] of both. `lists` fails if a clause, or one of its classes, has no such test.

mod barrier;
mod chain;
mod consumption;
mod decision;
mod expectations;
mod lists;
pub mod payload;
mod refusals;
mod settlement;
mod trace;

use super::gateway;
use super::{check, options};
use crate::{Audit, Mode};
use payload::{Payload, other};

pub const PASS: &str = "pass";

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

pub fn of_stream(payloads: &[Payload]) -> String {
    of_records(&hashed(payloads))
}

/// The same records from sequence 1 on, so that a cut lies before them.
pub fn of_slice(payloads: &[Payload]) -> String {
    of_records(&hashed(&[&[other()], payloads].concat())[1..])
}

pub fn of_entries(entries: &[String]) -> String {
    outcome(&check(entries, &options(Mode::Trace)))
}

pub fn of_trace(events: &[Payload]) -> String {
    of_entries(&Vec::from_iter(texts(events).iter().map(|event| gateway::with_digests(event))))
}
