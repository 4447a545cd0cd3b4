//! Every clause of SPEC.md: its rule, number and class, and the values that its fault carries.
//!
//! To find the code of a clause, search `rules/` and `evidence/` for the name of its fault.

use super::clause::{Classes, Clause};
use super::value::{FaultValues, Shortfall, ToJson};
use crate::crypto::Digest;
use crate::id::{Id, Name};
use crate::member::Misfit;
use crate::models::governance::{GatewayVerdict, Phase, StateClass};
use crate::rule::Rule;
use crate::time::Time;

macro_rules! faults {
    ($($rule:ident {
        $($number:literal $classes:ident $fault:ident $({ $($value:ident: $type:ty),+ })?,)+
    })+) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Fault {
            $($($fault $({ $($value: $type),+ })?,)+)+
        }

        impl Clause {
            /// Every clause, rule by rule.
            pub const ALL: &[Self] = &[$($(Self { rule: Rule::$rule, number: $number },)+)+];

            /// The name of each one's fault, and its classes, in the same order.
            #[cfg(test)]
            pub(crate) const FAULTS: &[(&str, Classes)] =
                &[$($((stringify!($fault), Classes::$classes),)+)+];
        }

        impl Fault {
            pub fn clause(&self) -> Clause {
                match self {
                    $($(Self::$fault { .. } => Clause { rule: Rule::$rule, number: $number },)+)+
                }
            }

            pub fn classes(&self) -> Classes {
                match self {
                    $($(Self::$fault { .. } => Classes::$classes,)+)+
                }
            }

            pub fn values(&self) -> FaultValues {
                match self {
                    $($(Self::$fault $({ $($value),+ })? => {
                        vec![$($((stringify!($value), $value.to_json())),+)?]
                    })+)+
                }
            }
        }
    };
}

faults! {
    Schema {
        1 Firm EntryIsNoObject { found: String },
        2 Firm PayloadTextMisfit { member: Misfit },
        3 Firm EventTypesAtOdds { payload_is_event: bool },
        4 Firm EventTypeMisspelled { found: Id },
        5 Firm EventTypeMissing,
        6 Firm BundleMisplaced,
        7 Firm EventMisfit { member: Misfit },
        8 Undecided EventWrapped { path: String },
    }
    ChainSchema {
        1 Firm RecordMisfit { member: Misfit },
        2 Firm PayloadUnusable { member: Misfit },
        3 Firm PayloadTypeDiffers { event_type: Id, found: String },
        4 Firm PayloadCopyDiffers,
        5 Firm RecordTypeMisspelled { found: Id, known: &'static str },
    }
    ChainHash {
        1 Firm HashWrong { written: Digest, computed: Digest },
    }
    ChainContinuity {
        1 Firm GenesisHasPrevHash,
        2 Firm PrevHashIsNoDigest { found: Id },
        3 Firm ChainRenamed { found: Id, first: Id },
        4 Firm Fork { sequence: u64, found: Option<Digest>, earlier: Option<Digest> },
        5 Firm Hole { first: u64, last: u64 },
        6 Firm LinkBroken { previous: Digest },
        7 Firm StartsAfterDeclaredStart { declared: u64, first: u64 },
        8 Firm NotFromGenesis { first: Option<u64> },
        9 Firm ExpectedHeadMissing { expected: Digest, seen_at: Option<u64> },
        10 Undecided ClockSetBack { time: Time, clock: Time },
        11 Undecided RepeatStopsShort { first: u64, last: u64, head: u64 },
        12 Undecided RepeatsUnchecked { first: u64, last: u64 },
        13 Undecided SecondChain { found: Id, first: Id },
        14 Firm ExpectedRecordMissing { expected: Digest },
    }
    Thresholds {
        1 Firm ThresholdsMisfit { member: Misfit },
        2 Firm ThresholdsNotExpected { found: Digest, expected: Digest },
        3 Undecided ThresholdsNotLoadedLast { found: Digest, loaded: Digest },
        4 Undecided ThresholdsChangedUnloaded { found: Digest, first: Digest },
        5 Firm ThresholdsNeverLoaded,
    }
    DecisionSchema {
        1 Firm DecisionMisfit { member: Misfit },
        2 Firm TraceEventMisfit { member: Misfit },
        3 Undecided OlderRelease,
        4 Firm EventUnderOtherType { event_type: Id },
    }
    Plan {
        1 Firm PlannedTwice { tier: Id },
        2 Firm KernelTierAfterApproval { tier: Id },
        3 Firm KernelTierMutates { tier: Id },
        4 Firm StagesOutOfOrder { tier: Id, after: Id },
        5 Firm OutcomeOutOfOrder { at: u64, found: Id, planned: Option<Id> },
        6 Undecided PluginAfterApproval { tier: Id },
    }
    Coverage {
        1 Firm UngovernedLacksTier { tier: &'static str },
        2 Firm UngovernedHasOtherTier { tier: Id },
        3 Firm GovernedLacksTier { tier: &'static str },
        4 Firm ApprovedLacksOpa,
        5 Undecided ApprovedLacksStageTwo,
    }
    Seal {
        1 Firm ExecutedWithoutSeal,
        2 Firm VerdictAtOddsWithPhase { verdict: GatewayVerdict, phase: Phase },
        3 Firm SealAtOddsWithPhase { seal_present: bool, phase: Phase },
        4 Firm DryRunSealed,
        5 Firm NarrowedAfterApproval,
        6 Firm RefAtOddsWithSeal { seal_present: bool },
    }
    Reachable {
        1 Firm AllowedWithoutEveryTier { shortfall: Shortfall },
        2 Firm NarrowingWithoutFailure,
        3 Firm NarrowingNotChecked,
        4 Firm OutsideModel { state: StateClass, shortfall: Shortfall },
    }
    NarrowReverified {
        1 Firm NarrowerAbsent,
        2 Firm ClampInvalid,
        3 Firm RerunBreaksRule { cause: Box<Fault> },
    }
    NoDirectBind {
        1 Firm NeverIssued { seal: Id },
        2 Firm IssuedOutsideModel { seal: Id },
        3 Firm IssuedForOtherAction { seal: Id, issued: Name, executed: Name },
        4 Firm ConsumptionMisfit { member: Misfit },
        5 Either DecisionMissing { decision: Digest },
        6 Either DecisionUnsound { decision: Digest },
        7 Firm ConsumedForOtherAction { decided: Name, consumed: Name },
        8 Firm ConsumedForOtherParams { decided: Digest, consumed: Digest },
        9 Firm ConsumedAfterExpiry { decided: Time, consumed: Time, seal_ttl_s: f64 },
        10 Firm ConsumedAfterSettlement { seal: Id },
        11 Undecided ConsumedAfterAnHour { decision: Digest },
        12 Firm ReceiptMisfit { member: Misfit },
        13 Either ReceiptUnconsumed { seal: Id },
        14 Firm ReceiptForOtherAction { consumed: Option<Name>, found: Name },
        15 Either ExecutionUnconsumed { seal: Id },
        16 Firm ExecutedForOtherAction { consumed: Name, executed: Name },
        17 Either SettlementUnconsumed { seal: Id },
        18 Firm IssuanceDiffers { seal: Id, member: &'static str },
    }
    SingleUse {
        1 Firm ExecutedTwice { seal: Id },
        2 Firm IssuedForTwoActions { seal: Id, first: Name, second: Name },
        3 Firm ConsumedTwice { seal: Id },
        4 Firm DecisionSpentTwice { decision: Digest },
        5 Firm SecondReceipt { seal: Id },
        6 Either SealInTwoStreams { seal: Id },
    }
    CbfBarrier {
        1 Firm CommitMisfit { member: Misfit },
        2 Firm CostNegative { cost: f64 },
        3 Firm GammaOutOfRange { gamma: f64 },
        4 Firm Overdraft { cost: f64, state_after: f64, threshold: f64, h_next: f64 },
        5 Firm DebitTooLarge { cost: f64, h_next: f64, least: f64 },
        6 Firm CommitSumWrong { member: &'static str, found: f64, due: f64 },
        7 Firm CommittedTwice { debit: Id },
        8 Firm CommittedAfterItsEnd { debit: Id },
        9 Either DebitInTwoStreams { debit: Id },
        10 Undecided FloorUnaccounted { invariant: Name, threshold: f64, floors: u64, digests: u64 },
        11 Undecided GammaUnaccounted { invariant: Name, gamma: f64, gammas: u64, loadings: u64 },
        12 Undecided EpochShared { debit: Id, invariant: Name, epoch: u64 },
    }
    CbfRollback {
        1 Firm RollbackMisfit { member: Misfit },
        2 Firm RollbackSumWrong { member: &'static str, found: f64, due: f64 },
        3 Firm RolledBackTwice { debit: Id },
        4 Firm RolledBackAfterConfirmation { debit: Id },
        5 Undecided RefundLacksCommit { debit: Id, restore: f64 },
        6 Firm RefundIsNotTheCost { debit: Id, cost: Option<f64>, restore: f64 },
        7 Firm RefundToOtherInvariant { debit: Id, committed: Name, refunded: Name },
        8 Undecided NoopLacksRollback { debit: Id },
    }
    Settlement {
        1 Firm SettlementMisfit { member: Misfit },
        2 Firm SettledTwice { seal: Id },
        3 Firm StatusAtOdds { executed: bool, status: &'static str },
        4 Firm FailuresUnderOtherStatus { status: &'static str },
        5 Undecided HookFailed { seal: Id },
        6 Firm RanButRefunded { seal: Id },
        7 Undecided RefusedButConfirmed { seal: Id },
        8 Firm ReceiptAtOddsWithType { accepted: bool },
        9 Firm MoreDebitsThanCommits { debit_ids: u64, commit_count: u64 },
        10 Firm TierOutsideDecision { tier: Id },
        11 Firm DebitOfOtherAction { debit: Id, committed: Name, consumed: Name },
        12 Firm DebitAfterDecision { debit: Id },
        13 Firm ConfirmedAfterRollback { debit: Id },
        14 Firm ConfirmedTwice { debit: Id },
        15 Firm ReleasedAfterConfirmation { debit: Id },
        16 Undecided ReleaseLacksRollback { debit: Id },
        17 Undecided RanWithoutDebit { seal: Id },
        18 Undecided DebitOverdue { debit: Id },
        19 Undecided SealOverdue { seal: Id },
        20 Undecided DebitInFlight { debit: Id },
        21 Undecided SealInFlight { seal: Id },
    }
    RefusalEvidence {
        1 Firm RefusalMisfit { member: Misfit },
        2 Undecided OutageAsRefusal { code: &'static str },
        3 Undecided QuarantineLacksRefusal { proof: Digest },
        4 Firm ExpectedRefusalMissing { expected: Digest },
        5 Firm TooFewRefusals { expected: u64, found: u64 },
    }
    EvidenceLoss {
        1 Firm PublishFailures { count: u64 },
    }
    DigestFormat {
        1 Firm NoDigest { path: String, found: String },
    }
    ReconciliationFence {
        1 Firm FenceMisfit { member: Misfit },
        2 Undecided FenceRaisedAgain { fence: Id },
        3 Undecided EpochDoesNotRise { invariant: Id, epoch: u64, earlier: u64 },
        4 Undecided CitesUnknownFence { fence: Id },
        5 Undecided CitesUnknownEpoch { epoch: Id },
        6 Undecided CitesBeforeAnyFence,
        7 Firm ExpectedFenceMissing { epoch: u64 },
    }
    InfrastructureBlock {
        1 Firm BlockMisfit { member: Misfit },
        2 Firm BlockPosesAsRefusal { member: &'static str },
    }
    CustodySignature {
        1 Firm AttestationMissing,
        2 Firm AttestationUnreadable { cause: String },
        3 Firm BatchUnsigned,
        4 Firm AttestationMisfit { member: Misfit },
        5 Firm DevelopmentSigner { algorithm: Id },
        6 Firm SignatureMalformed { algorithm: Id },
        7 Firm KeyUnknown { key_id: Id },
        8 Firm SignatureWrong { key_id: Id },
        9 Firm PlainFileUnsigned,
        10 Firm AttestationCutShort,
        11 Firm AttestationRepackaged { packaging: &'static str },
        12 Firm SignatureInOtherEncoding { algorithm: Id, is_der: bool },
    }
    CustodyDigest {
        1 Undecided StrayFile,
        2 Firm BatchFileMissing,
        3 Firm ContentDiffers { found: Digest, attested: Id },
        4 Firm SavedAsText,
        5 Firm DataKeyWrong { due: String },
        6 Firm BatchMoved { data_key: String },
        7 Firm CountsDisagree { found: u64, attested: u64, first: u64, last: u64 },
        8 Firm RecordNotAttested { line: u64, member: &'static str, attested: Id },
        9 Firm LineIsNoRecord { line: u64 },
        10 Undecided BatchMisplaced,
        11 Firm BatchRepackaged { packaging: &'static str },
    }
    CustodyContinuity {
        1 Firm BatchesMissing { first: u64, last: u64 },
        2 Firm StreamIdDoesNotRise { line: u64, found: String, previous: String },
        3 Firm BatchLinkBroken { found: Id, due: Id },
        4 Firm LossDeclared { before: u64 },
        5 Firm BoundToNoEnd,
        6 Firm SecondSuccessor { predecessor: Id, successor: Id },
        7 Firm GoesOnAfterSuccessor { successor: Id },
        8 Firm UnboundAfterGap,
        9 Firm SecondUnboundChain { first: Id },
        10 Firm PosturesDiffer { found: Id, first: Id },
        11 Firm StreamIdMalformed { line: u64 },
        12 Undecided TooLittleContext { stream_key: Id, asked_for: Time, found: Option<Time> },
        13 Undecided WitnessMissing { stream_key: Id, asked_for: Time, found: Option<Time> },
        14 Firm WitnessUnlinked { chain_id: Id, last: u64 },
        15 Undecided LateStartUnproven { stream_key: Id, asked_for: Time, found: Option<Time> },
        16 Undecided PeriodPrecedesCheckpoint { stream_key: Id, asked_for: Time, found: Time },
    }
}

impl ToJson for Box<Fault> {
    fn to_json(&self) -> crate::json::Json {
        let clause = ("clause", self.clause().to_json());
        crate::json::Json::object([clause].into_iter().chain(self.values()))
    }
}
