//! The commands `verify-report`, `audience` and `attest`.

use std::path::{Path, PathBuf};

use super::args::Args;
use super::guard::refuse_overwrite;
use super::output::{Outputs, complain, print};
use crate::{ConformanceReport, Error, Signer, printable};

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
  --token-file FILE  The token, or GitHub's whole reply; without it, the variable
                     CAGE_CONFORMANCE_OIDC_TOKEN

Example:
  sealcheck attest report.json --token-file token.jwt --jwks github-jwks.json --output attested.json
";

const TOKEN_VARIABLE: &str = "CAGE_CONFORMANCE_OIDC_TOKEN";

pub fn verify_report(args: &mut Args) -> Result<u8, Error> {
    let (jwks, parties) = (args.path("--jwks")?, args.path("--parties")?);
    let report = ConformanceReport::open(&report_file(args, "verify-report")?)?;
    let (mode, digest) = (report.mode(), report.digest());
    let conformant = if report.is_conformant() { "True" } else { "False" };
    let line = |posture| {
        format!(
            "well formed: mode={mode} conformant={conformant} posture={posture} digest={digest}"
        )
    };
    if !report.is_attested() {
        if jwks.or(parties).is_some() {
            complain("note", "the report is not attested, so no keys or pins were used");
        }
        return say(&line(report.declared_posture().name()));
    }
    let signer = report.signer(key_set(jwks.as_deref())?)?;
    let posture = report.attested_posture(&signer, parties.as_deref())?;
    let pins = parties.as_deref().and_then(Path::file_name);
    let pins = word(&pins.map_or("package-defaults".into(), |name| name.to_string_lossy()));
    let (principal, trust) = (word(&signer.principal), trust(&signer));
    say(&format!("{} attested_by={principal} pins={pins} {trust}", line(posture.name())))
}

pub fn audience(args: &mut Args) -> Result<u8, Error> {
    say(&ConformanceReport::open(&report_file(args, "audience")?)?.audience()?)
}

pub fn attest(args: &mut Args) -> Result<u8, Error> {
    let (jwks, token_file) = (args.path("--jwks")?, args.path("--token-file")?);
    let output =
        args.path("--output")?.ok_or_else(|| Error::usage("attest needs --output FILE"))?;
    let file = report_file(args, "attest")?;
    let (jwks, token_file) = (jwks.as_deref(), token_file.as_deref());
    let inputs = Vec::from_iter([Some(&*file), jwks, token_file].into_iter().flatten());
    refuse_overwrite(&[("--output", &output)], &inputs)?;

    let mut outputs = Outputs::new([&*output]);
    let outcome = attach(&file, token_file, jwks).and_then(|(report, signer)| {
        outputs.write(&output, |out| report.write(out))?;
        let (principal, digest, trust) = (word(&signer.principal), report.digest(), trust(&signer));
        say(&format!(
            "attested_by={principal} digest={digest} {trust}\n{}",
            ConformanceReport::NOTICE
        ))
    });
    outcome.map_err(|error| outputs.account(error))
}

fn attach(
    file: &Path,
    token_file: Option<&Path>,
    jwks: Option<&Path>,
) -> Result<(ConformanceReport, Signer), Error> {
    let mut report = ConformanceReport::open(file)?;
    let signer = match (token_file, std::env::var_os(TOKEN_VARIABLE)) {
        (Some(path), _) => report.attest_from(path, key_set(jwks)?)?,
        (None, Some(token)) => {
            report.attest(TOKEN_VARIABLE, token.as_encoded_bytes(), key_set(jwks)?)?
        }
        (None, None) => {
            return Err(Error::usage(format!("attest needs --token-file or {TOKEN_VARIABLE}")));
        }
    };
    Ok((report, signer))
}

/// The one operand, once the command has taken its flags.
fn report_file(args: &mut Args, command: &str) -> Result<PathBuf, Error> {
    let file = args.operand();
    args.finish(command)?;
    file.map(PathBuf::from).ok_or_else(|| Error::usage(format!("{command} needs a report file")))
}

fn key_set(jwks: Option<&Path>) -> Result<&Path, Error> {
    jwks.ok_or_else(|| {
        Error::usage("a token needs --jwks FILE: its issuer's key set, which you download yourself")
    })
}

fn say(text: &str) -> Result<u8, Error> {
    print(|out| writeln!(out, "{text}")).map(|()| 0)
}

/// A key set does not say whose it is, so the reader gets what they need to confirm it.
fn trust(signer: &Signer) -> String {
    let (issuer, address, kid) = (signer.issuer, signer.keys_address, word(&signer.kid));
    format!("issuer={issuer} issuer_keys={address} kid={kid} jwks_sha256={}", signer.keys_digest)
}

/// Text from outside, in a form that a script cannot take for another `name=value`.
fn word(text: &str) -> String {
    printable(text).replace('=', "\\u{3d}")
}
