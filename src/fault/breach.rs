//! A fault as a rule raises it: with its class, and the earlier entry that it conflicts with.

use super::clause::{Class, Classes};
use super::list::Fault;
use crate::member::Misfit;
use crate::place::Place;
use crate::rule::Rule;

#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    pub fault: Fault,
    pub class: Class,
    pub related: Option<Place>,
}

/// All the breaches of one entry, in the order in which they were raised.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breaches(pub Vec<Breach>);

/// Where a clause can have either class, it is firm unless the rule says otherwise.
impl From<Fault> for Breach {
    fn from(fault: Fault) -> Self {
        let class = match fault.classes() {
            Classes::Undecided => Class::Undecided,
            Classes::Firm | Classes::Either => Class::Firm,
        };
        Self { fault, class, related: None }
    }
}

impl Fault {
    pub fn against(self, related: impl Into<Option<Place>>) -> Breach {
        Breach { related: related.into(), ..self.into() }
    }

    /// Whether it is about an earlier record than the one at hand, and so a finding of its own.
    pub fn stands_alone(&self) -> bool {
        use Fault::*;
        matches!(
            self,
            DebitOverdue { .. } | SealOverdue { .. } | DebitInFlight { .. } | SealInFlight { .. }
        )
    }
}

impl Breach {
    /// Only for a clause that can have either class.
    pub fn of_class(self, class: Class) -> Self {
        debug_assert_eq!(self.fault.classes(), Classes::Either);
        Self { class, ..self }
    }

    pub fn rule(&self) -> Rule {
        self.fault.clause().rule()
    }
}

impl Breaches {
    #[cold]
    pub fn add(&mut self, breach: impl Into<Breach>) {
        // Most entries that have a breach have just one, and a list would make room for four.
        self.0.reserve_exact(usize::from(self.is_empty()));
        self.0.push(breach.into());
    }

    /// Adds a breach unless the entry has its like. One entry may list any number of debits.
    #[cold]
    pub fn add_once(&mut self, breach: Breach) {
        let kind = |breach: &Breach| (breach.fault.clause(), breach.class);
        let mut own = self.0.iter().rev().take_while(|other| !other.fault.stands_alone());
        if !own.any(|other| kind(other) == kind(&breach)) {
            self.0.push(breach);
        }
    }

    /// The value that was `read`, or else `None`, and its misfit is added as a `fault`.
    #[inline(always)]
    pub fn fit<T>(&mut self, read: Result<T, Misfit>, fault: fn(Misfit) -> Fault) -> Option<T> {
        read.map_err(|misfit| self.add(fault(misfit))).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.0.iter().any(|breach| breach.rule() == rule)
    }
}
