//! What a search of each bundled configuration must find (SPEC.md, "Models", pins).
//!
//! A pin is never shown in place of a search, and never changed to match one.

use super::registry::instance_of;
use crate::explore::{Budget, CheckResult, Judgement};
use crate::models::entry::{Instance, ModelEntry};

/// A configuration, and what is known about it.
#[derive(Clone, Debug)]
pub struct Pin {
    pub instance: Instance,
    /// States; then, where known, transitions, diameter and ends, or a sweep's three tallies.
    counts: &'static [u64],
    /// The properties that must be checked, in order, with spaces between.
    declared: &'static str,
    /// Sorted, each with the length of its shortest counterexample.
    violated: &'static [(&'static str, usize)],
}

/// A configuration, one constant set as `NAME=VALUE` or none, the counts, and what is violated.
type Row = (&'static str, &'static str, &'static [u64], &'static [(&'static str, usize)]);

/// A model, the properties that it declares, and the rows that share them.
#[rustfmt::skip]
const TABLES: &[(&str, &str, &[Row])] = &[
    ("governance",
     "NoDirectBind NarrowIsSealedAndValid SealNeedsEveryTier PhasesAreClosed UngatedBindsDirectly \
      UnsealedApprovalBindsDirectly SkippedTierGoesUnnoticed UnsealedNarrowBindsDirectly \
      SealNeedsRegionalTiers NeutralRegionsAddNothing RegionalTiersOnlyRead \
      RegionalTiersAreRechecked BarriersAreRechecked DryRunNeverSeals NoCommitOverFindings \
      HardPreviewDeniesFirst VerdictLatticeIsSound FailedWarrantNeverFabricatesDenial \
      WarrantIsRechecked ApprovalAnswersOnlyItsHolds", &[
        ("gated",            "", &[34, 33], &[]),
        ("US_FED",           "", &[34, 33], &[]),
        ("APAC_MAS",         "", &[34, 33], &[]),
        ("EU_ECB",           "", &[38, 37], &[]),
        ("gated/POST_HITL",  "", &[18, 17], &[]),
        ("gated/DRY_RUN",    "", &[23, 22], &[]),
        ("EU_ECB/POST_HITL", "", &[22, 21], &[]),
        ("EU_ECB/DRY_RUN",   "", &[26, 25], &[]),
    ]),
    ("governance", "NoDirectBind NarrowIsSealedAndValid SealNeedsEveryTier PhasesAreClosed", &[
        ("ungated",        "", &[17, 16], &[("NoDirectBind", 9)]),
        ("no_seal_govern", "", &[17, 16], &[("NoDirectBind", 9)]),
        ("skipped_cbf",    "", &[31, 30], &[]),
        ("ungated_narrow", "", &[32, 31], &[("NarrowIsSealedAndValid", 2), ("NoDirectBind", 3)]),
    ]),
    ("DistributedCBF", "TypeOK SP1_NoDoubleSpend SP2_NoOvercommit SP4_FenceEpochMonotonic", &[
        ("DistributedCBF",          "N=1", &[107, 162, 14, 5], &[]),
        ("DistributedCBF",          "",    &[1_811, 4_766, 16, 9], &[]),
        ("DistributedCBF",          "N=3", &[23_723, 88_595, 17, 11], &[]),
        ("DistributedCBF",          "N=4", &[273_803, 1_326_218, 18, 13], &[]),
        ("DistributedCBF_nosync",   "N=1", &[244, 420, 16, 8],
            &[("SP1_NoDoubleSpend", 10), ("SP2_NoOvercommit", 3)]),
        ("DistributedCBF_nosync",   "",    &[3_972, 11_926, 17, 8],
            &[("SP1_NoDoubleSpend", 8), ("SP2_NoOvercommit", 3)]),
        ("DistributedCBF_nosync",   "N=3", &[49_325, 209_146, 18, 8],
            &[("SP1_NoDoubleSpend", 7), ("SP2_NoOvercommit", 3)]),
        ("DistributedCBF_unfenced", "N=1", &[110, 168, 13, 5], &[]),
        ("DistributedCBF_unfenced", "",    &[2_388, 6_288, 16, 9], &[]),
        ("DistributedCBF_unfenced", "N=3", &[44_261, 164_171, 18, 11], &[]),
    ]),
    ("FtraBoundary",
     "TypeOK ControllerBoundaryCoversInGraphBypass ControllerBoundaryUnconditional \
      NoUnreviewedIrreversibleExecution FailClosedOnUnknownAction RegistryUnavailableFailsClosed \
      AutoClearOnlyInsideEnvelope NetworkPolicyEnforced ConsistentClassification \
      HITLRequiredPropagates ParseErrorsPreventClear EveryRequestTerminates", &[
        ("FtraBoundary", "", &[8_272, 7_720, 6, 3_448], &[]),
    ]),
    ("FtraBoundary",
     "TypeOK ControllerBoundaryCoversInGraphBypass ControllerBoundaryUnconditional \
      NoUnreviewedIrreversibleExecution FailClosedOnUnknownAction RegistryUnavailableFailsClosed \
      AutoClearOnlyInsideEnvelope NetworkPolicyEnforced ConsistentClassification \
      HITLRequiredPropagates ParseErrorsPreventClear", &[
        ("FtraBoundary_nonetpol",   "", &[8_756, 8_232, 6, 3_556], &[]),
        ("FtraBoundary_noboundary", "", &[13_792, 14_384, 6, 5_288],
            &[("ControllerBoundaryCoversInGraphBypass", 2), ("ControllerBoundaryUnconditional", 2),
              ("NoUnreviewedIrreversibleExecution", 4)]),
    ]),
    ("LangGraphHarness",
     "TypeOK NoDirectBind SealGateIntegrity EvidenceChainIntegrity HITLTimeoutSafety \
      OutputRailCoverage SingleUseDeferralTicket BudgetNeverExceededWithoutPause \
      RefusedTurnNeverTrades FtraHoldNeverTradesThisTurn ExpiredHoldNeverTrades", &[
        ("LangGraphHarness",            "",           &[82_652, 261_720, 37, 6_249], &[]),
        ("LangGraphHarness",            "MaxTurns=4", &[1_170_957, 4_794_304, 49, 55_634], &[]),
        ("LangGraphHarness_unguarded",  "",           &[906, 1_691, 16, 111],
            &[("SealGateIntegrity", 11), ("SingleUseDeferralTicket", 8)]),
        ("LangGraphHarness_lateresume", "",           &[816, 1_346, 15, 162],
            &[("ExpiredHoldNeverTrades", 11)]),
    ]),
    ("heartbeat",
     "DeadOnlyAfterTimeout AllowedEdges RevivalNeedsSender SilentBecomesDead SenderBecomesAlive", &[
        ("default",   "", &[2_744], &[]),
        ("late-tick", "", &[2_744], &[("AllowedEdges", 2)]),
        ("unfair",    "", &[2_744], &[("SilentBecomesDead", 2)]),
    ]),
    ("ballot", "Agreement Validity EarlyRejection Termination", &[
        ("default",  "", &[23_970], &[]),
        ("deadline", "", &[69_892], &[("Agreement", 7), ("EarlyRejection", 1)]),
        ("recount",  "", &[25_846], &[("Agreement", 9), ("EarlyRejection", 3)]),
        ("received", "", &[21_536], &[("Agreement", 6), ("Validity", 2)]),
        ("unfair",   "", &[23_970], &[("Termination", 4)]),
    ]),
    ("topology", "AtMostK NeverSelf BoundedReelection Reelection", &[
        ("default",     "", &[6_528], &[]),
        ("stale-known", "", &[6_940], &[("BoundedReelection", 7), ("Reelection", 8)]),
        ("hears-self",  "", &[83_456],
            &[("BoundedReelection", 4), ("NeverSelf", 1), ("Reelection", 6)]),
    ]),
    ("ballot-arithmetic", "FixedPointRefinesSpec AbstractStepEdges TickStepEdges", &[
        ("default",        "", &[6_138_783_201, 3_069_235_104, 1_046_565_593, 2_022_722_408], &[]),
        ("small",          "", &[18_938_141, 9_306_342, 3_648_204, 5_723_499], &[]),
        ("empty-approves", "", &[18_938_141, 9_306_342, 3_648_204, 5_723_499],
            &[("FixedPointRefinesSpec", 0)]),
        ("round-nearest",  "", &[18_938_141, 9_306_396, 3_648_171, 5_723_478],
            &[("FixedPointRefinesSpec", 0)]),
        ("timeout-one",    "", &[18_939_165, 9_306_342, 3_648_204, 5_723_499],
            &[("TickStepEdges", 0)]),
    ]),
    ("lifecycle", "NeverPasses UnfinishedIsCounted", &[
        ("anything",       "", &[21_589, 104_184, 13], &[]),
        ("anything-large", "", &[576_520], &[]),
        ("reused-seal",    "", &[5_427, 16_358, 13], &[("NeverPasses", 3)]),
    ]),
    ("lifecycle", "NeverDoubts NothingIsLeftInFlight", &[
        ("honest",       "", &[15_053, 49_245, 17], &[]),
        ("honest-large", "", &[147_685], &[]),
    ]),
    ("lifecycle", "NeverAccuses", &[
        ("faults",       "", &[46_171, 154_437, 21], &[]),
        ("faults-large", "", &[2_015_790], &[]),
        ("all-firm",     "", &[539, 2_370, 13], &[("NeverAccuses", 3)]),
    ]),
];

pub fn pins() -> impl Iterator<Item = Pin> {
    TABLES.iter().flat_map(|&(model, declared, rows)| {
        rows.iter().map(move |&(config, set, counts, violated)| {
            let instance = instance_of(model, Some(config), set.split_once('=').as_slice());
            Pin {
                instance: instance.expect("a pin names a configuration"),
                counts,
                declared,
                violated,
            }
        })
    })
}

/// Each property that some pinned configuration of `model` declares. Only their words are of use,
/// since each search stops at its first state.
pub fn properties_of(model: &ModelEntry) -> Vec<Judgement> {
    let mut pins: Vec<_> = pins().filter(|pin| pin.instance.model.name == model.name).collect();
    pins.retain(|pin| pin.is_quick() || !model.is_sweep);
    pins.dedup_by_key(|pin| pin.declared);
    let budget = Budget { max_states: Some(1), threads: 1, draw: false };
    let results = pins.iter().filter_map(|pin| pin.instance.check(budget).ok());
    let mut properties: Vec<Judgement> = Vec::new();
    for property in results.flat_map(|result| result.properties) {
        if properties.iter().all(|known| known.name != property.name) {
            properties.push(property);
        }
    }
    properties
}

impl Pin {
    pub fn states(&self) -> u64 {
        self.counts[0]
    }

    /// Whether a bare `prove` runs it.
    pub fn is_quick(&self) -> bool {
        self.states() < if self.instance.model.is_sweep { 100_000_000 } else { 100_000 }
    }

    /// Whether the configuration has a safeguard removed, so that it must break something.
    pub fn is_control(&self) -> bool {
        !self.violated.is_empty()
    }

    pub fn must_break(&self) -> impl Iterator<Item = &'static str> {
        self.violated.iter().map(|&(name, _)| name)
    }

    /// Each way in which a finished search differs from this pin.
    pub fn differences(&self, result: &CheckResult) -> Vec<String> {
        let CheckResult { states, transitions, diameter, ends, .. } = *result;
        let mut counts = vec![("states", states)];
        counts.extend(&result.tallies);
        counts.extend([("transitions", transitions), ("diameter", diameter), ("ends", ends)]);
        let declared: Vec<_> = result.properties.iter().map(|property| property.name).collect();
        let violated = result.violated().into_iter();
        let violated: Vec<_> = violated.map(|(one, run)| (one.name, run.steps.len())).collect();

        let mut differences = Vec::new();
        let mut compare = |what: &str, found: String, pinned: String| {
            if found != pinned {
                differences.push(format!("{what}: found {found}, pinned {pinned}"));
            }
        };
        for ((what, found), pinned) in counts.into_iter().zip(self.counts) {
            compare(what, found.to_string(), pinned.to_string());
        }
        compare("properties", declared.join(" "), self.declared.into());
        compare("violated", format!("{violated:?}"), format!("{:?}", self.violated));
        differences
    }
}
