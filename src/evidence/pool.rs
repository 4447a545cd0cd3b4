//! One copy of what a log repeats a million times: its actions, and its few hundred rulings.
//!
//! Nothing here can change a result. A value is given again only if it is equal, as a whole, to
//! the one that would be made. A collision only costs the time and memory of another copy.

use std::sync::Arc;

use super::ruling::{Flags, Ruling};
use crate::id::{Id, Name};
use crate::member::{Member, Misfit};

const SLOT_BITS: u32 = 12;
/// The ruling in a longer text is read each time, so that the pool stays small.
const MAX_TEXT: usize = 2048;

/// A cache in which a newer value takes the slot of an older one.
pub struct Slots<T>(Vec<Option<Box<T>>>);

#[derive(Default)]
pub struct Pool {
    names: Slots<Name>,
    rulings: Slots<KnownRuling>,
}

struct KnownRuling {
    /// Its plan and outcomes, as they were written.
    texts: [Box<[u8]>; 2],
    ruling: Arc<Ruling>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    /// The value in the slot of `hash` if it `fits`, and else a new one in its place.
    #[inline]
    pub fn get_or(&mut self, hash: u64, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &T {
        let slot = self.slot(hash);
        slot.take_if(|known| !fits(known));
        slot.get_or_insert_with(|| Box::new(new()))
    }

    #[inline]
    fn slot(&mut self, hash: u64) -> &mut Option<Box<T>> {
        if self.0.is_empty() {
            self.0.resize_with(1 << SLOT_BITS, || None);
        }
        &mut self.0[(hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize]
    }
}

impl Pool {
    #[inline]
    pub fn name(&mut self, text: &str) -> Name {
        let id = Id::new(text);
        if text.len() > MAX_TEXT {
            return Arc::new(id);
        }
        let hash = mix(0, text.as_bytes());
        self.names.get_or(hash, |known| **known == id, || Arc::new(id.clone())).clone()
    }

    /// What [`Ruling::read`] gives.
    #[inline]
    pub fn ruling(
        &mut self,
        flags: Flags,
        plan: Member,
        outcomes: Member,
    ) -> Result<Arc<Ruling>, Misfit> {
        let read = || Ruling::read(flags, plan, outcomes).map(Arc::new);
        let [Some(plan), Some(outcomes)] = [plan, outcomes]
            .map(|member| member.value?.array_source().filter(|text| text.len() <= MAX_TEXT))
        else {
            return read();
        };
        let Flags { profile, verdict, phase, governed, narrower_present, .. } = flags;
        let seed =
            [profile as u8, verdict as u8, phase as u8, governed as u8, narrower_present as u8];
        let slot = self.rulings.slot(mix(mix(mix(0, &seed), plan), outcomes));
        if let Some(KnownRuling { texts, ruling }) = slot.as_deref()
            && ruling.flags == flags
            && *texts[0] == *plan
            && *texts[1] == *outcomes
        {
            return Ok(ruling.clone());
        }
        let (texts, ruling) = ([plan.into(), outcomes.into()], read()?);
        *slot = Some(Box::new(KnownRuling { texts, ruling: ruling.clone() }));
        Ok(ruling)
    }
}

/// A quick hash, which only picks a slot.
#[inline]
fn mix(hash: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    let all = words.chain(rest.iter().map(|&byte| u64::from(byte)));
    all.fold(hash, |hash, word| hash.rotate_left(7).wrapping_add(word))
}
