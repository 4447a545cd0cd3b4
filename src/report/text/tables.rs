//! The tables of the text that say what went on, whatever the verdict: money, actions, the sample.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::findings::site;
use super::layout::{Paths, columns, moment, sum, with_short_hashes};
use crate::report::summary::first_few;
use crate::report::wording::{amount, counted, grouped, name, printable};
use crate::rule::Mode;
use crate::verify::Audit;
use crate::verify::views::{Account, ActionCounts, Floor, Total};

pub fn money(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let mut rows = vec![headings(["Money (debits)", "Committed", "Confirmed", "Refunded", "Open"])];
    let (accounts, mut notes) = (audit.ledger(), Vec::new());
    let (shown, more) = split(&accounts);
    for account in shown {
        let Account { invariant, committed, confirmed, refunded, open, floors } = account;
        let invariant = invariant.as_deref().map_or("(other)".into(), name);
        let total = |it: &Total| format!("{} ({})", sum(it.amount()), grouped(it.count()));
        let totals = [committed, confirmed, refunded, open].map(total);
        rows.push([format!("  {invariant}")].into_iter().chain(totals).collect());
        if !floors.is_empty() {
            let floors = first_few(floors.iter().map(floor).collect(), |more| more);
            notes.push(format!("{invariant} has the floor {}", floors.join("; ")));
        }
    }
    notes.extend(more);
    table(out, &rows, &[1, 2, 3, 4], &notes)
}

fn floor(&Floor { threshold, gamma, count }: &Floor) -> String {
    format!("{} with gamma {} in {}", amount(threshold), amount(gamma), counted(count, "commit"))
}

pub fn actions(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let has_receipts = audit.mode() != Mode::Trace;
    let used = if has_receipts { "Consumed" } else { "Executed" };
    let mut rows = vec![headings([
        "Action",
        "Seals: governed",
        "ungoverned",
        used,
        "Receipts: ran",
        "unknown",
        "refused",
    ])];
    let mut actions = audit.actions();
    actions.sort_by_key(|counts| Reverse(counts.governed + counts.ungoverned));
    let (shown, more) = split(&actions);
    for counts in shown {
        let &ActionCounts { governed, ungoverned, consumed, .. } = counts;
        let action = counts.action.as_deref().map_or("(other)".into(), name);
        let mut row = vec![format!("  {action}")];
        row.extend([governed, ungoverned, consumed].map(grouped));
        if has_receipts {
            row.extend([counts.accepted, counts.indeterminate, counts.refused].map(grouped));
        }
        rows.push(row);
    }
    table(out, &rows, &[1, 2, 3, 4, 5, 6], more.as_slice())
}

pub fn sample(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let Some(sampler) = &audit.views.sampler else { return Ok(()) };
    let (mut rows, mut paths) =
        (vec![headings(["Sample", "Time", "Action", "At"])], Paths::default());
    for drawn in audit.sample() {
        rows.push(vec![
            format!("  {}", with_short_hashes(&name(&drawn.seal))),
            drawn.time.map(moment).unwrap_or_default(),
            drawn.action.as_deref().map(name).unwrap_or_default(),
            site(&drawn.site, &mut paths).unwrap_or_default(),
        ]);
    }
    if rows.len() == 1 {
        return writeln!(out, "\nThe sample is empty, since no seal was consumed.");
    }
    let how = format!(
        "{} from {}, drawn with the seed {}",
        counted(rows.len() as u64 - 1, "seal"),
        counted(audit.executions(), "consumption"),
        name(&sampler.asked.seed),
    );
    table(out, &rows, &[], &[how])
}

/// The rows that are shown, and a note of any others.
fn split<T>(rows: &[T]) -> (&[T], Option<String>) {
    const MOST_ROWS: usize = 20;
    let (shown, others) = rows.split_at(rows.len().min(MOST_ROWS));
    let note = || format!("... and {} more, which --format json has", others.len());
    (shown, (!others.is_empty()).then(note))
}

fn headings<const N: usize>(headings: [&str; N]) -> Vec<String> {
    headings.map(String::from).into()
}

/// Writes nothing if `rows` has only the headings.
fn table(
    out: &mut dyn Write,
    rows: &[Vec<String>],
    right: &[usize],
    notes: &[String],
) -> io::Result<()> {
    if rows.len() > 1 {
        writeln!(out, "\n{}", columns(rows, right).join("\n"))?;
        notes.iter().try_for_each(|note| writeln!(out, "  {}", printable(note)))?;
    }
    Ok(())
}
