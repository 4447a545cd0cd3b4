//! What the rules of a stream remember (SPEC.md, "What is remembered").
//!
//! It is split as the life of a request is. A [`Grant`], an [`OpenDebit`] and an entry of
//! `in_flight` are rich, and go when the request ends. A [`Seal`], a [`Debit`] and a spent
//! decision stay for ever, so that none can come back, and hold little but an id and a place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::chain::Chain;
use super::clock::{Clock, Moment};
use crate::collections::{NumberSet, Table};
use crate::crypto::Digest;
use crate::evidence::{ReceiptType, Terms};
use crate::fault::{Breaches, Class, Fault::*};
use crate::id::{Id, Name};
use crate::place::Place;
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Joins {
    /// By `stream_key`. Plain files are one stream, with the empty key.
    pub streams: Table<Id, Stream>,
    /// By the name of their folder. Plain files are one chain, with the empty name.
    pub chains: Table<Id, ChainState>,
    /// Seals and debits span all streams, so that none can be used in two.
    pub seals: Table<Id, Seal>,
    pub debits: Table<Id, Debit>,
    pub open_debits: BTreeMap<Id, OpenDebit>,
}

/// A row of [`Joins::streams`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StreamRow(pub u32);

/// A row of [`Joins::chains`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChainRow(pub u32);

/// What the chains of one `stream_key` share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stream {
    pub clock: Clock,
    pub thresholds: Thresholds,
    /// By invariant.
    pub limits: BTreeMap<Name, Limits>,
    /// The decisions that no seal has spent, by their `record_hash`.
    pub grants: BTreeMap<Digest, Grant>,
    /// The others, each with the consumption that spent it.
    pub spent: Table<Digest, Place>,
    /// Each with the record at which its hour began, and so the oldest first.
    pub in_flight: BTreeMap<(Place, Unfinished), Moment>,
    /// The proofs that were observed.
    pub refusals: Table<Digest, ()>,
}

/// What stays with one chain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChainState {
    pub stream: StreamRow,
    pub chain: Chain,
    pub fences: Fences,
    /// By invariant, the epochs of the debits that were committed here and then confirmed.
    pub confirmed_epochs: BTreeMap<Name, NumberSet>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thresholds {
    /// How many `GOVERNANCE_THRESHOLDS_LOADED` there were, valid or not.
    pub loadings: u64,
    pub loaded_last: Option<(Digest, Place)>,
    pub first_decided_under: Option<(Digest, Place)>,
    /// All that were loaded or decided under.
    pub digests: BTreeSet<Digest>,
}

/// The values that the commits of one invariant have stated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Limits {
    pub floors: BTreeSet<Number>,
    pub gammas: BTreeSet<Number>,
}

/// A decision that is not yet spent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grant {
    pub place: Place,
    pub since: Moment,
    /// Unless the decision is sound, the class of its gravest breach.
    pub flaw: Option<Class>,
    pub action: Option<Name>,
    pub params_hash: Option<Digest>,
    pub terms: Option<Arc<Terms>>,
    pub time: Option<Time>,
    pub seal_ttl_s: Option<Number>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seal {
    pub stream: StreamRow,
    pub consumed: Option<Place>,
    /// That of its consumption.
    pub action: Option<Name>,
    /// Those of its decision or, until that is known, of its sealed trace event.
    pub terms: Option<Arc<Terms>>,
    /// The place of the decision that gave those terms, until the seal is settled.
    pub decided: Option<Place>,
    /// Whether it has an `EXECUTED` trace event.
    pub is_executed: bool,
    pub receipt: Option<ReceiptType>,
    pub settled: Option<Settled>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Settled {
    Executed,
    NotExecuted,
    IllFormed,
}

/// Its three marks are independent, and none is ever removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Debit {
    pub stream: StreamRow,
    pub committed: Option<Place>,
    pub is_rolled_back: bool,
    pub is_confirmed: bool,
    /// The first record that rolled it back or confirmed it.
    pub ended: Option<Place>,
    /// That of its commit.
    pub action: Option<Name>,
}

/// Whether an entry of `debit_ids` names a debit. Other tiers list tokens of their own there.
pub fn is_debit(entry: &Id, debits: &Table<Id, Debit>) -> bool {
    let is_known = |debit: &Debit| debit.committed.is_some() || debit.is_rolled_back;
    entry.has_form_of_debit() || debits.get(entry).is_some_and(is_known)
}

/// What the commit said of a debit that has not ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpenDebit {
    pub chain: ChainRow,
    pub cost: Option<Number>,
    pub invariant: Option<Name>,
    pub epoch: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unfinished {
    Debit(Id),
    Seal(Id),
}

/// The causes: the fences that broke no clause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fences {
    pub ids: BTreeMap<Id, Place>,
    pub epochs: BTreeSet<u64>,
    /// By invariant, the highest epoch.
    pub highest: BTreeMap<Id, (u64, Place)>,
}

/// A number from a log, as a value that can be a key. It is finite, and zero has no sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(u64);

impl Number {
    pub fn new(number: f64) -> Self {
        Self((number + 0.0).to_bits())
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// One record's view of the joins: its own stream and chain, and where its breaches go.
pub struct Scope<'a> {
    pub place: Place,
    pub stream_row: StreamRow,
    pub stream: &'a mut Stream,
    pub chain_row: ChainRow,
    pub chains: &'a mut Table<Id, ChainState>,
    pub seals: &'a mut Table<Id, Seal>,
    pub debits: &'a mut Table<Id, Debit>,
    pub open_debits: &'a mut BTreeMap<Id, OpenDebit>,
    pub out: &'a mut Breaches,
}

impl Joins {
    /// The row of the chain `name`. If it is new, it belongs to the stream `stream_key`.
    pub fn chain_row(&mut self, name: &Id, stream_key: &Id) -> ChainRow {
        let new = || {
            let stream = StreamRow(self.streams.row(stream_key) as u32);
            ChainState { stream, ..ChainState::default() }
        };
        ChainRow(self.chains.row_or(name, new) as u32)
    }

    pub fn chain(&mut self, row: ChainRow) -> &mut Chain {
        &mut self.chains.at_mut(row.0 as usize).chain
    }

    #[inline]
    pub fn scope<'a>(
        &'a mut self,
        row: ChainRow,
        place: Place,
        out: &'a mut Breaches,
    ) -> Scope<'a> {
        let Self { streams, chains, seals, debits, open_debits } = self;
        let stream_row = chains.at_mut(row.0 as usize).stream;
        let stream = streams.at_mut(stream_row.0 as usize);
        Scope { place, stream_row, stream, chain_row: row, chains, seals, debits, open_debits, out }
    }
}

impl Scope<'_> {
    /// The row of the seal `id` in `seals`, unless another stream has it.
    pub fn own_seal(&mut self, id: &Id, is_consumption: bool) -> Option<usize> {
        let row = self.seals.row_or(id, || Seal { stream: self.stream_row, ..Seal::default() });
        let seal = self.seals.at_mut(row);
        if seal.stream == self.stream_row {
            return Some(row);
        }
        let is_used_twice = is_consumption && seal.consumed.is_some();
        let class = if is_used_twice { Class::Firm } else { self.stream.clock.class_of_missing() };
        self.out.add(SealInTwoStreams { seal: id.clone() }.against(seal.consumed).of_class(class));
        None
    }

    /// The row of the debit `id` in `debits`, unless another stream has it.
    pub fn own_debit(&mut self, id: &Id, is_commit: bool) -> Option<usize> {
        let row = self.debits.row_or(id, || Debit { stream: self.stream_row, ..Debit::default() });
        let debit = self.debits.at_mut(row);
        if debit.stream == self.stream_row {
            return Some(row);
        }
        let is_used_twice = is_commit && debit.committed.is_some();
        let class = if is_used_twice { Class::Firm } else { self.stream.clock.class_of_missing() };
        let breach = DebitInTwoStreams { debit: id.clone() }.against(debit.committed);
        self.out.add_once(breach.of_class(class));
        None
    }
}
