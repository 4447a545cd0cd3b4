//! An audit as text for a terminal (SPEC.md, "The text").
//!
//! What matters most comes first: the verdict, the dates and the causes. Then come the findings,
//! the money, what the verdict rests on, and what to do next.

mod causes;
mod findings;
pub mod layout;
mod tables;

use std::io::{self, Write};

use super::summary;
use super::wording::{counted, grouped, long_name, name, printable, wrapped};
use crate::verify::{Audit, ChainCoverage};
pub use findings::{line, request};
use layout::moment;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "sealcheck {}: {}", audit.mode().name(), printable(&summary::headline(audit)))?;
    if let Some(opening) = opening(audit) {
        writeln!(out, "{opening}")?;
    }
    causes::write(out, audit)?;
    findings::write(out, audit)?;
    tables::money(out, audit)?;
    tables::actions(out, audit)?;
    tables::sample(out, audit)?;

    writeln!(out)?;
    let mut above = "";
    for (label, text) in basis(audit) {
        let shown = if std::mem::replace(&mut above, label) == label { "" } else { label };
        writeln!(out, "{shown:<13} {}", printable(&text))?;
    }
    for advice in summary::advice(audit) {
        write!(out, "\n{}", wrapped(&printable(&advice)))?;
    }
    write_commands(out, audit)
}

/// The dates, and how much went wrong. A trace that passes has neither.
fn opening(audit: &Audit) -> Option<String> {
    let dates = audit.dates().first().zip(audit.dates().last());
    let dates = dates
        .map(|(first, last)| format!("Records from {} to {} UTC.", moment(first), moment(last)));
    let counts = audit.findings.counts();
    let trouble = (counts.total() > 0).then(|| {
        let undecided = match counts.undecided {
            0 => String::new(),
            count => format!(" ({} undecided)", grouped(count)),
        };
        let findings = counted(counts.total(), "finding");
        format!("{}, with {findings}{undecided}.", counted(audit.incidents(), "incident"))
    });
    dates.into_iter().chain(trouble).reduce(|dates, trouble| format!("{dates} {trouble}"))
}

/// What the verdict rests on, and what it leaves out, as labelled lines.
fn basis(audit: &Audit) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    for input in audit.inputs() {
        let size = counted(input.bytes, "byte");
        rows.push(("Input", format!("{} ({size}, SHA-256 {})", input.name, input.sha256)));
    }
    rows.extend(summary::counts(audit));
    let chains = audit.chains().iter().filter_map(|it| Some((summary::reach(it)?, it)));
    let chains =
        chains.map(|(reach, chain)| [reach].into_iter().chain(history(chain, audit)).collect());
    let chains = summary::first_few(chains.collect(), |more| vec![more]);
    rows.extend(chains.into_iter().flatten().map(|line| ("Chain", line)));
    rows.push(("Rules", rules(audit)));
    rows.extend(summary::not_checked(audit).into_iter().map(|(_, limit)| ("Not checked", limit)));
    rows.extend(audit.verdict().proof_ref().map(|proof_ref| ("proof_ref", proof_ref.into())));
    rows
}

/// The lines below a chain's own. Those of a plain file's one chain would only repeat the top.
fn history(chain: &ChainCoverage, audit: &Audit) -> Vec<String> {
    let stream = match &chain.stream {
        Some(stream) => format!("stream {}; ", name(stream)),
        None if audit.chains().len() > 1 => String::new(),
        None => return Vec::new(),
    };
    let mut own = format!("  {stream}{} checked", counted(chain.records, "record"));
    if let Some((first, last)) = chain.first_time.zip(chain.last_time) {
        own += &format!(", {} to {}", first.day(), last.day());
    }
    if let Some(successor) = &chain.successor {
        own += &format!("; succeeded by {}", name(successor));
    }
    let keys =
        chain.signing_keys.iter().map(|key| format!("  signed by the key with SHA-256 {key}"));
    let ids = chain
        .stated_key_ids
        .iter()
        .map(|id| format!("  key id, as stated but not signed: {}", long_name(id)));
    let first_few = |lines| summary::first_few(lines, |more| format!("  {more}"));
    [vec![own], first_few(keys.collect()), first_few(ids.collect())].concat()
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

/// The commands with which to look into an incident.
fn write_commands(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let Some(cause) = audit.causes().into_iter().next() else { return Ok(()) };
    let explain = format!("sealcheck explain {}", cause.clause);
    let rows = [
        [&*explain, "what a clause demands, and its honest causes"],
        ["sealcheck show ID EVIDENCE...", "one request's records, by its seal or debit"],
        ["sealcheck verify ... --save register.csv", "every finding, for a spreadsheet"],
    ];
    writeln!(out, "\nTo look further")?;
    let rows = rows.map(|[command, gives]| vec![format!("  {command}"), gives.into()]);
    layout::columns(&rows, &[]).iter().try_for_each(|line| writeln!(out, "{line}"))
}
