//! SHA-256 and signature verification (SPEC.md, Cryptography).

mod digest;
mod sha256;

pub use digest::Digest;
pub use sha256::{Sha256, sha256};
