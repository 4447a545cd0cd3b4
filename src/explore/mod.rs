//! An exact model checker that knows no model (SPEC.md, "Models").
//!
//! `search` visits every state and judges invariants and step properties, `liveness` looks for
//! fair cycles in what it found, and `counterexample` replays each failure against the model.

mod check;
mod counterexample;
mod graph;
mod liveness;
mod model;
mod parallel;
mod result;
mod search;
mod store;

#[cfg(test)]
mod tests;

pub use check::{Budget, MOST_STATES, Stopped, check, reachable};
pub use model::{Model, Property};
pub use parallel::map_in_parallel;
pub use result::{CheckResult, Counterexample, Drawing, Judgement, PropertyKind, Step, Variables};
