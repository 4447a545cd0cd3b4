//! The rules of a custody archive (SPEC.md, "Archives").
//!
//! [`Listing`] finds the batches. [`examine`] is the first half of the checker, which reads one
//! batch and its attestation. [`Continuity`] is the second, which joins the batches.

mod attestation;
mod batch;
mod continuity;
mod keys;
mod listing;

pub use batch::{Examined, Scratch, examine};
pub use continuity::{Continuity, Link};
pub use keys::Keys;
pub use listing::{ArchiveDigest, Batch, Listing, Suffix, root, visit_archive};
