//! The result as JSON: the object that every command's `--format json` prints.

use std::io;

use crate::json::{Json, Pretty};
use crate::verdict::{Error, Reason, Verdict};

/// The version of the result's format.
pub const SCHEMA: &str = "sealcheck-result/1";

/// Members of an object, in order.
pub type Fields = Vec<(&'static str, Json)>;

/// Writes a result whose `developer_fields` are the three common ones, then `fields`.
pub fn write_result(out: &mut dyn io::Write, verdict: &Verdict, fields: &Fields) -> io::Result<()> {
    write_long_result(out, verdict, fields, |_| Ok(()))
}

/// As [`write_result`], with `more` to add developer fields that are too long to build.
fn write_long_result(
    out: &mut dyn io::Write,
    verdict: &Verdict,
    fields: &Fields,
    more: impl FnOnce(&mut Pretty) -> io::Result<()>,
) -> io::Result<()> {
    let mut json = Pretty::new(out);
    json.open_object(None);
    json.value(Some("status"), &verdict.status().name().into());
    json.value(Some("agent_message"), &agent_message(verdict.reason()).into());
    json.open_object(Some("developer_fields"));
    json.value(Some("schema"), &SCHEMA.into());
    json.value(Some("is_valid"), &verdict.is_verified().into());
    json.value(Some("constraint_id"), &verdict.reason().constraint_id().into());
    fields.iter().for_each(|(name, value)| json.value(Some(name), value));
    more(&mut json)?;
    json.close()?;
    json.value(Some("proof_ref"), &verdict.proof_ref().into());
    json.value(Some("is_authoritative"), &verdict.is_verified().into());
    json.close()
}

pub fn write_blocked(out: &mut dyn io::Write, error: &Error) -> io::Result<()> {
    let fields = vec![("findings", Json::Array(Vec::new())), ("error", error.to_string().into())];
    write_result(out, &error.verdict(), &fields)
}

/// Safe to show to the agent under audit: it names no rule and quotes no input.
fn agent_message(reason: Reason) -> &'static str {
    match reason {
        Reason::Conforms => "The log conforms.",
        Reason::Violated => "The log does not conform. Do not rely on it; pass it to a reviewer.",
        Reason::Undecided => "The log is too incomplete to judge. Pass it to a reviewer.",
        Reason::Empty => "There was nothing to check. Do not rely on this log.",
        Reason::EarlierFindings => "An earlier period did not pass. Pass the log to a reviewer.",
        Reason::Unreadable => "The check could not be completed. Nothing is claimed.",
        Reason::ModelHolds => "The model passed every check.",
        Reason::ModelViolated => "The model failed a check. Pass the result to a reviewer.",
        Reason::ModelLimit => "The search did not finish. Nothing is proved.",
        Reason::Reproduced => "The saved record was reproduced, and what it covers passes.",
        Reason::Differs => "The saved record was not reproduced. Do not rely on it.",
        Reason::Usage => "The request was not understood. Nothing is claimed.",
    }
}
