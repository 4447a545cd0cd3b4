//! The product's own rules, as a machine that reads letters and has small states.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::{RwLock, RwLockReadGuard};

use super::letter::Letter;
use super::normal::{HEAD, begun_chain, forget_decision, forget_request, next_place, normalise};
use super::payload::{Legend, duration};
use crate::collections::Table;
use crate::evidence::{Binding, Link, Record, RecordReader};
use crate::fault::{Breaches, Class, Clause};
use crate::id::Id;
use crate::json::{Document, Json};
use crate::rules::chain::Chain;
use crate::rules::state::{
    ChainRow, ChainState, Debit, Joins, OpenDebit, Seal, Stream, Unfinished,
};
use crate::rules::stream::{join_record, judge_record};
use crate::rules::{Expectations, hold_to_model};

pub struct Checker {
    pub legend: Legend,
    /// The seal and the debit of each number.
    ids: [(Id, Id); 2],
    expected: Expectations,
    /// The clause whose breaches are dropped, if any.
    without: Option<Clause>,
    streams: ValueNumbers<Table<Id, Stream>>,
    chains: ValueNumbers<Table<Id, ChainState>>,
    seals: ValueNumbers<Table<Id, Seal>>,
    debits: ValueNumbers<Table<Id, Debit>>,
    open_debits: ValueNumbers<BTreeMap<Id, OpenDebit>>,
}

/// Every value that one field of [`Joins`] has had, with its number. A field has far fewer values
/// than the whole has. The numbers depend on the order of threads, and only their equality is used.
#[derive(Default)]
struct ValueNumbers<T>(RwLock<Table<T, u32>>);

/// What the rules remember, and which chain they are reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    streams: u32,
    chains: u32,
    seals: u32,
    debits: u32,
    open_debits: u32,
    pub has_restarted: bool,
    is_in_other_stream: bool,
}

/// A letter as the product reads it, with its breaches of the rules that need no history.
pub struct Spelled {
    pub letter: Letter,
    record: Record,
    breaches: Breaches,
}

/// The clause and class of each breach of one record.
pub type RaisedClauses = Vec<(Clause, Class)>;

thread_local! {
    /// Most of it is as the next step needs it, and comparing is much faster than copying.
    static SCRATCH: RefCell<Joins> = RefCell::default();
}

impl Checker {
    pub fn new(legend: Legend, without: Option<Clause>) -> Self {
        let checker = Self {
            legend,
            ids: [0, 1].map(|number| (legend.seal(number).into(), Id::new(&legend.debit(number)))),
            expected: Expectations::default(),
            without,
            streams: ValueNumbers::default(),
            chains: ValueNumbers::default(),
            seals: ValueNumbers::default(),
            debits: ValueNumbers::default(),
            open_debits: ValueNumbers::default(),
        };
        // The first value of each field gets the number 0, so the default `Memory` is this one.
        let mut joins = Joins::default();
        for (chain, stream) in [("first", "ours"), ("successor", "ours"), ("foreign", "other")] {
            let row = joins.chain_row(&Id::new(chain), &Id::new(stream));
            if chain != "successor" {
                *joins.chain(row) = begun_chain();
            }
        }
        normalise(&mut joins, 0);
        checker.save(&joins, Memory::default());
        checker
    }

    /// Has the product read the letter's payload, and judge it by itself.
    pub fn spell(&self, letter: Letter) -> Spelled {
        let (event_type, payload) = self.legend.spell(letter);
        let record = Json::object([
            ("schema", "cage-audit/3.0".into()),
            ("hash_algorithm", "SHA-256".into()),
            ("canonicalization", "RFC8785".into()),
            ("chain_id", "model".into()),
            ("trace_id", "model".into()),
            ("sequence", "1".into()),
            ("prev_hash", HEAD.to_string().into()),
            ("record_hash", HEAD.to_string().into()),
            ("event_type", event_type.into()),
            ("payload_json", payload.into()),
        ]);
        let (mut document, mut breaches) = (Document::default(), Breaches::default());
        let record = document.parse(&record.compact()).expect("we wrote it");
        let mut record = RecordReader::default().read(record, &mut breaches);
        record.link = self.link(letter);
        judge_record(&record, |ruling, out| _ = hold_to_model(ruling, out), &mut breaches);
        Spelled { letter, record, breaches }
    }

    /// Hashing is no part of the joins, so a record's hash is only its name.
    fn link(&self, letter: Letter) -> Link {
        let (prev_hash, record_hash) = (Some(HEAD.into()), Some(HEAD));
        let link = Link { sequence: Some(1), prev_hash, record_hash, ..Link::default() };
        match letter {
            Letter::Decision { decision, .. } => {
                Link { record_hash: Some(self.legend.decisions[decision]), ..link }
            }
            Letter::Hole => Link { sequence: Some(2), ..link },
            Letter::Restart => {
                let binding = Binding { head_hash: Some(HEAD.into()), attestation_digest: None };
                let (prev_hash, binding) = (Some(Id::new("")), Some(Box::new(binding)));
                Link { sequence: Some(0), prev_hash, binding, ..link }
            }
            _ => link,
        }
    }

    /// Joins one record. Unless `goes_on` refuses its breaches, the result is what is then
    /// remembered.
    pub fn read(
        &self,
        mut memory: Memory,
        spelled: &Spelled,
        goes_on: impl FnOnce(RaisedClauses) -> bool,
    ) -> Option<Memory> {
        memory.has_restarted |= spelled.letter == Letter::Restart;
        if spelled.letter == Letter::OtherStream {
            memory.is_in_other_stream ^= true;
            return goes_on(RaisedClauses::new()).then_some(memory);
        }
        let row = ChainRow(if memory.is_in_other_stream { 2 } else { memory.has_restarted.into() });
        SCRATCH.with_borrow_mut(|joins| {
            self.load(joins, memory);
            match spelled.letter {
                Letter::Slice => *joins.chain(row) = Chain::default(),
                Letter::Decision { decision, .. } => {
                    forget_decision(joins, self.legend.decisions[decision]);
                }
                _ => {}
            }
            let mut out = spelled.breaches.clone();
            join_record(joins, (row, next_place()), &spelled.record, &self.expected, &mut out);
            let raised = out.0.iter().map(|breach| (breach.fault.clause(), breach.class));
            goes_on(raised.filter(|&(clause, _)| Some(clause) != self.without).collect()).then(
                || {
                    normalise(joins, duration(spelled.letter));
                    self.save(joins, memory)
                },
            )
        })
    }

    /// Forgets the ids of a request, which no later record has.
    pub fn forget(&self, memory: Memory, number: usize) -> Memory {
        SCRATCH.with_borrow_mut(|joins| {
            let (seal, debit) = &self.ids[number];
            self.load(joins, memory);
            forget_decision(joins, self.legend.decisions[number]);
            forget_request(joins, seal, debit, self.legend.serial(number));
            normalise(joins, 0);
            self.save(joins, memory)
        })
    }

    /// For each number, whether the rules count its debit and its seal as in flight.
    pub fn in_flight(&self, memory: Memory) -> [(bool, bool); 2] {
        let values = self.streams.read();
        let streams = values.rows()[memory.streams as usize].0.rows();
        let all = || streams.iter().flat_map(|(_, stream)| stream.in_flight.keys());
        self.ids.each_ref().map(|(seal, debit)| {
            let has_debit = all().any(|(_, it)| matches!(it, Unfinished::Debit(id) if id == debit));
            let has_seal = all().any(|(_, it)| matches!(it, Unfinished::Seal(id) if id == seal));
            (has_debit, has_seal)
        })
    }

    /// How many debits and how many seals a result would count as in flight.
    pub fn count_in_flight(&self, memory: Memory) -> (usize, usize) {
        let count = |(debits, seals), (debit, seal)| {
            (debits + usize::from(debit), seals + usize::from(seal))
        };
        self.in_flight(memory).into_iter().fold((0, 0), count)
    }

    fn load(&self, joins: &mut Joins, memory: Memory) {
        let Joins { streams, chains, seals, debits, open_debits } = joins;
        self.streams.load(streams, memory.streams);
        self.chains.load(chains, memory.chains);
        self.seals.load(seals, memory.seals);
        self.debits.load(debits, memory.debits);
        self.open_debits.load(open_debits, memory.open_debits);
    }

    fn save(&self, joins: &Joins, before: Memory) -> Memory {
        Memory {
            streams: self.streams.number(&joins.streams, before.streams),
            chains: self.chains.number(&joins.chains, before.chains),
            seals: self.seals.number(&joins.seals, before.seals),
            debits: self.debits.number(&joins.debits, before.debits),
            open_debits: self.open_debits.number(&joins.open_debits, before.open_debits),
            ..before
        }
    }
}

impl<T: Clone + Eq + Hash> ValueNumbers<T> {
    fn read(&self) -> RwLockReadGuard<'_, Table<T, u32>> {
        self.0.read().expect("no thread has panicked")
    }

    fn load(&self, field: &mut T, number: u32) {
        let values = self.read();
        let value = &values.rows()[number as usize].0;
        if field != value {
            field.clone_from(value);
        }
    }

    /// The number of `field`'s value, which is most often the one that it had `before`.
    fn number(&self, field: &T, before: u32) -> u32 {
        let values = self.read();
        let same = values.rows().get(before as usize).filter(|(value, _)| value == field);
        if let Some(&number) = same.map(|(_, number)| number).or_else(|| values.get(field)) {
            return number;
        }
        drop(values);
        let mut values = self.0.write().expect("no thread has panicked");
        let next = values.rows().len() as u32;
        *values.entry_or(field, || next)
    }
}
