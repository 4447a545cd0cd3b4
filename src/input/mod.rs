//! Reading: whole small files, the framing of logs, and the one ordered parallel pipeline.

mod chunk;
mod framing;
mod hint;
mod log;
mod origin;
mod packaging;
pub mod pipeline;
mod reader;
mod redis;
mod source;
mod whole;

#[cfg(test)]
mod tests;

pub use chunk::{Chunk, Entry, MAX_HELD};
pub use framing::Framing;
pub use log::{Input, InputDigest, Log};
pub use packaging::Packaging;
pub use reader::Reader;
pub use whole::{MAX_ENTRY, parse_file, read_file, read_json, text_of};
