//! Checks offline that an AI-agent gateway's evidence conforms to its governance model.

#![cfg_attr(feature = "kernels", deny(unsafe_code))]
#![cfg_attr(not(feature = "kernels"), forbid(unsafe_code))]
#![warn(missing_docs)]

mod crypto;
mod explore;
mod models;

#[cfg(test)]
#[path = "../tests/support/rng.rs"]
mod rng;
