//! The words that the model and the gateway's logs share.

use crate::named::named;

/// The tiers that belong to the kernel and not to a domain.
pub const KERNEL_TIERS: [&str; 4] = ["ftra", "stpa", "opa", "confidence"];

/// The tiers that run even for an action that no domain governs.
pub const UNGOVERNED_TIERS: [&str; 3] = ["ftra", "stpa", "opa"];

/// Whether a tier only reads (stage 1) or also reserves something (stage 2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    ReadOnly,
    Mutating,
}

/// After a human's approval, only the tiers whose answer may have changed run again.
/// `is_named` says whether the tier has a name.
pub fn runs_under_profile(is_named: impl Fn(&str) -> bool, stage: Stage, profile: Profile) -> bool {
    match profile {
        Profile::Full | Profile::DryRun => true,
        Profile::PostHitl => {
            stage == Stage::Mutating || ["opa", "warrant", "fria"].into_iter().any(is_named)
        }
    }
}

named! {
    /// Why the tiers are run.
    pub enum Profile {
        Full = "FULL",
        DryRun = "DRY_RUN",
        PostHitl = "POST_HITL",
    }
}

impl Profile {
    pub const fn may_seal(self) -> bool {
        !matches!(self, Self::DryRun)
    }
}

named! {
    /// How far a request has come.
    pub enum Phase {
        Pending = "PENDING",
        Checking = "CHECKING",
        SealIssued = "SEAL_ISSUED",
        Executed = "EXECUTED",
        Denied = "DENIED",
        Narrow = "NARROW",
    }
}

named! {
    /// What one tier said.
    pub enum TierResult {
        Pending = "PENDING",
        Pass = "PASS",
        Fail = "FAIL",
    }
}

named! {
    /// What the gateway answers.
    pub enum GatewayVerdict {
        Allow = "ALLOW",
        Narrow = "NARROW",
        RequireApproval = "REQUIRE_APPROVAL",
        Defer = "DEFER",
        InfrastructureBlock = "INFRASTRUCTURE_BLOCK",
        Deny = "DENY",
    }
}

named! {
    /// The real architecture, and four with a safeguard removed.
    pub enum Variant {
        Gated = "gated",
        Ungated = "ungated",
        NoSealGovern = "no_seal_govern",
        SkippedCbf = "skipped_cbf",
        UngatedNarrow = "ungated_narrow",
    }
}

named! {
    /// A jurisdiction, which may add tiers of its own.
    pub enum Region {
        Universal = "universal",
        UsFed = "US_FED",
        ApacMas = "APAC_MAS",
        EuEcb = "EU_ECB",
    }
}
