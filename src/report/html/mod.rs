//! An audit as one self-contained page (SPEC.md, "OSCAL and HTML").

mod board;
mod days;
mod findings;
mod markup;
mod picture;
mod pictures;
mod rules;
mod scope;

use std::io::{self, Write};

use super::summary;
use crate::verdict::Reason;
use crate::verify::Audit;
use markup::{escaped, rows};

/// Even if text from the log did become markup, it could run and fetch nothing.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The page's own words, for a reader who does not know the gateway's.
const TERMS: [(&str, &str); 11] = [
    ("Gateway", "The program that stands between an AI agent and the actions that it asks for."),
    ("Tier", "One of the checks that the gateway runs on a request."),
    (
        "Decision",
        "The gateway's answer to a request. Its verdict allows, limits, delays or denies.",
    ),
    ("Seal", "The permission to act, which a decision can give. An execution uses it up."),
    ("Finding", "A place where the log does not show that a rule was kept."),
    ("Incident", "The findings that one request, one hole in the log or one damaged batch caused."),
    ("Undecided", "An honest gateway or an incomplete copy can cause it. It prevents a pass."),
    ("Debit", "An amount that is taken from a balance before an action runs. It has no currency."),
    (
        "Chain",
        "Numbered records, each tied to the one before. Genesis is the first, the head the last.",
    ),
    ("Slice", "A part of a chain that does not start at its genesis."),
    ("SHA-256", "A fingerprint of a file. It changes if the file changes at all."),
];

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let mode = audit.mode().name();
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
    board::write(out, audit)?;
    board::more_incidents(out, audit)?;
    scope::limits(out, audit)?;
    scope::sources(out, audit)?;
    rules::write(out, audit)?;
    findings::write(out, audit)?;
    scope::sample(out, audit)?;
    pictures::all(out, audit)?;
    writeln!(out, "<section class='small'>\n<h2>Words used here</h2>")?;
    rows(out, TERMS)?;
    writeln!(out, "</section>\n</body>\n</html>")
}
