//! Seeded paths through the models, each with what the rules raised on the way.

use std::mem::discriminant;

use super::scribe::{Found, Scribe};
use crate::explore::Model;
use crate::prove::lifecycle::alphabet::Alphabet;
use crate::prove::lifecycle::checker::{Checker, Memory, RaisedClauses, Spelled};
use crate::prove::lifecycle::honest::{Happening, Honest};
use crate::prove::lifecycle::letter::Letter;
use crate::prove::lifecycle::monitor::Monitor;
use crate::prove::lifecycle::payload::Legend;
use crate::rng::Rng;

pub type Path = Vec<(Happening, RaisedClauses)>;

/// A path of an honest gateway. It seldom crashes or loses a record, so that requests get far.
pub fn of_gateway(model: &Honest, rng: &mut Rng, length: usize) -> Path {
    let (mut state, mut actions) = (*rng.pick(&model.initial()), model.actions());
    let mut path = Path::new();
    for _ in 0..length {
        rng.shuffle(&mut actions);
        if rng.below(4) > 0 {
            actions.sort_by_key(|it| !matches!(it.what, Happening::Write(_) | Happening::End(_)));
        }
        let mut raised = RaisedClauses::new();
        let mut steps = actions.iter();
        let step = steps.find_map(|&it| Some((it.what, model.take(&state, it, &mut raised)?)));
        let Some((what, next)) = step else { break };
        path.push((what, raised));
        state = next;
    }
    path
}

/// A writer who may write anything, and unlike the one in the search goes on after a finding.
pub struct Scribbler {
    checker: Checker,
    /// The letters of each kind.
    kinds: Vec<Vec<Spelled>>,
}

impl Scribbler {
    pub fn new(alphabet: Alphabet) -> Self {
        let checker = Checker::new(Legend::new(false), None);
        let mut kinds: Vec<Vec<Spelled>> = Vec::new();
        for letter in alphabet.letters() {
            let is_like =
                |kind: &Vec<Spelled>| discriminant(&kind[0].letter) == discriminant(&letter);
            match kinds.iter().position(is_like) {
                Some(at) => kinds[at].push(checker.spell(letter)),
                None => kinds.push(vec![checker.spell(letter)]),
            }
        }
        Self { checker, kinds }
    }

    /// Most of its letters have no finding. Until one has, the promise must be kept.
    pub fn path(&self, rng: &mut Rng, length: usize) -> Path {
        let (mut memory, mut monitor, mut path) = (Memory::default(), Monitor::default(), vec![]);
        let (mut is_clean, mut has_left) = (true, false);
        while path.len() < length {
            let kind = rng.pick(&self.kinds);
            let spelled = rng.pick(kind);
            let letter = spelled.letter;
            let is_barred = match letter {
                Letter::Restart => has_left || memory.has_restarted,
                Letter::OtherStream => has_left,
                _ => false,
            };
            let (may_break, mut raised) = (rng.below(8) == 0, RaisedClauses::new());
            let goes_on = |breaches| {
                raised = breaches;
                !is_barred && (may_break || raised.is_empty())
            };
            let Some(next) = self.checker.read(memory, spelled, goes_on) else { continue };
            memory = next;
            has_left |= letter == Letter::OtherStream;
            is_clean &= raised.is_empty();
            path.push((Happening::Write(letter), raised));
            assert!(!is_clean || monitor.read(letter).is_ok(), "{path:?}");
        }
        path
    }
}

/// Writes `path` out, and gives the findings that the model foretells, sorted.
pub fn write_out(path: &Path, scribe: &mut Scribe) -> Vec<Found> {
    let mut foretold = Vec::new();
    for (what, raised) in path {
        match *what {
            Happening::Write(letter) => {
                let (chain, index) = scribe.write(letter);
                let findings = as_findings(raised).into_iter();
                foretold.extend(findings.map(|it| (chain.clone(), index, it.0, it.1)));
            }
            Happening::End(number) | Happening::Crash(number) => scribe.end_request(number),
            Happening::Lose(_) | Happening::CustodyLapses => {}
        }
    }
    foretold.sort();
    foretold
}

/// SPEC.md, "Findings": the breaches of one rule are one finding, but for what is overdue.
fn as_findings(raised: &RaisedClauses) -> RaisedClauses {
    let (mut alone, mut of_rules) = (RaisedClauses::new(), RaisedClauses::new());
    for &(clause, class) in raised {
        let earlier = of_rules.iter_mut().find(|it| it.0.rule() == clause.rule());
        match earlier {
            _ if matches!(&*clause.to_string(), "settlement.18" | "settlement.19") => {
                alone.push((clause, class));
            }
            Some(earlier) if earlier.1 < class => *earlier = (clause, class),
            Some(_) => {}
            None => of_rules.push((clause, class)),
        }
    }
    [alone, of_rules].concat()
}
