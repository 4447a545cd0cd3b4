//! SPEC.md, "The order of files": those of a stream are read in the order of their records.
//!
//! A shell sorts `log10` before `log2`. The order only saves an honest log from findings: every
//! file is read, and held to every rule, wherever it ends up.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::crypto::Digest;
use crate::evidence::{RecordReader, is_chain_record};
use crate::fault::Breaches;
use crate::id::Id;
use crate::input::{Entry, Input, Log};

/// Files that start with these many equal bytes are written in the same form.
const HEAD: u64 = 512;

/// A regular file, and what its first record says.
struct FileStart {
    path: PathBuf,
    length: u64,
    chain_id: Id,
    sequence: u64,
    /// The head of the chain that it is bound to.
    bound_to: Option<Digest>,
}

/// Sorts the regular files that start with a record. Other inputs keep their places.
pub fn put_in_order(inputs: &mut [Input], threads: usize) {
    if inputs.len() < 2 {
        return;
    }
    let (mut slots, mut chains, mut rows) = (Vec::new(), Vec::<Vec<_>>::new(), BTreeMap::new());
    let mut reader = RecordReader::default();
    for (slot, input) in inputs.iter().enumerate() {
        let Input::Path(path) = input else { continue };
        let Some(opening) = FileStart::of(path, &mut reader) else { continue };
        let row = *rows.entry(opening.chain_id.clone()).or_insert(chains.len());
        chains.resize_with(chains.len().max(row + 1), Vec::new);
        chains[row].push(opening);
        slots.push(slot);
    }
    for files in &mut chains {
        files.sort_by_key(|file| (file.sequence, file.length));
        for tie in files.chunk_by_mut(|a, b| a.sequence == b.sequence) {
            // Between two forms, the length in bytes does not say which file has fewer records.
            if tie.windows(2).any(|pair| head(&pair[0].path) != head(&pair[1].path)) {
                tie.sort_by_cached_key(|file| survey(&file.path, &BTreeSet::new(), threads).0);
            }
        }
    }
    let files = in_succession(&chains, threads).into_iter().flat_map(|row| &chains[row]);
    for (slot, file) in slots.into_iter().zip(files) {
        inputs[slot] = Input::path(&file.path);
    }
}

impl FileStart {
    /// A file that cannot be read has none. The run says why when it gets there.
    fn of(path: &Path, reader: &mut RecordReader) -> Option<Self> {
        let length = path.metadata().ok().filter(|file| file.is_file())?.len();
        let read = |entry: &Entry| {
            let record = entry.value.as_object().filter(|_| is_chain_record(entry))?;
            Some(reader.read(record, &mut Breaches::default()).link)
        };
        let link = Log::new(vec![Input::path(path)]).first_entry(read).ok()???;
        Some(Self {
            path: path.into(),
            length,
            chain_id: link.chain_id?,
            sequence: link.sequence?,
            bound_to: link.binding.and_then(|binding| binding.head_hash?.as_digest()),
        })
    }
}

/// The rows of `chains` as they were given, but with each bound one after its predecessor.
fn in_succession(chains: &[Vec<FileStart>], threads: usize) -> Vec<usize> {
    let sought: BTreeSet<_> = chains.iter().filter_map(|files| files[0].bound_to).collect();
    let mut holders = BTreeMap::new();
    if chains.len() > 1 && !sought.is_empty() {
        for (row, files) in chains.iter().enumerate() {
            let found = files.iter().flat_map(|file| survey(&file.path, &sought, threads).1);
            holders.extend(found.map(|hash| (hash, row)));
        }
    }
    after_predecessors(Vec::from_iter(0..chains.len()), |row| {
        chains[row][0].bound_to.and_then(|head| holders.get(&head).copied())
    })
}

/// `rows` has each number below its length. They keep that order, but each follows its `predecessor`.
pub fn after_predecessors(
    rows: Vec<usize>,
    predecessor: impl Fn(usize) -> Option<usize>,
) -> Vec<usize> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; rows.len()]);
    for row in rows {
        let (start, mut next) = (order.len(), Some(row));
        while let Some(row) = next.filter(|&row| !is_placed[row]) {
            is_placed[row] = true;
            order.push(row);
            next = predecessor(row);
        }
        order[start..].reverse();
    }
    order
}

/// How many entries a file has, and which of the `sought` record hashes.
fn survey(path: &Path, sought: &BTreeSet<Digest>, threads: usize) -> (usize, BTreeSet<Digest>) {
    let (mut count, mut found) = (0, BTreeSet::new());
    let examine = |entry: &Entry, (): &mut (), hashes: &mut Vec<Option<Digest>>| {
        let hash = entry.value.get("record_hash").and_then(|hash| Digest::from_hex(hash.as_str()?));
        hashes.push(hash.filter(|hash| sought.contains(hash)));
        Ok(())
    };
    _ = Log::new(vec![Input::path(path)]).check(threads, examine, |hashes, _, _| {
        count += hashes.len();
        found.extend(hashes.iter().flatten());
        Ok(())
    });
    (count, found)
}

fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    _ = File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head));
    head
}

/// The order of two paths in which a run of digits counts as a number: `log2` before `log10`.
pub fn by_name(a: &Path, b: &Path) -> Ordering {
    fn pieces(path: &Path) -> impl Iterator<Item = (usize, &[u8])> {
        let bytes = path.as_os_str().as_encoded_bytes();
        bytes.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| {
            let zeros = piece.iter().take_while(|&&byte| byte == b'0').count();
            let digits = if piece[0].is_ascii_digit() { 1 + piece.len() - zeros } else { 0 };
            (digits, &piece[zeros..])
        })
    }
    pieces(a).cmp(pieces(b)).then_with(|| a.cmp(b))
}
