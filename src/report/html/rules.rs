//! The page's table of rules.

use std::io::{self, Write};

use super::markup::{note, table};
use crate::report::explain::explanation;
use crate::report::standing::Standing;
use crate::rule::Rule;
use crate::verify::Audit;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "<section>\n<h2>The rules</h2>")?;
    let row = |(rule, _): (Rule, _)| {
        [
            explanation(rule).title.into(),
            format!("<code>{}</code>", rule.name()),
            result(rule, audit),
        ]
    };
    table(out, "rules", ["Rule", "Its name", "Result"], audit.rules().map(row))?;
    if audit.rules().any(|(rule, _)| Standing::of(rule, audit).0 == Standing::NotExercised) {
        note(
            out,
            "Where the evidence held nothing that a rule is about, it says nothing of that rule.",
        )?;
    }
    writeln!(out, "</section>")
}

pub fn result(rule: Rule, audit: &Audit) -> String {
    let (standing, in_words) = Standing::of(rule, audit);
    let tone = match standing {
        Standing::Kept => "good",
        Standing::Broken => "bad",
        Standing::Undecided | Standing::Unknown => "open",
        Standing::NotExercised => "idle",
    };
    format!("<span class='result {tone}'>{in_words}</span>")
}
