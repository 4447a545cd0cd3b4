//! One file, cut into chunks of whole entries, within the limits.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::chunk::{Chunk, Origin};
use super::framing::{Framer, Framing, Position};
use super::packaging::{HEAD_LENGTH, Packaging};
use super::source::Source;
use super::whole::MAX_ENTRY;
use super::{hint, redis};
use crate::json::{self, Fault};
use crate::verdict::Error;

/// Small enough to stay in a core's cache from reading to checking.
pub(super) const READ_SIZE: usize = 256 << 10;

pub struct Reader<'a> {
    pub source: Source<'a>,
    origin: Arc<Origin>,
    framer: Framer,
    entries: usize,
}

impl<'a> Reader<'a> {
    pub fn open(path: &Path, framing: Framing) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| Error::unreadable(path.display(), error))?;
        Ok(Self::new(path.display().to_string(), Source::file(file), framing))
    }

    pub(super) fn new(name: String, source: Source<'a>, framing: Framing) -> Self {
        let origin = Arc::new(Origin { name, head: Vec::new() });
        Self { source, origin, framer: Framer::new(framing), entries: 0 }
    }

    /// That of the file, once a chunk has been read.
    pub fn packaging(&self) -> Option<Packaging> {
        Packaging::of(&self.origin.head)
    }

    /// Fills `chunk` with the next entries. On an error it holds those before the fault.
    pub fn read(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        chunk.spans.clear();
        chunk.bytes.clear();
        let outcome = self.read_entries(chunk);
        self.entries += chunk.len();
        chunk.origin = self.origin.clone();
        chunk.framing = self.framer.framing;
        chunk.is_alone = self.source.is_empty() && self.entries == 1;
        outcome
    }

    fn read_entries(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        let mut at = 0;
        // An entry is held back until there is a second, or it is known to be the only one.
        while chunk.len() < 2 && !self.source.is_empty() {
            let unfinished = chunk.bytes.len() - at;
            if unfinished > MAX_ENTRY {
                return Err(self.too_long(self.framer.position, &chunk.bytes[at..]));
            }
            let kept = chunk.spans.last().map_or(0, |span| span.range.end);
            chunk.bytes.drain(kept..at); // White space may be endless.
            at = kept;
            // Doubling keeps the work linear, though an unfinished entry is scanned again.
            self.fill(&mut chunk.bytes, READ_SIZE.max(unfinished))?;

            let framed =
                self.framer.frame(&chunk.bytes, &mut at, self.source.is_empty(), &mut chunk.spans);
            if let Some(long) = chunk.spans.iter().position(|span| span.range.len() > MAX_ENTRY) {
                let span = &chunk.spans[long];
                let error = self.too_long(span.start, &chunk.bytes[span.range.clone()]);
                chunk.spans.truncate(long);
                return Err(error);
            }
            framed.map_err(|fault| self.unframed(fault, &chunk.bytes[at..]))?;
        }
        self.source.put_back(&chunk.bytes[at..]);
        Ok(())
    }

    fn fill(&mut self, bytes: &mut Vec<u8>, wanted: usize) -> Result<(), Error> {
        let is_first = self.source.length() == 0;
        self.source.fill(bytes, wanted).map_err(|error| {
            Error::unreadable_at(&self.origin.name, self.framer.position.line, None, error)
        })?;
        if is_first {
            Arc::make_mut(&mut self.origin).head =
                bytes.iter().copied().take(HEAD_LENGTH).collect();
            bytes.drain(..bytes.len() - json::without_mark(bytes).len());
        }
        Ok(())
    }

    fn unframed(&self, fault: Fault, rest: &[u8]) -> Error {
        let error = json::Error { fault, offset: 0, line: 1, column: 1 };
        self.origin.error(self.framer.position, rest, &error)
    }

    fn too_long(&self, start: Position, text: &[u8]) -> Error {
        let cause =
            hint::of_file(&self.origin.head).or_else(|| redis::xread(text)).unwrap_or_else(|| {
                format!(
                    "the entry that starts here is longer than the limit of {} MiB",
                    MAX_ENTRY >> 20
                )
            });
        Error::unreadable_at(&self.origin.name, start.line, None, cause)
    }
}
