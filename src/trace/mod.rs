//! The rules of a trace (SPEC.md, "Traces").
//!
//! [`examine`] is the first half of the checker, a pure function of one entry.
//! [`Joins`] is the second, which takes the facts in input order.

mod entry;
pub mod event;
mod joins;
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
use event::{Decision, Event};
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
pub struct Summary {
    pub verdict: Verdict,
    /// `None` if the plan names a tier twice.
    pub state: Option<StateClass>,
    pub failing_tiers: Vec<Id>,
}

/// `None` for a foreign entry. `scratch` is room to parse a record's payload in.
pub fn examine(entry: Value, scratch: &mut Document) -> Option<Fact> {
    let mut fact = Fact { breaches: Breaches::default(), role: Role::None, summary: None };
    let event = match entry::classify(entry, scratch) {
        Class::Foreign => return None,
        Class::Malformed(cause) => Err(cause),
        Class::Event(event) => Event::read(event),
    };
    let Some(event) = fact.breaches.check(Rule::Schema, event) else { return Some(fact) };
    fact.breaches.check(Rule::Seal, seal::of_event(&event));
    match event {
        Event::Execution { seal_ref, action, .. } => {
            fact.role =
                Role::Execution { seal_ref: Id::new(seal_ref), action: action.map(Id::new) };
        }
        Event::Decision { decision, seal_ref, action } => {
            fact.summary = Some(hold_to_model(&decision, &mut fact.breaches));
            if let Some(seal_ref) = seal_ref.filter(|_| decision.is_sealing()) {
                fact.role =
                    Role::Issuance { seal_ref: Id::new(seal_ref), action: action.map(Id::new) };
            }
        }
    }
    Some(fact)
}

/// Applies `plan`, `coverage` and `reachable`.
pub fn hold_to_model(decision: &Decision, breaches: &mut Breaches) -> Summary {
    breaches.check(Rule::Plan, plan::plan(decision));
    breaches.check(Rule::Coverage, plan::coverage(decision));
    project(decision, breaches)
}

/// Applies `reachable` alone.
pub fn project(decision: &Decision, breaches: &mut Breaches) -> Summary {
    let projection = reachable::Projection::of(decision);
    if let Some(projection) = &projection {
        breaches.check(Rule::Reachable, reachable::reachable(decision, projection));
    }
    let failing = decision.run.outcomes.iter().filter(|outcome| !outcome.passed);
    Summary {
        verdict: decision.verdict,
        state: projection.map(|projection| projection.class),
        failing_tiers: failing.map(|outcome| Id::new(outcome.tier)).collect(),
    }
}
