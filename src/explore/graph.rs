//! The transitions between stored states, which liveness and drawings need and safety does not.

use std::collections::hash_map::{Entry, HashMap};

use super::search::Search;
use super::store::{Id, hash};
use super::{Model, map_in_parallel};

pub struct Graph {
    /// The edges out of state `i` are `edges[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// Its place in the model's list of actions.
    pub action: u32,
    pub to: Id,
}

impl Graph {
    pub fn of<M: Model>(search: &Search<M>, threads: usize) -> Self {
        let states = search.store.states();
        let pieces = map_in_parallel(&search.pieces(0..states.len()), threads, |piece| {
            let (mut ends, mut edges) = (Vec::new(), Vec::new());
            for state in &states[piece.clone()] {
                edges.extend(search.successors(state).filter_map(|(action, next)| {
                    Some(Edge { action: action as u32, to: search.store.find(hash(&next), &next)? })
                }));
                ends.push(edges.len());
            }
            (ends, edges)
        });
        let mut graph = Self { starts: vec![0], edges: Vec::new() };
        for (ends, edges) in pieces {
            graph.starts.extend(ends.iter().map(|end| graph.edges.len() + end));
            graph.edges.extend(edges);
        }
        graph
    }

    pub fn edges(&self, from: Id) -> &[Edge] {
        &self.edges[self.starts[from as usize]..self.starts[from as usize + 1]]
    }

    /// A shortest walk through `allowed` states from one of `sources` to a `goal`, and its source.
    /// Each source comes with the steps already taken to reach it, in rising order of those.
    pub fn shortest_walk(
        &self,
        sources: impl IntoIterator<Item = (Id, u32)>,
        allowed: impl Fn(Id) -> bool,
        goal: impl Fn(Id) -> bool,
    ) -> Option<(Id, Vec<Edge>)> {
        let mut sources = sources.into_iter().peekable();
        let mut came_from: HashMap<Id, Option<(Id, Edge)>> = HashMap::new();
        let mut arrivals = Vec::new();
        for steps in 0.. {
            while let Some((source, _)) = sources.next_if(|&(_, taken)| taken == steps) {
                arrivals.push((source, None));
            }
            if arrivals.is_empty() && sources.peek().is_none() {
                break;
            }
            for (mut id, step) in std::mem::take(&mut arrivals) {
                let Entry::Vacant(unseen) = came_from.entry(id) else { continue };
                unseen.insert(step);
                if goal(id) {
                    let mut walk = Vec::new();
                    while let Some((before, edge)) = came_from[&id] {
                        walk.push(edge);
                        id = before;
                    }
                    walk.reverse();
                    return Some((id, walk));
                }
                let onward = self.edges(id).iter().filter(|edge| allowed(edge.to));
                arrivals.extend(onward.map(|&edge| (edge.to, Some((id, edge)))));
            }
        }
        None
    }

    /// Tarjan's algorithm, with a stack of its own in place of recursion. Calls `found` with each
    /// strongly connected component of the `allowed` states that one of `roots` reaches.
    pub fn components(
        &self,
        roots: impl IntoIterator<Item = Id>,
        allowed: impl Fn(Id) -> bool,
        mut found: impl FnMut(&[Id]),
    ) {
        const UNSEEN: u32 = 0;
        const DONE: u32 = u32::MAX;
        // The states whose component is not yet complete. A state's rank is its place there, from 1.
        let mut open = Vec::new();
        // The lowest rank that each state is known to reach.
        let mut low = vec![UNSEEN; self.starts.len() - 1];
        // The depth-first path: a state, its rank, and the edges still to follow.
        let mut path = Vec::new();
        for root in roots {
            let mut entering = (low[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(id) = entering.take() {
                    open.push(id);
                    low[id as usize] = open.len() as u32;
                    path.push((id as usize, open.len(), self.edges(id)));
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
    }
}
