//! Views of a result. None of them computes a verdict.

mod conformance;
pub mod corroboration;
pub mod explain;
pub mod finding;
pub mod html;
pub mod json;
pub mod oscal;
pub mod prove;
pub mod render;
pub mod replay;
mod sentence;
mod standing;
pub mod summary;
pub mod text;
pub mod wording;
