//! The lines of a checkpoint, with its checksum and its digest.

use std::io::{self, BufRead, BufReader, Read};

use crate::crypto::{Digest, Sha256};
use crate::input::{MAX_ENTRY, Packaging};
use crate::json::{Document, Value, without_mark};
use crate::memory::Headroom;
use crate::verdict::Error;

/// A row can hold strings from several entries, and escaping can make each a few times longer.
const MAX_ROW: u64 = 16 * MAX_ENTRY as u64;

pub struct Lines<'a> {
    pub name: String,
    source: BufReader<Box<dyn Read + 'a>>,
    number: u64,
    length: u64,
    bytes: Vec<u8>,
    document: Document,
    headroom: Headroom,
    /// These two take in each line when the next is read: the checksum's covers those that say
    /// what was found, and the other those that only name files.
    content: Sha256,
    names: Sha256,
    /// Whether the current line only names a file.
    pub is_name: bool,
    /// Format 1 has one checksum over both.
    pub all: Option<Sha256>,
}

impl<'a> Lines<'a> {
    pub fn new(name: String, source: Box<dyn Read + 'a>) -> Self {
        Self {
            name,
            source: BufReader::with_capacity(1 << 16, source),
            number: 0,
            length: 0,
            bytes: Vec::new(),
            document: Document::default(),
            headroom: Headroom::default(),
            content: Sha256::new(),
            names: Sha256::new(),
            is_name: false,
            all: None,
        }
    }

    /// Goes on to the next line that is not blank, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.hash_line();
        while self.bytes.trim_ascii().is_empty() {
            self.bytes.clear();
            self.number += 1;
            let limit = if self.number == 1 { MAX_ENTRY as u64 } else { MAX_ROW };
            let read = self.source.by_ref().take(limit).read_until(b'\n', &mut self.bytes);
            match read.map_err(|error: io::Error| Error::unreadable(&self.name, error))? {
                0 => return Ok(false),
                length => self.length += length as u64,
            }
        }
        if !self.headroom.is_left(self.number, self.length) {
            return Err(too_large());
        }
        Ok(true)
    }

    /// The current line, if it is JSON.
    pub fn value(&mut self) -> Option<Value<'_>> {
        self.document.parse_file(&self.bytes).ok()
    }

    /// Why the current line, which is the first and has no `schema`, starts no checkpoint.
    pub fn lacks_header(&mut self) -> Error {
        let cause = if self.bytes.trim_ascii().is_empty() {
            "the file is empty".into()
        } else if let Some(packaging) = Packaging::of(&self.bytes) {
            format!("it is {}, not text in UTF-8", packaging.name)
        } else if self.bytes.trim_ascii() == b"{" {
            "it is indented JSON, as a result is".into()
        } else {
            match self.document.parse_file(&self.bytes) {
                Ok(_) => "its first line has no schema".into(),
                Err(error) => format!("its first line is no JSON: {error}"),
            }
        };
        let mend = "give the file as --checkpoint-out wrote it";
        Error::unreadable(&self.name, format!("not a checkpoint: {cause}; {mend}"))
    }

    /// Lines are hashed as they were written, whatever has since become of their ends.
    fn hash_line(&mut self) {
        let line = without_mark(&self.bytes).trim_ascii();
        let own = if self.is_name { &mut self.names } else { &mut self.content };
        for hash in [Some(own), self.all.as_mut()].into_iter().flatten() {
            if !line.is_empty() {
                hash.update(line);
                hash.update(b"\n");
            }
        }
        self.bytes.clear();
    }

    /// Of the lines before the current one: those that name no file, and those that do.
    pub fn digests(&self) -> (Digest, Digest) {
        (self.content.clone().finish(), self.names.clone().finish())
    }

    pub fn damaged(&self) -> Error {
        let cause =
            "the checkpoint is damaged or cut short; write it again from the earlier period";
        Error::unreadable_at(&self.name, self.number, None, cause)
    }
}

pub fn too_large() -> Error {
    Error::out_of_memory("the checkpoint holds more than fits; use a machine with more")
}
