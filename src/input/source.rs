//! The bytes of one file, each read once.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::time::SystemTime;

use crate::memory;

pub struct Source<'a> {
    supply: Supply<'a>,
    length: u64,
    is_at_end: bool,
}

enum Supply<'a> {
    /// With its stamp when it was opened.
    Regular(File, FileStamp),
    Other(Box<dyn Read + Send + 'a>),
}

#[derive(Clone, Copy, PartialEq)]
struct FileStamp {
    length: u64,
    changed: Option<SystemTime>,
}

impl<'a> Source<'a> {
    pub fn file(file: File) -> Self {
        match stamp(&file) {
            Some(stamp) => Self::new(Supply::Regular(file, stamp)),
            None => Self::other(Box::new(file)),
        }
    }

    pub fn other(reader: Box<dyn Read + Send + 'a>) -> Self {
        Self::new(Supply::Other(reader))
    }

    fn new(supply: Supply<'a>) -> Self {
        Self { supply, length: 0, is_at_end: false }
    }

    /// Whether nothing more will come.
    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// How many bytes have been read.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The length that a regular file had when it was opened.
    pub fn stated_length(&self) -> Option<u64> {
        match self.supply {
            Supply::Regular(_, stamp) => Some(stamp.length),
            Supply::Other(_) => None,
        }
    }

    /// Reads `wanted` bytes, or fewer at the end, into `bytes` from `start` on. They end there.
    pub fn fill(&mut self, bytes: &mut Vec<u8>, start: usize, wanted: usize) -> io::Result<()> {
        // Asking for one byte more than is left shows the end without another call.
        let left = self.stated_length().and_then(|stated| stated.checked_sub(self.length));
        let wanted = left.map_or(wanted, |left| left.saturating_add(1).min(wanted as u64) as usize);
        memory::reserve(bytes, (start + wanted).saturating_sub(bytes.len()))
            .map_err(|_| ErrorKind::OutOfMemory)?;
        bytes.resize(start + wanted, 0);

        let (mut end, mut outcome) = (start, Ok(()));
        while end < bytes.len() && !self.is_at_end && outcome.is_ok() {
            outcome = self.read(&mut bytes[end..]).map(|got| end += got);
        }
        bytes.truncate(end);
        outcome
    }

    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let got = match &mut self.supply {
            Supply::Regular(file, _) => file.read(into),
            Supply::Other(reader) => reader.read(into),
        };
        let got = match got {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(0),
            got => got?,
        };
        let is_whole = self.length == 0 && Some(got as u64) == self.stated_length();
        self.length += got as u64;
        self.is_at_end = got == 0 || is_whole && got < into.len();
        match &self.supply {
            // The digest would name bytes that the file no longer holds, or never held at once.
            Supply::Regular(file, before) if got == 0 && stamp(file) != Some(*before) => {
                Err(io::Error::other("the file changed while it was read; check a copy"))
            }
            _ => Ok(got),
        }
    }
}

fn stamp(file: &File) -> Option<FileStamp> {
    let facts = file.metadata().ok().filter(|facts| facts.is_file())?;
    Some(FileStamp { length: facts.len(), changed: facts.modified().ok() })
}
