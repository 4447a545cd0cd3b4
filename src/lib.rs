//! Checks offline that an AI-agent gateway's evidence conforms to its governance model.

#![cfg_attr(feature = "kernels", deny(unsafe_code))]
#![cfg_attr(not(feature = "kernels"), forbid(unsafe_code))]
#![warn(missing_docs)]

pub mod cli;
mod crypto;
mod custody;
mod explore;
mod finding;
mod findings;
mod input;
mod json;
mod models;
mod prove;
mod report;
mod rule;
mod state;
mod stream;
mod terms;
mod trace;
mod verdict;
mod verify;

pub use crypto::Digest;
pub use finding::{Finding, Location};
pub use input::{Input, InputDigest};
pub use rule::{Mode, Rule};
pub use stream::Expectations;
pub use verdict::{Error, ProofRef, Reason, Status, Verdict};
pub use verify::{Audit, ChainCoverage, Options, Start, verify};

/// The release. It is written here so that bare `rustc` can build the crate.
pub const VERSION: &str = "0.1.0";

#[cfg(test)]
#[path = "../tests/support/rng.rs"]
mod rng;
