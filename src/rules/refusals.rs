//! SPEC.md, "Refusals": a refusal is no outage, and a quarantine rests on one.

use super::state::Scope;
use crate::crypto::Digest;
use crate::evidence::Refusal;
use crate::fault::{Breaches, Fault::*};

pub fn judge_refusal(refusal: &Refusal, out: &mut Breaches) {
    if let Some(code) = refusal.outage {
        out.add(OutageAsRefusal { code });
    }
}

pub fn observe(refusal: &Refusal, scope: &mut Scope) {
    if let Some(proof) = &refusal.proof {
        scope.stream.refusals.entry(proof);
    }
}

pub fn quarantine(proof: Digest, scope: &mut Scope) {
    if !scope.stream.refusals.contains(&proof) {
        scope.out.add(QuarantineLacksRefusal { proof });
    }
}
