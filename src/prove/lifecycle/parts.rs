//! What `lifecycle` searches. SPEC.md has the same tables.
//!
//! All values of all members at once are too many, so each search is made of overlapping parts.

use super::alphabet::Alphabet;
use super::gateway::Mishap::{self, *};
use super::gateway::{Conduct, Deployment};
use super::letter::Form::{Allowed, Approved, Everlasting, Narrowed, Unsound};
use super::letter::Letter::{self, Fence, HalfHour, Hour, OtherStream, Quarantine, Refusal};
use super::letter::Tiers::{Both, Cbf, Fiscal, Neither};
use super::letter::{Deed, Form, Ground, Plan};
use crate::evidence::ReceiptType::{self, Accepted, Indeterminate, Refused};
use crate::evidence::RollbackStatus::{self, Refunded};

/// The name of its search, its own name, and what may be written in it.
pub type NamedPart<T> = (&'static str, &'static str, T);

/// The parts of the search with this name, or the one part that has it.
pub fn select<T: Copy>(parts: &[NamedPart<T>], name: &str) -> Vec<(&'static str, T)> {
    let named = parts.iter().filter(|(search, part, _)| name == *search || name == *part);
    named.map(|&(_, part, content)| (part, content)).collect()
}

/// Each part's search and its own name.
pub const NAMES: [&str; 2 * (ALPHABETS.len() + DEPLOYMENTS.len())] = {
    let (mut names, mut at) = ([""; 2 * (ALPHABETS.len() + DEPLOYMENTS.len())], 0);
    while 2 * at < names.len() {
        (names[2 * at], names[2 * at + 1]) = match at.checked_sub(ALPHABETS.len()) {
            None => (ALPHABETS[at].0, ALPHABETS[at].1),
            Some(at) => (DEPLOYMENTS[at].0, DEPLOYMENTS[at].1),
        };
        at += 1;
    }
    names
};

#[rustfmt::skip]
pub const ALPHABETS: &[NamedPart<Alphabet>] = &[
    ("anything", "outcomes", Alphabet {
        receipts: RECEIPTS,
        rollbacks: RollbackStatus::ALL,
        others: &[HalfHour, MISREFUNDS[0], MISREFUNDS[1]],
        has_trace_events: true,
        ..ONE
    }),
    ("anything", "actions", Alphabet { actions: ACTIONS, params: 2, has_trace_events: true, receipts: &[Accepted], ..ONE }),
    ("anything", "plans", Alphabet {
        plans: PLANS,
        settled_tiers: &[Neither, Cbf, Fiscal, Both],
        has_trace_events: true,
        others: &[Hour],
        ..ONE
    }),
    ("anything", "seals", Alphabet {
        debits: 0,
        plans: &[Plan(Allowed, Fiscal)],
        settled_tiers: &[Fiscal],
        receipts: &[Accepted, Refused],
        others: &[HalfHour],
        ..TWO
    }),
    ("anything", "debits", TWO),
    ("anything", "hours", Alphabet { debits: 2, others: &[HalfHour], ..ONE }),
    ("anything", "chains", Alphabet { has_trace_events: true, receipts: &[Accepted], others: CHAINS, ..ONE }),
    ("anything", "floors", Alphabet { seals: 0, debits: 2, loadings: 2, rollbacks: &[], ..ONE }),
    ("anything-large", "one-request", Alphabet { params: 1, ..EVERY_MEMBER }),
    ("anything-large", "two-requests", Alphabet { receipts: &[Accepted, Refused], others: &[HalfHour], ..TWO }),
    ("anything-large", "two-actions", Alphabet { actions: ACTIONS, ..TWO }),
    ("anything-large", "two-streams", Alphabet { decisions: 1, others: &[OtherStream], ..TWO }),
    ("anything-large", "two-chains", Alphabet { others: &[Letter::Restart], ..TWO }),
];

const ACTIONS: &[Deed] = &[Deed::Pay, Deed::Quote];
const RECEIPTS: &[ReceiptType] = &[Accepted, Indeterminate, Refused];
const CHAINS: &[Letter] = &[Letter::Restart, OtherStream];
const MISREFUNDS: [Letter; 2] = [
    Letter::Misrefund { debit: 0, is_of_other_amount: true },
    Letter::Misrefund { debit: 0, is_of_other_amount: false },
];
const PLANS: &[Plan] = &[
    Plan(Allowed, Neither),
    Plan(Allowed, Cbf),
    Plan(Allowed, Fiscal),
    Plan(Allowed, Both),
    Plan(Narrowed, Cbf),
    Plan(Everlasting, Cbf),
    Plan(Unsound, Cbf),
];

/// One of each id, and one value of each other member.
const ONE: Alphabet = Alphabet {
    seals: 1,
    decisions: 1,
    debits: 1,
    params: 1,
    loadings: 0,
    actions: &[Deed::Pay],
    plans: &[Plan(Allowed, Cbf)],
    settled_tiers: &[Cbf],
    has_trace_events: false,
    receipts: &[],
    rollbacks: &[Refunded],
    others: &[],
};

const TWO: Alphabet = Alphabet { seals: 2, decisions: 2, debits: 2, ..ONE };

pub const EVERY_MEMBER: Alphabet = Alphabet {
    params: 2,
    actions: ACTIONS,
    plans: PLANS,
    settled_tiers: &[Neither, Cbf, Fiscal, Both],
    has_trace_events: true,
    receipts: RECEIPTS,
    rollbacks: RollbackStatus::ALL,
    others: &[HalfHour, MISREFUNDS[0], MISREFUNDS[1]],
    ..ONE
};

#[rustfmt::skip]
pub const DEPLOYMENTS: &[NamedPart<Deployment>] = &[
    ("honest", "interleaved", of(&[VARIED, PLAIN], &[HalfHour], &[])),
    ("honest", "loadings", Deployment { loadings: 2, ..of(&[PLAIN, PLAIN], &[], &[]) }),
    ("honest", "refusals", of(&[], REFUSALS, &[])),
    ("honest-large", "two-varied", of(&[VARIED, OTHER_VARIED], &[HalfHour], &[])),
    ("faults", "unlucky", of(&[UNLUCKY], &[HalfHour], &[])),
    ("faults", "failover", of(&[FRAIL, FRAIL], &[], &[])),
    ("faults", "cuts", of(&[PLAIN], &[HalfHour], CUTS)),
    ("faults", "rollout", Deployment { loadings: 2, ..of(&[PLAIN], &[], &[Rollout, LostRecord]) }),
    ("faults", "fences", of(&[], REFUSALS, OF_FENCES)),
    ("faults-large", "unlucky-frail", of(&[UNLUCKY, FRAIL], &[], &[])),
    ("faults-large", "unlucky-hours", of(&[UNLUCKY, PLAIN], &[HalfHour], &[])),
    ("faults-large", "unlucky-cuts", of(&[UNLUCKY], &[HalfHour], CUTS)),
    ("faults-large", "two-clocks", of(&[PLAIN, DENIED], &[HalfHour], CUTS)),
    ("faults-large", "two-restarted", of(&[PLAIN, PLAIN], &[], &[Restart])),
    ("faults-large", "two-rollout", Deployment { loadings: 2, ..of(&[PLAIN, PLAIN], &[], &[Rollout, LostRecord]) }),
];

const fn of(
    requests: &'static [Conduct],
    others: &'static [Letter],
    mishaps: &'static [Mishap],
) -> Deployment {
    Deployment { requests, loadings: 1, others, mishaps }
}

/// A request under `cbf`, which runs or is refunded.
const PLAIN: Conduct = Conduct {
    action: Deed::Quote,
    plans: &[Plan(Allowed, Cbf)],
    receipts: &[Accepted],
    has_trace_events: false,
    mishaps: &[],
};

/// One that may take every turn, short of a mishap.
const VARIED: Conduct = Conduct {
    action: Deed::Pay,
    plans: &[
        Plan(Allowed, Neither),
        Plan(Allowed, Cbf),
        Plan(Allowed, Fiscal),
        Plan(Narrowed, Both),
        Plan(Approved, Cbf),
    ],
    receipts: RECEIPTS,
    has_trace_events: true,
    mishaps: &[],
};

const OTHER_VARIED: Conduct = Conduct { action: Deed::Quote, ..VARIED };

/// One that is denied after its commit.
const DENIED: Conduct = Conduct { plans: &[], ..PLAIN };

const FRAIL: Conduct = Conduct { mishaps: &[LostRecord, Crash, Failover], ..PLAIN };

/// One that may have every mishap.
const UNLUCKY: Conduct = Conduct {
    plans: &[
        Plan(Allowed, Fiscal),
        Plan(Narrowed, Both),
        Plan(Approved, Neither),
        Plan(Form::PluginRerun, Cbf),
        Plan(Form::OlderRelease, Neither),
    ],
    mishaps: &[
        LostRecord,
        Cancellation,
        Crash,
        FailedHook,
        RetriedRollback,
        Failover,
        OlderRelease,
        PluginRerun,
        NoStageTwo,
        TierHoldsNothing,
    ],
    ..VARIED
};

const REFUSALS: &[Letter] = &[
    Fence { epoch: 1 },
    Fence { epoch: 2 },
    Refusal { cites: Ground::Policy },
    Refusal { cites: Ground::Fence(1) },
    Refusal { cites: Ground::Fence(2) },
    Refusal { cites: Ground::SomeFence },
    Refusal { cites: Ground::RedactedFence },
    Refusal { cites: Ground::Outage },
    Quarantine,
];
const OF_FENCES: &[Mishap] =
    &[LostRecord, Failover, RepeatedAppend, LateFence, Redaction, CallersWords, Restart];

const CUTS: &[Mishap] = &[Restart, Trimming];
