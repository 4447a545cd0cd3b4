//! The `verify` command, and the flags that `replay` shares with it.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::args::Args;
use super::output::{print, refuse_overwrite, write_file};
use super::progress;
use crate::crypto::Digest;
use crate::custody;
use crate::input::Input;
use crate::report::conformance::time::report_time;
use crate::report::conformance::{Identity, Report};
use crate::report::{html, json, oscal, text};
use crate::rule::Mode;
use crate::stream::Expectations;
use crate::terms::decimal;
use crate::verdict::Error;
use crate::verify::{Options, Start, verify};

pub const HELP: &str = "\
Usage: sealcheck verify [OPTIONS] FILE...
       sealcheck verify [OPTIONS] FOLDER --custody-key FILE

Checks a trace, an evidence stream or a custody archive. The content says which it is.
Several files are one log, in the order given. - is standard input.

Examples:
  sealcheck verify events.jsonl
  gzip -dc stream.jsonl.gz | sealcheck verify - --require-genesis --format json
  sealcheck verify q1/ --custody-key evidence.pem --checkpoint-out q1.checkpoint
  sealcheck verify q2/ --custody-key evidence.pem --checkpoint q1.checkpoint

Input:
  --trace FILE...                  Read the files as a trace
  --stream FILE...                 Read the files as a stream
  --custody-key FILE               An archive's public keys: PEM, or JSON from key id to PEM

Output:
  --format text|json|html|oscal    To standard output; text by default
  --max-findings N|all             How many to list: 20 in text, else 1000. All are counted
  --threads N                      One a core by default. It never changes the output
  --output FILE                    Also write a conformance report. It needs --provider-id,
                                   --adapter-author-org, --counterparty-org, --adapter-version,
                                   --adapter-commit, --runner-org and --runner-identity

Audit periods:
  --checkpoint-out FILE            Save the state for the next period
  --checkpoint FILE                Go on from the period before
  --accept-earlier-findings N      Let this period pass though earlier ones had N findings
  --from-sequence N|CHAIN_ID=N     With no checkpoint: vouch for nothing before sequence N

What a stream or archive must also show:
  --require-genesis                It starts at sequence 0
  --expected-head-hash HEX         It ends in this record_hash (repeatable for an archive)
  --require-settled                No debit is left open
  --require-thresholds-loaded      Thresholds were loaded
  --expected-thresholds-digest HEX Only these thresholds were loaded or used
  --expected-refusal-hash HEX      This refusal is there (repeatable)
  --expected-refusal-count N       At least N refusals are there
  --expected-fence-epoch N         This fence is there (repeatable)
  --publish-failures N             The gateway's own count of lost records, which must be 0

Exit codes: 0 conformant; 1 a finding, or nothing to check; 2 bad arguments or unreadable input.
";

pub fn run(args: &mut Args) -> Result<u8, Error> {
    let (report, checkpoint) = (args.path("--output")?, args.path("--checkpoint-out")?);
    let outputs = [("--output", report), ("--checkpoint-out", checkpoint)];
    // What is there now, and is not replaced, could be taken for this run's.
    let existing =
        outputs.iter().filter_map(|(_, path)| path.clone().filter(|path| path.is_file()));
    let mut stale = existing.collect();
    check(args, &outputs, &mut stale).map_err(|error| {
        let note = |path: &PathBuf| {
            format!("{} is older than this run, and was left as it is", path.display())
        };
        stale.iter().map(note).fold(error, Error::and)
    })
}

fn check(
    args: &mut Args,
    outputs: &[(&str, Option<PathBuf>); 2],
    stale: &mut Vec<PathBuf>,
) -> Result<u8, Error> {
    let [(_, report_out), (_, checkpoint_out)] = outputs;
    let format = args.format(&["text", "json", "html", "oscal"])?;
    let oscal_time = (format == "oscal").then(oscal::time).transpose()?;
    let (files, options) = request(args, format)?;
    let identity = identity(args)?;
    args.finish("verify")?;
    let report_out = match (report_out, identity) {
        (None, _) => None,
        (Some(path), Ok(identity)) => Some((path, identity, report_time()?)),
        (Some(_), Err(missing)) => return Err(Error::usage(format!("--output needs {missing}"))),
    };

    let roots: Vec<_> = files.iter().map(|file| custody::root(file)).collect();
    let read = roots.iter().chain(&options.custody_key).chain(&options.checkpoint);
    let mut taken: Vec<_> = read.map(PathBuf::as_path).collect();
    for (flag, path) in outputs {
        if let Some(path) = path {
            refuse_overwrite(flag, path, &taken)?;
            taken.push(path);
        }
    }
    let mut audit = progress::showing(|| verify(inputs(&files), &options))?;
    if let Some((path, identity, time)) = report_out {
        let report = Report::of_audit(&audit, identity, time).map_err(Error::usage)?;
        write_file(path, |out| out.write_all(report.to_json().pretty().as_bytes()))?;
        stale.retain(|old| old != path);
    }
    if let Some(path) = checkpoint_out {
        write_file(path, |out| audit.write_checkpoint(out))?;
        stale.clear();
    }
    print(|out| match (format, oscal_time) {
        (_, Some(time)) => oscal::write(out, &audit, time),
        ("html", _) => html::write(out, &audit),
        ("json", _) => json::write_audit(out, &audit),
        _ => text::write(out, &audit),
    })?;
    Ok(audit.verdict().exit_code())
}

/// The seven identity flags, or else the names of those that are missing.
pub fn identity(args: &mut Args) -> Result<Result<Identity, String>, Error> {
    let mut missing = Vec::new();
    let mut text = |flag| {
        let given = args.text(flag)?;
        missing.extend(given.is_none().then_some(flag));
        Ok(given.unwrap_or_default())
    };
    let identity = Identity {
        provider_id: text("--provider-id")?,
        adapter_author_org: text("--adapter-author-org")?,
        counterparty_org: text("--counterparty-org")?,
        adapter_version: text("--adapter-version")?,
        adapter_commit: text("--adapter-commit")?,
        runner_org: text("--runner-org")?,
        runner_identity: text("--runner-identity")?,
    };
    if !missing.is_empty() {
        return Ok(Err(missing.join(", ")));
    }
    identity.validate().map_err(Error::usage)?;
    Ok(Ok(identity))
}

/// The files to check, and how.
pub fn request(args: &mut Args, format: &str) -> Result<(Vec<PathBuf>, Options), Error> {
    let mode = match (args.files_of("--trace")?, args.files_of("--stream")?) {
        (true, true) => return Err(Error::usage("give --trace or --stream, not both")),
        (is_trace, is_stream) => {
            is_trace.then_some(Mode::Trace).or(is_stream.then_some(Mode::Stream))
        }
    };
    let files: Vec<_> = args.operands().into_iter().map(PathBuf::from).collect();
    if files.iter().filter(|file| *file == Path::new("-")).count() > 1 {
        return Err(Error::usage("standard input can be read only once"));
    }
    let start = |text: &str| {
        let (chain_id, sequence) =
            text.rsplit_once('=').map_or((None, text), |(id, n)| (Some(id.into()), n));
        Some(Start { chain_id, sequence: whole(sequence)? })
    };
    let most = |text: &str| if text == "all" { Some(usize::MAX) } else { decimal(text) };
    let listed = if format == "text" { 20 } else { Options::default().max_findings };
    let options = Options {
        mode,
        expected: expectations(args)?,
        custody_key: args.path("--custody-key")?,
        checkpoint: args.path("--checkpoint")?,
        accept_earlier_findings: args.number("--accept-earlier-findings")?,
        from_sequence: args.each("--from-sequence", "N or CHAIN_ID=N", start)?,
        max_findings: args.one("--max-findings", "a whole number or all", most)?.unwrap_or(listed),
        threads: args.threads()?,
        progress: io::stderr().is_terminal().then_some(progress::show),
    };
    Ok((files, options))
}

/// No sequence is larger, and JSON could not hold one that was.
fn whole(text: &str) -> Option<u64> {
    decimal(text).filter(|&number| number <= crate::json::MAX_WHOLE)
}

fn expectations(args: &mut Args) -> Result<Expectations, Error> {
    const HEX: &str = "64 lower-case hex digits";
    Ok(Expectations {
        thresholds_digest: args.one("--expected-thresholds-digest", HEX, Digest::from_hex)?,
        thresholds_loaded: args.switch("--require-thresholds-loaded")?,
        settled: args.switch("--require-settled")?,
        refusal_hashes: args.each("--expected-refusal-hash", HEX, Digest::from_hex)?,
        refusal_count: args.number("--expected-refusal-count")?,
        publish_failures: args.number("--publish-failures")?,
        fence_epochs: args.each(
            "--expected-fence-epoch",
            "a whole number of 0 or more",
            decimal,
        )?,
        genesis: args.switch("--require-genesis")?,
        head_hashes: args.each("--expected-head-hash", HEX, Digest::from_hex)?,
    })
}

pub fn inputs(files: &[PathBuf]) -> Vec<Input<'static>> {
    files
        .iter()
        .map(|file| if file == Path::new("-") { Input::stdin() } else { Input::path(file) })
        .collect()
}
