//! The bytes of one file, each read and hashed once.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::time::SystemTime;

use crate::crypto::{Digest, Sha256};

/// A regular file's length and time of change.
type Stamp = Option<(u64, Option<SystemTime>)>;

pub struct Source<'a> {
    supply: Supply<'a>,
    /// Read and hashed, but put back.
    unused: VecDeque<u8>,
    hash: Sha256,
    length: u64,
    is_at_end: bool,
}

enum Supply<'a> {
    File(File, Stamp),
    Other(Box<dyn Read + Send + 'a>),
}

impl<'a> Source<'a> {
    pub fn file(file: File) -> Self {
        let stamp = stamp(&file);
        Self::new(Supply::File(file, stamp))
    }

    pub fn other(reader: Box<dyn Read + Send + 'a>) -> Self {
        Self::new(Supply::Other(reader))
    }

    fn new(supply: Supply<'a>) -> Self {
        Self { supply, unused: VecDeque::new(), hash: Sha256::new(), length: 0, is_at_end: false }
    }

    /// Whether nothing more will come.
    pub fn is_empty(&self) -> bool {
        self.is_at_end && self.unused.is_empty()
    }

    /// How many bytes have been read.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Of the bytes that have been read.
    pub fn digest(&self) -> Digest {
        self.hash.clone().finish()
    }

    /// Appends `wanted` bytes, or fewer at the end.
    pub(super) fn fill(&mut self, bytes: &mut Vec<u8>, wanted: usize) -> io::Result<()> {
        bytes.reserve(wanted);
        let wanted = wanted - (&mut self.unused).take(wanted as u64).read_to_end(bytes)?;
        if self.is_at_end {
            return Ok(());
        }
        let got = match &mut self.supply {
            Supply::File(file, _) => file.take(wanted as u64).read_to_end(bytes)?,
            Supply::Other(reader) => reader.take(wanted as u64).read_to_end(bytes)?,
        };
        self.hash.update(&bytes[bytes.len() - got..]);
        self.length += got as u64;
        self.is_at_end = got < wanted;
        match &self.supply {
            // The digest would name bytes that the file no longer holds, or never held at once.
            Supply::File(file, before) if self.is_at_end && stamp(file) != *before => {
                Err(io::Error::other("the file changed while it was read; check a copy"))
            }
            _ => Ok(()),
        }
    }

    /// Has the next [`Self::fill`] start with `bytes`.
    pub(super) fn put_back(&mut self, bytes: &[u8]) {
        self.unused.extend(bytes);
        self.unused.rotate_right(bytes.len());
    }
}

fn stamp(file: &File) -> Stamp {
    let facts = file.metadata().ok().filter(|facts| facts.is_file())?;
    Some((facts.len(), facts.modified().ok()))
}
