//! The rules of an evidence stream (SPEC.md, "Streams").
//!
//! [`examine`] is the first half of the checker, a pure function of one record. [`Joins`] is the
//! second, which takes the facts of one chain in input order. Each family of rules has a file
//! that holds both of its halves.

mod chain;
mod citation;
mod debits;
mod decisions;
mod expectations;
mod fences;
mod record;
mod refusals;
mod seals;
mod thresholds;

pub use chain::missing;
pub use expectations::Expectations;

use crate::crypto::Digest;
use crate::finding::{Breaches, Place};
use crate::json::Value;
use crate::rule::Rule;
use crate::state::{Id, Parts};
use crate::trace::{self, Summary};
use record::Link;
pub use record::Scratch;

/// What one record says.
pub struct Fact {
    /// Of the rules that need no history, until [`Joins::join`] adds those that do.
    pub breaches: Breaches,
    pub link: Link,
    pub event_type: Option<Id>,
    /// Each decision has one: a sealed one from its `GOVERNANCE_DECISION`, others from the trace.
    pub summary: Option<Summary>,
    payload: Payload,
}

/// What the joins need of a payload.
enum Payload {
    Opaque,
    /// Of a type, or with a fault, that no join takes in.
    Inert,
    ThresholdsLoaded(Option<Digest>),
    Decision(Option<Digest>, Option<decisions::Grant>),
    Consumption(seals::Consumption),
    Receipt(seals::Receipt),
    Execution(Id),
    Commit(debits::Commit),
    Rollback(debits::Rollback),
    Settlement(seals::Settlement),
    Refusal(Option<Digest>, Option<Box<citation::Citation>>),
    Quarantine(Digest),
    Fence(fences::Fence),
}

impl Fact {
    pub fn is_execution(&self) -> bool {
        matches!(self.payload, Payload::Consumption(_))
    }
}

/// `record` is an object.
pub fn examine(record: Value, scratch: &mut Scratch) -> Fact {
    let (mut breaches, mut summary) = (Breaches::default(), None);
    let (link, event_type, payload) = record::read(record, scratch, &mut breaches);
    let payload = payload.map_or(Payload::Opaque, |payload| {
        breaches.check(Rule::DigestFormat, record::digest_format(payload));
        let read = read_payload(event_type.unwrap_or(""), payload, &mut breaches, &mut summary);
        read.unwrap_or(Payload::Inert)
    });
    Fact { breaches, link, event_type: event_type.map(Id::new), summary, payload }
}

fn read_payload(
    event_type: &str,
    payload: Value,
    out: &mut Breaches,
    summary: &mut Option<Summary>,
) -> Option<Payload> {
    Some(match event_type {
        "GOVERNANCE_THRESHOLDS_LOADED" => Payload::ThresholdsLoaded(thresholds::read(payload, out)),
        "GOVERNANCE_DECISION" => {
            let grant = decisions::read(payload, out, summary);
            Payload::Decision(thresholds::read(payload, out), grant)
        }
        trace::EVENT_TYPE => Payload::Execution(decisions::read_trace(payload, out, summary)?),
        "GOVERNANCE_SEAL_CONSUMED" => Payload::Consumption(seals::Consumption::read(payload, out)?),
        "ACTUATION_RECEIPT" | "ACTUATION_INDETERMINATE_RECEIPT" => {
            Payload::Receipt(seals::Receipt::read(payload, true, out)?)
        }
        "ACTUATION_REFUSAL_RECEIPT" => Payload::Receipt(seals::Receipt::read(payload, false, out)?),
        "GOVERNANCE_SETTLEMENT" => Payload::Settlement(seals::Settlement::read(payload, out)?),
        "CBF_COMMIT" => Payload::Commit(debits::Commit::read(payload, out)?),
        "CBF_ROLLBACK" => Payload::Rollback(debits::Rollback::read(payload, out)?),
        "GOVERNANCE_REFUSAL" | "GOVERNANCE_REFUSAL_RECEIPT" => {
            let refusal = refusals::Refusal::read(payload, event_type == "GOVERNANCE_REFUSAL", out);
            Payload::Refusal(refusal.proof, citation::Citation::find(&refusal).map(Box::new))
        }
        "WORKLOAD_QUARANTINE_RECEIPT" => Payload::Quarantine(refusals::quarantined_for(payload)?),
        "RECONCILIATION_DISCREPANCY_FENCE" => {
            Payload::Fence(out.check(Rule::ReconciliationFence, fences::Fence::read(payload))?)
        }
        "GOVERNANCE_INFRASTRUCTURE_BLOCK" => {
            out.check(Rule::InfrastructureBlock, refusals::infrastructure_block(payload));
            Payload::Inert
        }
        _ => Payload::Inert,
    })
}

/// All that is remembered of one chain.
#[derive(Default)]
pub struct Joins {
    /// The index that the next record gets.
    pub next_index: u64,
    pub chain: chain::Chain,
    thresholds: thresholds::Thresholds,
    decisions: decisions::Decisions,
    seals: seals::Seals,
    debits: debits::Debits,
    refusals: refusals::Refusals,
    fences: fences::Fences,
}

impl Joins {
    /// Takes in the record at `place`, and adds to its breaches.
    pub fn join(&mut self, fact: &mut Fact, place: Place, expected: &Expectations) {
        let Fact { breaches: out, link, payload, .. } = fact;
        if !matches!(payload, Payload::Opaque) {
            self.chain.extend(link, place, out);
        }
        let joined = match payload {
            Payload::Opaque | Payload::Inert => Ok(()),
            Payload::ThresholdsLoaded(digest) => self.thresholds.load(*digest, place, expected),
            Payload::Decision(digest, grant) => {
                self.decisions.record(link.record_hash, grant.take(), place);
                self.thresholds.decided_under(*digest, expected)
            }
            Payload::Consumption(consumption) => {
                self.seals.consume(consumption, place, &mut self.decisions)
            }
            Payload::Receipt(receipt) => self.seals.receive(receipt, place, out),
            Payload::Execution(seal_ref) => self.seals.execute(seal_ref, place),
            Payload::Settlement(settlement) => {
                self.seals.settle(settlement, place, &mut self.debits, out)
            }
            Payload::Commit(commit) => self.debits.commit(commit, place),
            Payload::Rollback(rollback) => self.debits.roll_back(rollback, place),
            Payload::Refusal(proof, citation) => {
                self.refusals.observe(*proof);
                citation.as_ref().map_or(Ok(()), |citation| self.fences.cited(citation))
            }
            Payload::Quarantine(proof) => self.refusals.quarantine(*proof),
            Payload::Fence(fence) => self.fences.raise(fence, place),
        };
        joined.unwrap_or_else(|breach| out.add(breach));
    }

    pub fn parts(&mut self) -> Parts<'_> {
        let Self { next_index, chain, thresholds, decisions, seals, debits, refusals, fences } =
            self;
        vec![
            ("next_index", next_index),
            ("chain", chain),
            ("thresholds", thresholds),
            ("decision", &mut decisions.0),
            ("seal", &mut seals.0),
            ("debit", &mut debits.0),
            ("refusal", &mut refusals.0),
            ("fence_id", &mut fences.ids),
            ("fence_epoch", &mut fences.epochs),
            ("fenced_invariant", &mut fences.latest),
        ]
    }
}
