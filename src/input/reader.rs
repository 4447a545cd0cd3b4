//! One file, cut into chunks of whole entries, within the limits.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::chunk::Chunk;
use super::framing::{Framer, Framing, Position};
use super::origin::Origin;
use super::packaging::Packaging;
use super::source::Source;
use super::whole::MAX_ENTRY;
use crate::crypto::Sha256;
use crate::json::without_mark;
use crate::verdict::Error;

/// Small enough to stay in a core's cache from reading to checking.
pub(super) const READ_SIZE: usize = 128 << 10;

pub struct Reader<'a> {
    source: Source<'a>,
    /// Read, but left over from the last chunk.
    unframed: VecDeque<u8>,
    origin: Arc<Origin>,
    framer: Framer,
    entries: usize,
}

impl<'a> Reader<'a> {
    pub fn open(path: &Path, framing: Framing) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| Error::unreadable(path.display(), error))?;
        Ok(Self::new(path.to_string_lossy().into(), Source::file(file), framing))
    }

    pub(super) fn new(name: String, source: Source<'a>, framing: Framing) -> Self {
        let (origin, framer) = (Arc::new(Origin::new(name)), Framer::new(framing));
        Self { source, unframed: VecDeque::new(), origin, framer, entries: 0 }
    }

    /// Whether the last chunk has been given.
    pub fn is_done(&self) -> bool {
        self.source.is_at_end() && self.unframed.is_empty()
    }

    /// How many bytes have been read.
    pub fn length(&self) -> u64 {
        self.source.length()
    }

    /// That of the file, once a chunk has been read.
    pub fn packaging(&self) -> Option<Packaging> {
        self.origin.packaging()
    }

    /// Fills `chunk` with the next entries. On an error it holds those before the fault.
    pub fn read(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        chunk.clear();
        chunk.hash_so_far = (self.length() == 0).then(Sha256::new);
        let outcome = self.read_entries(chunk);
        self.entries += chunk.len();
        chunk.origin = self.origin.clone();
        chunk.framing = self.framer.framing;
        chunk.is_alone = self.is_done() && self.entries == 1;
        outcome
    }

    fn read_entries(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        let is_first = self.length() == 0;
        self.fill(chunk, 0, READ_SIZE)?;
        let mut at = 0;
        if is_first {
            Arc::make_mut(&mut self.origin).set_head(&chunk.bytes);
            at = chunk.bytes.len() - without_mark(&chunk.bytes).len();
        }
        loop {
            self.frame(chunk, &mut at)?;
            // The first entry is held back until there is a second, or it is known to be alone.
            let is_enough = if is_first { chunk.len() >= 2 } else { at > 0 };
            if is_enough || self.is_done() {
                break;
            }
            let unfinished = chunk.bytes.len() - at;
            if unfinished > MAX_ENTRY {
                return Err(self.too_long(self.framer.position, &chunk.bytes[at..]));
            }
            at = chunk.drop_space_before(at);
            // Doubling keeps the work linear, though an unfinished entry is scanned again.
            let wanted = unfinished.min(MAX_ENTRY - unfinished).max(READ_SIZE);
            self.fill(chunk, chunk.bytes.len(), wanted)?;
        }
        self.unframed.extend(&chunk.bytes[at..]);
        self.unframed.rotate_right(chunk.bytes.len() - at);
        Ok(())
    }

    /// Puts up to `wanted` bytes into the chunk from `start` on.
    fn fill(&mut self, chunk: &mut Chunk, start: usize, wanted: usize) -> Result<(), Error> {
        let (left_over, before) = (self.unframed.len().min(wanted), self.length());
        let mut fill = || -> io::Result<()> {
            self.source.fill(&mut chunk.bytes, start + left_over, wanted - left_over)?;
            self.unframed.read_exact(&mut chunk.bytes[start..start + left_over])
        };
        fill().map_err(|error| self.origin.failure(self.framer.position.line, error))?;
        chunk.unhashed += (self.length() - before) as usize;
        Ok(())
    }

    fn frame(&mut self, chunk: &mut Chunk, at: &mut usize) -> Result<(), Error> {
        let framed = self.framer.frame(&chunk.bytes, at, self.is_done(), &mut chunk.spans);
        if let Some(long) = chunk.spans.iter().position(|span| span.range.len() > MAX_ENTRY) {
            let span = &chunk.spans[long];
            let error = self.too_long(span.start, &chunk.bytes[span.range.clone()]);
            chunk.spans.truncate(long);
            return Err(error);
        }
        framed.map_err(|flaw| self.origin.unframed(self.framer.position, &chunk.bytes[*at..], flaw))
    }

    fn too_long(&self, start: Position, text: &[u8]) -> Error {
        self.origin.too_long(start.line, text, MAX_ENTRY)
    }
}
