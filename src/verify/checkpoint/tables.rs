//! The state as named tables of rows. One list of them serves both saving and loading.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::io;

use super::saved::{Loader, Saved, Saver, save_pair};
use crate::collections::{NumberSet, Table};
use crate::crypto::Digest;
use crate::id::Name;
use crate::input::InputDigest;
use crate::json::Value;
use crate::memory::reserve;
use crate::rules::continuity::Continuity;
use crate::rules::state::{ChainState, Fences, Joins, Limits, Number, Stream, Thresholds};
use crate::verify::places::{FileNames, Places};
use crate::verify::state::RunState;

/// The one table that holds the names of files. A checkpoint's digest leaves it out.
pub const TABLE_OF_NAMES: &str = "files";

/// Takes the row that has just been written to the saver.
pub type EndRow<'a> = &'a mut dyn FnMut(&mut Saver) -> io::Result<()>;

/// A piece of state that is saved as rows.
pub trait Part {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()>;
    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()>;

    /// Makes room for one more row, unless memory has run out.
    fn try_reserve(&mut self) -> bool {
        true
    }
}

pub type Parts<'a> = Vec<(&'static str, Box<dyn Part + 'a>)>;

macro_rules! parts {
    ($($name:literal: $part:expr,)+) => {
        vec![$(($name, Box::new($part) as Box<dyn Part>)),+]
    };
}

/// What belongs to no one stream or chain.
pub fn common_parts<'a>(state: &'a mut RunState, places: &'a mut Places) -> Parts<'a> {
    let RunState { inputs, next_indices, trace, joins, custody, migrated_requests } = state;
    let Joins { streams: _, chains: _, seals, debits, open_debits } = joins;
    let Continuity {
        ends,
        heads,
        successors,
        originals,
        audited_from,
        postures,
        first_posture,
        without_posture,
    } = custody;
    let Places { count, spans, files } = places;
    parts! {
        "inputs": inputs,
        "files": files,
        "places": One(count),
        "spans": List(spans),
        "next_indices": List(next_indices),
        "migrated_requests": One(migrated_requests),
        "traced_seals": &mut trace.seals,
        "seals": seals,
        "debits": debits,
        "open_debits": open_debits,
        "last_batches": ends,
        "heads": heads,
        "successors": successors,
        "originals": originals,
        "audited_from": audited_from,
        "postures": postures,
        "first_posture": One(first_posture),
        "without_posture": One(without_posture),
    }
}

pub fn stream_parts(stream: &mut Stream) -> Parts<'_> {
    let Stream { clock, thresholds, limits, grants, spent, in_flight, refusals } = stream;
    let Thresholds { loadings, loaded_last, first_decided_under, digests } = thresholds;
    parts! {
        "clock": One(clock),
        "loadings": One(loadings),
        "loaded_last": One(loaded_last),
        "first_decided_under": One(first_decided_under),
        "thresholds_digests": digests,
        "limits": AllLimits(limits),
        "grants": grants,
        "spent": spent,
        "in_flight": in_flight,
        "refusals": Proofs(refusals),
    }
}

pub fn chain_parts(state: &mut ChainState) -> Parts<'_> {
    let ChainState { stream, chain, fences, confirmed_epochs } = state;
    let Fences { ids, epochs, highest } = fences;
    parts! {
        "stream": One(stream),
        "chain": One(chain),
        "fence_ids": ids,
        "fence_epochs": epochs,
        "highest_epochs": highest,
        "confirmed_epochs": Epochs(confirmed_epochs),
    }
}

/// Writes each of `items` as a row.
fn save_each<T>(
    mut items: impl Iterator<Item = T>,
    (out, end_row): (&mut Saver, EndRow),
    save: impl Fn(T, &mut Saver),
) -> io::Result<()> {
    items.try_for_each(|item| {
        save(item, out);
        end_row(out)
    })
}

/// A plain value, which is one row.
struct One<'a, T>(&'a mut T);

impl<T: Saved> Part for One<'_, T> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        self.0.save(out);
        end_row(out)
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        T::load(row, loader).map(|value| *self.0 = value)
    }
}

struct List<'a, T>(&'a mut Vec<T>);

impl<T: Saved> Part for List<'_, T> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.0.iter(), (out, end_row), T::save)
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        T::load(row, loader).map(|item| self.0.push(item))
    }

    fn try_reserve(&mut self) -> bool {
        reserve(self.0, 1).is_ok()
    }
}

impl<K: Saved + Hash + Eq + Clone, V: Saved> Part for &mut Table<K, V> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.rows().iter(), (out, end_row), <(K, V)>::save)
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        <(K, V)>::load(row, loader).map(|(key, value)| _ = self.row_or(&key, || value))
    }

    fn try_reserve(&mut self) -> bool {
        Table::try_reserve(self, 1)
    }
}

impl<K: Saved + Ord, V: Saved> Part for &mut BTreeMap<K, V> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.iter(), (out, end_row), |(key, value), out| save_pair(key, value, out))
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        <(K, V)>::load(row, loader).map(|(key, value)| _ = self.insert(key, value))
    }
}

impl<T: Saved + Ord> Part for &mut BTreeSet<T> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.iter(), (out, end_row), T::save)
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        T::load(row, loader).map(|item| _ = self.insert(item))
    }
}

struct Proofs<'a>(&'a mut Table<Digest, ()>);

impl Part for Proofs<'_> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.0.rows().iter(), (out, end_row), |(proof, ()), out| proof.save(out))
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        Digest::load(row, loader).map(|proof| _ = self.0.row(&proof))
    }

    fn try_reserve(&mut self) -> bool {
        self.0.try_reserve(1)
    }
}

/// A row is an invariant, and then 0 with a floor or 1 with a `gamma`.
struct AllLimits<'a>(&'a mut BTreeMap<Name, Limits>);

impl Part for AllLimits<'_> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        let rows = self.0.iter().flat_map(|(invariant, Limits { floors, gammas })| {
            let floors = floors.iter().map(|&floor| (false, floor));
            floors.chain(gammas.iter().map(|&gamma| (true, gamma))).map(move |it| (invariant, it))
        });
        save_each(rows, (out, end_row), |(invariant, limit), out| save_pair(invariant, &limit, out))
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        let (invariant, (is_gamma, value)) = <(Name, (bool, Number))>::load(row, loader)?;
        let Limits { floors, gammas } = self.0.entry(invariant).or_default();
        if is_gamma { gammas } else { floors }.insert(value);
        Some(())
    }
}

/// A row is an invariant, and then the number of a word with its bits in hex.
struct Epochs<'a>(&'a mut BTreeMap<Name, NumberSet>);

impl Part for Epochs<'_> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        let rows = self.0.iter().flat_map(|(invariant, epochs)| {
            epochs.words.iter().map(move |(&at, bits)| (invariant, (at, format!("{bits:x}"))))
        });
        save_each(rows, (out, end_row), |(invariant, word), out| save_pair(invariant, &word, out))
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        let (invariant, (at, bits)) = <(Name, (u64, String))>::load(row, loader)?;
        let bits = u64::from_str_radix(&bits, 16).ok()?;
        self.0.entry(invariant).or_default().words.insert(at, bits);
        Some(())
    }
}

impl Part for &mut FileNames {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.paths(), (out, end_row), |path, out| path.save(out))
    }

    fn load_row(&mut self, row: Value, _: &mut Loader) -> Option<()> {
        row.as_str().map(|path| _ = self.add(path))
    }
}

/// A row is the digest and the length of an input.
impl Part for &mut Vec<InputDigest> {
    fn save_rows(&self, out: &mut Saver, end_row: EndRow) -> io::Result<()> {
        save_each(self.iter(), (out, end_row), |it, out| save_pair(&it.sha256, &it.bytes, out))
    }

    fn load_row(&mut self, row: Value, loader: &mut Loader) -> Option<()> {
        let (sha256, bytes) = Saved::load(row, loader)?;
        self.push(InputDigest { name: String::new(), sha256, bytes });
        Some(())
    }
}
