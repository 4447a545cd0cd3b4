//! SPEC.md, "Expectations": what the auditor knows from elsewhere, and demands of a stream.

use std::collections::{BTreeMap, BTreeSet};

use super::chain::Chain;
use super::in_flight::left_in_flight;
use super::state::Joins;
use crate::crypto::Digest;
use crate::evidence::Link;
use crate::fault::{Breaches, Fault::*};

/// Demands on a stream or an archive. By default there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expectations {
    /// `--expected-thresholds-digest`: the only thresholds that may be loaded or used.
    pub thresholds_digest: Option<Digest>,
    /// `--require-thresholds-loaded`.
    pub thresholds_loaded: bool,
    /// `--require-settled`: no debit or seal is left in flight.
    pub settled: bool,
    /// `--expected-refusal-hash`: proofs that must be observed.
    pub refusal_hashes: Vec<Digest>,
    /// `--expected-refusal-count`: the fewest distinct proofs.
    pub refusal_count: Option<u64>,
    /// `--publish-failures`: the gateway's own count of records that it failed to write.
    pub publish_failures: Option<u64>,
    /// `--expected-fence-epoch`: epochs that must have a cause on record.
    pub fence_epochs: Vec<u64>,
    /// `--require-genesis`: every chain starts at sequence 0.
    pub genesis: bool,
    /// `--expected-head-hash`: each is the last `record_hash` of a chain.
    pub head_hashes: Vec<Digest>,
    /// `--expected-record-hash`: each is the `record_hash` of some record of this run.
    pub record_hashes: Vec<Digest>,
}

/// The expected hashes, each with the sequence of the record that was seen to have it.
pub struct HashSightings(BTreeMap<Digest, Option<u64>>);

impl HashSightings {
    pub fn of(expected: &Expectations) -> Self {
        let hashes = expected.head_hashes.iter().chain(&expected.record_hashes);
        Self(hashes.map(|&hash| (hash, None)).collect())
    }

    #[inline]
    pub fn note(&mut self, link: &Link) {
        if let Some(sighting) = link.record_hash.as_ref().and_then(|hash| self.0.get_mut(hash)) {
            *sighting = link.sequence.or(*sighting);
        }
    }

    fn sequence_of(&self, hash: Digest) -> Option<u64> {
        *self.0.get(&hash)?
    }
}

impl Expectations {
    /// Those that every chain must meet.
    pub(crate) fn of_chain(&self, chain: &Chain, out: &mut Breaches) {
        if self.genesis && !chain.is_from_genesis() {
            out.add(NotFromGenesis { first: chain.first });
        }
    }

    /// Those of the evidence as a whole.
    pub(crate) fn of_all(&self, joins: &Joins, seen: &HashSightings, out: &mut Breaches) {
        let chains = || joins.chains.rows().iter().map(|(_, state)| state);
        let streams = || joins.streams.rows().iter().map(|(_, stream)| stream);

        // A saved result can bring any number of expectations, so each is one look-up.
        let heads = BTreeSet::from_iter(chains().filter_map(|state| Some(state.chain.head?.0)));
        let epochs = BTreeSet::from_iter(chains().flat_map(|state| &state.fences.epochs));
        let mut proofs = BTreeSet::<Digest>::new();
        if !self.refusal_hashes.is_empty() || self.refusal_count.is_some() {
            proofs.extend(streams().flat_map(|stream| stream.refusals.rows()).map(|row| &row.0));
        }

        for &expected in &self.head_hashes {
            if !heads.contains(&expected) {
                out.add(ExpectedHeadMissing { expected, seen_at: seen.sequence_of(expected) });
            }
        }
        for &expected in &self.record_hashes {
            if seen.sequence_of(expected).is_none() {
                out.add(ExpectedRecordMissing { expected });
            }
        }
        if self.thresholds_loaded && streams().all(|stream| stream.thresholds.loadings == 0) {
            out.add(ThresholdsNeverLoaded);
        }
        for &expected in &self.refusal_hashes {
            if !proofs.contains(&expected) {
                out.add(ExpectedRefusalMissing { expected });
            }
        }
        if let Some(expected) = self.refusal_count {
            let found = proofs.len() as u64;
            if found < expected {
                out.add(TooFewRefusals { expected, found });
            }
        }
        if let Some(count @ 1..) = self.publish_failures {
            out.add(PublishFailures { count });
        }
        for &epoch in &self.fence_epochs {
            if !epochs.contains(&epoch) {
                out.add(ExpectedFenceMissing { epoch });
            }
        }
        if self.settled {
            streams().for_each(|stream| left_in_flight(stream, out));
        }
    }
}
