//! The model's states less their tiers' names and number, which is how a log is held to them.
//!
//! The model treats every tier of a plan alike, so whether it reaches a state depends only on the
//! state's class. A test compares that with the full search, for every state over longer plans.

use std::sync::LazyLock;

use super::transitions::{Governance, State};
use super::vocabulary::{Phase, Profile, TierResult};
use crate::explore;
use crate::named::named;

named! {
    /// The shape of a state's results, read in plan order up to the first `FAIL`.
    pub enum Results {
        /// Every tier passed.
        Clean = "clean",
        /// Some passed, and then one failed.
        Stopped = "stopped",
        /// Some passed, and the rest are pending.
        Partial = "partial",
        /// A tier has a result though an earlier one is pending.
        Skipping = "skipping",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateClass {
    pub profile: Profile,
    pub phase: Phase,
    pub results: Results,
    pub seal_present: bool,
    pub narrower_present: bool,
    pub clamped_params_valid: bool,
}

impl Results {
    pub fn of(results: &[TierResult]) -> Self {
        let passed = results.iter().take_while(|&&result| result == TierResult::Pass).count();
        match &results[passed..] {
            [] => Self::Clean,
            [TierResult::Fail, ..] => Self::Stopped,
            rest if rest.iter().all(|&result| result == TierResult::Pending) => Self::Partial,
            _ => Self::Skipping,
        }
    }
}

impl Phase {
    pub fn is_sealing(self) -> bool {
        matches!(self, Self::SealIssued | Self::Narrow)
    }
}

/// The classes that the gated model reaches under `profile`, and that a decision can project to.
pub fn reached(profile: Profile) -> &'static [StateClass] {
    static REACHED: LazyLock<[Vec<StateClass>; 3]> = LazyLock::new(|| Profile::ALL.map(search));
    &REACHED[profile as usize]
}

fn search(profile: Profile) -> Vec<StateClass> {
    let states = explore::reachable(&Governance::over_plan(&["first", "second"], profile));
    let is_projection = |state: &&State| {
        state.resolved_allow == state.phase.is_sealing()
            && !state.seal_consumed
            && !state.seal_expired
    };
    let classes = states.iter().filter(is_projection).map(|state| StateClass {
        profile,
        phase: state.phase,
        results: Results::of(&state.results),
        seal_present: state.seal_present,
        narrower_present: state.narrower_present,
        clamped_params_valid: state.clamped_params_valid,
    });
    classes.collect()
}
