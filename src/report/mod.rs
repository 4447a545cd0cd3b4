//! Views of a result. None of them computes a verdict.

mod command;
mod conformance;
pub mod corroboration;
mod csv;
pub mod explain;
pub mod finding;
pub mod html;
pub mod json;
mod json_overview;
pub mod oscal;
pub mod overview;
pub mod prove;
pub mod render;
pub mod replay;
mod sentence;
pub mod spec;
mod standing;
pub mod story;
pub mod summary;
pub mod text;
pub mod wording;
