//! Reading a report. Every field is either kept or compared with what the kept ones imply, so
//! writing the result gives the same JSON value, and the same digest.

use super::identity::Identity;
use super::report::{Assertion, PROVENANCE_SCHEMA, Report, ReportInput, ReportMode, SCHEMA};
use super::shape::{elements, let_exactly, must_hold, named};
use crate::json::{Json, MAX_WHOLE, Value};
use crate::member::{Member, Misfit};

impl Report {
    /// Refuses anything but a well-formed report with no attestation around it.
    pub fn read(document: Value) -> Result<Self, String> {
        Self::read_member(named("the report", document))
    }

    pub(super) fn read_member(member: Member) -> Result<Self, String> {
        let_exactly!(member =>
            schema_version, mode, inputs, checked, provenance, summary, assertions);
        schema_version.exactly(SCHEMA)?;
        let_exactly!(provenance => schema_version, adapter_under_test, runner,
            verification_posture, independent_of_author, third_party_independent);
        schema_version.exactly(PROVENANCE_SCHEMA)?;
        let_exactly!(adapter_under_test => provider_id, adapter_author_org, counterparty_org,
            adapter_version, adapter_commit, contract_profile);
        let_exactly!(runner =>
            runner_org, runner_identity, cage_conformance_version, timestamp_utc);
        let_exactly!(summary => total_assertions, passed_assertions, failed_assertions, conformant);

        let mode = mode.one_of(&ReportMode::ALL, ReportMode::name)?;
        let report = Self {
            mode,
            inputs: elements(inputs, input)?,
            checked: count(checked)?,
            identity: Identity {
                provider_id: provider_id.string()?.into(),
                adapter_author_org: adapter_author_org.string()?.into(),
                counterparty_org: counterparty_org.string()?.into(),
                adapter_version: adapter_version.string()?.into(),
                adapter_commit: adapter_commit.string()?.into(),
                runner_org: runner_org.string()?.into(),
                runner_identity: runner_identity.string()?.into(),
            },
            contract_profile: contract_profile.one_of(mode.profiles(), |profile| profile)?,
            tool: cage_conformance_version.string()?.into(),
            timestamp: timestamp_utc.string()?.into(),
            assertions: elements(assertions, assertion)?,
        }
        .validated()?;

        verification_posture.exactly(report.posture().name())?;
        derived(independent_of_author, false.into())?;
        derived(third_party_independent, false.into())?;
        let stated_counts = [total_assertions, passed_assertions, failed_assertions];
        for (stated, counted) in stated_counts.into_iter().zip(report.counts()) {
            count(stated)?;
            derived(stated, counted.into())?;
        }
        derived(conformant, report.is_conformant().into())?;
        Ok(report)
    }
}

fn input(element: Member) -> Result<ReportInput, String> {
    let_exactly!(element => name, sha256);
    Ok(ReportInput { name: name.string()?.into(), sha256: sha256.digest()? })
}

fn assertion(element: Member) -> Result<Assertion, String> {
    let_exactly!(element => assertion_id, title, passed, detail);
    Ok(Assertion {
        id: assertion_id.string()?.into(),
        title: title.string()?.into(),
        passed: passed.boolean()?,
        detail: detail.string()?.into(),
    })
}

fn count(member: Member) -> Result<u64, Misfit> {
    member.must_be("an integer from 0 to 2^53 - 1 with no fraction or exponent", |value| {
        u64::try_from(value.as_integer()?).ok().filter(|&count| count <= MAX_WHOLE)
    })
}

/// Refuses a member that does not have the one value that the rest of the report allows.
fn derived(member: Member, expected: Json) -> Result<(), String> {
    must_hold(member, &expected.compact(), |value| Json::from(value) == expected)
}
