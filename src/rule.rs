//! The rules by name, and the modes that they belong to.

/// What kind of evidence a run checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `GOVERNANCE_TRACE` events, held to the model.
    Trace,
    /// `cage-audit/3.0` records: the hash chain, and the invariants that join them.
    Stream,
    /// Signed batches of such records.
    Archive,
}

macro_rules! rules {
    ($($rule:ident $name:literal,)+) => {
        /// A rule that evidence can break. Each has a paragraph in `SPEC.md`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $name, "`")] $rule,)+
        }

        impl Rule {
            /// Every rule, of every mode.
            pub const ALL: &[Self] = &[$(Self::$rule),+];

            /// The name that results and `SPEC.md` use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)+
                }
            }
        }
    };
}

rules! {
    Schema "schema",
    ChainSchema "chain_schema",
    ChainHash "chain_hash",
    ChainContinuity "chain_continuity",
    Thresholds "thresholds",
    DecisionSchema "decision_schema",
    Plan "plan",
    Coverage "coverage",
    Seal "seal",
    Reachable "reachable",
    NarrowReverified "narrow_reverified",
    NoDirectBind "no_direct_bind",
    SingleUse "single_use",
    CbfBarrier "cbf_barrier",
    CbfRollback "cbf_rollback",
    Settlement "settlement",
    RefusalEvidence "refusal_evidence",
    EvidenceLoss "evidence_loss",
    DigestFormat "digest_format",
    ReconciliationFence "reconciliation_fence",
    InfrastructureBlock "infrastructure_block",
    CustodySignature "custody_signature",
    CustodyDigest "custody_digest",
    CustodyContinuity "custody_continuity",
}

impl Rule {
    /// Whether a run in `mode` checks this rule.
    pub fn applies_to(self, mode: Mode) -> bool {
        use Rule::*;
        match self {
            Schema => mode == Mode::Trace,
            Plan | Coverage | Seal | Reachable | NoDirectBind | SingleUse => true,
            CustodySignature | CustodyDigest | CustodyContinuity => mode == Mode::Archive,
            _ => mode != Mode::Trace,
        }
    }
}

impl Mode {
    /// `trace`, `stream` or `archive`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Stream => "stream",
            Self::Archive => "archive",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        [Self::Trace, Self::Stream, Self::Archive].into_iter().find(|mode| mode.name() == name)
    }
}
