//! The links between the records of one request. A `trace_id` is none: it may be random.

use super::cases::Handle;
use super::facts::{DebitFacts, Postmark, RequestFacts};
use super::pending::Pending;
use crate::evidence::{Decision, Payload, Record};
use crate::fault::Fault::{self, *};
use crate::id::{Id, Name};
use crate::rules::state::Joins;

/// The handles that `record` gives to its request.
pub fn handles_of(record: &Record, joins: &Joins) -> Vec<Handle> {
    let seal = |id: &Id| Handle::Seal(id.clone());
    let debit = |id: &Id| Handle::Debit(id.clone());
    match &record.payload {
        Payload::Commit(commit) => vec![debit(&commit.debit)],
        Payload::Rollback(rollback) => vec![debit(&rollback.debit)],
        Payload::Decision(_) => Vec::from_iter(record.link.record_hash.map(Handle::Decision)),
        Payload::Issuance(issuance) => vec![seal(&issuance.seal)],
        Payload::Consumption(it) => {
            [seal(&it.seal)].into_iter().chain(it.decision.map(Handle::Decision)).collect()
        }
        Payload::Execution(execution) => vec![seal(&execution.seal)],
        Payload::Receipt(receipt) => vec![seal(&receipt.seal)],
        Payload::Settlement(it) => {
            let listed = it.outcome.iter().flat_map(|outcome| &outcome.debits);
            let debits = listed.filter(|id| joins.debits.contains(id));
            [seal(&it.seal)].into_iter().chain(debits.map(debit)).collect()
        }
        _ => Vec::new(),
    }
}

/// What `record` says of its request, and what is remembered of the seal and debits that it names.
pub fn request_of(record: &Record, pending: &Pending, joins: &Joins) -> RequestFacts {
    let of_seal = |id, action: Option<&Name>| request_of_seal(id, action, joins);
    match &record.payload {
        Payload::Commit(commit) => {
            let (id, invariant) = (commit.debit.clone(), commit.invariant.clone());
            let debit = Some(DebitFacts { id, invariant, cost: commit.cost });
            RequestFacts { action: commit.action.clone(), seal: None, debit }
        }
        Payload::Rollback(rollback) => pending.request_of_debit(&rollback.debit, joins),
        Payload::Decision(Decision::Sealing { sealing, .. }) => {
            RequestFacts { action: sealing.terms.action.clone(), ..RequestFacts::default() }
        }
        Payload::Issuance(it) => of_seal(&it.seal, it.terms.action.as_ref()),
        Payload::Consumption(it) => of_seal(&it.seal, it.action.as_ref()),
        Payload::Execution(it) => of_seal(&it.seal, it.action.as_ref()),
        Payload::Receipt(it) => of_seal(&it.seal, it.action.as_ref().ok()),
        Payload::Settlement(it) => {
            let mut request = of_seal(&it.seal, None);
            let listed = it.outcome.iter().flat_map(|outcome| &outcome.debits);
            for id in listed.filter(|id| joins.debits.contains(id)) {
                request.learn(&pending.request_of_debit(id, joins));
            }
            request
        }
        _ => RequestFacts::default(),
    }
}

/// The request that `fault` says is unfinished, with the postmark of the record that began its
/// hour. Such a finding stands at a record of some other request, or at none.
pub fn unfinished(
    fault: &Fault,
    pending: &mut Pending,
    joins: &Joins,
) -> Option<(Handle, Postmark, RequestFacts)> {
    Some(match fault {
        DebitOverdue { debit } | DebitInFlight { debit } => (
            Handle::Debit(debit.clone()),
            pending.debit(debit).map(|note| note.postmark.clone()).unwrap_or_default(),
            pending.request_of_debit(debit, joins),
        ),
        SealOverdue { seal } | SealInFlight { seal } => (
            Handle::Seal(seal.clone()),
            pending.seals.remove(seal).unwrap_or_default(),
            request_of_seal(seal, None, joins),
        ),
        _ => return None,
    })
}

fn request_of_seal(id: &Id, action: Option<&Name>, joins: &Joins) -> RequestFacts {
    let remembered = || {
        let seal = joins.seals.get(id)?;
        seal.action.clone().or_else(|| seal.terms.as_ref()?.action.clone())
    };
    RequestFacts {
        action: action.cloned().or_else(remembered),
        seal: Some(id.clone()),
        debit: None,
    }
}
