//! The commands `verify-report`, `audience` and `attest`.

use std::path::{Path, PathBuf};

use super::args::Args;
use super::output::{complain, print, refuse_overwrite, write_file};
use crate::crypto::{Digest, sha256};
use crate::input::{MAX_ENTRY, parse_file, read_file};
use crate::json::Value;
use crate::report::conformance::{
    KeySet, MAX_KEY_SET, NOTICE, Occasion, Pins, Report, Saved, Signer, check_token, time,
};
use crate::report::wording::printable;
use crate::terms::is_space;
use crate::verdict::Error;

pub const VERIFY_REPORT_HELP: &str = "\
Usage: sealcheck verify-report FILE [--jwks FILE] [--parties FILE]

Checks that a conformance report is well formed and, if it is attested, who signed it.
It exits 0 even if the report records failures, and runs no check again: replay does that.

Options, for an attested report:
  --jwks FILE     The key set of the token's issuer. Download it yourself: a key set that
                  came with the report proves nothing
  --parties FILE  Your pins of the author and the counterparty, which decide the posture

Examples:
  sealcheck verify-report report.json
  sealcheck verify-report attested.json --jwks github-jwks.json --parties parties.json
";

pub const AUDIENCE_HELP: &str = "\
Usage: sealcheck audience FILE

Prints the audience to ask GitHub Actions or Google for, in an ID token that attests this report.

Example:
  audience=$(sealcheck audience report.json)
";

pub const ATTEST_HELP: &str = "\
Usage: sealcheck attest FILE --jwks FILE --output FILE [--token-file FILE]

Checks an ID token that was issued for a report's audience, and writes the two as one file.

Options:
  --jwks FILE        The key set of the token's issuer, as you downloaded it
  --output FILE      Where to write the attested report
  --token-file FILE  The token; without it, the variable CAGE_CONFORMANCE_OIDC_TOKEN

Example:
  sealcheck attest report.json --token-file token.jwt --jwks github-jwks.json --output attested.json
";

const TOKEN_VARIABLE: &str = "CAGE_CONFORMANCE_OIDC_TOKEN";

/// An error, and the words that start its line. Scripts for the reference verifier match them.
struct Refusal(&'static str, Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self("error", error)
    }
}

fn invalid(error: Error) -> Refusal {
    Refusal("invalid report", error)
}

pub fn verify_report(args: &mut Args) -> Result<u8, Error> {
    let (jwks, parties) = (args.path("--jwks")?, args.path("--parties")?);
    let file = report_file(args, "verify-report")?;
    conclude(verdict_line(&file, jwks.as_deref(), parties.as_deref()))
}

pub fn audience(args: &mut Args) -> Result<u8, Error> {
    let file = report_file(args, "audience")?;
    conclude(unattested(&file).map(|report| report.audience()))
}

pub fn attest(args: &mut Args) -> Result<u8, Error> {
    let (jwks, token_file) = (args.path("--jwks")?, args.path("--token-file")?);
    let output =
        args.path("--output")?.ok_or_else(|| Error::usage("attest needs --output FILE"))?;
    let (file, jwks, token_file) =
        (report_file(args, "attest")?, jwks.as_deref(), token_file.as_deref());
    let inputs = Vec::from_iter([Some(&*file), jwks, token_file].into_iter().flatten());
    refuse_overwrite("--output", &output, &inputs)?;

    conclude(attach(&file, token_file, jwks, &output).map_err(|Refusal(prefix, error)| {
        let stale = format!("{} is left from an earlier run", output.display());
        Refusal(prefix, if output.is_file() { error.and(stale) } else { error })
    }))
}

/// The one operand, once the command has taken its flags.
fn report_file(args: &mut Args, command: &str) -> Result<PathBuf, Error> {
    let file = args.operand();
    args.finish(command)?;
    file.map(PathBuf::from).ok_or_else(|| Error::usage(format!("{command} needs a report file")))
}

fn conclude(outcome: Result<String, Refusal>) -> Result<u8, Error> {
    match outcome {
        Ok(text) => print(|out| writeln!(out, "{text}")).map(|()| 0),
        Err(Refusal(prefix, error)) => {
            complain(prefix, &error);
            Ok(error.verdict().exit_code())
        }
    }
}

fn verdict_line(
    file: &Path,
    jwks: Option<&Path>,
    parties: Option<&Path>,
) -> Result<String, Refusal> {
    let (Saved { report, token }, _) = load(file, MAX_ENTRY, Saved::read)?;
    let (mode, digest) = (report.mode.name(), report.digest());
    let conformant = if report.is_conformant() { "True" } else { "False" };
    let line = |posture| {
        format!(
            "well formed: mode={mode} conformant={conformant} posture={posture} digest={digest}"
        )
    };
    let Some(token) = token else {
        if jwks.or(parties).is_some() {
            complain("note", "the report is not attested, so no keys or pins were used");
        }
        return Ok(line(report.posture().name()));
    };

    let (signer, keys_digest) = signer(&token, file, &report, jwks, Occasion::Verifying)?;
    let (pins, pins_name) = match parties {
        Some(path) => (load(path, MAX_ENTRY, Pins::read)?.0, path.file_name().unwrap_or_default()),
        None => (Pins::default(), "package-defaults".as_ref()),
    };
    let pins_name = pins_name.to_string_lossy();
    let posture = pins.posture(report.contract_profile, &signer.principal).map_err(|cause| {
        let error = Error::unreadable(&pins_name, cause).and("pin the parties with --parties FILE");
        Refusal("no verified posture", error)
    })?;
    let (principal, trust) = (word(&signer.principal), trust(&signer, keys_digest));
    Ok(format!(
        "{} attested_by={principal} pins={} {trust}",
        line(posture.name()),
        word(&pins_name)
    ))
}

fn attach(
    file: &Path,
    token_file: Option<&Path>,
    jwks: Option<&Path>,
    output: &Path,
) -> Result<String, Refusal> {
    let report = unattested(file)?;
    let bytes = match token_file {
        Some(path) => read_file(path, MAX_ENTRY)?,
        None => std::env::var_os(TOKEN_VARIABLE)
            .ok_or_else(|| Error::usage(format!("attest needs --token-file or {TOKEN_VARIABLE}")))?
            .into_encoded_bytes(),
    };
    let source = token_file.unwrap_or(Path::new(TOKEN_VARIABLE));
    let refuse = |cause| invalid(Error::unreadable(source.display(), cause));
    let text = str::from_utf8(&bytes).map_err(|_| refuse("the token is not UTF-8"))?;
    let token = text.strip_prefix('\u{feff}').unwrap_or(text).trim_matches(is_space);
    if token.is_empty() {
        return Err(refuse("the token is blank"));
    }

    let (signer, keys_digest) = signer(token, source, &report, jwks, Occasion::Attesting)?;
    let (principal, trust) = (word(&signer.principal), trust(&signer, keys_digest));
    let summary = format!("attested_by={principal} digest={} {trust}\n{NOTICE}", report.digest());
    let attested = Saved { report, token: Some(token.into()) }.to_json().pretty();
    write_file(output, |out| out.write_all(attested.as_bytes()))?;
    Ok(summary)
}

fn unattested(file: &Path) -> Result<Report, Refusal> {
    match load(file, MAX_ENTRY, Saved::read)?.0 {
        Saved { report, token: None } => Ok(report),
        _ => Err(invalid(Error::unreadable(file.display(), "the report is already attested"))),
    }
}

/// Who signed the token that came from `source`, and the digest of the key set that says so.
fn signer(
    token: &str,
    source: &Path,
    report: &Report,
    jwks: Option<&Path>,
    occasion: Occasion,
) -> Result<(Signer, Digest), Refusal> {
    let jwks = jwks.ok_or_else(|| {
        Error::usage("a token needs --jwks FILE: its issuer's key set, which you download yourself")
    })?;
    let (keys, keys_digest) = load(jwks, MAX_KEY_SET, KeySet::read)?;
    let signer = check_token(token, report, &keys, occasion, time::now())
        .map_err(|cause| invalid(Error::unreadable(source.display(), format!("token: {cause}"))))?;
    Ok((signer, keys_digest))
}

/// What `read` makes of a JSON file, and the digest of the bytes that it was made from.
fn load<T>(
    path: &Path,
    limit: usize,
    read: fn(Value) -> Result<T, String>,
) -> Result<(T, Digest), Refusal> {
    let bytes = read_file(path, limit)?;
    let document = parse_file(path, &bytes).map_err(invalid)?;
    let refuse = |cause| invalid(Error::unreadable(path.display(), cause));
    Ok((read(document.root()).map_err(refuse)?, sha256(&bytes)))
}

/// A key set does not say whose it is, so the reader gets what they need to confirm it.
fn trust(signer: &Signer, keys_digest: Digest) -> String {
    let (issuer, address, kid) = (signer.issuer, signer.keys_address, word(&signer.kid));
    format!("issuer={issuer} issuer_keys={address} kid={kid} jwks_sha256={keys_digest}")
}

/// Text from outside, in a form that a script cannot take for another `name=value`.
fn word(text: &str) -> String {
    printable(text).replace('=', "\\u{3d}")
}
