//! Finding an item that comes twice, in time linear in the number of items.

use std::collections::HashSet;
use std::hash::Hash;

/// Up to this many items, comparing all pairs is faster than hashing.
const FEW: usize = 32;

/// The first item that an earlier one equals.
pub fn first_repeat<T: Copy + Eq + Hash>(mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
    let count = items.clone().count();
    if count > FEW {
        let mut seen = HashSet::with_capacity(count);
        return items.find(|&item| !seen.insert(item));
    }
    let few: [Option<T>; FEW] = std::array::from_fn(|_| items.next());
    (1..count).find(|&at| few[..at].contains(&few[at])).and_then(|at| few[at])
}
