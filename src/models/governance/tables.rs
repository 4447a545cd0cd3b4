//! The decision tables. In each, the first row that matches decides.

use std::fmt;

use super::vocabulary::{GatewayVerdict, Profile, TierResult};
use crate::models::values::{Values, values};

values! { FindingKind: Hard, Infrastructure, RelianceIneligible, Hitl, Deferrable, Narrowable }
use FindingKind::*;

/// The kinds of finding that some tiers report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..1 << FindingKind::ALL.len()).map(Self)
    }

    pub fn only(kind: FindingKind) -> Self {
        Self(1 << kind as u8)
    }

    pub fn without(self, kind: FindingKind) -> Self {
        Self(self.0 & !Self::only(kind).0)
    }

    pub fn has(self, kind: FindingKind) -> bool {
        self.without(kind) != self
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(FindingKind::all().filter(|&kind| self.has(kind))).finish()
    }
}

/// What the verdict lattice decides from.
#[derive(Clone, Copy, Debug)]
pub struct Inputs {
    pub kinds: Kinds,
    /// Confidence is under the floor.
    pub low: bool,
    /// Narrowing is on, and a narrower has a proposal.
    pub narrows: bool,
    /// Policy asks for manual review.
    pub review: bool,
    /// Deferral is on.
    pub defer: bool,
}

impl Inputs {
    pub fn all() -> impl Iterator<Item = Self> {
        Kinds::all().flat_map(|kinds| {
            (0..16).map(move |flags| {
                let [low, narrows, review, defer] = [1, 2, 4, 8].map(|flag| flags & flag != 0);
                Self { kinds, low, narrows, review, defer }
            })
        })
    }
}

pub fn lattice(Inputs { kinds, low, narrows, review, defer }: Inputs) -> GatewayVerdict {
    match kinds {
        k if k.is_empty() => GatewayVerdict::Allow,
        k if k.has(Hard) => GatewayVerdict::Deny,
        k if k.has(Infrastructure) => GatewayVerdict::InfrastructureBlock,
        k if k.has(RelianceIneligible) && defer => GatewayVerdict::Defer,
        k if k.has(RelianceIneligible) => GatewayVerdict::Deny,
        k if review || k.has(Hitl) => GatewayVerdict::RequireApproval,
        k if k == Kinds::only(Narrowable) && narrows => GatewayVerdict::Narrow,
        k if k.has(Deferrable) && defer && low => GatewayVerdict::Defer,
        _ => GatewayVerdict::Deny,
    }
}

/// How the mutating tiers run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutatingMode {
    Skip,
    Preview,
    Commit,
}

/// `kinds` are those that the read-only tiers reported.
pub fn mode(profile: Profile, kinds: Kinds) -> MutatingMode {
    match kinds {
        k if k.has(Hard) || k.has(Infrastructure) => MutatingMode::Skip,
        k if !k.is_empty() || profile == Profile::DryRun => MutatingMode::Preview,
        _ => MutatingMode::Commit,
    }
}

pub fn awaits_approval(kinds: Kinds) -> bool {
    kinds.has(Hitl) && ![Hard, Infrastructure, RelianceIneligible].iter().any(|&k| kinds.has(k))
}

/// The outcome, and the recorded preview, when the mutating tiers' preview reports `previewed`.
pub fn while_awaiting_approval(previewed: Kinds) -> (GatewayVerdict, TierResult) {
    let outcome = match previewed {
        v if v.has(Hard) => GatewayVerdict::Deny,
        v if v.has(Infrastructure) => GatewayVerdict::InfrastructureBlock,
        v if v.has(RelianceIneligible) => GatewayVerdict::Defer,
        _ => GatewayVerdict::RequireApproval,
    };
    (outcome, if previewed.is_empty() { TierResult::Pass } else { TierResult::Fail })
}

/// `approved` says that the approval was given against this tier's hold.
pub fn unanswered(kinds: Kinds, approved: bool) -> Kinds {
    if approved { kinds.without(Hitl) } else { kinds }
}

pub fn after_approval(kinds: Kinds, approved: bool) -> GatewayVerdict {
    match unanswered(kinds, approved) {
        r if r.is_empty() => GatewayVerdict::Allow,
        r if r.has(RelianceIneligible) && !r.has(Hard) && !r.has(Infrastructure) => {
            GatewayVerdict::Defer
        }
        _ => GatewayVerdict::Deny,
    }
}

/// Whether a gateway may be assembled so.
pub fn is_admissible(has_warranted_norm: bool, defer: bool, has_warrant_source: bool) -> bool {
    !has_warranted_norm || (defer && has_warrant_source)
}
