//! The findings of a corroboration as they are shown, and the choice of which to list.

use std::collections::HashSet;

use super::sentence::sentence;
use crate::corroborate::{Code, Corroboration, PlacedMismatch};
use crate::time::Time;

/// One finding of a [`Corroboration`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Discrepancy<'a> {
    /// Such as `unmatched_kms_sign_event`. In upper case it is the finding's code.
    pub rule: &'static str,
    /// The number of its clause within that rule.
    pub clause: u8,
    /// The id of the document or entry, or else its place.
    pub subject: String,
    /// The file that holds the document or entry.
    pub file: Option<&'a str>,
    /// The line that it starts on.
    pub line: Option<u64>,
    /// When it was signed or logged.
    pub time: Option<Time>,
    /// It may quote the input: escape it before showing it in a terminal or a page.
    pub message: String,
    /// Whether an input that was cut short explains it.
    pub undecided: bool,
    /// How many documents or entries it stands for.
    pub count: u64,
}

impl Discrepancy<'_> {
    pub(super) fn place(&self) -> Option<String> {
        self.file.map(|file| self.line.map_or(file.into(), |line| format!("{file}:{line}")))
    }
}

impl Corroboration {
    /// Every finding, in order. The members of an edge are one.
    pub fn findings(&self) -> impl Iterator<Item = Discrepancy<'_>> {
        self.distinct().map(|finding| self.describe(finding))
    }

    /// The number of findings under each rule that has any.
    pub(super) fn broken_rules(&self) -> impl Iterator<Item = (Code, u64)> {
        let count =
            |code| self.distinct().filter(|finding| finding.fault.clause().0 == code).count();
        Code::ALL
            .iter()
            .map(move |&code| (code, count(code) as u64))
            .filter(|&(_, count)| count > 0)
    }

    fn distinct(&self) -> impl Iterator<Item = &PlacedMismatch> {
        self.findings.iter().filter(|finding| !finding.is_later_in_edge)
    }

    /// The first finding of each clause, whatever the limit, and the earliest others up to it.
    pub(super) fn listed(&self, most: usize) -> impl Iterator<Item = Discrepancy<'_>> {
        let mut unlisted: HashSet<_> =
            self.distinct().map(|finding| finding.fault.clause()).collect();
        let mut room = most.saturating_sub(unlisted.len());
        let is_listed = move |finding: &&PlacedMismatch| {
            if unlisted.remove(&finding.fault.clause()) {
                return true;
            }
            let has_room = room > 0;
            room -= usize::from(has_room);
            has_room
        };
        self.distinct().filter(is_listed).map(|finding| self.describe(finding))
    }

    pub(super) fn describe(&self, finding: &PlacedMismatch) -> Discrepancy<'_> {
        let (code, clause) = finding.fault.clause();
        let mut described = Discrepancy {
            rule: code.name(),
            clause,
            subject: String::new(),
            file: finding.place.map(|place| self.sources.files[place.file].as_str()),
            line: finding.place.and_then(|place| place.line),
            time: finding.time,
            message: sentence(&finding.fault),
            undecided: finding.fault.is_undecided(),
            count: finding.fault.edge().map_or(1, |edge| edge.size),
        };
        let subject = finding.subject.as_deref().map(String::from);
        described.subject = subject.or_else(|| described.place()).unwrap_or_default();
        described
    }
}
