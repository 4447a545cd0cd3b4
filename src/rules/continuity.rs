//! SPEC.md, "Across batches": the batches of a stream form one unbroken history.

use std::collections::BTreeMap;

use crate::crypto::Digest;
use crate::evidence::Binding;
use crate::evidence::attestation::Attestation;
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;

/// What continuity needs of a batch with a readable attestation.
pub struct Attested {
    pub attestation: Attestation,
    /// Of the attestation's file.
    pub digest: Digest,
    /// If it holds a record 0 that binds the chain.
    pub binding: Option<Box<Binding>>,
}

/// A `stream_key` and a `chain_id`.
type ChainKey = (Id, Id);

#[derive(Default)]
pub struct Continuity {
    pub ends: BTreeMap<ChainKey, End>,
    pub successors: BTreeMap<ChainKey, Id>,
    /// By `stream_key`, the one chain that need not be bound.
    pub originals: BTreeMap<Id, Id>,
    /// Each with the number of others that were met before it.
    pub postures: BTreeMap<Id, u64>,
    pub first_posture: Option<Id>,
    /// How many attestations state no posture.
    pub without_posture: u64,
}

/// The last batch of a chain.
pub struct End {
    pub sequence: u64,
    pub record_hash: Id,
    pub attestation: Digest,
}

impl Attested {
    fn chain(&self) -> ChainKey {
        (self.attestation.stream_key.clone(), self.attestation.chain_id.clone())
    }
}

impl Continuity {
    /// Takes in one period's `batches`, and gives the breaches of each. `is_declared` says
    /// whether the auditor has declared where a chain starts.
    pub fn join(
        &mut self,
        batches: &[Attested],
        is_declared: impl Fn(&Id) -> bool,
    ) -> Vec<Breaches> {
        let mut out = vec![Breaches::default(); batches.len()];
        let mut order: Vec<_> = (0..batches.len()).collect();
        order.sort_by_key(|&at| batches[at].attestation.first_sequence);
        let mut first_batches = Vec::new();
        for at in order {
            let (batch, out) = (&batches[at], &mut out[at]);
            if !self.ends.contains_key(&batch.chain()) {
                first_batches.push(at);
            }
            self.follow(batch, is_declared(&batch.attestation.chain_id), out);
            self.has_one_posture(&batch.attestation, out);
        }

        // Only now is each chain's last batch known.
        let ends = self.ends.iter().map(|(chain, end)| (end.attestation, (chain, end))).collect();
        first_batches.sort_by_key(|&at| redis_time(&batches[at].attestation.first_stream_id));
        for at in first_batches {
            let (batch, out) = (&batches[at], &mut out[at]);
            match &batch.binding {
                Some(binding) => succeeds(batch, binding, &ends, &mut self.successors, out),
                None => is_original(&batch.attestation, &mut self.originals, out),
            }
        }
        out
    }

    fn follow(&mut self, batch: &Attested, is_declared: bool, out: &mut Breaches) {
        let attestation = &batch.attestation;
        let (first, last) = (attestation.first_sequence, attestation.last_sequence);
        let record_hash = attestation.last_record_hash.clone();
        let end = End { sequence: last, record_hash, attestation: batch.digest };
        let due = match self.ends.insert(batch.chain(), end) {
            Some(previous) => Some((previous.sequence + 1, previous.record_hash)),
            None if is_declared && first > 0 => None,
            None => Some((0, Id::new(""))),
        };
        match (self.successors.get(&batch.chain()), due) {
            (Some(successor), _) => out.add(GoesOnAfterSuccessor { successor: successor.clone() }),
            (_, Some((due, _))) if first > due => {
                out.add(BatchesMissing { first: due, last: first - 1 });
            }
            (_, Some((due, _))) if first < due => {
                out.add(BatchesOverlap { first, last: last.min(due - 1) });
            }
            (_, Some((_, due))) if attestation.first_prev_hash != due => {
                out.add(BatchLinkBroken { found: attestation.first_prev_hash.clone(), due });
            }
            _ => {}
        }
        if attestation.declares_gap && first > 0 {
            out.add(LossDeclared { before: first });
        }
    }

    /// Each further posture is one finding.
    fn has_one_posture(&mut self, attestation: &Attestation, out: &mut Breaches) {
        let Some(found) = &attestation.deployment_posture else {
            self.without_posture += 1;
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
}

/// The first batch of a bound chain. `ends` is by the digest of their attestations.
fn succeeds(
    batch: &Attested,
    binding: &Binding,
    ends: &BTreeMap<Digest, (&ChainKey, &End)>,
    successors: &mut BTreeMap<ChainKey, Id>,
    out: &mut Breaches,
) {
    let (stream_key, chain_id) = batch.chain();
    let named = binding.attestation_digest.as_ref().and_then(|it| ends.get(&it.as_digest()?));
    let Some(&(predecessor, _)) = named.filter(|((key, id), end)| {
        *key == stream_key
            && *id != chain_id
            && binding.head_hash.as_ref() == Some(&end.record_hash)
    }) else {
        out.add(BoundToNoEnd);
        return;
    };
    if let Some(successor) = successors.insert(predecessor.clone(), chain_id) {
        out.add(SecondSuccessor { predecessor: predecessor.1.clone(), successor });
    }
}

/// The first batch of a chain that is not bound. Earlier chains come first.
fn is_original(attestation: &Attestation, originals: &mut BTreeMap<Id, Id>, out: &mut Breaches) {
    let Attestation { stream_key, chain_id, declares_gap, .. } = attestation;
    if *declares_gap {
        out.add(UnboundAfterGap);
        return;
    }
    let first = originals.entry(stream_key.clone()).or_insert_with(|| chain_id.clone());
    if first != chain_id {
        out.add(SecondUnboundChain { first: first.clone() });
    }
}

/// The two numbers of a Redis id. One that has none sorts last.
fn redis_time(id: &Id) -> (u64, u64) {
    let numbers = |(time, count): (&str, &str)| time.parse().ok().zip(count.parse().ok());
    id.text().split_once('-').and_then(numbers).unwrap_or((u64::MAX, u64::MAX))
}
