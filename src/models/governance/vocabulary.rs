//! The words that the model and the gateway's logs share.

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
pub fn runs_under_profile(name: &str, stage: Stage, profile: Profile) -> bool {
    match profile {
        Profile::Full | Profile::DryRun => true,
        Profile::PostHitl => stage == Stage::Mutating || matches!(name, "opa" | "warrant" | "fria"),
    }
}

/// Declares an enum with the list of its values and their spellings.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($value:ident = $spelling:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($value,)+
        }

        impl $name {
            pub const NAMES: [&str; [$($spelling),+].len()] = [$($spelling),+];
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$value),+];

            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

spelled! {
    /// Why the tiers are run.
    Profile {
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

spelled! {
    /// How far a request has come.
    Phase {
        Pending = "PENDING",
        Checking = "CHECKING",
        SealIssued = "SEAL_ISSUED",
        Executed = "EXECUTED",
        Denied = "DENIED",
        Narrow = "NARROW",
    }
}

spelled! {
    /// What one tier said.
    TierResult {
        Pending = "PENDING",
        Pass = "PASS",
        Fail = "FAIL",
    }
}

spelled! {
    /// What the gateway answers.
    Verdict {
        Allow = "ALLOW",
        Narrow = "NARROW",
        RequireApproval = "REQUIRE_APPROVAL",
        Defer = "DEFER",
        InfrastructureBlock = "INFRASTRUCTURE_BLOCK",
        Deny = "DENY",
    }
}

spelled! {
    /// The real architecture, and four with a safeguard removed.
    Variant {
        Gated = "gated",
        Ungated = "ungated",
        NoSealGovern = "no_seal_govern",
        SkippedCbf = "skipped_cbf",
        UngatedNarrow = "ungated_narrow",
    }
}

spelled! {
    /// A jurisdiction, which may add tiers of its own.
    Region {
        Universal = "universal",
        UsFed = "US_FED",
        ApacMas = "APAC_MAS",
        EuEcb = "EU_ECB",
    }
}
