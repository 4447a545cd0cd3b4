//! SPEC.md, "A second chain": which chain a record in a plain file belongs to.
//!
//! Nothing signed says that two chains in plain files are one stream with nothing lost between
//! them. So a second one is a finding, once. Their joins are shared all the same.

use super::state::{ChainRow, Joins};
use crate::evidence::{Payload, Record};
use crate::fault::{Breaches, Fault::SecondChain};
use crate::id::Id;
use crate::place::Place;

/// The chain that plain files begin with.
pub const FIRST_CHAIN: ChainRow = ChainRow(0);

/// `current` is the chain of the record before.
#[inline]
pub fn chain_of(
    joins: &mut Joins,
    (current, place): (ChainRow, Place),
    record: &Record,
    out: &mut Breaches,
) -> ChainRow {
    let (chain, link) = (joins.chain(current), &record.link);
    let (Some(found), Some((own, _))) = (&link.chain_id, &chain.id) else { return current };
    let prev_hash = link.prev_hash.as_ref().and_then(Id::as_digest);
    // A record that links to the head is of the same history, whatever it calls it.
    let goes_on = chain.head.is_some_and(|(head, _)| Some(head) == prev_hash);
    if found == own || goes_on || matches!(record.payload, Payload::Opaque) {
        return current;
    }
    let Some((first, began)) = joins.chain(FIRST_CHAIN).id.clone() else { return current };
    if *found == first {
        return FIRST_CHAIN;
    }
    let is_known = joins.chains.contains(found);
    let row = joins.chain_row(found, &Id::new(""));
    if !is_known {
        out.add(SecondChain { found: found.clone(), first }.against(began));
        joins.scope(row, place, out).stream.clock.cut();
    }
    row
}
