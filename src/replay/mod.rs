//! A saved record against a new run (SPEC.md, "Replay").
//!
//! The record may come from the party under audit, so it can add demands but never narrow the
//! check, and the work that it causes is linear in its length.

mod detail;
mod differences;
mod figures;
mod first;
mod options;
mod record;
mod report;
mod result;
mod run;
mod split;

pub use run::{Replay, Rerun, replay_with};
