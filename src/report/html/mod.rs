//! An audit as one self-contained page (SPEC.md, "OSCAL and HTML").

mod markup;
mod pictures;
mod rules;

use std::io::{self, Write};

use super::summary;
use super::wording::{counted, grouped};
use crate::rule::Mode;
use crate::verdict::{RULESET, Reason};
use crate::verify::{Audit, ChainCoverage};
use markup::escaped;
use pictures::entry;

const MOST_INPUTS: usize = 10;
/// Even if text from the log did become markup, it could run and fetch nothing.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The page's own words, for a reader who does not know the gateway's.
const TERMS: [(&str, &str); 8] = [
    ("Gateway", "The program that stands between an AI agent and the actions that it asks for."),
    ("Tier", "One of the checks that the gateway runs on a request."),
    (
        "Decision",
        "The gateway's answer to a request. Its verdict allows, limits, delays or denies.",
    ),
    ("Seal", "The permission to act, which a decision can give. An execution uses it up."),
    ("Finding", "A place where the log does not show that a rule was kept."),
    (
        "Chain",
        "Numbered records, each tied to the one before. Genesis is the first, the head the last.",
    ),
    ("Slice", "A part of a chain that does not start at its genesis."),
    ("SHA-256", "A fingerprint of a file. It changes if the file changes at all."),
];

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let (mode, outcome) = (audit.mode().name(), summary::outcome(audit));
    let tone = match audit.verdict().reason() {
        _ if audit.verdict().is_verified() => "good",
        Reason::Violated => "bad",
        _ => "open",
    };
    writeln!(out, "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>")?;
    writeln!(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">")?;
    writeln!(out, "<meta name='viewport' content='width=device-width, initial-scale=1'>")?;
    writeln!(out, "<title>sealcheck {mode}: {}</title>", escaped(&summary::headline(audit)))?;
    writeln!(out, "<style>\n{}</style>\n</head>\n<body class='{tone}'>", include_str!("page.css"))?;
    verdict(out, audit, outcome)?;
    scope(out, audit)?;
    rules::findings(out, audit)?;
    rules::table(out, audit)?;
    pictures::all(out, audit)?;
    sources(out, audit)?;
    writeln!(out, "<section class='small'>\n<h2>Words used here</h2>")?;
    rows(out, TERMS)?;
    writeln!(out, "</section>\n</body>\n</html>")
}

fn verdict(out: &mut dyn Write, audit: &Audit, outcome: &str) -> io::Result<()> {
    let kind = match audit.mode() {
        Mode::Trace => "trace, a plain log of its decisions",
        Mode::Stream => "evidence stream, a log of chained records",
        Mode::Archive => "custody archive, a log of chained and signed records",
    };
    let headline = summary::headline(audit);
    let notes = escaped(headline.strip_prefix(outcome).unwrap_or(&headline));
    writeln!(out, "<header>\n<p class='note'>Audit of an AI-agent gateway's {kind}</p>")?;
    writeln!(out, "<h1>{outcome}<small>{notes}</small></h1>\n<p>{}</p>", meaning(audit))?;
    let is_part = |chain: &ChainCoverage| chain.first_sequence.max(chain.from_sequence) > Some(0);
    if audit.chains().iter().any(is_part) {
        let part = "Nothing is claimed of the records before the start that is named above.";
        writeln!(out, "<p><strong>This is not the whole history.</strong> {part}</p>")?;
    }
    writeln!(out, "</header>")
}

/// The verdict's reason, in a sentence or two.
fn meaning(audit: &Audit) -> String {
    let (total, undecided) = (audit.findings.counts().total(), audit.findings.counts().undecided);
    let entries = counted(audit.checked(), entry(audit));
    match audit.verdict().reason() {
        _ if audit.verdict().is_verified() => {
            format!("No rule is broken in the {entries} checked.")
        }
        Reason::Violated => {
            let others = format!(", and {} more that cannot be decided", grouped(undecided));
            format!(
                "The log breaks the rules: {}{}. Have a reviewer look before you rely on it.",
                counted(total - undecided, "finding"),
                if undecided > 0 { &others } else { "" }
            )
        }
        Reason::Undecided => format!(
            "The log neither passes nor fails, and no one is accused. It has {} that earlier \
             records may explain.",
            counted(total, "finding")
        ),
        Reason::EarlierFindings => {
            "This period has no finding, but it cannot pass until the earlier ones are reviewed."
                .into()
        }
        _ => "There was nothing to check, so this page vouches for nothing.".into(),
    }
}

fn scope(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "<section>\n<h2>What was checked</h2>")?;
    rows(out, summary::facts(audit))?;
    writeln!(out, "</section>\n<section>\n<h2>What was not checked</h2>\n<ul>")?;
    for (_, limit) in summary::not_checked(audit) {
        writeln!(out, "<li>{}</li>", escaped(&limit))?;
    }
    writeln!(out, "</ul>\n</section>")
}

fn sources(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let mut lines = Vec::new();
    for input in audit.inputs().iter().take(MOST_INPUTS) {
        lines.push(("Input", format!("{} ({})", input.name, counted(input.bytes, "byte"))));
        lines.push(("SHA-256", input.sha256.to_string()));
    }
    if let more @ 1.. = audit.inputs().len().saturating_sub(MOST_INPUTS) {
        lines.push(("Not shown", counted(more as u64, "more input")));
    }
    lines.push(("Checker", format!("sealcheck {}, ruleset {RULESET}", crate::VERSION)));
    lines.extend(audit.verdict().proof_ref().map(|proof_ref| ("proof_ref", proof_ref.into())));
    lines.extend(summary::advice(audit).into_iter().map(|advice| ("What next", advice)));
    writeln!(out, "<section class='small'>\n<h2>For whoever repeats the check</h2>")?;
    writeln!(
        out,
        "<p class='note'>Anyone can edit a page. To be sure of this one, have the check run again on the same files.</p>"
    )?;
    rows(out, lines)?;
    writeln!(out, "</section>")
}

/// Labels of our own, each with its text.
fn rows(
    out: &mut dyn Write,
    rows: impl IntoIterator<Item = (&'static str, impl AsRef<str>)>,
) -> io::Result<()> {
    writeln!(out, "<dl>")?;
    for (label, text) in rows {
        writeln!(out, "<dt>{label}</dt><dd>{}</dd>", escaped(text.as_ref()))?;
    }
    writeln!(out, "</dl>")
}
