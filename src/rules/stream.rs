//! SPEC.md, "Streams": which rules each type of record meets, and in what order.

use std::sync::Arc;

use super::expectations::Expectations;
use super::state::{ChainRow, Joins};
use super::{
    actuation, barrier, chain, consumption, debits, fences, in_flight, narrow, refusals, seal,
    settlement, thresholds,
};
use crate::evidence::{Decision, Payload, Record, Ruling};
use crate::fault::{Breaches, Fault};
use crate::place::Place;

/// The rules that need no history. `hold_to_model` is [`super::hold_to_model`], or a memo of it.
pub fn judge_record(
    record: &Record,
    mut hold_to_model: impl FnMut(&Arc<Ruling>, &mut Breaches),
    out: &mut Breaches,
) {
    chain::judge_link(&record.link, out);
    match &record.payload {
        Payload::Decision(Decision::OfOlderRelease) => out.add(Fault::OlderRelease),
        Payload::Decision(Decision::Sealing { sealing, .. }) => {
            let ruling = &sealing.terms.ruling;
            hold_to_model(ruling, out);
            seal::of_decision(ruling.flags, out);
            if let Some(rerun) = &sealing.terms.rerun {
                let mut of_rerun = Breaches::default();
                hold_to_model(rerun, &mut of_rerun);
                narrow::narrow_reverified(ruling.flags, of_rerun, out);
            }
        }
        Payload::Issuance(issuance) => {
            hold_to_model(&issuance.terms.ruling, out);
            seal::of_traced_decision(issuance.terms.ruling.flags, true, out);
        }
        Payload::Unsealed { ruling, has_ref } => {
            hold_to_model(ruling, out);
            seal::of_traced_decision(ruling.flags, *has_ref, out);
        }
        Payload::Execution(execution) => seal::of_execution(execution, out),
        Payload::Receipt(receipt) => settlement::judge_receipt(receipt, out),
        Payload::Commit(commit) => barrier::judge_commit(commit, out),
        Payload::Rollback(rollback) => barrier::judge_rollback(rollback, out),
        Payload::Settlement(settlement) => settlement::judge_settlement(settlement, out),
        Payload::Refusal(refusal) => refusals::judge_refusal(refusal, out),
        _ => {}
    }
}

/// The rules that join `record` to those before it. `out` has its breaches of the other rules.
pub fn join_record(
    joins: &mut Joins,
    (row, place): (ChainRow, Place),
    record: &Record,
    expected: &Expectations,
    out: &mut Breaches,
) {
    if matches!(record.payload, Payload::Opaque) {
        return;
    }
    let follows_cut = joins.chain(row).extend(&record.link, place, out);
    let scope = &mut joins.scope(row, place, out);
    // An older release logs no consumptions, so those of its requests are missing too.
    if follows_cut || matches!(record.payload, Payload::Decision(Decision::OfOlderRelease)) {
        scope.stream.clock.cut();
    }
    if let Some(time) = record.time {
        scope.stream.clock.advance(time, scope.out);
        in_flight::overdue(scope);
    }

    match &record.payload {
        Payload::Opaque | Payload::Inert | Payload::Unsealed { .. } => {}
        Payload::ThresholdsLoaded(digest) => {
            thresholds::load(*digest, expected.thresholds_digest, scope);
        }
        Payload::Commit(commit) => {
            barrier::account_for_limits(commit, scope);
            debits::commit(commit, scope);
        }
        Payload::Decision(decision) => {
            consumption::grant(decision, record, scope);
            thresholds::decide(decision, expected.thresholds_digest, scope);
        }
        Payload::Issuance(issuance) => actuation::issue(issuance, scope),
        Payload::Consumption(consumption) => consumption::consume(consumption, record.time, scope),
        Payload::Execution(execution) => actuation::execute(execution, scope),
        Payload::Receipt(receipt) => actuation::receive(receipt, scope),
        Payload::Rollback(rollback) => debits::roll_back(rollback, scope),
        Payload::Settlement(settlement) => settlement::settle(settlement, scope),
        Payload::Refusal(refusal) => {
            refusals::observe(refusal, scope);
            fences::cite(refusal, scope);
        }
        Payload::Quarantine(proof) => refusals::quarantine(*proof, scope),
        Payload::Fence(fence) => fences::raise(fence, scope),
    }
}
