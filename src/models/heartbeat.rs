//! One module watches its neighbours. Time passes in heartbeat periods.

use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use super::values::values;
use crate::explore::{Model, Property, Variables, check};

pub const ENTRY: ModelEntry = ModelEntry {
    name: "heartbeat",
    about: "Is a silent neighbour declared dead, and only after its timeout?",
    shows: "A silent neighbour is declared dead, and only after its timeout.",
    shows_in_part: None,
    constants: &[
        ("Neighbors", Domain::Number(1, 64), "3"),
        ("Timeout", Domain::Number(1, 65535), "5"),
        ("MaxTickGap", Domain::Number(1, 1000), "1"),
        ("FairTick", Domain::Flag, "true"),
    ],
    configs: &[
        ("default", &[]),
        ("late-tick", &[("MaxTickGap", "5")]),
        ("unfair", &[("FairTick", "false")]),
    ],
    is_sweep: false,
    check: |constants, budget| check(&Heartbeat::new(constants), budget),
};

struct Heartbeat {
    neighbors: usize,
    timeout: u16,
    max_tick_gap: u16,
    fair_tick: bool,
}

type State = Vec<Neighbor>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Neighbor {
    health: Health,
    missed: u16,
    up: bool,
}

values! { Health: Unknown, Alive, Suspect, Dead }

#[derive(Clone, Copy, Debug)]
enum Action {
    Beat(usize),
    Stop(usize),
    Restart(usize),
    Tick(u16),
}
use {Action::*, Health::*};

pub fn classify(missed: u16, timeout: u16) -> Health {
    match missed {
        0 => Alive,
        _ if missed < timeout => Suspect,
        _ => Dead,
    }
}

pub fn is_allowed_edge(old: Health, new: Health) -> bool {
    old == new || matches!((old, new), (_, Alive) | (Alive, Suspect) | (Suspect, Dead))
}

impl Heartbeat {
    fn new(constants: &Constants) -> Self {
        Self {
            neighbors: constants.number("Neighbors"),
            timeout: constants.number("Timeout"),
            max_tick_gap: constants.number("MaxTickGap"),
            fair_tick: constants.flag("FairTick"),
        }
    }

    fn aged(&self, neighbor: Neighbor, gap: u16) -> Neighbor {
        if neighbor.health == Unknown {
            return neighbor;
        }
        let missed = neighbor.missed.saturating_add(gap).min(self.timeout);
        Neighbor { health: classify(missed, self.timeout), missed, ..neighbor }
    }
}

impl Model for Heartbeat {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        vec![vec![Neighbor { health: Unknown, missed: 0, up: true }; self.neighbors]]
    }

    fn actions(&self) -> Vec<Action> {
        let of_neighbors = (0..self.neighbors).flat_map(|i| [Beat(i), Stop(i), Restart(i)]);
        of_neighbors.chain((1..=self.max_tick_gap).map(Tick)).collect()
    }

    fn step(&self, s: &State, action: Action) -> Option<State> {
        let (i, neighbor) = match action {
            Beat(i) if s[i].up => (i, Neighbor { health: Alive, missed: 0, ..s[i] }),
            Stop(i) if s[i].up => (i, Neighbor { up: false, ..s[i] }),
            Restart(i) if !s[i].up => (i, Neighbor { up: true, ..s[i] }),
            Tick(gap) => return Some(s.iter().map(|&neighbor| self.aged(neighbor, gap)).collect()),
            _ => return None,
        };
        let mut next = s.clone();
        next[i] = neighbor;
        Some(next)
    }

    fn fairness(&self, action: Action) -> Option<usize> {
        match action {
            Beat(i) => Some(i),
            Tick(_) if self.fair_tick => Some(self.neighbors),
            _ => None,
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always(
                "DeadOnlyAfterTimeout",
                "a neighbour is Dead exactly when it has missed the timeout",
                |m, s| s.iter().all(|it| (it.health == Dead) == (it.missed == m.timeout)),
            ),
            Property::<Self>::step(
                "AllowedEdges",
                "health changes only to Alive, from Alive to Suspect, or from Suspect to Dead",
                |_, old, new| old.iter().zip(new).all(|(a, b)| is_allowed_edge(a.health, b.health)),
            ),
            Property::<Self>::step(
                "RevivalNeedsSender",
                "only a neighbour that is up becomes Alive",
                |_, old, new| {
                    old.iter().zip(new).all(|(a, b)| a.up || a.health == Alive || b.health != Alive)
                },
            ),
            Property::<Self>::leads_to(
                "SilentBecomesDead",
                "a known neighbour that stays down is declared Dead in the end",
                self.neighbors,
                |_, s, i| !s[i].up && s[i].health != Unknown,
                |_, s, i| s[i].health == Dead || s[i].up,
            ),
            Property::<Self>::leads_to(
                "SenderBecomesAlive",
                "a neighbour that stays up is seen Alive in the end",
                self.neighbors,
                |_, s, i| s[i].up,
                |_, s, i| s[i].health == Alive || !s[i].up,
            ),
        ]
    }

    fn variables(&self, s: &State) -> Variables {
        Variables::default()
            .with_each("health", s.iter().map(|it| it.health))
            .with_each("missed", s.iter().map(|it| it.missed))
            .with_each("up", s.iter().map(|it| it.up))
    }

    fn heap_bytes(&self, _: &State) -> usize {
        self.neighbors * size_of::<Neighbor>()
    }
}
