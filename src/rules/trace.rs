//! SPEC.md, "Seals in a trace": each execution against the event that issued its seal.

use std::sync::Arc;

use super::seal;
use crate::collections::Table;
use crate::evidence::{Event, Execution, Ruling};
use crate::fault::{Breach, Breaches, Fault::*};
use crate::id::{Id, Name};
use crate::place::Place;
use crate::rule::Rule;

/// All that is remembered of a trace.
#[derive(Default)]
pub struct TraceJoins {
    pub seals: Table<Id, TracedSeal>,
}

#[derive(Default)]
pub struct TracedSeal {
    /// Its latest issuance.
    pub issued: Option<Issued>,
    /// Its first execution.
    pub executed: Option<Place>,
}

pub struct Issued {
    pub place: Place,
    pub action: Option<Name>,
    pub is_reachable: bool,
}

/// The rules that need no history. `hold_to_model` is [`super::hold_to_model`], or a memo of it.
#[inline]
pub fn judge_event(
    event: &Event,
    mut hold_to_model: impl FnMut(&Arc<Ruling>, &mut Breaches),
    out: &mut Breaches,
) {
    match event {
        Event::Execution(execution) => seal::of_execution(execution, out),
        Event::Decision { ruling, seal, .. } => {
            hold_to_model(ruling, out);
            seal::of_traced_decision(ruling.flags, seal.is_some(), out);
        }
    }
}

impl TraceJoins {
    /// An issuance, whose own breaches are already in `out`.
    pub fn issue(&mut self, seal: &Id, action: Option<Name>, place: Place, out: &mut Breaches) {
        let known = self.seals.entry(seal);
        if let Some(current) = &known.issued
            && let Some((first, second)) = disagreement(&current.action, &action)
        {
            let seal = seal.clone();
            out.add(IssuedForTwoActions { seal, first, second }.against(current.place));
        }
        known.issued = Some(Issued { place, action, is_reachable: !out.has(Rule::Reachable) });
    }

    pub fn execute(&mut self, execution: &Execution, place: Place, out: &mut Breaches) {
        let known = self.seals.entry(&execution.seal);
        let judged = single_use(known, execution).and_then(|()| no_direct_bind(known, execution));
        known.executed.get_or_insert(place);
        if let Err(breach) = judged {
            out.add(*breach);
        }
    }
}

fn single_use(known: &TracedSeal, execution: &Execution) -> Result<(), Box<Breach>> {
    match known.executed {
        Some(first) => Err(ExecutedTwice { seal: execution.seal.clone() }.against(first).into()),
        None => Ok(()),
    }
}

fn no_direct_bind(known: &TracedSeal, execution: &Execution) -> Result<(), Box<Breach>> {
    let seal = || execution.seal.clone();
    let Some(current) = &known.issued else {
        return Err(NeverIssued { seal: seal() }.against(None).into());
    };
    if !current.is_reachable {
        return Err(IssuedOutsideModel { seal: seal() }.against(current.place).into());
    }
    if let Some((issued, executed)) = disagreement(&current.action, &execution.action) {
        let fault = IssuedForOtherAction { seal: seal(), issued, executed };
        return Err(fault.against(current.place).into());
    }
    Ok(())
}

/// SPEC.md, "Terms": the two names, if both are there and they differ.
#[inline]
pub fn disagreement(first: &Option<Name>, second: &Option<Name>) -> Option<(Name, Name)> {
    match (first, second) {
        (Some(first), Some(second)) if first != second => Some((first.clone(), second.clone())),
        _ => None,
    }
}
