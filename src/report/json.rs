//! The result as JSON: the object that every command's `--format json` prints.

use std::io;

use super::json_overview::{self, cause, clause, time};
use super::summary::not_checked;
use crate::json::{Json, ObjectText, Pretty};
use crate::models::governance::Results;
use crate::models::governance::{self, Phase, Profile};
use crate::report::finding::{Finding, Location};
use crate::rule::Mode;
use crate::verdict::{Error, Reason, Verdict};
use crate::verify::coverage::Tally;
use crate::verify::{Audit, ChainCoverage};

/// The version of the result's format.
pub const SCHEMA: &str = "sealcheck-result/2";

/// Members of an object, in order.
pub type Fields = Vec<(&'static str, Json)>;

/// Takes the text of a finding, while the result's list of findings is open.
pub type TakeFinding<'a> = &'a mut dyn FnMut(&mut Pretty, &str) -> io::Result<()>;

/// Writes a result whose `developer_fields` are the three common ones, then `fields`.
pub fn write_result(out: &mut dyn io::Write, verdict: &Verdict, fields: &Fields) -> io::Result<()> {
    write_long_result(out, verdict, fields, |_| Ok(()))
}

/// As [`write_result`], with `more` to add developer fields that are too long to build.
pub fn write_long_result(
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

pub fn write_audit(out: &mut dyn io::Write, audit: &Audit) -> io::Result<()> {
    write_audit_with(out, audit, &mut |json, finding| json.element(finding))
}

/// As [`write_audit`], with `list` to say what becomes of each finding's text.
pub fn write_audit_with(
    out: &mut dyn io::Write,
    audit: &Audit,
    list: TakeFinding,
) -> io::Result<()> {
    let fields = vec![("evidence", audit.evidence.clone())];
    write_about_audit(out, audit, audit.verdict(), fields, list)
}

/// A result that has `fields`, and then all that `audit` found.
pub fn write_about_audit(
    out: &mut dyn io::Write,
    audit: &Audit,
    verdict: &Verdict,
    mut fields: Fields,
    list: TakeFinding,
) -> io::Result<()> {
    let inputs = audit.inputs().iter().map(|input| {
        let (name, sha256) = (input.name.as_str().into(), input.sha256.to_string().into());
        Json::object([("name", name), ("sha256", sha256), ("bytes", input.bytes.into())])
    });
    fields.extend([
        ("inputs", Json::array(inputs)),
        ("checked", audit.checked().into()),
        ("skipped", audit.skipped().into()),
        ("rules", Json::object(audit.rules().map(|(rule, count)| (rule.name(), count.into())))),
    ]);
    fields.extend(audit.earlier_findings().map(|earlier| ("earlier_findings", earlier.into())));
    fields.extend([
        ("incidents", audit.incidents().into()),
        ("causes", Json::array(audit.causes().iter().map(cause))),
        ("clauses", Json::array(audit.clauses().map(clause))),
    ]);
    write_long_result(out, verdict, &fields, |json| {
        json.open_array(Some("findings"));
        let depth = json.depth();
        audit.render_each(
            audit.findings.listed(),
            |finding, text| write_finding(text, depth, finding, audit.mode()),
            |text| list(json, text),
        )?;
        json.close()?;
        json.value(Some("coverage"), &coverage(audit));
        Ok(())
    })
}

/// Appends the object of a finding that stands at `depth`.
pub(super) fn write_finding(out: &mut String, depth: usize, finding: &Finding, mode: Mode) {
    ObjectText::write(out, depth, |json| {
        json.value("index", &finding.index.map_or((-1_i64).into(), Json::from));
        json.text("rule", Some(finding.rule.name()));
        json.value("clause", &finding.clause.to_string().into());
        json.value("undecided", &finding.undecided.into());
        json.value("incident", &finding.incident.into());
        json.value("time", &time(finding.time));
        json.text("trace_id", finding.trace_id().as_deref());
        json.text("action", finding.action().as_deref());
        json.text("seal", finding.seal().as_deref());
        json.text("debit", finding.debit().as_deref());
        json.value("amount", &finding.amount.into());
        write_location(json, finding.location);
        json.text("message", Some(finding.message));
        json.object("values", |json| {
            finding.fault.values().iter().for_each(|(name, value)| json.value(name, value));
        });
        if finding.related.is_some() {
            json.object("related", |json| {
                write_location(json, finding.related);
                if mode != Mode::Trace {
                    json.value("sequence", &finding.related_sequence.into());
                }
            });
        } else {
            json.value("related", &Json::Null);
        }
        if mode != Mode::Trace {
            json.text("chain_id", finding.chain_id);
            json.value("sequence", &finding.sequence.into());
        }
    });
}

fn write_location(json: &mut ObjectText, location: Option<Location>) {
    json.text("file", location.map(|location| location.file));
    json.value("line", &location.and_then(|location| location.line).into());
}

pub(super) fn coverage(audit: &Audit) -> Json {
    let (coverage, total) = (&audit.coverage, audit.coverage.total());
    let tally = |tally: &Tally| {
        Json::object(tally.counts().into_iter().map(|(name, count)| (name, count.into())))
    };
    let verdicts = governance::GatewayVerdict::ALL
        .map(|verdict| (verdict.name(), total.verdicts[verdict as usize].into()));
    let mut states = Vec::new();
    for (profile, phase) in
        Profile::ALL.iter().copied().flat_map(|profile| Phase::ALL.map(|phase| (profile, phase)))
    {
        let counts =
            Results::ALL.map(|results| (results, coverage.decisions_in(profile, phase, results)));
        states.extend(counts.into_iter().filter(|&(_, count)| count > 0).map(
            |(results, count)| {
                Json::object([
                    ("profile", profile.name().into()),
                    ("phase", phase.name().into()),
                    ("results", results.name().into()),
                    ("count", count.into()),
                ])
            },
        ));
    }
    let event_types = match audit.mode() {
        Mode::Trace => Json::object([(crate::evidence::EVENT_TYPE, audit.checked().into())]),
        Mode::Stream | Mode::Archive => tally(&coverage.event_types),
    };
    let mut members = vec![
        ("event_types", event_types),
        ("decisions", total.decisions().into()),
        ("executions", total.executions.into()),
        ("verdicts", Json::object(verdicts)),
        ("failing_tiers", tally(&coverage.failing_tiers)),
        ("states", Json::Array(states)),
        ("exempt_decisions", coverage.exempt_decisions.into()),
        ("undecided_findings", audit.findings.counts().undecided.into()),
        ("chains", Json::array(audit.chains().iter().map(chain))),
        ("not_checked", Json::array(not_checked(audit).into_iter().map(|(name, _)| name))),
    ];
    if audit.mode() != Mode::Trace {
        members.push(("repeated", coverage.repeated.into()));
        members.push(("context_records", coverage.context.into()));
        let (debits, seals) = (coverage.debits_in_flight.into(), coverage.seals_in_flight.into());
        members.push(("in_flight", Json::object([("debits", debits), ("seals", seals)])));
        members.push(("unjudged_records", coverage.unjudged_records.into()));
        members.push(("migrated_requests", coverage.migrated_requests.into()));
    }
    if audit.mode() == Mode::Archive {
        members.push(("batches", coverage.batches.into()));
        members.push(("context_batches", coverage.context_batches.into()));
        members.push(("witnesses", coverage.witnesses.into()));
        members.push(("litter", coverage.litter.into()));
        members.push(("batches_without_posture", coverage.batches_without_posture.into()));
        members.push(("deployment_postures", Json::array(coverage.postures.clone())));
    }
    members.extend(json_overview::coverage(audit));
    Json::object(members)
}

fn chain(chain: &ChainCoverage) -> Json {
    Json::object([
        ("chain_id", chain.chain_id.as_deref().into()),
        ("first_sequence", chain.first_sequence.into()),
        ("last_sequence", chain.last_sequence.into()),
        ("head_hash", chain.head_hash.map(|hash| hash.to_string()).into()),
        ("from_genesis", chain.is_from_genesis().into()),
        ("from_sequence", chain.from_sequence.into()),
        ("gaps", chain.gaps.into()),
        (
            "missing",
            Json::array(chain.missing.iter().map(|&(first, last)| Json::array([first, last]))),
        ),
        ("signatures_checked", chain.signatures_checked.into()),
        ("stream", chain.stream.as_deref().into()),
        ("successor", chain.successor.as_deref().into()),
        ("signing_keys", Json::array(chain.signing_keys.iter().map(ToString::to_string))),
        ("stated_key_ids", Json::array(chain.stated_key_ids.clone())),
        ("records", chain.records.into()),
        ("first_time", time(chain.first_time)),
        ("last_time", time(chain.last_time)),
        ("silent", chain.is_silent.into()),
    ])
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
