//! Small files that are read whole: keys, pins, reports.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::hint;
use super::packaging::Packaging;
use crate::json::{Document, without_mark};
use crate::verdict::Error;

/// The most bytes in one entry of a log, or in one file of keys, pins or a report.
pub const MAX_ENTRY: usize = 16 << 20;

/// The bytes of a file of at most `limit`, a whole number of MiB. `-` is standard input.
pub fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut read = |from: &mut dyn Read| from.take(limit as u64 + 1).read_to_end(&mut bytes);
    let length = match path.to_str() {
        Some("-") => read(&mut io::stdin()),
        _ => File::open(path).and_then(|mut file| read(&mut file)),
    };
    if length.map_err(|error| Error::unreadable(path.display(), error))? > limit {
        let cause = format!("the file is longer than the limit of {} MiB", limit >> 20);
        return Err(Error::unreadable(path.display(), cause));
    }
    Ok(bytes)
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
        let cause = hint::cause(bytes, bytes, &error);
        Error::unreadable_at(path.display(), error.line, Some(error.column), cause)
    })
}

pub fn read_json(path: &Path) -> Result<Document, Error> {
    parse_file(path, &read_file(path, MAX_ENTRY)?)
}
