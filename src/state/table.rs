//! The map behind every join.
//!
//! `HashMap` would do, but it keeps its rows in its slots, so an empty slot costs a whole row and
//! growing holds two copies. Here the rows lie in the order in which they came, which also makes
//! a checkpoint deterministic. The hash is the standard library's, with a new key on each run.

use std::hash::{BuildHasher, Hash, RandomState};

pub struct Table<K, V> {
    rows: Vec<(K, V)>,
    /// Open addressing: a power of two of them, at most half in use.
    slots: Vec<Slot>,
    hasher: RandomState,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// The row's number plus 1, or 0 in an empty slot.
    row: u32,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { rows: Vec::new(), slots: Vec::new(), hasher: RandomState::new() }
    }
}

impl<K: Hash + Eq + Clone, V> Table<K, V> {
    pub fn rows(&self) -> &[(K, V)] {
        &self.rows
    }

    /// In the order of the rows.
    pub fn values_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.rows.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(key, self.hash(key)).map(|row| &self.rows[row].1)
    }

    pub fn contains(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    /// The value of `key`, which starts as the default.
    #[inline]
    pub fn entry(&mut self, key: &K) -> &mut V
    where
        V: Default,
    {
        let row = self.row(key);
        &mut self.rows[row].1
    }

    /// The place of `key` in [`Self::rows`], where it is added if it is new.
    #[inline]
    pub fn row(&mut self, key: &K) -> usize
    where
        V: Default,
    {
        let hash = self.hash(key);
        self.find(key, hash).unwrap_or_else(|| {
            self.rows.push((key.clone(), V::default()));
            if self.rows.len() * 2 > self.slots.len() {
                let more = vec![Slot::default(); (self.slots.len() * 2).max(8)];
                let used = std::mem::replace(&mut self.slots, more).into_iter();
                used.filter(|slot| slot.row != 0).for_each(|slot| self.place(slot));
            }
            let row = u32::try_from(self.rows.len()).expect("memory runs out long before");
            self.place(Slot { hash, row });
            self.rows.len() - 1
        })
    }

    /// Brings the slots of `keys` into the cache. Waiting for many at once is much faster than
    /// waiting for each in turn, and it changes nothing.
    pub fn prefetch<'a>(&self, keys: impl Iterator<Item = &'a K>)
    where
        K: 'a,
    {
        let last = self.slots.len().wrapping_sub(1);
        let places: Vec<_> = keys.map(|key| self.hash(key) as usize & last).collect();
        let slots = places.into_iter().filter_map(|at| self.slots.get(at));
        std::hint::black_box(slots.fold(0, |any, slot| any | slot.row));
    }

    fn hash(&self, key: &K) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    #[inline]
    fn find(&self, key: &K, hash: u32) -> Option<usize> {
        let last = self.slots.len().checked_sub(1)?;
        let mut at = hash as usize & last;
        loop {
            let slot = self.slots[at];
            let row = (slot.row as usize).checked_sub(1)?;
            if slot.hash == hash && self.rows[row].0 == *key {
                return Some(row);
            }
            at = (at + 1) & last;
        }
    }

    fn place(&mut self, slot: Slot) {
        let last = self.slots.len() - 1;
        let mut at = slot.hash as usize & last;
        while self.slots[at].row != 0 {
            at = (at + 1) & last;
        }
        self.slots[at] = slot;
    }
}
