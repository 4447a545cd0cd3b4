//! A model, and what can be claimed about it.

use std::fmt::Debug;
use std::hash::Hash;

use super::result::{PropertyKind, Variables};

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

    /// Gives `visit` each enabled action of `actions`, by its place there, and where it leads.
    ///
    /// This is the definition. A large model may write the loop out, so that `step` is compiled
    /// for each action, and must then have a test that holds it to this.
    #[inline(always)]
    fn each_step(
        &self,
        state: &Self::State,
        actions: &[Self::Action],
        mut visit: impl FnMut(usize, Self::State),
    ) {
        for (place, &action) in actions.iter().enumerate() {
            if let Some(next) = self.step(state, action) {
                visit(place, next);
            }
        }
    }

    fn properties(&self) -> Vec<Property<Self>>;

    /// Actions with the same number are weakly fair together, as one action.
    fn fairness(&self, _: Self::Action) -> Option<usize> {
        None
    }

    /// A state as a person reads it, with the same names in the same order for every state.
    fn variables(&self, state: &Self::State) -> Variables;

    /// What a state holds on the heap. It decides only how many states fit in memory, and a step
    /// may at most double it, give or take a few hundred bytes.
    fn heap_bytes(&self, _: &Self::State) -> usize {
        0
    }
}

type OfState<M> = fn(&M, &<M as Model>::State) -> bool;
type OfStep<M> = fn(&M, &<M as Model>::State, &<M as Model>::State) -> bool;
type OfIndex<M> = fn(&M, &<M as Model>::State, usize) -> bool;

pub struct Property<M: Model> {
    pub name: &'static str,
    /// The claim in words.
    pub says: &'static str,
    /// Whether it is our addition to a published model.
    pub is_ours: bool,
    pub claim: Claim<M>,
}

pub enum Claim<M: Model> {
    /// Every reachable state that meets `when` meets `then`.
    Invariant { when: Option<OfState<M>>, then: OfState<M> },
    /// Holds of every transition, those into known states included.
    Step(OfStep<M>),
    /// For each index below `indices`, on every fair run, `from` is at or before a state with `to`.
    LeadsTo { indices: usize, from: OfIndex<M>, to: OfIndex<M> },
}

impl<M: Model> Property<M> {
    pub fn always(name: &'static str, says: &'static str, then: OfState<M>) -> Self {
        Self { name, says, is_ours: false, claim: Claim::Invariant { when: None, then } }
    }

    pub fn when(
        name: &'static str,
        says: &'static str,
        when: OfState<M>,
        then: OfState<M>,
    ) -> Self {
        Self { name, says, is_ours: false, claim: Claim::Invariant { when: Some(when), then } }
    }

    pub fn step(name: &'static str, says: &'static str, holds: OfStep<M>) -> Self {
        Self { name, says, is_ours: false, claim: Claim::Step(holds) }
    }

    pub fn leads_to(
        name: &'static str,
        says: &'static str,
        indices: usize,
        from: OfIndex<M>,
        to: OfIndex<M>,
    ) -> Self {
        Self { name, says, is_ours: false, claim: Claim::LeadsTo { indices, from, to } }
    }

    pub fn ours(self) -> Self {
        Self { is_ours: true, ..self }
    }

    pub fn kind(&self) -> PropertyKind {
        match self.claim {
            Claim::Invariant { .. } => PropertyKind::Invariant,
            Claim::Step(_) => PropertyKind::Step,
            Claim::LeadsTo { .. } => PropertyKind::Liveness,
        }
    }

    /// Whether this is an invariant that `state` breaks.
    pub fn is_broken_in(&self, model: &M, state: &M::State) -> bool {
        let Claim::Invariant { when, then } = self.claim else { return false };
        when.is_none_or(|when| when(model, state)) && !then(model, state)
    }
}
