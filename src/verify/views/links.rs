//! The links between the records of one request. A `trace_id` is none: it may be random.

use super::cases::Handle;
use super::facts::{DebitFacts, Postmark, RequestFacts};
use super::pending::Pending;
use crate::evidence::{Decision, Payload, Record, Settlement};
use crate::fault::Fault::{self, *};
use crate::id::{Id, Name};
use crate::rules::state::{Joins, is_debit};

/// The handles that `record` gives to its request.
pub fn handles_of<'a>(record: &'a Record, joins: &'a Joins) -> impl Iterator<Item = Handle> + 'a {
    let seal = |id: &Id| Some(Handle::Seal(id.clone()));
    let debit = |id: &Id| Handle::Debit(id.clone());
    let (own, decision) = match &record.payload {
        Payload::Commit(commit) => (Some(debit(&commit.debit)), None),
        Payload::Rollback(rollback) => (Some(debit(&rollback.debit)), None),
        Payload::Decision(_) => (None, record.link.record_hash),
        Payload::Issuance(issuance) => (seal(&issuance.seal), None),
        Payload::Consumption(consumption) => (seal(&consumption.seal), consumption.decision),
        Payload::Execution(execution) => (seal(&execution.seal), None),
        Payload::Receipt(receipt) => (seal(&receipt.seal), None),
        Payload::Settlement(settlement) => (seal(&settlement.seal), None),
        // An ill-formed record has no part in the joins, but may still name its request.
        _ => match &record.labels {
            Some(it) => (it.seal.as_ref().and_then(seal).or(it.debit.as_ref().map(debit)), None),
            None => (None, None),
        },
    };
    let debits = debits_settled(record, joins).map(debit);
    own.into_iter().chain(decision.map(Handle::Decision)).chain(debits)
}

/// Other tiers list tokens of their own, which may be the same for many requests.
fn debits_settled<'a>(record: &'a Record, joins: &'a Joins) -> impl Iterator<Item = &'a Id> {
    let listed = match &record.payload {
        Payload::Settlement(Settlement { outcome: Some(outcome), .. }) => &outcome.debits[..],
        _ => &[],
    };
    listed.iter().filter(|id| joins.debits.contains(id) && is_debit(id, &joins.debits))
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
            for id in debits_settled(record, joins) {
                request.learn(&pending.request_of_debit(id, joins));
            }
            request
        }
        _ => record.labels.as_deref().map_or_else(RequestFacts::default, |labels| RequestFacts {
            action: labels.action.clone().map(Name::new),
            seal: labels.seal.clone(),
            debit: labels.debit.as_ref().and_then(|id| pending.request_of_debit(id, joins).debit),
        }),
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
