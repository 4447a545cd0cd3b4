//! SPEC.md, "Debits": a debit is committed once, and a rollback returns what it took.

use super::barrier::Slack;
use super::state::{Number, OpenDebit, Scope, Unfinished};
use super::trace::disagreement;
use crate::evidence::{Commit, Rollback, RollbackStatus};
use crate::fault::Fault::*;
use crate::id::Id;

pub fn commit(commit: &Commit, scope: &mut Scope) {
    let id = &commit.debit;
    let Some(row) = scope.own_debit(id, true) else { return };
    let debit = scope.debits.at_mut(row);

    if let Some(first) = debit.committed {
        scope.out.add(CommittedTwice { debit: id.clone() }.against(first));
        return;
    }
    debit.committed = Some(scope.place);
    debit.action = commit.action.clone();
    if let Some(ended) = debit.ended {
        scope.out.add(CommittedAfterItsEnd { debit: id.clone() }.against(ended));
        return;
    }
    let open = OpenDebit {
        chain: scope.chain_row,
        cost: commit.cost.map(Number::new),
        invariant: commit.invariant.clone(),
        epoch: commit.epoch,
    };
    scope.open_debits.insert(id.clone(), open);
    let unfinished = (scope.place, Unfinished::Debit(id.clone()));
    scope.stream.in_flight.insert(unfinished, scope.stream.clock.now);
}

pub fn roll_back(rollback: &Rollback, scope: &mut Scope) {
    let id = &rollback.debit;
    let Some(row) = scope.own_debit(id, false) else { return };
    let debit = scope.debits.at_mut(row);

    if rollback.status == RollbackStatus::Noop {
        if !debit.is_rolled_back {
            scope.out.add(NoopLacksRollback { debit: id.clone() }.against(debit.committed));
        }
        return;
    }
    if debit.is_rolled_back {
        scope.out.add(RolledBackTwice { debit: id.clone() }.against(debit.ended));
        return;
    }
    debit.is_rolled_back = true;
    if debit.is_confirmed {
        scope.out.add(RolledBackAfterConfirmation { debit: id.clone() }.against(debit.ended));
        return;
    }
    let committed = debit.committed;
    let open = end(id, row, scope);
    if rollback.status == RollbackStatus::Unledgered {
        return;
    }

    let (debit, restore) = (|| id.clone(), rollback.restore);
    let Some(open) = open else {
        scope.out.add(RefundLacksCommit { debit: debit(), restore });
        return;
    };
    let (cost, slack) =
        (open.cost.map(Number::get), Slack::of(rollback.state_before, rollback.state_after));
    if !cost.is_some_and(|cost| slack.is_close(restore, cost)) {
        scope.out.add(RefundIsNotTheCost { debit: debit(), cost, restore }.against(committed));
    }
    if let Some((from, refunded)) = disagreement(&open.invariant, &rollback.invariant) {
        let fault = RefundToOtherInvariant { debit: debit(), committed: from, refunded };
        scope.out.add(fault.against(committed));
    }
}

/// Ends the debit in `row`, and gives what its commit said if it was open.
pub fn end(id: &Id, row: usize, scope: &mut Scope) -> Option<OpenDebit> {
    let debit = scope.debits.at_mut(row);
    debit.ended.get_or_insert(scope.place);
    scope.stream.in_flight.remove(&(debit.committed?, Unfinished::Debit(id.clone())));
    scope.open_debits.remove(id)
}
