//! The result of one run of `verify`.

use std::fmt;

use super::coverage::{ChainCoverage, Coverage};
use super::findings::Findings;
use super::given::Given;
use super::state::{Earlier, RunState};
use super::views::Views;
use crate::input::InputDigest;
use crate::json::Json;
use crate::rule::{Mode, Rule};
use crate::rules::verdict::Counts;
use crate::verdict::Verdict;

/// What [`verify`](crate::verify()) found. Every output format is a view of this.
pub struct Audit {
    pub(super) verdict: Verdict,
    pub(super) mode: Mode,
    pub(super) inputs: Vec<InputDigest>,
    pub(super) earlier: Option<Earlier>,
    pub(super) state: RunState,
    /// The findings of earlier periods, unless they were accepted.
    pub(crate) outstanding: Counts,
    pub(crate) evidence: Json,
    /// The `options` of the evidence.
    pub(crate) options: Json,
    pub(crate) given: Given,
    pub(crate) findings: Findings,
    pub(crate) coverage: Coverage,
    pub(crate) views: Views,
}

impl Audit {
    /// Whether the evidence passed, and why or why not.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// What the input was read as.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// What was read, in order.
    pub fn inputs(&self) -> &[InputDigest] {
        &self.inputs
    }

    /// How many events or records this run checked.
    pub fn checked(&self) -> u64 {
        self.coverage.checked
    }

    /// How many entries of a trace were skipped as being of other types.
    pub fn skipped(&self) -> u64 {
        self.coverage.skipped
    }

    /// Every rule that was applied, with its exact number of findings.
    pub fn rules(&self) -> impl Iterator<Item = (Rule, u64)> + Clone {
        let counted = Rule::ALL.iter().map(|&rule| (rule, self.findings.counts_of(rule).total()));
        counted.filter(|&(rule, count)| rule.applies_to(self.mode) || count > 0)
    }

    /// How many findings the earlier periods had, if the run started from a checkpoint.
    pub fn earlier_findings(&self) -> Option<u64> {
        self.earlier.as_ref().map(|earlier| earlier.findings.total())
    }

    /// How far each chain reaches, in the order of their names. A trace has none.
    pub fn chains(&self) -> &[ChainCoverage] {
        &self.coverage.chains
    }
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Audit");
        fields.field("verdict", &self.verdict).field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
