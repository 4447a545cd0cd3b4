//! An audit as OSCAL 1.1.2 Assessment Results (SPEC.md, "OSCAL and HTML").

mod fields;

use std::collections::BTreeMap;
use std::io;

use super::explain::explanation;
use super::overview::Cause;
use super::standing::Standing;
use super::text::layout::{days, sum};
use super::wording::{counted, name};
use super::{summary, text};
use crate::conformance::time::{format_utc, report_time};
use crate::crypto::{Digest, sha256};
use crate::json::{Json, Pretty};
use crate::report::finding::{Finding, Location};
use crate::rule::Rule;
use crate::time::Time;
use crate::verdict::{Error, RULESET};
use crate::verify::Audit;
use fields::{NAMESPACE, markup, props, uri};

/// 1900-01-01T00:00:00 and 2999-12-31T23:59:59, the first and last times that the schema allows.
const FIRST_TIME: i64 = -2_208_988_800;
const LAST_TIME: i64 = 32_503_679_999;

/// The controls of NIST SP 800-53 that a rule bears on, and who ties it to them.
fn controls(rule: Rule) -> (&'static [&'static str], &'static str) {
    use Rule::*;
    match rule {
        ChainSchema | ChainHash | ChainContinuity | CustodySignature | CustodyDigest
        | CustodyContinuity => (&["au-9", "au-9.3", "au-10"], "cage"),
        DigestFormat => (&["au-3"], "cage"),
        RefusalEvidence => (&["au-12"], "cage"),
        ReconciliationFence => (&["ca-7"], "cage"),
        Plan | Coverage | Seal | Reachable | NarrowReverified | NoDirectBind | SingleUse => {
            (&["ac-3"], "sealcheck")
        }
        CbfBarrier | CbfRollback | Settlement => (&["ra-3"], "sealcheck"),
        Thresholds => (&["cm-6"], "sealcheck"),
        Schema | DecisionSchema => (&["au-3"], "sealcheck"),
        EvidenceLoss | InfrastructureBlock => (&["au-12"], "sealcheck"),
    }
}

/// The time to give to [`write()`].
pub fn time() -> Result<i64, Error> {
    let time = Some(report_time()?).filter(|&time| time <= LAST_TIME);
    time.ok_or_else(|| Error::usage("OSCAL holds no time after 2999; check SOURCE_DATE_EPOCH"))
}

pub fn write(out: &mut dyn io::Write, audit: &Audit, time: i64) -> io::Result<()> {
    let evidence = sha256(audit.evidence.canonical().as_bytes());
    let results =
        AssessmentResults { audit, evidence, time: format_utc(time), causes: audit.causes() };
    let mut json = Pretty::new(out);
    json.open_object(None);
    json.open_object(Some("assessment-results"));
    members(&mut json, results.head());
    json.open_array(Some("results"));
    results.write_result(&mut json)?;
    json.close()?;
    json.value(Some("back-matter"), &results.back_matter());
    json.close()?;
    json.close()
}

struct AssessmentResults<'a> {
    audit: &'a Audit,
    evidence: Digest,
    time: String,
    causes: Vec<Cause>,
}

impl AssessmentResults<'_> {
    /// The same evidence and name always give the same UUID. It says that it is of version 4,
    /// since compliance-trestle follows no link to one of version 5.
    fn uuid(&self, name: &str) -> String {
        let mut digest = sha256(&[&self.evidence.0, name.as_bytes()].concat());
        digest.0[6] = digest.0[6] & 0x0f | 0x40;
        digest.0[8] = digest.0[8] & 0x3f | 0x80;
        let hex = digest.to_string();
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..32]].join("-")
    }

    fn observation_uuid(&self, rule: Rule, number: u64) -> Json {
        self.uuid(&format!("observation {} {number}", rule.name())).into()
    }

    fn risk_uuid(&self, cause: &Cause) -> Json {
        self.uuid(&format!("risk {} {}", cause.clause, class(cause.undecided))).into()
    }

    fn input_uuid(&self, number: usize) -> String {
        self.uuid(&format!("input {number}"))
    }

    /// When the evidence starts and ends: by the period, by its records, or else with this run.
    fn span(&self) -> [String; 2] {
        let (period, dates) = (self.audit.coverage.period, self.audit.dates());
        let seconds = |time: Time| time.micros().div_euclid(1_000_000);
        let of_period = period.map(|period| [seconds(period.start()), seconds(period.end()) - 1]);
        let of_records =
            dates.first().zip(dates.last()).map(|(first, last)| [first, last].map(seconds));
        let is_allowed = |span: &[i64; 2]| FIRST_TIME <= span[0] && span[1] <= LAST_TIME;
        let span = of_period.or(of_records).filter(is_allowed);
        span.map_or_else(|| [self.time.clone(), self.time.clone()], |span| span.map(format_utc))
    }

    fn head(&self) -> [(&'static str, Json); 4] {
        let title = format!("sealcheck {}: {}", self.audit.mode().name(), self.headline());
        let metadata = Json::object([
            ("title", title.into()),
            ("last-modified", self.time.as_str().into()),
            ("version", crate::VERSION.into()),
            ("oscal-version", "1.1.2".into()),
        ]);
        let objectives = Json::array(self.audit.rules().map(|(rule, _)| objective(rule)));
        [
            ("uuid", self.uuid("document").into()),
            ("metadata", metadata),
            ("import-ap", Json::object([("href", format!("#{}", self.uuid("plan")).into())])),
            ("local-definitions", Json::object([("objectives-and-methods", objectives)])),
        ]
    }

    fn headline(&self) -> String {
        markup(&summary::headline(self.audit))
    }

    fn write_result(&self, json: &mut Pretty) -> io::Result<()> {
        json.open_object(None);
        members(json, self.result_head());
        // The schema allows no empty array.
        let mut listed = [0; Rule::ALL.len()];
        let mut firsts = BTreeMap::new();
        if self.audit.findings().next().is_some() {
            json.open_array(Some("observations"));
            for finding in self.audit.findings() {
                let number = &mut listed[finding.rule as usize];
                self.write_observation(json, &finding, *number)?;
                firsts.entry((finding.clause, finding.undecided)).or_insert(*number);
                *number += 1;
            }
            json.close()?;
        }
        if !self.causes.is_empty() {
            let risk = |it: &Cause| self.risk(it, firsts.get(&(it.clause, it.undecided)).copied());
            json.value(Some("risks"), &Json::array(self.causes.iter().map(risk)));
        }
        json.open_array(Some("findings"));
        for (rule, count) in self.audit.rules() {
            self.write_finding(json, rule, count, listed[rule as usize])?;
        }
        json.close()?;
        json.close()
    }

    fn result_head(&self) -> [(&'static str, Json); 8] {
        let (audit, verdict) = (self.audit, self.audit.verdict());
        let (period, [start, end]) = (audit.coverage.period, self.span());
        let limits =
            summary::not_checked(audit).into_iter().map(|(_, limit)| ("Not checked", limit));
        let lines = summary::facts(audit).into_iter().chain(limits);
        let lines = lines.map(|(label, text)| format!("- {label}: {}", markup(&text)));
        let mut description = vec![lines.collect::<Vec<_>>().join("\n")];
        description.extend(summary::advice(audit).iter().map(|advice| markup(advice)));
        let props = props([
            ("status", Some(verdict.status().name().into())),
            ("constraint-id", Some(verdict.reason().constraint_id().into())),
            ("proof-ref", verdict.proof_ref().map(String::from)),
            ("evidence", Some(audit.evidence.compact())),
            ("checked", Some(audit.checked().to_string())),
            ("period-first-day", period.map(|period| period.first().to_string())),
            ("period-last-day", period.map(|period| period.last().to_string())),
            ("first-time", audit.dates().first().map(|time| time.to_string())),
            ("last-time", audit.dates().last().map(|time| time.to_string())),
            ("incidents", Some(audit.incidents().to_string())),
            ("earlier-findings", audit.earlier_findings().map(|count| count.to_string())),
        ]);
        let mut ids: Vec<_> = audit.rules().flat_map(|(rule, _)| controls(rule).0).collect();
        ids.sort();
        ids.dedup();
        let ids = ids.into_iter().map(|&id| Json::object([("control-id", id.into())]));
        let selection = Json::object([("include-controls", Json::array(ids))]);
        let reviewed = Json::object([
            ("description", "A rule bears on a control. It does not assess all of it.".into()),
            ("control-selections", Json::array([selection])),
        ]);
        let link = |number| {
            Json::object([
                ("href", format!("#{}", self.input_uuid(number)).into()),
                ("rel", "evidence".into()),
            ])
        };
        [
            ("uuid", self.uuid("result").into()),
            ("title", self.headline().into()),
            ("description", description.join("\n\n").into()),
            ("start", start.into()),
            ("end", end.into()),
            ("props", props),
            ("links", Json::array((0..audit.inputs().len()).map(link))),
            ("reviewed-controls", reviewed),
        ]
    }

    /// What we call a finding is an observation in OSCAL. `number` counts within its rule.
    fn write_observation(&self, json: &mut Pretty, of: &Finding, number: u64) -> io::Result<()> {
        let lead = if of.undecided { "Undecided, accusing no one" } else { "Found" };
        let line = of.location.and_then(|location| location.line);
        let props = props([
            ("rule", Some(of.rule.name().into())),
            ("clause", Some(of.clause.to_string())),
            ("incident", Some(of.incident.to_string())),
            ("time", of.time.map(|time| time.to_string())),
            ("trace-id", of.trace_id().map(String::from)),
            ("action", of.action().map(String::from)),
            ("seal", of.seal().map(String::from)),
            ("debit", of.debit().map(String::from)),
            ("amount", of.amount.map(|amount| Json::from(amount).compact())),
            ("index", of.index.map(|index| index.to_string())),
            ("file", of.location.map(|location| location.file.into())),
            ("line", line.map(|line| line.to_string())),
            ("chain-id", of.chain_id.map(String::from)),
            ("sequence", of.sequence.map(|sequence| sequence.to_string())),
            ("undecided", of.undecided.then(|| "true".into())),
        ]);
        json.open_object(None);
        members(
            json,
            [
                ("uuid", self.observation_uuid(of.rule, number)),
                ("description", format!("{lead}: {}", markup(&text::line(of))).into()),
                ("props", props),
                ("methods", Json::array(["TEST"])),
                ("collected", self.time.as_str().into()),
            ],
        );
        let places = [("At", of.location), ("In conflict with", of.related)];
        let places: Vec<_> =
            places.into_iter().filter_map(|(how, at)| Some(place(how, at?))).collect();
        if !places.is_empty() {
            json.value(Some("relevant-evidence"), &Json::Array(places));
        }
        json.close()
    }

    /// The incidents of one cause are a risk. `first` is the first observation of its kind.
    fn risk(&self, cause: &Cause, first: Option<u64>) -> Json {
        let (rule, incidents) = (cause.clause.rule(), counted(cause.incidents, "incident"));
        let amounts = cause.amounts.iter().map(|(invariant, total)| {
            let invariant = invariant.as_deref().map_or("(other)".into(), name);
            format!("{} {invariant}", sum(total.amount()))
        });
        let facts = [format!("{incidents}, {}", class(cause.undecided)), days(cause.dates)];
        let facts = Vec::from_iter(facts.into_iter().chain(amounts).filter(|it| !it.is_empty()));
        let example = &cause.example;
        let action = example.action.as_ref().map(|action| format!(", {}", name(action)));
        let description = format!(
            "{}. The first is incident {}{}: {}",
            facts.join("; "),
            example.incident,
            action.unwrap_or_default(),
            example.message
        );
        let props = props([
            ("clause", Some(cause.clause.to_string())),
            ("incidents", Some(cause.incidents.to_string())),
            ("first-time", cause.dates.first().map(|time| time.to_string())),
            ("last-time", cause.dates.last().map(|time| time.to_string())),
            ("undecided", cause.undecided.then(|| "true".into())),
        ]);
        let observation = first.map(|number| {
            let cited = Json::object([("observation-uuid", self.observation_uuid(rule, number))]);
            ("related-observations", Json::array([cited]))
        });
        let members = [
            ("uuid", self.risk_uuid(cause)),
            ("title", format!("{}: {incidents}", cause.clause).into()),
            ("description", markup(&description).into()),
            ("statement", markup(explanation(rule).matters).into()),
            ("props", props),
            ("status", if cause.undecided { "investigating" } else { "open" }.into()),
        ];
        Json::object(members.into_iter().chain(observation))
    }

    /// OSCAL's finding is about a whole rule.
    fn write_finding(
        &self,
        json: &mut Pretty,
        rule: Rule,
        count: u64,
        listed: u64,
    ) -> io::Result<()> {
        let (standing, in_words) = Standing::of(rule, self.audit);
        let (state, reason) = match standing {
            Standing::Kept => ("satisfied", "pass"),
            // OSCAL has no third state, and "not satisfied" would accuse a log that passes.
            Standing::NotExercised => ("satisfied", "other"),
            Standing::Broken => ("not-satisfied", "fail"),
            Standing::Undecided | Standing::Unknown => ("not-satisfied", "other"),
        };
        // Tools show a finding apart from its result, so it repeats how far the run reaches.
        let remarks = format!("{in_words}. The run as a whole: {}.", self.headline());
        let status =
            [("state", state.into()), ("reason", reason.into()), ("remarks", remarks.into())];
        let target = Json::object([
            ("type", "objective-id".into()),
            ("target-id", rule.name().into()),
            ("status", Json::object(status)),
        ]);
        let (ids, mapped_by) = controls(rule);
        let ids = ids.iter().map(|&id| ("control-id", Some(id.into())));
        let props = props(ids.chain([
            ("mapped-by", Some(mapped_by.into())),
            ("count", Some(count.to_string())),
            ("listed", Some(listed.to_string())),
        ]));
        json.open_object(None);
        members(
            json,
            [
                ("uuid", self.uuid(&format!("finding {}", rule.name())).into()),
                ("title", format!("{}: {}", rule.name(), explanation(rule).title).into()),
                ("description", markup(explanation(rule).demands).into()),
                ("props", props),
                ("target", target),
            ],
        );
        if listed > 0 {
            json.open_array(Some("related-observations"));
            for number in 0..listed {
                json.open_object(None);
                json.value(Some("observation-uuid"), &self.observation_uuid(rule, number));
                json.close()?;
            }
            json.close()?;
        }
        let causes = self.causes.iter().filter(|cause| cause.clause.rule() == rule);
        let risks =
            Vec::from_iter(causes.map(|it| Json::object([("risk-uuid", self.risk_uuid(it))])));
        if !risks.is_empty() {
            json.value(Some("related-risks"), &Json::Array(risks));
        }
        json.close()
    }

    fn back_matter(&self) -> Json {
        let plan = Json::object([
            ("uuid", self.uuid("plan").into()),
            ("title", format!("sealcheck ruleset {RULESET}").into()),
            ("description", "The rules in sealcheck's SPEC.md stand in for a plan.".into()),
        ]);
        let inputs = self.audit.inputs().iter().enumerate().map(|(number, input)| {
            let hash =
                [("algorithm", "SHA-256".into()), ("value", input.sha256.to_string().into())];
            let hashes = Json::array([Json::object(hash)]);
            let link = Json::object([("href", uri(&input.name).into()), ("hashes", hashes)]);
            Json::object([
                ("uuid", self.input_uuid(number).into()),
                ("title", format!("Input {}", markup(&input.name)).into()),
                ("rlinks", Json::array([link])),
            ])
        });
        Json::object([("resources", Json::array([plan].into_iter().chain(inputs)))])
    }
}

/// Defines a rule as an objective of its first control, for a finding to aim at.
fn objective(rule: Rule) -> Json {
    let part = Json::object([
        ("id", rule.name().into()),
        // NIST's own `assessment-objective` would have to name a method of a plan.
        ("name", "rule".into()),
        ("ns", NAMESPACE.into()),
        ("prose", explanation(rule).title.into()),
    ]);
    Json::object([("control-id", controls(rule).0[0].into()), ("parts", Json::array([part]))])
}

fn class(is_undecided: bool) -> &'static str {
    if is_undecided { "undecided" } else { "firm" }
}

fn place(how: &str, at: Location) -> Json {
    let fragment = at.line.map_or(String::new(), |line| format!("#L{line}"));
    Json::object([
        ("href", (uri(at.file) + &fragment).into()),
        ("description", format!("{how} {}", markup(&at.to_string())).into()),
    ])
}

fn members<const N: usize>(json: &mut Pretty, members: [(&str, Json); N]) {
    members.iter().for_each(|(name, value)| json.value(Some(name), value));
}
