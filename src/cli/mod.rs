//! Arguments, the terminal and exit codes. All else is done through the public API.

#![allow(clippy::field_reassign_with_default, reason = "only so can a caller build our options")]

mod args;
mod corroborate;
mod guard;
mod output;
mod progress;
mod prove;
mod replay;
mod reports;
mod request;
mod show;
mod verify;
mod wildcard;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use crate::{Error, ErrorKind};
use args::{Args, quoted};
use output::{complain, print};

/// A command's name, its help, and the function that runs it and gives its exit code.
type Command = (&'static str, &'static str, fn(&mut Args) -> Result<u8, Error>);

const COMMANDS: &[Command] = &[
    ("verify", verify::HELP, verify::run),
    ("show", show::HELP, show::run),
    (corroborate::NAME, corroborate::HELP, corroborate::run),
    ("prove", prove::HELP, prove::run),
    ("explain", EXPLAIN_HELP, explain),
    ("replay", replay::HELP, replay::run),
    ("canonical", CANONICAL_HELP, canonical),
    ("verify-report", reports::VERIFY_REPORT_HELP, reports::verify_report),
    ("audience", reports::AUDIENCE_HELP, reports::audience),
    ("attest", reports::ATTEST_HELP, reports::attest),
];

const HELP: &str = "\
sealcheck checks offline what an AI-agent gateway (CAGE) really did.

Usage: sealcheck COMMAND [ARGUMENTS]

Commands:
  verify FILE...         Check a trace, an evidence stream or a custody archive
  show ID FILE...        Tell the story of one request, with its findings
  verify-audit-corroboration
                         Pair signed documents with the cloud's own audit log
  prove [MODEL]          Check the formal models by exhaustive search
  explain [NAME]         Say what a rule or a clause demands, or what a model claims
  replay RECORD FILE...  Run a saved result or report again, and say if it is true
  canonical FILE         Write a JSON document in RFC 8785 form
  verify-report FILE     Check that a conformance report is well formed, and who signed it
  audience FILE          Print the audience for a token that attests a report
  attest FILE            Attach such a token to a report

Examples:
  sealcheck verify events.jsonl
  sealcheck verify archive/ --custody-key evidence.pem --format html > report.html
  sealcheck prove governance --config ungated
  sealcheck verify --help

Exit codes: 0 verified; 1 a finding, or nothing to check; 2 bad arguments or unreadable input.
";

const EXPLAIN_HELP: &str = "\
Usage: sealcheck explain [RULE | CLAUSE | MODEL | PROPERTY]

Says what a rule demands, why it matters, and which honest situations also break it.
Of a clause, such as single_use.3, it says when that is broken, its class and its honest causes.
Of a model or a property of prove, it says what is claimed. With no name, it lists the rules.

Examples:
  sealcheck explain no_direct_bind
  sealcheck explain governance
  sealcheck explain P5
";

const CANONICAL_HELP: &str = "\
Usage: sealcheck canonical FILE

Writes one JSON document in RFC 8785 form, with no final newline. - is standard input.

Example:
  sealcheck canonical evidence.json | sha256sum
";

/// Runs the command that `arguments` name (the program's own name left out).
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let mut args = Args::new(arguments);
    let wants_json = args.peek("--format").is_some_and(|format| format == "json");
    // A bug of ours must end as "nothing is claimed", not as a code that a script may misread.
    let outcome = catch_unwind(AssertUnwindSafe(|| dispatch(&mut args)));
    let outcome =
        outcome.unwrap_or_else(|_| Err(Error::new(ErrorKind::Internal, "internal error: a panic")));
    ExitCode::from(outcome.unwrap_or_else(|error| {
        // Scripts for the reference verifier match these words.
        let prefix = match error.kind() {
            ErrorKind::InvalidReport => "invalid report",
            ErrorKind::NoPosture => "no verified posture",
            _ => "error",
        };
        complain(prefix, &error);
        if wants_json {
            _ = print(|out| error.write_json(out));
        }
        error.verdict().exit_code()
    }))
}

fn dispatch(args: &mut Args) -> Result<u8, Error> {
    if args.switch("--version")? {
        return say(&format!("{}\n", crate::VERSION));
    }
    let mut name = args.operand();
    let wants_help = args.switch("--help")? | name.take_if(|name| name == "help").is_some();
    let Some(name) = name.or_else(|| args.operand()) else {
        let refusal = Error::usage("no command given; see sealcheck --help");
        return if wants_help { say(HELP) } else { Err(refusal) };
    };
    match COMMANDS.iter().find(|command| command.0 == name) {
        Some((_, help, _)) if wants_help => say(help),
        Some((_, _, run)) => run(args),
        None => Err(Error::usage(format!(
            "there is no command {}; see sealcheck --help",
            quoted(&name.to_string_lossy())
        ))),
    }
}

fn canonical(args: &mut Args) -> Result<u8, Error> {
    let file = args.operand().ok_or_else(|| Error::usage("canonical needs a file"))?;
    args.finish("canonical")?;
    say(&crate::canonical(Path::new(&file))?)
}

fn explain(args: &mut Args) -> Result<u8, Error> {
    let name = args.operand();
    args.finish("explain")?;
    say(&crate::explain(name.as_ref().map(|name| name.to_string_lossy()).as_deref())?)
}

fn say(text: &str) -> Result<u8, Error> {
    print(|out| out.write_all(text.as_bytes())).map(|()| 0)
}
