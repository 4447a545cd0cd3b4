//! The latest point at which each stream lacks records, and the findings that this explains.

use std::collections::BTreeMap;

use super::cases::CaseId;
use crate::fault::{Breach, Class, Fault::*};
use crate::place::Place;
use crate::rules::clock::HOUR;
use crate::rules::state::{ChainRow, StreamRow};
use crate::time::Time;

/// The first record of a slice, or the first after a hole.
#[derive(Clone, Copy)]
pub struct Gap {
    pub chain: ChainRow,
    pub place: Place,
    pub time: Option<Time>,
    pub is_start: bool,
    /// Unless the missing records are no finding, as those before a plain slice are not.
    pub case: Option<CaseId>,
}

#[derive(Default)]
pub struct Gaps {
    /// By the row of the stream.
    latest: BTreeMap<u32, Gap>,
    /// By the row of a chain that is a slice: the sequence after the last finding of its start.
    pub clean_starts: BTreeMap<u32, u64>,
}

impl Gaps {
    pub fn note(&mut self, stream: StreamRow, gap: Gap) {
        self.latest.insert(stream.0, gap);
    }

    /// The gap that may hold the record whose lack is this `breach`, which was raised at `time`.
    pub fn explaining(
        &self,
        stream: StreamRow,
        breach: &Breach,
        time: Option<Time>,
    ) -> Option<Gap> {
        let gap = *self.latest.get(&stream.0).filter(|_| breach.class == Class::Undecided)?;
        let is_explained = match breach.fault {
            // It was in flight at the gap, so its end may lie there.
            DebitOverdue { .. }
            | SealOverdue { .. }
            | DebitInFlight { .. }
            | SealInFlight { .. }
            | ReleaseLacksRollback { .. } => breach.related.is_some_and(|began| began < gap.place),
            DecisionMissing { .. }
            | ExecutionUnconsumed { .. }
            | ReceiptUnconsumed { .. }
            | SettlementUnconsumed { .. }
            | RanWithoutDebit { .. }
            | RefundLacksCommit { .. }
            | NoopLacksRollback { .. }
            | QuarantineLacksRefusal { .. }
            | CitesUnknownFence { .. }
            | CitesUnknownEpoch { .. }
            | CitesBeforeAnyFence => {
                time.zip(gap.time).is_none_or(|(now, then)| now.micros() - then.micros() <= HOUR)
            }
            _ => false,
        };
        is_explained.then_some(gap)
    }
}
