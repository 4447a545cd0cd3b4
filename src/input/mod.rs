//! Reading: whole small files, the framing of logs, and the one ordered parallel pipeline.

mod hint;
mod whole;

pub use whole::{MAX_ENTRY, parse_file, read_file, read_json};
