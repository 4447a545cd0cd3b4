//! The state of a run as a file (SPEC.md, "The checkpoint file").

mod first;
mod lines;
mod rows;
mod saved;
mod tables;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::audit::Audit;
use super::options::{Options, name_or};
use super::places::Places;
use super::state::{Earlier, RunState};
use crate::crypto::{Digest, Sha256};
use crate::id::Id;
use crate::json::{Json, Value, quoted};
use crate::rule::Mode;
use crate::rules::verdict::Counts;
use crate::verdict::{Error, RULESET};
use lines::{Lines, too_large};
use saved::{Loader, Saver};
use tables::{Parts, TABLE_OF_NAMES, chain_parts, common_parts, stream_parts};

const SCHEMA: &str = "sealcheck-checkpoint/2";
const FIRST_SCHEMA: &str = "sealcheck-checkpoint/1";

/// Rows are hashed and written this many bytes at a time.
const PIECE: usize = 1 << 16;

impl Audit {
    /// Writes the state from which the next period can go on, as `--checkpoint-out` does.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_checkpoint(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let earlier = self.earlier.as_ref().map_or(Counts::default(), |earlier| earlier.findings);
        let findings = earlier + self.findings.counts();
        let (content, names) = (Sha256::new(), Sha256::new());
        let mut writer = Writer { out, saver: Saver::default(), content, names };
        writer.line(&Json::object([
            ("schema", SCHEMA.into()),
            ("ruleset", RULESET.into()),
            ("mode", self.mode.name().into()),
            ("findings", findings.total().into()),
            ("undecided", findings.undecided.into()),
        ]))?;
        writer.section(
            ("section", Json::Null),
            common_parts(&mut self.state, &mut self.findings.places),
        )?;
        for (key, stream) in self.state.joins.streams.iter_mut() {
            writer.section(("stream", (*key.text()).into()), stream_parts(stream))?;
        }
        for (name, chain) in self.state.joins.chains.iter_mut() {
            writer.section(("chain", (*name.text()).into()), chain_parts(chain))?;
        }
        let [content, names] = [writer.content, writer.names].map(|it| it.finish().to_string());
        let last = Json::object([("sha256", content.into()), ("names_sha256", names.into())]);
        writeln!(writer.out, "{}", last.compact())
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    saver: Saver,
    content: Sha256,
    names: Sha256,
}

impl Writer<'_> {
    fn line(&mut self, line: &Json) -> io::Result<()> {
        self.saver.text = line.compact() + "\n";
        pass_on(&mut self.saver, &mut self.content, self.out)
    }

    fn section(&mut self, heading: (&str, Json), parts: Parts) -> io::Result<()> {
        self.line(&Json::object([heading]))?;
        for (name, part) in parts {
            self.line(&Json::object([("table", name.into())]))?;
            let hash = if name == TABLE_OF_NAMES { &mut self.names } else { &mut self.content };
            part.save_rows(&mut self.saver, &mut |saver| {
                saver.text.push('\n');
                if saver.text.len() < PIECE { Ok(()) } else { pass_on(saver, hash, self.out) }
            })?;
            pass_on(&mut self.saver, hash, self.out)?;
        }
        Ok(())
    }
}

fn pass_on(saver: &mut Saver, hash: &mut Sha256, out: &mut dyn Write) -> io::Result<()> {
    hash.update(saver.text.as_bytes());
    out.write_all(saver.text.as_bytes())?;
    saver.text.clear();
    Ok(())
}

/// A checkpoint whose first line has been read.
pub struct Checkpoint<'a> {
    lines: Lines<'a>,
    is_first_format: bool,
    pub mode: Mode,
    findings: Counts,
}

impl Options {
    pub(super) fn open_checkpoint(&self) -> Result<Option<Checkpoint<'_>>, Error> {
        match &self.checkpoint_bytes {
            Some(bytes) => {
                let name = name_or(&self.checkpoint, "<checkpoint>");
                Checkpoint::new(name, Box::new(&bytes[..])).map(Some)
            }
            None => self.checkpoint.as_deref().map(Checkpoint::open).transpose(),
        }
    }
}

impl<'a> Checkpoint<'a> {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| Error::unreadable(path.display(), error))?;
        Self::new(path.display().to_string(), Box::new(file))
    }

    pub fn new(name: String, source: Box<dyn Read + 'a>) -> Result<Self, Error> {
        let mut lines = Lines::new(name.clone(), source);
        lines.advance()?;
        let header = lines.value();
        let is_first_format = match header.and_then(|header| header.get("schema")?.as_str()) {
            Some(SCHEMA) => false,
            Some(FIRST_SCHEMA) => true,
            None => return Err(lines.lacks_header()),
            Some(other) => {
                let found = quoted(other);
                let cause = format!(
                    "not a checkpoint that this release reads: its schema is {found}, not {SCHEMA}"
                );
                return Err(Error::unreadable(name, cause));
            }
        };
        let whole = |name| header?.get(name)?.as_whole();
        if let Some(later) = whole("ruleset").filter(|&ruleset| ruleset > RULESET) {
            let cause = format!("it was made under ruleset {later}, by a later release");
            return Err(Error::unreadable(name, cause));
        }
        let read = || {
            let mode = Mode::from_name(header?.get("mode")?.as_str()?)?;
            // Format 1 does not tell the classes apart, so its findings count as firm.
            let undecided = if is_first_format { 0 } else { whole("undecided")? };
            Some((mode, Counts { firm: whole("findings")?.checked_sub(undecided)?, undecided }))
        };
        let (mode, findings) = read().ok_or_else(|| lines.damaged())?;
        Ok(Self { lines, is_first_format, mode, findings })
    }

    /// Fills `state` and `places`, which are empty, for a run in `mode`.
    pub fn load(
        self,
        mode: Mode,
        state: &mut RunState,
        places: &mut Places,
    ) -> Result<Earlier, Error> {
        let Self { mut lines, findings, .. } = self;
        if self.mode != mode {
            let (saved, now) = (self.mode.name(), mode.name());
            let cause = format!("the checkpoint's mode is {saved}, but this run's is {now}");
            return Err(Error::unreadable(&lines.name, cause));
        }
        let checkpoint = if self.is_first_format {
            first::migrate(&mut lines, mode, state, places)?
        } else {
            load_tables(&mut lines, state, places)?
        };
        if lines.advance()? || !names_only_its_own_rows(state) {
            return Err(lines.damaged());
        }
        Ok(Earlier { checkpoint, findings })
    }
}

/// Reads up to the last line, and gives the checkpoint's digest.
fn load_tables(
    lines: &mut Lines,
    state: &mut RunState,
    places: &mut Places,
) -> Result<Digest, Error> {
    let (mut loader, mut parts, mut table) = (Loader::default(), Parts::new(), None::<usize>);
    while lines.advance()? {
        let Some(line) = lines.value() else { break };
        if line.as_object().is_none() {
            let Some((name, part)) = table.map(|at| &mut parts[at]) else { break };
            if !part.try_reserve() {
                return Err(too_large());
            }
            let Some(()) = part.load_row(line, &mut loader) else { break };
            lines.is_name = *name == TABLE_OF_NAMES;
            continue;
        }
        let text = |name| line.get(name).and_then(Value::as_str);
        if let Some(name) = text("table") {
            table = parts.iter().position(|(part, _)| *part == name);
        } else if let Some(content) = text("sha256") {
            let written =
                Digest::from_hex(content).zip(text("names_sha256").and_then(Digest::from_hex));
            let digests = lines.digests();
            return if written == Some(digests) { Ok(digests.0) } else { Err(lines.damaged()) };
        } else {
            drop(parts);
            table = None;
            parts = match (text("stream"), text("chain")) {
                (Some(key), _) => stream_parts(state.joins.streams.entry(&Id::new(key))),
                (_, Some(name)) => chain_parts(state.joins.chains.entry(&Id::new(name))),
                _ => common_parts(state, places),
            };
        }
        lines.is_name = false;
    }
    Err(lines.damaged())
}

/// The rules follow these two kinds of row number without asking whether the row is there.
fn names_only_its_own_rows(RunState { joins, .. }: &RunState) -> bool {
    let (streams, chains) = (joins.streams.rows(), joins.chains.rows());
    chains.iter().all(|(_, chain)| (chain.stream.0 as usize) < streams.len())
        && joins.open_debits.values().all(|debit| (debit.chain.0 as usize) < chains.len())
}
