//! An audit as text for a terminal.

use std::io::{self, Write};

use super::summary;
use super::wording::{counted, grouped, printable, wrapped};
use crate::report::finding::Finding;
use crate::verify::Audit;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "sealcheck {}: {}\n", audit.mode().name(), printable(&summary::headline(audit)))?;
    let mut listed = 0;
    audit.each_finding(audit.findings.listed(), |finding| {
        listed += 1;
        writeln!(out, "{}", printable(&line(finding)))
    })?;
    match audit.findings.counts().total() - listed {
        0 if listed == 0 => {}
        0 => writeln!(out)?,
        more => writeln!(out, "... and {} more; --max-findings all lists them\n", grouped(more))?,
    }

    let inputs = audit.inputs().iter().map(|input| {
        (
            "Input",
            format!("{} ({}, SHA-256 {})", input.name, counted(input.bytes, "byte"), input.sha256),
        )
    });
    let limits = summary::not_checked(audit).into_iter().map(|(_, limit)| ("Not checked", limit));
    let proof_ref = audit.verdict().proof_ref().map(|proof_ref| ("proof_ref", proof_ref.into()));
    let rows = inputs
        .chain(summary::facts(audit))
        .chain([("Rules", rules(audit))])
        .chain(limits)
        .chain(proof_ref);
    let mut above = "";
    for (label, text) in rows {
        let shown = if std::mem::replace(&mut above, label) == label { "" } else { label };
        writeln!(out, "{shown:<13} {}", printable(&text))?;
    }
    summary::advice(audit).iter().try_for_each(|advice| write!(out, "\n{}", wrapped(advice)))?;
    match audit.findings().next() {
        Some(Finding { rule, .. }) => {
            writeln!(
                out,
                "\nFor a rule's meaning and its honest causes: sealcheck explain {}",
                rule.name()
            )
        }
        None => Ok(()),
    }
}

/// `file:line: rule: message`. It is not yet escaped.
pub fn line(finding: &Finding) -> String {
    let place = match (finding.location, finding.chain_id) {
        (Some(location), _) => location.to_string(),
        (None, Some(chain)) => format!("chain {}", crate::report::wording::name(chain)),
        (None, None) => "stream".into(),
    };
    let related = finding.related.map_or(String::new(), |related| format!(" (see {related})"));
    let undecided = if finding.undecided { " (undecided)" } else { "" };
    let Finding { rule, clause, message, .. } = finding;
    format!("{place}: {}: {message}{related} [{clause}]{undecided}", rule.name())
}

fn rules(audit: &Audit) -> String {
    let (broken, kept): (Vec<_>, Vec<_>) = audit.rules().partition(|&(_, count)| count > 0);
    let broken: Vec<_> =
        broken.iter().map(|(rule, count)| format!("{} {}", rule.name(), grouped(*count))).collect();
    match broken[..] {
        [] => format!("no finding under any of the {}", kept.len()),
        _ if kept.is_empty() => format!("findings: {}", broken.join(", ")),
        _ => format!("findings: {}; none under the other {}", broken.join(", "), kept.len()),
    }
}
