//! Checks offline that an AI-agent gateway's evidence conforms to its governance model.

#![cfg_attr(feature = "kernels", deny(unsafe_code))]
#![cfg_attr(not(feature = "kernels"), forbid(unsafe_code))]
#![warn(missing_docs)]

pub mod cli;
mod crypto;
mod explore;
mod input;
mod json;
mod models;
mod prove;
mod report;
mod verdict;

pub use verdict::{Error, ProofRef, Reason, Status, Verdict};

/// The release. It is written here so that bare `rustc` can build the crate.
pub const VERSION: &str = "0.1.0";

#[cfg(test)]
#[path = "../tests/support/rng.rs"]
mod rng;
