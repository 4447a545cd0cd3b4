//! SPEC.md, "Thresholds": every decision is made under the thresholds that were loaded.

use super::state::Scope;
use crate::crypto::Digest;
use crate::evidence::Decision;
use crate::fault::Fault::*;

pub fn load(digest: Option<Digest>, expected: Option<Digest>, scope: &mut Scope) {
    scope.stream.thresholds.loadings += 1;
    if let Some(found) = digest {
        note(found, expected, scope);
        scope.stream.thresholds.loaded_last = Some((found, scope.place));
    }
}

pub fn decide(decision: &Decision, expected: Option<Digest>, scope: &mut Scope) {
    let (Decision::Sealing { thresholds: Some(found), .. }
    | Decision::Malformed { thresholds: Some(found) }) = *decision
    else {
        return;
    };
    note(found, expected, scope);
    let thresholds = &mut scope.stream.thresholds;
    let (first, first_at) = *thresholds.first_decided_under.get_or_insert((found, scope.place));
    match thresholds.loaded_last {
        Some((loaded, at)) if found != loaded => {
            scope.out.add(ThresholdsNotLoadedLast { found, loaded }.against(at));
        }
        None if found != first => {
            scope.out.add(ThresholdsChangedUnloaded { found, first }.against(first_at));
        }
        _ => {}
    }
}

fn note(found: Digest, expected: Option<Digest>, scope: &mut Scope) {
    scope.stream.thresholds.digests.insert(found);
    if let Some(expected) = expected.filter(|&expected| expected != found) {
        scope.out.add(ThresholdsNotExpected { found, expected });
    }
}
