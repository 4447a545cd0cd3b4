//! SPEC.md, `reachable`: the decision is a state that the governance model can reach.

use std::sync::Arc;

use super::plan::planned_twice;
use crate::collections::Table;
use crate::evidence::{Flags, Ruling};
use crate::fault::{Breaches, Fault::*, Shortfall};
use crate::models::governance::{
    GatewayVerdict, Phase, Profile, Results, StateClass, TierResult, reached,
};

/// A decision as a state of the model.
pub struct Projection {
    pub state: StateClass,
    has_failed: bool,
    shortfall: Shortfall,
}

pub fn reachable(ruling: &Ruling, out: &mut Breaches) -> Option<Projection> {
    let projection = Projection::of(ruling)?;
    let is_exempt = projection.is_exempt(ruling);
    let Projection { state, has_failed, ref shortfall } = projection;
    let is_checked_again = state.narrower_present && state.clamped_params_valid;

    match (state.phase, ruling.flags.verdict) {
        (Phase::Checking, GatewayVerdict::Allow) if state.results != Results::Clean => {
            out.add(AllowedWithoutEveryTier { shortfall: shortfall.clone() });
        }
        (Phase::Checking, GatewayVerdict::Narrow) if !has_failed => {
            out.add(NarrowingWithoutFailure)
        }
        (Phase::Checking, GatewayVerdict::Narrow) if !is_checked_again => {
            out.add(NarrowingNotChecked)
        }
        _ if is_exempt || reached(state.profile).contains(&state) => {}
        _ => out.add(OutsideModel { state, shortfall: shortfall.clone() }),
    }
    Some(projection)
}

impl Projection {
    /// There is none if the plan names a tier twice.
    pub fn of(ruling: &Ruling) -> Option<Self> {
        if planned_twice(ruling).is_some() {
            return None;
        }
        // Of several outcomes with one name, the last counts.
        let passed: Table<_, _> =
            ruling.outcomes.iter().map(|outcome| (&outcome.tier, outcome.passed)).collect();
        let results = ruling.plan.iter().map(|planned| match passed.get(&&planned.tier) {
            Some(true) => TierResult::Pass,
            Some(false) => TierResult::Fail,
            None => TierResult::Pending,
        });
        let results: Vec<_> = results.collect();

        let tier = |at: usize| Arc::new(ruling.plan[at].tier.clone());
        let shortfall = match results.iter().position(|&result| result != TierResult::Pass) {
            None => Shortfall::None,
            Some(at) if results[at] == TierResult::Fail => Shortfall::Failed(tier(at)),
            Some(at) => Shortfall::NeverRan(tier(at)),
        };
        let Flags { profile, phase, seal_present, narrower_present, clamped_params_valid, .. } =
            ruling.flags;
        let state = StateClass {
            profile,
            phase,
            results: Results::of(&results),
            seal_present,
            narrower_present,
            clamped_params_valid,
        };
        Some(Self { state, has_failed: results.contains(&TierResult::Fail), shortfall })
    }

    /// The model has no state for a request that waits after a failure, or for a preview that an
    /// outage stopped. Neither is in a sealing phase.
    pub fn is_exempt(&self, ruling: &Ruling) -> bool {
        let Flags { profile, verdict, phase, seal_present, clamped_params_valid, .. } =
            ruling.flags;
        let is_stopped_preview = verdict == GatewayVerdict::InfrastructureBlock
            && profile == Profile::DryRun
            && ruling.outcomes.is_empty()
            && !seal_present
            && !clamped_params_valid;
        phase == Phase::Checking && (self.has_failed || is_stopped_preview)
    }
}
