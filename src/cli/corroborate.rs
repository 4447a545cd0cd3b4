//! The `verify-audit-corroboration` command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::{Args, decimal};
use super::guard::refuse_overwrite;
use super::output::{Outputs, print};
use super::request::{expanded, input, most_findings, refuse_stdin_twice};
use crate::{
    CorroborateInputs, CorroborateOptions, Corroboration, Error, Format, SigningKey, corroborate,
};

pub const NAME: &str = "verify-audit-corroboration";

pub const HELP: &str = "\
Usage: sealcheck verify-audit-corroboration --audit-logs FILE... --evidence FOLDER [OPTIONS]

Pairs signed documents with the signing calls in an export of Google Cloud's audit log, in both
directions, and reports changes that no trusted deployer made. It checks no signature.

Example:
  sealcheck verify-audit-corroboration --audit-logs audit-log.json --evidence bucket/ \\
      --project-id my-project --trusted-deployer ci@my-project.iam.gserviceaccount.com \\
      --period 2026-Q3

Input (each may be repeated; - is standard input):
  --audit-logs FILE|FOLDER...      The export, from gcloud logging read --format=json or a sink
  --evidence FILE|FOLDER...        Attestations, or an archive (key compliance-evidence)
  --seals FILE...                  Seals (key gateway-seal)
  --snapshots FILE...              Snapshots and fences (key reconciler-snapshot)

What is expected:
  --period 2026-Q3|2026-07|DAY..DAY
                                   All that was signed in these UTC days was to be handed over.
                                   Give both inputs with a margin around them
  --project-id ID                  The project of the accounts that sign; else it is assumed
  --expected-caller KEY=PRINCIPAL  Another account for one key; NAME@ is of any domain (repeatable)
  --trusted-deployer PRINCIPAL     May change the deployment (repeatable)
  --key-family KEY                 A key to pair (repeatable); else those with documents
  --max-skew-seconds X             How far a call may be from its document; 300 by default

Output:
  --format text|json               To standard output; text by default
  --max-findings N|all             How many to list: 20 in text, else 1000. All are counted
  --json, --output FILE            Print, or write, the object of CAGE's reference verifier
  --threads N                      One a core by default. It never changes the output

Exit codes: 0 corroborated; 1 a finding, or nothing to check; 2 bad arguments or unreadable input.
";

/// What goes to standard output.
enum View {
    Report,
    Result { format: Format, most: usize },
}

pub fn run(args: &mut Args) -> Result<u8, Error> {
    let output = args.paths("--output")?.pop();
    let mut outputs = Outputs::new(output.as_deref());
    check(args, output.as_deref(), &mut outputs).map_err(|error| outputs.account(error))
}

fn check(args: &mut Args, output: Option<&Path>, outputs: &mut Outputs) -> Result<u8, Error> {
    let (view, options) = (View::take(args)?, options(args)?);
    let mut files = |flag| expanded(args.files_after(flag)?);
    let files =
        [files("--audit-logs")?, files("--evidence")?, files("--seals")?, files("--snapshots")?];
    args.finish(NAME)?;
    let read = Vec::from_iter(files.iter().flatten().map(PathBuf::as_path));
    refuse_stdin_twice(read.iter().copied())?;
    refuse_overwrite(output.map(|path| ("--output", path)).as_slice(), &read)?;

    let mut inputs = CorroborateInputs::default();
    [inputs.audit_logs, inputs.evidence, inputs.seals, inputs.snapshots] =
        files.map(|files| files.iter().map(|file| input(file)).collect());
    let run = corroborate(inputs, &options)?;
    if let Some(path) = output {
        outputs.write(path, |out| run.write_report(out))?;
    }
    print(|out| view.write(&run, out))?;
    Ok(run.verdict().exit_code())
}

/// As in the reference verifier, the last of a repeated flag counts.
fn options(args: &mut Args) -> Result<CorroborateOptions, Error> {
    let keys = Vec::from_iter(SigningKey::ALL.iter().map(|key| key.name())).join(", ");
    let text = |text: &str| Some(text.to_owned());
    let caller = |text: &str| {
        let (key, principal) = text.split_once('=')?;
        Some((SigningKey::from_name(key.trim())?, principal.trim().to_owned()))
    };
    let callers =
        args.each("--expected-caller", &format!("KEY=PRINCIPAL, with one of {keys}"), caller)?;
    let skew = args.each("--max-skew-seconds", "a number of 0 or more", decimal)?.pop();
    let period = args.each("--period", "text", text)?.pop();
    let mut options = CorroborateOptions::default();
    options.key_families =
        args.each("--key-family", &format!("one of {keys}"), SigningKey::from_name)?;
    options.project_id = args.each("--project-id", "text", text)?.pop();
    options.expected_callers = callers.into_iter().collect();
    options.trusted_deployers = args.each("--trusted-deployer", "text", text)?;
    options.max_skew_seconds = skew.unwrap_or(options.max_skew_seconds);
    options.period = period.map(|period| period.parse()).transpose()?;
    options.threads = args.threads()?;
    Ok(options)
}

impl View {
    fn take(args: &mut Args) -> Result<Self, Error> {
        let known = |text: &str| {
            [Format::Text, Format::Json].into_iter().find(|format| format.name() == text)
        };
        let format = args.each("--format", "one of text, json", known)?.pop();
        let most = args.each("--max-findings", "a whole number or all", most_findings)?.pop();
        match (args.switch("--json")?, format) {
            (true, Some(_)) => Err(Error::usage("give --json or --format, not both")),
            (true, None) => Ok(Self::Report),
            (false, format) => {
                let format = format.unwrap_or(Format::Text);
                Ok(Self::Result { format, most: most.unwrap_or(format.max_findings()) })
            }
        }
    }

    fn write(&self, run: &Corroboration, out: &mut dyn Write) -> io::Result<()> {
        match *self {
            Self::Report => run.write_report(out),
            Self::Result { format: Format::Json, most } => run.write_json(most, out),
            Self::Result { most, .. } => run.write_text(most, out),
        }
    }
}
