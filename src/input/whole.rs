//! Small files that are read whole: keys, pins, reports.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::Path;

use super::framing::Position;
use super::origin::Origin;
use super::packaging::Packaging;
use super::source::Source;
use crate::json::{Document, without_mark};
use crate::verdict::{Error, ErrorKind};

/// The most bytes in one entry of a log, or in one file of keys, pins or a report.
pub const MAX_ENTRY: usize = 16 << 20;

/// The bytes of a file of at most `limit`, a whole number of MiB. `-` is standard input.
pub fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let source = match path.to_str() {
        Some("-") => Source::other(Box::new(io::stdin())),
        _ => Source::file(
            File::open(path).map_err(|error| Error::unreadable(path.display(), error))?,
        ),
    };
    read_all(path.display(), source, limit)
}

fn read_all(name: impl Display, mut source: Source, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    while !source.is_at_end() {
        let (start, stated) = (bytes.len(), source.stated_length().unwrap_or(0));
        if stated.max(start as u64) > limit as u64 {
            return Err(too_long(name, limit));
        }
        let wanted = (stated as usize + 1).max(start.clamp(1 << 12, 1 << 20));
        source.fill(&mut bytes, start, wanted).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => {
                Error::unreadable(&name, error).of_kind(ErrorKind::Exhausted)
            }
            _ => Error::unreadable(&name, error),
        })?;
    }
    if bytes.len() > limit { Err(too_long(name, limit)) } else { Ok(bytes) }
}

fn too_long(name: impl Display, limit: usize) -> Error {
    Error::unreadable(name, format!("the file is longer than the limit of {} MiB", limit >> 20))
}

/// The text in `bytes`, less a byte-order mark. Errors call it `name`.
pub fn text_of<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str, Error> {
    if let Some(packaging) = Packaging::of(bytes) {
        return Err(Error::unreadable(name, packaging));
    }
    str::from_utf8(without_mark(bytes))
        .map_err(|_| Error::unreadable(name, "the text is not UTF-8; save the file as UTF-8"))
}

/// The one JSON document in `bytes`, which were read from `path`.
pub fn parse_file(path: &Path, bytes: &[u8]) -> Result<Document, Error> {
    Document::from_file(bytes).map_err(|error| {
        let mut origin = Origin::new(path.display().to_string());
        origin.set_head(bytes);
        origin.unparsed(Position::START, without_mark(bytes), &error)
    })
}

pub fn read_json(path: &Path) -> Result<Document, Error> {
    parse_file(path, &read_file(path, MAX_ENTRY)?)
}
