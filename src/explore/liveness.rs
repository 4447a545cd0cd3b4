//! Leads-to under weak fairness (SPEC.md, "Models", liveness).
//!
//! `P ~> Q` fails when a state with P leads, with Q false all the way, to a fair cycle. A cycle is
//! fair when each fair action is taken on it or is disabled somewhere on it. The cycle through all
//! of a strongly connected component is at least as fair as any other in it, so components are
//! judged whole. A lone state is a component too: its cycle is to idle.

use super::graph::{Graph, Transition};
use super::model::Model;
use super::search::{Search, Witness};
use super::store::StateId;
use crate::memory::{OutOfMemory, filled, push, require_room};

pub struct Liveness<'a, M: Model> {
    search: &'a Search<'a, M>,
    graph: Graph,
    /// For each action, the fair action that it is part of.
    fairness: Vec<Option<usize>>,
    /// For each state, its distance from the initial states.
    depths: Vec<u32>,
}

impl<'a, M: Model> Liveness<'a, M> {
    pub fn new(search: &'a Search<'a, M>) -> Result<Self, OutOfMemory> {
        let graph = Graph::of(search)?;
        let fairness = search.actions.iter().map(|&action| search.model.fairness(action)).collect();
        let mut depths = Vec::new();
        for &parent in &search.parents {
            let depth = depths.get(parent as usize).map_or(0, |depth| depth + 1);
            push(&mut depths, depth)?;
        }
        Ok(Self { search, graph, fairness, depths })
    }

    /// A shortest run that breaks `from ~> to`, if there is one.
    pub fn refute(
        &self,
        from: impl Fn(&M::State) -> bool,
        to: impl Fn(&M::State) -> bool,
    ) -> Result<Option<Witness>, OutOfMemory> {
        let states = self.search.store.states();
        require_room(states.len())?;
        let waiting: Vec<bool> = states.iter().map(|state| !to(state)).collect();
        let waits = |id: StateId| waiting[id as usize];
        let mut triggers = Vec::new();
        for id in (0..states.len() as StateId).filter(|&id| waits(id) && from(&states[id as usize]))
        {
            push(&mut triggers, id)?;
        }

        // Each state's component, named by one of its members, and whether that is fair.
        let mut component = filled(None, states.len())?;
        let mut is_fair = filled(false, states.len())?;
        self.graph.components(triggers.iter().copied(), waits, |members| {
            members.iter().for_each(|&id| component[id as usize] = Some(members[0]));
            let inside = |id: StateId| component[id as usize] == Some(members[0]);
            let is_served = |fair| members.iter().any(|&id| self.serves(id, fair, inside));
            if self.enabled(members[0]).all(|(fair, _)| is_served(fair)) {
                members.iter().for_each(|&id| is_fair[id as usize] = true);
            }
        })?;
        if !is_fair.contains(&true) {
            return Ok(None);
        }

        let sources = triggers.iter().map(|&id| (id, self.depths[id as usize]));
        let stem = self.graph.shortest_walk(sources, waits, |id| is_fair[id as usize])?;
        let (trigger, stem) = stem.expect("each component was reached from a trigger");
        let end = stem.last().map_or(trigger, |edge| edge.to);
        let cycle = self.fair_cycle(end, |id| component[id as usize] == component[end as usize])?;

        let mut path = self.search.path_to(trigger);
        path.actions.extend(stem.iter().map(|edge| edge.action as usize));
        path.cycle = Some(cycle.iter().map(|edge| edge.action as usize).collect());
        Ok(Some(path))
    }

    /// The fair actions that are enabled in a state. Only a step that changes it counts.
    fn enabled(&self, id: StateId) -> impl Iterator<Item = (usize, Transition)> {
        let moves = self.graph.edges(id).iter().filter(move |edge| edge.to != id);
        moves.filter_map(|&edge| Some((self.fairness[edge.action as usize]?, edge)))
    }

    fn steps_of(&self, id: StateId, fair: usize) -> impl Iterator<Item = Transition> {
        self.enabled(id).filter(move |&(other, _)| other == fair).map(|(_, edge)| edge)
    }

    /// Whether a fair action is disabled in this state, or can be taken there and stay `inside`.
    fn serves(&self, id: StateId, fair: usize, inside: impl Fn(StateId) -> bool) -> bool {
        let mut steps = self.steps_of(id, fair).peekable();
        steps.peek().is_none() || steps.any(|edge| inside(edge.to))
    }

    /// A walk from `start` back to it, in a fair component, that serves every fair action.
    fn fair_cycle(
        &self,
        start: StateId,
        inside: impl Fn(StateId) -> bool + Copy,
    ) -> Result<Vec<Transition>, OutOfMemory> {
        let end_of = |walk: &[Transition]| walk.last().map_or(start, |edge| edge.to);
        let walk_on = |walk: &mut Vec<Transition>, goal: &dyn Fn(StateId) -> bool| {
            let found = self.graph.shortest_walk([(end_of(walk), 0)], inside, goal)?;
            walk.extend(found.expect("a fair component serves every fair action").1);
            Ok(())
        };
        let mut cycle = Vec::new();
        for (fair, _) in self.enabled(start) {
            let has_served = |edge: &Transition| {
                self.fairness[edge.action as usize] == Some(fair)
                    || self.steps_of(edge.to, fair).next().is_none()
            };
            if !cycle.iter().any(has_served) {
                walk_on(&mut cycle, &|id| self.serves(id, fair, inside))?;
                cycle.extend(self.steps_of(end_of(&cycle), fair).find(|edge| inside(edge.to)));
            }
        }
        walk_on(&mut cycle, &|id| id == start)?;
        Ok(cycle)
    }
}
