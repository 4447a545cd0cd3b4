//! One copy of what a log repeats a million times: its actions, and its few hundred rulings.
//!
//! Nothing here can change a result. A value is given again only if it is equal, as a whole, to
//! the one that would be made. A collision only costs the time and memory of another copy.

use std::sync::Arc;

use super::ruling::{Flags, Ruling};
use crate::id::{Id, Name};
use crate::member::{Member, Misfit};

const SLOT_BITS: u32 = 11;
/// A value may lie in any of this many slots, so that two with one hash do not push each other out.
const NEIGHBOURS: usize = 4;
/// The ruling in a longer text is read each time, so that the pool stays small.
const MAX_TEXT: usize = 2048;

/// A cache in which a newer value takes the slot of an older one. Each has its hash beside it.
pub struct Slots<T>(Vec<(u64, Option<T>)>);

#[derive(Default)]
pub struct Pool {
    names: Slots<Name>,
    rulings: Slots<KnownRuling>,
}

struct KnownRuling {
    flags: Flags,
    /// Its plan and then its outcomes, as they were written.
    text: Box<[u8]>,
    ruling: Arc<Ruling>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    /// The value near `hash` that `fits`, and else a new one.
    #[inline]
    pub fn get_or(&mut self, hash: u64, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &T {
        self.slot(hash, fits).get_or_insert_with(new)
    }

    /// The slot of the value that `fits`, or else an empty one.
    #[inline]
    fn slot(&mut self, hash: u64, fits: impl Fn(&T) -> bool) -> &mut Option<T> {
        if self.0.is_empty() {
            self.0.resize_with((1 << SLOT_BITS) + NEIGHBOURS, || (0, None));
        }
        let first = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        let near = &mut self.0[first..first + NEIGHBOURS];
        let is_free_or_fits = |(own, value): &(u64, Option<T>)| {
            value.as_ref().is_none_or(|value| *own == hash && fits(value))
        };
        let at = near.iter().position(is_free_or_fits).unwrap_or_else(|| {
            near[0].1 = None;
            0
        });
        near[at].0 = hash;
        &mut near[at].1
    }
}

impl Pool {
    #[inline]
    pub fn name(&mut self, text: &str) -> Name {
        let new = || Arc::new(Id::new(text));
        if text.len() > MAX_TEXT {
            return new();
        }
        self.names.get_or(mix(0, text.as_bytes()), |known| known.is(text), new).clone()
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
        // An array ends where its brackets close, so two texts can be joined in only one way.
        let fits = |known: &KnownRuling| {
            known.flags == flags
                && known.text.split_at_checked(plan.len()) == Some((plan, outcomes))
        };
        let slot = self.rulings.slot(mix(mix(mix(0, &seed), plan), outcomes), fits);
        let known = match slot {
            Some(known) => known,
            None => slot.insert(KnownRuling {
                flags,
                text: [plan, outcomes].concat().into(),
                ruling: read()?,
            }),
        };
        Ok(known.ruling.clone())
    }
}

/// A quick hash, which only picks a slot.
#[inline]
fn mix(hash: u64, bytes: &[u8]) -> u64 {
    let add = |hash: u64, word| hash.rotate_left(7).wrapping_add(word);
    match bytes.last_chunk() {
        Some(last) => {
            let words = bytes.as_chunks().0.iter().chain([last]);
            words.map(|&word| u64::from_le_bytes(word)).fold(hash, add)
        }
        None => bytes.iter().map(|&byte| byte.into()).fold(hash, add),
    }
}
