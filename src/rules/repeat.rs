//! SPEC.md, "Repeats": records that go back in a chain, as those of a second dump do.
//!
//! They feed no join. If they hash their way to the head that the chain has already reached, they
//! are the very records that were checked, since no other history has that hash.

use super::chain::{Chain, Repeat};
use super::state::{ChainRow, Joins};
use crate::crypto::Digest;
use crate::evidence::{Link, Payload, Record};
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;
use crate::place::Place;

/// What a record is to its chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    /// It goes on from the head, and is to be joined.
    New,
    /// It goes back, and is not.
    Old,
    /// Likewise, and it ends a run of this many records that are shown to have been checked.
    Repeated(u64),
}

#[inline]
pub fn novelty(
    joins: &mut Joins,
    (row, place): (ChainRow, Place),
    record: &Record,
    out: &mut Breaches,
) -> Novelty {
    let (chain, link) = (joins.chain(row), &record.link);
    let (Some(sequence), Some((reached, at))) = (link.sequence, chain.last) else {
        return Novelty::New;
    };
    if matches!(record.payload, Payload::Opaque) {
        return Novelty::New;
    }
    // A page of a dump may start with the record that ended the page before.
    if let Some(repeat) = chain.repeat
        && link.record_hash.is_some()
        && (sequence, link.record_hash) == (repeat.last, repeat.last_hash)
    {
        return if repeat.has_unchecked { Novelty::Old } else { Novelty::Repeated(1) };
    }
    if chain.repeat.is_some_and(|repeat| sequence != repeat.last + 1) {
        break_off(chain, out);
    }
    if sequence > reached {
        return Novelty::New;
    }

    let repeat = go_back(chain, link, sequence, place, out);
    if sequence < reached {
        return Novelty::Old;
    }
    chain.repeat = None;
    let head = chain.head.map(|(head, _)| head);
    if link.record_hash.is_none() || link.record_hash != head {
        out.add(Fork { sequence, found: link.record_hash, earlier: head }.against(at));
        // What follows is of the second history, whose earlier records were not joined.
        chain.head = link.record_hash.map(|hash| (hash, place)).or(chain.head);
        joins.scope(row, place, out).stream.clock.cut();
        return Novelty::Old;
    }
    if repeat.has_unchecked { Novelty::Old } else { Novelty::Repeated(sequence - repeat.first + 1) }
}

/// Starts a repeat with this record, or goes on with the one that it follows.
fn go_back(
    chain: &mut Chain,
    link: &Link,
    sequence: u64,
    place: Place,
    out: &mut Breaches,
) -> Repeat {
    let prev_hash: Option<Digest> = link.prev_hash.as_ref().and_then(Id::as_digest);
    if let Some(previous) = chain.repeat.and_then(|repeat| repeat.last_hash)
        && Some(previous) != prev_hash
    {
        out.add(LinkBroken { previous });
    }
    let new = Repeat {
        start: place,
        first: sequence,
        last: sequence,
        last_hash: None,
        has_unchecked: false,
    };
    let mut repeat =
        Repeat { last: sequence, last_hash: link.record_hash, ..chain.repeat.unwrap_or(new) };
    if !repeat.has_unchecked
        && let Some(last) = end_of_unchecked(chain, sequence)
    {
        out.add(RepeatsUnchecked { first: sequence, last });
        repeat.has_unchecked = true;
    }
    *chain.repeat.insert(repeat)
}

/// Ends a repeat that has not reached the head, if there is one. So does the end of the input.
pub fn break_off(chain: &mut Chain, out: &mut Breaches) {
    if let (Some(Repeat { start, first, last, .. }), Some((head, _))) =
        (chain.repeat.take(), chain.last)
    {
        out.add(RepeatStopsShort { first, last, head }.against(start));
    }
}

/// If the chain has passed `sequence` without seeing it, the last of the range that it passed so.
fn end_of_unchecked(chain: &Chain, sequence: u64) -> Option<u64> {
    let (_, last) = chain.unseen().find(|&(first, last)| (first..=last).contains(&sequence))?;
    // Nothing is claimed of what lies before a declared start.
    (sequence >= chain.declared_start.unwrap_or(0)).then_some(last)
}
