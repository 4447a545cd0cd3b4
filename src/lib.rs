//! Checks offline what an AI-agent gateway (CAGE) really did.
//!
//! [`verify()`] holds a log to the rules, and [`prove()`] searches the formal models. Both end in
//! a [`Verdict`]. `SPEC.md` states every rule, and `README.md` is the manual of the command.
//!
//! # Examples
//!
//! Check a file, and act only on a pass:
//!
//! ```
//! use sealcheck::{Input, Options, verify};
//!
//! let audit = verify([Input::path("fixtures/trace/conformant.jsonl")], &Options::default())?;
//! assert!(audit.verdict().is_verified());
//! assert_eq!(audit.checked(), 24);
//! # Ok::<(), sealcheck::Error>(())
//! ```
//!
//! Check any reader, and go through the findings:
//!
//! ```
//! use sealcheck::{Input, Options, Rule, verify};
//!
//! let log = r#"{"type":"GOVERNANCE_TRACE","schema_version":1,"phase":"EXECUTED","seal_ref":"a"}"#;
//! let audit = verify([Input::reader("upload", log.as_bytes())], &Options::default())?;
//! assert_eq!(audit.verdict().proof_ref(), None);
//! let finding = audit.findings().next().unwrap();
//! assert_eq!(finding.rule, Rule::NoDirectBind);
//! assert_eq!(finding.location.unwrap().to_string(), "upload:1");
//! # Ok::<(), sealcheck::Error>(())
//! ```
//!
//! Check a signed archive from genesis, and keep the state for the next period:
//!
//! ```
//! use sealcheck::{Input, Options, verify};
//!
//! let mut options = Options::default();
//! options.custody_key = Some("fixtures/archive.pem".into());
//! options.expected.genesis = true;
//! let mut audit = verify([Input::path("fixtures/archive")], &options)?;
//! assert!(audit.verdict().is_verified());
//! assert_eq!(audit.chains()[0].last_sequence, Some(9));
//!
//! let mut checkpoint = Vec::new();
//! audit.write_checkpoint(&mut checkpoint)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Read what happened, and for how much:
//!
//! ```
//! use sealcheck::{Input, Options, verify};
//!
//! let audit = verify([Input::path("fixtures/stream/failing.jsonl")], &Options::default())?;
//! let causes = audit.causes();
//! assert_eq!(causes.iter().map(|cause| cause.incidents).sum::<u64>(), audit.incidents());
//! let overdraft = audit.findings().find(|it| it.clause.to_string() == "cbf_barrier.4").unwrap();
//! assert_eq!(overdraft.action().as_deref(), Some("transfer_funds"));
//! assert_eq!(overdraft.amount, Some(90.0));
//!
//! let cash = &audit.ledger()[0];
//! assert_eq!((cash.committed.count(), cash.committed.amount()), (1, 90.0));
//! # Ok::<(), sealcheck::Error>(())
//! ```
//!
//! Save a result, and replay it as the other party would:
//!
//! ```
//! use sealcheck::{Format, Input, Options, replay, verify};
//!
//! let evidence = || [Input::path("fixtures/stream/failing.jsonl")];
//! let mut saved = Vec::new();
//! verify(evidence(), &Options::default())?.write(Format::Json, &mut saved)?;
//!
//! let again = replay(Input::reader("result", &saved[..]), evidence(), &Options::default())?;
//! assert!(again.is_reproduced() && !again.verdict().is_verified());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Search a model:
//!
//! ```
//! use sealcheck::{ProveOptions, prove};
//!
//! let mut options = ProveOptions::default();
//! options.model = Some("governance".into());
//! options.config = Some("ungated".into());
//! let proof = prove(&options)?;
//! assert_eq!(proof.runs()[0].states(), 17);
//! assert!(proof.runs()[0].violated().contains(&"NoDirectBind"));
//! # Ok::<(), sealcheck::Error>(())
//! ```
//!
//! # A reading guide for auditors
//!
//! Read `src/` in this order, with `SPEC.md` beside it. Each module imports only from those before
//! it, and `tests/layout.rs` holds the code to this very table. Skip whatever is named `tests` or
//! `testing`: it is not in the product.
//!
//! | Read | To see that | `SPEC.md` |
//! |---|---|---|
//! | `memory`, `threads`, `named`, `collections/` | a lack of memory or threads is no abort, and keys are compared whole | Limits |
//! | `crypto/` | the hash is SHA-256, and a signature is ECDSA or RSA | Cryptography |
//! | `json/` | a text has one meaning or none | Input |
//! | `verdict` | only a pass has a `proof_ref` | The result |
//! | `terms`, `time`, `rule`, `place`, `id`, `member`, `period` | identifiers are compared whole | Terms |
//! | `explore/`, `models/` | the governance model is the one that is proved | Models |
//! | `input/` | every byte is hashed, and every entry is handed on once, in order | Input |
//! | `fault/` | each clause is one variant | Every table of clauses |
//! | `evidence/` | bytes become typed events, records and batches, or break a clause of form | Traces, Streams, Archives |
//! | `rules/` | each arm is its clause; its `mod` says which file has which | The same, and Audit periods |
//! | `verify/` | every entry and finding is counted, and the verdict follows | The result |
//! | `prove/` | each search gives what is pinned | Models |
//! | `corroborate/` | signed documents are paired with a cloud's audit log | Corroboration |
//! | `conformance/` | other people's reports and tokens are judged | Conformance reports |
//! | `replay/` | a saved record is compared with a new run | Replay |
//! | `report/` | a result is only shown, and never decided | The result |
//! | `cli/` | the exit code is the verdict's, and only the public API is used | Commands |
//!
//! The verdict of `verify` rests on the rows down to `verify/`, and on `cli/`. Within `verify/`:
//!
//! | Files | Are about |
//! |---|---|
//! | `options`, `inputs`, `order`, `unordered` | what is read, and in what order |
//! | `state`, `places`, `findings`, `coverage` | what a run keeps. Of coverage only `checked` decides: a run that checked nothing does not pass |
//! | `examine`, `run`, `log`, `audit` | the run itself, and what it gives |
//! | `archive/` | which batches are read, for an archive |
//! | `checkpoint/` | how the state is saved and read again, for audit periods |
//! | `views/`, `show`, `given` | what an auditor is told besides. They decide nothing |
//!
//! Each checker has two halves. The first, `verify/examine`, is a pure function of one entry: it
//! applies the rules that need no history, and returns a small fact. The second, `verify/run`, takes
//! the facts in input order. Only the first runs on several threads, and a checkpoint is the
//! second's state.
//!
//! ## Where `unsafe` is
//!
//! Only the two SHA-256 kernels have any: `crypto/sha256/x86.rs` and `crypto/sha256/arm.rs`.
//! Each use is one of two kinds, and has its argument beside it.
//!
//! - A call to a function that is compiled for the SHA instructions. It is reached only through a
//!   type whose one constructor has asked the processor for them.
//! - A vector load or store. It goes through a reference to an array of that very size.
//!
//! Tests hold each kernel to its portable twin and to NIST's vectors. To build with no `unsafe` at
//! all, use `cargo build --release --no-default-features`, or leave out the `--cfg` from the
//! README's `rustc` lines. The compiler then forbids it, and the results are the same.

#![cfg_attr(feature = "kernels", deny(unsafe_code))]
#![cfg_attr(not(feature = "kernels"), forbid(unsafe_code))]
#![warn(missing_docs)]

pub mod cli;
mod collections;
mod conformance;
mod corroborate;
mod crypto;
mod evidence;
mod explore;
mod fault;
mod id;
mod input;
mod json;
mod member;
mod memory;
mod models;
mod named;
mod period;
mod place;
mod prove;
mod replay;
mod report;
mod rule;
mod rules;
mod terms;
mod threads;
mod time;
mod verdict;
mod verify;

pub use conformance::time::report_time;
pub use conformance::{ConformanceReport, Identity, Posture, Signer};
pub use corroborate::{
    CorroborateInputs, CorroborateOptions, Corroboration, SigningKey, corroborate,
};
pub use crypto::Digest;
pub use evidence::listing::{root as archive_root, visit_archive};
pub use explore::{Counterexample, Step, Variables};
pub use fault::Clause;
pub use input::{Input, InputDigest};
pub use period::Period;
pub use prove::{Proof, ProveOptions, Run, draw, prove};
pub use replay::{Replay, Rerun};
pub use report::corroboration::Discrepancy;
pub use report::finding::{Finding, Location};
pub use report::overview::{BrokenClause, Cause, Example, SampledSeal, Site};
pub use report::prove::{write_list as write_models, write_list_as_json as write_models_as_json};
pub use report::render::{Format, explain};
pub use report::replay::replay;
pub use report::story::StoryRecord;
pub use report::wording::printable;
pub use rule::{Mode, Rule};
pub use rules::Expectations;
pub use time::{Day, Time};
pub use verdict::{Error, ErrorKind, ProofRef, Reason, Status, Verdict};
pub use verify::views::{Account, ActionCounts, Dates, DayCounts, Floor, Total};
pub use verify::{Audit, ChainCoverage, Options, Sampling, Start, Story, show, verify};

/// The release. It is written here so that bare `rustc` can build the crate.
pub const VERSION: &str = "0.2.1";

/// The RFC 8785 form of the one JSON document in a file. `-` is standard input.
///
/// # Errors
///
/// If the file cannot be read, or is not strict JSON.
pub fn canonical(path: &std::path::Path) -> Result<String, Error> {
    Ok(input::read_json(path)?.root().canonical())
}

#[cfg(test)]
#[path = "../tests/support/rng.rs"]
mod rng;
