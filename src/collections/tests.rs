use std::collections::{HashMap, HashSet};

use super::*;
use crate::rng::Rng;

#[test]
fn a_table_agrees_with_the_standard_map_and_keeps_its_order() {
    let (mut rng, mut table, mut map, mut order) =
        (Rng(7), Table::default(), HashMap::new(), Vec::new());
    // There are enough keys that some share their tags.
    for _ in 0..300_000 {
        let key = rng.below(1 << 20);
        assert!(key % 1000 > 0 || table.try_reserve(rng.below(5000)));
        assert_eq!(table.get(&key), map.get(&key));
        order.extend((!table.contains(&key)).then_some(key));
        *table.entry(&key) += 1;
        *map.entry(key).or_insert(0) += 1;
    }
    assert!(table.rows().iter().map(|(key, _)| *key).eq(order));
}

#[test]
fn a_table_refuses_more_rows_than_it_can_number() {
    assert!(!Table::<u8, ()>::default().try_reserve(1 << 31));
}

#[test]
fn a_number_set_agrees_with_the_standard_set() {
    let (mut rng, mut numbers, mut set) = (Rng(3), NumberSet::default(), HashSet::new());
    for _ in 0..2000 {
        let number = rng.below(1500) as u64;
        assert_eq!(numbers.insert(number), set.insert(number));
    }
}
