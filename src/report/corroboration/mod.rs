//! What a corroboration found, as text, as a result, and as the reference verifier's object.

mod discrepancy;
pub mod explain;
mod json;
mod sentence;
mod text;

use std::io::{self, Write};

pub use discrepancy::Discrepancy;

use crate::corroborate::Corroboration;

/// Each of the writers fails only if `out` does.
impl Corroboration {
    /// Writes what the command prints, with about `most` findings.
    pub fn write_text(&self, most: usize, out: &mut dyn Write) -> io::Result<()> {
        text::write(out, self, most)
    }

    /// Writes the three-state result, with about `most` findings.
    pub fn write_json(&self, most: usize, out: &mut dyn Write) -> io::Result<()> {
        json::write_result(out, self, most)
    }

    /// Writes the `cage-audit-corroboration-report/1` of `--json` and `--output`.
    pub fn write_report(&self, out: &mut dyn Write) -> io::Result<()> {
        json::write_report(out, self)
    }
}
