//! Who says that they ran the check, and on whose work.

use super::shape::require;
use crate::json::quoted;
use crate::terms::{is_blank, is_space};
use crate::verdict::Error;

/// The seven identity flags, as they were given. They are claims: nothing here verifies them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// `--provider-id`.
    pub provider_id: String,
    /// `--adapter-author-org`.
    pub adapter_author_org: String,
    /// `--counterparty-org`.
    pub counterparty_org: String,
    /// `--adapter-version`.
    pub adapter_version: String,
    /// `--adapter-commit`.
    pub adapter_commit: String,
    /// `--runner-org`.
    pub runner_org: String,
    /// `--runner-identity`.
    pub runner_identity: String,
}

impl Identity {
    /// Checks that a report can hold these.
    ///
    /// # Errors
    ///
    /// If one is blank, an organisation has no Latin letter or digit, or the commit is too short.
    pub fn validate(&self) -> Result<(), Error> {
        self.check().map_err(Error::usage)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        not_blank("provider_id", &self.provider_id)?;
        organisation("adapter_author_org", &self.adapter_author_org)?;
        organisation("counterparty_org", &self.counterparty_org)?;
        not_blank("adapter_version", &self.adapter_version)?;
        let commit = self.adapter_commit.trim_matches(is_space);
        require(commit.chars().count() >= 7, || {
            format!("adapter_commit must have at least 7 characters, found {}", quoted(commit))
        })?;
        organisation("runner_org", &self.runner_org)?;
        not_blank("runner_identity", &self.runner_identity)
    }

    pub(super) fn is_run_by_author(&self) -> bool {
        comparison_form(&self.runner_org) == comparison_form(&self.adapter_author_org)
    }
}

pub(super) fn not_blank(name: &str, text: &str) -> Result<(), String> {
    require(!is_blank(text), || format!("{name} must not be blank"))
}

fn organisation(name: &str, text: &str) -> Result<(), String> {
    require(!comparison_form(text).is_empty(), || {
        format!("{name} must hold a letter from A to Z or a digit, found {}", quoted(text))
    })
}

/// The runs of `a-z0-9` that are left after full case folding, with one space between runs.
pub(super) fn comparison_form(organisation: &str) -> String {
    let mut folded = String::new();
    for character in organisation.chars() {
        // These are all that fold to something in `a-z`. A space stands for an accent.
        match character {
            '\u{df}' | '\u{1e9e}' => folded += "ss",
            '\u{130}' => folded += "i ",
            '\u{149}' => folded += " n",
            '\u{17f}' => folded += "s",
            '\u{1f0}' => folded += "j ",
            '\u{1e96}' => folded += "h ",
            '\u{1e97}' => folded += "t ",
            '\u{1e98}' => folded += "w ",
            '\u{1e99}' => folded += "y ",
            '\u{1e9a}' => folded += "a ",
            '\u{212a}' => folded += "k",
            '\u{fb00}' => folded += "ff",
            '\u{fb01}' => folded += "fi",
            '\u{fb02}' => folded += "fl",
            '\u{fb03}' => folded += "ffi",
            '\u{fb04}' => folded += "ffl",
            '\u{fb05}' | '\u{fb06}' => folded += "st",
            _ => folded.push(character.to_ascii_lowercase()),
        }
    }
    let runs = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    Vec::from_iter(runs).join(" ")
}
