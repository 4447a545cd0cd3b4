//! A set of numbers that lie close together, as epochs do, at about a bit for each.

use std::collections::BTreeMap;

/// Bit `n % 64` of the word at `n / 64` says whether `n` is in the set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NumberSet {
    pub words: BTreeMap<u64, u64>,
}

impl NumberSet {
    /// Adds `number`, and says whether it is new.
    pub fn insert(&mut self, number: u64) -> bool {
        let (word, bit) = (self.words.entry(number / 64).or_default(), 1 << (number % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}
