//! Properties P1 to P20 (SPEC.md, `governance`).

use std::fmt::Debug;

use super::tables::Kind::*;
use super::tables::*;
use super::*;
use crate::explore::{Judgement, Property, Variables, reachable};

/// Checked in every state of the configuration that is searched.
pub fn invariants() -> Vec<Property<Governance>> {
    vec![
        Property::<Governance>::when(
            "NoDirectBind",
            "P1: nothing is executed without a seal and a resolved allow",
            |_, s| s.phase == Phase::Executed,
            |_, s| is_sealed(s),
        ),
        Property::<Governance>::when(
            "NarrowIsSealedAndValid",
            "P2 (I-6): a narrowed request has a seal and valid clamped parameters",
            |_, s| s.phase == Phase::Narrow,
            |_, s| is_sealed(s) && s.clamped_params_valid,
        ),
        Property::<Governance>::when(
            "SealNeedsEveryTier",
            "P7: a seal is issued only when every required tier has passed",
            |_, s| s.phase == Phase::SealIssued,
            |m, s| m.tiers.iter().all(|tier| !tier.required || has_passed(m, s, &tier.name)),
        ),
        Property::<Governance>::always(
            "PhasesAreClosed",
            "P8: there are only six phases, and three results",
            |_, s| {
                Phase::ALL.contains(&s.phase)
                    && s.results.iter().all(|it| TierResult::ALL.contains(it))
            },
        ),
    ]
}

pub fn variables(model: &Governance, s: &State) -> Variables {
    let shown = Variables::default().with("phase", s.phase).with("profile", s.profile);
    (model.tiers.iter().zip(&s.results))
        .fold(shown, |all, (tier, result)| all.with(&tier.name, result))
        .with("seal_present", s.seal_present)
        .with("resolved_allow", s.resolved_allow)
        .with("narrower_present", s.narrower_present)
        .with("clamped_params_valid", s.clamped_params_valid)
        .with("seal_consumed", s.seal_consumed)
        .with("seal_expired", s.seal_expired)
}

/// The properties that range over several configurations, the constants or the decision tables.
pub fn of_the_architecture() -> Vec<Judgement> {
    [of_the_gaps(), of_the_regions(), of_the_tables()].concat()
}

fn of_the_gaps() -> Vec<Judgement> {
    let instance = |variant| Governance::regional(variant, Region::Universal, Profile::Full);
    let binds_directly = |variant| {
        reachable(&instance(variant)).iter().any(|s| s.phase == Phase::Executed && !is_sealed(s))
    };
    let lacks_cbf = |variant| {
        let model = instance(variant);
        reachable(&model).iter().all(|s| result_of(&model, s, "cbf") != Some(TierResult::Fail))
    };
    vec![
        for_all(
            ("UngatedBindsDirectly", "P3: without the seal gate, P1 fails"),
            [Variant::Ungated],
            binds_directly,
        ),
        for_all(
            ("UnsealedApprovalBindsDirectly", "P4: if approval returns no seal, P1 fails"),
            [Variant::NoSealGovern],
            binds_directly,
        ),
        for_all(
            ("SkippedTierGoesUnnoticed", "P5: if cbf is skipped it never fails, yet P1 holds"),
            [Variant::SkippedCbf],
            |variant| lacks_cbf(variant) && !binds_directly(variant),
        ),
        for_all(
            ("UnsealedNarrowBindsDirectly", "P6: if narrowing needs no seal, P1 fails"),
            [Variant::UngatedNarrow],
            binds_directly,
        ),
    ]
}

fn of_the_regions() -> Vec<Judgement> {
    let instance = |region, profile| Governance::regional(Variant::Gated, region, profile);
    let universal = || reachable(&instance(Region::Universal, Profile::Full));
    let before = universal();
    vec![
        for_all(
            ("SealNeedsRegionalTiers", "P9: a full seal needs a pass from the region's own tiers"),
            pairs(Region::ALL, Profile::ALL),
            |(region, profile)| {
                let model = instance(region, profile);
                let mut states = reachable(&model);
                states.retain(|s| matches!(s.phase, Phase::SealIssued | Phase::Executed));
                states.retain(|s| s.seal_present);
                pairs(&states, region.extra_tiers()).all(|(s, tier)| has_passed(&model, s, tier.0))
            },
        ),
        for_all(
            ("NeutralRegionsAddNothing", "P10: a region adds states only by tiers of its own"),
            Region::ALL,
            |region| {
                let count = reachable(&instance(region, Profile::Full)).len();
                (count == before.len() || !region.extra_tiers().is_empty()) && universal() == before
            },
        ),
        for_all(
            ("RegionalTiersOnlyRead", "P11: a region's own tiers are read-only"),
            Region::ALL,
            |region| region.extra_tiers().iter().all(|&(_, stage)| stage == Stage::ReadOnly),
        ),
        for_all(
            (
                "RegionalTiersAreRechecked",
                "P12: opa, cbf, fiscal and regional tiers run after approval",
            ),
            pairs(Region::ALL, Profile::ALL),
            |(region, profile)| {
                region.tiers().into_iter().all(|tier @ (name, stage)| {
                    let is_rechecked = matches!(name, "opa" | "cbf" | "fiscal")
                        || region.extra_tiers().contains(&tier);
                    runs_under_profile(name, stage, profile)
                        == (is_rechecked || profile != Profile::PostHitl)
                })
            },
        ),
        for_all(
            ("BarriersAreRechecked", "P13: every barrier runs again after approval"),
            ["cbf", "fiscal", "domain_barrier"],
            |name| runs_under_profile(name, Stage::Mutating, Profile::PostHitl),
        ),
        for_all(
            ("DryRunNeverSeals", "P14: a dry run never seals, narrows or executes"),
            Region::ALL,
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

fn of_the_tables() -> Vec<Judgement> {
    let warranted = || Inputs::all().filter(|inputs| is_admissible(true, inputs.defer, true));
    vec![
        for_all(
            ("NoCommitOverFindings", "P15: nothing is committed over a finding"),
            pairs(Profile::ALL, Kinds::all().filter(|kinds| !kinds.is_empty())),
            |(profile, kinds)| mode(profile, kinds) != Mode::Commit,
        ),
        for_all(
            (
                "HardPreviewDeniesFirst",
                "P16: a preview's worst finding decides before a human does",
            ),
            pairs(Kinds::all().filter(|&kinds| awaits_approval(kinds)), Kinds::all()),
            |(kinds, previewed)| {
                let (outcome, preview) = while_awaiting_approval(previewed);
                Profile::ALL.iter().all(|&profile| mode(profile, kinds) == Mode::Preview)
                    && outcome == forced_by(previewed).unwrap_or(Verdict::RequireApproval)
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
                    mode(Profile::PostHitl, it.kinds) == Mode::Commit || seals(lattice(it));
                runs_under_profile("warrant", Stage::ReadOnly, Profile::PostHitl)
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
                let allows = verdict == Verdict::Allow;
                allows == (kinds.is_empty() || (kinds == Kinds::only(Hitl) && approved))
                    && (!kinds.has(Hard) || verdict == Verdict::Deny)
                    && (forced_by(kinds) != Some(Verdict::Defer) || verdict == Verdict::Defer)
                    && allows
                        == (mode(Profile::PostHitl, unanswered(kinds, approved)) == Mode::Commit)
            },
        ),
    ]
}

fn lattice_is_sound(inputs @ Inputs { kinds, low, defer, .. }: Inputs) -> bool {
    let (verdict, forced) = (lattice(inputs), forced_by(kinds));
    let may_defer = defer && (kinds.has(RelianceIneligible) || (kinds.has(Deferrable) && low));
    let is_block = |verdict| verdict == Some(Verdict::InfrastructureBlock);
    (verdict == Verdict::Allow) == kinds.is_empty()
        && (!kinds.has(Hard) || verdict == Verdict::Deny)
        && is_block(Some(verdict)) == is_block(forced)
        && (!(forced == Some(Verdict::Defer) && defer) || verdict == Verdict::Defer)
        && (verdict != Verdict::Defer || may_defer)
        && (verdict != Verdict::Narrow || kinds == Kinds::only(Narrowable))
        && (!seals(verdict) || kinds.without(Narrowable).is_empty())
}

/// The verdict that the worst of the three gravest kinds calls for, if one is there.
fn forced_by(kinds: Kinds) -> Option<Verdict> {
    let gravest = [
        (Hard, Verdict::Deny),
        (Infrastructure, Verdict::InfrastructureBlock),
        (RelianceIneligible, Verdict::Defer),
    ];
    gravest.into_iter().find(|&(kind, _)| kinds.has(kind)).map(|(_, verdict)| verdict)
}

fn seals(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Allow | Verdict::Narrow)
}

fn is_sealed(s: &State) -> bool {
    s.seal_present && s.resolved_allow
}

fn result_of(model: &Governance, s: &State, name: &str) -> Option<TierResult> {
    model.tiers.iter().position(|tier| tier.name == name).map(|place| s.results[place])
}

fn has_passed(model: &Governance, s: &State, name: &str) -> bool {
    result_of(model, s, name) == Some(TierResult::Pass)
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
