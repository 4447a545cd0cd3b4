//! Signed documents against a cloud audit log (SPEC.md, "Corroboration").
//!
//! `document` and `entry` read one value of each side, and `change` has the tables of what is
//! watched. `documents` and `export` gather the sides. `pairing` and `edge` match them up, and
//! `judge` raises the faults. The verdict of `verify` depends on none of this.

mod change;
mod document;
mod documents;
mod edge;
mod entry;
mod export;
mod fault;
mod judge;
mod options;
mod pairing;
mod source;
mod terms;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use fault::{Code, Edge, Mismatch, PlacedMismatch};
pub use options::{CorroborateInputs, CorroborateOptions};
pub use source::Sources;
pub use terms::{SigningKey, Span};

use crate::json::Json;
use crate::period::Period;
use crate::verdict::{Error, RULESET, Reason, Verdict};
use documents::Documents;
use export::Export;
use options::Callers;

/// What [`corroborate()`] found.
pub struct Corroboration {
    verdict: Verdict,
    pub(crate) evidence: Json,
    pub(crate) sources: Sources,
    pub(crate) counts: PairingCounts,
    /// In the order in which they are reported, with each member of an edge.
    pub(crate) findings: Vec<PlacedMismatch>,
    pub(crate) paired_keys: Vec<SigningKey>,
    pub(crate) assumed_project: Option<String>,
    pub(crate) period: Option<Period>,
    /// The times of the export's entries that are not foreign.
    pub(crate) export_span: Option<Span>,
}

/// None of these but `checked` decides a verdict.
#[derive(Default)]
pub struct PairingCounts {
    pub checked: u64,
    pub pairs: u64,
    pub unsigned: u64,
    pub of_unpaired_keys: u64,
    pub outside_period: u64,
    pub calls: u64,
    pub changes: u64,
    pub foreign: u64,
    pub repeated: u64,
}

/// Pairs signed documents with the signing calls in an export of Google Cloud's audit log, and
/// looks there for changes that no trusted deployer made. It checks no signature.
///
/// # Errors
///
/// If the options make no sense, there is no export, or an input is unreadable.
///
/// # Examples
///
/// ```
/// use sealcheck::{CorroborateInputs, CorroborateOptions, Input, corroborate};
///
/// let mut inputs = CorroborateInputs::default();
/// inputs.audit_logs.push(Input::path("fixtures/audit-log.json"));
/// inputs.evidence.push(Input::path("fixtures/archive"));
/// let mut options = CorroborateOptions::default();
/// options.trusted_deployers.push("deployer@example.test".into());
/// let corroboration = corroborate(inputs, &options)?;
/// assert!(corroboration.verdict().is_verified());
/// assert_eq!(corroboration.pairs(), 4);
/// # Ok::<(), sealcheck::Error>(())
/// ```
pub fn corroborate(
    inputs: CorroborateInputs,
    options: &CorroborateOptions,
) -> Result<Corroboration, Error> {
    options.validate(&inputs)?;
    let paired_keys = options.paired_keys(&inputs);
    let mut sources = Sources::default();
    let export = Export::read(inputs.audit_logs, options.threads, &mut sources)?;
    let mut documents = Documents::default();
    for (&key, inputs) in
        SigningKey::ALL.iter().zip([inputs.evidence, inputs.seals, inputs.snapshots])
    {
        documents.read(key, inputs, options.threads, &mut sources)?;
    }
    let given = documents.signed.len();
    documents.signed.retain(|document| paired_keys.contains(&document.key));

    let callers = Callers::new(options, export.first_project.as_deref());
    let judged = judge::judge(&documents.signed, &export, &paired_keys, &callers, options);
    let counts = PairingCounts {
        checked: judged.checked,
        pairs: judged.pairs,
        unsigned: documents.unsigned,
        of_unpaired_keys: (given - documents.signed.len()) as u64,
        outside_period: documents.signed.len() as u64 - judged.checked,
        calls: export.calls.len() as u64,
        changes: export.changes.len() as u64,
        foreign: export.foreign,
        repeated: export.repeated,
    };
    let evidence = Json::object([
        ("claim", "corroboration".into()),
        ("ruleset", RULESET.into()),
        ("inputs", sources.evidence()),
        ("options", options.evidence(&paired_keys)),
        ("checked", counts.checked.into()),
    ]);
    Ok(Corroboration {
        verdict: Verdict::new(reason(&judged.findings, counts.checked), &evidence),
        evidence,
        sources,
        counts,
        findings: judged.findings,
        paired_keys,
        assumed_project: callers.assumed_project,
        period: options.period,
        export_span: export.span,
    })
}

fn reason(findings: &[PlacedMismatch], checked: u64) -> Reason {
    if findings.iter().any(|finding| !finding.fault.is_undecided()) {
        Reason::Violated
    } else if !findings.is_empty() {
        Reason::Undecided
    } else if checked == 0 {
        Reason::Empty
    } else {
        Reason::Conforms
    }
}

impl Corroboration {
    /// Verified if some document was checked, and there is no finding.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The number of signed documents that were checked.
    pub fn checked(&self) -> u64 {
        self.counts.checked
    }

    /// How many of those have their signing call.
    pub fn pairs(&self) -> u64 {
        self.counts.pairs
    }

    /// The number of batches that the evidence key signed, and that were not handed over.
    pub fn withheld_batches(&self) -> u64 {
        let digests = self.findings.iter().filter_map(|finding| match finding.fault {
            Mismatch::BatchWithheld { digest } => Some(digest),
            _ => None,
        });
        digests.collect::<HashSet<_>>().len() as u64
    }

    /// All that decided the verdict, in RFC 8785 form. A `proof_ref` is its SHA-256.
    pub fn evidence(&self) -> String {
        self.evidence.canonical()
    }
}
