//! The properties that no one search decides (SPEC.md, `governance`).
//!
//! P1, P2, P7 and P8 are invariants, and stand in `transitions`.

use std::collections::HashSet;
use std::fmt::Debug;

use super::tables::FindingKind::*;
use super::tables::*;
use super::transitions::{Governance, State};
use super::vocabulary::*;
use crate::explore::{Judgement, Variables, reachable};

/// The properties that range over several configurations, the constants or the decision tables.
pub fn of_the_architecture() -> Vec<Judgement> {
    [of_the_gaps(), of_the_regions(), of_the_tables()].concat()
}

fn of_the_gaps() -> Vec<Judgement> {
    let instance = |variant| Governance::regional(variant, Region::Universal, Profile::Full);
    let binds_directly = |variant| {
        reachable(&instance(variant)).iter().any(|s| s.phase == Phase::Executed && !s.is_sealed())
    };
    let lacks_cbf = |variant| {
        let model = instance(variant);
        reachable(&model).iter().all(|s| model.result_of(s, "cbf") != Some(TierResult::Fail))
    };
    vec![
        for_all(
            (
                "UngatedBindsDirectly",
                "P3, a control: remove the seal gate, and the search finds that P1 fails",
            ),
            [Variant::Ungated],
            binds_directly,
        ),
        for_all(
            (
                "UnsealedApprovalBindsDirectly",
                "P4, a control: let approval return no seal, and it finds that P1 fails",
            ),
            [Variant::NoSealGovern],
            binds_directly,
        ),
        for_all(
            (
                "SkippedTierGoesUnnoticed",
                "P5, a control: switch cbf off, and P1 still holds, since it is only about seals",
            ),
            [Variant::SkippedCbf],
            |variant| lacks_cbf(variant) && !binds_directly(variant),
        ),
        for_all(
            (
                "UnsealedNarrowBindsDirectly",
                "P6, a control: let narrowing need no seal, and it finds that P1 fails",
            ),
            [Variant::UngatedNarrow],
            binds_directly,
        ),
    ]
}

fn of_the_regions() -> Vec<Judgement> {
    let instance = |region, profile| Governance::regional(Variant::Gated, region, profile);
    let universal = instance(Region::Universal, Profile::Full);
    vec![
        for_all(
            ("SealNeedsRegionalTiers", "P9: a full seal needs a pass from the region's own tiers"),
            pairs(*Region::ALL, *Profile::ALL),
            |(region, profile)| {
                let model = instance(region, profile);
                let mut states = reachable(&model);
                states.retain(|s| matches!(s.phase, Phase::SealIssued | Phase::Executed));
                states.retain(|s| s.seal_present);
                pairs(&states, region.extra_tiers()).all(|(s, tier)| model.has_passed(s, tier.0))
            },
        ),
        for_all(
            ("NeutralRegionsAddNothing", "P10: a region adds states only by tiers of its own"),
            *Region::ALL,
            |region| adds_only_its_own(region, &instance(region, Profile::Full), &universal),
        ),
        for_all(
            ("RegionalTiersOnlyRead", "P11: a region's own tiers are read-only"),
            *Region::ALL,
            |region| region.extra_tiers().iter().all(|&(_, stage)| stage == Stage::ReadOnly),
        ),
        for_all(
            (
                "RegionalTiersAreRechecked",
                "P12: opa, cbf, fiscal and regional tiers run after approval",
            ),
            pairs(*Region::ALL, *Profile::ALL),
            |(region, profile)| {
                region.tiers().into_iter().all(|tier @ (name, stage)| {
                    let is_rechecked = matches!(name, "opa" | "cbf" | "fiscal")
                        || region.extra_tiers().contains(&tier);
                    runs_under_profile(|other| other == name, stage, profile)
                        == (is_rechecked || profile != Profile::PostHitl)
                })
            },
        ),
        for_all(
            ("BarriersAreRechecked", "P13: every barrier runs again after approval"),
            ["cbf", "fiscal", "domain_barrier"],
            |name| runs_under_profile(|other| other == name, Stage::Mutating, Profile::PostHitl),
        ),
        for_all(
            ("DryRunNeverSeals", "P14: a dry run never seals, narrows or executes"),
            *Region::ALL,
            |region| {
                reachable(&instance(region, Profile::DryRun)).iter().all(|s| {
                    let acts =
                        matches!(s.phase, Phase::SealIssued | Phase::Narrow | Phase::Executed);
                    !(acts || s.seal_present || s.resolved_allow)
                })
            },
        ),
    ]
}

/// Whether `regional` has just the states of `universal`, once the region's own tiers are left out
/// of each state, and so is each state in which one of those failed.
pub fn adds_only_its_own(region: Region, regional: &Governance, universal: &Governance) -> bool {
    let is_own = |name: &str| region.extra_tiers().iter().any(|&(own, _)| own == name);
    let without_own = |state: State| {
        let mut results = Vec::new();
        for (tier, &result) in regional.tiers.iter().zip(&state.results) {
            if !is_own(&tier.name) {
                results.push(result);
            } else if result == TierResult::Fail {
                return None;
            }
        }
        Some(State { results, ..state })
    };
    let left: HashSet<_> = reachable(regional).into_iter().filter_map(without_own).collect();
    left == reachable(universal).into_iter().collect()
}

fn of_the_tables() -> Vec<Judgement> {
    let warranted = || Inputs::all().filter(|inputs| is_admissible(true, inputs.defer, true));
    vec![
        for_all(
            ("NoCommitOverFindings", "P15: nothing is committed over a finding"),
            pairs(*Profile::ALL, Kinds::all().filter(|kinds| !kinds.is_empty())),
            |(profile, kinds)| mode(profile, kinds) != MutatingMode::Commit,
        ),
        for_all(
            (
                "HardPreviewDeniesFirst",
                "P16: a preview's worst finding decides before a human does",
            ),
            pairs(Kinds::all().filter(|&kinds| awaits_approval(kinds)), Kinds::all()),
            |(kinds, previewed)| {
                let (outcome, preview) = while_awaiting_approval(previewed);
                Profile::ALL.iter().all(|&profile| mode(profile, kinds) == MutatingMode::Preview)
                    && outcome == forced_by(previewed).unwrap_or(GatewayVerdict::RequireApproval)
                    && (preview == TierResult::Fail) != previewed.is_empty()
            },
        ),
        for_all(
            (
                "VerdictLatticeIsSound",
                "P17: the worst finding decides, and only a narrowable one seals",
            ),
            Inputs::all(),
            lattice_is_sound,
        ),
        for_all(
            ("FailedWarrantNeverFabricatesDenial", "P18: a failed warrant by itself only defers"),
            warranted(),
            |it| !it.kinds.has(RelianceIneligible) || Some(lattice(it)) == forced_by(it.kinds),
        ),
        for_all(
            (
                "WarrantIsRechecked",
                "P19: the warrant runs after approval, and its failure seals nothing",
            ),
            warranted(),
            |it| {
                let goes_on =
                    mode(Profile::PostHitl, it.kinds) == MutatingMode::Commit || seals(lattice(it));
                runs_under_profile(|name| name == "warrant", Stage::ReadOnly, Profile::PostHitl)
                    && !(it.kinds.has(RelianceIneligible) && goes_on)
            },
        ),
        for_all(
            (
                "ApprovalAnswersOnlyItsHolds",
                "P20: an approval clears its own hold and nothing else",
            ),
            pairs(Kinds::all(), [false, true]),
            |(kinds, approved)| {
                let verdict = after_approval(kinds, approved);
                let allows = verdict == GatewayVerdict::Allow;
                allows == (kinds.is_empty() || (kinds == Kinds::only(Hitl) && approved))
                    && (!kinds.has(Hard) || verdict == GatewayVerdict::Deny)
                    && (forced_by(kinds) != Some(GatewayVerdict::Defer)
                        || verdict == GatewayVerdict::Defer)
                    && allows
                        == (mode(Profile::PostHitl, unanswered(kinds, approved))
                            == MutatingMode::Commit)
            },
        ),
    ]
}

fn lattice_is_sound(inputs @ Inputs { kinds, low, defer, .. }: Inputs) -> bool {
    let (verdict, forced) = (lattice(inputs), forced_by(kinds));
    let may_defer = defer && (kinds.has(RelianceIneligible) || (kinds.has(Deferrable) && low));
    let is_block = |verdict| verdict == Some(GatewayVerdict::InfrastructureBlock);
    (verdict == GatewayVerdict::Allow) == kinds.is_empty()
        && (!kinds.has(Hard) || verdict == GatewayVerdict::Deny)
        && is_block(Some(verdict)) == is_block(forced)
        && (!(forced == Some(GatewayVerdict::Defer) && defer) || verdict == GatewayVerdict::Defer)
        && (verdict != GatewayVerdict::Defer || may_defer)
        && (verdict != GatewayVerdict::Narrow || kinds == Kinds::only(Narrowable))
        && (!seals(verdict) || kinds.without(Narrowable).is_empty())
}

/// The verdict that the worst of the three gravest kinds calls for, if one is there.
fn forced_by(kinds: Kinds) -> Option<GatewayVerdict> {
    let gravest = [
        (Hard, GatewayVerdict::Deny),
        (Infrastructure, GatewayVerdict::InfrastructureBlock),
        (RelianceIneligible, GatewayVerdict::Defer),
    ];
    gravest.into_iter().find(|&(kind, _)| kinds.has(kind)).map(|(_, verdict)| verdict)
}

fn seals(verdict: GatewayVerdict) -> bool {
    matches!(verdict, GatewayVerdict::Allow | GatewayVerdict::Narrow)
}

fn pairs<A: Copy, B>(
    firsts: impl IntoIterator<Item = A>,
    seconds: impl IntoIterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    firsts.into_iter().flat_map(move |a| seconds.clone().into_iter().map(move |b| (a, b)))
}

fn for_all<C: Copy + Debug>(
    claim: (&'static str, &'static str),
    cases: impl IntoIterator<Item = C>,
    holds: impl Fn(C) -> bool,
) -> Judgement {
    Judgement::for_all(
        claim,
        cases,
        |&case| holds(case),
        |case| Variables::default().with("case", case),
    )
}
