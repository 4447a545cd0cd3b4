//! The rules: a file for each section of SPEC.md, and in it an arm for each clause.
//!
//! A rule takes typed evidence and raises faults. It knows no JSON, file, thread or wording. The
//! clauses about the form of one entry are raised where it is read, in `evidence/`.
//!
//! | File | Section of SPEC.md |
//! |---|---|
//! | `verdict` | The verdict |
//! | `plan`, `coverage`, `seal`, `reachable`, `narrow` | The rules of a decision |
//! | `trace` | Seals in a trace |
//! | `stream`, `state` | Streams: which rules a record meets, and what they remember |
//! | `chain` | The chain |
//! | `repeat`, `second_chain` | Repeats; A second chain |
//! | `clock` | Time and cuts |
//! | `thresholds` | Thresholds |
//! | `consumption` | Decisions and consumptions |
//! | `actuation` | Trace events and receipts |
//! | `barrier`, `debits` | The barrier; Debits |
//! | `settlement`, `in_flight` | Settlements; In flight |
//! | `refusals`, `fences` | Refusals; Fences |
//! | `expectations` | Expectations |
//! | `custody`, `continuity` | Each batch; Across batches |
//! | `period` | A period of an archive |

mod actuation;
mod barrier;
pub mod chain;
pub mod clock;
mod consumption;
pub mod continuity;
mod coverage;
pub mod custody;
mod debits;
mod expectations;
mod fences;
mod in_flight;
mod narrow;
pub mod period;
mod plan;
pub mod reachable;
mod refusals;
pub mod repeat;
mod seal;
pub mod second_chain;
mod settlement;
pub mod state;
pub mod stream;
mod thresholds;
pub mod trace;
pub mod verdict;

#[cfg(test)]
mod tests;

pub use expectations::{Expectations, HashSightings};

use crate::evidence::Ruling;
use crate::fault::Breaches;

/// Applies `plan`, `coverage` and `reachable`, which read nothing but the ruling.
pub fn hold_to_model(ruling: &Ruling, out: &mut Breaches) {
    plan::plan(ruling, out);
    coverage::coverage(ruling, out);
    reachable::reachable(ruling, out);
}
