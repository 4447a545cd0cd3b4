//! Breadth-first search, which judges invariants and step properties as it goes.
//!
//! Threads expand pieces of a level while the store stands still, and one thread then adds what
//! they found, in order. So states get the same numbers with any number of threads.

use std::ops::Range;

use super::model::{Claim, Model, Property};
use super::parallel::map_in_parallel;
use super::store::{StateId, StateStore, hash};
use crate::memory::{OutOfMemory, WORTH_ASKING, require_room, reserve};
use crate::threads;

/// How many pairs of a state and an action one piece tries.
const PIECE: usize = 8192;

/// How many pieces each thread gets before the store takes in their states.
const PIECES_A_THREAD: usize = 32;

/// What an allocator adds to a state's heap data, and what a step may add to a small state's.
const HEAP_SLACK: usize = 512;

/// No state has this number.
const NO_PARENT: StateId = StateId::MAX;

/// The most that a search may store.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub states: usize,
    /// Of the states themselves, with their heap data.
    pub bytes: u64,
}

pub struct Search<'a, M: Model> {
    pub model: &'a M,
    pub actions: Vec<M::Action>,
    pub properties: Vec<Property<M>>,
    pub store: StateStore<M::State>,
    /// For each state, the one that it was first reached from. An initial state is its own.
    pub parents: Vec<StateId>,
    pub sightings: Sightings,
    pub hit_limit: bool,
    capacity: Capacity,
    threads: usize,
    stored_bytes: u64,
    /// The most heap data that any stored state has.
    widest_heap: usize,
}

/// A run of the model. Actions are named by their places in the model's list.
pub struct Witness {
    pub start: StateId,
    pub actions: Vec<usize>,
    /// What then repeats for ever.
    pub cycle: Option<Vec<usize>>,
}

/// What was seen while some states were expanded.
pub struct Sightings {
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
    pub first: Option<(StateId, Option<usize>)>,
}

/// A state that may be new.
struct Candidate<S> {
    hash: u64,
    parent: StateId,
    /// Its place in the list.
    action: u32,
    state: S,
}

impl<'a, M: Model> Search<'a, M> {
    pub fn new(model: &'a M, capacity: Capacity, threads: usize) -> Self {
        let (actions, properties) = (model.actions(), model.properties());
        Self {
            model,
            sightings: Sightings::new(actions.len(), properties.len()),
            actions,
            properties,
            store: StateStore::new(),
            parents: Vec::new(),
            hit_limit: false,
            capacity,
            threads,
            stored_bytes: 0,
            widest_heap: 0,
        }
    }

    /// Explores every state, past violations too, unless they exceed the capacity.
    pub fn run(&mut self) -> Result<(), OutOfMemory> {
        let initial = self.model.initial().into_iter();
        let initial = initial.map(|state| Candidate {
            hash: hash(&state),
            parent: NO_PARENT,
            action: 0,
            state,
        });
        self.admit(initial.collect())?;

        let mut waiting = 0..self.parents.len();
        while !waiting.is_empty() && !self.hit_limit {
            for (sightings, candidates) in self.map_some(&mut waiting, |it| self.expand(it))? {
                self.sightings.add(&sightings);
                self.admit(candidates)?;
                if self.hit_limit {
                    break;
                }
            }
            if waiting.is_empty() {
                waiting.end = self.parents.len();
            }
        }
        Ok(())
    }

    /// Takes some pieces from the front of `states`, and gives what `work` makes of each.
    /// There is room for it to keep every successor.
    pub fn map_some<R: Send>(
        &self,
        states: &mut Range<usize>,
        work: impl Fn(Range<usize>) -> R + Sync,
    ) -> Result<Vec<R>, OutOfMemory> {
        let size = PIECE.div_ceil(self.actions.len().max(1));
        let threads = threads::with_room(self.threads.min(states.len().div_ceil(size)));
        let heap = if self.widest_heap == 0 { 0 } else { 2 * self.widest_heap + HEAP_SLACK };
        let bytes_a_state = self.actions.len() * (2 * size_of::<Candidate<M::State>>() + heap);
        let mut count = states.len().min(size * threads * PIECES_A_THREAD);
        while require_room(count.saturating_mul(bytes_a_state)).is_err() {
            if count <= size {
                return Err(OutOfMemory);
            }
            count = (count / size / 2).max(1) * size;
        }
        let taken = states.start..states.start + count;
        states.start = taken.end;
        let piece = |start| start..taken.end.min(start + size);
        let pieces: Vec<_> = taken.clone().step_by(size).map(piece).collect();
        Ok(map_in_parallel(&pieces, threads, |piece| work(piece.clone())))
    }

    /// Each enabled action, by its place in the list, and the state that it leads to.
    pub fn successors(&self, state: &M::State) -> impl Iterator<Item = (usize, M::State)> {
        let actions = self.actions.iter().enumerate();
        actions.filter_map(|(place, &action)| Some((place, self.model.step(state, action)?)))
    }

    /// A shortest path from an initial state.
    pub fn path_to(&self, mut id: StateId) -> Witness {
        let (states, mut actions) = (self.store.states(), Vec::new());
        while self.parents[id as usize] != id {
            let parent = self.parents[id as usize];
            let mut steps = self.successors(&states[parent as usize]);
            let step = steps.find(|(_, next)| *next == states[id as usize]);
            actions.push(step.expect("a state follows from its parent").0);
            id = parent;
        }
        actions.reverse();
        Witness { start: id, actions, cycle: None }
    }

    /// Judges these states and their transitions, and gives the successors not yet stored.
    ///
    /// It works in passes, so that the processor can overlap the work on many successors.
    fn expand(&self, piece: Range<usize>) -> (Sightings, Vec<Candidate<M::State>>) {
        let mut sightings = Sightings::new(self.actions.len(), self.properties.len());
        let mut candidates = Vec::with_capacity(PIECE / 4);
        for (parent, state) in (piece.start as StateId..).zip(&self.store.states()[piece]) {
            self.judge_state(parent, state, &mut sightings);
            let before = candidates.len();
            self.model.each_step(state, &self.actions, |action, state| {
                candidates.push(Candidate { hash: 0, parent, action: action as u32, state });
            });
            sightings.ends += u64::from(candidates.len() == before);
        }
        for candidate in &mut candidates {
            candidate.hash = hash(&candidate.state);
        }
        self.judge_steps(&candidates, &mut sightings);
        self.store.retain_new(&mut candidates, |candidate| (candidate.hash, &candidate.state));
        // Few are left, and the next piece can use the large buffer while it is in the cache.
        (sightings, Vec::from_iter(candidates.drain(..)))
    }

    /// Counts and judges each transition once, though two actions may make the same one.
    fn judge_steps(&self, candidates: &[Candidate<M::State>], sightings: &mut Sightings) {
        // For some bits of a hash, the latest state with such a successor. It spares most looking.
        let mut latest = vec![NO_PARENT; (32 * self.actions.len()).next_power_of_two()];
        let mask = latest.len() - 1;
        for (place, candidate) in candidates.iter().enumerate() {
            let &Candidate { hash, parent, action, ref state } = candidate;
            sightings.enabled[action as usize] = true;
            let mut siblings =
                candidates[..place].iter().rev().take_while(|it| it.parent == parent);
            let is_repeat = std::mem::replace(&mut latest[hash as usize & mask], parent) == parent
                && siblings.any(|sibling| sibling.hash == hash && sibling.state == *state);
            if !is_repeat {
                sightings.transitions += 1;
                let old = &self.store.states()[parent as usize];
                self.judge_step((parent, action as usize), old, state, sightings);
            }
        }
    }

    fn judge_state(&self, id: StateId, state: &M::State, sightings: &mut Sightings) {
        for (property, score) in self.properties.iter().zip(&mut sightings.scores) {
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
        (id, action): (StateId, usize),
        old: &M::State,
        new: &M::State,
        sightings: &mut Sightings,
    ) {
        for (property, score) in self.properties.iter().zip(&mut sightings.scores) {
            if matches!(property.claim, Claim::Step(holds) if !holds(self.model, old, new)) {
                score.count_violation(id, Some(action));
            }
        }
    }

    fn admit(&mut self, candidates: Vec<Candidate<M::State>>) -> Result<(), OutOfMemory> {
        self.store.reserve(candidates.len())?;
        reserve(&mut self.parents, candidates.len())?;
        self.store.warm(candidates.iter().map(|candidate| candidate.hash));
        let bytes_before = self.stored_bytes;
        for Candidate { hash, parent, state, .. } in candidates {
            self.store.add_if_new(hash, state, |state| {
                let (id, heap) = (self.parents.len(), self.model.heap_bytes(state));
                self.widest_heap = self.widest_heap.max(heap);
                self.stored_bytes += (size_of::<M::State>() + heap) as u64;
                self.hit_limit =
                    id == self.capacity.states || self.stored_bytes > self.capacity.bytes;
                if !self.hit_limit {
                    self.parents.push(if parent == NO_PARENT { id as StateId } else { parent });
                }
                !self.hit_limit
            });
            if self.hit_limit {
                break;
            }
        }
        // Many narrow levels add up, though none of them is worth asking for.
        if self.stored_bytes / WORTH_ASKING as u64 != bytes_before / WORTH_ASKING as u64 {
            require_room(WORTH_ASKING)?;
        }
        Ok(())
    }
}

impl Sightings {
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
    fn count_violation(&mut self, id: StateId, action: Option<usize>) {
        self.violations += 1;
        self.first.get_or_insert((id, action));
    }
}
