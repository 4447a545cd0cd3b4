//! A small state graph in Graphviz's language, with its counterexamples in red.
//!
//! Labels hold only our own names and numbers, none of which has a quote or a backslash.

use std::collections::HashSet;
use std::io::{self, Write};

use super::layout::{assignments, setting};
use super::text::headline;
use crate::explore::{CheckResult, Drawing};
use crate::prove::Proof;

pub fn write_dot(out: &mut dyn Write, proof: &Proof) -> io::Result<()> {
    let run = &proof.runs()[0];
    let drawing = run.result.drawing.as_ref().expect("a drawing was asked for");
    let (red_states, red_edges) = counterexamples(&run.result, drawing);
    let red = |is_red| if is_red { ", color=red, fontcolor=red, penwidth=2" } else { "" };

    let verdict = format!("{} {}", headline(proof.verdict().reason()), run.violated().join(", "));
    let title = format!(
        "{}, configuration {}: {}",
        run.model(),
        setting(&run.instance),
        verdict.trim_end()
    );
    let key =
        "A state shows how it differs from the first. A double border marks an initial state.";
    writeln!(out, "digraph states {{")?;
    writeln!(out, "  graph [label=\"{title}\\n{key}\", labelloc=t];")?;
    writeln!(out, "  node [shape=box];")?;
    for (id, state) in drawing.states.iter().enumerate() {
        let shown = if id == 0 { state } else { &state.changed_since(&drawing.states[0]) };
        let label = assignments(shown).join("\\l");
        let border = if id < drawing.initial { ", peripheries=2" } else { "" };
        writeln!(out, "  s{id} [label=\"{label}\\l\"{border}{}];", red(red_states.contains(&id)))?;
    }
    for (place, (from, action, to)) in drawing.edges.iter().enumerate() {
        writeln!(
            out,
            "  s{from} -> s{to} [label=\"{action}\"{}];",
            red(red_edges.contains(&place))
        )?;
    }
    writeln!(out, "}}")
}

/// The places of the states and of the edges that a counterexample passes through.
fn counterexamples(result: &CheckResult, drawing: &Drawing) -> (HashSet<usize>, HashSet<usize>) {
    let (mut states, mut edges) = (HashSet::new(), HashSet::new());
    for (_, run) in result.violated() {
        let mut at = drawing.states.iter().position(|state| *state == run.initial);
        states.extend(at);
        for step in run.steps.iter().chain(run.cycle.iter().flatten()) {
            let mut all = drawing.edges.iter();
            let edge =
                all.position(|(from, action, _)| Some(*from) == at && *action == step.action);
            at = edge.map(|edge| drawing.edges[edge].2);
            edges.extend(edge);
            states.extend(at);
        }
    }
    (states, edges)
}
