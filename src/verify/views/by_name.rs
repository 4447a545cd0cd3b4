//! Counts for each of the names that a log repeats, in bounded memory.

use std::sync::Arc;

use crate::collections::Table;
use crate::evidence::Slots;
use crate::id::{Id, Name};

const MOST_NAMES: usize = 256;

/// A row for each of the first names, and one for all others and for what has no name.
#[derive(Default)]
pub struct ByName<T> {
    named: Table<Id, T>,
    others: Option<T>,
    /// Records share their names, so an address mostly finds the row without hashing the text.
    rows: Slots<(Name, Option<usize>)>,
}

impl<T: Default> ByName<T> {
    #[inline]
    pub fn of(&mut self, name: Option<&Name>) -> &mut T {
        let named = &mut self.named;
        let row = name.and_then(|name| {
            let find = || {
                let has_row = named.rows().len() < MOST_NAMES || named.contains(name);
                (name.clone(), has_row.then(|| named.row(name)))
            };
            let address = Arc::as_ptr(name).addr() as u64;
            self.rows.get_or(address, |(known, _)| Arc::ptr_eq(known, name), find).1
        });
        match row {
            Some(row) => named.at_mut(row),
            None => self.others.get_or_insert_default(),
        }
    }

    /// In the order of the names, and the others last.
    pub fn rows(&self) -> Vec<(Option<String>, &T)> {
        let named = self.named.rows().iter().map(|(name, row)| (Some(name.text().into()), row));
        let mut rows: Vec<_> = named.collect();
        rows.sort_by(|(a, _), (b, _)| a.cmp(b));
        rows.extend(self.others.iter().map(|others| (None, others)));
        rows
    }
}
