//! An exact model checker that knows no model (SPEC.md, "Models").
//!
//! `search` visits every state and judges invariants and step properties, `liveness` looks for
//! fair cycles in what it found, and `counterexample` replays each failure against the model.

mod check;
mod counterexample;
mod graph;
mod liveness;
mod outcome;
mod parallel;
mod property;
mod search;
mod store;

#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;

pub use check::{Budget, MOST_STATES, check};
pub use outcome::{Counterexample, Drawing, Judgement, Kind, Outcome, Step, Variables};
pub use parallel::map_in_parallel;
pub use property::Property;

/// A finite state machine, and what is claimed about it.
pub trait Model: Sized + Sync {
    /// Two states are the same only if they are equal as wholes.
    type State: Clone + Eq + Hash + Send + Sync;
    /// Shown by `Debug`. A free choice within an action is a parameter of it.
    type Action: Copy + Debug + Sync;

    fn initial(&self) -> Vec<Self::State>;

    /// Every action, in a fixed order, so that counterexamples are reproducible.
    fn actions(&self) -> Vec<Self::Action>;

    /// `None` when the guard is false.
    fn step(&self, state: &Self::State, action: Self::Action) -> Option<Self::State>;

    fn properties(&self) -> Vec<Property<Self>>;

    /// Actions with the same number are weakly fair together, as one action.
    fn fairness(&self, _: Self::Action) -> Option<usize> {
        None
    }

    /// A state as a person reads it, with the same names in the same order for every state.
    fn variables(&self, state: &Self::State) -> Variables;

    /// What a state holds on the heap. It decides only how many states fit in memory.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// Every reachable state, in breadth-first order. This is the definition, for small models.
pub fn reachable<M: Model>(model: &M) -> Vec<M::State> {
    let actions = model.actions();
    let mut seen = HashSet::new();
    let mut states = model.initial();
    states.retain(|state| seen.insert(state.clone()));
    let mut expanded = 0;
    while let Some(state) = states.get(expanded).cloned() {
        let successors = actions.iter().filter_map(|&action| model.step(&state, action));
        states.extend(successors.filter(|next| seen.insert(next.clone())));
        expanded += 1;
    }
    states
}
