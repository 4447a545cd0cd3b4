//! What a run says beyond its findings, as values: incidents, dates, money and the sample.

use super::sentence::sentence;
use crate::fault::{Class, Clause};
use crate::id::Id;
use crate::place::Place;
use crate::time::{Day, Time};
use crate::verify::Audit;
use crate::verify::views::{Account, ActionCounts, CauseRow, Dates, DayCounts, Total};

/// The incidents that one clause caused, in one class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// The clause of each one's first firm finding, or else of its first.
    pub clause: Clause,
    /// Whether they have no firm finding.
    pub undecided: bool,
    /// How many there are.
    pub incidents: u64,
    /// Of the findings that caused them.
    pub dates: Dates,
    /// The costs that are known of their requests, by invariant: each has a unit of its own.
    pub amounts: Vec<(Option<String>, Total)>,
    /// The first of them.
    pub example: Example,
}

/// The finding that caused an incident. Its texts may quote the log: escape them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The incident's number.
    pub incident: u64,
    /// What was expected and what was found.
    pub message: String,
    /// The action of its request.
    pub action: Option<String>,
    /// Where it stands.
    pub site: Site,
}

/// Where an entry or a file stands, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The name as it was given.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u64>,
    /// A record's sequence number.
    pub sequence: Option<u64>,
}

/// The findings of one clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BrokenClause {
    /// Which one it is.
    pub clause: Clause,
    /// How many there are.
    pub findings: u64,
    /// How many of them are undecided.
    pub undecided: u64,
    /// Of them all.
    pub dates: Dates,
}

/// A seal of the sample. Its texts are the log's own: escape them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SampledSeal {
    /// Its `seal_ref`.
    pub seal: String,
    /// What it was consumed for.
    pub action: Option<String>,
    /// When it was consumed.
    pub time: Option<Time>,
    /// Where its consumption stands.
    pub site: Site,
}

impl Audit {
    /// How many incidents there are: the findings of one request, hole or damaged batch are one.
    pub fn incidents(&self) -> u64 {
        self.views.incidents.cases.causes.incidents
    }

    /// What caused the incidents: the firm first, and of each class the rarest on top.
    pub fn causes(&self) -> Vec<Cause> {
        let rows = self.views.incidents.cases.causes.rows.iter();
        let mut causes: Vec<_> = rows.map(|(&kind, row)| self.cause(kind, row)).collect();
        causes
            .sort_by_key(|it| (it.undecided, it.incidents, it.dates.first(), it.example.incident));
        causes
    }

    /// Each clause that has findings, rule by rule.
    pub fn clauses(&self) -> impl Iterator<Item = BrokenClause> {
        let dates = &self.views.incidents.dates_of_clauses;
        self.findings.clauses().map(|(clause, counts)| BrokenClause {
            clause,
            findings: counts.total(),
            undecided: counts.undecided,
            dates: dates.get(&clause).copied().unwrap_or_default(),
        })
    }

    /// The times of the records that this run checked. A trace has none.
    pub fn dates(&self) -> Dates {
        self.views.activity.dates
    }

    /// The money of each invariant, in the order of their names.
    pub fn ledger(&self) -> Vec<Account> {
        self.views.ledger.accounts()
    }

    /// The seals and receipts of each action, in the order of their names.
    pub fn actions(&self) -> Vec<ActionCounts> {
        self.views.activity.actions()
    }

    /// The days that have records or incidents, in order.
    pub fn days(&self) -> impl Iterator<Item = (Day, DayCounts)> {
        self.views.activity.days.in_order()
    }

    /// What [`Options::sample`](crate::Options::sample) asked for, in the order of the draw.
    pub fn sample(&self) -> impl Iterator<Item = SampledSeal> {
        let drawn = self.views.sampler.iter().flat_map(|sampler| sampler.drawn.values());
        drawn.map(|drawn| SampledSeal {
            seal: text(&drawn.seal),
            action: drawn.action.as_deref().map(text),
            time: drawn.time,
            site: self.site(Some(drawn.place)),
        })
    }

    fn cause(&self, (clause, class): (Clause, Class), row: &CauseRow) -> Cause {
        let amounts = row.amounts.iter().map(|(name, &total)| (name.as_deref().map(text), total));
        let mut amounts: Vec<_> = amounts.collect();
        amounts.sort_by(|(a, _), (b, _)| a.cmp(b));
        let example = Example {
            incident: row.example.number,
            message: sentence(&row.example.breach.fault),
            action: row.example.request.action.as_deref().map(text),
            site: self.site(row.example.place),
        };
        let (undecided, incidents, dates) = (class == Class::Undecided, row.incidents, row.dates);
        Cause { clause, undecided, incidents, dates, amounts, example }
    }

    pub(super) fn site(&self, place: Option<Place>) -> Site {
        let places = &self.findings.places;
        place.and_then(|place| places.spot(place)).map_or_else(Site::default, |spot| Site {
            file: places.files.path(spot.file),
            line: spot.line,
            sequence: spot.sequence,
        })
    }
}

fn text(id: &Id) -> String {
    id.text().into()
}
