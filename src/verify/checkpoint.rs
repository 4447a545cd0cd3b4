//! The state of a run as a file (SPEC.md, "The checkpoint file").

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use super::audit::Audit;
use super::run::{Earlier, Run, State};
use crate::crypto::Sha256;
use crate::findings::Findings;
use crate::input::{InputDigest, MAX_ENTRY};
use crate::json::{Document, Json, Value, quoted};
use crate::rule::Mode;
use crate::state::{Id, Parts, Saved, saved_as_array};
use crate::verdict::{Error, RULESET};

const SCHEMA: &str = "sealcheck-checkpoint/1";
/// A row can hold strings from several entries, and escaping can make each a few times longer.
const MAX_ROW: u64 = 16 * MAX_ENTRY as u64;

saved_as_array!(InputDigest { name, sha256, bytes });

/// The parts that belong to no one chain.
fn common_parts<'a>(mode: Mode, state: &'a mut State, findings: &'a mut Findings) -> Parts<'a> {
    let mut parts: Parts = vec![("inputs", &mut state.inputs)];
    parts.extend(findings.parts());
    parts.extend(match mode {
        Mode::Trace => state.trace.parts(),
        Mode::Stream => Vec::new(),
        Mode::Archive => state.custody.parts(),
    });
    parts
}

impl Audit {
    /// Writes the state from which the next period can go on, as `--checkpoint-out` does.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_checkpoint(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut hash = Sha256::new();
        let mut write = |line: Json| {
            let line = line.compact() + "\n";
            hash.update(line.as_bytes());
            out.write_all(line.as_bytes())
        };
        write(Json::object([
            ("schema", SCHEMA.into()),
            ("ruleset", RULESET.into()),
            ("mode", self.mode.name().into()),
            ("findings", (self.earlier_findings().unwrap_or(0) + self.findings.total()).into()),
        ]))?;
        let mut section = |chain: Option<&Id>, parts: Parts| {
            write(Json::object([("section", chain.map(Id::save).into())]))?;
            parts.into_iter().try_for_each(|(name, part)| {
                part.save_rows(&mut |row| write(Json::Array(vec![name.into(), row])))
            })
        };
        section(None, common_parts(self.mode, &mut self.state, &mut self.findings))?;
        for (name, joins) in self.state.chains.values_mut() {
            section(Some(name), joins.parts())?;
        }
        writeln!(out, "{}", Json::object([("sha256", hash.finish().save())]).compact())
    }
}

/// A checkpoint whose first line has been read.
pub struct Checkpoint<'a> {
    lines: Lines<'a>,
    pub mode: Mode,
    findings: u64,
}

struct Lines<'a> {
    path: &'a Path,
    file: BufReader<File>,
    number: u64,
    bytes: Vec<u8>,
    document: Document,
    /// Of the lines before the current one.
    hash: Sha256,
}

impl<'a> Checkpoint<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Error> {
        let file = BufReader::new(
            File::open(path).map_err(|error| Error::unreadable(path.display(), error))?,
        );
        let (bytes, document, hash) = Default::default();
        let mut lines = Lines { path, file, number: 0, bytes, document, hash };
        let header = lines.next()?;
        let schema = header.and_then(|header| header.get("schema")?.as_str());
        if schema != Some(SCHEMA) {
            let found = schema.map_or("none".into(), quoted);
            let cause = format!(
                "not a checkpoint that this release reads: its schema is {found}, not {SCHEMA}"
            );
            return Err(Error::unreadable(path.display(), cause));
        }
        let ruleset = header.and_then(|header| header.get("ruleset")?.as_whole());
        if let Some(later) = ruleset.filter(|&ruleset| ruleset > RULESET) {
            let cause = format!("it was made under ruleset {later}, by a later release");
            return Err(Error::unreadable(path.display(), cause));
        }
        let read = |header: Value| {
            let mode = Mode::from_name(header.get("mode")?.as_str()?)?;
            Some((mode, header.get("findings")?.as_whole()?))
        };
        let (mode, findings) = header.and_then(read).ok_or_else(|| lines.damaged())?;
        Ok(Self { lines, mode, findings })
    }

    pub fn load(self, run: &mut Run) -> Result<(), Error> {
        let Self { mut lines, mode, findings } = self;
        if mode != run.mode {
            let cause = format!(
                "the checkpoint's mode is {}, but this run's is {}",
                mode.name(),
                run.mode.name()
            );
            return Err(Error::unreadable(lines.path.display(), cause));
        }
        let mut parts = Parts::new();
        let checksum = loop {
            let Some(line) = lines.next()? else { return Err(lines.damaged()) };
            if let Some(checksum) = line.get("sha256") {
                break Saved::load(checksum);
            }
            if let Some(section) = line.get("section") {
                parts = match Id::load(section) {
                    Some(chain) => run.state.chains.entry(&chain).parts(),
                    None => common_parts(mode, &mut run.state, &mut run.findings),
                };
                continue;
            }
            let loaded = line.as_pair().and_then(|(name, row)| {
                let (_, part) = parts.iter_mut().find(|(part, _)| name.is(part))?;
                part.load_row(row)
            });
            loaded.ok_or_else(|| lines.damaged())?;
        };
        if checksum != Some(lines.hash.clone().finish())
            || lines.next()?.is_some()
            || !lines.bytes.is_empty()
        {
            return Err(lines.damaged());
        }
        run.earlier = Some(Earlier { checkpoint: lines.hash.finish(), findings });
        Ok(())
    }
}

impl Lines<'_> {
    /// The next line that is not blank, if there is one and it is JSON. Lines are hashed as they
    /// were written, whatever has since become of their ends.
    fn next(&mut self) -> Result<Option<Value<'_>>, Error> {
        if !self.bytes.is_empty() {
            self.hash.update(
                self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes).trim_ascii(),
            );
            self.hash.update(b"\n");
        }
        loop {
            self.bytes.clear();
            self.number += 1;
            let limit = if self.number == 1 { MAX_ENTRY as u64 } else { MAX_ROW };
            let read = self.file.by_ref().take(limit).read_until(b'\n', &mut self.bytes);
            let length = read.map_err(|error| Error::unreadable(self.path.display(), error))?;
            if length == 0 || !self.bytes.trim_ascii().is_empty() {
                return Ok(self.document.parse_file(&self.bytes).ok());
            }
        }
    }

    fn damaged(&self) -> Error {
        let cause =
            "the checkpoint is damaged or cut short; write it again from the earlier period";
        Error::unreadable(format!("{}:{}", self.path.display(), self.number), cause)
    }
}
