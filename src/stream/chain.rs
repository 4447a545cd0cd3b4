//! The rule `chain_continuity`: each record follows the one before.

use super::record::Link;
use crate::crypto::Digest;
use crate::finding::{Breaches, Place};
use crate::rule::Rule;
use crate::state::{Id, saved_as_array};
use crate::terms::require;

/// Coverage names this many gaps. Each gap is a finding all the same.
const MOST_NAMED_GAPS: usize = 256;

/// How far a chain has come. Opaque records leave no mark here.
#[derive(Default)]
pub struct Chain {
    /// The first `chain_id` that was text.
    pub id: Option<(Id, Place)>,
    /// The first valid sequence.
    pub first: Option<u64>,
    /// The latest valid sequence.
    pub last: Option<(u64, Place)>,
    /// The latest `record_hash` that was a digest.
    pub head: Option<(Digest, Place)>,
    /// The first and last sequence of each gap.
    pub missing: Vec<(u64, u64)>,
    pub gaps: u64,
    /// `--from-sequence`, in this period or an earlier one.
    pub declared_start: Option<u64>,
}
saved_as_array!(Chain { id, first, last, head, missing, gaps, declared_start });

/// C1 and C2.
pub fn fits_its_sequence(link: &Link) -> Result<(), String> {
    match (link.sequence, &link.prev_hash) {
        (Some(0), Some(prev_hash)) => {
            require(prev_hash.is_empty(), || "prev_hash must be empty at sequence 0".into())
        }
        (Some(_), Some(prev_hash)) => require(prev_hash.as_digest().is_some(), || {
            format!(
                "prev_hash must be 64 lower-case hex digits after sequence 0, found {prev_hash}"
            )
        }),
        _ => Ok(()),
    }
}

impl Chain {
    pub fn is_from_genesis(&self) -> bool {
        self.first == Some(0)
    }

    /// A chain that starts after the declared start lacks records that were to be audited.
    pub fn reaches_declared_start(&self) -> Breaches {
        let late = self.declared_start.zip(self.first).filter(|(start, first)| start < first);
        Breaches(Vec::from_iter(late.map(|(start, first)| {
            let missing = missing(start, first - 1);
            Rule::ChainContinuity.broken(format!("the audit starts at {start}, but {missing}"))
        })))
    }

    /// C3 to C5.
    pub fn extend(&mut self, link: &Link, place: Place, out: &mut Breaches) {
        let mut broken =
            |message, related| out.add(Rule::ChainContinuity.broken(message).against(related));
        if let Some(chain_id) = &link.chain_id {
            let (first, at) = self.id.get_or_insert_with(|| (chain_id.clone(), place));
            if chain_id != first {
                broken(format!("chain_id is {chain_id}, but the stream began as {first}"), *at);
            }
        }
        if let (Some(sequence), Some((last, at))) = (link.sequence, self.last) {
            let follows = |what| format!("sequence {sequence} follows {last}: {what}");
            if sequence <= last {
                broken(follows("a record is repeated or out of order".into()), at);
            } else if sequence > last + 1 {
                broken(follows(missing(last + 1, sequence - 1)), at);
                self.gaps += 1;
                if self.missing.len() < MOST_NAMED_GAPS {
                    self.missing.push((last + 1, sequence - 1));
                }
            }
            let prev_hash = link.prev_hash.as_ref().and_then(Id::as_digest);
            if let Some((head, at)) = self.head.filter(|&(head, _)| Some(head) != prev_hash) {
                broken(format!("prev_hash is not the record_hash before it, {head}"), at);
            }
        }
        self.first = self.first.or(link.sequence);
        self.last = link.sequence.map(|sequence| (sequence, place)).or(self.last);
        self.head = link.record_hash.map(|hash| (hash, place)).or(self.head);
    }
}

/// A gap in words.
pub fn missing(first: u64, last: u64) -> String {
    match last - first {
        0 => format!("record {first} is missing"),
        _ => format!("records {first} to {last} are missing"),
    }
}
