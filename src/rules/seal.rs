//! SPEC.md, `seal`: there is a seal exactly when the verdict and the phase call for one.

use crate::evidence::{Execution, Flags};
use crate::fault::{Breaches, Fault::*};
use crate::models::governance::{GatewayVerdict, Phase, Profile};

pub fn of_execution(execution: &Execution, out: &mut Breaches) {
    if !execution.seal_present {
        out.add(ExecutedWithoutSeal);
    }
}

pub fn of_decision(flags: Flags, out: &mut Breaches) {
    let Flags { profile, verdict, phase, seal_present, .. } = flags;
    let fits_phase = match verdict {
        GatewayVerdict::Allow => matches!(phase, Phase::SealIssued | Phase::Checking),
        GatewayVerdict::Narrow => matches!(phase, Phase::Narrow | Phase::Checking),
        GatewayVerdict::Deny => phase == Phase::Denied,
        GatewayVerdict::RequireApproval
        | GatewayVerdict::Defer
        | GatewayVerdict::InfrastructureBlock => phase == Phase::Checking,
    };
    if !fits_phase {
        out.add(VerdictAtOddsWithPhase { verdict, phase });
    }
    if seal_present != phase.is_sealing() {
        out.add(SealAtOddsWithPhase { seal_present, phase });
    }
    if seal_present && !profile.may_seal() {
        out.add(DryRunSealed);
    }
    if phase == Phase::Narrow && profile == Profile::PostHitl {
        out.add(NarrowedAfterApproval);
    }
}

/// A decision in a trace event also names its seal. A `GOVERNANCE_DECISION` does not.
pub fn of_traced_decision(flags: Flags, has_ref: bool, out: &mut Breaches) {
    of_decision(flags, out);
    if flags.seal_present != has_ref {
        out.add(RefAtOddsWithSeal { seal_present: flags.seal_present });
    }
}
