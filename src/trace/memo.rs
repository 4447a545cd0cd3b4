//! Decisions that were found to fit the model.
//!
//! A log repeats a few hundred plans a million times. A decision is recalled only if all its typed
//! members, and the whole text of its `plan` and `outcomes`, equal those of one that was examined.

use super::Summary;
use super::event::{Decision, Tiers};

const SLOT_BITS: u32 = 12;
/// A longer text is examined each time, so that the memo stays small.
const MAX_TEXT: usize = 512;

/// A newer decision takes an older one's slot, so a collision can only cost time.
#[derive(Default)]
pub struct Memo(Vec<Option<Known>>);

struct Known {
    decision: Decision,
    texts: [Box<[u8]>; 2],
    summary: Summary,
}

/// All that `schema` (of the tiers), `plan`, `coverage` and `reachable` read.
pub struct Key<'a> {
    decision: Decision,
    texts: [&'a [u8]; 2],
    slot: usize,
}

impl<'a> Key<'a> {
    #[inline]
    pub fn of(decision: Decision, tiers: Tiers<'a>) -> Option<Self> {
        let texts = [tiers.plan.value?.array_source()?, tiers.outcomes.value?.array_source()?];
        let mut hash = decision.profile as u64 + 4 * decision.verdict as u64;
        for text in texts {
            let words = text.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
            hash = words.fold(hash, |hash, word| hash.rotate_left(7).wrapping_add(word));
        }
        let slot = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        texts.iter().all(|text| text.len() <= MAX_TEXT).then_some(Self { decision, texts, slot })
    }
}

impl Memo {
    #[inline]
    pub fn recall(&self, key: &Key) -> Option<Summary> {
        let Known { decision, texts: [plan, outcomes], summary } =
            self.0.get(key.slot)?.as_ref()?;
        (*decision == key.decision && [&**plan, &**outcomes] == key.texts).then(|| summary.clone())
    }

    pub fn note(&mut self, Key { decision, texts, slot }: Key, summary: Summary) {
        self.0.resize_with(1 << SLOT_BITS, || None);
        self.0[slot] = Some(Known { decision, texts: texts.map(Box::from), summary });
    }
}
