//! SPEC.md, "Trace events and receipts": what is said of a seal agrees with its consumption.

use std::sync::Arc;

use super::settlement::compare_outcomes;
use super::state::Scope;
use super::trace::disagreement;
use crate::evidence::{Execution, Issuance, Receipt, Terms};
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;
use crate::place::Place;

/// A sealed trace event. It may come before its seal's consumption, or after it.
pub fn issue(Issuance { seal: id, terms }: &Issuance, scope: &mut Scope) {
    let Some(row) = scope.own_seal(id, false) else { return };
    let seal = scope.seals.at_mut(row);
    let Some(known) = &mut seal.terms else {
        if disagreement(&seal.action, &terms.action).is_some() {
            let fault = IssuanceDiffers { seal: id.clone(), member: "action" };
            scope.out.add(fault.against(seal.consumed));
        }
        seal.terms = Some(terms.clone());
        return;
    };
    compare_terms(id, terms, known, seal.decided.or(seal.consumed), scope.out);
    // What only this event states must still be held to the decision.
    if known.action.is_none() && terms.action.is_some() {
        Arc::make_mut(known).action = terms.action.clone();
    }
    if known.path.is_none() && terms.path.is_some() {
        Arc::make_mut(known).path = terms.path.clone();
    }
}

/// Holds the terms of a sealed trace event to the `other` ones of its request.
pub fn compare_terms(
    seal: &Id,
    issued: &Terms,
    other: &Terms,
    related: Option<Place>,
    out: &mut Breaches,
) {
    let member = if disagreement(&issued.action, &other.action).is_some() {
        "action"
    } else if disagreement(&issued.path, &other.path).is_some() {
        "path"
    } else if issued.ruling == other.ruling {
        return;
    } else if issued.ruling.plan != other.ruling.plan {
        "plan"
    } else if issued.ruling.outcomes != other.ruling.outcomes {
        "outcomes"
    } else {
        "profile, verdict, phase or flags"
    };
    out.add(IssuanceDiffers { seal: seal.clone(), member }.against(related));
}

/// An `EXECUTED` trace event.
pub fn execute(execution: &Execution, scope: &mut Scope) {
    let id = &execution.seal;
    let Some(row) = scope.own_seal(id, false) else { return };
    let (seal, out) = (scope.seals.at_mut(row), &mut *scope.out);

    if seal.is_executed {
        out.add(ExecutedTwice { seal: id.clone() }.against(seal.consumed));
        return;
    }
    seal.is_executed = true;
    if seal.consumed.is_none() {
        let unconsumed = ExecutionUnconsumed { seal: id.clone() }.against(None);
        // Only a digest can have been consumed, before a cut or after it.
        out.add(match id.as_digest() {
            Some(_) => unconsumed.of_class(scope.stream.clock.class_of_missing()),
            None => unconsumed,
        });
    }
    if let Some((consumed, executed)) = disagreement(&seal.action, &execution.action) {
        out.add(ExecutedForOtherAction { consumed, executed }.against(seal.consumed));
    }
}

/// A receipt of any of the three types.
pub fn receive(receipt: &Receipt, scope: &mut Scope) {
    let id = &receipt.seal;
    let Some(row) = scope.own_seal(id, false) else { return };
    let (seal, out) = (scope.seals.at_mut(row), &mut *scope.out);

    if seal.receipt.is_some() {
        out.add(SecondReceipt { seal: id.clone() }.against(seal.consumed));
        return;
    }
    seal.receipt = Some(receipt.kind);
    compare_outcomes(id, seal, out);
    match (&receipt.action, seal.consumed) {
        (Err(member), _) => out.add(ReceiptMisfit { member: member.clone() }),
        (Ok(_), None) => {
            let class = scope.stream.clock.class_of_missing();
            out.add(ReceiptUnconsumed { seal: id.clone() }.against(None).of_class(class));
        }
        (Ok(found), Some(at)) if seal.action.as_ref() != Some(found) => {
            let (consumed, found) = (seal.action.clone(), found.clone());
            out.add(ReceiptForOtherAction { consumed, found }.against(at));
        }
        (Ok(_), Some(_)) => {}
    }
}
