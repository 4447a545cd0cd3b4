//! SPEC.md, "Settlements": a request's debits end as its action did.

use super::debits;
use super::state::{Debit, OpenDebit, Scope, Seal, Settled, Unfinished, is_debit};
use super::trace::disagreement;
use crate::evidence::{Outcome, Receipt, ReceiptType, Settlement, SettlementStatus};
use crate::fault::{Breaches, Fault::*};
use crate::id::{Id, Name};
use crate::place::Place;

/// The one tier that is known to commit a debit whenever it passes.
const BARRIER_TIER: &str = "cbf";

/// A receipt by itself.
pub fn judge_receipt(receipt: &Receipt, out: &mut Breaches) {
    if let (ReceiptType::Accepted, Some(accepted @ false))
    | (ReceiptType::Refused, Some(accepted @ true)) = (receipt.kind, receipt.accepted)
    {
        out.add(ReceiptAtOddsWithType { accepted });
    }
}

/// A settlement by itself.
pub fn judge_settlement(settlement: &Settlement, out: &mut Breaches) {
    let Some(outcome) = &settlement.outcome else { return };
    let Outcome { executed, status, has_failures, entries, commit_count, .. } = *outcome;
    let due = if executed { SettlementStatus::Confirmed } else { SettlementStatus::RolledBack };

    if status == SettlementStatus::Failed && has_failures {
        out.add(HookFailed { seal: settlement.seal.clone() });
    } else if status != due {
        out.add(StatusAtOdds { executed, status: status.name() });
    } else if has_failures {
        out.add(FailuresUnderOtherStatus { status: status.name() });
    }
    if let Some(commit_count) = commit_count.filter(|&count| entries > count) {
        out.add(MoreDebitsThanCommits { debit_ids: entries, commit_count });
    }
}

pub fn settle(Settlement { seal: id, outcome }: &Settlement, scope: &mut Scope) {
    let Some(row) = scope.own_seal(id, false) else { return };
    let (seal, out) = (scope.seals.at_mut(row), &mut *scope.out);

    if seal.settled.is_some() {
        out.add(SettledTwice { seal: id.clone() }.against(seal.consumed));
        return;
    }
    if let Some(consumed) = seal.consumed {
        scope.stream.in_flight.remove(&(consumed, Unfinished::Seal(id.clone())));
    }
    let decided = seal.decided.take();
    let Some(outcome) = outcome else {
        seal.settled = Some(Settled::IllFormed);
        return;
    };
    seal.settled = Some(if outcome.executed { Settled::Executed } else { Settled::NotExecuted });
    compare_outcomes(id, seal, out);
    if outcome.executed && seal.consumed.is_none() {
        let class = scope.stream.clock.class_of_missing();
        out.add(SettlementUnconsumed { seal: id.clone() }.against(None).of_class(class));
    }

    let mut needs_debit = false;
    if let (Some(decided), Some(terms)) = (decided, &seal.terms) {
        if let Some(tier) = first_outside(outcome.tiers.as_deref(), terms.stage_two()) {
            out.add(TierOutsideDecision { tier: tier.clone() }.against(decided));
        }
        needs_debit = outcome.executed && terms.stage_two().any(|tier| tier.is(BARRIER_TIER));
    }

    let (action, mut lists_commit) = (seal.action.clone(), false);
    for debit in &outcome.debits {
        if !outcome.executed && !scope.debits.contains(debit) {
            continue;
        }
        if !is_debit(debit, scope.debits) {
            if outcome.executed && !has_form_of_token(debit) {
                remember_as_confirmed(debit, scope);
            }
            continue;
        }
        let Some(row) = scope.own_debit(debit, false) else { continue };
        lists_commit |= scope.debits.at_mut(row).committed.is_some();
        belongs_to_request(debit, row, &action, decided, scope);
        if outcome.executed { confirm(debit, row, scope) } else { release(debit, row, scope) }
    }
    if needs_debit && !lists_commit {
        scope.out.add(RanWithoutDebit { seal: id.clone() }.against(decided));
    }
}

/// An entry that is no debit so far. Many requests may list it, but no commit may take it later.
fn remember_as_confirmed(entry: &Id, scope: &mut Scope) {
    let (stream, ended) = (scope.stream_row, Some(scope.place));
    let confirmed = || Debit { stream, ended, is_confirmed: true, ..Debit::default() };
    scope.debits.row_or(entry, confirmed);
}

/// Whether an entry of `debit_ids` is a UUID or a printed object. Those are too many to remember.
fn has_form_of_token(entry: &Id) -> bool {
    let text = entry.text();
    let groups = text.split('-').map(str::len);
    text.contains(['(', '{', '[', '<']) || groups.eq([8, 4, 4, 4, 12])
}

/// A seal's receipt against its settlement, at whichever of the two comes later.
pub fn compare_outcomes(id: &Id, seal: &Seal, out: &mut Breaches) {
    match (seal.receipt.map(ReceiptType::ran), seal.settled) {
        (Some(true), Some(Settled::NotExecuted)) => {
            out.add(RanButRefunded { seal: id.clone() }.against(seal.consumed));
        }
        (Some(false), Some(Settled::Executed)) => {
            out.add(RefusedButConfirmed { seal: id.clone() }.against(seal.consumed));
        }
        _ => {}
    }
}

/// The first of the `listed` tiers that is not `planned`. A log chooses how many there are of both.
fn first_outside<'a>(
    listed: Option<&'a [Id]>,
    planned: impl Iterator<Item = &'a Id>,
) -> Option<&'a Id> {
    let mut planned: Vec<_> = planned.collect();
    planned.sort_unstable();
    listed?.iter().find(|tier| planned.binary_search(tier).is_err())
}

fn belongs_to_request(
    id: &Id,
    row: usize,
    action: &Option<Name>,
    decided: Option<Place>,
    scope: &mut Scope,
) {
    let debit = scope.debits.at_mut(row);
    if let Some((committed, consumed)) = disagreement(&debit.action, action) {
        let fault = DebitOfOtherAction { debit: id.clone(), committed, consumed };
        scope.out.add_once(fault.against(debit.committed));
    }
    if let (Some(committed), Some(decided)) = (debit.committed, decided)
        && committed > decided
    {
        scope.out.add_once(DebitAfterDecision { debit: id.clone() }.against(committed));
    }
}

/// A debit of a settlement with `executed` true.
fn confirm(id: &Id, row: usize, scope: &mut Scope) {
    let debit = scope.debits.at_mut(row);
    if debit.is_rolled_back {
        scope.out.add_once(ConfirmedAfterRollback { debit: id.clone() }.against(debit.ended));
        return;
    }
    if debit.is_confirmed && debit.committed.is_some() {
        scope.out.add_once(ConfirmedTwice { debit: id.clone() }.against(debit.ended));
        return;
    }
    debit.is_confirmed = true;
    let committed = debit.committed;

    if let Some(OpenDebit { chain, invariant: Some(invariant), epoch: Some(epoch), .. }) =
        debits::end(id, row, scope)
    {
        let confirmed_epochs = &mut scope.chains.at_mut(chain.0 as usize).confirmed_epochs;
        if !confirmed_epochs.entry(invariant.clone()).or_default().insert(epoch) {
            let fault = EpochShared { debit: id.clone(), invariant, epoch };
            scope.out.add_once(fault.against(committed));
        }
    }
}

/// A debit of a settlement with `executed` false.
fn release(id: &Id, row: usize, scope: &mut Scope) {
    let debit = scope.debits.at_mut(row);
    if debit.committed.is_none() || debit.is_rolled_back {
        return;
    }
    scope.out.add_once(if debit.is_confirmed {
        ReleasedAfterConfirmation { debit: id.clone() }.against(debit.ended)
    } else {
        ReleaseLacksRollback { debit: id.clone() }.against(debit.committed)
    });
}
