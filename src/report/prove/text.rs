//! A proof for a person to read.

use std::io::{self, Write};

use super::layout::{assignments, setting, write_table};
use crate::explore::{CheckResult, Counterexample, Judgement, PropertyKind, Step, Variables};
use crate::prove::{Proof, Run};
use crate::report::wording::{counted, grouped};
use crate::verdict::Reason;

const WIDTH: usize = 100;

const CONTROLS: &str = "\
A negative control is a model with one safeguard removed on purpose. The search must then find a
fault, which shows that it can find one, and that the safeguard is needed.";

const ONE_CONTROL: &str = "\
That is expected. This is a negative control: a safeguard is removed on purpose, to show that the
search finds the fault, and that the safeguard is needed.";

pub fn write_text(out: &mut dyn Write, proof: &Proof) -> io::Result<()> {
    let reason = proof.verdict().reason();
    match proof.runs() {
        [run] => write_run(out, run, reason)?,
        runs => write_pins(out, runs, reason)?,
    }
    if reason == Reason::ModelLimit {
        writeln!(
            out,
            "\nA search stopped at its limit, so nothing is proved. Raise --max-states."
        )?;
    }
    if let Some(proof_ref) = proof.verdict().proof_ref() {
        writeln!(out, "\nA pass speaks for the model, not for a running system.")?;
        writeln!(out, "proof_ref: {proof_ref}")?;
    }
    Ok(())
}

pub(super) fn headline(reason: Reason) -> &'static str {
    match reason {
        Reason::ModelHolds => "HOLDS",
        Reason::ModelLimit => "INCOMPLETE",
        _ => "VIOLATED",
    }
}

fn write_pins(out: &mut dyn Write, runs: &[Run], reason: Reason) -> io::Result<()> {
    writeln!(out, "sealcheck prove: {}", headline(reason))?;
    let (controls, sound): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.is_control());
    if reason == Reason::ModelHolds {
        writeln!(out, "\nProved, by visiting every state of a small model of each design:")?;
        let models =
            sound.chunk_by(|a, b| a.model() == b.model()).map(|runs| runs[0].instance.model);
        let rows = models.map(|model| [model.name.into(), model.shows.into()]);
        write_table(out, &rows.collect::<Vec<_>>(), &[])?;
    }
    let matching = runs.iter().filter(|run| run.matches_pin()).count();
    writeln!(out, "\n{CONTROLS}\n")?;
    writeln!(
        out,
        "{matching} of {} configurations match their pins, the results known beforehand.",
        runs.len()
    )?;
    for run in runs {
        for difference in run.differences.iter().flatten() {
            writeln!(out, "  {} {}: {difference}", run.model(), setting(&run.instance))?;
        }
    }
    writeln!(out, "\nEvery property must hold in these:")?;
    write_rows(out, &sound, "")?;
    writeln!(out, "\nThe negative controls, in which the search must catch the planted fault:")?;
    write_rows(out, &controls, "caught by")?;
    writeln!(out, "\nFor one row in full: sealcheck prove MODEL --config NAME")?;
    writeln!(out, "For what a model or a property means: sealcheck explain NAME")
}

/// The last column has the properties that were found violated, under the heading `violated`.
fn write_rows(out: &mut dyn Write, runs: &[&Run], violated: &str) -> io::Result<()> {
    let mut rows = vec![["model", "configuration", "states", "pin", violated].map(String::from)];
    for run in runs {
        let pin = match run.matches_pin() {
            _ if run.result.hit_limit => "LIMIT",
            true => "ok",
            false => "DIFFERS",
        };
        let (states, violated) = (grouped(run.states()), run.violated().join(", "));
        rows.push([run.model().into(), setting(&run.instance), states, pin.into(), violated]);
    }
    write_table(out, &rows, &[2])
}

fn write_run(out: &mut dyn Write, run: &Run, reason: Reason) -> io::Result<()> {
    let Run { instance, result, .. } = run;
    writeln!(out, "sealcheck prove: {}", headline(reason))?;
    match reason {
        Reason::ModelHolds => {
            writeln!(out, "Proved of this model, at these constants:\n  {}\n", instance.shows())?;
        }
        Reason::ModelViolated if run.is_control() => writeln!(out, "{ONE_CONTROL}\n")?,
        Reason::ModelViolated => {
            writeln!(out, "At these constants the model breaks a property. How is shown below.\n")?;
        }
        _ => {}
    }
    writeln!(out, "{}, configuration {}", run.model(), setting(instance))?;
    let constants = instance.constants.0.iter().map(|(name, value)| format!("{name} = {value}"));
    write_wrapped(out, "  ", constants)?;
    if instance.model.is_sweep {
        let tallies = result.tallies.iter().map(|(name, n)| format!("{} {name}", grouped(*n)));
        write_wrapped(out, &format!("  {}; ballots: ", counted(result.states, "case")), tallies)?;
    } else {
        let states = counted(result.states, "state");
        let transitions = counted(result.transitions, "transition");
        let so_far = if result.hit_limit { " so far" } else { "" };
        writeln!(out, "  {states}, {transitions}, diameter {}{so_far}", result.diameter)?;
    }

    writeln!(out)?;
    let rows = result.properties.iter().map(|property| {
        let name = format!("{}{}", property.name, if property.is_ours { " (ours)" } else { "" });
        [standing(property, result).into(), name, property.says.into()]
    });
    write_table(out, &rows.collect::<Vec<_>>(), &[])?;

    let gaps = [
        ("Condition never met: ", result.vacuous().map(String::from).collect()),
        ("Actions never enabled: ", result.never_enabled.clone()),
    ];
    for (label, names) in gaps.into_iter().filter(|(_, names)| !names.is_empty()) {
        writeln!(out)?;
        write_wrapped(out, label, names)?;
    }
    let violated = result.violated();
    violated.into_iter().try_for_each(|(property, run)| write_counterexample(out, property, run))
}

fn standing(property: &Judgement, result: &CheckResult) -> &'static str {
    match property {
        Judgement { counterexample: Some(_), .. } => "VIOLATED",
        _ if result.hit_limit => "unknown",
        Judgement { applies: Some(0), .. } => "vacuous",
        _ => "holds",
    }
}

fn write_counterexample(
    out: &mut dyn Write,
    property: &Judgement,
    run: &Counterexample,
) -> io::Result<()> {
    if property.kind == PropertyKind::Cases {
        let cases = counted(property.violations.unwrap_or(0), "case");
        writeln!(out, "\n{} fails in {cases}. The first:", property.name)?;
        return write_wrapped(out, "  ", assignments(&run.initial));
    }
    let length = counted(run.steps.len() as u64, "step");
    writeln!(out, "\n{}: a shortest counterexample has {length}.", property.name)?;
    let all = run.steps.iter().chain(run.cycle.iter().flatten());
    let width = all.map(|step| step.action.len()).fold("start".len(), usize::max);
    let write_line = |out: &mut dyn Write, number: String, action: &str, changes: &Variables| {
        write_wrapped(out, &format!("{number:>5} {action:width$}  "), assignments(changes))
    };
    let write_steps = |out: &mut dyn Write, steps: &[Step], first: usize| {
        let mut steps = (first..).zip(steps);
        steps
            .try_for_each(|(n, step)| write_line(out, format!("{n}."), &step.action, &step.changes))
    };
    write_line(out, String::new(), "start", &run.initial)?;
    write_steps(out, &run.steps, 1)?;
    match run.cycle.as_deref() {
        None => Ok(()),
        Some([]) => writeln!(out, "  Then nothing happens, for ever: no fair action is enabled."),
        Some(cycle) => {
            writeln!(out, "  Then this fair cycle repeats for ever:")?;
            write_steps(out, cycle, run.steps.len() + 1)
        }
    }
}

/// Writes `label` and a list with commas, on as many lines as it needs.
fn write_wrapped(
    out: &mut dyn Write,
    label: &str,
    items: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let mut line = String::from(label);
    for item in items {
        if line.len() > label.len() && line.len() + item.len() >= WIDTH {
            writeln!(out, "{}", line.trim_end())?;
            line = " ".repeat(label.len());
        }
        line += &format!("{item}, ");
    }
    writeln!(out, "{}", line.trim_end_matches([',', ' ']))
}
