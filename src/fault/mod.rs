//! What a rule says of evidence that breaks it: a clause and its values, and never a sentence.
//!
//! `list` has every clause of SPEC.md as one variant of [`Fault`]. `evidence/` and `rules/` raise
//! them, and `report/` has the words for each.

mod breach;
mod clause;
mod list;
mod value;

pub use breach::{Breach, Breaches};
#[cfg(test)]
pub use clause::Classes;
pub use clause::{Class, Clause};
pub use list::Fault;
pub use value::Shortfall;
