//! The findings of a run: all are counted, and the first are kept (SPEC.md, "Findings").

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::OnceLock;

use super::places::{FileRow, Places, Spot};
use crate::collections::Table;
use crate::fault::{Breach, Breaches, Class, Clause};
use crate::id::Id;
use crate::memory::reserve;
use crate::place::Place;
use crate::rule::Rule;
use crate::rules::verdict::Counts;

/// A conformance report shows this many of each rule, however few the result lists.
const KEPT_OF_EACH_RULE: u64 = 50;

/// What findings are about. The default is the input as a whole.
#[derive(Clone, Copy, Default)]
pub struct Subject<'a> {
    pub index: Option<u64>,
    pub place: Option<Place>,
    pub chain_id: Option<&'a Id>,
}

/// One finding, as data.
pub struct Kept {
    /// How many were kept before it.
    pub number: usize,
    pub index: Option<u64>,
    pub place: Option<Place>,
    /// A row of `Findings::chains`.
    chain: Option<u32>,
    /// In `Findings::breaches`. The first gives the finding its clause and its class.
    breaches: Range<usize>,
    /// Whether no earlier finding has its clause and class.
    is_first_of_kind: bool,
    /// Room for its sentence, which `report/` makes if a caller asks to borrow it.
    pub message: OnceLock<Box<str>>,
}

/// A finding that has just been counted.
pub struct Counted {
    /// How many findings came before it.
    pub order: u64,
    /// Where its gravest breach stands among those that were given.
    pub gravest: usize,
    /// Its number among the findings that are kept, if it is one of them.
    pub kept: Option<usize>,
}

#[derive(Default)]
pub struct Findings {
    pub places: Places,
    most_listed: usize,
    /// The findings of these orders are kept too.
    pub wanted: BTreeSet<u64>,
    next_order: u64,
    kept: Vec<Kept>,
    breaches: Vec<Breach>,
    /// Those of each clause's latest kept finding. One bug gives many equal ones, which share them.
    latest_of_clauses: BTreeMap<Clause, Range<usize>>,
    latest: Vec<Counted>,
    /// Whether a finding that should be listed found no room.
    pub is_out_of_memory: bool,
    of_rules: [Counts; Rule::ALL.len()],
    of_clauses: BTreeMap<Clause, Counts>,
    /// The files that kept findings name.
    paths: BTreeMap<FileRow, String>,
    chains: Table<Id, String>,
}

impl Findings {
    pub fn new(most_listed: usize) -> Self {
        Self { most_listed, ..Self::default() }
    }

    /// The breaches of one rule are one finding, but for those that stand alone.
    #[inline]
    pub fn add(&mut self, subject: Subject, Breaches(breaches): &Breaches) -> &[Counted] {
        self.latest.clear();
        let mut is_met = [false; Rule::ALL.len()];
        for (at, breach) in breaches.iter().enumerate() {
            let rule = breach.rule();
            if breach.fault.stands_alone() {
                self.add_finding(subject, [(at, breach)].into_iter());
            } else if !std::mem::replace(&mut is_met[rule as usize], true) {
                let joins_it =
                    |(_, other): &(_, &Breach)| other.rule() == rule && !other.fault.stands_alone();
                self.add_finding(subject, breaches.iter().enumerate().skip(at).filter(joins_it));
            }
        }
        &self.latest
    }

    fn add_finding<'a>(
        &mut self,
        subject: Subject,
        breaches: impl Iterator<Item = (usize, &'a Breach)> + Clone,
    ) {
        let graver = |first: (_, &'a Breach), next: (_, &'a Breach)| {
            if next.1.class > first.1.class { next } else { first }
        };
        let Some((at, gravest)) = breaches.clone().reduce(graver) else { return };
        let number = self.kept.len();
        self.count_and_keep(subject, gravest, breaches.map(|(_, breach)| breach));
        let kept = (self.kept.len() > number).then_some(number);
        self.latest.push(Counted { order: self.next_order, gravest: at, kept });
        self.next_order += 1;
    }

    fn count_and_keep<'a>(
        &mut self,
        subject: Subject,
        gravest: &'a Breach,
        breaches: impl Iterator<Item = &'a Breach> + Clone,
    ) {
        let clause = gravest.fault.clause();
        let of_rule = &mut self.of_rules[clause.rule() as usize];
        let is_early_in_rule = of_rule.total() < KEPT_OF_EACH_RULE;
        count(of_rule, gravest.class);
        let is_first_of_kind =
            count(self.of_clauses.entry(clause).or_default(), gravest.class) == 1;
        let is_wanted =
            is_early_in_rule || is_first_of_kind || self.wanted.contains(&self.next_order);
        if self.kept.len() >= self.most_listed && !is_wanted {
            return;
        }

        // With `--max-findings all` the input chooses how much is kept, so growing may fail.
        self.is_out_of_memory = self.is_out_of_memory
            || reserve(&mut self.kept, 1).is_err()
            || reserve(&mut self.breaches, breaches.clone().count()).is_err();
        if self.is_out_of_memory {
            return;
        }
        let start = self.breaches.len();
        self.breaches.push(gravest.clone());
        self.breaches.extend(breaches.filter(|other| !std::ptr::eq(*other, gravest)).cloned());
        let mut own = start..self.breaches.len();
        let previous = self.latest_of_clauses.entry(clause).or_default();
        if self.breaches[previous.clone()] == self.breaches[own.clone()] {
            self.breaches.truncate(start);
            own = previous.clone();
        }
        *previous = own.clone();
        let kept = Kept {
            number: self.kept.len(),
            index: subject.index,
            place: subject.place,
            chain: subject.chain_id.map(|id| self.chains.row_or(id, || id.shown().into()) as u32),
            breaches: own,
            is_first_of_kind,
            message: OnceLock::new(),
        };
        for place in [kept.place, self.related(&kept)].into_iter().flatten() {
            if let Some(Spot { file, .. }) = self.places.spot(place) {
                let path = || self.places.files.path(file).unwrap_or_default();
                self.paths.entry(file).or_insert_with(path);
            }
        }
        self.kept.push(kept);
    }

    /// Lists no more than `most`, of those that were kept.
    pub fn list_at_most(&mut self, most: usize) {
        self.most_listed = most;
    }

    pub fn counts(&self) -> Counts {
        self.of_rules.iter().fold(Counts::default(), |sum, &counts| sum + counts)
    }

    pub fn counts_of(&self, rule: Rule) -> Counts {
        self.of_rules[rule as usize]
    }

    /// The clauses that have findings.
    pub fn clauses(&self) -> impl Iterator<Item = (Clause, Counts)> {
        self.of_clauses.iter().map(|(&clause, &counts)| (clause, counts))
    }

    /// Each clause's first firm and first undecided finding, and as many of the earliest others as
    /// there is room for.
    pub fn listed(&self) -> impl Iterator<Item = &Kept> + Clone {
        let kinds = self.clauses().flat_map(|(_, counts)| [counts.firm, counts.undecided]);
        let room = self.most_listed.saturating_sub(kinds.filter(|&count| count > 0).count());
        let mut others = 0;
        self.kept.iter().filter(move |kept| {
            others += usize::from(!kept.is_first_of_kind);
            kept.is_first_of_kind || others <= room
        })
    }

    /// All that were kept, however few are listed.
    pub fn kept(&self) -> &[Kept] {
        &self.kept
    }

    /// The first 50 of `rule`.
    pub fn first_of(&self, rule: Rule) -> impl Iterator<Item = &Kept> {
        let of_rule = self.kept.iter().filter(move |kept| self.breaches(kept)[0].rule() == rule);
        of_rule.take(KEPT_OF_EACH_RULE as usize)
    }

    /// One or more, the gravest first.
    pub fn breaches(&self, kept: &Kept) -> &[Breach] {
        &self.breaches[kept.breaches.clone()]
    }

    pub fn related(&self, kept: &Kept) -> Option<Place> {
        self.breaches(kept).iter().find_map(|breach| breach.related)
    }

    pub fn chain_id(&self, kept: &Kept) -> Option<&str> {
        kept.chain.map(|row| self.chains.rows()[row as usize].1.as_str())
    }

    /// The path and the spot of a place that a kept finding names.
    pub fn locate(&self, place: Place) -> Option<(&str, Spot)> {
        let spot = self.places.spot(place)?;
        Some((self.paths.get(&spot.file)?, spot))
    }
}

/// Counts one more of `class`, and gives how many there now are.
fn count(counts: &mut Counts, class: Class) -> u64 {
    let count = match class {
        Class::Firm => &mut counts.firm,
        Class::Undecided => &mut counts.undecided,
    };
    *count += 1;
    *count
}
