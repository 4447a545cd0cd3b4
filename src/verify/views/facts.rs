//! What the log says of a finding's record and of its request.

use crate::evidence::Record;
use crate::id::{Id, Name};
use crate::time::Time;

/// When a record was written, and under which trace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Postmark {
    pub time: Option<Time>,
    pub trace_id: Option<Id>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RequestFacts {
    pub action: Option<Name>,
    pub seal: Option<Id>,
    /// A request with several debits is told by one of them, since their units may differ.
    pub debit: Option<DebitFacts>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DebitFacts {
    pub id: Id,
    pub invariant: Option<Name>,
    pub cost: Option<f64>,
}

/// The gateway's own time, which is hashed, or else the header's.
#[inline]
pub fn time_of(record: &Record) -> Option<Time> {
    record.time.or(record.header_time)
}

impl Postmark {
    pub fn of(record: &Record) -> Self {
        Self { time: time_of(record), trace_id: record.trace_id.clone() }
    }
}

impl RequestFacts {
    /// Takes from `other` what is not yet known. A debit with a cost says more than one without.
    pub fn learn(&mut self, other: &Self) {
        if self.action.is_none() {
            self.action.clone_from(&other.action);
        }
        if self.seal.is_none() {
            self.seal.clone_from(&other.seal);
        }
        if self.debit.is_none() || self.amount().is_none() && other.amount().is_some() {
            self.debit.clone_from(&other.debit);
        }
    }

    pub fn amount(&self) -> Option<f64> {
        self.debit.as_ref()?.cost
    }
}
