//! One run of `replay`: read the record, run its check again, compare, and conclude.

use std::io::{self, Write};

use super::differences::Differences;
use super::options::with_saved;
use super::record::SavedRecord;
use super::report::{compare_report, stated_options};
use super::result::{Edition, compare_result, parsed};
use crate::conformance::{Envelope, ReportMode};
use crate::input::Input;
use crate::json::{Document, Json, Value};
use crate::prove::{Proof, ProveOptions, prove};
use crate::rule::Mode;
use crate::verdict::{Error, RULESET, Reason, Verdict};
use crate::verify::{Audit, Options, Sampling, verify};

const FIRST_SCHEMA: &str = "sealcheck-result/1";

/// Today's list may have this many findings that the first edition's would not: see `FirstList`.
const LISTED_ONLY_TODAY: usize = 1000;

/// What [`replay`](crate::replay()) found.
#[derive(Debug)]
pub struct Replay {
    verdict: Verdict,
    pub(crate) evidence: Json,
    differences: Differences,
    other_ruleset: Option<u64>,
    run: Rerun,
}

/// The new run that a record was compared with.
#[derive(Debug)]
pub enum Rerun {
    /// Of `verify`.
    Audit(Box<Audit>),
    /// Of `prove`.
    Proof(Proof),
}

impl Replay {
    /// Verified only if the record is true and what it covers passes.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Whether the record is true. It may be a true record of a failure.
    pub fn is_reproduced(&self) -> bool {
        self.differences.count == 0
    }

    /// The first 100 things that the record says and the new run does not. They may quote either.
    pub fn differences(&self) -> &[String] {
        &self.differences.listed
    }

    /// How many differences there are in all.
    pub fn difference_count(&self) -> u64 {
        self.differences.count
    }

    /// The ruleset that the record was made under, if it is not today's.
    pub fn other_ruleset(&self) -> Option<u64> {
        self.other_ruleset
    }

    /// The new run.
    pub fn run(&self) -> &Rerun {
        &self.run
    }
}

/// Writes a run as today's JSON result, but hands over each finding's text in place of listing it.
/// How they look is not this module's business.
pub type WriteResult = fn(&Rerun, &mut dyn Write, &mut dyn FnMut(&str)) -> io::Result<()>;

/// `schema` is that of the results which `write` gives.
pub fn replay_with(
    record: Input,
    inputs: Vec<Input>,
    options: &Options,
    (schema, write): (&str, WriteResult),
) -> Result<Replay, Error> {
    let record = SavedRecord::read(record)?;
    let (mut run, differences, ruleset) = match record.root().get("developer_fields") {
        None => replay_report(&record, inputs, options, write)?,
        Some(fields) => {
            let edition = match fields.get("schema").and_then(Value::as_str) {
                Some(saved) if saved == schema => Edition::Current,
                Some(FIRST_SCHEMA) => Edition::First,
                _ => {
                    return Err(
                        record.refusal(format!("the result's schema is not {schema} or earlier"))
                    );
                }
            };
            replay_result(&record, fields, edition, inputs, options, write)?
        }
    };
    let (own, evidence) = match &mut run {
        Rerun::Audit(audit) => {
            audit.findings.list_at_most(options.max_findings);
            (audit.verdict(), audit.evidence.clone())
        }
        Rerun::Proof(proof) => (proof.verdict(), proof.evidence.clone()),
    };
    let reason = match (differences.count, own.is_verified()) {
        (1.., _) => Reason::Differs,
        (0, true) => Reason::Reproduced,
        (0, false) => own.reason(),
    };
    let evidence = Json::object([
        ("claim", "replay".into()),
        ("record", record.digest().to_string().into()),
        ("run", evidence),
    ]);
    let other_ruleset = Some(ruleset).filter(|&ruleset| ruleset != RULESET);
    Ok(Replay {
        verdict: Verdict::new(reason, &evidence),
        evidence,
        differences,
        other_ruleset,
        run,
    })
}

/// The new run, the differences, and the ruleset that the record was made under.
type Compared = (Rerun, Differences, u64);

fn replay_report(
    record: &SavedRecord,
    inputs: Vec<Input>,
    options: &Options,
    write: WriteResult,
) -> Result<Compared, Error> {
    let neither =
        |cause| record.refusal(format!("neither a JSON result nor a valid report: {cause}"));
    let report = Envelope::read(record.root()).map_err(neither)?.report;
    if report.mode == ReportMode::Endpoint {
        return Err(record.refusal("a live probe cannot be replayed"));
    }
    let stated = stated_options(&report);
    let is_of_trace = report.mode == ReportMode::Trace;
    let options =
        with_saved(options.clone(), is_of_trace, stated.as_ref().map(Document::root), record)?;
    let run = Rerun::Audit(verify(inputs, &options)?.into());
    let today = parsed(|out| write(&run, out, &mut |_| {}))?;
    let (Rerun::Audit(audit), Some(fields)) = (&run, today.root().get("developer_fields")) else {
        unreachable!("the result of an audit has developer_fields");
    };
    let differences = compare_report(&report, audit, fields, &options);
    // A report names no ruleset, but ours name their release.
    let is_of_first_release = report.tool == "sealcheck 0.1.0";
    Ok((run, differences, if is_of_first_release { 1 } else { RULESET }))
}

fn replay_result(
    record: &SavedRecord,
    fields: Value,
    edition: Edition,
    inputs: Vec<Input>,
    options: &Options,
    write: WriteResult,
) -> Result<Compared, Error> {
    let evidence = fields.get("evidence");
    let evidence =
        evidence.ok_or_else(|| record.refusal("the result claims nothing: it has no evidence"))?;
    let foreign = || record.refusal("its evidence is not that of a verify or prove run");
    let ruleset = evidence.get("ruleset").and_then(Value::as_whole).ok_or_else(foreign)?;
    if ruleset > RULESET {
        return Err(
            record.refusal(format!("it was made under ruleset {ruleset}, by a later release"))
        );
    }
    let mut options = options.clone();
    let run = match evidence.get("claim").and_then(Value::as_str).unwrap_or("") {
        "model" if inputs.is_empty() && !options.is_given() => {
            let mut saved = ProveOptions::from_evidence(evidence)?;
            saved.threads = options.threads;
            Rerun::Proof(prove(&saved)?)
        }
        "model" => {
            let refusal = "a result of prove is replayed with no files and none of verify's flags";
            return Err(Error::usage(refusal));
        }
        claim => {
            let is_of_trace = Mode::from_name(claim).ok_or_else(foreign)? == Mode::Trace;
            options = with_saved(options, is_of_trace, evidence.get("options"), record)?;
            let spare = if edition == Edition::First { LISTED_ONLY_TODAY } else { 0 };
            let listed = record.findings().len() + spare;
            options.max_findings = options.max_findings.max(listed);
            options.sample = fields.get("coverage").and_then(saved_sampling);
            let mut audit = verify(inputs, &options)?;
            audit.findings.list_at_most(listed);
            if is_of_trace && audit.mode() != Mode::Trace {
                return Ok((Rerun::Audit(audit.into()), read_as_trace(), ruleset));
            }
            Rerun::Audit(audit.into())
        }
    };
    let differences =
        compare_result(record, edition, &options, |out, take| write(&run, out, take))?;
    Ok((run, differences, ruleset))
}

/// A sample decides nothing, so a result may say how its own was drawn.
fn saved_sampling(coverage: Value) -> Option<Sampling> {
    let size = coverage.get("sample_size")?.as_whole()?.try_into().ok()?;
    Some(Sampling { size, seed: coverage.get("sample_seed")?.as_str()?.into() })
}

/// The one difference that explains all the others.
fn read_as_trace() -> Differences {
    let mut differences = Differences::default();
    differences.add(|| {
        "evidence.claim: the record read chain records as a trace, which leaves out the chain and \
         the money; give --trace if you accept that"
            .into()
    });
    differences
}
