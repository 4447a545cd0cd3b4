//! The rule `seal`: does the event have a seal exactly when its verdict and phase call for one?

use super::event::{Decision, Event};
use crate::models::governance::{Phase, Profile, Verdict};
use crate::terms::require;

pub fn of_event(event: &Event) -> Result<(), String> {
    match event {
        Event::Execution { seal_present, .. } => {
            require(*seal_present, || "executed with seal_present false".into())
        }
        Event::Decision { decision, seal_ref, .. } => {
            of_decision(decision)?;
            match (decision.seal_present, seal_ref) {
                (true, None) => Err("seal_present is true, but there is no seal_ref".into()),
                (false, Some(_)) => Err("seal_present is false, but there is a seal_ref".into()),
                _ => Ok(()),
            }
        }
    }
}

/// The clauses that need no `seal_ref`, which a stream's `GOVERNANCE_DECISION` does not have.
pub fn of_decision(decision: &Decision) -> Result<(), String> {
    let &Decision { profile, verdict, phase, seal_present, .. } = decision;
    let allowed: &[Phase] = match verdict {
        Verdict::Allow => &[Phase::SealIssued, Phase::Checking],
        Verdict::Narrow => &[Phase::Narrow, Phase::Checking],
        Verdict::Deny => &[Phase::Denied],
        Verdict::RequireApproval | Verdict::Defer | Verdict::InfrastructureBlock => {
            &[Phase::Checking]
        }
    };
    require(allowed.contains(&phase), || {
        let allowed = allowed.iter().map(|phase| phase.name()).collect::<Vec<_>>().join(" or ");
        format!("verdict {} needs phase {allowed}, found {}", verdict.name(), phase.name())
    })?;
    require(seal_present == decision.is_sealing(), || {
        format!(
            "seal_present must be {} in phase {}, found {seal_present}",
            !seal_present,
            phase.name()
        )
    })?;
    require(!seal_present || profile.may_seal(), || "a dry run issued a seal".into())?;
    require(phase != Phase::Narrow || profile != Profile::PostHitl, || {
        "a narrowed seal was issued after approval, when nothing may be narrowed".into()
    })
}
