//! The envelope that holds a report together with a token.

use super::report::{self, Report};
use super::shape::{let_exactly, named};
use crate::json::{Json, Value};
use crate::member::let_members;

const SCHEMA: &str = "cage-conformance-attested-report/1";

/// A constant of the format, quoted from the reference verifier.
pub const NOTICE: &str = "This attestation proves who signed the report and nothing more. \
    It grants no verification posture: each relying party derives one by running \
    'cage-conformance verify-report' with its own party pins, \
    and a signer those pins do not recognize earns none.";

/// A report as a file holds it: bare, or attested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub report: Report,
    /// Reading does not check it: `check_token` does.
    pub token: Option<String>,
}

impl Envelope {
    /// Refuses anything but a well-formed report or attested report.
    pub fn read(document: Value) -> Result<Self, String> {
        let_members!(document => schema_version);
        if schema_version.one_of(&[report::SCHEMA, SCHEMA], |schema| schema)? != SCHEMA {
            return Ok(Self { report: Report::read(document)?, token: None });
        }
        let_exactly!(named("the attested report", document) =>
            schema_version, notice, report, attestation);
        schema_version.exactly(SCHEMA)?;
        notice.must_be("the format's fixed text", |text| text.as_str().filter(|&t| t == NOTICE))?;
        let_exactly!(attestation => oidc_token);
        Ok(Self { report: Report::read_member(report)?, token: Some(oidc_token.string()?.into()) })
    }

    pub fn to_json(&self) -> Json {
        let Some(token) = self.token.as_deref() else { return self.report.to_json() };
        Json::object([
            ("schema_version", SCHEMA.into()),
            ("notice", NOTICE.into()),
            ("report", self.report.to_json()),
            ("attestation", Json::object([("oidc_token", token.into())])),
        ])
    }
}
