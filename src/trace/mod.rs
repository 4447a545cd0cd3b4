//! The rules of a trace (SPEC.md, "Traces").
//!
//! [`examine`] is the first half of the checker, a pure function of one entry.
//! [`Joins`] is the second, which takes the facts in input order.

mod entry;
pub mod event;
mod joins;
mod memo;
mod plan;
pub mod reachable;
pub mod seal;

#[cfg(test)]
mod tests;

pub use entry::{EVENT_TYPE, bundle};
pub use joins::Joins;

use crate::finding::Breaches;
use crate::json::{Document, Value};
use crate::models::governance::Verdict;
use crate::rule::Rule;
use crate::state::Id;
use entry::Class;
use event::{Decision, Event, Run};
use memo::{Key, Memo};
use reachable::StateClass;

/// What one numbered entry says.
pub struct Fact {
    /// Of the rules that need no history.
    pub breaches: Breaches,
    pub role: Role,
    /// Unless the entry is no decision, or breaks `schema`.
    pub summary: Option<Summary>,
}

/// An event's part in the joins.
pub enum Role {
    None,
    Issuance { seal_ref: Id, action: Option<Id> },
    Execution { seal_ref: Id, action: Option<Id> },
}

/// What coverage counts of a decision.
#[derive(Clone)]
pub struct Summary {
    pub verdict: Verdict,
    /// `None` if the plan names a tier twice.
    pub state: Option<StateClass>,
    pub failing_tiers: Vec<Id>,
}

/// Room to work in, reused from entry to entry.
#[derive(Default)]
pub struct Scratch {
    payload: Document,
    memo: Memo,
}

/// `None` for a foreign entry.
#[inline]
pub fn examine(entry: Value, scratch: &mut Scratch) -> Option<Fact> {
    let fact = match entry::classify(entry, &mut scratch.payload) {
        Class::Foreign => return None,
        Class::Malformed(cause) => Err(cause),
        Class::Event(event) => examine_event(event, &mut scratch.memo),
    };
    Some(fact.unwrap_or_else(|cause| Fact {
        breaches: Breaches(vec![Rule::Schema.broken(cause)]),
        role: Role::None,
        summary: None,
    }))
}

/// The error is why the event breaks `schema`.
#[inline(always)]
fn examine_event(event: Value, memo: &mut Memo) -> Result<Fact, String> {
    let (event, mut breaches) = (Event::read(event)?, Breaches::default());
    let (role, summary) = match event {
        Event::Execution { seal_ref, action, .. } => {
            (Role::Execution { seal_ref: Id::new(seal_ref), action: action.map(Id::new) }, None)
        }
        Event::Decision { decision, tiers, seal_ref, action } => {
            let key = Key::of(decision, tiers);
            let summary = match key.as_ref().and_then(|key| memo.recall(key)) {
                Some(summary) => summary,
                None => {
                    let summary = hold_to_model(&decision, &Run::read(tiers)?, &mut breaches);
                    if let Some(key) = key.filter(|_| breaches.0.is_empty()) {
                        memo.note(key, summary.clone());
                    }
                    summary
                }
            };
            let issuance = |seal_ref| Role::Issuance {
                seal_ref: Id::new(seal_ref),
                action: action.map(Id::new),
            };
            (seal_ref.filter(|_| decision.is_sealing()).map_or(Role::None, issuance), Some(summary))
        }
    };
    breaches.check(Rule::Seal, seal::of_event(&event));
    Ok(Fact { breaches, role, summary })
}

/// Applies `plan`, `coverage` and `reachable`.
pub fn hold_to_model(decision: &Decision, run: &Run, breaches: &mut Breaches) -> Summary {
    breaches.check(Rule::Plan, plan::plan(decision, run));
    breaches.check(Rule::Coverage, plan::coverage(decision, run));
    project(decision, run, breaches)
}

/// Applies `reachable` alone.
pub fn project(decision: &Decision, run: &Run, breaches: &mut Breaches) -> Summary {
    let projection = reachable::Projection::of(decision, run);
    if let Some(projection) = &projection {
        breaches.check(Rule::Reachable, reachable::reachable(decision, run, projection));
    }
    let failing = run.outcomes.iter().filter(|outcome| !outcome.passed);
    Summary {
        verdict: decision.verdict,
        state: projection.map(|projection| projection.class),
        failing_tiers: failing.map(|outcome| Id::new(outcome.tier)).collect(),
    }
}
