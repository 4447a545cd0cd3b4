//! A finding as a reader gets it: with its places named, and its sentence.

use std::borrow::Cow;
use std::fmt;

use super::sentence::sentence;
use crate::explore::map_in_parallel;
use crate::fault::{Class, Clause, Fault};
use crate::id::Id;
use crate::json::Json;
use crate::rule::Rule;
use crate::threads;
use crate::time::Time;
use crate::verify::Audit;
use crate::verify::findings::Kept;
use crate::verify::views::Told;

/// A rule that an entry, or the input as a whole, breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// The entry's number, from 0. `None` (in JSON, -1) if the finding is about no one entry.
    pub index: Option<u64>,
    /// The rule that is broken.
    pub rule: Rule,
    /// The clause of its gravest fault.
    pub clause: Clause,
    /// What was expected and what was found. It may quote the log: escape it before showing it.
    pub message: &'a str,
    /// Where the entry or batch stands.
    pub location: Option<Location<'a>>,
    /// The earlier entry that this one conflicts with.
    pub related: Option<Location<'a>>,
    /// The sequence number of that earlier record.
    pub related_sequence: Option<u64>,
    /// The chain of a record or batch.
    pub chain_id: Option<&'a str>,
    /// A record's sequence number, if it is valid.
    pub sequence: Option<u64>,
    /// Whether an honest gateway can cause it, so that it accuses no one.
    pub undecided: bool,
    /// The number of its incident, from 1.
    pub incident: u64,
    /// When its record or batch was written. What is overdue has the time at which it began.
    pub time: Option<Time>,
    /// The cost of its request's debit. It has no currency.
    pub amount: Option<f64>,
    pub(super) fault: &'a Fault,
    told: Told<'a>,
}

impl Eq for Finding<'_> {}

/// A file, and a line of it unless the whole file is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The name as it was given, in this period or an earlier one.
    pub file: &'a str,
    /// From 1.
    pub line: Option<u64>,
}

/// `file:line`, or the file alone.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// The texts are the log's own, up to 1,024 bytes: escape them before showing them.
impl<'a> Finding<'a> {
    /// That of the record that gives it its time.
    pub fn trace_id(&self) -> Option<Cow<'a, str>> {
        self.told.postmark.trace_id.as_ref().map(Id::shown)
    }

    /// The action of its request.
    pub fn action(&self) -> Option<Cow<'a, str>> {
        self.told.request.action.as_ref().map(|action| action.shown())
    }

    /// The seal of its request.
    pub fn seal(&self) -> Option<Cow<'a, str>> {
        self.told.request.seal.as_ref().map(Id::shown)
    }

    /// The id of its request's debit.
    pub fn debit(&self) -> Option<Cow<'a, str>> {
        self.told.request.debit.as_ref().map(|debit| debit.id.shown())
    }

    /// The values of its clause's fault, as a JSON object.
    pub fn values(&self) -> String {
        Json::object(self.fault.values()).compact()
    }
}

impl Audit {
    /// The first findings, up to [`Options::max_findings`](crate::Options::max_findings), and
    /// always each clause's first firm one and its first undecided one.
    pub fn findings(&self) -> impl Iterator<Item = Finding<'_>> + Clone {
        self.findings.listed().map(|kept| self.worded(kept))
    }

    /// The first 50 findings under `rule`.
    pub(super) fn first_findings(&self, rule: Rule) -> impl Iterator<Item = Finding<'_>> {
        self.findings.first_of(rule).map(|kept| self.worded(kept))
    }

    /// Gives `take` each of these `findings`, and keeps none of their sentences.
    pub(super) fn each_finding<'a, E>(
        &self,
        findings: impl IntoIterator<Item = &'a Kept>,
        mut take: impl FnMut(&Finding) -> Result<(), E>,
    ) -> Result<(), E> {
        findings.into_iter().try_for_each(|kept| take(&self.view(kept, &self.message(kept))))
    }

    /// Has `render` append the text of each of these `findings`, on any thread, and gives each text
    /// to `take` in order. No more than one round of them is held.
    pub(super) fn render_each<'a, E>(
        &self,
        findings: impl IntoIterator<Item = &'a Kept>,
        render: impl Fn(&Finding, &mut String) + Sync,
        mut take: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        const FINDINGS_A_PART: usize = 128;
        const FINDINGS_A_ROUND: usize = 4096;
        let render_part = |part: &&[&Kept]| {
            let (mut text, mut places) = (String::with_capacity(part.len() << 10), Vec::new());
            for kept in *part {
                let start = text.len();
                render(&self.view(kept, &self.message(kept)), &mut text);
                places.push(start..text.len());
            }
            (text, places)
        };
        let mut findings = findings.into_iter().peekable();
        while findings.peek().is_some() {
            let round = Vec::from_iter(findings.by_ref().take(FINDINGS_A_ROUND));
            let parts = Vec::from_iter(round.chunks(FINDINGS_A_PART));
            let threads = if parts.len() > 1 { threads::count(self.given.threads) } else { 1 };
            for (text, places) in map_in_parallel(&parts, threads, render_part) {
                places.into_iter().try_for_each(|place| take(&text[place]))?;
            }
        }
        Ok(())
    }

    pub(super) fn told(&self, kept: &Kept) -> Told<'_> {
        self.views.incidents.cases.told.get(kept.number)
    }

    pub(super) fn worded<'a>(&'a self, kept: &'a Kept) -> Finding<'a> {
        self.view(kept, kept.message.get_or_init(|| self.message(kept).into()))
    }

    fn message(&self, kept: &Kept) -> String {
        let sentences = self.findings.breaches(kept).iter().map(|breach| sentence(&breach.fault));
        sentences.reduce(|first, next| first + "; " + &next).unwrap_or_default()
    }

    fn view<'a>(&'a self, kept: &'a Kept, message: &'a str) -> Finding<'a> {
        let (findings, told) = (&self.findings, self.told(kept));
        let gravest = &findings.breaches(kept)[0];
        let [own, related] =
            [kept.place, findings.related(kept)].map(|place| findings.locate(place?));
        let [location, related_location] =
            [own, related].map(|at| at.map(|(file, spot)| Location { file, line: spot.line }));
        Finding {
            index: kept.index,
            rule: gravest.rule(),
            clause: gravest.fault.clause(),
            message,
            location,
            related: related_location,
            related_sequence: related.and_then(|(_, spot)| spot.sequence),
            chain_id: findings.chain_id(kept),
            sequence: own.and_then(|(_, spot)| spot.sequence),
            undecided: gravest.class == Class::Undecided,
            incident: told.incident,
            time: told.postmark.time,
            amount: told.request.amount(),
            fault: &gravest.fault,
            told,
        }
    }
}
