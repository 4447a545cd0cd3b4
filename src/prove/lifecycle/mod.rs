//! `prove lifecycle`: the rules of a stream against the life of a request (SPEC.md, `lifecycle`).
//!
//! | File | Job |
//! |---|---|
//! | `letter`, `alphabet`, `payload` | The records of a model's log, and their bytes |
//! | `checker`, `normal` | The product's own rules, on a finite state |
//! | `monitor`, `anything` | The promise, and a writer who may write anything |
//! | `gateway`, `honest` | An honest gateway, and what befalls its records |
//! | `parts` | What is searched |

mod alphabet;
mod anything;
mod checker;
mod gateway;
mod honest;
mod letter;
mod monitor;
mod normal;
mod parts;
mod payload;

#[cfg(test)]
mod tests;

use crate::explore::{Budget, CheckResult, Stopped, check};
use crate::fault::Clause;
use crate::models::constants::{Constants, Domain};
use crate::models::entry::ModelEntry;
use anything::Anything;
use honest::Honest;
use parts::{ALPHABETS, DEPLOYMENTS, select};

pub const ENTRY: ModelEntry = ModelEntry {
    name: "lifecycle",
    about: "Do sealcheck's own rules pass a broken promise, or accuse an honest gateway?",
    shows: "Over small alphabets, verify passes no broken promise and accuses no whole, honest log.",
    shows_in_part: Some(shows),
    constants: &[
        ("Search", Domain::Described(&parts::NAMES, "a search or a part in SPEC.md"), "anything"),
        ("Without", Domain::Described(WITHOUT, "none, or a clause of the joins"), "none"),
        ("AllFirm", Domain::Flag, "false"),
    ],
    configs: &[
        ("anything", &[]),
        ("honest", &[("Search", "honest")]),
        ("faults", &[("Search", "faults")]),
        ("anything-large", &[("Search", "anything-large")]),
        ("honest-large", &[("Search", "honest-large")]),
        ("faults-large", &[("Search", "faults-large")]),
        ("reused-seal", &[("Search", "seals"), ("Without", "single_use.3")]),
        ("all-firm", &[("Search", "rollout"), ("AllFirm", "true")]),
    ],
    is_sweep: false,
    check: search,
};

/// After `none`, the clauses of the joins: those that hold a record to an earlier one, other than
/// by its link.
#[rustfmt::skip]
const WITHOUT: &[&str] = &[
    "none",
    "chain_continuity.10", "thresholds.3", "thresholds.4",
    "no_direct_bind.5", "no_direct_bind.6", "no_direct_bind.7", "no_direct_bind.8",
    "no_direct_bind.9", "no_direct_bind.10", "no_direct_bind.11", "no_direct_bind.13",
    "no_direct_bind.14", "no_direct_bind.15", "no_direct_bind.16", "no_direct_bind.17",
    "no_direct_bind.18",
    "single_use.1", "single_use.3", "single_use.4", "single_use.5", "single_use.6",
    "cbf_barrier.7", "cbf_barrier.8", "cbf_barrier.9", "cbf_barrier.10", "cbf_barrier.11",
    "cbf_barrier.12",
    "cbf_rollback.3", "cbf_rollback.4", "cbf_rollback.5", "cbf_rollback.6", "cbf_rollback.7",
    "cbf_rollback.8",
    "settlement.2", "settlement.6", "settlement.7", "settlement.10", "settlement.11",
    "settlement.12", "settlement.13", "settlement.14", "settlement.15", "settlement.16",
    "settlement.17", "settlement.18", "settlement.19",
    "refusal_evidence.3",
    "reconciliation_fence.2", "reconciliation_fence.3", "reconciliation_fence.4",
    "reconciliation_fence.5", "reconciliation_fence.6",
];

fn search(constants: &Constants, budget: Budget) -> Result<CheckResult, Stopped> {
    let (name, without) = (constants.word("Search"), constants.word("Without"));
    let without = Clause::ALL.iter().copied().find(|clause| clause.to_string() == without);
    match &select(DEPLOYMENTS, name)[..] {
        [] => check(&Anything::new(&select(ALPHABETS, name), without), budget),
        parts => check(&Honest::new(parts, without, constants.flag("AllFirm")), budget),
    }
}

fn shows(constants: &Constants) -> &'static str {
    match select(DEPLOYMENTS, constants.word("Search")).first() {
        None => {
            "No log over a small alphabet, of any length, breaks the gateway's promise and passes."
        }
        Some((_, deployment)) if deployment.has_mishaps() => {
            "The known faults of an honest gateway get it no accusation, but for a hole in its log."
        }
        Some(_) => "An honest gateway that meets no fault gets no finding.",
    }
}
