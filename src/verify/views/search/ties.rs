//! What ties the records of a request together, and a memory of the ties that were let go.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::super::cases::Handle;
use super::super::links::handles_of;
use crate::crypto::Digest;
use crate::evidence::{Payload, Record};
use crate::fault::Fault::{self, *};
use crate::id::Id;
use crate::rules::state::Joins;

/// Two records that have the same tie are of one request.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Tie {
    Handle(Handle),
    /// The proof hash of a refusal, which its receipt and its quarantine repeat.
    Refusal(Digest),
}

impl Tie {
    pub fn seal(id: &Id) -> Self {
        Self::Handle(Handle::Seal(id.clone()))
    }

    fn debit(id: &Id) -> Self {
        Self::Handle(Handle::Debit(id.clone()))
    }

    pub fn all_of(record: &Record, joins: &Joins) -> Vec<Self> {
        let mut ties = Vec::from_iter(handles_of(record, joins).map(Self::Handle));
        match &record.payload {
            Payload::Refusal(refusal) => ties.extend(refusal.proof.map(Self::Refusal)),
            Payload::Quarantine(proof) => ties.push(Self::Refusal(*proof)),
            _ => {}
        }
        ties
    }

    /// That of the request which `fault` says is unfinished, wherever the finding stands.
    pub fn of_unfinished(fault: &Fault) -> Option<Self> {
        match fault {
            DebitOverdue { debit } | DebitInFlight { debit } => Some(Self::debit(debit)),
            SealOverdue { seal } | SealInFlight { seal } => Some(Self::seal(seal)),
            _ => None,
        }
    }

    /// The id that it names.
    pub fn id(&self) -> Option<Id> {
        match self {
            Self::Handle(Handle::Seal(id) | Handle::Debit(id)) => Some(id.clone()),
            Self::Handle(Handle::Decision(digest)) | Self::Refusal(digest) => {
                Some((*digest).into())
            }
            Self::Handle(_) => None,
        }
    }
}

/// A Bloom filter. It may claim a tie that it was never given, which costs one more reading, but
/// it never denies one that it was. Its hash has no key, so that every run says the same.
#[derive(Default)]
pub struct Forgotten(Vec<u64>);

/// 8 MiB.
const WORDS: usize = 1 << 20;

impl Forgotten {
    pub fn add(&mut self, tie: &Tie) {
        if self.0.is_empty() {
            self.0 = vec![0; WORDS];
        }
        let (word, bits) = Self::bits_of(tie);
        self.0[word] |= bits;
    }

    pub fn may_have(&self, tie: &Tie) -> bool {
        let (word, bits) = Self::bits_of(tie);
        self.0.get(word).is_some_and(|word| word & bits == bits)
    }

    /// All of a tie's bits lie in one word, so that it costs one look at memory.
    fn bits_of(tie: &Tie) -> (usize, u64) {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(tie);
        let bits = [32, 38, 44, 50, 56].iter().fold(0, |bits, at| bits | 1 << (hash >> at & 63));
        (hash as usize % WORDS, bits)
    }
}
