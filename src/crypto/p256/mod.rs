//! Verification of ECDSA signatures on P-256 (FIPS 186-5, 6.4.2).
//!
//! Read `field`, `curve`, `multiply` and `ecdsa`, in that order.

mod curve;
mod ecdsa;
mod field;
mod multiply;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use ecdsa::{PublicKey, Signature, SignedDigest, find_signers};
