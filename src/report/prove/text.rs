//! A proof for a person to read.

use std::io::{self, Write};

use super::{assignments, setting, write_table};
use crate::explore::{Counterexample, Judgement, Kind, Outcome, Step, Variables};
use crate::prove::{Proof, Run};
use crate::report::wording::{counted, grouped};
use crate::verdict::Reason;

const WIDTH: usize = 100;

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
    let matching = runs.iter().filter(|run| run.matches_pin()).count();
    let (headline, all) = (headline(reason), runs.len());
    writeln!(out, "sealcheck prove: {headline}")?;
    writeln!(out, "{matching} of {all} configurations match their pins.\n")?;
    let mut rows = vec![["model", "configuration", "states", "pin", "violated"].map(String::from)];
    for run in runs {
        let pin = match run.matches_pin() {
            _ if run.outcome.hit_limit => "LIMIT",
            true => "ok",
            false => "DIFFERS",
        };
        let (states, violated) = (grouped(run.states()), run.violated().join(", "));
        rows.push([run.model().into(), setting(&run.instance), states, pin.into(), violated]);
    }
    write_table(out, &rows, &[2])?;
    writeln!(
        out,
        "\nA row that is ok with violations is a negative control: it must break just those."
    )?;
    writeln!(out, "For one row in full: sealcheck prove MODEL --config NAME")?;
    for run in runs {
        for difference in run.differences.iter().flatten() {
            writeln!(out, "{} {}: {difference}", run.model(), setting(&run.instance))?;
        }
    }
    Ok(())
}

fn write_run(out: &mut dyn Write, run: &Run, reason: Reason) -> io::Result<()> {
    let Run { instance, outcome, .. } = run;
    writeln!(out, "sealcheck prove: {}", headline(reason))?;
    writeln!(out, "{}, configuration {}", run.model(), setting(instance))?;
    let constants = instance.constants.0.iter().map(|(name, value)| format!("{name} = {value}"));
    write_wrapped(out, "  ", constants)?;
    if instance.is_sweep() {
        let tallies = outcome.tallies.iter().map(|(name, n)| format!("{} {name}", grouped(*n)));
        write_wrapped(out, &format!("  {}; ballots: ", counted(outcome.states, "case")), tallies)?;
    } else {
        let states = counted(outcome.states, "state");
        let transitions = counted(outcome.transitions, "transition");
        let so_far = if outcome.hit_limit { " so far" } else { "" };
        writeln!(out, "  {states}, {transitions}, diameter {}{so_far}", outcome.diameter)?;
    }

    writeln!(out)?;
    let rows = outcome.properties.iter().map(|property| {
        let name = format!("{}{}", property.name, if property.is_ours { " (ours)" } else { "" });
        [standing(property, outcome).into(), name, property.says.into()]
    });
    write_table(out, &rows.collect::<Vec<_>>(), &[])?;

    let gaps = [
        ("Condition never met: ", outcome.vacuous().map(String::from).collect()),
        ("Actions never enabled: ", outcome.never_enabled.clone()),
    ];
    for (label, names) in gaps.into_iter().filter(|(_, names)| !names.is_empty()) {
        writeln!(out)?;
        write_wrapped(out, label, names)?;
    }
    let violated = outcome.violated();
    violated.into_iter().try_for_each(|(property, run)| write_counterexample(out, property, run))
}

fn standing(property: &Judgement, outcome: &Outcome) -> &'static str {
    match property {
        Judgement { counterexample: Some(_), .. } => "VIOLATED",
        _ if outcome.hit_limit => "unknown",
        Judgement { applies: Some(0), .. } => "vacuous",
        _ => "holds",
    }
}

fn write_counterexample(
    out: &mut dyn Write,
    property: &Judgement,
    run: &Counterexample,
) -> io::Result<()> {
    if property.kind == Kind::Cases {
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
