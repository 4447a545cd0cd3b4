//! One whole check of a model: the search, then liveness, then the counterexamples.

use std::collections::BTreeMap;

use super::counterexample::replay;
use super::graph::Graph;
use super::liveness::Liveness;
use super::model::{Claim, Model, Property};
use super::result::{CheckResult, Drawing, Judgement, PropertyKind};
use super::search::{Capacity, Score, Search, Witness};
use super::store::StateId;
use crate::memory::OutOfMemory;

/// No search stores more, because a state's number has 32 bits.
pub const MOST_STATES: u64 = 1 << 31;

const DEFAULT_STATES: usize = 50_000_000;

/// The default limit is lower for states so wide that they would fill this many bytes.
const DEFAULT_BYTES: u64 = 8 << 30;

#[derive(Clone, Copy)]
pub struct Budget {
    pub max_states: Option<u64>,
    /// At least 1. It never changes the result.
    pub threads: usize,
    /// Whether the result is to have a [`Drawing`].
    pub draw: bool,
}

/// A check ran out of memory. How far it got depends on the machine, so there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped {
    /// How many states were stored by then.
    pub states: u64,
}

/// Searches `model`, and judges each of its properties.
pub fn check<M: Model>(model: &M, budget: Budget) -> Result<CheckResult, Stopped> {
    let capacity = match budget.max_states {
        Some(states) => Capacity { states: states.min(MOST_STATES) as usize, bytes: u64::MAX },
        None => Capacity { states: DEFAULT_STATES, bytes: DEFAULT_BYTES },
    };
    let mut search = Search::new(model, capacity, budget.threads);
    let result = search.run().and_then(|()| conclude(&search, budget.draw));
    result.map_err(|OutOfMemory| Stopped { states: search.parents.len() as u64 })
}

/// Every reachable state of a small model, in the order in which the search of [`check`] finds them.
pub fn reachable<M: Model>(model: &M) -> Vec<M::State> {
    let capacity = Capacity { states: DEFAULT_STATES, bytes: DEFAULT_BYTES };
    let mut search = Search::new(model, capacity, 1);
    let is_whole = search.run().is_ok() && !search.hit_limit;
    assert!(is_whole, "the model is small");
    search.store.into_states()
}

fn conclude<M: Model>(search: &Search<M>, is_drawn: bool) -> Result<CheckResult, OutOfMemory> {
    // In part of a graph, a state may look like an end when it is not.
    let judges_liveness = !search.hit_limit
        && search.properties.iter().any(|property| property.kind() == PropertyKind::Liveness);
    let liveness = judges_liveness.then(|| Liveness::new(search)).transpose()?;
    let scores = search.properties.iter().zip(&search.sightings.scores);
    let properties =
        scores.map(|(property, score)| judge(search, property, score, liveness.as_ref()));
    let last = search.parents.len().checked_sub(1);
    Ok(CheckResult {
        states: search.parents.len() as u64,
        transitions: search.sightings.transitions,
        diameter: last.map_or(0, |last| search.path_to(last as StateId).actions.len() as u64),
        ends: search.sightings.ends,
        hit_limit: search.hit_limit,
        properties: properties.collect::<Result<_, _>>()?,
        never_enabled: if search.hit_limit { Vec::new() } else { never_enabled(search) },
        tallies: Vec::new(),
        drawing: if is_drawn { Some(draw(search, &Graph::of(search)?)) } else { None },
    })
}

fn judge<M: Model>(
    search: &Search<M>,
    property: &Property<M>,
    score: &Score,
    liveness: Option<&Liveness<M>>,
) -> Result<Judgement, OutOfMemory> {
    let model = search.model;
    let first_violation = || -> Option<Witness> {
        let (id, action) = score.first?;
        let mut path = search.path_to(id);
        path.actions.extend(action);
        Some(path)
    };
    let (applies, violations, path) = match (&property.claim, liveness) {
        (Claim::Invariant { when, .. }, _) => {
            (when.map(|_| score.applies), Some(score.violations), first_violation())
        }
        (Claim::Step(_), _) => (None, Some(score.violations), first_violation()),
        (Claim::LeadsTo { .. }, None) => (None, None, None),
        (&Claim::LeadsTo { indices, from, to }, Some(liveness)) => {
            let states = search.store.states().iter();
            let applies = states.filter(|state| (0..indices).any(|i| from(model, state, i)));
            let mut paths = Vec::new();
            for i in 0..indices {
                paths.extend(liveness.refute(|s| from(model, s, i), |s| to(model, s, i))?);
            }
            let shortest = paths.into_iter().min_by_key(|path| path.actions.len());
            (Some(applies.count() as u64), None, shortest)
        }
    };
    let counterexample = path.map(|path| replay(search, property, &path)).transpose()?;
    let (&Property { name, says, is_ours, .. }, kind) = (property, property.kind());
    Ok(Judgement { name, says, kind, is_ours, applies, violations, counterexample })
}

/// The names of the actions that are enabled nowhere, whatever their parameters.
fn never_enabled<M: Model>(search: &Search<M>) -> Vec<String> {
    let mut by_name = BTreeMap::<String, bool>::new();
    for (action, enabled) in search.actions.iter().zip(&search.sightings.enabled) {
        let name = format!("{action:?}").chars().take_while(char::is_ascii_alphanumeric).collect();
        *by_name.entry(name).or_default() |= enabled;
    }
    by_name.into_iter().filter(|(_, enabled)| !enabled).map(|(name, _)| name).collect()
}

fn draw<M: Model>(search: &Search<M>, graph: &Graph) -> Drawing {
    let states = search.store.states();
    let edges = (0..states.len()).flat_map(|from| {
        graph.edges(from as StateId).iter().map(move |edge| {
            (from, format!("{:?}", search.actions[edge.action as usize]), edge.to as usize)
        })
    });
    Drawing {
        states: states.iter().map(|state| search.model.variables(state)).collect(),
        initial: (0..).zip(&search.parents).take_while(|(id, parent)| id == *parent).count(),
        edges: edges.collect(),
    }
}
