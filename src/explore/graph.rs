//! The transitions between stored states, which liveness and drawings need and safety does not.

use std::collections::HashMap;
use std::ops::Range;

use super::model::Model;
use super::search::Search;
use super::store::{StateId, hash};
use crate::memory::{OutOfMemory, filled, push, require_room, reserve};

pub struct Graph {
    /// The edges out of state `i` are `edges[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    edges: Vec<Transition>,
}

#[derive(Clone, Copy)]
pub struct Transition {
    /// Its place in the model's list of actions.
    pub action: u32,
    pub to: StateId,
}

impl Graph {
    pub fn of<M: Model>(search: &Search<M>) -> Result<Self, OutOfMemory> {
        let states = search.store.states();
        let edges_of = |piece: Range<usize>| {
            let (mut ends, mut edges) = (Vec::new(), Vec::new());
            for state in &states[piece] {
                edges.extend(search.successors(state).filter_map(|(action, next)| {
                    Some(Transition {
                        action: action as u32,
                        to: search.store.find(hash(&next), &next)?,
                    })
                }));
                ends.push(edges.len());
            }
            (ends, edges)
        };
        let mut graph = Self { starts: vec![0], edges: Vec::new() };
        reserve(&mut graph.starts, states.len())?;
        let mut waiting = 0..states.len();
        while !waiting.is_empty() {
            for (ends, edges) in search.map_some(&mut waiting, edges_of)? {
                graph.starts.extend(ends.iter().map(|end| graph.edges.len() + end));
                reserve(&mut graph.edges, edges.len())?;
                graph.edges.extend(edges);
            }
        }
        Ok(graph)
    }

    pub fn edges(&self, from: StateId) -> &[Transition] {
        &self.edges[self.starts[from as usize]..self.starts[from as usize + 1]]
    }

    /// A shortest walk through `allowed` states from one of `sources` to a `goal`, and its source.
    /// Each source comes with the steps already taken to reach it, in rising order of those.
    pub fn shortest_walk(
        &self,
        sources: impl IntoIterator<Item = (StateId, u32)>,
        allowed: impl Fn(StateId) -> bool,
        goal: impl Fn(StateId) -> bool,
    ) -> Result<Option<(StateId, Vec<Transition>)>, OutOfMemory> {
        let mut sources = sources.into_iter().peekable();
        let mut came_from: HashMap<StateId, Option<(StateId, Transition)>> = HashMap::new();
        let mut arrivals = Vec::new();
        for steps in 0.. {
            while let Some((source, _)) = sources.next_if(|&(_, taken)| taken == steps) {
                push(&mut arrivals, (source, None))?;
            }
            if arrivals.is_empty() && sources.peek().is_none() {
                break;
            }
            for (mut id, step) in std::mem::take(&mut arrivals) {
                if came_from.contains_key(&id) {
                    continue;
                }
                if came_from.len() == came_from.capacity() {
                    // The table doubles, and is never full.
                    require_room(3 * came_from.len() * size_of_val(&(id, step)))?;
                }
                came_from.insert(id, step);
                if goal(id) {
                    let mut walk = Vec::new();
                    while let Some((before, edge)) = came_from[&id] {
                        push(&mut walk, edge)?;
                        id = before;
                    }
                    walk.reverse();
                    return Ok(Some((id, walk)));
                }
                reserve(&mut arrivals, self.edges(id).len())?;
                let onward = self.edges(id).iter().filter(|edge| allowed(edge.to));
                arrivals.extend(onward.map(|&edge| (edge.to, Some((id, edge)))));
            }
        }
        Ok(None)
    }

    /// Tarjan's algorithm, with a stack of its own in place of recursion. Calls `found` with each
    /// strongly connected component of the `allowed` states that one of `roots` reaches.
    pub fn components(
        &self,
        roots: impl IntoIterator<Item = StateId>,
        allowed: impl Fn(StateId) -> bool,
        mut found: impl FnMut(&[StateId]),
    ) -> Result<(), OutOfMemory> {
        const UNSEEN: u32 = 0;
        const DONE: u32 = u32::MAX;
        // The states whose component is not yet complete. A state's rank is its place there, from 1.
        let mut open = Vec::new();
        // The lowest rank that each state is known to reach.
        let mut low = filled(UNSEEN, self.starts.len() - 1)?;
        // The depth-first path: a state, its rank, and the edges still to follow.
        let mut path = Vec::new();
        for root in roots {
            let mut entering = (low[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(id) = entering.take() {
                    push(&mut open, id)?;
                    low[id as usize] = open.len() as u32;
                    push(&mut path, (id as usize, open.len(), self.edges(id)))?;
                }
                let Some((id, rank, edges)) = path.last_mut() else { break };
                match edges.split_first() {
                    // The edge stays, so that it is met again once its target has been searched.
                    Some((edge, _)) if allowed(edge.to) && low[edge.to as usize] == UNSEEN => {
                        entering = Some(edge.to);
                    }
                    Some((edge, rest)) => {
                        if allowed(edge.to) {
                            low[*id] = low[*id].min(low[edge.to as usize]);
                        }
                        *edges = rest;
                    }
                    None => {
                        if low[*id] as usize == *rank {
                            found(&open[*rank - 1..]);
                            open.drain(*rank - 1..).for_each(|member| low[member as usize] = DONE);
                        }
                        path.pop();
                    }
                }
            }
        }
        Ok(())
    }
}
