//! One request passing through the gateway's tiers (SPEC.md, `governance`).
//!
//! A trace verdict rests on `vocabulary` and `transitions` alone.

mod transitions;
mod vocabulary;

pub use transitions::{Governance, State};
pub use vocabulary::*;
