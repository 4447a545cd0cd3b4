//! The rule `reachable`: is the decision a state that the governance model can reach?
//!
//! The model treats every tier of a plan alike, so the answer depends only on a state's
//! [`StateClass`]. The reachable classes come from the search that `prove` runs, over a short
//! plan. A test compares this with the full search for every state over longer plans.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::event::{Decision, Run, is_sealing};
use crate::explore;
use crate::json::quoted;
use crate::models::governance::{Governance, Phase, Profile, State, TierResult, Verdict};

/// The shape of a state's results, read in plan order up to the first `FAIL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Results {
    /// Every tier passed.
    Clean,
    /// Some passed, and then one failed.
    Stopped,
    /// Some passed, and the rest are pending.
    Partial,
    /// A tier has a result though an earlier one is pending.
    Skipping,
}

/// A state less its tiers' names and number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateClass {
    pub profile: Profile,
    pub phase: Phase,
    pub results: Results,
    pub seal_present: bool,
    pub narrower_present: bool,
    pub clamped_params_valid: bool,
}

/// A decision as a model state.
pub struct Projection {
    pub class: StateClass,
    /// Places in the plan: the first `FAIL`, and the first `PENDING` before it.
    failed: Option<usize>,
    pending: Option<usize>,
}

impl Results {
    pub const ALL: [Self; 4] = [Self::Clean, Self::Stopped, Self::Partial, Self::Skipping];

    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Stopped => "stopped",
            Self::Partial => "partial",
            Self::Skipping => "skipping",
        }
    }

    /// Also gives the places of the first `FAIL`, and of the first `PENDING` before it.
    #[inline]
    fn of(results: impl Iterator<Item = TierResult>) -> (Self, Option<usize>, Option<usize>) {
        let (mut shape, mut pending) = (Self::Clean, None);
        for (at, result) in results.enumerate() {
            match (result, pending) {
                (TierResult::Pass, None) | (TierResult::Pending, Some(_)) => {}
                (TierResult::Pending, None) => (shape, pending) = (Self::Partial, Some(at)),
                (TierResult::Pass, Some(_)) => shape = Self::Skipping,
                (TierResult::Fail, None) => return (Self::Stopped, Some(at), None),
                (TierResult::Fail, Some(_)) => return (Self::Skipping, Some(at), pending),
            }
        }
        (shape, None, pending)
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
        state.resolved_allow == is_sealing(state.phase)
            && !state.seal_consumed
            && !state.seal_expired
    };
    let classes = states.iter().filter(is_projection).map(|state| StateClass {
        profile,
        phase: state.phase,
        results: Results::of(state.results.iter().copied()).0,
        seal_present: state.seal_present,
        narrower_present: state.narrower_present,
        clamped_params_valid: state.clamped_params_valid,
    });
    classes.collect()
}

impl Projection {
    /// There is none if the plan names a tier twice.
    pub fn of(decision: &Decision, run: &Run) -> Option<Self> {
        let &Decision {
            profile, phase, seal_present, narrower_present, clamped_params_valid, ..
        } = decision;
        if run.repeated.is_some() {
            return None;
        }
        // Outcomes in plan order are found by place. Of others, the last with the name counts.
        let by_name: Option<HashMap<_, _>> =
            run.out_of_order.map(|_| run.outcomes.iter().map(|last| (last.tier, last)).collect());
        let results = run.plan.iter().enumerate().map(|(at, planned)| {
            let outcome = match &by_name {
                Some(by_name) => by_name.get(planned.tier).copied(),
                None => run.outcomes.get(at),
            };
            match outcome {
                None => TierResult::Pending,
                Some(outcome) if outcome.passed => TierResult::Pass,
                Some(_) => TierResult::Fail,
            }
        });
        let (results, failed, pending) = Results::of(results);
        let class = StateClass {
            profile,
            phase,
            results,
            seal_present,
            narrower_present,
            clamped_params_valid,
        };
        Some(Self { class, failed, pending })
    }

    pub fn is_in_model(&self) -> bool {
        reached(self.class.profile).contains(&self.class)
    }
}

/// SPEC.md, `reachable`: the first matching row decides.
pub fn reachable(decision: &Decision, run: &Run, projection: &Projection) -> Result<(), String> {
    let (class, has_failed) = (projection.class, projection.failed.is_some());
    let is_reverified = class.narrower_present && class.clamped_params_valid;
    let because = |claim: &str, fact: &str| Err([claim, ", but ", fact].concat());
    match (class.phase, decision.verdict) {
        (Phase::Checking, Verdict::Allow) if class.results != Results::Clean => {
            because("allowed", &results_in_words(run, projection))
        }
        (Phase::Checking, Verdict::Narrow) if !has_failed => {
            because("narrowing was offered", "no tier failed")
        }
        (Phase::Checking, Verdict::Narrow) if !is_reverified => {
            because("narrowing was offered", "narrower_present or clamped_params_valid is false")
        }
        (Phase::Checking, _) if has_failed => Ok(()),
        (Phase::Checking, Verdict::InfrastructureBlock)
            if class.profile == Profile::DryRun
                && run.outcomes.is_empty()
                && !class.seal_present
                && !class.clamped_params_valid =>
        {
            Ok(())
        }
        _ if projection.is_in_model() => Ok(()),
        (Phase::SealIssued, _) => because("sealed", &obstacle(run, projection)),
        (Phase::Narrow, _) => because("narrowed", &obstacle(run, projection)),
        (Phase::Denied, _) => because("denied", &obstacle(run, projection)),
        _ => because("still checking", &obstacle(run, projection)),
    }
}

/// What sets a projection apart from the nearest of the model's states in its phase.
fn obstacle(run: &Run, projection: &Projection) -> String {
    let class = projection.class;
    let in_phase = reached(class.profile).iter().filter(|other| other.phase == class.phase);
    let flags = |class: &StateClass| {
        [
            ("seal_present", class.seal_present),
            ("narrower_present", class.narrower_present),
            ("clamped_params_valid", class.clamped_params_valid),
        ]
    };
    let differences = |other: &StateClass| {
        let differing =
            flags(&class).into_iter().zip(flags(other)).filter(|(ours, its)| ours != its);
        differing.map(|((name, value), _)| format!("{name} is {value}")).collect::<Vec<_>>()
    };
    let alike = in_phase.clone().filter(|other| other.results == class.results);
    match alike.map(differences).min_by_key(Vec::len) {
        Some(nearest) => nearest.join(" and "),
        None if in_phase.count() == 0 => format!("the profile is {}", class.profile.name()),
        None => results_in_words(run, projection),
    }
}

fn results_in_words(run: &Run, projection: &Projection) -> String {
    let tier = |at: usize| match run.plan[at].tier {
        word if (1..40).contains(&word.len()) && !word.contains(' ') => word.into(),
        other => quoted(other),
    };
    match (projection.failed, projection.pending) {
        (_, Some(pending)) => tier(pending) + " never ran",
        (Some(failed), None) => tier(failed) + " failed",
        (None, None) => "no tier failed".into(),
    }
}
