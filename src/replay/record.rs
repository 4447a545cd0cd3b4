//! The file that `replay` is given, held as text but for its small parts.

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use super::split::split;
use crate::crypto::{Digest, sha256};
use crate::input::{Input, parse_file, read_file};
use crate::json::{Document, MAX_LENGTH, Value, count};
use crate::verdict::Error;

/// The most bytes in any one finding, and in all that is not a finding.
/// Parsing takes ten times that.
const MAX_PART: usize = 64 << 20;

/// A finding has at least an index, a rule and a message.
const SHORTEST_FINDING: usize = 16;

pub struct SavedRecord {
    name: String,
    bytes: Vec<u8>,
    /// All but the findings.
    rest: Document,
    /// Where each finding is in `bytes`. Each is strict JSON.
    findings: Vec<Range<usize>>,
}

impl SavedRecord {
    pub fn read(input: Input) -> Result<Self, Error> {
        let name = input.name();
        // A result that lists all its findings has no bound on its length, and must still open.
        let bytes = match input {
            Input::Path(path) => read_file(&path, MAX_LENGTH)?,
            Input::Reader(_, mut reader) => {
                let mut bytes = Vec::new();
                reader.read_to_end(&mut bytes).map_err(|error| Error::unreadable(&name, error))?;
                bytes
            }
        };
        let too_long = || {
            let cause =
                "it is too long for a result or a report; the record comes before the evidence";
            Error::unreadable(&name, cause)
        };
        let (mut findings, mut scratch) = (Vec::new(), Document::default());
        let rest = split(&bytes, |place| {
            if place.len() > MAX_PART {
                return Err(too_long());
            }
            check_finding(&bytes[place.clone()], &mut scratch).map_err(|(line, cause)| {
                let before = count(&bytes[..place.start], |byte| byte == b'\n') as u64;
                Error::unreadable_at(&name, before + line, None, cause)
            })?;
            findings.push(place);
            Ok(())
        })?;
        if rest.len() > MAX_PART {
            return Err(too_long());
        }
        let rest = parse_file(Path::new(&name), &rest.text())?;
        Ok(Self { name, bytes, rest, findings })
    }

    /// The record, with an empty list for its findings.
    pub fn root(&self) -> Value<'_> {
        self.rest.root()
    }

    /// The text of each finding.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.findings.iter().map(|range| &self.bytes[range.clone()])
    }

    pub fn finding(&self, number: usize) -> Option<&[u8]> {
        self.findings.get(number).map(|range| &self.bytes[range.clone()])
    }

    pub fn digest(&self) -> Digest {
        sha256(&self.bytes)
    }

    pub fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::unreadable(&self.name, cause)
    }
}

/// A refusal is a line of `text` and a cause.
fn check_finding(text: &[u8], scratch: &mut Document) -> Result<(), (u64, String)> {
    if text.len() < SHORTEST_FINDING {
        return Err((1, format!("{} bytes cannot be a finding", text.len())));
    }
    scratch.parse_bytes(text).map(drop).map_err(|error| (error.line, error.to_string()))
}
