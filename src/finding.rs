//! What a rule says of an entry, and how a result shows it.

use std::fmt;
use std::num::NonZeroU32;

use crate::json::{Json, Value};
use crate::rule::Rule;
use crate::state::Saved;

/// A line of a file. Joins keep millions of these, so it is packed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed(4))]
pub struct Place {
    pub file: FileNumber,
    /// From 1, or 0 for the file as a whole.
    pub line: u64,
}

/// A file's place in the run's list of files, from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileNumber(pub NonZeroU32);

impl FileNumber {
    pub fn line(self, line: u64) -> Place {
        Place { file: self, line }
    }

    pub fn whole(self) -> Place {
        self.line(0)
    }
}

impl Saved for Place {
    fn save(&self) -> Json {
        ({ self.file }.0.get(), self.line).save()
    }

    fn load(value: Value) -> Option<Self> {
        let (file, line) = Saved::load(value)?;
        Some(FileNumber(NonZeroU32::new(file)?).line(line))
    }
}

/// One way in which an entry breaks a rule.
#[derive(Debug)]
pub struct Breach {
    pub rule: Rule,
    pub message: String,
    /// The earlier entry that it conflicts with.
    pub related: Option<Place>,
    /// Whether its only ground is that no earlier entry holds its cause.
    pub lacks_cause: bool,
}

impl Rule {
    pub(crate) fn broken(self, message: impl Into<String>) -> Breach {
        Breach { rule: self, message: message.into(), related: None, lacks_cause: false }
    }
}

impl Breach {
    pub fn against(self, related: impl Into<Option<Place>>) -> Self {
        Self { related: related.into(), ..self }
    }

    pub fn for_lack_of_cause(self) -> Self {
        Self { lacks_cause: true, ..self }
    }
}

/// All the breaches of one entry: at most one a rule, since a finding is an index and a rule.
#[derive(Debug, Default)]
pub struct Breaches(pub Vec<Breach>);

impl Breaches {
    pub fn add(&mut self, breach: Breach) {
        let Some(first) = self.0.iter_mut().find(|first| first.rule == breach.rule) else {
            return self.0.push(breach);
        };
        first.message.extend(["; ", &breach.message]);
        first.related = first.related.or(breach.related);
        first.lacks_cause &= breach.lacks_cause;
    }

    /// The value, or else its error as a breach of `rule`.
    #[inline]
    pub fn check<T>(&mut self, rule: Rule, checked: Result<T, String>) -> Option<T> {
        checked.map_err(|message| self.add(rule.broken(message))).ok()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.0.iter().any(|breach| breach.rule == rule)
    }
}

/// A rule that an entry, or the input as a whole, breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// The entry's number, from 0. `None` (in JSON, -1) if the finding is about no one entry.
    pub index: Option<u64>,
    /// The rule that is broken.
    pub rule: Rule,
    /// What was expected and what was found. It may quote the log: escape it before showing it.
    pub message: &'a str,
    /// Where the entry or batch stands.
    pub location: Option<Location<'a>>,
    /// The earlier entry that this one conflicts with.
    pub related: Option<Location<'a>>,
    /// The chain of a record or batch.
    pub chain_id: Option<&'a str>,
    /// A record's sequence number, if it is valid.
    pub sequence: Option<u64>,
    /// Whether the cause may lie before the start of a slice, so that this accuses no one.
    pub undecided: bool,
}

/// A file, and a line of it unless the whole file is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The name as it was given, in this period or an earlier one.
    pub file: &'a str,
    /// From 1.
    pub line: Option<u64>,
}

/// `file:line`, or the file alone.
impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
