//! A conformance report as a caller holds it: opened, checked, attested and written.

use std::io::{self, Write};
use std::path::Path;

use super::envelope::{Envelope, NOTICE};
use super::keys::{KeySet, MAX_KEY_SET};
use super::pins::Pins;
use super::report::{Posture, Report};
use super::time::now;
use super::token::{Occasion, Signer, bare_token, check_token};
use crate::crypto::sha256;
use crate::input::{MAX_ENTRY, parse_file, read_file};
use crate::json::Value;
use crate::verdict::{Error, ErrorKind};

/// A well-formed conformance report, bare or attested. Only [`replay`](crate::replay()) shows
/// that it is true.
#[derive(Clone, Debug)]
pub struct ConformanceReport {
    /// The name by which errors call it.
    name: String,
    envelope: Envelope,
}

impl ConformanceReport {
    /// The fixed text that an attested report carries.
    pub const NOTICE: &str = NOTICE;

    pub(crate) fn new(report: Report) -> Self {
        Self { name: "the report".into(), envelope: Envelope { report, token: None } }
    }

    /// Reads a file. `-` is standard input.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not well formed.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let envelope = load(path, MAX_ENTRY, |document, _| Envelope::read(document))?;
        Ok(Self { name: path.display().to_string(), envelope })
    }

    /// `trace`, `stream` or `endpoint`.
    pub fn mode(&self) -> &'static str {
        self.envelope.report.mode.name()
    }

    /// Whether it has assertions, and says that all passed.
    pub fn is_conformant(&self) -> bool {
        self.envelope.report.is_conformant()
    }

    /// `sha256:` and the SHA-256 of the bare report in RFC 8785 form.
    pub fn digest(&self) -> String {
        self.envelope.report.digest()
    }

    /// The posture that it has on its own word.
    pub fn declared_posture(&self) -> Posture {
        self.envelope.report.posture()
    }

    /// Whether it has a token. [`Self::signer`] checks that token.
    pub fn is_attested(&self) -> bool {
        self.envelope.token.is_some()
    }

    /// The audience to ask for, in a token that attests this report.
    ///
    /// # Errors
    ///
    /// If it is already attested.
    pub fn audience(&self) -> Result<String, Error> {
        Ok(self.bare()?.audience())
    }

    /// Who attested it, according to the key set in the file `jwks`.
    ///
    /// # Errors
    ///
    /// If it is not attested, or the key set or the token is refused.
    pub fn signer(&self, jwks: &Path) -> Result<Signer, Error> {
        let token = self.envelope.token.as_deref();
        let token = token.ok_or_else(|| invalid(&self.name, "the report is not attested"))?;
        self.check(&self.name, token, jwks, Occasion::Verifying)
    }

    /// The posture that `signer` earns under the pins in the file `parties`, or the default ones.
    ///
    /// # Errors
    ///
    /// If the pins are refused, or leave open who the signer is.
    pub fn attested_posture(
        &self,
        signer: &Signer,
        parties: Option<&Path>,
    ) -> Result<Posture, Error> {
        let pins = parties.map(|path| load(path, MAX_ENTRY, |document, _| Pins::read(document)));
        let pins = pins.transpose()?.unwrap_or_default();
        pins.posture(self.envelope.report.contract_profile, &signer.principal).map_err(|cause| {
            let error = match parties {
                Some(path) => Error::unreadable(path.display(), cause),
                None => Error::usage(format!("package-defaults: {cause}")),
            };
            error.of_kind(ErrorKind::NoPosture).and("pin the parties with --parties FILE")
        })
    }

    /// Checks a token, or GitHub's whole reply, and attaches it. Errors call it by `name`.
    ///
    /// # Errors
    ///
    /// If the report is already attested, or the key set or the token is refused.
    pub fn attest(&mut self, name: &str, token: &[u8], jwks: &Path) -> Result<Signer, Error> {
        self.bare()?;
        let token = bare_token(token).map_err(|cause| invalid(name, cause))?;
        let signer = self.check(name, &token, jwks, Occasion::Attesting)?;
        self.envelope.token = Some(token);
        Ok(signer)
    }

    /// As [`Self::attest`], with the token in a file. `-` is standard input.
    ///
    /// # Errors
    ///
    /// Also if the file cannot be read.
    pub fn attest_from(&mut self, token_file: &Path, jwks: &Path) -> Result<Signer, Error> {
        self.attest(&token_file.display().to_string(), &read_file(token_file, MAX_ENTRY)?, jwks)
    }

    /// Writes it in the reference verifier's layout.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.envelope.to_json().pretty().as_bytes())
    }

    fn bare(&self) -> Result<&Report, Error> {
        match self.envelope.token {
            None => Ok(&self.envelope.report),
            Some(_) => Err(invalid(&self.name, "the report is already attested")),
        }
    }

    fn check(
        &self,
        name: &str,
        token: &str,
        jwks: &Path,
        occasion: Occasion,
    ) -> Result<Signer, Error> {
        let keys =
            load(jwks, MAX_KEY_SET, |document, bytes| KeySet::read(document, sha256(bytes)))?;
        check_token(token, &self.envelope.report, &keys, occasion, now())
            .map_err(|cause| invalid(name, format!("token: {cause}")))
    }
}

/// What `read` makes of the document in a file, and of the file's bytes.
fn load<T>(
    path: &Path,
    limit: usize,
    read: impl FnOnce(Value, &[u8]) -> Result<T, String>,
) -> Result<T, Error> {
    let bytes = read_file(path, limit)?;
    let document =
        parse_file(path, &bytes).map_err(|error| error.of_kind(ErrorKind::InvalidReport))?;
    read(document.root(), &bytes).map_err(|cause| invalid(&path.display().to_string(), cause))
}

fn invalid(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::unreadable(name, cause).of_kind(ErrorKind::InvalidReport)
}
