//! SPEC.md, "Fences": a fence is new, and a refusal that cites one follows its record.

use super::state::Scope;
use crate::evidence::{Fence, Refusal};
use crate::fault::Fault::*;

/// A fence that breaks no clause becomes a cause.
pub fn raise(Fence { id, invariant, epoch }: &Fence, scope: &mut Scope) {
    let fences = &mut scope.chains.at_mut(scope.chain_row.0 as usize).fences;
    if let Some(&first) = fences.ids.get(id) {
        scope.out.add(FenceRaisedAgain { fence: id.clone() }.against(first));
        return;
    }
    if let Some(&(earlier, at)) = fences.highest.get(invariant)
        && *epoch <= earlier
    {
        let fault = EpochDoesNotRise { invariant: invariant.clone(), epoch: *epoch, earlier };
        scope.out.add(fault.against(at));
        return;
    }
    fences.ids.insert(id.clone(), scope.place);
    fences.epochs.insert(*epoch);
    fences.highest.insert(invariant.clone(), (*epoch, scope.place));
}

pub fn cite(refusal: &Refusal, scope: &mut Scope) {
    let Some(citation) = &refusal.citation else { return };
    let fences = &scope.chains.at_mut(scope.chain_row.0 as usize).fences;
    if let Some(id) = &citation.id
        && !id.value.as_ref().is_some_and(|id| fences.ids.contains_key(id))
    {
        scope.out.add(CitesUnknownFence { fence: id.as_written.clone() });
    }
    if let Some(epoch) = &citation.epoch
        && !epoch.value.is_some_and(|epoch| fences.epochs.contains(&epoch))
    {
        scope.out.add(CitesUnknownEpoch { epoch: epoch.as_written.clone() });
    }
    if citation.id.is_none() && citation.epoch.is_none() && fences.ids.is_empty() {
        scope.out.add(CitesBeforeAnyFence);
    }
}
