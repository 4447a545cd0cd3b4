//! Replays what a search found against the model alone, before anyone is shown it.

use super::model::{Claim, Model, Property};
use super::result::{Counterexample, Step, Variables};
use super::search::{Search, Witness};
use crate::memory::{OutOfMemory, require_room};

/// More than it takes to hold and then show one variable of one step.
const BYTES_A_VARIABLE: usize = 1024;

/// Panics unless `path` is a run of the model that breaks `property`: that is a bug of ours.
pub fn replay<M: Model>(
    search: &Search<M>,
    property: &Property<M>,
    path: &Witness,
) -> Result<Counterexample, OutOfMemory> {
    let model = search.model;
    let actions = path.actions.iter().chain(path.cycle.iter().flatten());
    let actions: Vec<_> = actions.map(|&place| search.actions[place]).collect();
    let mut states = vec![search.store.states()[path.start as usize].clone()];
    require_room(actions.len() * model.variables(&states[0]).0.len() * BYTES_A_VARIABLE)?;
    assert!(model.initial().contains(&states[0]), "a counterexample starts in an initial state");
    for (i, &action) in actions.iter().enumerate() {
        states.push(model.step(&states[i], action).expect("a counterexample's steps are enabled"));
    }

    let length = path.actions.len();
    let is_broken = match property.claim {
        Claim::Invariant { .. } => property.is_broken_in(model, &states[length]),
        Claim::Step(holds) => !holds(model, &states[length - 1], &states[length]),
        Claim::LeadsTo { indices, from, to } => {
            let waits_for_ever = |index| {
                let waiting = states.iter().rev().take_while(|state| !to(model, state, index));
                waiting.skip(actions.len() - length).any(|state| from(model, state, index))
            };
            (0..indices).any(waits_for_ever)
                && is_fair_cycle(search, &states[length..], &actions[length..])
        }
    };
    assert!(is_broken, "a counterexample breaks {}", property.name);

    let shown: Vec<_> = states.iter().map(|state| model.variables(state)).collect();
    let step = |(action, pair): (_, &[Variables])| Step {
        action: format!("{action:?}"),
        changes: pair[1].changed_since(&pair[0]),
    };
    let mut steps: Vec<_> = actions.iter().zip(shown.windows(2)).map(step).collect();
    let cycle = path.cycle.is_some().then(|| steps.split_off(length));
    Ok(Counterexample { initial: shown[0].clone(), steps, cycle })
}

/// Whether `states` end where they begin, and every fair action is taken or somewhere disabled.
fn is_fair_cycle<M: Model>(search: &Search<M>, states: &[M::State], taken: &[M::Action]) -> bool {
    let enabled = |state: &M::State| -> Vec<usize> {
        let moves = search.successors(state).filter(|(_, next)| next != state);
        moves.filter_map(|(place, _)| search.model.fairness(search.actions[place])).collect()
    };
    let is_taken = |fair| {
        let mut steps = taken.iter().zip(states.windows(2));
        steps.any(|(&action, pair)| {
            pair[0] != pair[1] && search.model.fairness(action) == Some(fair)
        })
    };
    let is_disabled = |fair| states.iter().any(|state| !enabled(state).contains(&fair));
    states.first() == states.last()
        && enabled(&states[0]).into_iter().all(|fair| is_taken(fair) || is_disabled(fair))
}
