//! A corroboration, for a terminal.

use std::io::{self, Write};

use super::discrepancy::Discrepancy;
use super::sentence::times;
use crate::corroborate::Corroboration;
use crate::report::wording::{counted, grouped, printable, wrapped};
use crate::verdict::Reason;

const NOT_SHOWN: &str = "A pass does not show that the export is genuine or whole (fetch it yourself), \
    that logging was always on, or that any signature is valid (sealcheck verify does).";

const NO_PERIOD: &str =
    "With no --period, it says nothing of what was signed before or after the export.";

pub fn write(out: &mut dyn Write, run: &Corroboration, most: usize) -> io::Result<()> {
    let total: u64 = run.broken_rules().map(|(_, count)| count).sum();
    let findings = counted(total, "finding");
    let outcome = match run.verdict().reason() {
        Reason::Conforms => "CORROBORATED".into(),
        Reason::Undecided => format!("UNDECIDED ({findings}; an input may be too short)"),
        Reason::Empty => "FAILED (no signed document was checked)".into(),
        _ => format!("FAILED ({findings})"),
    };
    writeln!(out, "sealcheck verify-audit-corroboration: {outcome}\n")?;
    match run.withheld_batches() {
        0 => {}
        1 => writeln!(out, "1 signed batch was not handed over.\n")?,
        many => writeln!(out, "{} signed batches were not handed over.\n", grouped(many))?,
    }
    for (label, value) in summary(run) {
        writeln!(out, "  {label:<10} {}", printable(&value))?;
    }
    let mut listed = 0;
    for finding in run.listed(most) {
        write_finding(out, &finding)?;
        listed += 1;
    }
    if listed < total {
        writeln!(
            out,
            "\n... and {} more; --max-findings all lists them. In all:",
            grouped(total - listed)
        )?;
        for (code, count) in run.broken_rules() {
            writeln!(out, "  {:>9}  {}", grouped(count), code.name().to_ascii_uppercase())?;
        }
    }
    if total > 0 {
        writeln!(out, "\nFor what a code means, and its honest causes: sealcheck explain CODE")?;
    } else if run.verdict().is_verified() {
        let limits = [NOT_SHOWN, if run.period.is_none() { NO_PERIOD } else { "" }];
        write!(out, "\n{}", wrapped(&limits.join(" ")))?;
    }
    Ok(())
}

fn summary(run: &Corroboration) -> Vec<(&'static str, String)> {
    let counts = &run.counts;
    let with_others = |main: String, others: &[(u64, &str)]| {
        let others = others.iter().filter(|(count, _)| *count > 0);
        others.fold(main, |line, (count, what)| format!("{line}; {} {what}", grouped(*count)))
    };
    let documents = with_others(
        format!(
            "{} checked, {} paired with a signing call",
            grouped(counts.checked),
            grouped(counts.pairs)
        ),
        &[
            (counts.unsigned, "left out as unsigned"),
            (counts.of_unpaired_keys, "of keys that are not paired"),
            (counts.outside_period, "outside the period"),
        ],
    );
    let export = with_others(
        format!("{}, {}", counted(counts.calls, "signing call"), counted(counts.changes, "change")),
        &[(counts.foreign, "foreign"), (counts.repeated, "repeated")],
    );
    let keys = Vec::from_iter(run.paired_keys.iter().map(|key| key.name())).join(", ");
    let mut lines =
        vec![("documents", documents), ("export", export), ("its times", times(run.export_span))];
    lines.extend(run.period.map(|period| ("period", period.to_string())));
    lines.push((
        "keys",
        if keys.is_empty() { "none; give --evidence, --seals or --snapshots".into() } else { keys },
    ));
    lines.extend(run.assumed_project.as_ref().map(|project| {
        (
            "project",
            format!("{project:.200}, assumed from the first signing call; --project-id names it"),
        )
    }));
    lines.extend(run.verdict().proof_ref().map(|proof_ref| ("proof_ref", proof_ref.into())));
    lines
}

fn write_finding(out: &mut dyn Write, finding: &Discrepancy) -> io::Result<()> {
    let class = if finding.undecided { " (undecided)" } else { "" };
    let subject = printable(&format!("{:.200}", finding.subject));
    writeln!(out, "\n{}{class}  {subject}", finding.rule.to_ascii_uppercase())?;
    if let Some(place) = finding.place() {
        let time = finding.time.map_or(String::new(), |time| format!(", {time}"));
        writeln!(out, "  {}{time}", printable(&place))?;
    }
    writeln!(out, "  {}", printable(&finding.message))
}
