//! What `replay` found, as text and as JSON.

use std::io::{self, Write};

use super::wording::{grouped, printable};
use super::{json, prove, text};
use crate::input::Input;
use crate::json::Json;
use crate::replay::{Replay, Rerun, replay_with};
use crate::verdict::{Error, RULESET};
use crate::verify::Options;

/// Runs the check of a saved JSON result or conformance report again, and compares the two.
///
/// The record adds its demands to `options`, and nothing that could narrow the check. A result of
/// `prove` takes no inputs.
///
/// # Errors
///
/// If the record or the evidence is unreadable, or the record needs a checkpoint that is not given.
pub fn replay<'a>(
    record: Input,
    inputs: impl IntoIterator<Item = Input<'a>>,
    options: &Options,
) -> Result<Replay, Error> {
    replay_with(record, inputs.into_iter().collect(), options, (json::SCHEMA, write_result))
}

fn write_result(
    run: &Rerun,
    out: &mut dyn Write,
    take_finding: &mut dyn FnMut(&str),
) -> io::Result<()> {
    match run {
        Rerun::Audit(audit) => json::write_audit_with(out, audit, &mut |_, finding| {
            take_finding(finding);
            Ok(())
        }),
        Rerun::Proof(proof) => proof.write_json(out),
    }
}

/// Each of the writers fails only if `out` does.
impl Replay {
    /// Writes the verdict and the differences, with the new run's own fields.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut fields = vec![
            ("evidence", self.evidence.clone()),
            ("reproduced", self.is_reproduced().into()),
            ("differences", Json::array(self.differences().iter().map(String::as_str))),
            ("difference_count", self.difference_count().into()),
            ("other_ruleset", self.other_ruleset().into()),
        ];
        match self.run() {
            Rerun::Audit(audit) => {
                let list: json::TakeFinding = &mut |json, finding| json.element(finding);
                json::write_about_audit(out, audit, self.verdict(), fields, list)
            }
            Rerun::Proof(proof) => {
                fields.extend(
                    prove::fields(proof).into_iter().filter(|(name, _)| *name != "evidence"),
                );
                json::write_result(out, self.verdict(), &fields)
            }
        }
    }

    /// Writes what `replay` prints.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let outcome = match (self.difference_count(), self.verdict().is_verified()) {
            (0, true) => "REPRODUCED (the record is true, and it is a pass)".into(),
            (0, false) => "REPRODUCED (the record is true, and it is not a pass)".into(),
            (count, _) => format!("NOT REPRODUCED (differences: {})", grouped(count)),
        };
        writeln!(out, "sealcheck replay: {outcome}\n")?;
        if let Some(other) = self.other_ruleset() {
            writeln!(
                out,
                "The record was made under ruleset {other}. \
                 It is held to today's rules, ruleset {RULESET}.\n"
            )?;
        }
        // One forgotten option makes hundreds of differences in a true record.
        let (of_options, others): (Vec<_>, Vec<_>) =
            self.differences().iter().partition(|it| it.starts_with("evidence.options."));
        if !of_options.is_empty() {
            writeln!(out, "The two runs had different options, which may explain the rest:")?;
            of_options.iter().try_for_each(|it| writeln!(out, "  {}", printable(it)))?;
            writeln!(out)?;
        }
        others.iter().try_for_each(|it| writeln!(out, "{}", printable(it)))?;
        if let more @ 1.. = self.difference_count() - self.differences().len() as u64 {
            writeln!(out, "... and {} more differences", grouped(more))?;
        }
        writeln!(out, "{}The new run:", if self.is_reproduced() { "" } else { "\n" })?;
        match self.run() {
            Rerun::Audit(audit) => text::write(out, audit),
            Rerun::Proof(proof) => prove::write_text(out, proof),
        }
    }
}
