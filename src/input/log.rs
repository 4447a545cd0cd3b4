//! Several files as one sequence of entries, fed through the pipeline.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::chunk::{Chunk, Entry};
use super::framing::Framing;
use super::pipeline;
use super::reader::{READ_SIZE, Reader};
use super::source::Source;
use crate::crypto::Digest;
use crate::json::Document;
use crate::verdict::Error;

/// Evidence to check.
pub enum Input<'a> {
    /// A file, or the folder of a custody archive.
    Path(PathBuf),
    /// Any source of bytes, and the name under which findings show it.
    Reader(String, Box<dyn Read + Send + 'a>),
}

impl<'a> Input<'a> {
    /// A file, or the folder of a custody archive.
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self::Path(path.as_ref().into())
    }

    /// Any source of bytes. It needs no buffer.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self::Reader(name.into(), Box::new(reader))
    }

    /// Standard input, under the name `<stdin>`.
    pub fn stdin() -> Self {
        Self::reader("<stdin>", io::stdin())
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Reader(name, _) => name.clone(),
        }
    }
}

/// What was read: a file, or a whole archive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputDigest {
    /// The path as it was given, or the reader's name.
    pub name: String,
    /// Of its bytes; for an archive, of the list of its files.
    pub sha256: Digest,
    /// Its length.
    pub bytes: u64,
}

pub struct Log<'a> {
    unopened: VecDeque<Input<'a>>,
    open: Option<Reader<'a>>,
    finished: Vec<InputDigest>,
    finished_bytes: u64,
    /// Read ahead by [`Log::first_entry`].
    ahead: Option<Piece>,
}

/// A chunk, and where in the log it stands.
#[derive(Default)]
struct Piece {
    chunk: Chunk,
    file: usize,
    bytes_read: u64,
    /// The error that follows the chunk's entries.
    then: Option<Error>,
}

struct ChunkJob<Scratch, Fact> {
    piece: Piece,
    document: Document,
    scratch: Scratch,
    facts: Vec<Fact>,
}

impl<Scratch: Default, Fact> Default for ChunkJob<Scratch, Fact> {
    fn default() -> Self {
        let (piece, document, scratch, facts) = Default::default();
        Self { piece, document, scratch, facts }
    }
}

impl<'a> Log<'a> {
    pub fn new(inputs: Vec<Input<'a>>) -> Self {
        Self {
            unopened: inputs.into(),
            open: None,
            finished: vec![],
            finished_bytes: 0,
            ahead: None,
        }
    }

    /// What `look` makes of the first entry, if there is one. The entry is not used up.
    pub fn first_entry<T>(&mut self, look: impl FnOnce(&Entry) -> T) -> Result<Option<T>, Error> {
        let mut piece = Piece::default();
        while !self.take(&mut piece) && piece.chunk.len() == 0 {}
        let piece = self.ahead.insert(piece);
        match piece.chunk.entries().next() {
            None => piece.then.clone().map_or(Ok(None), Err),
            Some(entry) => Ok(Some(look(&entry.parse(&mut Document::default())?))),
        }
    }

    /// Has `examine` turn each entry into facts, on any thread, or refuse it with a cause. Then
    /// gives those to `fold` in order, with the file's number and the count of bytes read so far.
    pub fn check<Scratch: Default, Fact>(
        mut self,
        threads: usize,
        examine: impl Fn(&Entry, &mut Scratch, &mut Vec<Fact>) -> Result<(), String> + Sync,
        mut fold: impl FnMut(&mut [Fact], usize, u64) -> Result<(), Error> + Send,
    ) -> Result<Vec<InputDigest>, Error> {
        let one_large = Mutex::new(());
        let work = |ChunkJob { piece, document, scratch, facts }: &mut ChunkJob<Scratch, Fact>| {
            // Parsing takes many times an entry's size, so only one thread at a time has a large one.
            let is_large = piece.chunk.bytes.len() > 8 * READ_SIZE;
            let _turn = is_large.then(|| one_large.lock());
            facts.clear();
            let examined = piece.chunk.entries().try_for_each(|entry| {
                let entry = entry.parse(document)?;
                examine(&entry, scratch, facts).map_err(|cause| {
                    Error::unreadable_at(piece.chunk.file_name(), entry.line, None, cause)
                })
            });
            piece.then = examined.err().or(piece.then.take());
            if is_large {
                (piece.chunk, *document, *scratch) = Default::default();
            }
        };
        pipeline::run(
            threads,
            |job| self.take(&mut job.piece),
            work,
            |job| {
                fold(&mut job.facts, job.piece.file, job.piece.bytes_read)?;
                job.piece.then.take().map_or(Ok(()), Err)
            },
        )?;
        Ok(self.finished)
    }

    /// Fills `piece`, and says whether it is the last.
    fn take(&mut self, piece: &mut Piece) -> bool {
        match self.ahead.take() {
            Some(ahead) => *piece = ahead,
            None => piece.then = self.read(piece).err(),
        }
        piece.then.is_some() || self.unopened.is_empty() && self.open.is_none()
    }

    fn read(&mut self, piece: &mut Piece) -> Result<(), Error> {
        piece.chunk.spans.clear();
        piece.file = self.finished.len();
        if self.open.is_none() {
            self.open = match self.unopened.pop_front() {
                Some(Input::Path(path)) => Some(Reader::open(&path, Framing::Unknown)?),
                Some(Input::Reader(name, source)) => {
                    Some(Reader::new(name, Source::other(source), Framing::Unknown))
                }
                None => None,
            };
        }
        let Some(reader) = &mut self.open else { return Ok(()) };
        reader.read(&mut piece.chunk)?;
        piece.bytes_read = self.finished_bytes + reader.source.length();
        if reader.source.is_empty() {
            let (name, sha256) = (piece.chunk.file_name().into(), reader.source.digest());
            self.finished.push(InputDigest { name, sha256, bytes: reader.source.length() });
            (self.finished_bytes, self.open) = (piece.bytes_read, None);
        }
        Ok(())
    }
}
