//! The file that a chunk came from, and the errors that name a place in it.

use std::io;

use super::framing::Position;
use super::packaging::{HEAD_LENGTH, Packaging};
use super::{hint, redis};
use crate::json::{Flaw, ParseError};
use crate::verdict::{Error, ErrorKind};

#[derive(Clone, Default)]
pub struct Origin {
    pub name: String,
    /// Its first bytes.
    head: Vec<u8>,
}

impl Origin {
    pub fn new(name: String) -> Self {
        Self { name, head: Vec::new() }
    }

    /// Keeps the start of `bytes`, with which the file starts.
    pub fn set_head(&mut self, bytes: &[u8]) {
        self.head = bytes[..bytes.len().min(HEAD_LENGTH)].into();
    }

    pub fn packaging(&self) -> Option<Packaging> {
        Packaging::of(&self.head)
    }

    /// `error` has its place within `text`, which stands at `start` in the file.
    pub fn unparsed(&self, start: Position, text: &[u8], error: &ParseError) -> Error {
        let line = start.line + error.line - 1;
        let column = if error.line == 1 { start.column + error.column - 1 } else { error.column };
        if error.flaw == Flaw::NoRoom {
            return self.out_of_memory(line);
        }
        Error::unreadable_at(&self.name, line, Some(column), hint::cause(&self.head, text, error))
    }

    /// For a flaw between entries, at the start of `rest`.
    pub fn unframed(&self, at: Position, rest: &[u8], flaw: Flaw) -> Error {
        self.unparsed(at, rest, &ParseError { flaw, offset: 0, line: 1, column: 1 })
    }

    /// For the entry that starts with `text`.
    pub fn too_long(&self, line: u64, text: &[u8], limit: usize) -> Error {
        let cause = hint::of_file(&self.head).or_else(|| redis::xread(text)).unwrap_or_else(|| {
            format!("the entry that starts here is longer than the limit of {} MiB", limit >> 20)
        });
        self.refusal(line, cause)
    }

    /// For a read that failed.
    pub fn failure(&self, line: u64, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::OutOfMemory => self.out_of_memory(line),
            _ => self.refusal(line, error),
        }
    }

    pub fn out_of_memory(&self, line: u64) -> Error {
        let cause = "out of memory: what starts here is too large to read; give the run more \
                     memory, or fewer --threads";
        self.refusal(line, cause).of_kind(ErrorKind::Exhausted)
    }

    pub fn refusal(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        Error::unreadable_at(&self.name, line, None, cause)
    }
}
