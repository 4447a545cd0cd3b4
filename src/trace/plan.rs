//! The rules `plan` and `coverage`: were the right tiers selected, and run in order?

use super::event::{Decision, Planned, Run};
use crate::json::quoted;
use crate::models::governance::{
    KERNEL_TIERS, Profile, Stage, UNGOVERNED_TIERS, runs_under_profile,
};
use crate::terms::require;

/// SPEC.md, `plan`.
pub fn plan(decision: &Decision, run: &Run) -> Result<(), String> {
    let profile = decision.profile;
    if let Some(tier) = run.repeated {
        return Err(format!("{} is planned twice", quoted(&String::from_utf8_lossy(tier))));
    }
    let mut mutating = None;
    for &Planned { tier, stage } in &run.plan {
        require(runs_under_profile(tier, stage, profile), || {
            format!("{} is planned, but does not run under {}", quoted(tier), profile.name())
        })?;
        match (stage, mutating) {
            (Stage::Mutating, _) if KERNEL_TIERS.contains(&tier) => {
                return Err(format!("{tier} must have stage 1, but is planned with stage 2"));
            }
            (Stage::Mutating, _) => mutating = Some(tier),
            (Stage::ReadOnly, Some(earlier)) => {
                let (tier, earlier) = (quoted(tier), quoted(earlier));
                return Err(format!(
                    "{tier} has stage 1, but is planned after {earlier} of stage 2"
                ));
            }
            (Stage::ReadOnly, None) => {}
        }
    }
    let Some(at) = run.out_of_order else { return Ok(()) };
    let expected =
        run.plan.get(at).map_or("no further tier".into(), |planned| quoted(planned.tier));
    let found = quoted(run.outcomes[at].tier);
    Err(format!("outcomes[{at}] is for {found}, where the plan has {expected}"))
}

/// SPEC.md, `coverage`.
pub fn coverage(decision: &Decision, run: &Run) -> Result<(), String> {
    let plan = &run.plan;
    let names_all = |whose: &str, tiers: &[&str]| {
        let missing = tiers.iter().find(|&&tier| !plan.iter().any(|planned| planned.tier == tier));
        missing.map_or(Ok(()), |tier| {
            Err(format!("the plan of {whose} must name {tier}, but does not"))
        })
    };
    match (decision.governed, decision.profile) {
        (false, _) => {
            names_all("an ungoverned action", &UNGOVERNED_TIERS)?;
            let other = plan.iter().find(|planned| !UNGOVERNED_TIERS.contains(&planned.tier));
            other.map_or(Ok(()), |other| {
                Err(format!("the action is ungoverned, yet its plan names {}", quoted(other.tier)))
            })
        }
        (true, Profile::PostHitl) => {
            names_all("a run after approval", &["opa"])?;
            require(plan.iter().any(|planned| planned.stage == Stage::Mutating), || {
                "the plan of a run after approval must have a tier of stage 2, but has none".into()
            })
        }
        (true, Profile::Full | Profile::DryRun) => names_all("a governed action", &KERNEL_TIERS),
    }
}
