//! The transition relation that `prove` explores and that logged decisions are held to.

use super::vocabulary::{Phase, Profile, TierResult, Variant};
use crate::explore::{Model, Property, Variables};

/// One request under one profile.
pub struct Governance {
    pub(super) variant: Variant,
    pub(super) profile: Profile,
    /// In the order of evaluation.
    pub(super) tiers: Vec<Tier>,
}

pub(super) struct Tier {
    pub name: String,
    /// A tier that is not required stays pending for ever.
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub phase: Phase,
    /// One for each tier.
    pub results: Vec<TierResult>,
    pub profile: Profile,
    pub seal_present: bool,
    pub resolved_allow: bool,
    pub narrower_present: bool,
    pub clamped_params_valid: bool,
    pub seal_consumed: bool,
    pub seal_expired: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    StartChecking,
    TierPasses,
    TierFails,
    NarrowingFails,
    SealNarrowed,
    IssueSeal,
    ExecuteSeal,
    SealExpires,
    SealRejected,
    // Only the negative controls have the rest.
    ExecuteWithoutSeal,
    NarrowWithoutSeal,
    ExecuteNarrowed,
    ExecuteKeepingSeal,
}
use Action::*;

impl State {
    pub(super) fn is_sealed(&self) -> bool {
        self.seal_present && self.resolved_allow
    }
}

impl Governance {
    /// The real architecture over a logged plan, every tier of which is required.
    pub fn over_plan(names: &[&str], profile: Profile) -> Self {
        let tiers = names.iter().map(|&name| Tier { name: name.into(), required: true }).collect();
        Self { variant: Variant::Gated, profile, tiers }
    }

    pub(super) fn result_of(&self, state: &State, name: &str) -> Option<TierResult> {
        self.tiers.iter().position(|tier| tier.name == name).map(|place| state.results[place])
    }

    pub(super) fn has_passed(&self, state: &State, name: &str) -> bool {
        self.result_of(state, name) == Some(TierResult::Pass)
    }

    /// The first required tier that has not answered.
    fn next_tier(&self, state: &State) -> Option<usize> {
        let waits = |&i: &usize| self.tiers[i].required && state.results[i] == TierResult::Pending;
        (0..self.tiers.len()).find(waits)
    }

    fn may_fail(&self, tier: usize) -> bool {
        !(self.variant == Variant::SkippedCbf && self.tiers[tier].name == "cbf")
    }

    /// A state with every flag false.
    fn plain(&self, phase: Phase, results: Vec<TierResult>) -> State {
        State {
            phase,
            results,
            profile: self.profile,
            seal_present: false,
            resolved_allow: false,
            narrower_present: false,
            clamped_params_valid: false,
            seal_consumed: false,
            seal_expired: false,
        }
    }
}

impl Model for Governance {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        vec![self.plain(Phase::Pending, vec![TierResult::Pending; self.tiers.len()])]
    }

    fn actions(&self) -> Vec<Action> {
        let ending: &[Action] = match self.variant {
            Variant::Gated | Variant::SkippedCbf => {
                &[NarrowingFails, SealNarrowed, IssueSeal, ExecuteSeal, SealExpires, SealRejected]
            }
            Variant::Ungated | Variant::NoSealGovern => &[ExecuteWithoutSeal],
            Variant::UngatedNarrow => {
                &[IssueSeal, NarrowWithoutSeal, ExecuteNarrowed, ExecuteKeepingSeal]
            }
        };
        [&[StartChecking, TierPasses, TierFails], ending].concat()
    }

    fn step(&self, state: &State, action: Action) -> Option<State> {
        use Phase::*;
        let to = |phase| self.plain(phase, state.results.clone());
        let answer = |tier: usize, result, phase| {
            let mut next = to(phase);
            next.results[tier] = result;
            next
        };
        let fail = |tier, phase| self.may_fail(tier).then(|| answer(tier, TierResult::Fail, phase));
        let sealed = |next| State { seal_present: true, resolved_allow: true, ..next };
        let narrowed = |next| State { narrower_present: true, clamped_params_valid: true, ..next };
        let may_seal = self.profile.may_seal();

        Some(match (action, state.phase, self.next_tier(state)) {
            (StartChecking, Pending, _) => to(Checking),
            (TierPasses, Checking, Some(tier)) => answer(tier, TierResult::Pass, Checking),
            (TierFails, Checking, Some(tier)) => fail(tier, Denied)?,
            (NarrowingFails, Checking, Some(tier)) => {
                State { narrower_present: true, ..fail(tier, Denied)? }
            }
            (SealNarrowed, Checking, Some(tier)) if may_seal => {
                sealed(narrowed(fail(tier, Narrow)?))
            }
            (IssueSeal, Checking, None) if may_seal => sealed(to(SealIssued)),
            (ExecuteSeal, SealIssued, _) => State { seal_consumed: true, ..sealed(to(Executed)) },
            (SealExpires, SealIssued, _) => State { seal_expired: true, ..to(Denied) },
            (SealRejected, SealIssued, _) => to(Denied),

            (ExecuteWithoutSeal, Checking, None) => to(Executed),
            (NarrowWithoutSeal, Checking, Some(tier)) => narrowed(fail(tier, Narrow)?),
            (ExecuteNarrowed, Narrow, _) => narrowed(to(Executed)),
            (ExecuteKeepingSeal, SealIssued, _) => sealed(to(Executed)),
            _ => return None,
        })
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::when(
                "NoDirectBind",
                "P1: nothing is executed without a seal and a resolved allow",
                |_, s| s.phase == Phase::Executed,
                |_, s| s.is_sealed(),
            ),
            Property::<Self>::when(
                "NarrowIsSealedAndValid",
                "P2 (I-6): a narrowed request has a seal and valid clamped parameters",
                |_, s| s.phase == Phase::Narrow,
                |_, s| s.is_sealed() && s.clamped_params_valid,
            ),
            Property::<Self>::when(
                "SealNeedsEveryTier",
                "P7: a seal is issued only when every required tier has passed",
                |_, s| s.phase == Phase::SealIssued,
                |m, s| m.tiers.iter().all(|tier| !tier.required || m.has_passed(s, &tier.name)),
            ),
            Property::<Self>::always(
                "PhasesAreClosed",
                "P8: there are only six phases, and three results",
                |_, s| {
                    Phase::ALL.contains(&s.phase)
                        && s.results.iter().all(|it| TierResult::ALL.contains(it))
                },
            ),
        ]
    }

    fn variables(&self, s: &State) -> Variables {
        let shown = Variables::default()
            .with_word("phase", s.phase.name())
            .with_word("profile", s.profile.name());
        (self.tiers.iter().zip(&s.results))
            .fold(shown, |all, (tier, result)| all.with_word(&tier.name, result.name()))
            .with("seal_present", s.seal_present)
            .with("resolved_allow", s.resolved_allow)
            .with("narrower_present", s.narrower_present)
            .with("clamped_params_valid", s.clamped_params_valid)
            .with("seal_consumed", s.seal_consumed)
            .with("seal_expired", s.seal_expired)
    }
}
