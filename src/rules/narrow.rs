//! SPEC.md, `narrow_reverified`: narrowed parameters passed every tier in a second run.

use crate::evidence::Flags;
use crate::fault::{Breaches, Fault::*};

/// `of_rerun` are the breaches of `plan`, `coverage` and `reachable` by that second run.
pub fn narrow_reverified(flags: Flags, of_rerun: Breaches, out: &mut Breaches) {
    if !flags.narrower_present {
        out.add(NarrowerAbsent);
    }
    if !flags.clamped_params_valid {
        out.add(ClampInvalid);
    }
    if let Some(first) = of_rerun.0.into_iter().next() {
        out.add(RerunBreaksRule { cause: Box::new(first.fault) });
    }
}
