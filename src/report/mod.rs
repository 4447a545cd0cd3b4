//! Views of a result. None of them computes a verdict.

pub mod conformance;
pub mod json;
pub mod prove;
pub mod wording;
