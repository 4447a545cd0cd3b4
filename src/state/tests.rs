use std::collections::HashMap;

use super::*;
use crate::rng::Rng;

#[test]
fn an_id_keeps_its_whole_string() {
    let mut texts: Vec<_> =
        (0..70).flat_map(|length| ["a", "A", "\0"].map(|unit| unit.repeat(length))).collect();
    texts.extend(["a".repeat(63) + "b", "é".repeat(19), "é".repeat(32)]);
    for a in &texts {
        assert_eq!((Id::new(a).text(), Id::new(a).is_empty()), (a.into(), a.is_empty()));
        texts.iter().for_each(|b| assert_eq!(Id::new(a) == Id::new(b), a == b));
    }
}

#[test]
fn a_table_agrees_with_the_standard_map_and_keeps_its_order() {
    let (mut rng, mut table, mut map, mut order) =
        (Rng(7), Table::default(), HashMap::new(), Vec::new());
    // Enough keys that some share their 32 bits of hash.
    for _ in 0..300_000 {
        let key = rng.below(1 << 20);
        assert_eq!(table.get(&key), map.get(&key));
        order.extend((!table.contains(&key)).then_some(key));
        *table.entry(&key) += 1;
        *map.entry(key).or_insert(0) += 1;
    }
    assert!(table.rows().iter().map(|(key, _)| *key).eq(order));
}
