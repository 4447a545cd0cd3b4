//! What the verdict rests on, and how to get it again.

use std::io::{self, Write};

use super::findings::place;
use super::markup::{LONGEST, escaped, excerpt, note, rows, table};
use crate::json::Json;
use crate::report::command::command;
use crate::report::finding::Location;
use crate::report::overview::SampledSeal;
use crate::report::summary;
use crate::report::text::layout::{moment, with_short_hashes};
use crate::report::wording::{counted, name};
use crate::verdict::RULESET;
use crate::verify::Audit;

const MOST_INPUTS: usize = 10;

pub fn limits(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "<section>\n<h2>What was not checked</h2>\n<ul>")?;
    for (_, limit) in summary::not_checked(audit) {
        writeln!(out, "<li>{}</li>", escaped(&limit))?;
    }
    writeln!(out, "</ul>")?;
    for advice in summary::advice(audit) {
        writeln!(out, "<p><b>What next?</b> {}</p>", escaped(&advice))?;
    }
    writeln!(out, "</section>\n<section class='small'>\n<h2>What was checked</h2>")?;
    rows(out, summary::facts(audit))?;
    writeln!(out, "</section>")
}

pub fn sources(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "<section class='small'>\n<h2>To repeat the check</h2>")?;
    let piped = " Give it the same bytes on standard input.";
    let piped = if audit.given.inputs.contains(&None) { piped } else { "" };
    let lead = "Anyone can edit a page. To be sure of this one, run this from the same folder, and \
                compare the verdict and each SHA-256.";
    note(out, &format!("{lead}{piped}"))?;
    writeln!(out, "<pre>{} --format html</pre>", escaped(&command(audit)))?;

    let mut lines = Vec::new();
    for input in audit.inputs().iter().take(MOST_INPUTS) {
        lines.push(("Input", format!("{} ({})", input.name, counted(input.bytes, "byte"))));
        lines.push(("SHA-256", input.sha256.to_string()));
    }
    if let more @ 1.. = audit.inputs().len().saturating_sub(MOST_INPUTS) {
        lines.push(("Not shown", counted(more as u64, "more input")));
    }
    if let Json::Object(options) = &audit.options {
        for (option, label) in [("custody_key", "Keys' digest"), ("checkpoint", "Checkpoint")] {
            let digest = options.iter().find(|(name, _)| name == option);
            lines.extend(digest.map(|(_, digest)| (label, digest.compact().replace('"', ""))));
        }
    }
    lines.push(("Checker", format!("sealcheck {}, ruleset {RULESET}", crate::VERSION)));
    lines.extend(audit.verdict().proof_ref().map(|proof_ref| ("proof_ref", proof_ref.into())));
    rows(out, lines)?;
    writeln!(out, "</section>")
}

pub fn sample(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let Some(sampler) = &audit.views.sampler else { return Ok(()) };
    writeln!(out, "<section class='long'>\n<h2>The sample</h2>")?;
    let drawn = counted(audit.sample().count() as u64, "seal");
    let (all, seed) = (counted(audit.executions(), "consumption"), name(&sampler.asked.seed));
    note(out, &escaped(&format!("{drawn} from {all}, drawn with the seed {seed}.")))?;
    let row = |SampledSeal { seal, action, time, site }| {
        let at = site.file.as_deref().map(|file| Location { file, line: site.line });
        [
            format!("<code>{}</code>", excerpt(&with_short_hashes(&name(&seal)), LONGEST)),
            time.map(moment).unwrap_or_default(),
            action.map(|action| excerpt(&name(&action), LONGEST)).unwrap_or_default(),
            format!("<small>{}</small>", at.map(|at| place(at, site.sequence)).unwrap_or_default()),
        ]
    };
    table(out, "sample", ["Seal", "Time (UTC)", "Action", "At"], audit.sample().map(row))?;
    writeln!(out, "</section>")
}
