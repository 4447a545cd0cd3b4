//! The money of a run, invariant by invariant.

use std::collections::BTreeMap;

use super::by_name::ByName;
use super::money::Total;
use super::pending::DebitNote;
use crate::evidence::Commit;
use crate::rules::state::Number;

/// An invariant lists this many floors, the first that it meets.
const MOST_FLOORS: usize = 256;

/// The debits of one invariant. Every sum is of costs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Account {
    /// `None` for the debits that name none, and for all after the first 256 invariants.
    pub invariant: Option<String>,
    /// By this run's records.
    pub committed: Total,
    /// By this run's records, whenever they were committed.
    pub confirmed: Total,
    /// Likewise. Unledgered rollbacks are among them.
    pub refunded: Total,
    /// Those that have not ended when the run ends, whenever they were committed.
    pub open: Total,
    /// The limits that this run's commits state, from the lowest. At most 256 are listed.
    pub floors: Vec<Floor>,
}

/// A limit that commits state for themselves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// The balance below which no debit may lead.
    pub threshold: f64,
    /// The part of the room above it that one debit may take.
    pub gamma: f64,
    /// How many commits state it.
    pub count: u64,
}

/// How many commits state each threshold and gamma.
type FloorCounts = BTreeMap<(Number, Number), u64>;

#[derive(Default)]
pub struct Ledger(ByName<(Account, FloorCounts)>);

impl Ledger {
    pub fn commit(&mut self, commit: &Commit) {
        let (account, floors) = self.0.of(commit.invariant.as_ref());
        account.committed.add(commit.cost);
        if let Some(amounts) = &commit.amounts {
            let floor = (Number::new(amounts.threshold), Number::new(amounts.gamma));
            if floors.len() < MOST_FLOORS || floors.contains_key(&floor) {
                *floors.entry(floor).or_default() += 1;
            }
        }
    }

    /// Adds `debit` to one `column` of its account.
    pub fn enter(&mut self, debit: &DebitNote, column: fn(&mut Account) -> &mut Total) {
        column(&mut self.0.of(debit.invariant.as_ref()).0).add(debit.cost);
    }

    pub fn accounts(&self) -> Vec<Account> {
        let mut accounts = Vec::new();
        for (invariant, (account, floors)) in self.0.rows() {
            let floor = |(&(threshold, gamma), &count): (&(Number, Number), _)| Floor {
                threshold: threshold.get(),
                gamma: gamma.get(),
                count,
            };
            let mut floors: Vec<_> = floors.iter().map(floor).collect();
            floors.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
            accounts.push(Account { invariant, floors, ..*account });
        }
        accounts
    }
}
