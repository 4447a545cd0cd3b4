//! The map for what is kept of every request, for ever.
//!
//! `HashMap` keeps its rows in its slots, so an empty slot costs a whole row and growing holds two
//! copies. Here the rows lie in the order in which they came, which also makes a checkpoint
//! deterministic, and a slot takes four bytes. Keys are compared whole. The hash is the standard
//! library's, with a new key on each run, so that a log cannot choose its collisions.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};

/// Up to this many rows, looking at each is faster than hashing, and there are no slots.
const FEW: usize = 16;
/// With more, the slots would need a 32nd bit for the row.
const MOST_ROWS: usize = 3 << 29;

#[derive(Clone, Debug)]
pub struct Table<K, V> {
    rows: Vec<(K, V)>,
    /// Open addressing: a power of two of them, at most three quarters in use. The low bits of a
    /// slot hold its row's number plus 1. The rest hold a tag from the key's hash, which spares
    /// most looks at other rows. An empty slot is 0.
    slots: Vec<u32>,
    hasher: RandomState,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { rows: Vec::new(), slots: Vec::new(), hasher: RandomState::new() }
    }
}

/// Of several values with one key, the last counts.
impl<K: Hash + Eq + Clone, V: Default> FromIterator<(K, V)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(rows: I) -> Self {
        let mut table = Self { rows: Vec::with_capacity(FEW), ..Self::default() };
        rows.into_iter().for_each(|(key, value)| *table.entry(&key) = value);
        table
    }
}

impl<K, V> Table<K, V> {
    pub fn rows(&self) -> &[(K, V)] {
        &self.rows
    }

    /// The value in the row that [`Self::row`] gave.
    pub fn at_mut(&mut self, row: usize) -> &mut V {
        &mut self.rows[row].1
    }

    /// In the order of the rows.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.rows.iter_mut().map(|(key, value)| (&*key, value))
    }
}

impl<K: Hash + Eq + Clone, V> Table<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(key).ok().map(|row| &self.rows[row].1)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.find(key).ok().map(|row| &mut self.rows[row].1)
    }

    pub fn contains(&self, key: &K) -> bool {
        self.find(key).is_ok()
    }

    /// The value of `key`, which starts as the default.
    #[inline]
    pub fn entry(&mut self, key: &K) -> &mut V
    where
        V: Default,
    {
        self.entry_or(key, V::default)
    }

    /// The value of `key`, which `new` makes if there is none.
    #[inline]
    pub fn entry_or(&mut self, key: &K, new: impl FnOnce() -> V) -> &mut V {
        let row = self.row_or(key, new);
        self.at_mut(row)
    }

    /// The place of `key` in [`Self::rows`], where it is added if it is new.
    pub fn row(&mut self, key: &K) -> usize
    where
        V: Default,
    {
        self.row_or(key, V::default)
    }

    #[inline]
    pub fn row_or(&mut self, key: &K, new: impl FnOnce() -> V) -> usize {
        let hash = match self.find(key) {
            Ok(row) => return row,
            Err(hash) => hash,
        };
        let row = self.rows.len();
        self.rows.push((key.clone(), new()));
        if self.rows.len() > self.room() {
            self.index(vec![0; slots_for(self.rows.len())]);
        } else if !self.slots.is_empty() {
            place(&mut self.slots, hash, row);
        }
        row
    }

    /// Makes sure that `more` keys can be added with no allocation, unless memory has run out.
    #[must_use]
    pub fn try_reserve(&mut self, more: usize) -> bool {
        let wanted = self.rows.len() + more;
        // Growing by an eighth leaves little address space unused.
        let is_short = wanted > self.rows.capacity();
        if wanted > MOST_ROWS || is_short && self.rows.try_reserve_exact(more + wanted / 8).is_err()
        {
            return false;
        }
        if wanted > self.room() {
            let mut slots = Vec::new();
            if slots.try_reserve_exact(slots_for(wanted)).is_err() {
                return false;
            }
            self.slots = Vec::new();
            slots.resize(slots_for(wanted), 0);
            self.index(slots);
        }
        true
    }

    /// Brings the slots of `keys` into the cache. Waiting for many at once is much faster than
    /// waiting for each in turn, and it changes nothing.
    pub fn prefetch<'a>(&self, keys: impl Iterator<Item = &'a K>)
    where
        K: 'a,
    {
        let hashes: Vec<_> = keys.map(|key| self.hasher.hash_one(key)).collect();
        let last = self.slots.len().wrapping_sub(1);
        let slots = hashes.into_iter().filter_map(|hash| self.slots.get(hash as usize & last));
        std::hint::black_box(slots.fold(0, |any, slot| any | slot));
    }

    /// How many rows the slots can serve.
    fn room(&self) -> usize {
        FEW.max(self.slots.len() / 4 * 3)
    }

    /// The row of `key`, or else its hash if there are slots.
    #[inline]
    fn find(&self, key: &K) -> Result<usize, u64> {
        if self.slots.is_empty() {
            return self.rows.iter().position(|(other, _)| other == key).ok_or(0);
        }
        let (hash, last) = (self.hasher.hash_one(key), self.slots.len() - 1);
        let mut at = hash as usize & last;
        while self.slots[at] != 0 {
            let slot = self.slots[at] as usize;
            let row = (slot & last) - 1;
            if slot & !last == tag(hash, last) && self.rows[row].0 == *key {
                return Ok(row);
            }
            at = (at + 1) & last;
        }
        Err(hash)
    }

    /// Enters every row in `slots`, which are empty.
    fn index(&mut self, slots: Vec<u32>) {
        const AT_ONCE: usize = 64;
        self.slots = slots;
        // Hashing apart from placing lets the processor wait for many slots at once.
        for (block, rows) in self.rows.chunks(AT_ONCE).enumerate() {
            let mut hashes = [0; AT_ONCE];
            for (hash, (key, _)) in hashes.iter_mut().zip(rows) {
                *hash = self.hasher.hash_one(key);
            }
            for (offset, &hash) in hashes[..rows.len()].iter().enumerate() {
                place(&mut self.slots, hash, block * AT_ONCE + offset);
            }
        }
    }
}

fn slots_for(rows: usize) -> usize {
    (rows.div_ceil(3) * 4).next_power_of_two()
}

fn tag(hash: u64, last_slot: usize) -> usize {
    (hash >> 32) as usize & !last_slot
}

fn place(slots: &mut [u32], hash: u64, row: usize) {
    let last = slots.len() - 1;
    let mut at = hash as usize & last;
    while slots[at] != 0 {
        at = (at + 1) & last;
    }
    slots[at] = (tag(hash, last) | (row + 1)) as u32;
}

/// Two tables are equal if they have the same rows in the same order.
impl<K: PartialEq, V: PartialEq> PartialEq for Table<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows
    }
}

impl<K: Eq, V: Eq> Eq for Table<K, V> {}

impl<K: Hash, V: Hash> Hash for Table<K, V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.rows.hash(hasher);
    }
}
