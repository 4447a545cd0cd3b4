//! A run of whole entries from one file, and the parsing of each.

use std::sync::{Arc, Mutex};

use super::framing::{EntrySpan, Framing};
use super::origin::Origin;
use super::redis;
use crate::crypto::{HashQueue, Sha256};
use crate::json::{Document, ParseError, Value, count, room_to_parse};
use crate::memory::require_room;
use crate::verdict::Error;

/// The most entries in a bundle or a batch, whose facts are all held at once.
pub const MAX_HELD: usize = 250_000;

/// The usual chunk is well below this.
const LARGE: usize = 1 << 20;

#[derive(Default)]
pub struct Chunk {
    pub(super) bytes: Vec<u8>,
    pub(super) spans: Vec<EntrySpan>,
    pub(super) framing: Framing,
    /// Whether the file has just one entry.
    pub(super) is_alone: bool,
    pub(super) origin: Arc<Origin>,
    /// How many of the last `bytes` the file's hash still lacks. An earlier chunk had the others.
    pub(super) unhashed: usize,
    /// In a file's first chunk: the hash of all that stands before those.
    pub(super) hash_so_far: Option<Sha256>,
}

/// One parsed entry.
pub struct Entry<'a> {
    pub value: Value<'a>,
    /// The line that it starts on.
    pub line: u64,
    /// Whether it is all that its file holds.
    pub is_whole_file: bool,
    /// Whether it was written as `[id, fields]`. `value` is then the object of those fields.
    pub is_redis: bool,
}

impl Chunk {
    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    /// The bytes stay, so that the next read need not first fill their place with zeros.
    pub(super) fn clear(&mut self) {
        self.spans.clear();
        (self.unhashed, self.hash_so_far) = (0, None);
    }

    /// Whether its memory, and that of whatever read it, should be given back afterwards.
    pub fn is_large(&self) -> bool {
        self.bytes.len() > LARGE
    }

    /// Given each chunk of a file in turn, `hash` becomes that of the file, whatever it was.
    /// What waits in `queue` is hashed meanwhile.
    pub fn add_to(&self, hash: &mut Sha256, queue: &mut HashQueue) {
        if let Some(so_far) = &self.hash_so_far {
            hash.clone_from(so_far);
        }
        hash.update_beside(&self.bytes[self.bytes.len() - self.unhashed..], queue);
    }

    /// Drops what lies between the last entry and `at`, and gives the new offset of `at`.
    /// Only a file's first chunk waits behind white space, which may be endless.
    pub(super) fn drop_space_before(&mut self, at: usize) -> usize {
        let end = self.end_of(self.len());
        let Some(hash) = self.hash_so_far.as_mut().filter(|_| end < at) else { return at };
        hash.update(&self.bytes[self.bytes.len() - self.unhashed..]);
        self.unhashed = 0;
        self.bytes.drain(end..at);
        end
    }

    /// Gives `visit` the line of each entry, and the entry or why it is unreadable.
    #[inline]
    pub fn parse_each(
        &self,
        into: &mut Document,
        visit: impl FnMut(u64, Result<Entry, Error>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.parse_first(self.len(), into, visit)
    }

    /// [`Self::parse_each`] for no more than the first `most`.
    #[inline]
    pub(super) fn parse_first(
        &self,
        most: usize,
        into: &mut Document,
        mut visit: impl FnMut(u64, Result<Entry, Error>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Parsing takes many times an entry's size, so only one thread at a time has a large one.
        static ONE_LARGE: Mutex<()> = Mutex::new(());
        let spans = &self.spans[..most.min(self.len())];
        let bytes = &self.bytes[..self.end_of(spans.len())];
        let longest = spans.iter().max_by_key(|span| span.range.len());
        let long = longest.filter(|span| span.range.len() > LARGE / 16);
        let _turn = self.is_large().then(|| ONE_LARGE.lock());
        if let Some(EntrySpan { range, start }) = long {
            require_room(bytes.len() + room_to_parse(&bytes[range.clone()]))
                .map_err(|_| self.origin.out_of_memory(start.line))?;
        }

        // If the chunk is not all UTF-8, each entry is checked alone.
        let is_loaded = str::from_utf8(bytes).is_ok_and(|text| into.load(text).is_ok());
        let visited = spans
            .iter()
            .try_for_each(|span| visit(span.start.line, self.parse(span, is_loaded, into)));
        if self.is_large() {
            *into = Document::default();
        }
        visited
    }

    #[inline]
    fn parse<'a>(
        &self,
        span: &EntrySpan,
        is_loaded: bool,
        into: &'a mut Document,
    ) -> Result<Entry<'a>, Error> {
        let (line, text) = (span.start.line, &self.bytes[span.range.clone()]);
        let unparsed = |error: Box<ParseError>| self.origin.unparsed(span.start, text, &error);
        let parsed =
            if is_loaded { into.parse_part(span.range.clone()) } else { into.parse_bytes(text) };
        let (root, in_array) = (parsed.map_err(unparsed)?, self.framing == Framing::Arrays);
        let is_redis = in_array && redis::fields(root).is_some();
        if !is_redis
            && redis::may_be_other_shape(root)
            && let Some(cause) = redis::other_shape(text)
        {
            return Err(self.origin.refusal(line, cause));
        }
        let value =
            if is_redis { into.pair_up(redis::fields).map_err(unparsed)? } else { into.root() };
        Ok(Entry { value, line, is_whole_file: self.is_alone && !in_array, is_redis })
    }

    /// The offset after the first `entries`.
    fn end_of(&self, entries: usize) -> usize {
        self.spans[..entries].last().map_or(0, |span| span.range.end)
    }
}

impl<'a> Entry<'a> {
    /// `values` from inside this entry, in order, as entries with lines of their own.
    pub fn inner(&self, values: impl Iterator<Item = Value<'a>>) -> impl Iterator<Item = Self> {
        let (mut line, mut counted) = (self.line, self.value);
        values.map(move |value| {
            if let Some(between) = counted.source_until(value) {
                (line, counted) = (line + count(between, |byte| byte == b'\n') as u64, value);
            }
            Self { value, line, is_whole_file: false, is_redis: false }
        })
    }
}
