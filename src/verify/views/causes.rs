//! The incidents that have ended, counted by their causes.

use std::collections::BTreeMap;

use super::activity::Days;
use super::dates::Dates;
use super::facts::{DebitFacts, RequestFacts};
use super::money::Total;
use crate::fault::{Breach, Class, Clause};
use crate::id::Name;
use crate::place::Place;
use crate::time::Time;

/// A cause has sums for this many invariants, and one for all others.
const MOST_INVARIANTS: usize = 16;

/// The finding that an incident is named for.
pub struct Culprit {
    /// How many findings came before it.
    pub order: u64,
    pub clause: Clause,
    pub class: Class,
    pub time: Option<Time>,
    pub place: Option<Place>,
    /// Unless its kind of cause already has an example.
    pub breach: Option<Box<Breach>>,
}

/// The incidents that one clause caused, in one class.
pub struct CauseRow {
    pub incidents: u64,
    pub dates: Dates,
    /// By invariant, since each has a unit of its own.
    pub amounts: BTreeMap<Option<Name>, Total>,
    pub example: FirstIncident,
}

pub struct FirstIncident {
    pub number: u64,
    pub breach: Breach,
    pub place: Option<Place>,
    pub request: RequestFacts,
}

#[derive(Default)]
pub struct Causes {
    pub incidents: u64,
    pub rows: BTreeMap<(Clause, Class), CauseRow>,
}

impl Causes {
    /// Whether this could be the first incident of its cause.
    pub fn needs_example(&self, breach: &Breach) -> bool {
        !self.rows.contains_key(&(breach.fault.clause(), breach.class))
    }

    /// Counts an incident that touched these `requests`, and gives its number.
    pub fn count<'a>(
        &mut self,
        culprit: Culprit,
        requests: impl Iterator<Item = &'a RequestFacts> + Clone,
        days: &mut Days,
    ) -> u64 {
        self.incidents += 1;
        let Culprit { clause, class, time, place, breach, .. } = culprit;
        if let Some(day) = days.of(time) {
            day.incidents += 1;
        }
        if let Some(breach) = breach {
            self.rows.entry((clause, class)).or_insert_with(|| {
                let request = requests.clone().next().cloned().unwrap_or_default();
                let example =
                    FirstIncident { number: self.incidents, breach: *breach, place, request };
                CauseRow { incidents: 0, dates: Dates::default(), amounts: [].into(), example }
            });
        }
        if let Some(row) = self.rows.get_mut(&(clause, class)) {
            row.incidents += 1;
            row.dates.include(time);
            requests.flat_map(|request| &request.debit).for_each(|debit| row.add(debit));
        }
        self.incidents
    }
}

impl CauseRow {
    fn add(&mut self, DebitFacts { invariant, cost, .. }: &DebitFacts) {
        if cost.is_some() {
            let has_sum =
                self.amounts.len() < MOST_INVARIANTS || self.amounts.contains_key(invariant);
            self.amounts.entry(invariant.clone().filter(|_| has_sum)).or_default().add(*cost);
        }
    }
}
