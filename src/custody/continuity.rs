//! The rule `custody_continuity`: the batches of a stream form one unbroken history.

use std::collections::HashMap;

use super::attestation::Attestation;
use crate::crypto::Digest;
use crate::finding::Breaches;
use crate::rule::Rule;
use crate::state::{Id, Parts, Table, saved_as_array};
use crate::stream::missing;
use crate::terms::require;

/// What continuity needs of a batch with a readable attestation.
pub struct Link {
    pub attestation: Attestation,
    /// Of the attestation's file.
    pub digest: Digest,
    /// If its record 0 binds the chain: the head and the attestation's digest that it names.
    pub binding: Option<Box<[Option<Id>; 2]>>,
}

#[derive(Default)]
pub struct Continuity {
    /// By `stream_key` and `chain_id`.
    ends: Table<(Id, Id), Option<End>>,
    successors: Table<(Id, Id), Option<Id>>,
    /// By `stream_key`, the one chain that need not be bound.
    originals: Table<Id, Option<Id>>,
    /// In the order met.
    pub postures: Table<Id, ()>,
}

/// The last batch of a chain.
struct End {
    sequence: u64,
    record_hash: Id,
    attestation: Digest,
}
saved_as_array!(End { sequence, record_hash, attestation });

impl Link {
    fn chain(&self) -> (Id, Id) {
        (self.attestation.stream_key.clone(), self.attestation.chain_id.clone())
    }
}

impl Continuity {
    /// Takes in one period's `links`, and gives the breaches of each. `is_declared` says
    /// whether the auditor has declared where a chain starts.
    pub fn join(&mut self, links: &[Link], is_declared: impl Fn(&Id) -> bool) -> Vec<Breaches> {
        let mut out: Vec<_> = links.iter().map(|_| Breaches::default()).collect();
        let mut check = |at: usize, checked| out[at].check(Rule::CustodyContinuity, checked);
        let mut order: Vec<_> = (0..links.len()).collect();
        order.sort_by_key(|&at| links[at].attestation.first_sequence);
        let mut first_batches = Vec::new();
        for at in order {
            let link = &links[at];
            if !self.ends.contains(&link.chain()) {
                first_batches.push(at);
            }
            check(at, self.follow(link, is_declared(&link.attestation.chain_id)));
            check(at, declares_no_loss(&link.attestation));
            check(at, self.has_one_posture(&link.attestation));
        }

        // Only now is each chain's last batch known.
        let ends = self.ends.rows().iter().filter_map(|(chain, end)| Some((chain, end.as_ref()?)));
        let ends: HashMap<_, _> =
            ends.map(|(chain, end)| (end.attestation, (chain, end))).collect();
        first_batches.sort_by_key(|&at| redis_time(&links[at].attestation.first_stream_id));
        for at in first_batches {
            let link = &links[at];
            check(
                at,
                match &link.binding {
                    Some(binding) => succeeds(link, binding, &ends, &mut self.successors),
                    None => is_original(
                        &link.attestation,
                        self.originals.entry(&link.attestation.stream_key),
                    ),
                },
            );
        }
        out
    }

    /// Row 1, and the last clause of row 3.
    fn follow(&mut self, link: &Link, is_declared: bool) -> Result<(), String> {
        let Attestation {
            first_sequence: first,
            last_sequence,
            first_prev_hash,
            last_record_hash,
            ..
        } = &link.attestation;
        let end = End {
            sequence: *last_sequence,
            record_hash: last_record_hash.clone(),
            attestation: link.digest,
        };
        let (due, previous_hash) = match self.ends.entry(&link.chain()).replace(end) {
            Some(previous) => (previous.sequence + 1, previous.record_hash),
            None if is_declared && *first > 0 => return Ok(()),
            None => (0, Id::new("")),
        };
        if let Some(Some(successor)) = self.successors.get(&link.chain()) {
            return Err(format!("the chain goes on after chain {successor} succeeded it"));
        }
        require(*first <= due, || format!("{} before this batch", missing(due, first - 1)))?;
        require(*first == due, || {
            format!(
                "records {first} to {} are in an earlier batch too",
                (due - 1).min(*last_sequence)
            )
        })?;
        require(*first_prev_hash == previous_hash, || {
            format!("first_prev_hash must be {previous_hash}, found {first_prev_hash}")
        })
    }

    /// Row 5. Each further posture is one finding.
    fn has_one_posture(&mut self, attestation: &Attestation) -> Result<(), String> {
        let Some(posture) = &attestation.deployment_posture else { return Ok(()) };
        let known = self.postures.rows().len();
        let is_new = self.postures.row(posture) == known;
        require(known == 0 || !is_new, || {
            format!(
                "deployment_posture is {posture} here, but {} elsewhere",
                self.postures.rows()[0].0
            )
        })
    }

    pub fn parts(&mut self) -> Parts<'_> {
        let Self { ends, successors, originals, postures } = self;
        vec![
            ("last_batch", ends),
            ("successor", successors),
            ("original", originals),
            ("posture", postures),
        ]
    }
}

/// Row 2.
fn declares_no_loss(attestation: &Attestation) -> Result<(), String> {
    require(!attestation.declares_gap || attestation.first_sequence == 0, || {
        format!(
            "the custodian declared that records were lost before {}",
            attestation.first_sequence
        )
    })
}

/// Row 3, for the first batch of a bound chain. `ends` is by the digest of their attestations.
fn succeeds(
    link: &Link,
    [head, attestation]: &[Option<Id>; 2],
    ends: &HashMap<Digest, (&(Id, Id), &End)>,
    successors: &mut Table<(Id, Id), Option<Id>>,
) -> Result<(), String> {
    let (stream_key, chain_id) = link.chain();
    let named = attestation.as_ref().and_then(|digest| ends.get(&digest.as_digest()?));
    let (predecessor, _) = named
        .filter(|((key, id), end)| {
            *key == stream_key && *id != chain_id && head.as_ref() == Some(&end.record_hash)
        })
        .ok_or(
            "the chain is bound to a batch that is not the last of another chain of its stream",
        )?;
    match successors.entry(predecessor).replace(chain_id) {
        Some(other) => Err(format!("chain {} already has a successor, {other}", predecessor.1)),
        None => Ok(()),
    }
}

/// Row 4, for the first batch of a chain that is not bound. Earlier chains come first.
fn is_original(attestation: &Attestation, original: &mut Option<Id>) -> Result<(), String> {
    let Attestation { chain_id, declares_gap, .. } = attestation;
    let lost = "so the end of the chain before it may be lost";
    require(!declares_gap, || {
        format!("the chain starts with a declared gap and no binding, {lost}")
    })?;
    let first = original.get_or_insert_with(|| chain_id.clone());
    require(first == chain_id, || {
        format!("the stream began as chain {first}, and this chain has no binding, {lost}")
    })
}

/// The two numbers of a Redis id. One that has none sorts last.
fn redis_time(id: &Id) -> (u64, u64) {
    let numbers = |(time, count): (&str, &str)| time.parse().ok().zip(count.parse().ok());
    id.text().split_once('-').and_then(numbers).unwrap_or((u64::MAX, u64::MAX))
}
