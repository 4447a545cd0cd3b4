//! One file, read once from start to end: each byte is hashed, and framed into chunks.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::chunk::{Chunk, Origin};
use super::framing::{Framer, Framing, Position};
use super::hint;
use super::whole::MAX_ENTRY;
use crate::crypto::{Digest, Sha256};
use crate::json::{self, Fault};
use crate::verdict::Error;

/// Small enough to stay in a core's cache from reading to checking.
const READ_SIZE: usize = 256 << 10;

/// A regular file's length and time of change.
type Stamp = Option<(u64, Option<SystemTime>)>;

pub struct Reader<'a> {
    source: Source<'a>,
    origin: Arc<Origin>,
    framer: Framer,
    /// The start of an entry whose end has not been read.
    unfinished: Vec<u8>,
    hash: Sha256,
    length: u64,
    entries: usize,
    is_done: bool,
}

enum Source<'a> {
    File(File, Stamp),
    Other(Box<dyn Read + Send + 'a>),
}

impl<'a> Reader<'a> {
    pub fn open(path: &Path, framing: Framing) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| Error::unreadable(path.display(), error))?;
        let stamp = stamp(&file);
        Ok(Self::of(path.display().to_string(), Source::File(file, stamp), framing))
    }

    pub fn new(name: String, source: Box<dyn Read + Send + 'a>) -> Self {
        Self::of(name, Source::Other(source), Framing::Unknown)
    }

    fn of(name: String, source: Source<'a>, framing: Framing) -> Self {
        Self {
            source,
            origin: Arc::new(Origin { name, head: Vec::new() }),
            framer: Framer::new(framing),
            unfinished: Vec::new(),
            hash: Sha256::new(),
            length: 0,
            entries: 0,
            is_done: false,
        }
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// How many bytes have been read.
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn digest(&self) -> Digest {
        self.hash.clone().finish()
    }

    /// Fills `chunk` with the next entries. On an error it holds those before the fault.
    pub fn read(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        chunk.spans.clear();
        chunk.bytes.clear();
        chunk.bytes.append(&mut self.unfinished);
        let outcome = self.read_entries(chunk);
        self.entries += chunk.len();
        chunk.origin = self.origin.clone();
        chunk.framing = self.framer.framing;
        chunk.is_alone = self.is_done && self.entries == 1;
        outcome
    }

    fn read_entries(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        let mut at = 0;
        // An entry is held back until there is a second, or it is known to be the only one.
        while chunk.len() < 2 && !self.is_done {
            let kept = chunk.spans.last().map_or(0, |span| span.range.end);
            chunk.bytes.drain(kept..at); // White space may be endless.
            at = kept;
            // Doubling keeps the work linear, though an unfinished entry is scanned again.
            let wanted = READ_SIZE.max(chunk.bytes.len() - at);
            self.fill(&mut chunk.bytes, wanted)?;

            let framed = self.framer.frame(&chunk.bytes, &mut at, self.is_done, &mut chunk.spans);
            if let Some(long) = chunk.spans.iter().position(|span| span.range.len() > MAX_ENTRY) {
                let error = self.too_long(chunk.spans[long].start);
                chunk.spans.truncate(long);
                return Err(error);
            }
            framed.map_err(|fault| self.unframed(fault, &chunk.bytes[at..]))?;
            if chunk.bytes.len() - at > MAX_ENTRY {
                return Err(self.too_long(self.framer.position));
            }
        }
        self.unfinished.extend_from_slice(&chunk.bytes[at..]);
        Ok(())
    }

    fn fill(&mut self, bytes: &mut Vec<u8>, wanted: usize) -> Result<(), Error> {
        let start = bytes.len();
        bytes.reserve(wanted);
        let got = self.source.read(bytes, wanted).map_err(|error| {
            Error::unreadable(format!("{}:{}", self.origin.name, self.framer.position.line), error)
        })?;
        self.hash.update(&bytes[start..]);
        if let (0, Some(origin)) = (self.length, Arc::get_mut(&mut self.origin)) {
            origin.head = bytes[..got.min(32)].into();
            if bytes.starts_with("\u{feff}".as_bytes()) {
                bytes.drain(..3);
            }
        }
        self.length += got as u64;
        self.is_done = got < wanted;
        Ok(())
    }

    fn unframed(&self, fault: Fault, rest: &[u8]) -> Error {
        let error = json::Error { fault, offset: 0, line: 1, column: 1 };
        self.origin.error(self.framer.position, rest, &error)
    }

    fn too_long(&self, start: Position) -> Error {
        let cause = hint::of_file(&self.origin.head).unwrap_or_else(|| {
            format!(
                "the entry that starts here is longer than the limit of {} MiB",
                MAX_ENTRY >> 20
            )
        });
        Error::unreadable(format!("{}:{}", self.origin.name, start.line), cause)
    }
}

impl Source<'_> {
    /// Appends `wanted` bytes, or fewer at the end.
    fn read(&mut self, bytes: &mut Vec<u8>, wanted: usize) -> io::Result<usize> {
        match self {
            Self::Other(source) => source.take(wanted as u64).read_to_end(bytes),
            Self::File(file, before) => {
                let got = (&*file).take(wanted as u64).read_to_end(bytes)?;
                // The digest would name bytes that the file no longer holds, or never held at once.
                if got < wanted && stamp(file) != *before {
                    return Err(io::Error::other(
                        "the file changed while it was read; check a copy",
                    ));
                }
                Ok(got)
            }
        }
    }
}

fn stamp(file: &File) -> Stamp {
    let facts = file.metadata().ok().filter(|facts| facts.is_file())?;
    Some((facts.len(), facts.modified().ok()))
}
