//! Never accuses: the rules read whatever an honest gateway writes, with or without its mishaps.

use std::fmt;

use super::alphabet::Alphabet;
use super::checker::{Checker, Memory, RaisedClauses, Spelled};
use super::gateway::{Deployment, Gateway, Mishap, Progress, Request, request_of};
use super::letter::{Letter, Tiers};
use super::payload::Legend;
use crate::evidence::RollbackStatus;
use crate::explore::{Model, Property, Variables};
use crate::fault::{Class, Clause, Fault};
use crate::models::values::Values;

pub struct Honest {
    checker: Checker,
    parts: Vec<SpelledPart>,
    /// If not, even an undecided finding is an accusation.
    has_mishaps: bool,
    /// The negative control: every finding is taken to be firm.
    is_all_firm: bool,
}

struct SpelledPart {
    name: &'static str,
    deployment: Deployment,
    letters: Vec<Spelled>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    part: u8,
    memory: Memory,
    gateway: Gateway,
    custody: Custody,
    accusation: Option<Clause>,
}

/// Whether the records that are being written will be in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Custody {
    Whole,
    /// Not until the export starts.
    NotBegun,
    /// Not until after a hole or a restart.
    Lapsed,
}

#[derive(Clone, Copy)]
pub struct Move {
    part: u8,
    /// Its letter's place among those of its part.
    at: usize,
    pub what: Happening,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Write(Letter),
    /// It is written, and does not reach the log.
    Lose(Letter),
    End(usize),
    Crash(usize),
    CustodyLapses,
}
use Happening::*;

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.what {
            Write(letter) => write!(f, "{letter}"),
            Lose(letter) => write!(f, "Lost: {letter}"),
            End(number) => write!(f, "End of request {number}"),
            Crash(number) => write!(f, "Crash of request {number}"),
            CustodyLapses => write!(f, "CustodyLapses"),
        }
    }
}

impl Honest {
    pub fn new(
        parts: &[(&'static str, Deployment)],
        without: Option<Clause>,
        is_all_firm: bool,
    ) -> Self {
        let checker = Checker::new(Legend::new(true), without);
        let part = |&(name, deployment): &(_, Deployment)| {
            let letters = letters(&deployment).into_iter().map(|letter| checker.spell(letter));
            SpelledPart { name, deployment, letters: letters.collect() }
        };
        let has_mishaps = parts.iter().any(|(_, deployment)| deployment.has_mishaps());
        Self { parts: parts.iter().map(part).collect(), checker, has_mishaps, is_all_firm }
    }

    /// As [`Model::step`], and `raised` gets the breaches of the record that is written.
    pub fn take(&self, state: &State, step: Move, raised: &mut RaisedClauses) -> Option<State> {
        if step.part != state.part || state.accusation.is_some() {
            return None;
        }
        let SpelledPart { deployment, letters, .. } = &self.parts[usize::from(step.part)];
        let may = |mishap| deployment.mishaps.contains(&mishap);
        let mut next = *state;
        match (step.what, state.custody) {
            (Write(Letter::Slice), Custody::NotBegun) | (Write(Letter::Hole), Custody::Lapsed) => {
                next.custody = Custody::Whole;
            }
            (Write(Letter::Restart), Custody::Whole | Custody::Lapsed)
                if !state.memory.has_restarted =>
            {
                next.custody = Custody::Whole;
            }
            // Time that passes in a lapse shows in the next time, as if it had passed before.
            (Write(letter @ Letter::HalfHour), Custody::Lapsed)
            | (Write(letter), Custody::Whole)
            | (Lose(letter @ Letter::HalfHour), Custody::NotBegun) => {
                next.gateway = state.gateway.write(letter, deployment)?;
            }
            (Lose(Letter::HalfHour), _) => return None,
            (Lose(letter), custody) if custody != Custody::Whole || deployment.may_lose(letter) => {
                next.gateway = state.gateway.write(letter, deployment)?;
            }
            (End(number) | Crash(number), _) => {
                let request = state.gateway.requests[number];
                let conduct = deployment.requests.get(number)?;
                let is_possible = match step.what {
                    End(_) => request.may_end(conduct),
                    _ => request.may_crash(conduct),
                };
                if !is_possible {
                    return None;
                }
                next.gateway.requests[number] = Request::default();
                next.memory = self.checker.forget(state.memory, number);
            }
            (CustodyLapses, Custody::Whole) if may(Mishap::Restart) || may(Mishap::Trimming) => {
                next.custody = Custody::Lapsed;
            }
            _ => return None,
        }
        // A number passes to a new request once the rules have nothing in flight under it.
        if let Write(letter) | Lose(letter) = step.what
            && let Some(number) = request_of(letter)
            && state.gateway.requests[number].progress == Progress::Idle
            && self.checker.in_flight(state.memory)[number] != (false, false)
        {
            return None;
        }
        if let Write(_) = step.what {
            next.memory = self.checker.read(state.memory, &letters[step.at], |breaches| {
                *raised = breaches;
                true
            })?;
            next.accusation = raised.iter().find(|it| self.accuses(it)).map(|it| it.0);
        }
        Some(next)
    }

    fn accuses(&self, &(clause, class): &(Clause, Class)) -> bool {
        let of_hole = Fault::Hole { first: 0, last: 0 }.clause();
        !self.has_mishaps || (self.is_all_firm || class == Class::Firm) && clause != of_hole
    }
}

/// Every record that a deployment might write. [`Gateway::write`] says when.
fn letters(deployment: &Deployment) -> Vec<Letter> {
    let mut all: Vec<_> =
        (0..deployment.loadings).map(|thresholds| Letter::Loading { thresholds }).collect();
    for (number, conduct) in deployment.requests.iter().enumerate() {
        let alphabet = Alphabet {
            seals: 2,
            decisions: 2,
            debits: 2,
            params: 1,
            loadings: deployment.loadings,
            actions: &Values::ALL[conduct.action as usize..][..1],
            plans: conduct.plans,
            settled_tiers: &Tiers::ALL[1..],
            has_trace_events: conduct.has_trace_events,
            receipts: conduct.receipts,
            rollbacks: RollbackStatus::ALL,
            others: &[],
        };
        for mut letter in alphabet.letters() {
            let is_own = match letter {
                // A process takes both its limits from its thresholds.
                Letter::Commit { debit, floor, gamma, .. } => debit == number && floor == gamma,
                Letter::Consumption { seal, decision, .. } => [seal, decision] == [number; 2],
                Letter::Settlement { seal, lists, .. } => seal == number && !lists[1 - number],
                _ => request_of(letter) == Some(number),
            };
            if !is_own {
                continue;
            }
            all.push(letter);
            if let Letter::Commit { is_stale: has_mishap, .. }
            | Letter::Settlement { has_failed: has_mishap, .. } = &mut letter
            {
                *has_mishap = true;
                all.push(letter);
            }
        }
    }
    all.extend(deployment.others);
    for mishap in deployment.mishaps {
        match mishap {
            Mishap::Trimming => all.extend([Letter::Slice, Letter::Hole]),
            Mishap::Restart => all.push(Letter::Restart),
            _ => {}
        }
    }
    all
}

impl Model for Honest {
    type State = State;
    type Action = Move;

    fn initial(&self) -> Vec<State> {
        let mut states = Vec::new();
        for (part, SpelledPart { deployment, .. }) in (0..).zip(&self.parts) {
            let (memory, gateway) = Default::default();
            let whole = State { part, memory, gateway, custody: Custody::Whole, accusation: None };
            states.push(whole);
            if deployment.mishaps.contains(&Mishap::Trimming) {
                states.push(State { custody: Custody::NotBegun, ..whole });
            }
        }
        states
    }

    fn actions(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for (part, SpelledPart { letters, .. }) in (0..).zip(&self.parts) {
            for (at, &Spelled { letter, .. }) in letters.iter().enumerate() {
                moves.extend([Write(letter), Lose(letter)].map(|what| Move { part, at, what }));
            }
            let others = [End(0), End(1), Crash(0), Crash(1), CustodyLapses];
            let others = &others[..if self.has_mishaps { others.len() } else { 2 }];
            moves.extend(others.iter().map(|&what| Move { part, at: 0, what }));
        }
        moves
    }

    #[inline]
    fn step(&self, state: &State, step: Move) -> Option<State> {
        (step.part == state.part).then(|| self.take(state, step, &mut RaisedClauses::new()))?
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let is_cleared = |_: &Self, state: &State| state.accusation.is_none();
        if self.has_mishaps {
            let says =
                "Whichever known faults befall an honest gateway, only a hole is a firm finding.";
            return vec![Property::always("NeverAccuses", says, is_cleared)];
        }
        vec![
            Property::always(
                "NeverDoubts",
                "An honest gateway with no fault gets no finding.",
                is_cleared,
            ),
            Property::when(
                "NothingIsLeftInFlight",
                "With no fault, nothing counts as in flight once every request has ended.",
                |_, state: &State| state.gateway.requests == [Request::default(); 2],
                |model: &Self, state| model.checker.count_in_flight(state.memory) == (0, 0),
            ),
        ]
    }

    fn variables(&self, state: &State) -> Variables {
        let accusation = state.accusation.map_or("none".into(), |clause| clause.to_string());
        Variables::default()
            .with_word("part", self.parts[usize::from(state.part)].name)
            .with("custody", state.custody)
            .with_word("accused of", &accusation)
    }
}
