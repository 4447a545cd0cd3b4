//! All that one period hands on to the next, but for the places.

use crate::crypto::Digest;
use crate::evidence::Payload;
use crate::input::InputDigest;
use crate::rules::continuity::Continuity;
use crate::rules::state::{ChainRow, Joins};
use crate::rules::trace::TraceJoins;
use crate::rules::verdict::Counts;

#[derive(Default)]
pub struct RunState {
    /// Of every period.
    pub inputs: Vec<InputDigest>,
    /// The index that the next entry gets: of a trace, or of each chain by its row.
    pub next_indices: Vec<u64>,
    pub trace: TraceJoins,
    pub joins: Joins,
    pub custody: Continuity,
    /// How many decisions came from a checkpoint of format 1, with no times or tiers.
    pub migrated_requests: u64,
}

/// What a checkpoint says of the periods before this one.
pub struct Earlier {
    /// Of its content, less the names of files.
    pub checkpoint: Digest,
    pub findings: Counts,
}

impl RunState {
    /// Gives out the next index of the chain in `row`. A trace is in row 0.
    #[inline]
    pub fn next_index(&mut self, ChainRow(row): ChainRow) -> u64 {
        let row = row as usize;
        if self.next_indices.len() <= row {
            self.next_indices.resize(row + 1, 0);
        }
        self.next_indices[row] += 1;
        self.next_indices[row] - 1
    }

    /// Makes room in the large tables for all that these payloads of one chain can add.
    #[must_use]
    pub fn try_reserve<'a>(
        &mut self,
        chain: ChainRow,
        payloads: impl Iterator<Item = &'a Payload>,
    ) -> bool {
        let (mut records, mut listed) = (0, 0);
        for payload in payloads {
            records += 1;
            if let Payload::Settlement(settlement) = payload {
                listed += settlement.outcome.as_ref().map_or(0, |outcome| outcome.debits.len());
            }
        }
        let Joins { streams, chains, seals, debits, .. } = &mut self.joins;
        let stream = streams.at_mut(chains.at_mut(chain.0 as usize).stream.0 as usize);
        seals.try_reserve(records)
            && debits.try_reserve(records + listed)
            && stream.spent.try_reserve(records)
            && stream.refusals.try_reserve(records)
    }
}
