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
/// Once its slots are taken, only one new ruling in this many is kept. A log whose rulings all
/// differ then pays little for the pool.
const RULINGS_A_TURN: u32 = 16;

/// A cache in which a newer value takes the slot of an older one.
pub struct Slots<T> {
    /// For each slot, the number of its value from 1, or 0. A short log touches little memory so.
    numbers: Vec<u16>,
    /// Each has its hash beside it.
    values: Vec<(u64, T)>,
}

#[derive(Default)]
pub struct Pool {
    names: Slots<Name>,
    rulings: Slots<KnownRuling>,
    /// How many rulings have found their slots taken.
    crowded: u32,
}

struct KnownRuling {
    flags: Flags,
    /// Its plan and then its outcomes, as they were written.
    text: Box<[u8]>,
    ruling: Arc<Ruling>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { numbers: Vec::new(), values: Vec::new() }
    }
}

impl<T> Slots<T> {
    /// The value near `hash` that `fits`, and else a new one.
    #[inline]
    pub fn get_or(&mut self, hash: u64, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &T {
        match self.find(hash, fits) {
            Ok(number) => self.value(number),
            Err(slot) => self.put(slot, hash, new()),
        }
    }

    /// The number of the value that `fits`, or else the slot for it: an empty one if there is any.
    #[inline]
    fn find(&mut self, hash: u64, fits: impl Fn(&T) -> bool) -> Result<u16, usize> {
        if self.numbers.is_empty() {
            self.numbers = vec![0; (1 << SLOT_BITS) + NEIGHBOURS];
        }
        let first = (hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        for (slot, &number) in (first..).zip(&self.numbers[first..first + NEIGHBOURS]) {
            let Some(at) = number.checked_sub(1) else { return Err(slot) };
            let (own, value) = &self.values[usize::from(at)];
            if *own == hash && fits(value) {
                return Ok(number);
            }
        }
        Err(first)
    }

    #[inline]
    fn value(&self, number: u16) -> &T {
        &self.values[usize::from(number) - 1].1
    }

    fn is_taken(&self, slot: usize) -> bool {
        self.numbers[slot] > 0
    }

    fn put(&mut self, slot: usize, hash: u64, value: T) -> &T {
        if self.is_taken(slot) {
            self.values[usize::from(self.numbers[slot]) - 1] = (hash, value);
        } else {
            self.values.push((hash, value));
            self.numbers[slot] = self.values.len() as u16;
        }
        self.value(self.numbers[slot])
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
        let hash = mix(mix(mix(0, &seed), plan), outcomes);
        let slot = match self.rulings.find(hash, fits) {
            Ok(number) => return Ok(self.rulings.value(number).ruling.clone()),
            Err(slot) => slot,
        };
        if self.rulings.is_taken(slot) {
            self.crowded = (self.crowded + 1) % RULINGS_A_TURN;
            if self.crowded > 0 {
                return read();
            }
        }
        let known = KnownRuling { flags, text: [plan, outcomes].concat().into(), ruling: read()? };
        Ok(self.rulings.put(slot, hash, known).ruling.clone())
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
