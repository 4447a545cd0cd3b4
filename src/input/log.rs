//! Several files as one sequence of entries, fed through the pipeline.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::chunk::{Chunk, Entry};
use super::framing::Framing;
use super::pipeline::{self, lock};
use super::reader::Reader;
use super::source::Source;
use crate::crypto::{Digest, HashQueue, Sha256};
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
    finished_files: usize,
    finished_bytes: u64,
    /// Read ahead by [`Log::first_entry`].
    ahead: Option<Piece>,
    /// Those of the files with no entry that it passed.
    digests: Digests,
}

/// A chunk, and where in the log it stands.
#[derive(Default)]
struct Piece {
    chunk: Chunk,
    file: usize,
    bytes_read: u64,
    /// The file's length, if this is its last chunk.
    file_length: Option<u64>,
    /// The error that follows the chunk's entries.
    then: Option<Error>,
}

/// The digests of the files, made from their pieces in order.
#[derive(Default)]
struct Digests {
    finished: Vec<InputDigest>,
    hash: Sha256,
}

impl Digests {
    fn add(&mut self, piece: &Piece, queue: &mut HashQueue) {
        piece.chunk.add_to(&mut self.hash, queue);
        if let Some(bytes) = piece.file_length {
            let (name, sha256) = (piece.chunk.origin.name.clone(), self.hash.clone().finish());
            self.finished.push(InputDigest { name, sha256, bytes });
        }
    }
}

struct ChunkJob<Scratch, Fact> {
    piece: Piece,
    queue: HashQueue,
    document: Document,
    scratch: Scratch,
    facts: Vec<Fact>,
}

impl<Scratch: Default, Fact> Default for ChunkJob<Scratch, Fact> {
    fn default() -> Self {
        let (piece, queue, document, scratch, facts) = Default::default();
        Self { piece, queue, document, scratch, facts }
    }
}

impl<'a> Log<'a> {
    pub fn new(inputs: Vec<Input<'a>>) -> Self {
        Self {
            unopened: inputs.into(),
            open: None,
            finished_files: 0,
            finished_bytes: 0,
            ahead: None,
            digests: Digests::default(),
        }
    }

    /// What `look` makes of the first entry, if there is one. The entry is not used up.
    pub fn first_entry<T>(&mut self, look: impl FnOnce(&Entry) -> T) -> Result<Option<T>, Error> {
        let mut piece = Piece::default();
        while !self.take(&mut piece) && piece.chunk.len() == 0 {
            self.digests.add(&piece, &mut HashQueue::default());
        }
        let piece = self.ahead.insert(piece);
        let (mut look, mut seen) = (Some(look), None);
        piece.chunk.parse_first(1, &mut Document::default(), |_, entry| {
            let entry = entry?;
            seen = look.take().map(|look| look(&entry));
            Ok(())
        })?;
        match (seen, &piece.then) {
            (None, Some(error)) => Err(error.clone()),
            (seen, _) => Ok(seen),
        }
    }

    /// Has `examine` turn each entry into facts, on any thread, or refuse it with a cause. Then
    /// gives those to `fold` in order, with the file's number and the count of bytes read so far.
    pub fn check<Scratch: Default, Fact>(
        self,
        threads: usize,
        examine: impl Fn(&Entry, &mut Scratch, &mut Vec<Fact>) -> Result<(), String> + Sync,
        fold: impl FnMut(&mut [Fact], usize, u64) -> Result<(), Error> + Send,
    ) -> Result<Vec<InputDigest>, Error> {
        self.check_with_hashes(
            threads,
            |entry, scratch, facts, _| examine(entry, scratch, facts),
            |_, _, _| {},
            fold,
        )
    }

    /// Like [`Self::check`], for entries that have something of their own to hash. `examine` puts
    /// that in a queue, which is hashed beside the file, and `conclude` takes the digests.
    pub fn check_with_hashes<Scratch: Default, Fact>(
        mut self,
        threads: usize,
        examine: impl Fn(&Entry, &mut Scratch, &mut Vec<Fact>, &mut HashQueue) -> Result<(), String>
        + Sync,
        conclude: impl Fn(&mut Scratch, &mut [Fact], &mut HashQueue) + Sync,
        mut fold: impl FnMut(&mut [Fact], usize, u64) -> Result<(), Error> + Send,
    ) -> Result<Vec<InputDigest>, Error> {
        let digests = Mutex::new(std::mem::take(&mut self.digests));
        pipeline::run_with_turn(
            threads,
            |job: &mut ChunkJob<Scratch, Fact>| self.take(&mut job.piece),
            |ChunkJob { piece, queue, document, scratch, facts }, turn| {
                facts.clear();
                let examined = piece.chunk.parse_each(document, |line, entry| {
                    examine(&entry?, scratch, facts, queue)
                        .map_err(|cause| piece.chunk.origin.refusal(line, cause))
                });
                piece.then = examined.err().or(piece.then.take());
                turn.take(|| lock(&digests).add(piece, queue));
                conclude(scratch, facts, queue);
                if piece.chunk.is_large() {
                    (piece.chunk, *scratch, *queue) = Default::default();
                }
            },
            |job| {
                fold(&mut job.facts, job.piece.file, job.piece.bytes_read)?;
                job.piece.then.take().map_or(Ok(()), Err)
            },
        )?;
        Ok(std::mem::take(&mut lock(&digests).finished))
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
        piece.chunk.clear();
        (piece.file, piece.file_length) = (self.finished_files, None);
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
        piece.bytes_read = self.finished_bytes + reader.length();
        if reader.is_done() {
            piece.file_length = Some(reader.length());
            self.finished_files += 1;
            (self.finished_bytes, self.open) = (piece.bytes_read, None);
        }
        Ok(())
    }
}
