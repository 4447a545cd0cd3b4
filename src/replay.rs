//! A saved record against a new run (SPEC.md, "Replay").

use std::path::Path;

use crate::crypto::{Digest, sha256};
use crate::input::{Input, parse_file, read_file};
use crate::json::{Document, Json, Kind, MAX_LENGTH, Value, quoted};
use crate::prove::{Proof, ProveOptions, prove};
use crate::report::conformance::{self, Report, Saved};
use crate::report::{json, prove as proof_view};
use crate::rule::Mode;
use crate::stream::Expectations;
use crate::verdict::{Error, RULESET, Reason, Verdict};
use crate::verify::{Audit, Options, verify};

/// Members of a result that say nothing of the evidence: wording, and the names of files.
/// `proof_ref` and `ruleset` are judged apart.
const NOT_COMPARED: [&str; 10] = [
    "agent_message",
    "proof_ref",
    "developer_fields.evidence.ruleset",
    "developer_fields.inputs[].name",
    "developer_fields.findings[].file",
    "developer_fields.findings[].message",
    "developer_fields.findings[].related.file",
    "developer_fields.runs[].counterexamples.*.initial",
    "developer_fields.runs[].counterexamples.*.steps",
    "developer_fields.runs[].counterexamples.*.cycle",
];

pub struct Replay {
    pub verdict: Verdict,
    pub evidence: Json,
    /// Each thing that the record says and the new run does not. None if it told the truth.
    pub differences: Vec<String>,
    /// That of the record, if it is not today's.
    pub other_ruleset: Option<u64>,
    pub run: Rerun,
}

pub enum Rerun {
    Audit(Box<Audit>),
    Proof(Proof),
}

pub fn replay(path: &Path, inputs: Vec<Input>, options: Options) -> Result<Replay, Error> {
    // A result that lists all its findings has no bound on its length, and must still open.
    let bytes = read_file(path, MAX_LENGTH)?;
    let document = parse_file(path, &bytes)?;
    let refuse = |cause: &str| Error::unreadable(path.display(), cause);
    let (record, mut differences) = (document.root(), Vec::new());
    let Some(fields) = record.get("developer_fields") else {
        let neither = |cause| refuse(&format!("neither a JSON result nor a valid report: {cause}"));
        let report = Saved::read(record).map_err(neither)?.report;
        let mode = Mode::from_name(report.mode.name())
            .ok_or_else(|| refuse("a live probe cannot be replayed"))?;
        let audit = verify(inputs, &Options { mode: options.mode.or(Some(mode)), ..options })?;
        compare_report(&report, &audit, &mut differences);
        return Ok(conclude(sha256(&bytes), Rerun::Audit(audit.into()), differences, None));
    };
    if !fields.get("schema").is_some_and(|schema| schema.is(json::SCHEMA)) {
        return Err(refuse(&format!("the result's schema is not {}", json::SCHEMA)));
    }
    let evidence = fields
        .get("evidence")
        .ok_or_else(|| refuse("the result claims nothing: it has no evidence"))?;
    let run = match evidence.get("claim").and_then(Value::as_str).unwrap_or("") {
        "model" if inputs.is_empty() && !options.is_given() => {
            let mut saved = ProveOptions::from_evidence(evidence)?;
            saved.threads = options.threads;
            Rerun::Proof(prove(&saved)?)
        }
        "model" => {
            return Err(Error::usage(
                "a result of prove is replayed with no files and none of verify's flags",
            ));
        }
        claim => {
            let options = Mode::from_name(claim).and_then(|mode| as_saved(options, mode, fields));
            let options = options
                .ok_or_else(|| refuse("its evidence is not that of a verify or prove run"))?;
            Rerun::Audit(verify(inputs, &options)?.into())
        }
    };
    compare_result(record, evidence, &run, &mut differences)?;
    let ruleset = evidence
        .get("ruleset")
        .and_then(Value::as_whole)
        .ok_or_else(|| refuse("its evidence has no ruleset"))?;
    Ok(conclude(sha256(&bytes), run, differences, (ruleset != RULESET).then_some(ruleset)))
}

/// `options`, with what a saved result may add: its mode, its demands and the length of its list.
/// Keys, a checkpoint, a declared start and accepted findings are never taken from it.
fn as_saved(options: Options, mode: Mode, fields: Value) -> Option<Options> {
    // An archive is a stream in a folder, and the input shows which of the two it is.
    let mode = if mode == Mode::Trace { Mode::Trace } else { Mode::Stream };
    Some(Options {
        mode: options.mode.or(Some(mode)),
        expected: options.expected.or_saved(fields.get("evidence")?.get("options")?)?,
        max_findings: fields.get("findings")?.as_array()?.count(),
        ..options
    })
}

fn conclude(
    record: Digest,
    run: Rerun,
    differences: Vec<String>,
    other_ruleset: Option<u64>,
) -> Replay {
    let (own, evidence) = match &run {
        Rerun::Audit(audit) => (audit.verdict(), audit.evidence.clone()),
        Rerun::Proof(proof) => (proof.verdict(), proof.evidence.clone()),
    };
    let reason = match (differences.is_empty(), own.is_verified()) {
        (false, _) => Reason::Differs,
        (true, true) => Reason::Reproduced,
        (true, false) => own.reason(),
    };
    let evidence = Json::object([
        ("claim", "replay".into()),
        ("record", record.to_string().into()),
        ("run", evidence),
    ]);
    Replay { verdict: Verdict::new(reason, &evidence), evidence, differences, other_ruleset, run }
}

fn compare_result(
    record: Value,
    evidence: Value,
    run: &Rerun,
    out: &mut Vec<String>,
) -> Result<(), Error> {
    let mut text = Vec::new();
    let written = match run {
        Rerun::Audit(audit) => json::write_audit(&mut text, audit),
        Rerun::Proof(proof) => {
            json::write_result(&mut text, proof.verdict(), &proof_view::fields(proof))
        }
    };
    written.map_err(|error| Error::unreadable("the new result", error))?;
    let now =
        Document::from_file(&text).map_err(|error| Error::unreadable("the new result", error))?;
    compare("", "", Some(record), Some(now.root()), out);

    let is_verified = record.get("status").is_some_and(|status| status.is("VERIFIED"));
    let due = is_verified.then(|| format!("sha256:{}", sha256(evidence.canonical().as_bytes())));
    if record.get("proof_ref").map(Json::from) != Some(due.into()) {
        out.push("proof_ref: it does not follow from the record's own status and evidence".into());
    }
    Ok(())
}

/// Adds every difference below `path`. `pattern` is the path less its numbers and properties.
fn compare(
    path: &str,
    pattern: &str,
    saved: Option<Value>,
    now: Option<Value>,
    out: &mut Vec<String>,
) {
    // A demand that only the person replaying makes can add findings, and hide none.
    let is_added_demand = saved.is_none()
        && pattern
            .strip_prefix("developer_fields.evidence.options.")
            .is_some_and(|name| Expectations::NAMES.contains(&name));
    if NOT_COMPARED.contains(&pattern) || is_added_demand {
        return;
    }
    match (saved, now) {
        (Some(saved), Some(now)) if saved.kind() == Kind::Object && now.kind() == Kind::Object => {
            let only_saved = saved.members().filter(|(name, _)| now.get(name).is_none());
            for (name, _) in now.members().chain(only_saved) {
                let below = |path: &str, name| {
                    if path.is_empty() { String::from(name) } else { format!("{path}.{name}") }
                };
                let general = if pattern.ends_with(".counterexamples") { "*" } else { name };
                let (path, pattern) = (below(path, name), below(pattern, general));
                compare(&path, &pattern, saved.get(name), now.get(name), out);
            }
        }
        (Some(saved), Some(now)) if saved.kind() == Kind::Array && now.kind() == Kind::Array => {
            let [mut saved, mut now] =
                [saved, now].map(|array| array.as_array().into_iter().flatten());
            let pairs = std::iter::repeat_with(|| (saved.next(), now.next()));
            for (at, (saved, now)) in
                pairs.take_while(|(saved, now)| saved.or(*now).is_some()).enumerate()
            {
                compare(&format!("{path}[{at}]"), &format!("{pattern}[]"), saved, now, out);
            }
        }
        _ if saved.map(Json::from) == now.map(Json::from) => {}
        _ => {
            let [saved, now] =
                [saved, now].map(|value| value.map_or("nothing".into(), Value::describe));
            out.push(differs(path.trim_start_matches("developer_fields."), saved, now));
        }
    }
}

/// A report's titles and details are free text, and older ones have fewer assertions.
fn compare_report(report: &Report, audit: &Audit, out: &mut Vec<String>) {
    let mut compare = |what: &str, saved: String, now: String| {
        out.extend((saved != now).then(|| differs(what, saved, now)))
    };
    let digests = |digests: Vec<String>| digests.join(" ");
    compare("mode", report.mode.name().into(), conformance::Mode::of_audit(audit).name().into());
    compare(
        "inputs",
        digests(report.inputs.iter().map(|input| input.sha256.to_string()).collect()),
        digests(audit.inputs().iter().map(|input| input.sha256.to_string()).collect()),
    );
    compare("checked", report.checked.to_string(), audit.checked().to_string());
    compare(
        "conformant",
        report.is_conformant().to_string(),
        audit.verdict().is_verified().to_string(),
    );
    let assertions = conformance::assertions(audit);
    let outcome = |passed| String::from(if passed { "passed" } else { "failed" });
    for saved in &report.assertions {
        let now = assertions.iter().find(|now| now.id == saved.id);
        let now = now.map_or("no such check".into(), |now| outcome(now.passed));
        compare(&format!("assertion {}", quoted(&saved.id)), outcome(saved.passed), now);
    }
}

fn differs(what: &str, saved: String, now: String) -> String {
    format!("{what}: the record has {saved}, the new run has {now}")
}
