//! Breadth-first search, which judges invariants and step properties as it goes.
//!
//! Threads expand pieces of a level while the store stands still, and one thread then adds what
//! they found, in order. So states get the same numbers with any number of threads.

use std::ops::Range;

use super::counterexample::Path;
use super::property::Claim;
use super::store::{Id, Store, hash};
use super::{Model, Property, map_in_parallel};

/// How many pairs of a state and an action one piece tries.
const PIECE: usize = 8192;

/// How many pieces each thread gets before the store takes in their states.
const PIECES_A_THREAD: usize = 16;

pub struct Search<'a, M: Model> {
    pub model: &'a M,
    pub actions: Vec<M::Action>,
    pub properties: Vec<Property<M>>,
    pub store: Store<M::State>,
    /// For each state, the one that it was first reached from. An initial state is its own.
    pub parents: Vec<Id>,
    pub tally: Tally,
    pub hit_limit: bool,
}

/// What was seen while some states were expanded.
pub struct Tally {
    pub transitions: u64,
    pub ends: u64,
    /// One for each action.
    pub enabled: Vec<bool>,
    /// One for each property.
    pub scores: Vec<Score>,
}

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub applies: u64,
    pub violations: u64,
    /// The first state that breaks an invariant, or state and action that break a step property.
    pub first: Option<(Id, Option<usize>)>,
}

/// A state that may be new.
struct Candidate<S> {
    hash: u64,
    parent: Option<Id>,
    state: S,
}

impl<'a, M: Model> Search<'a, M> {
    /// Explores every state, past violations too, unless there are more than `max_states`.
    pub fn run(model: &'a M, max_states: usize, threads: usize) -> Self {
        let (actions, properties) = (model.actions(), model.properties());
        let tally = Tally::new(actions.len(), properties.len());
        let (store, parents) = (Store::new(), Vec::new());
        let mut search =
            Self { model, actions, properties, store, parents, tally, hit_limit: false };

        let initial = model.initial().into_iter();
        let initial = initial.map(|state| Candidate { hash: hash(&state), parent: None, state });
        search.admit(initial.collect(), max_states);

        let mut level = 0..search.parents.len();
        while !level.is_empty() && !search.hit_limit {
            for batch in search.pieces(level.clone()).chunks(threads * PIECES_A_THREAD) {
                let found = map_in_parallel(batch, threads, |piece| search.expand(piece.clone()));
                for (tally, candidates) in found {
                    search.tally.add(&tally);
                    search.admit(candidates, max_states);
                    if search.hit_limit {
                        return search;
                    }
                }
            }
            level = level.end..search.parents.len();
        }
        search
    }

    pub fn pieces(&self, states: Range<usize>) -> Vec<Range<usize>> {
        let (size, end) = (PIECE.div_ceil(self.actions.len().max(1)), states.end);
        states.step_by(size).map(|start| start..end.min(start + size)).collect()
    }

    /// Each enabled action, by its place in the list, and the state that it leads to.
    pub fn successors(&self, state: &M::State) -> impl Iterator<Item = (usize, M::State)> {
        let actions = self.actions.iter().enumerate();
        actions.filter_map(|(place, &action)| Some((place, self.model.step(state, action)?)))
    }

    /// A shortest path from an initial state.
    pub fn path_to(&self, mut id: Id) -> Path {
        let (states, mut actions) = (self.store.states(), Vec::new());
        while self.parents[id as usize] != id {
            let parent = self.parents[id as usize];
            let mut steps = self.successors(&states[parent as usize]);
            let step = steps.find(|(_, next)| *next == states[id as usize]);
            actions.push(step.expect("a state follows from its parent").0);
            id = parent;
        }
        actions.reverse();
        Path { start: id, actions, cycle: None }
    }

    /// Judges these states and their transitions, and gives the successors not yet stored.
    fn expand(&self, piece: Range<usize>) -> (Tally, Vec<Candidate<M::State>>) {
        let mut tally = Tally::new(self.actions.len(), self.properties.len());
        let mut candidates: Vec<Candidate<M::State>> = Vec::with_capacity(PIECE / 4);
        for (id, state) in (piece.start as Id..).zip(&self.store.states()[piece]) {
            self.judge_state(id, state, &mut tally);
            let (first, mut hashes) = (candidates.len(), 0_u64);
            for (place, &action) in self.actions.iter().enumerate() {
                let Some(next) = self.model.step(state, action) else { continue };
                tally.enabled[place] = true;
                let hash = hash(&next);
                // Two actions may lead to one state. A bit for each hash spares most of the looking.
                let bit = 1 << (hash % 64);
                if hashes & bit == 0
                    || candidates[first..]
                        .iter()
                        .all(|other| other.hash != hash || other.state != next)
                {
                    hashes |= bit;
                    self.judge_step((id, place), state, &next, &mut tally);
                    candidates.push(Candidate { hash, parent: Some(id), state: next });
                }
            }
            tally.ends += u64::from(candidates.len() == first);
        }
        tally.transitions = candidates.len() as u64;
        self.store.retain_new(&mut candidates, |candidate| (candidate.hash, &candidate.state));
        (tally, candidates)
    }

    fn judge_state(&self, id: Id, state: &M::State, tally: &mut Tally) {
        for (property, score) in self.properties.iter().zip(&mut tally.scores) {
            if let Claim::Invariant { when: Some(when), .. } = property.claim {
                score.applies += u64::from(when(self.model, state));
            }
            if property.is_broken_in(self.model, state) {
                score.count_violation(id, None);
            }
        }
    }

    fn judge_step(
        &self,
        (id, action): (Id, usize),
        old: &M::State,
        new: &M::State,
        tally: &mut Tally,
    ) {
        for (property, score) in self.properties.iter().zip(&mut tally.scores) {
            if matches!(property.claim, Claim::Step(holds) if !holds(self.model, old, new)) {
                score.count_violation(id, Some(action));
            }
        }
    }

    fn admit(&mut self, candidates: Vec<Candidate<M::State>>, max_states: usize) {
        self.store.warm(candidates.iter().map(|candidate| candidate.hash));
        for Candidate { hash, parent, state } in candidates {
            if self.store.find(hash, &state).is_some() {
                continue;
            }
            if self.parents.len() == max_states {
                self.hit_limit = true;
                return;
            }
            self.parents.push(parent.unwrap_or(self.parents.len() as Id));
            self.store.push(hash, state);
        }
    }
}

impl Tally {
    fn new(actions: usize, properties: usize) -> Self {
        let (enabled, scores) = (vec![false; actions], vec![Score::default(); properties]);
        Self { transitions: 0, ends: 0, enabled, scores }
    }

    fn add(&mut self, later: &Self) {
        self.transitions += later.transitions;
        self.ends += later.ends;
        self.enabled.iter_mut().zip(&later.enabled).for_each(|(enabled, later)| *enabled |= later);
        for (score, later) in self.scores.iter_mut().zip(&later.scores) {
            score.applies += later.applies;
            score.violations += later.violations;
            score.first = score.first.or(later.first);
        }
    }
}

impl Score {
    fn count_violation(&mut self, id: Id, action: Option<usize>) {
        self.violations += 1;
        self.first.get_or_insert((id, action));
    }
}
