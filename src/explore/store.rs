//! The states found so far, each kept whole and numbered in the order of its discovery.

use std::hash::{Hash, Hasher};
use std::hint::black_box;

use crate::memory::{OutOfMemory, filled, reserve};

/// A state's number.
pub type StateId = u32;

const SLOTS_A_BUCKET: usize = 8;

/// The table grows before its buckets hold more than this on average.
const MOST_A_BUCKET: usize = 5;

/// The buckets of this many states stay in the cache until they are used.
const WARMED_AT_ONCE: usize = 512;

/// A hash table. The hash only says where to look: equality decides.
pub struct StateStore<S> {
    states: Vec<S>,
    /// A power of two of them. A state is in the first, from its home on, that had room for it.
    buckets: Vec<Bucket>,
}

/// Filled from the front. An empty slot is 0. A full one has `id + 1` in the bits of
/// [`StateStore::id_mask`], and above those a *tag* from the hash, which spares most comparisons.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Bucket([u32; SLOTS_A_BUCKET]);

impl Bucket {
    /// The slot with this tag, or 0 if there is none. If there are several, it is a mix of them.
    /// With no branch, all are tested at once.
    #[inline(always)]
    fn tagged(&self, tag: u32, id_mask: u32) -> u32 {
        self.0.iter().fold(0, |all, &slot| all | if slot & !id_mask == tag { slot } else { 0 })
    }

    #[inline(always)]
    fn filled(&self) -> usize {
        self.0.iter().map(|&slot| u32::from(slot != 0)).sum::<u32>() as usize
    }
}

impl<S: Clone + Eq + Hash> StateStore<S> {
    pub fn new() -> Self {
        Self { states: Vec::new(), buckets: vec![Bucket::default()] }
    }

    pub fn states(&self) -> &[S] {
        &self.states
    }

    pub fn into_states(self) -> Vec<S> {
        self.states
    }

    #[inline]
    pub fn find(&self, hash: u64, state: &S) -> Option<StateId> {
        self.probe(hash, |id| self.states[id as usize] == *state).ok()
    }

    /// Makes room for `more` states.
    pub fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        reserve(&mut self.states, more)?;
        let buckets = (self.states.len() + more).div_ceil(MOST_A_BUCKET).next_power_of_two();
        if buckets <= self.buckets.len() {
            return Ok(());
        }
        self.buckets = filled(Bucket::default(), buckets)?;
        for first in (0..self.states.len()).step_by(WARMED_AT_ONCE) {
            let hashes = Vec::from_iter(self.states[first..].iter().take(WARMED_AT_ONCE).map(hash));
            self.warm(hashes.iter().copied());
            for (id, hash) in (first..).zip(hashes) {
                if let Err(slot) = self.probe(hash, |_| false) {
                    self.fill(slot, hash, id);
                }
            }
        }
        Ok(())
    }

    /// Adds a state, for which room was reserved, if it is new and `may_add` then agrees.
    #[inline]
    pub fn add_if_new(&mut self, hash: u64, state: S, may_add: impl FnOnce(&S) -> bool) {
        let found = self.probe(hash, |id| self.states[id as usize] == state);
        if let Err(slot) = found
            && may_add(&state)
        {
            self.fill(slot, hash, self.states.len());
            self.states.push(state);
        }
    }

    /// Keeps the `items` whose states are not stored.
    ///
    /// This is `find` for each, in passes. Loads that wait for no branch overlap, so that the
    /// cache misses of many look-ups are paid for at once.
    pub fn retain_new<T>(&self, items: &mut Vec<T>, key: impl Fn(&T) -> (u64, &S)) {
        self.warm(items.iter().map(|item| key(item).0));
        let guesses = Vec::from_iter(items.iter().map(|item| self.guess(key(item).0)));
        // Copying a state brings it into the cache, which pays unless the copy allocates.
        if !std::mem::needs_drop::<S>() {
            guesses.iter().for_each(|&guess| _ = black_box(guess.clone()));
        }
        let mut kept = 0;
        for (place, guess) in guesses.into_iter().enumerate() {
            let (hash, state) = key(&items[place]);
            if state != guess && self.find(hash, state).is_none() {
                items.swap(kept, place);
                kept += 1;
            }
        }
        items.truncate(kept);
    }

    /// Changes nothing: it brings the buckets of these hashes into the cache.
    pub fn warm(&self, hashes: impl Iterator<Item = u64>) {
        black_box(hashes.fold(0, |all, hash| all | self.buckets[self.home(hash)].0[0]));
    }

    /// Some stored state, of which there must be one. If one has this hash, it is most likely that.
    #[inline(always)]
    fn guess(&self, hash: u64) -> &S {
        let slot = self.buckets[self.home(hash)].tagged(self.tag(hash), self.id_mask());
        let id = (slot & self.id_mask()) as usize;
        &self.states[id.wrapping_sub(1).min(self.states.len() - 1)]
    }

    fn id_mask(&self) -> u32 {
        (self.buckets.len() * SLOTS_A_BUCKET - 1) as u32
    }

    fn home(&self, hash: u64) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !self.id_mask()
    }

    /// The state that `is_it` accepts, or else the first empty slot: its bucket, and its place there.
    #[inline(always)]
    fn probe(&self, hash: u64, is_it: impl Fn(StateId) -> bool) -> Result<StateId, (usize, usize)> {
        let (mask, tag, mut place) = (self.id_mask(), self.tag(hash), self.home(hash));
        loop {
            let bucket = &self.buckets[place];
            let filled = bucket.filled();
            if bucket.tagged(tag, mask) != 0 {
                let tagged = bucket.0[..filled].iter().filter(|&slot| slot & !mask == tag);
                if let Some(id) = tagged.map(|slot| (slot & mask) - 1).find(|&id| is_it(id)) {
                    return Ok(id);
                }
            }
            if filled < SLOTS_A_BUCKET {
                return Err((place, filled));
            }
            place = (place + 1) & (self.buckets.len() - 1);
        }
    }

    #[inline(always)]
    fn fill(&mut self, (bucket, slot): (usize, usize), hash: u64, id: usize) {
        self.buckets[bucket].0[slot] = self.tag(hash) | (id as u32 + 1);
    }
}

/// Fast and unkeyed: states come from our own models, never from evidence.
#[inline]
pub fn hash(state: &impl Hash) -> u64 {
    let mut mixer = Mixer { sum: 0, factor: Mixer::ODD };
    state.hash(&mut mixer);
    mixer.finish()
}

/// Sums the words of a state, each times a factor of its own. No product waits for another, and
/// for a state of fixed size the compiler works the factors out.
struct Mixer {
    sum: u64,
    factor: u64,
}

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
            let word = u64::from_le_bytes(word);
            // A product would lose most of what the highest bits say.
            self.sum = self.sum.wrapping_add((word ^ word >> 32).wrapping_mul(self.factor));
            self.factor = self.factor.wrapping_mul(Self::ODD);
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        let wide = u128::from(self.sum) * u128::from(Self::ODD);
        wide as u64 ^ (wide >> 64) as u64
    }
}
