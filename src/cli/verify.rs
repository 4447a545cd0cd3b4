//! The `verify` command.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::args::{Args, decimal};
use super::guard::refuse_overwrite;
use super::output::{Draft, Outputs, print};
use super::progress;
use super::request::{AuditRequest, identity};
use crate::{Error, Format, Sampling, report_time, verify};

pub const HELP: &str = "\
Usage: sealcheck verify [OPTIONS] FILE...
       sealcheck verify [OPTIONS] FOLDER --custody-key FILE

Checks a trace, an evidence stream or a custody archive. The content says which it is.
Several files, or a folder of them, are one log. Dumps of a stream may overlap, in any order.
- is standard input.

Examples:
  sealcheck verify events.jsonl
  gzip -dc stream.jsonl.gz | sealcheck verify - --require-genesis --format json
  sealcheck verify bucket/ --custody-key key.pem --period 2026-Q1 --checkpoint-out q1.checkpoint
  sealcheck verify bucket/ --custody-key key.pem --period 2026-Q2 --checkpoint q1.checkpoint

Input:
  --trace FILE...                  Read the files as a trace
  --stream FILE...                 Read the files as a stream; with none, standard input
  --custody-key FILE               An archive's public keys: PEM, or JSON from key id to PEM

Output:
  --format FORMAT                  To standard output: text (the default), json, html (whose
                                   first sheet is for a board), oscal, or csv (the register of
                                   every finding)
  --save FILE                      Also write the result to FILE, in the format that its name
                                   ends in: .txt, .json, .html, .oscal.json or .csv (repeatable)
  --max-findings N|all             How many to list: 20 in text, else 1000. All are counted
  --sample N --seed TEXT           Draw N consumed seals. Anyone with the seed draws the same
  --threads N                      One a core, or eight a core for small batches. It changes no output
  --output FILE                    Also write a conformance report. It needs --provider-id,
                                   --adapter-author-org, --counterparty-org, --adapter-version,
                                   --adapter-commit, --runner-org and --runner-identity

Audit periods:
  --period 2026-Q3|2026-07|DAY..DAY
                                   Audit these UTC days of a whole archive, and show that none
                                   of their batches is missing
  --checkpoint-out FILE            Save the state for the next period
  --checkpoint FILE                Go on from the period before
  --accept-earlier-findings N      Let this period pass though earlier ones had N findings
  --from-sequence N|CHAIN_ID=N     With no checkpoint: vouch for nothing before sequence N

What a stream or archive must also show:
  --require-genesis                It starts at sequence 0
  --expected-head-hash HEX         It ends in this record_hash (repeatable for an archive)
  --expected-record-hash HEX       It holds this record, such as a head noted earlier (repeatable)
  --require-settled                No debit is left open
  --require-thresholds-loaded      Thresholds were loaded
  --expected-thresholds-digest HEX Only these thresholds were loaded or used
  --expected-refusal-hash HEX      This refusal is there (repeatable)
  --expected-refusal-count N       At least N refusals are there
  --expected-fence-epoch N         This fence is there (repeatable)
  --publish-failures N             The gateway's own count of lost records, which must be 0

Exit codes: 0 conformant; 1 a finding, or nothing to check; 2 bad arguments or unreadable input.
";

/// The files that the flags ask for.
struct Destinations {
    report: Option<PathBuf>,
    saves: Vec<PathBuf>,
    checkpoint: Option<PathBuf>,
}

impl Destinations {
    fn with_flags(&self) -> Vec<(&'static str, &Path)> {
        let report = self.report.iter().map(|path| ("--output", path.as_path()));
        let saves = self.saves.iter().map(|path| ("--save", path.as_path()));
        let checkpoint = self.checkpoint.iter().map(|path| ("--checkpoint-out", path.as_path()));
        report.chain(saves).chain(checkpoint).collect()
    }
}

pub fn run(args: &mut Args) -> Result<u8, Error> {
    let destinations = Destinations {
        report: args.path("--output")?,
        saves: args.paths("--save")?,
        checkpoint: args.path("--checkpoint-out")?,
    };
    let mut outputs = Outputs::new(destinations.with_flags().into_iter().map(|(_, path)| path));
    check(args, &destinations, &mut outputs).map_err(|error| outputs.account(error))
}

fn check(args: &mut Args, destinations: &Destinations, outputs: &mut Outputs) -> Result<u8, Error> {
    let format = args.format(Format::ALL, Format::name)?;
    let saved_formats = destinations.saves.iter().map(|path| format_of(path));
    let saved_formats = saved_formats.collect::<Result<Vec<_>, _>>()?;
    let request = AuditRequest::take(args)?;
    let sample = sampling(args)?;
    let identity = identity(args)?;
    args.finish("verify")?;
    let report = match (&destinations.report, identity) {
        (None, _) => None,
        (Some(path), Ok(identity)) => Some((path, identity, report_time()?)),
        (Some(_), Err(missing)) => return Err(Error::usage(format!("--output needs {missing}"))),
    };
    let formats = || saved_formats.iter().copied().chain([format]);
    formats().try_for_each(Format::validate)?;
    refuse_overwrite(&destinations.with_flags(), &request.paths())?;

    let listed = |format: Format| match request.max_findings {
        Some(most) if format != Format::Csv => most,
        _ => format.max_findings(),
    };
    let mut options = request.options.clone();
    options.sample = sample;
    options.max_findings = formats().map(listed).max().unwrap_or_default();
    let mut audit = progress::showing(options, |options| verify(request.inputs(), options))?;

    if let Some((path, identity, time)) = report {
        let report = audit.report(identity, time)?;
        outputs.write(path, |out| report.write(out))?;
    }
    for (path, &format) in destinations.saves.iter().zip(&saved_formats) {
        audit.list_at_most(listed(format));
        outputs.write(path, |out| audit.write(format, out))?;
    }
    // The next period must not go on from a run whose result could not be printed.
    let draft = |path| Draft::new(path, |out| audit.write_checkpoint(out));
    let checkpoint = destinations.checkpoint.as_deref().map(draft).transpose()?;
    audit.list_at_most(listed(format));
    print(|out| audit.write(format, out))?;
    if let Some(checkpoint) = checkpoint {
        outputs.put_in_place(checkpoint)?;
    }
    // The process is about to end, and freeing a large audit piece by piece takes long.
    Ok(ManuallyDrop::new(audit).verdict().exit_code())
}

fn sampling(args: &mut Args) -> Result<Option<Sampling>, Error> {
    let size = |text: &str| decimal(text).filter(|&size: &u32| size > 0);
    let size = args.one("--sample", "a number of seals, 1 or more", size)?;
    match (size, args.text("--seed")?) {
        (None, None) => Ok(None),
        (Some(size), Some(seed)) if !seed.is_empty() => {
            Ok(Some(Sampling { size: size as usize, seed }))
        }
        (Some(_), _) => Err(Error::usage(
            "--sample needs --seed TEXT: any text that the audited party could not know beforehand",
        )),
        (None, Some(_)) => Err(Error::usage("--seed needs --sample N")),
    }
}

fn format_of(path: &Path) -> Result<Format, Error> {
    Format::of_file(path).ok_or_else(|| {
        let endings = Vec::from_iter(Format::ALL.iter().map(|format| format.ending())).join(", ");
        Error::usage(format!(
            "--save needs a name that ends in one of {endings}, not {}",
            path.display()
        ))
    })
}
