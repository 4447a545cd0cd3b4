//! One whole check of a model: the search, then liveness, then the counterexamples.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::counterexample::{Path, replay};
use super::graph::Graph;
use super::liveness::Liveness;
use super::property::Claim;
use super::search::{Score, Search};
use super::store::Id;
use super::{Drawing, Judgement, Model, Outcome, Property};

/// No search stores more, because a state's number has 32 bits.
pub const MOST_STATES: u64 = 1 << 31;

const DEFAULT_STATES: u64 = 50_000_000;

/// The default limit is lower for states so wide that they would fill this many bytes.
const DEFAULT_BYTES: u64 = 8 << 30;

#[derive(Clone, Copy)]
pub struct Budget {
    pub max_states: Option<u64>,
    /// At least 1. It never changes the outcome.
    pub threads: usize,
    /// Whether the outcome is to have a [`Drawing`].
    pub draw: bool,
}

pub fn check<M: Model>(model: &M, budget: Budget) -> Outcome {
    let state_bytes = (size_of::<M::State>() + model.heap_bytes()).max(1) as u64;
    let max_states = budget.max_states.unwrap_or(DEFAULT_STATES.min(DEFAULT_BYTES / state_bytes));
    let search = Search::run(model, max_states.min(MOST_STATES) as usize, budget.threads);
    let graph = LazyCell::new(|| Graph::of(&search, budget.threads));
    let liveness = LazyCell::new(|| Liveness::new(&search, &graph));

    let scores = search.properties.iter().zip(&search.tally.scores);
    let properties = scores.map(|(property, score)| judge(&search, property, score, || &liveness));
    let last = search.parents.len().checked_sub(1);
    Outcome {
        states: search.parents.len() as u64,
        transitions: search.tally.transitions,
        diameter: last.map_or(0, |last| search.path_to(last as Id).actions.len() as u64),
        ends: search.tally.ends,
        hit_limit: search.hit_limit,
        properties: properties.collect(),
        never_enabled: if search.hit_limit { Vec::new() } else { never_enabled(&search) },
        tallies: Vec::new(),
        drawing: budget.draw.then(|| draw(&search, &graph)),
    }
}

fn judge<'a, M: Model>(
    search: &'a Search<M>,
    property: &Property<M>,
    score: &Score,
    liveness: impl Fn() -> &'a Liveness<'a, M>,
) -> Judgement {
    let model = search.model;
    let first_violation = || -> Option<Path> {
        let (id, action) = score.first?;
        let mut path = search.path_to(id);
        path.actions.extend(action);
        Some(path)
    };
    let (applies, violations, path) = match property.claim {
        Claim::Invariant { when, .. } => {
            (when.map(|_| score.applies), Some(score.violations), first_violation())
        }
        Claim::Step(_) => (None, Some(score.violations), first_violation()),
        // In part of a graph, a state may look like an end when it is not.
        Claim::LeadsTo { .. } if search.hit_limit => (None, None, None),
        Claim::LeadsTo { indices, from, to } => {
            let states = search.store.states().iter();
            let applies = states.filter(|state| (0..indices).any(|i| from(model, state, i)));
            let refute = |i| liveness().refute(|s| from(model, s, i), |s| to(model, s, i));
            let path = (0..indices).filter_map(refute).min_by_key(|path| path.actions.len());
            (Some(applies.count() as u64), None, path)
        }
    };
    let counterexample = path.map(|path| replay(search, property, &path));
    let Property { name, says, is_ours, .. } = *property;
    Judgement { name, says, kind: property.kind(), is_ours, applies, violations, counterexample }
}

/// The names of the actions that are enabled nowhere, whatever their parameters.
fn never_enabled<M: Model>(search: &Search<M>) -> Vec<String> {
    let mut by_name = BTreeMap::<String, bool>::new();
    for (action, enabled) in search.actions.iter().zip(&search.tally.enabled) {
        let name = format!("{action:?}").chars().take_while(char::is_ascii_alphanumeric).collect();
        *by_name.entry(name).or_default() |= enabled;
    }
    by_name.into_iter().filter(|(_, enabled)| !enabled).map(|(name, _)| name).collect()
}

fn draw<M: Model>(search: &Search<M>, graph: &Graph) -> Drawing {
    let states = search.store.states();
    let edges = (0..states.len()).flat_map(|from| {
        graph.edges(from as Id).iter().map(move |edge| {
            (from, format!("{:?}", search.actions[edge.action as usize]), edge.to as usize)
        })
    });
    Drawing {
        states: states.iter().map(|state| search.model.variables(state)).collect(),
        initial: (0..).zip(&search.parents).take_while(|(id, parent)| id == *parent).count(),
        edges: edges.collect(),
    }
}
