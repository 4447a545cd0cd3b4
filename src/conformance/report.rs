//! What a report says, what follows from that, and how it is written.

use super::identity::{Identity, not_blank};
use super::shape::require;
use super::time::{format_utc, parse_utc};
use crate::crypto::{Digest, sha256};
use crate::json::{Json, quoted};
use crate::terms::is_space;

pub(super) const SCHEMA: &str = "cage-conformance-report/1";
pub(super) const PROVENANCE_SCHEMA: &str = "cage-conformance-provenance/1";

/// All that a report is free to say. Its posture and summary are derived, so they are not here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub mode: ReportMode,
    pub inputs: Vec<ReportInput>,
    pub checked: u64,
    pub identity: Identity,
    pub contract_profile: &'static str,
    /// The field `cage_conformance_version`, which is free text.
    pub tool: String,
    /// As it was written, since the digest covers the spelling.
    pub timestamp: String,
    pub assertions: Vec<Assertion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportMode {
    Trace,
    Stream,
    /// The reference verifier's live probe. We read such reports and never make one.
    Endpoint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportInput {
    /// The file's base name, or `<stdin>`.
    pub name: String,
    pub sha256: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion {
    pub id: String,
    pub title: String,
    pub passed: bool,
    pub detail: String,
}

/// How far the one who ran the check stands from the one whose work it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posture {
    /// The author ran it.
    AuthorSelfTest,
    /// Someone else says that they ran it, and nothing confirms that.
    UnverifiedLocal,
    /// The pinned counterparty attested it.
    CounterpartyVerified,
    /// Someone attested it whom the pins name as neither party.
    IndependentPartyVerified,
}

impl Report {
    /// A report of our own, made at `time` in seconds since 1970. One that we would not read
    /// back is refused.
    pub fn new(
        mode: ReportMode,
        inputs: Vec<ReportInput>,
        checked: u64,
        identity: Identity,
        assertions: Vec<Assertion>,
        time: i64,
    ) -> Result<Self, String> {
        let contract_profile = mode.profiles()[0];
        let (tool, timestamp) = (format!("sealcheck {}", crate::VERSION), format_utc(time));
        Self { mode, inputs, checked, identity, contract_profile, tool, timestamp, assertions }
            .validated()
    }

    /// The rules that the types do not already hold.
    pub(super) fn validated(self) -> Result<Self, String> {
        require(!self.inputs.is_empty(), || "inputs must not be empty".into())?;
        self.inputs.iter().try_for_each(|input| not_blank("an input's name", &input.name))?;
        self.identity.check()?;
        not_blank("cage_conformance_version", &self.tool)?;
        self.time()?;
        let passes_on_nothing = self.is_conformant() && self.checked == 0;
        require(!passes_on_nothing || self.mode == ReportMode::Endpoint, || {
            "the report is conformant although checked is 0, which no run produces".into()
        })?;
        Ok(self)
    }

    /// The timestamp in seconds since 1970, rounded up.
    pub(super) fn time(&self) -> Result<i64, String> {
        parse_utc(self.timestamp.trim_matches(is_space)).ok_or_else(|| {
            let (example, found) = ("2025-01-06T10:00:00+00:00", quoted(&self.timestamp));
            format!("timestamp_utc must be a real time in UTC like {example}, found {found}")
        })
    }

    pub fn is_conformant(&self) -> bool {
        !self.assertions.is_empty() && self.assertions.iter().all(|assertion| assertion.passed)
    }

    /// The numbers of all, of passed and of failed assertions.
    pub(super) fn counts(&self) -> [usize; 3] {
        let passed = self.assertions.iter().filter(|assertion| assertion.passed).count();
        [self.assertions.len(), passed, self.assertions.len() - passed]
    }

    /// The posture that a report has on its own word. Only pins can give the other two.
    pub fn posture(&self) -> Posture {
        match self.identity.is_run_by_author() {
            true => Posture::AuthorSelfTest,
            false => Posture::UnverifiedLocal,
        }
    }

    /// `sha256:` and the SHA-256 of the RFC 8785 form.
    pub fn digest(&self) -> String {
        format!("sha256:{}", sha256(self.to_json().canonical().as_bytes()))
    }

    /// The `aud` of a token that attests this report and no other.
    pub fn audience(&self) -> String {
        format!("cage-conformance:{}", self.digest())
    }

    /// In the reference verifier's order; [`Json::pretty`] gives its layout.
    pub fn to_json(&self) -> Json {
        let inputs = self.inputs.iter().map(|input| {
            Json::object([("name", text(&input.name)), ("sha256", input.sha256.to_string().into())])
        });
        let [total, passed, failed] = self.counts();
        let summary = Json::object([
            ("total_assertions", total.into()),
            ("passed_assertions", passed.into()),
            ("failed_assertions", failed.into()),
            ("conformant", self.is_conformant().into()),
        ]);
        let assertions = self.assertions.iter().map(|assertion| {
            Json::object([
                ("assertion_id", text(&assertion.id)),
                ("title", text(&assertion.title)),
                ("passed", assertion.passed.into()),
                ("detail", text(&assertion.detail)),
            ])
        });
        Json::object([
            ("schema_version", text(SCHEMA)),
            ("mode", text(self.mode.name())),
            ("inputs", Json::array(inputs)),
            ("checked", self.checked.into()),
            ("provenance", self.provenance()),
            ("summary", summary),
            ("assertions", Json::array(assertions)),
        ])
    }

    fn provenance(&self) -> Json {
        let identity = &self.identity;
        let adapter_under_test = Json::object([
            ("provider_id", text(&identity.provider_id)),
            ("adapter_author_org", text(&identity.adapter_author_org)),
            ("counterparty_org", text(&identity.counterparty_org)),
            ("adapter_version", text(&identity.adapter_version)),
            ("adapter_commit", text(&identity.adapter_commit)),
            ("contract_profile", text(self.contract_profile)),
        ]);
        let runner = Json::object([
            ("runner_org", text(&identity.runner_org)),
            ("runner_identity", text(&identity.runner_identity)),
            ("cage_conformance_version", text(&self.tool)),
            ("timestamp_utc", text(&self.timestamp)),
        ]);
        Json::object([
            ("schema_version", text(PROVENANCE_SCHEMA)),
            ("adapter_under_test", adapter_under_test),
            ("runner", runner),
            ("verification_posture", text(self.posture().name())),
            ("independent_of_author", false.into()),
            ("third_party_independent", false.into()),
        ])
    }
}

fn text(text: &str) -> Json {
    text.into()
}

impl ReportMode {
    pub(super) const ALL: [Self; 3] = [Self::Trace, Self::Stream, Self::Endpoint];

    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Stream => "stream",
            Self::Endpoint => "endpoint",
        }
    }

    /// The values of `contract_profile` that go with this mode.
    pub(super) fn profiles(self) -> &'static [&'static str] {
        match self {
            Self::Trace => &["trace-v1"],
            Self::Stream => &["stream-v1"],
            Self::Endpoint => &["substrate-v1", "provider-01-v0.2", "flowsignal-v0.2"],
        }
    }
}

impl Posture {
    /// Such as `AUTHOR_SELF_TEST`.
    pub fn name(self) -> &'static str {
        match self {
            Self::AuthorSelfTest => "AUTHOR_SELF_TEST",
            Self::UnverifiedLocal => "UNVERIFIED_LOCAL",
            Self::CounterpartyVerified => "COUNTERPARTY_VERIFIED",
            Self::IndependentPartyVerified => "INDEPENDENT_PARTY_VERIFIED",
        }
    }
}
