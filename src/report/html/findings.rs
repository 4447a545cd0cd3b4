//! The page's findings, rule by rule and clause by clause.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::markup::{LONGEST, escaped, excerpt, note};
use super::rules::result;
use crate::fault::Clause;
use crate::report::explain::explanation;
use crate::report::finding::{Finding, Location};
use crate::report::overview::BrokenClause;
use crate::report::spec::{causes, plain};
use crate::report::text::layout::{days, moment, with_short_hashes};
use crate::report::text::request;
use crate::report::wording::{counted, name};
use crate::rule::Mode;
use crate::verify::Audit;
use crate::verify::findings::Kept;

/// Of each clause, this many firm findings are shown, and this many undecided ones.
const MOST_OF_EACH_KIND: usize = 3;

/// A custodian signs records as they were hashed. Whatever changed one afterwards, the change is
/// just what the signature is there to show, and this cause does not excuse it.
const NOT_UNDER_A_SIGNATURE: &str = "Export tool";

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    if audit.findings.counts().total() == 0 {
        return Ok(());
    }
    let shown = shown(audit);
    writeln!(out, "<section class='long'>\n<h2>Findings</h2>")?;
    let more = "To see one request's records, run <code>sealcheck show</code> with its seal or \
                debit. For every finding, add <code>--save register.csv</code> to the command above.";
    note(out, more)?;
    for (rule, _) in audit.rules().filter(|&(_, count)| count > 0) {
        let about = explanation(rule);
        writeln!(out, "<h3>Rule: {} {}</h3>", about.title, result(rule, audit))?;
        writeln!(out, "<p class='lead'>{}</p>", escaped(about.matters))?;
        for broken in audit.clauses().filter(|broken| broken.clause.rule() == rule) {
            clause(out, audit, broken, shown.get(&broken.clause).map_or(&[], Vec::as_slice))?;
        }
    }
    writeln!(out, "</section>")
}

/// No more than the result lists. Undecided ones come last.
fn shown(audit: &Audit) -> BTreeMap<Clause, Vec<&Kept>> {
    let mut of_kinds = BTreeMap::<_, Vec<_>>::new();
    for kept in audit.findings.listed() {
        let gravest = &audit.findings.breaches(kept)[0];
        let of_kind = of_kinds.entry((gravest.fault.clause(), gravest.class)).or_default();
        of_kind.extend((of_kind.len() < MOST_OF_EACH_KIND).then_some(kept));
    }
    let mut shown = BTreeMap::<_, Vec<_>>::new();
    for ((clause, _), of_kind) in of_kinds.into_iter().rev() {
        shown.entry(clause).or_default().extend(of_kind);
    }
    shown
}

fn clause(
    out: &mut dyn Write,
    audit: &Audit,
    broken: BrokenClause,
    shown: &[&Kept],
) -> io::Result<()> {
    let (count, dates) = (counted(broken.findings, "finding"), days(broken.dates));
    let comma = if dates.is_empty() { "" } else { ", " };
    writeln!(
        out,
        "<article>\n<h4><code>{}</code>: {count}{comma}{dates}</h4>\n<ul>",
        broken.clause
    )?;
    audit.each_finding(shown.iter().copied(), |finding| item(out, finding))?;
    if let more @ 1.. = broken.findings - shown.len() as u64 {
        writeln!(out, "<li class='note'>{} not shown.</li>", counted(more, "more finding"))?;
    }
    writeln!(out, "</ul>")?;
    let causes = escaped(&honest_causes(broken.clause, audit.mode()));
    note(out, &format!("<b>What could cause this in an honest log?</b> {causes}"))?;
    writeln!(out, "</article>")
}

fn honest_causes(clause: Clause, mode: Mode) -> String {
    let id = clause.to_string();
    let causes = causes()
        .filter(|cause| cause.clause_ids().any(|other| other == id))
        .filter(|cause| mode != Mode::Archive || cause.name != NOT_UNDER_A_SIGNATURE);
    let sentences = causes.map(|cause| plain(cause.what_happens) + ".");
    sentences.reduce(|all, next| all + " " + &next).unwrap_or("No such cause is known.".into())
}

fn item(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let (tone, caveat) = match finding.undecided {
        true => ("open", "<b>Undecided:</b> it accuses no one. "),
        false => ("bad", ""),
    };
    let about = [
        format!("Incident {}", finding.incident),
        finding.time.map(moment).unwrap_or_default(),
        excerpt(&request(finding), LONGEST),
    ];
    let about = Vec::from_iter(about.into_iter().filter(|part| !part.is_empty())).join(", ");
    let mut at = match (finding.location, finding.chain_id) {
        (Some(location), _) => place(location, finding.sequence),
        (None, Some(chain)) => format!("Chain {}", escaped(&name(chain))),
        (None, None) => "The log as a whole".into(),
    };
    at.extend(
        finding.related.map(|it| format!("; compare {}", place(it, finding.related_sequence))),
    );
    let message = excerpt(&with_short_hashes(finding.message), LONGEST);
    writeln!(
        out,
        "<li class='{tone}'>{caveat}{about}<br><q>{message}</q><br><small>{at}</small></li>"
    )
}

/// A Redis dump is one line, so a record is placed by its sequence too.
pub fn place(Location { file, line }: Location, sequence: Option<u64>) -> String {
    let mut place = excerpt(file, LONGEST);
    place.extend(line.map(|line| format!(", line {line}")));
    place.extend(sequence.map(|sequence| format!(", sequence {sequence}")));
    place
}
