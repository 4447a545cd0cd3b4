//! Never passes: a writer appends any record at all, for as long as the rules find nothing.

use std::fmt;

use super::alphabet::Alphabet;
use super::checker::{Checker, Memory, Spelled};
use super::letter::Letter;
use super::monitor::{Monitor, Point};
use super::payload::Legend;
use crate::explore::{Model, Property, Variables};
use crate::fault::Clause;

pub struct Anything {
    checker: Checker,
    /// Each with its name and its letters.
    parts: Vec<(&'static str, Vec<Spelled>)>,
}

/// A log with no finding.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    part: usize,
    memory: Memory,
    promise: Result<Monitor, Point>,
}

#[derive(Clone, Copy)]
pub struct Append {
    part: usize,
    at: usize,
    letter: Letter,
}

impl fmt::Debug for Append {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.letter)
    }
}

impl Anything {
    pub fn new(parts: &[(&'static str, Alphabet)], without: Option<Clause>) -> Self {
        let checker = Checker::new(Legend::new(false), without);
        let spell = |&(name, alphabet): &(_, Alphabet)| {
            (name, alphabet.letters().into_iter().map(|letter| checker.spell(letter)).collect())
        };
        Self { parts: parts.iter().map(spell).collect(), checker }
    }

    fn counts_the_unfinished(&self, state: &State) -> bool {
        let (debits, seals) = self.checker.count_in_flight(state.memory);
        let (open, unpaid) = state.promise.map_or((debits, 0), |monitor| monitor.unfinished());
        debits == open && seals >= unpaid
    }
}

impl Model for Anything {
    type State = State;
    type Action = Append;

    fn initial(&self) -> Vec<State> {
        let (memory, promise) = (Memory::default(), Ok(Monitor::default()));
        (0..self.parts.len()).map(|part| State { part, memory, promise }).collect()
    }

    fn actions(&self) -> Vec<Append> {
        let mut actions = Vec::new();
        for (part, (_, letters)) in self.parts.iter().enumerate() {
            let letters = letters.iter().map(|spelled| spelled.letter).enumerate();
            actions.extend(letters.map(|(at, letter)| Append { part, at, letter }));
        }
        actions
    }

    fn step(&self, state: &State, Append { part, at, letter }: Append) -> Option<State> {
        if part != state.part || letter == Letter::Restart && state.memory.has_restarted {
            return None;
        }
        let mut monitor = state.promise.ok()?;
        let spelled = &self.parts[part].1[at];
        // A finding is never taken back, so no longer log can pass.
        let memory = self.checker.read(state.memory, spelled, |raised| raised.is_empty())?;
        Some(State { part, memory, promise: monitor.read(letter).map(|()| monitor) })
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(
                "NeverPasses",
                "Whatever is written, a log with no finding has kept the promise.",
                |_, state: &State| state.promise.is_ok(),
            ),
            Property::when(
                "UnfinishedIsCounted",
                "Each open debit, and each request that has yet to pay, counts as in flight.",
                |_, state: &State| {
                    state.promise.is_ok_and(|monitor| monitor.unfinished() != (0, 0))
                },
                Self::counts_the_unfinished,
            ),
        ]
    }

    fn variables(&self, state: &State) -> Variables {
        let promise = match state.promise {
            Ok(_) => "kept".into(),
            Err(point) => format!("BROKEN in point {point}"),
        };
        let (debits, seals) = self.checker.count_in_flight(state.memory);
        Variables::default()
            .with_word("part", self.parts[state.part].0)
            .with_word("promise", &promise)
            .with("debits in flight", debits)
            .with("seals in flight", seals)
    }
}
