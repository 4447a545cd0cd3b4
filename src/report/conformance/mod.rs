//! The conformance report and its attestation.
