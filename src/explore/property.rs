//! What can be claimed about a model.

use super::{Kind, Model};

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

    pub fn kind(&self) -> Kind {
        match self.claim {
            Claim::Invariant { .. } => Kind::Invariant,
            Claim::Step(_) => Kind::Step,
            Claim::LeadsTo { .. } => Kind::Liveness,
        }
    }

    /// Whether this is an invariant that `state` breaks.
    pub fn is_broken_in(&self, model: &M, state: &M::State) -> bool {
        let Claim::Invariant { when, then } = self.claim else { return false };
        when.is_none_or(|when| when(model, state)) && !then(model, state)
    }
}
