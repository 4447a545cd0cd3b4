//! The file that `replay` is given, held as text but for its small parts.

use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;

use super::split::Splitter;
use crate::crypto::{Digest, sha256};
use crate::input::{Input, parse_file, read_file};
use crate::json::{Document, MAX_LENGTH, Value};
use crate::verdict::Error;

/// The most bytes in all that is not a finding, together with any one finding.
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
        let (mut findings, mut scratch, mut refusal) = (Vec::new(), Document::default(), None);
        let mut splitter = Splitter::new(|text: &[u8], end| {
            let start = end - text.len();
            if refusal.is_none() {
                refusal = check_finding(text, &mut scratch).err().map(|fault| (start, fault));
                findings.push(start..end);
            }
        });
        for piece in bytes.chunks(1 << 20) {
            splitter.write_all(piece).map_err(Error::internal)?;
            if splitter.held() > MAX_PART {
                let cause =
                    "it is too long for a result or a report; the record comes before the evidence";
                return Err(Error::unreadable(name, cause));
            }
        }
        let rest = splitter.into_rest();
        if let Some((start, (line, cause))) = refusal {
            let before = bytes[..start].iter().filter(|&&byte| byte == b'\n').count() as u64;
            return Err(Error::unreadable_at(name, before + line, None, cause));
        }
        let rest = parse_file(Path::new(&name), &rest)?;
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
