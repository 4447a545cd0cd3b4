//! A map that forgets its oldest keys.

use std::hash::{BuildHasher, Hash, RandomState};

/// The latest `MOST` keys that were added. Which those are does not depend on their hashes, so
/// every run forgets the same ones.
pub struct Recent<K, V, const MOST: usize> {
    /// The key that was the nth to be added, from 1, stands at `(n - 1) % MOST`.
    ring: Vec<RecentEntry<K, V>>,
    added: u64,
    /// For each bucket, the number of its latest key, or 0.
    buckets: Vec<u64>,
    hasher: RandomState,
}

struct RecentEntry<K, V> {
    key: K,
    value: V,
    /// The number of the key that came before it in its bucket.
    earlier: u64,
}

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self { ring: Vec::new(), added: 0, buckets: Vec::new(), hasher: RandomState::new() }
    }
}

impl<K: Hash + Eq, V: Default, const MOST: usize> Recent<K, V, MOST> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ring.is_empty()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let latest = *self.buckets.get(self.bucket_of(key))?;
        self.find(key, latest).map(|at| &self.ring[at].value)
    }

    /// The value of `key`, which starts as the default.
    pub fn entry(&mut self, key: K) -> &mut V {
        self.buckets.resize(2 * MOST, 0);
        let bucket = self.bucket_of(&key);
        let earlier = self.buckets[bucket];
        let at = self.find(&key, earlier).unwrap_or_else(|| {
            self.added += 1;
            self.buckets[bucket] = self.added;
            let (at, entry) =
                (Self::at(self.added), RecentEntry { key, value: V::default(), earlier });
            if at < self.ring.len() {
                self.ring[at] = entry
            } else {
                self.ring.push(entry)
            }
            at
        });
        &mut self.ring[at].value
    }

    fn bucket_of(&self, key: &K) -> usize {
        self.hasher.hash_one(key) as usize % (2 * MOST)
    }

    /// Goes back from the key with this `number`, until the keys are forgotten.
    fn find(&self, key: &K, mut number: u64) -> Option<usize> {
        while number > self.added.saturating_sub(MOST as u64) {
            let at = Self::at(number);
            if self.ring[at].key == *key {
                return Some(at);
            }
            number = self.ring[at].earlier;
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
