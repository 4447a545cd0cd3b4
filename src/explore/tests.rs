//! The checker against naive definitions, on seeded graphs.

use std::collections::{BTreeSet, HashSet};
use std::hash::{Hash, Hasher};

use super::counterexample::replay;
use super::search::{Capacity, Search, Witness};
use super::*;
use crate::rng::Rng;

const BUDGET: Budget = Budget { max_states: None, threads: 1, draw: false };

/// A model given by its table. `P[i] ~> Q[i]` is claimed for two values of `i`.
#[derive(Debug)]
struct Table {
    initial: Vec<usize>,
    /// By state, then action.
    next: Vec<Vec<Option<usize>>>,
    fairness: Vec<Option<usize>>,
    p: [Vec<bool>; 2],
    q: [Vec<bool>; 2],
}

/// Sixteen at a time have the same hash, so only comparing whole states tells them apart.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(usize);

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0 / 16).hash(hasher);
    }
}

impl Model for Table {
    type State = Node;
    type Action = usize;

    fn initial(&self) -> Vec<Node> {
        self.initial.iter().copied().map(Node).collect()
    }

    fn actions(&self) -> Vec<usize> {
        (0..self.fairness.len()).collect()
    }

    fn step(&self, state: &Node, action: usize) -> Option<Node> {
        self.next[state.0][action].map(Node)
    }

    fn fairness(&self, action: usize) -> Option<usize> {
        self.fairness[action]
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::when("Invariant", "", |m, s| m.p[0][s.0], |m, s| !m.q[1][s.0]),
            Property::<Self>::step("Step", "", |m, old, new| !(m.q[0][old.0] && m.q[1][new.0])),
            Property::<Self>::leads_to("Live", "", 2, |m, s, i| m.p[i][s.0], |m, s, i| m.q[i][s.0]),
        ]
    }

    fn variables(&self, state: &Node) -> Variables {
        Variables::default().with("node", state.0)
    }

    /// States differ in width, as those of a model with growing tables do.
    fn heap_bytes(&self, state: &Node) -> usize {
        state.0 % 100
    }
}

impl Table {
    fn random(rng: &mut Rng, states: usize) -> Self {
        let (actions, density) = (1 + rng.below(5), 2 + rng.below(4));
        let mut edge = || (rng.below(5) < density).then(|| rng.below(states));
        let next = (0..states).map(|_| (0..actions).map(|_| edge()).collect()).collect();
        let mut some = |one_in| (0..states).map(|_| rng.below(one_in) == 0).collect();
        let (p, q) = ([some(3), some(3)], [some(3), some(4)]);
        let fairness = (0..actions).map(|_| (rng.below(5) > 0).then(|| rng.below(3))).collect();
        let initial = (0..1 + rng.below(2)).map(|_| rng.below(states)).collect();
        Self { initial, next, fairness, p, q }
    }

    /// One fair action leads from each state to the next, and from the last to `back_to`.
    fn ring(states: usize, back_to: usize) -> Self {
        let next = (1..states).chain([back_to]).map(|to| vec![Some(to)]).collect();
        let all = |flag| [vec![flag; states], vec![flag; states]];
        Self { initial: vec![0], next, fairness: vec![Some(0)], p: all(true), q: all(false) }
    }

    fn successors(&self, state: usize) -> BTreeSet<usize> {
        self.next[state].iter().flatten().copied().collect()
    }

    /// For each number of steps, the states that a run can be in after exactly that many.
    fn after_steps(&self) -> Vec<BTreeSet<usize>> {
        let step =
            |now: &BTreeSet<usize>| Some(now.iter().flat_map(|&s| self.successors(s)).collect());
        let start = self.initial.iter().copied().collect();
        std::iter::successors(Some(start), step).take(2 * self.next.len() + 1).collect()
    }

    /// Tries every walk from `start` without Q, remembering the fair actions served so far.
    fn is_on_fair_cycle(&self, start: usize, q: &[bool]) -> bool {
        let bit = |action: usize| self.fairness[action].map_or(0, |fair| 1 << fair);
        let moves = |s: usize| {
            let all = self.next[s].iter().enumerate();
            all.filter_map(move |(action, to)| Some((bit(action), to.filter(|&to| to != s)?)))
        };
        let disabled = |s| 7 & !moves(s).fold(0, |all, (bit, _)| all | bit);
        let (mut seen, mut walks) = (HashSet::new(), vec![(start, disabled(start))]);
        while let Some((s, served)) = walks.pop() {
            if !q[s] && seen.insert((s, served)) {
                walks.extend(moves(s).map(|(bit, to)| (to, served | bit | disabled(to))));
            }
        }
        seen.contains(&(start, 7))
    }

    fn naive_liveness(&self, i: usize) -> Option<usize> {
        let mut waiting = BTreeSet::new();
        self.after_steps().iter().position(|now| {
            waiting = waiting.iter().flat_map(|&s| self.successors(s)).collect();
            waiting.extend(now.iter().filter(|&&s| self.p[i][s]));
            waiting.retain(|&s| !self.q[i][s]);
            waiting.iter().any(|&s| self.is_on_fair_cycle(s, &self.q[i]))
        })
    }
}

fn check(table: &Table, budget: Budget) -> CheckResult {
    super::check(table, budget).unwrap()
}

/// The definition of `reachable`.
fn naive_reachable(table: &Table) -> Vec<usize> {
    let mut seen = HashSet::new();
    let mut states = table.initial.clone();
    states.retain(|&state| seen.insert(state));
    let mut expanded = 0;
    while let Some(&state) = states.get(expanded) {
        states.extend(table.next[state].iter().flatten().filter(|&&next| seen.insert(next)));
        expanded += 1;
    }
    states
}

fn length(property: &Judgement) -> Option<usize> {
    property.counterexample.as_ref().map(|run| run.steps.len())
}

fn small_tables() -> impl Iterator<Item = Table> {
    let mut rng = Rng(1);
    (0..10_000).map(move |i| Table::random(&mut rng, 1 + i % 9))
}

#[test]
fn liveness_agrees_with_a_naive_search() {
    let (mut holding, mut idling, mut cycling) = (0, 0, 0);
    for table in small_tables() {
        let live = &check(&table, BUDGET).properties[2];
        assert_eq!(length(live), (0..2).filter_map(|i| table.naive_liveness(i)).min(), "{table:?}");
        match live.counterexample.as_ref().map(|run| run.cycle.as_ref().unwrap().len()) {
            None => holding += 1,
            Some(0) => idling += 1,
            Some(_) => cycling += 1,
        }
    }
    assert!(holding.min(idling).min(cycling) > 1000, "{holding} {idling} {cycling}");
}

#[test]
fn counts_and_safety_agree_with_their_definitions() {
    for table in small_tables() {
        let (outcome, after) = (check(&table, BUDGET), table.after_steps());
        let depth = |s: usize| after.iter().position(|now| now.contains(&s)).unwrap();
        let states = naive_reachable(&table);
        assert!(reachable(&table).iter().map(|node| &node.0).eq(&states), "{table:?}");
        let pairs =
            states.iter().flat_map(|&s| table.successors(s).into_iter().map(move |t| (s, t)));
        let ends = states.iter().filter(|&&s| table.successors(s).is_empty()).count();
        let diameter = states.iter().map(|&s| depth(s)).max().unwrap();
        assert_eq!(
            [outcome.states, outcome.transitions, outcome.ends, outcome.diameter],
            [states.len(), states.iter().map(|&s| table.successors(s).len()).sum(), ends, diameter]
                .map(|count| count as u64)
        );

        let applies = states.iter().filter(|&&s| table.p[0][s]);
        assert_eq!(outcome.properties[0].applies, Some(applies.clone().count() as u64));
        let bad_states = applies.filter(|&&s| table.q[1][s]).map(|&s| depth(s)).collect();
        let bad_steps = pairs.filter(|&(s, t)| table.q[0][s] && table.q[1][t]);
        let lengths: [Vec<_>; 2] = [bad_states, bad_steps.map(|(s, _)| depth(s) + 1).collect()];
        for (property, lengths) in outcome.properties.iter().zip(lengths) {
            assert_eq!(property.violations, Some(lengths.len() as u64));
            assert_eq!(length(property), lengths.into_iter().min());
        }
    }
}

#[test]
fn threads_change_nothing_even_at_the_limit() {
    let mut rng = Rng(2);
    let is_wide = |table: &Table| table.next[table.initial[0]].iter().flatten().count() == 5;
    let table = std::iter::repeat_with(|| Table::random(&mut rng, 100_000)).find(is_wide).unwrap();
    for max_states in [None, Some(70_000)] {
        let [one, three] =
            [1, 3].map(|threads| check(&table, Budget { threads, max_states, ..BUDGET }));
        assert!(one == three && one.hit_limit == max_states.is_some());
    }
}

#[test]
fn the_limit_is_the_most_states_stored() {
    let limited = |most| check(&Table::ring(10, 0), Budget { max_states: Some(most), ..BUDGET });
    assert_eq!((limited(10).hit_limit, length(&limited(10).properties[2])), (false, Some(0)));
    assert_eq!((limited(9).hit_limit, limited(9).states), (true, 9));
    assert_eq!((limited(9).violated().len(), limited(9).vacuous().count()), (0, 0));
}

#[test]
fn each_state_counts_towards_the_bytes_by_its_own_width() {
    let (table, four) = (Table::ring(10, 0), 4 * size_of::<Node>() as u64 + (1 + 2 + 3));
    for (bytes, stored) in [(four, 4), (four - 1, 3)] {
        let mut search = Search::new(&table, Capacity { states: 10, bytes }, 1);
        search.run().unwrap();
        assert_eq!((search.hit_limit, search.parents.len()), (true, stored));
    }
}

#[test]
fn a_long_cycle_needs_no_deep_stack() {
    let outcome = check(&Table::ring(60_000, 5), BUDGET);
    let run = outcome.properties[2].counterexample.as_ref().unwrap();
    assert_eq!((run.steps.len(), run.cycle.as_ref().unwrap().len()), (5, 59_995));
}

#[test]
fn replay_refuses_what_is_no_counterexample() {
    let table = Table::ring(3, 1);
    let is_accepted = |property: usize, start, steps, cycle: Option<usize>| {
        let path = Witness { start, actions: vec![0; steps], cycle: cycle.map(|n| vec![0; n]) };
        let mut search = Search::new(&table, Capacity { states: 9, bytes: u64::MAX }, 1);
        search.run().unwrap();
        std::panic::catch_unwind(|| replay(&search, &search.properties[property], &path)).is_ok()
    };
    assert!(is_accepted(2, 0, 1, Some(2)));
    assert!(!is_accepted(2, 1, 0, Some(2)), "not from an initial state");
    assert!(!is_accepted(2, 0, 1, Some(1)), "the cycle does not close");
    assert!(!is_accepted(2, 0, 1, Some(0)), "idling is not fair");
    assert!(!is_accepted(0, 0, 1, None), "the invariant holds");
    assert!(!is_accepted(1, 0, 1, None), "the step property holds");
}
