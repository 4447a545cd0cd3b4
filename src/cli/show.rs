//! The `show` command.

use super::args::Args;
use super::guard::refuse_overwrite;
use super::output::print;
use super::progress;
use super::request::AuditRequest;
use crate::{Error, Format, show};

pub const HELP: &str = "\
Usage: sealcheck show ID [OPTIONS] FILE...
       sealcheck show ID [OPTIONS] FOLDER --custody-key FILE

Tells the story of one request: its records, from commit to settlement, and its findings.
ID is a seal, record hash, debit id, trace id, thread id or receipt id, or 8 or more characters
that start just one. From every record that bears it, show follows the links between records.
It does not follow trace_id. It gives no verdict on the evidence: verify does.

Examples:
  sealcheck show a963c83b events.jsonl
  sealcheck show rcpt-d3bcf8670ada bucket/ --custody-key key.pem --period 2026-Q3
  gzip -dc stream.jsonl.gz | sealcheck show 947a88fb - --format json

Options:
  --format text|json    To standard output. The default is text

The evidence is read as by verify, with the same options: --trace, --stream, --custody-key,
--period, --checkpoint, --from-sequence, --threads, and those for what it must also show.

Exit codes: 0 found, with findings or without; 1 not found, or ambiguous; 2 bad arguments or
unreadable input.
";

pub fn run(args: &mut Args) -> Result<u8, Error> {
    let format = args.format(&[Format::Text, Format::Json], Format::name)?;
    let id = args.operand().unwrap_or_default();
    let request = AuditRequest::take(args)?;
    args.finish("show")?;
    if request.max_findings.is_some() {
        return Err(Error::usage("show does not take --max-findings: it lists all of a request's"));
    }
    refuse_overwrite(&[], &request.paths())?;

    let find = |options: &_| show(&id.to_string_lossy(), request.inputs(), options);
    let story = progress::showing(request.options.clone(), find)?;
    print(
        |out| if format == Format::Json { story.write_json(out) } else { story.write_text(out) },
    )?;
    Ok(u8::from(!story.is_found()))
}
