//! An exact model checker that knows no model.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;

/// A finite state machine.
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
