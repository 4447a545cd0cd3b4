//! The ways in which text gets into the page.

use std::io::{self, Write};

use crate::report::wording::printable;
use crate::rule::Mode;
use crate::verify::Audit;

/// Enough of a message or a file's name to tell it by.
pub const LONGEST: usize = 400;

/// `text` as the content of an element. No attribute ever holds text from the log.
pub fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The same of the first `most` characters, so that no log can swell the page.
pub fn excerpt(text: &str, most: usize) -> String {
    let text = printable(text);
    match text.char_indices().nth(most) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(&text),
    }
}

/// Labels of our own, each with its text.
pub fn rows(
    out: &mut dyn Write,
    rows: impl IntoIterator<Item = (&'static str, impl AsRef<str>)>,
) -> io::Result<()> {
    writeln!(out, "<dl>")?;
    for (label, text) in rows {
        writeln!(out, "<dt>{label}</dt><dd>{}</dd>", escaped(text.as_ref()))?;
    }
    writeln!(out, "</dl>")
}

/// Each cell is markup. The style of `class` lays out the columns.
pub fn table<const N: usize>(
    out: &mut dyn Write,
    class: &str,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let headings = headings.join("</th><th>");
    writeln!(out, "<table class='{class}'>\n<thead><tr><th>{headings}</th></tr></thead>")?;
    for cells in rows {
        writeln!(out, "<tr><td>{}</td></tr>", cells.join("</td><td>"))?;
    }
    writeln!(out, "</table>")
}

/// `markup` as an aside.
pub fn note(out: &mut dyn Write, markup: &str) -> io::Result<()> {
    writeln!(out, "<p class='note'>{markup}</p>")
}

/// What the page calls one entry of this log.
pub fn entry(audit: &Audit) -> &'static str {
    if audit.mode() == Mode::Trace { "event" } else { "record" }
}
