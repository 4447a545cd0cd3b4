//! A run of whole entries from one file, and the parsing of each.

use std::sync::Arc;

use super::framing::{Framing, Position, Span};
use super::{hint, redis};
use crate::json::{self, Document, Value};
use crate::verdict::Error;

/// The most entries in a bundle or a batch, whose facts are all held at once.
pub const MAX_HELD: usize = 250_000;

#[derive(Default)]
pub struct Chunk {
    pub(super) bytes: Vec<u8>,
    pub(super) spans: Vec<Span>,
    pub(super) framing: Framing,
    /// Whether the file has just one entry.
    pub(super) is_alone: bool,
    pub(super) origin: Arc<Origin>,
}

/// What an error needs to know of a file.
#[derive(Clone, Default)]
pub(super) struct Origin {
    pub name: String,
    /// Its first bytes.
    pub head: Vec<u8>,
}

pub struct Unparsed<'a> {
    chunk: &'a Chunk,
    span: &'a Span,
    /// If it is known to be UTF-8.
    text: Option<&'a str>,
}

/// One parsed entry.
pub struct Entry<'a> {
    pub value: Value<'a>,
    /// The line that it starts on.
    pub line: u64,
    /// Its text, in which [`Value::offset`] counts.
    source: &'a [u8],
    /// Whether it is all that its file holds.
    pub is_whole_file: bool,
    /// Whether it was written as `[id, [name, value, …]]`. `value` is then the object of those.
    pub is_redis: bool,
}

impl Chunk {
    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn file_name(&self) -> &str {
        &self.origin.name
    }

    pub fn entries(&self) -> impl Iterator<Item = Unparsed<'_>> {
        // Checking all the UTF-8 at once is faster. If that fails, each entry is checked alone.
        let end = self.spans.last().map_or(0, |span| span.range.end);
        let text = str::from_utf8(&self.bytes[..end]).unwrap_or("");
        self.spans.iter().map(move |span| Unparsed {
            chunk: self,
            span,
            text: text.get(span.range.clone()),
        })
    }
}

impl<'a> Unparsed<'a> {
    pub fn line(&self) -> u64 {
        self.span.start.line
    }

    #[inline]
    pub fn parse<'b>(&self, into: &'b mut Document) -> Result<Entry<'b>, Error>
    where
        'a: 'b,
    {
        let Self { chunk, span, text } = *self;
        let source = &chunk.bytes[span.range.clone()];
        let unreadable = |error: Box<json::Error>| chunk.origin.error(span.start, source, &error);
        let parsed = match text {
            Some(text) => into.parse(text),
            None => into.parse_bytes(source),
        };
        let (root, in_array) = (parsed.map_err(unreadable)?, chunk.framing == Framing::Arrays);
        let is_redis = in_array && redis::fields(root).is_some();
        if !is_redis
            && redis::may_be_other_shape(root)
            && let Some(cause) = redis::other_shape(source)
        {
            return Err(Error::unreadable_at(chunk.file_name(), span.start.line, None, cause));
        }
        let value =
            if is_redis { into.pair_up(redis::fields).map_err(unreadable)? } else { into.root() };
        let is_whole_file = chunk.is_alone && !in_array;
        Ok(Entry { value, line: span.start.line, source, is_whole_file, is_redis })
    }
}

impl Origin {
    /// `error` has its place within `text`, which stands at `start` in the file.
    pub fn error(&self, start: Position, text: &[u8], error: &json::Error) -> Error {
        let line = start.line + error.line - 1;
        let column = if error.line == 1 { start.column + error.column - 1 } else { error.column };
        Error::unreadable_at(&self.name, line, Some(column), hint::cause(&self.head, text, error))
    }
}

impl<'a> Entry<'a> {
    /// `values` from inside this entry, in order, as entries with lines of their own.
    pub fn inner(&self, values: impl Iterator<Item = Value<'a>>) -> impl Iterator<Item = Self> {
        let (source, mut line, mut counted) = (self.source, self.line, 0);
        values.map(move |value| {
            let start = value.offset().unwrap_or(counted);
            line += source[counted..start].iter().filter(|&&byte| byte == b'\n').count() as u64;
            counted = start;
            Self { value, line, source, is_whole_file: false, is_redis: false }
        })
    }
}
