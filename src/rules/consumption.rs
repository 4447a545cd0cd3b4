//! SPEC.md, "Decisions and consumptions": a seal is consumed once, for one sound decision.

use super::actuation::compare_terms;
use super::clock::Clock;
use super::state::{Grant, Number, Scope, Seal, Unfinished};
use super::trace::disagreement;
use crate::crypto::Digest;
use crate::evidence::{Consumption, Decision, Record};
use crate::fault::{Breaches, Fault::*};
use crate::rule::Rule;
use crate::time::Time;

/// A decision that keeps these rules is sound.
const RULES_OF_A_DECISION: [Rule; 6] = [
    Rule::DecisionSchema,
    Rule::Plan,
    Rule::Coverage,
    Rule::Seal,
    Rule::Reachable,
    Rule::NarrowReverified,
];

/// A seal's life starts after its decision is written, and its consumption is stamped after it is
/// used. This many seconds allow for both.
const GRACE_S: f64 = 60.0;

/// Notes a decision, whose own breaches are already in `scope.out`.
pub fn grant(decision: &Decision, record: &Record, scope: &mut Scope) {
    let Some(record_hash) = record.link.record_hash else { return };
    let own = scope.out.0.iter().filter(|breach| RULES_OF_A_DECISION.contains(&breach.rule()));
    let sealing = match decision {
        Decision::Sealing { sealing, .. } => Some(sealing),
        Decision::OfOlderRelease | Decision::Malformed { .. } => None,
    };
    let grant = Grant {
        place: scope.place,
        since: scope.stream.clock.now,
        flaw: own.map(|breach| breach.class).max(),
        action: sealing.and_then(|sealing| sealing.terms.action.clone()),
        params_hash: sealing.map(|sealing| sealing.params_hash),
        terms: sealing.map(|sealing| sealing.terms.clone()),
        time: record.time,
        seal_ttl_s: sealing.and_then(|sealing| sealing.seal_ttl_s).map(Number::new),
    };
    scope.stream.grants.insert(record_hash, grant);
}

pub fn consume(consumption: &Consumption, time: Option<Time>, scope: &mut Scope) {
    let id = &consumption.seal;
    let Some(row) = scope.own_seal(id, true) else { return };
    let (seal, stream, out) = (scope.seals.at_mut(row), &mut *scope.stream, &mut *scope.out);

    if let Some(first) = seal.consumed {
        out.add(ConsumedTwice { seal: id.clone() }.against(first));
        return;
    }
    seal.consumed = Some(scope.place);
    seal.action = consumption.action.clone();
    if seal.settled.is_some() {
        out.add(ConsumedAfterSettlement { seal: id.clone() });
    }

    let mut grant = None;
    if let Some(decision) = consumption.decision {
        let mut is_first_use = false;
        let spent = *stream.spent.entry_or(&decision, || {
            is_first_use = true;
            scope.place
        });
        if !is_first_use {
            out.add(DecisionSpentTwice { decision }.against(spent));
            return;
        }
        grant = stream.grants.remove(&decision);
    }
    match (&consumption.misfit, consumption.decision, &grant) {
        (Some(member), ..) => out.add(ConsumptionMisfit { member: member.clone() }),
        (None, Some(decision), Some(grant)) => {
            is_granted(consumption, decision, grant, out);
            is_in_time(time, decision, grant, &stream.clock, out);
        }
        (None, Some(decision), None) => {
            let class = stream.clock.class_of_missing();
            out.add(DecisionMissing { decision }.against(None).of_class(class));
        }
        (None, None, _) => {}
    }

    take_terms(consumption, grant, seal, out);
    let holds_something = |seal: &Seal| seal.terms.iter().any(|it| it.stage_two().next().is_some());
    if seal.decided.is_some() && holds_something(seal) && seal.settled.is_none() {
        stream.in_flight.insert((scope.place, Unfinished::Seal(id.clone())), stream.clock.now);
    }
}

fn is_granted(consumption: &Consumption, decision: Digest, grant: &Grant, out: &mut Breaches) {
    if let Some(class) = grant.flaw {
        out.add(DecisionUnsound { decision }.against(grant.place).of_class(class));
    }
    if let Some((decided, consumed)) = disagreement(&grant.action, &consumption.action) {
        out.add(ConsumedForOtherAction { decided, consumed }.against(grant.place));
    }
    if let (Some(decided), Some(consumed)) = (grant.params_hash, consumption.params_hash)
        && decided != consumed
    {
        out.add(ConsumedForOtherParams { decided, consumed }.against(grant.place));
    }
}

fn is_in_time(
    time: Option<Time>,
    decision: Digest,
    grant: &Grant,
    clock: &Clock,
    out: &mut Breaches,
) {
    if let (Some(decided), Some(consumed), Some(seal_ttl_s)) =
        (grant.time, time, grant.seal_ttl_s.map(Number::get))
        && (consumed.micros() - decided.micros()) as f64 > (seal_ttl_s + GRACE_S) * 1e6
    {
        out.add(ConsumedAfterExpiry { decided, consumed, seal_ttl_s }.against(grant.place));
    } else if clock.is_over(grant.since) {
        out.add(ConsumedAfterAnHour { decision }.against(grant.place));
    }
}

/// The seal gets its decision's terms, which a sealed trace event that came first must share.
fn take_terms(
    consumption: &Consumption,
    grant: Option<Grant>,
    seal: &mut Seal,
    out: &mut Breaches,
) {
    let id = &consumption.seal;
    if let Some(Grant { place, terms: Some(decided), .. }) = grant {
        if let Some(issued) = &seal.terms {
            compare_terms(id, issued, &decided, Some(place), out);
        }
        seal.terms = Some(decided);
        seal.decided = Some(place);
    } else if let Some(issued) = &seal.terms
        && disagreement(&issued.action, &consumption.action).is_some()
    {
        out.add(IssuanceDiffers { seal: id.clone(), member: "action" });
    }
}
