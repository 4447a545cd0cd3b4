//! SPEC.md, "Across batches": the batches of a stream form one unbroken history.
//!
//! Batches come in the order of succession, and each is held to the end that its chain has reached.

use std::collections::{BTreeMap, BTreeSet};

use crate::crypto::Digest;
use crate::evidence::Binding;
use crate::evidence::batch::{ChainKey, Extent, Opening};
use crate::evidence::stream_id::StreamId;
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;
use crate::time::Time;

#[derive(Default)]
pub struct Continuity {
    pub ends: BTreeMap<ChainKey, End>,
    /// By `stream_key` and the `record_hash` of an end, the chain that ends there.
    pub heads: BTreeMap<(Id, Id), Id>,
    pub successors: BTreeMap<ChainKey, Id>,
    /// By `stream_key`, the one chain that needs no predecessor.
    pub originals: BTreeMap<Id, Id>,
    /// By `stream_key`, the start of the first period, if what came before it was not checked.
    pub audited_from: BTreeMap<Id, Time>,
    /// Each with the number of others that were met before it.
    pub postures: BTreeMap<Id, u64>,
    pub first_posture: Option<Id>,
    /// How many attestations state no posture.
    pub without_posture: u64,
}

/// How far the batches of a chain reach. What a damaged batch did not show is left out.
pub struct End {
    pub sequence: u64,
    pub record_hash: Option<Id>,
    /// The digests of the attestations that end here. Two custodians can each have signed one.
    pub attestations: BTreeSet<Digest>,
    pub stream_id: Option<StreamId>,
}

impl End {
    pub fn is_named_by(&self, binding: &Binding) -> bool {
        let named = binding.attestation_digest.as_ref().and_then(Id::as_digest);
        self.record_hash.is_some()
            && binding.head_hash == self.record_hash
            && named
                .is_some_and(|it| self.attestations.is_empty() || self.attestations.contains(&it))
    }
}

impl Continuity {
    /// Whether any batch of this stream has been taken in.
    pub fn has_stream(&self, stream_key: &Id) -> bool {
        // No id sorts before the empty one.
        let first = self.ends.range((stream_key.clone(), Id::new(""))..).next();
        first.is_some_and(|((key, _), _)| key == stream_key)
    }

    /// Takes in the next batch. If `is_start_free`, nothing is claimed of what precedes its chain.
    pub fn follow(&mut self, batch: &Extent, is_start_free: bool, out: &mut Breaches) {
        let end = self.ends.get(&batch.chain);
        let reached = end.map(|end| end.sequence);
        let previous_id = match end {
            Some(end) => {
                self.goes_on(batch, end, out);
                end.stream_id
            }
            None => self.opens(batch, is_start_free, out),
        };
        let is_new = Some(batch.last) > reached;
        if is_new && batch.declares_gap() && batch.first > 0 {
            out.add(LossDeclared { before: batch.first });
        }
        let stream_id = ids_rise(batch, reached, previous_id, out);
        self.has_one_posture(batch, is_new, out);
        self.move_end(batch, stream_id);
    }

    /// Records that come again are compared one by one, as repeats are.
    fn goes_on(&self, batch: &Extent, end: &End, out: &mut Breaches) {
        if batch.last <= end.sequence {
            return;
        }
        match self.successors.get(&batch.chain) {
            Some(successor) => out.add(GoesOnAfterSuccessor { successor: successor.clone() }),
            None => starts_at(batch, end.sequence + 1, end.record_hash.as_ref(), out),
        }
    }

    /// The first batch of a chain. If it has a predecessor, this gives that one's last id.
    fn opens(
        &mut self,
        batch: &Extent,
        is_start_free: bool,
        out: &mut Breaches,
    ) -> Option<StreamId> {
        if batch.first == 0 || !is_start_free {
            starts_at(batch, 0, Some(&Id::new("")), out);
        }
        let (stream_key, chain_id) = &batch.chain;
        match &batch.opening {
            Opening::Bound(_) if is_start_free && !self.has_stream(stream_key) => {
                self.originals.insert(stream_key.clone(), chain_id.clone());
            }
            Opening::Bound(binding) => return self.succeeds(batch, binding, out),
            Opening::Unbound if batch.declares_gap() => out.add(UnboundAfterGap),
            Opening::Unbound | Opening::MidChain | Opening::Unreadable => {
                let first = self.originals.entry(stream_key.clone()).or_insert(chain_id.clone());
                // A record 0 that is lost may have had a binding, and is a finding already.
                let is_lost = batch.opening == Opening::Unreadable
                    || (batch.opening == Opening::MidChain && !is_start_free);
                if first != chain_id && !is_lost {
                    out.add(SecondUnboundChain { first: first.clone() });
                }
            }
        }
        None
    }

    fn succeeds(
        &mut self,
        batch: &Extent,
        binding: &Binding,
        out: &mut Breaches,
    ) -> Option<StreamId> {
        let (stream_key, chain_id) = &batch.chain;
        let named = || {
            let head = (stream_key.clone(), binding.head_hash.clone()?);
            let predecessor = (stream_key.clone(), self.heads.get(&head)?.clone());
            let end = self.ends.get(&predecessor).filter(|end| end.is_named_by(binding))?;
            Some((predecessor, end.stream_id))
        };
        let Some((predecessor, last_id)) = named() else {
            out.add(BoundToNoEnd);
            return None;
        };
        if let Some(successor) = self.successors.insert(predecessor.clone(), chain_id.clone()) {
            out.add(SecondSuccessor { predecessor: predecessor.1, successor });
        }
        last_id
    }

    /// Each further posture is one finding.
    fn has_one_posture(&mut self, batch: &Extent, is_new: bool, out: &mut Breaches) {
        let Some((attestation, _)) = &batch.attestation else { return };
        let Some(found) = &attestation.deployment_posture else {
            self.without_posture += u64::from(is_new);
            return;
        };
        let first = self.first_posture.get_or_insert_with(|| found.clone());
        if !self.postures.contains_key(found) {
            self.postures.insert(found.clone(), self.postures.len() as u64);
            if found != first {
                out.add(PosturesDiffer { found: found.clone(), first: first.clone() });
            }
        }
    }

    fn move_end(&mut self, batch: &Extent, stream_id: Option<StreamId>) {
        let attestation = batch.attestation.as_ref().map(|&(_, digest)| digest);
        match self.ends.get_mut(&batch.chain) {
            Some(end) if batch.last < end.sequence => {}
            Some(end)
                if batch.last == end.sequence && batch.last_record_hash == end.record_hash =>
            {
                end.attestations.extend(attestation);
            }
            _ => {
                let (sequence, record_hash) = (batch.last, batch.last_record_hash.clone());
                let attestations = BTreeSet::from_iter(attestation);
                self.set_end(&batch.chain, End { sequence, record_hash, attestations, stream_id });
            }
        }
    }

    pub fn set_end(&mut self, chain: &ChainKey, end: End) {
        let (stream_key, chain_id) = chain;
        let head = end.record_hash.clone();
        if let Some(passed) = self.ends.insert(chain.clone(), end).and_then(|end| end.record_hash) {
            self.heads.remove(&(stream_key.clone(), passed));
        }
        self.heads.extend(head.map(|head| ((stream_key.clone(), head), chain_id.clone())));
    }
}

/// The record before the sequence `due` has the hash `prev_hash`, if that is known.
fn starts_at(batch: &Extent, due: u64, prev_hash: Option<&Id>, out: &mut Breaches) {
    let attested = batch.attestation.as_ref().map(|(attestation, _)| &attestation.first_prev_hash);
    match attested.zip(prev_hash) {
        _ if batch.first > due => out.add(BatchesMissing { first: due, last: batch.first - 1 }),
        Some((found, prev_hash)) if batch.first == due && found != prev_hash => {
            out.add(BatchLinkBroken { found: found.clone(), due: prev_hash.clone() });
        }
        _ => {}
    }
}

/// Holds the records after the sequence `reached` to the id before them, and gives the last id.
fn ids_rise(
    batch: &Extent,
    reached: Option<u64>,
    mut previous: Option<StreamId>,
    out: &mut Breaches,
) -> Option<StreamId> {
    for stamp in batch.stamps.iter().filter(|it| it.sequence.is_none() || it.sequence > reached) {
        let line = stamp.line;
        match (stamp.id, previous) {
            (None, _) => out.add_once(StreamIdMalformed { line }.into()),
            (Some(found), Some(previous)) if found <= previous => {
                let [found, previous] = [found, previous].map(|id| id.to_string());
                out.add_once(StreamIdDoesNotRise { line, found, previous }.into());
            }
            _ => {}
        }
        previous = stamp.id.or(previous);
    }
    previous
}
