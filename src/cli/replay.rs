//! The `replay` command.

use std::path::PathBuf;

use super::args::Args;
use super::guard::refuse_overwrite;
use super::output::print;
use super::progress;
use super::request::{AuditRequest, identity, input};
use crate::{Error, Format, replay};

pub const HELP: &str = "\
Usage: sealcheck replay RECORD [FILE...] [OPTIONS]

Runs a saved JSON result or conformance report again on the evidence, and says whether it
told the truth. A result of prove needs no files.

The options are those of verify, less the ones that write files, with --format text|json.
A record brings its own demands. It is not trusted to narrow the check: give --custody-key,
--period, --checkpoint, --from-sequence and --accept-earlier-findings again. Give --trace if
chain records were read as a trace, and with --period, a retired stream's --expected-head-hash.

Examples:
  sealcheck replay result.json events.jsonl
  sealcheck replay report.json bucket/ --custody-key key.pem --period 2026-Q1

Exit codes: 0 the record is true and the evidence conforms; 1 otherwise; 2 something is unreadable.
";

pub fn run(args: &mut Args) -> Result<u8, Error> {
    let format = args.format(&[Format::Text, Format::Json], Format::name)?;
    let record = args.operand().map(PathBuf::from);
    let record = record.ok_or_else(|| Error::usage("replay needs a saved result or report"))?;
    let request = AuditRequest::take(args)?;
    _ = identity(args)?; // Checked, so that a command line of verify's can be reused.
    args.finish("replay")?;
    if record.as_os_str() == "-" && request.files.contains(&record) {
        return Err(Error::usage("standard input can be read only once"));
    }
    refuse_overwrite(&[], &[request.paths(), vec![&record]].concat())?;

    let mut options = request.options.clone();
    options.max_findings = request.max_findings.unwrap_or(format.max_findings());
    let replay =
        progress::showing(options, |options| replay(input(&record), request.inputs(), options))?;
    print(
        |out| if format == Format::Json { replay.write_json(out) } else { replay.write_text(out) },
    )?;
    Ok(replay.verdict().exit_code())
}
