//! The formats of a result, and the public ways to write each.

use std::io::{self, Write};
use std::path::Path;

use super::{corroboration, csv, explain, html, json, oscal, prove, summary, text};
use crate::corroborate::Code;
use crate::json::quoted;
use crate::prove::Proof;
use crate::verdict::Error;
use crate::verify::{Audit, Options};

/// A way to show an [`Audit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal.
    Text,
    /// The result that [`replay`](crate::replay()) takes.
    Json,
    /// One page that stands alone.
    Html,
    /// OSCAL Assessment Results.
    Oscal,
    /// The register of every finding. The run must have kept them all.
    Csv,
}

impl Format {
    /// Every format. The first is the command's default.
    pub const ALL: &[Self] = &[Self::Text, Self::Json, Self::Html, Self::Oscal, Self::Csv];

    /// The value of `--format`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Html => "html",
            Self::Oscal => "oscal",
            Self::Csv => "csv",
        }
    }

    /// What the name of a file in this format ends in.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Text => ".txt",
            Self::Json => ".json",
            Self::Html => ".html",
            Self::Oscal => ".oscal.json",
            Self::Csv => ".csv",
        }
    }

    /// The format with the longest ending that this name has, in any case.
    pub fn of_file(path: &Path) -> Option<Self> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        let fitting = Self::ALL.iter().filter(|format| name.ends_with(format.ending()));
        fitting.max_by_key(|format| format.ending().len()).copied()
    }

    /// How many findings the command lists in this format, unless it is told otherwise.
    pub fn max_findings(self) -> usize {
        match self {
            Self::Text => 20,
            Self::Csv => usize::MAX,
            Self::Json | Self::Html | Self::Oscal => Options::default().max_findings,
        }
    }

    /// Checks, before a long run, that its result can be written in this format.
    ///
    /// # Errors
    ///
    /// If the format states a time, and cannot hold the one in `SOURCE_DATE_EPOCH`.
    pub fn validate(self) -> Result<(), Error> {
        if self == Self::Oscal { oscal::time().map(drop) } else { Ok(()) }
    }
}

impl Audit {
    /// Writes the result as `--format` does.
    ///
    /// # Errors
    ///
    /// If `out` fails, or [`Format::validate`] does, or a register would lack findings.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => text::write(out, self),
            Format::Json => json::write_audit(out, self),
            Format::Csv => csv::write(out, self),
            Format::Html => html::write(out, self),
            Format::Oscal => oscal::write(out, self, oscal::time().map_err(io::Error::other)?),
        }
    }

    /// Changes how many findings are listed, up to the [`Options::max_findings`] of the run.
    pub fn list_at_most(&mut self, most: usize) {
        self.findings.list_at_most(most);
    }

    /// How many decisions this run checked.
    pub fn decisions(&self) -> u64 {
        self.coverage.total().decisions()
    }

    /// How many executions this run checked. In a stream they are the seals consumed.
    pub fn executions(&self) -> u64 {
        self.coverage.total().executions
    }

    /// What this run did not check: a lasting name for each limit, and a sentence.
    pub fn not_checked(&self) -> Vec<(&'static str, String)> {
        summary::not_checked(self)
    }

    /// All that the verdict rests on: the `coverage` of the JSON result, in RFC 8785 form.
    pub fn coverage(&self) -> String {
        json::coverage(self).canonical()
    }

    /// All that decided the verdict, in RFC 8785 form. A `proof_ref` is its SHA-256.
    pub fn evidence(&self) -> String {
        self.evidence.canonical()
    }
}

/// Each of the writers fails only if `out` does.
impl Proof {
    /// Writes what `prove` prints.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        prove::write_text(out, self)
    }

    /// Writes the result that [`replay`](crate::replay()) takes.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        json::write_result(out, self.verdict(), &prove::fields(self))
    }

    /// Writes the graph that [`draw`](crate::draw) made, for Graphviz.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        prove::write_dot(out, self)
    }

    /// What was checked, in RFC 8785 form. A `proof_ref` is its SHA-256.
    pub fn evidence(&self) -> String {
        self.evidence.canonical()
    }
}

impl Error {
    /// Writes the `BLOCKED` result that stands for this error. It fails only if `out` does.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        json::write_blocked(out, self)
    }
}

/// What `sealcheck explain` prints: the page of a topic, or with none the list of them all.
///
/// # Errors
///
/// If there is no such topic.
pub fn explain(topic: Option<&str>) -> Result<String, Error> {
    let Some(topic) = topic else { return Ok(explain::index() + &corroboration::explain::index()) };
    let name = topic.to_lowercase().replace('-', "_");
    if let Some(code) = Code::from_name(&name) {
        return Ok(explain::page(&name, corroboration::explain::explanation(code)));
    }
    match explain::of_rule_or_clause(&name) {
        Some(page) => Ok(page),
        None => prove::explain_model(topic).ok_or_else(|| {
            let cause = format!("there is no rule, clause, model or property {}", quoted(topic));
            Error::usage(cause)
                .and("sealcheck explain lists the rules, and prove --list the models")
        }),
    }
}
