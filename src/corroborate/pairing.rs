//! Each document takes the unused call that is nearest in time (SPEC.md, "Pairing").

use std::collections::{BTreeSet, HashMap};

use super::document::SignedDocument;
use super::entry::Call;
use crate::crypto::Digest;
use crate::time::Time;

/// For each document of one key, the number of the call that it takes.
pub fn pair(documents: &[&SignedDocument], calls: &[&Call], skew: u64) -> Vec<Option<usize>> {
    let mut unused = Unused::of(calls);
    let take = |document: &&SignedDocument| {
        let time = document.time?;
        let group = *unused.groups.get(&(document.digest?, document.key_version.as_deref()))?;
        let (_, call) = unused.nearest(group, time).filter(|&(distance, _)| distance <= skew)?;
        unused.remove(call);
        Some(call)
    };
    documents.iter().map(take).collect()
}

/// The unused calls, sorted so that equal digests cost no more than different ones.
struct Unused<'a> {
    /// A call is in two groups: that of its digest, and that of its digest and key version.
    groups: HashMap<(Digest, Option<&'a str>), usize>,
    slots: BTreeSet<Slot>,
    slots_of_call: Vec<Option<[Slot; 2]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    group: usize,
    time: Time,
    call: usize,
}

impl<'a> Unused<'a> {
    fn of(calls: &[&'a Call]) -> Self {
        let mut groups = HashMap::with_capacity(2 * calls.len());
        let slots = |(call, Call { digest, logged, .. }): (usize, &'a Call)| {
            let (digest, time) = ((*digest)?, logged.time?);
            Some([None, Some(&*logged.resource)].map(|version| {
                let new_group = groups.len();
                Slot { group: *groups.entry((digest, version)).or_insert(new_group), time, call }
            }))
        };
        let slots_of_call: Vec<_> = calls.iter().copied().enumerate().map(slots).collect();
        let slots = slots_of_call.iter().flatten().flatten().copied().collect();
        Self { groups, slots, slots_of_call }
    }

    /// The distance and number of the nearest call: on a tie, of the first in the export.
    fn nearest(&self, group: usize, time: Time) -> Option<(u64, usize)> {
        let start = |time| Slot { group, time, call: 0 };
        let is_in_group = |slot: &&Slot| slot.group == group;
        let first_from = |time| self.slots.range(start(time)..).next().filter(is_in_group);
        let last_before = self.slots.range(..start(time)).next_back().filter(is_in_group);
        let candidates = [last_before.and_then(|slot| first_from(slot.time)), first_from(time)];
        let distance = |slot: &Slot| slot.time.micros().abs_diff(time.micros());
        candidates.into_iter().flatten().map(|slot| (distance(slot), slot.call)).min()
    }

    fn remove(&mut self, call: usize) {
        for slot in self.slots_of_call[call].iter().flatten() {
            self.slots.remove(slot);
        }
    }
}
