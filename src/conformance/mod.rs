//! The reference verifier's report, and its attestation (SPEC.md, "Conformance reports").

mod envelope;
mod file;
mod identity;
mod keys;
mod outcomes;
mod pins;
mod read;
mod report;
mod shape;
#[cfg(test)]
mod tests;
pub mod time;
mod token;

pub use envelope::Envelope;
pub use file::ConformanceReport;
pub use identity::Identity;
pub use outcomes::{INPUT_ASSERTION, input_passes};
pub use report::{Assertion, Posture, Report, ReportInput, ReportMode};
pub use token::Signer;
