//! Strict JSON: the one parser, RFC 8785 output, and a tree for what we write ourselves.

mod canonical;
mod document;
mod error;
mod names;
mod node;
mod parse;
mod scan;
mod stops;
mod string;
mod value;
mod write;

#[cfg(test)]
mod tests;

pub use canonical::{canonical_number, canonical_string};
pub use document::{Document, MAX_LENGTH, room_to_parse};
pub use error::{Flaw, ParseError, quoted};
pub use node::Kind;
#[cfg(test)]
pub use node::MEMBERS_VISITED;
pub use scan::{count, find, is_white_space, value_length, without_mark};
pub use value::{MAX_WHOLE, Value};
pub use write::{Json, ObjectText, Pretty};
