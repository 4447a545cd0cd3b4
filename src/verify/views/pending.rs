//! What was said of the requests that have not finished. A note goes when its request ends.

use std::collections::{BTreeMap, VecDeque};

use super::facts::{DebitFacts, Postmark, RequestFacts};
use crate::evidence::{Commit, Record};
use crate::id::{Id, Name};
use crate::rules::clock::{Clock, Moment};
use crate::rules::state::{Joins, Number, Unfinished};
use crate::time::Time;

/// A refunded debit waits for its settlement, but that of a late denial has none.
const MOST_REFUNDED: usize = 1024;

#[derive(Default)]
pub struct Pending {
    debits: BTreeMap<Id, DebitNote>,
    /// The latest to be rolled back, the oldest first.
    refunded: VecDeque<Id>,
    /// The consumption of each seal that is in flight.
    pub seals: BTreeMap<Id, Postmark>,
}

/// What a commit said.
pub struct DebitNote {
    pub postmark: Postmark,
    pub invariant: Option<Name>,
    pub cost: Option<f64>,
    is_open: bool,
}

impl Pending {
    /// Starts with the unfinished requests that a checkpoint brought.
    pub fn after(joins: &Joins) -> Self {
        let mut pending = Self::default();
        for (id, open) in &joins.open_debits {
            let note = DebitNote {
                postmark: Postmark::default(),
                invariant: open.invariant.clone(),
                cost: open.cost.map(Number::get),
                is_open: true,
            };
            pending.debits.insert(id.clone(), note);
        }
        for (_, stream) in joins.streams.rows() {
            for ((_, unfinished), &since) in &stream.in_flight {
                let postmark = Postmark { time: time_at(&stream.clock, since), trace_id: None };
                match unfinished {
                    Unfinished::Seal(id) => _ = pending.seals.insert(id.clone(), postmark),
                    Unfinished::Debit(id) => {
                        pending.debits.entry(id.clone()).and_modify(|it| it.postmark = postmark);
                    }
                }
            }
        }
        pending
    }

    pub fn commit(&mut self, commit: &Commit, record: &Record) {
        self.debits.entry(commit.debit.clone()).or_insert_with(|| DebitNote {
            postmark: Postmark::of(record),
            invariant: commit.invariant.clone(),
            cost: commit.cost,
            is_open: true,
        });
    }

    /// Ends the debit `id` by a rollback, and gives its note if it was open.
    pub fn refund(&mut self, id: &Id) -> Option<&DebitNote> {
        if self.refunded.len() == MOST_REFUNDED
            && let Some(oldest) = self.refunded.pop_front()
        {
            self.release(&oldest);
        }
        let note = self.debits.get_mut(id).filter(|note| note.is_open)?;
        note.is_open = false;
        self.refunded.push_back(id.clone());
        Some(note)
    }

    /// Ends the debit `id` by a confirmation, and gives its note if it was open.
    pub fn confirm(&mut self, id: &Id) -> Option<DebitNote> {
        self.debits.remove(id).filter(|note| note.is_open)
    }

    /// Forgets the debit `id` of a request that did not run, unless it is still open.
    pub fn release(&mut self, id: &Id) {
        if self.debits.get(id).is_some_and(|note| !note.is_open) {
            self.debits.remove(id);
        }
    }

    pub fn debit(&self, id: &Id) -> Option<&DebitNote> {
        self.debits.get(id)
    }

    pub fn open_debits(&self) -> impl Iterator<Item = &DebitNote> {
        self.debits.values().filter(|note| note.is_open)
    }

    /// What is known of the request that has the debit `id`.
    pub fn request_of_debit(&self, id: &Id, joins: &Joins) -> RequestFacts {
        let note = self.debit(id);
        RequestFacts {
            action: joins.debits.get(id).and_then(|debit| debit.action.clone()),
            seal: None,
            debit: Some(DebitFacts {
                id: id.clone(),
                invariant: note.and_then(|note| note.invariant.clone()),
                cost: note.and_then(|note| note.cost),
            }),
        }
    }
}

/// What the `clock` showed at a moment within its last hour. A checkpoint has no other times.
fn time_at(clock: &Clock, moment: Moment) -> Option<Time> {
    let micros = clock.time?.micros().checked_sub(clock.now.0.checked_sub(moment.0)?)?;
    Some(Time::from_micros(micros)).filter(|time| time.is_in_calendar())
}
