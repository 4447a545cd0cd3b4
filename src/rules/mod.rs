//! The rules: a file for each section of SPEC.md, and in it an arm for each clause.
//!
//! A rule takes typed evidence and raises faults. It knows no JSON, file, thread or wording. To find
//! a clause, search this folder and `evidence/` for the name in the last column of its row. The
//! code there reads so:
//!
//! - `out.add(fault)` raises it, and `add_once` does so at most once for an entry.
//! - `.against(place)` names the earlier entry in conflict, which is the finding's `related`.
//! - `.of_class(class)` gives the class, where the row says *either*.
//! - A `return` or an `else` after it is what SPEC.md says under *Order*.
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
//! | `custody`, `continuity` | The folder and Each batch; Across batches |
//! | `period` | A period of an archive |
//!
//! The clauses about the form of one entry or file are raised where it is read, in `evidence/`.
//!
//! | File of `evidence/` | Clauses |
//! |---|---|
//! | `entry`, `event` | `schema` |
//! | `link`, `record` | `chain_schema`; `decision_schema.2` and `.4`; `thresholds.1`; `reconciliation_fence.1` |
//! | `digests` | `digest_format` |
//! | `request` | `decision_schema.1`; `thresholds.1`; `no_direct_bind.4` and `.12`, with no seal; `settlement.1` |
//! | `debit` | `cbf_barrier.1`; `cbf_rollback.1` |
//! | `refusal` | `refusal_evidence.1`; `infrastructure_block` |
//! | `listing` | none, but it sorts out the files that `custody` reports as `custody_digest.1` and `.10` |
//! | `batch` | `custody_signature.1` to `.4`, `.10` and `.11` |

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
use reachable::Projection;

/// Applies `plan`, `coverage` and `reachable`, which read nothing but the ruling. It gives the state
/// that the ruling projects to, if there is one.
pub fn hold_to_model(ruling: &Ruling, out: &mut Breaches) -> Option<Projection> {
    plan::plan(ruling, out);
    coverage::coverage(ruling, out);
    reachable::reachable(ruling, out)
}
