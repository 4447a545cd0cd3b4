//! The page's findings, and its table of rules.

use std::io::{self, Write};

use super::markup::{LONGEST, escaped, excerpt};
use crate::report::explain::explanation;
use crate::report::finding::{Finding, Location};
use crate::report::standing::Standing;
use crate::report::wording::counted;
use crate::report::wording::name;
use crate::rule::Rule;
use crate::verify::Audit;

const MOST_OF_EACH_RULE: usize = 5;

pub fn table(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "<section class='long'>\n<h2>The rules</h2>\n<table>")?;
    writeln!(out, "<thead><tr><th>Rule</th><th>Its name</th><th>Result</th></tr></thead>")?;
    for (rule, _) in audit.rules() {
        let (title, name, result) = (explanation(rule).title, rule.name(), result(rule, audit));
        writeln!(out, "<tr><td>{title}</td><td><code>{name}</code></td><td>{result}</td></tr>")?;
    }
    writeln!(out, "</table>\n</section>")
}

fn result(rule: Rule, audit: &Audit) -> String {
    let (standing, in_words) = Standing::of(rule, audit);
    let tone = match standing {
        Standing::Kept => "good",
        Standing::Broken => "bad",
        Standing::Undecided | Standing::Unknown => "open",
    };
    format!("<span class='result {tone}'>{in_words}</span>")
}

pub fn findings(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    if audit.findings.counts().total() == 0 {
        return Ok(());
    }
    writeln!(out, "<section class='long'>\n<h2>Findings</h2>")?;
    for (rule, count) in audit.rules().filter(|&(_, count)| count > 0) {
        let about = explanation(rule);
        writeln!(out, "<article>\n<h3>Rule: {} {}</h3>", about.title, result(rule, audit))?;
        writeln!(out, "<p>{}</p>\n<ul>", escaped(about.matters))?;
        let shown = shown(rule, audit);
        shown.iter().try_for_each(|finding| item(out, finding))?;
        if let more @ 1.. = count - shown.len() as u64 {
            writeln!(out, "<li class='note'>{} not shown.</li>", counted(more, "more finding"))?;
        }
        let lead = "<b>What could cause this in an honest log?</b>";
        writeln!(out, "</ul>\n<p class='note'>{lead} {}</p>", escaped(about.honest_causes))?;
        writeln!(out, "</article>")?;
    }
    writeln!(out, "</section>")
}

/// No more than the result lists. Undecided ones come last, so that they hide no other.
fn shown(rule: Rule, audit: &Audit) -> Vec<Finding<'_>> {
    let listed = audit.findings().filter(|finding| finding.rule == rule);
    let mut first: Vec<_> = audit.first_findings(rule).collect();
    first.sort_by_key(|finding| finding.undecided);
    first.truncate(listed.take(MOST_OF_EACH_RULE).count());
    first
}

fn item(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let mut at = match (finding.location, finding.chain_id) {
        (Some(location), _) => place(location),
        (None, Some(chain)) => format!("Chain {}", escaped(&name(chain))),
        (None, None) => "The log as a whole".into(),
    };
    at.extend(finding.related.map(|related| format!("; compare {}", place(related))));
    let (tone, caveat) = match finding.undecided {
        true => ("open", "<b>Undecided:</b> the cause may lie before the start of the log.<br>"),
        false => ("bad", ""),
    };
    let message = excerpt(finding.message, LONGEST);
    writeln!(
        out,
        "<li class='{tone}'>{caveat}<q>{message}</q><br><span class='note'>{at}</span></li>"
    )
}

fn place(Location { file, line }: Location) -> String {
    excerpt(file, LONGEST) + &line.map_or(String::new(), |line| format!(", line {line}"))
}
