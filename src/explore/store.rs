//! The states found so far, each kept whole and numbered in the order of its discovery.

use std::hash::{Hash, Hasher};
use std::hint::black_box;

use crate::memory::{OutOfMemory, filled, reserve};

/// A state's number.
pub type StateId = u32;

/// A hash table with linear probing. The hash only says where to look: equality decides.
pub struct StateStore<S> {
    states: Vec<S>,
    /// A power of two of them. An empty slot is 0; a full one has `id + 1` in the bits of
    /// [`Self::mask`], and bits of the hash above those, which spare most comparisons.
    slots: Vec<u32>,
}

impl<S: Clone + Eq + Hash> StateStore<S> {
    pub fn new() -> Self {
        Self { states: Vec::new(), slots: vec![0; 64] }
    }

    pub fn states(&self) -> &[S] {
        &self.states
    }

    #[inline]
    pub fn find(&self, hash: u64, state: &S) -> Option<StateId> {
        self.probe(hash, |id| self.states[id as usize] == *state).ok()
    }

    pub fn into_states(self) -> Vec<S> {
        self.states
    }

    /// Makes room for `more` states.
    pub fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        reserve(&mut self.states, more)?;
        let slots = ((self.states.len() + more) / 3 * 4 + 4).next_power_of_two();
        if slots > self.slots.len() {
            self.slots = filled(0, slots)?;
            for id in 0..self.states.len() {
                self.index(hash(&self.states[id]), id);
            }
        }
        Ok(())
    }

    /// Adds a state that is not there yet, and for which room was reserved.
    #[inline]
    pub fn push(&mut self, hash: u64, state: S) {
        self.index(hash, self.states.len());
        self.states.push(state);
    }

    /// Keeps the `items` whose states are not stored.
    ///
    /// This is `find` for each, in passes. Loads that wait for no branch overlap, so that the
    /// cache misses of many look-ups are paid for at once.
    pub fn retain_new<T>(&self, items: &mut Vec<T>, key: impl Fn(&T) -> (u64, &S)) {
        self.warm(items.iter().map(|item| key(item).0));
        let likely = |(place, item)| Some((place, self.probe(key(item).0, |_| true).ok()?));
        let likely: Vec<(usize, StateId)> = items.iter().enumerate().filter_map(likely).collect();
        // Copying a state brings it into the cache, which pays unless the copy allocates.
        if !std::mem::needs_drop::<S>() {
            likely.iter().for_each(|&(_, id)| _ = black_box(self.states[id as usize].clone()));
        }
        let mut is_new = vec![true; items.len()];
        for (place, id) in likely {
            let (hash, state) = key(&items[place]);
            is_new[place] = self.states[id as usize] != *state && self.find(hash, state).is_none();
        }
        let mut is_new = is_new.into_iter();
        items.retain(|_| is_new.next() == Some(true));
    }

    /// Changes nothing: it brings the slots of these hashes into the cache.
    pub fn warm(&self, hashes: impl Iterator<Item = u64>) {
        black_box(hashes.fold(0, |all, hash| all | self.slots[self.home(hash)]));
    }

    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    fn home(&self, hash: u64) -> usize {
        (hash as u32 & self.mask()) as usize
    }

    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !self.mask()
    }

    /// The state that `is_it` accepts, or else the first empty slot.
    #[inline(always)]
    fn probe(&self, hash: u64, is_it: impl Fn(StateId) -> bool) -> Result<StateId, usize> {
        let (mask, tag, mut place) = (self.mask(), self.tag(hash), self.home(hash));
        loop {
            match self.slots[place] {
                0 => return Err(place),
                slot if slot & !mask == tag && is_it((slot & mask) - 1) => {
                    return Ok((slot & mask) - 1);
                }
                _ => place = (place + 1) & mask as usize,
            }
        }
    }

    #[inline]
    fn index(&mut self, hash: u64, id: usize) {
        if let Err(place) = self.probe(hash, |_| false) {
            self.slots[place] = self.tag(hash) | (id as u32 + 1);
        }
    }
}

/// Fast and unkeyed: states come from our own models, never from evidence.
#[inline]
pub fn hash(state: &impl Hash) -> u64 {
    let mut mixer = Mixer(0);
    state.hash(&mut mixer);
    mixer.finish()
}

struct Mixer(u64);

impl Mixer {
    /// 2^64 divided by the golden ratio.
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
}

impl Hasher for Mixer {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.0 = (self.0.rotate_left(23) ^ u64::from_le_bytes(word)).wrapping_mul(Self::ODD);
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        let wide = u128::from(self.0) * u128::from(Self::ODD);
        wide as u64 ^ (wide >> 64) as u64
    }
}
