//! Strict JSON: the one parser, RFC 8785 output, and a tree for what we write ourselves.

mod canonical;
mod error;
mod parse;
mod scan;
mod string;
mod value;
mod write;

#[cfg(test)]
mod tests;

pub use canonical::{canonical_number, canonical_string};
pub use error::{Error, Fault, quoted};
pub use parse::{Document, MAX_LENGTH};
pub use scan::{BLOCK, find, is_white_space, masks, without_mark};
pub use value::{Kind, MAX_WHOLE, Value};
pub use write::{Json, Pretty};
