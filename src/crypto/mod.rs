//! SHA-256 and signature verification (SPEC.md, Cryptography).
//!
//! Only public values pass through here, so nothing needs to run in constant time.

mod digest;
mod encoding;
mod modular;
pub mod p256;
pub mod pem;
pub mod rsa;
mod sha256;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use digest::Digest;
pub use encoding::{decode_base64url, decode_hex};
pub use sha256::{HashQueue, Sha256, sha256};
