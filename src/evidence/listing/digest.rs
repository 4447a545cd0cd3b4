//! The digest of an archive (SPEC.md, "The folder").

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;

use super::{Batch, Listing, Suffix};
use crate::crypto::{Digest, Sha256};

/// It hashes the files as `sha256sum` lists them, though they are read in another order.
///
/// Both orders go by days, so about one day's files are waiting at a time.
pub struct ArchiveDigest<'a> {
    listing: &'a Listing,
    /// In the order of their paths.
    files: Vec<(&'a Batch, Suffix)>,
    /// How many of them have been hashed.
    done: usize,
    /// By their places in `files`, those that were read before their turn.
    waiting: BTreeMap<usize, Digest>,
    /// The first batches of streams that begin after a period, where they are a finding.
    unproven: BTreeSet<String>,
    hash: Sha256,
    line: String,
}

impl<'a> ArchiveDigest<'a> {
    /// Each file of `batches` is then to be added, once.
    pub fn new(listing: &'a Listing, batches: impl Iterator<Item = &'a Batch>) -> Self {
        let files_of = |batch: &'a Batch| {
            Suffix::ALL.into_iter().filter(|&it| batch.has(it)).map(move |it| (batch, it))
        };
        let mut files = Vec::from_iter(batches.flat_map(files_of));
        files.sort_unstable_by(|&a, &b| Batch::path_order(a, b));
        let (waiting, hash, line) = (BTreeMap::new(), Sha256::new(), String::new());
        Self { listing, files, done: 0, waiting, unproven: BTreeSet::new(), hash, line }
    }

    pub fn add(&mut self, batch: &Batch, suffix: Suffix, digest: Digest) {
        let at = self.files.partition_point(|&it| Batch::path_order(it, (batch, suffix)).is_lt());
        self.waiting.insert(at, digest);
        while let Some(digest) = self.waiting.remove(&self.done) {
            let (batch, suffix) = self.files[self.done];
            self.line.clear();
            _ = writeln!(self.line, "{digest}  {}", batch.path_below_root(suffix));
            self.hash.update(self.line.as_bytes());
            self.done += 1;
        }
    }

    pub fn add_unproven(&mut self, batch: &Batch) {
        self.unproven.insert(batch.path_below_root(Suffix::Data));
    }

    /// After the files come the names of those left unchecked.
    pub fn finish(mut self) -> Digest {
        assert_eq!(self.done, self.files.len(), "every file was read");
        let Listing { strays, misplaced, .. } = self.listing;
        for (kind, files) in [("stray", strays), ("misplaced", misplaced)] {
            for file in files {
                // No name holds a NUL, so one name cannot pass for two.
                self.hash.update(format!("{kind}  {}\0", file.from_root).as_bytes());
            }
        }
        for path in &self.unproven {
            self.hash.update(format!("unproven  {path}\0").as_bytes());
        }
        self.hash.finish()
    }
}
