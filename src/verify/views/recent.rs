//! A map that forgets its oldest keys.

use std::hash::{BuildHasher, Hash, RandomState};

/// The latest `MOST` keys that were added. Which those are does not depend on their hashes, so
/// every run forgets the same ones.
pub struct Recent<K, V, const MOST: usize> {
    /// The key that was the nth to be added, from 1, stands at `(n - 1) % MOST`.
    ring: Vec<(K, V)>,
    /// One for each key. A search seldom needs more than these, and they are small enough for a cache.
    trails: Vec<Trail>,
    added: u64,
    /// For each bucket, the number of its latest key, or 0.
    buckets: Vec<u64>,
    hasher: RandomState,
}

#[derive(Clone, Copy)]
struct Trail {
    /// Part of the key's hash.
    tag: u16,
    /// How much earlier the previous key of its bucket was added, up to `MOST`.
    back: u16,
}

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        const { assert!(MOST <= u16::MAX as usize) };
        let (ring, trails, added, buckets, hasher) = Default::default();
        Self { ring, trails, added, buckets, hasher }
    }
}

impl<K: Hash + Eq, V: Default, const MOST: usize> Recent<K, V, MOST> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ring.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let (bucket, tag) = self.hash(key);
        self.find(key, tag, *self.buckets.get(bucket)?).map(|at| &self.ring[at].1)
    }

    /// The value of `key`, which starts as the default.
    pub fn entry(&mut self, key: K) -> &mut V {
        if self.buckets.is_empty() {
            self.buckets = vec![0; MOST];
        }
        let (bucket, tag) = self.hash(&key);
        let earlier = self.buckets[bucket];
        let at = self.find(&key, tag, earlier).unwrap_or_else(|| {
            self.added += 1;
            self.buckets[bucket] = self.added;
            let back = (self.added - earlier).min(MOST as u64) as u16;
            let (at, entry, trail) =
                (Self::at(self.added), (key, V::default()), Trail { tag, back });
            if at < self.ring.len() {
                (self.ring[at], self.trails[at]) = (entry, trail);
            } else {
                self.ring.push(entry);
                self.trails.push(trail);
            }
            at
        });
        &mut self.ring[at].1
    }

    /// The bucket and the tag of `key`.
    fn hash(&self, key: &K) -> (usize, u16) {
        let hash = self.hasher.hash_one(key);
        (hash as usize % MOST, (hash >> 48) as u16)
    }

    /// Goes back from the key with this `number`, until the keys are forgotten.
    fn find(&self, key: &K, tag: u16, mut number: u64) -> Option<usize> {
        while number > self.added.saturating_sub(MOST as u64) {
            let at = Self::at(number);
            if self.trails[at].tag == tag && self.ring[at].0 == *key {
                return Some(at);
            }
            number -= u64::from(self.trails[at].back);
        }
        None
    }

    fn at(number: u64) -> usize {
        ((number - 1) % MOST as u64) as usize
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::Recent;
    use crate::rng::Rng;

    #[test]
    fn it_holds_just_the_latest_keys() {
        let (mut rng, mut recent) = (Rng(9), Recent::<usize, usize, 8>::default());
        let mut plain = VecDeque::new();
        for step in 0..5000 {
            let key = rng.below(20);
            let known = plain.iter().position(|&(other, _)| other == key);
            assert_eq!(recent.get(&key), known.map(|at| &plain[at].1));
            *recent.entry(key) = step;
            match known {
                Some(at) => plain[at].1 = step,
                None => plain.push_back((key, step)),
            }
            plain.drain(..plain.len().saturating_sub(8));
        }
    }
}
