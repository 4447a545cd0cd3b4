//! SHA-256 and signature verification.
