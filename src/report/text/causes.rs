//! The table of causes, which opens the text.

use std::io::{self, Write};

use super::findings::site;
use super::layout::{Paths, columns, days, sum, with_short_hashes};
use crate::report::overview::{Cause, Example};
use crate::report::summary::first_few;
use crate::report::wording::{grouped, name, printable};
use crate::verify::Audit;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let causes = audit.causes();
    if causes.is_empty() {
        return Ok(());
    }
    let headings = ["Cause", "Class", "Incidents", "Dates", "Amount"].map(String::from).into();
    let rows: Vec<_> = [headings].into_iter().chain(causes.iter().map(row)).collect();
    let lines = columns(&rows, &[2]);
    writeln!(out, "\n{}", lines[0])?;
    for (line, cause) in lines[1..].iter().zip(&causes) {
        writeln!(out, "{line}\n  {}", printable(&example(&cause.example, audit)))?;
    }
    Ok(())
}

fn row(cause: &Cause) -> Vec<String> {
    let amounts = cause.amounts.iter().map(|(invariant, total)| match invariant {
        Some(invariant) => format!("{} {}", sum(total.amount()), name(invariant)),
        None => sum(total.amount()),
    });
    vec![
        cause.clause.to_string(),
        if cause.undecided { "undecided" } else { "firm" }.into(),
        grouped(cause.incidents),
        days(cause.dates),
        first_few(amounts.collect(), |more| more).join(", "),
    ]
}

fn example(example: &Example, audit: &Audit) -> String {
    let Example { incident, message, action, .. } = example;
    let action = action.as_ref().map_or(String::new(), |action| format!(", {}", name(action)));
    let text = with_short_hashes(&format!("incident {incident}{action}: {message}"));
    // A path is long, so it stands here only if the list below does not have it.
    let is_listed = audit.findings.listed().any(|kept| audit.told(kept).incident == *incident);
    match site(&example.site, &mut Paths::default()) {
        Some(site) if !is_listed => format!("{text} (at {site})"),
        _ => text,
    }
}
