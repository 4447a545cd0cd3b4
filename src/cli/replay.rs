//! The `replay` command.

use std::io::{self, Write};
use std::path::PathBuf;

use super::args::Args;
use super::output::print;
use super::progress;
use super::verify::{identity, inputs, request};
use crate::json::Json;
use crate::replay::{Replay, Rerun, replay};
use crate::report::wording::{grouped, printable};
use crate::report::{json, prove, text};
use crate::verdict::{Error, RULESET};

pub const HELP: &str = "\
Usage: sealcheck replay RECORD [FILE...] [OPTIONS]

Runs a saved JSON result or conformance report again on the evidence, and says whether it
told the truth. A result of prove needs no files.

The options are those of verify, less the ones that write files, with --format text|json.
A result brings its own mode and demands. It is not trusted to narrow the check: give
--custody-key, --checkpoint, --from-sequence and --accept-earlier-findings again. A report
records no options, so give all of its options again.

Examples:
  sealcheck replay result.json events.jsonl
  sealcheck replay report.json q1/ --custody-key evidence.pem

Exit codes: 0 the record is true and the evidence conforms; 1 otherwise; 2 something is unreadable.
";

pub fn run(args: &mut Args) -> Result<u8, Error> {
    let format = args.format(&["text", "json"])?;
    let record = PathBuf::from(
        args.operand().ok_or_else(|| Error::usage("replay needs a saved result or report"))?,
    );
    let (files, options) = request(args, format)?;
    _ = identity(args)?; // Checked, so that a command line of verify's can be reused.
    args.finish("replay")?;
    let most_listed = options.max_findings;
    let mut replay = progress::showing(|| replay(&record, inputs(&files), options))?;
    if let Rerun::Audit(audit) = &mut replay.run {
        audit.findings.list_at_most(most_listed);
    }
    print(
        |out| if format == "json" { write_json(out, &replay) } else { write_text(out, &replay) },
    )?;
    Ok(replay.verdict.exit_code())
}

fn write_json(out: &mut dyn Write, replay: &Replay) -> io::Result<()> {
    let mut fields = vec![
        ("evidence", replay.evidence.clone()),
        ("reproduced", replay.differences.is_empty().into()),
        ("differences", Json::array(replay.differences.iter().map(String::as_str))),
        ("other_ruleset", replay.other_ruleset.into()),
    ];
    match &replay.run {
        Rerun::Audit(audit) => json::write_about_audit(out, audit, &replay.verdict, fields),
        Rerun::Proof(proof) => {
            fields.extend(prove::fields(proof).into_iter().filter(|(name, _)| *name != "evidence"));
            json::write_result(out, &replay.verdict, &fields)
        }
    }
}

fn write_text(out: &mut dyn Write, replay: &Replay) -> io::Result<()> {
    let outcome = match (replay.differences.len(), replay.verdict.is_verified()) {
        (0, true) => "REPRODUCED (the record is true, and it is a pass)".into(),
        (0, false) => "REPRODUCED (the record is true, and it is not a pass)".into(),
        (count, _) => format!("NOT REPRODUCED (differences: {})", grouped(count as u64)),
    };
    writeln!(out, "sealcheck replay: {outcome}\n")?;
    if let Some(other) = replay.other_ruleset {
        writeln!(
            out,
            "The record was made under ruleset {other}. \
             It is held to today's rules, ruleset {RULESET}.\n"
        )?;
    }
    replay
        .differences
        .iter()
        .try_for_each(|difference| writeln!(out, "{}", printable(difference)))?;
    writeln!(out, "{}The new run:", if replay.differences.is_empty() { "" } else { "\n" })?;
    match &replay.run {
        Rerun::Audit(audit) => text::write(out, audit),
        Rerun::Proof(proof) => prove::write_text(out, proof),
    }
}
