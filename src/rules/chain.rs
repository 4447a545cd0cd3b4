//! SPEC.md, "The chain": each record has its own hash, and follows the one before it.

use crate::crypto::Digest;
use crate::evidence::Link;
use crate::fault::{Breaches, Class, Fault::*};
use crate::id::Id;
use crate::place::Place;
use crate::rule::Rule;

/// Coverage names this many holes. Each hole is a finding all the same.
const MOST_NAMED_HOLES: usize = 256;

/// How far a chain has come. An opaque record leaves no mark here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Chain {
    /// The first `chain_id` that was text.
    pub id: Option<(Id, Place)>,
    /// The first valid sequence.
    pub first: Option<u64>,
    /// The latest valid sequence.
    pub last: Option<(u64, Place)>,
    /// The latest `record_hash` that was a digest.
    pub head: Option<(Digest, Place)>,
    /// The first and last sequence of each of the first holes.
    pub missing: Vec<(u64, u64)>,
    /// One range that covers all further holes.
    pub unnamed: Option<(u64, u64)>,
    pub holes: u64,
    /// `--from-sequence`, in this period or an earlier one.
    pub declared_start: Option<u64>,
    /// The repeat that is under way. None is left when a run ends.
    pub repeat: Option<Repeat>,
}

/// Records that went back in the chain, and have followed each other since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Repeat {
    pub start: Place,
    pub first: u64,
    pub last: u64,
    pub last_hash: Option<Digest>,
    /// Whether any of them has a sequence that was never checked.
    pub has_unchecked: bool,
}

/// The clauses that need only the record itself.
pub fn judge_link(link: &Link, out: &mut Breaches) {
    match (link.sequence, &link.prev_hash, link.record_hash.zip(link.computed_hash)) {
        (Some(0), Some(prev_hash), _) if !prev_hash.is_empty() => out.add(GenesisHasPrevHash),
        (Some(1..), Some(prev_hash), _) if prev_hash.as_digest().is_none() => {
            out.add(PrevHashIsNoDigest { found: prev_hash.clone() });
        }
        (_, _, Some((written, computed))) if written != computed => {
            out.add(HashWrong { written, computed });
        }
        _ => {}
    }
}

impl Chain {
    /// Takes in a record that is no repeat, and says whether there is a cut before it.
    pub fn extend(&mut self, link: &Link, place: Place, out: &mut Breaches) -> bool {
        self.keeps_its_id(link, place, out);
        let prev_hash = link.prev_hash.as_ref().and_then(Id::as_digest);
        let follows_cut = match (link.sequence, self.last) {
            // A first record that names one before it starts a slice, whatever its sequence.
            (None, _) => self.head.is_none() && prev_hash.is_some(),
            (Some(sequence), None) => sequence > 0 || link.binding.is_some(),
            (Some(sequence), Some((previous, at))) if sequence > previous + 1 => {
                out.add(Hole { first: previous + 1, last: sequence - 1 }.against(at));
                self.note_hole(previous + 1, sequence - 1);
                true
            }
            (Some(_), Some(_)) => {
                if let Some((previous, at)) = self.head.filter(|&(head, _)| Some(head) != prev_hash)
                {
                    out.add(LinkBroken { previous }.against(at));
                }
                false
            }
        };
        self.first = self.first.or(link.sequence);
        self.last = link.sequence.map(|sequence| (sequence, place)).or(self.last);
        self.head = link.record_hash.map(|hash| (hash, place)).or(self.head);
        follows_cut
    }

    fn keeps_its_id(&mut self, link: &Link, place: Place, out: &mut Breaches) {
        let Some(found) = &link.chain_id else { return };
        let (first, at) = self.id.get_or_insert_with(|| (found.clone(), place));
        if found != first {
            out.add(ChainRenamed { found: found.clone(), first: first.clone() }.against(*at));
        }
    }

    fn note_hole(&mut self, first: u64, last: u64) {
        self.holes += 1;
        if self.missing.len() < MOST_NAMED_HOLES {
            self.missing.push((first, last));
        } else {
            self.unnamed.get_or_insert((first, last)).1 = last;
        }
    }

    pub fn is_from_genesis(&self) -> bool {
        self.first == Some(0)
    }

    /// The first and last of each range of sequences that it has passed without seeing them.
    pub fn unseen(&self) -> impl Iterator<Item = (u64, u64)> {
        let before_slice = self.first.and_then(|first| first.checked_sub(1)).map(|end| (0, end));
        before_slice.into_iter().chain(self.missing.iter().copied()).chain(self.unnamed)
    }

    /// Whether each of these sequences was checked, or lies before the declared start.
    pub fn has_seen(&self, (first, last): (u64, u64)) -> bool {
        let claimed = first.max(self.declared_start.unwrap_or(0));
        self.last.is_some_and(|(reached, _)| first <= last && last <= reached)
            && !self.unseen().any(|(from, to)| from.max(claimed) <= to.min(last))
    }

    /// SPEC.md, "A declared start": a record before it is only context.
    pub fn is_context(&self, link: &Link) -> bool {
        link.sequence.zip(self.declared_start).is_some_and(|(sequence, start)| sequence < start)
    }

    /// A chain that begins after its declared start lacks records that were to be audited.
    pub fn reaches_declared_start(&self, out: &mut Breaches) {
        if let (Some(declared), Some(first)) = (self.declared_start, self.first)
            && first > declared
        {
            out.add(StartsAfterDeclaredStart { declared, first });
        }
    }
}

/// Of a record that is context or a repeat, only damage to the evidence itself is a finding.
///
/// A use in two streams is found at whichever record is read second. So it is kept too, if this
/// one `follows_audited` records.
pub fn keep_only_damage(breaches: &mut Breaches, follows_audited: bool) {
    let of_chain = [Rule::ChainSchema, Rule::ChainHash, Rule::ChainContinuity];
    breaches.0.retain(|breach| match breach.fault {
        SealInTwoStreams { .. } | DebitInTwoStreams { .. } => follows_audited,
        _ => of_chain.contains(&breach.rule()) && breach.class == Class::Firm,
    });
}
