//! An audit as OSCAL 1.1.2 Assessment Results (SPEC.md, "OSCAL and HTML").

use std::fmt::Write as _;
use std::io;

use super::explain::explanation;
use super::standing::Standing;
use super::wording::printable;
use super::{summary, text};
use crate::conformance::time::{format_utc, report_time};
use crate::crypto::{Digest, sha256};
use crate::json::{Json, Pretty};
use crate::report::finding::{Finding, Location};
use crate::rule::Rule;
use crate::verdict::{Error, RULESET};
use crate::verify::Audit;

/// Of the properties that OSCAL itself does not define.
const NAMESPACE: &str = "urn:sealcheck:oscal";
/// 2999-12-31T23:59:59, the last time that the schema allows.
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
    let results = AssessmentResults { audit, evidence, time: format_utc(time) };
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
}

impl AssessmentResults<'_> {
    /// The same evidence and name always give the same UUID.
    fn uuid(&self, name: &str) -> String {
        let mut digest = sha256(&[&self.evidence.0, name.as_bytes()].concat());
        digest.0[6] = digest.0[6] & 0x0f | 0x50;
        digest.0[8] = digest.0[8] & 0x3f | 0x80;
        let hex = digest.to_string();
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..32]].join("-")
    }

    fn observation_uuid(&self, rule: Rule, number: u64) -> Json {
        self.uuid(&format!("observation {} {number}", rule.name())).into()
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
        if self.audit.findings().next().is_some() {
            json.open_array(Some("observations"));
            for finding in self.audit.findings() {
                self.write_observation(json, &finding, listed[finding.rule as usize])?;
                listed[finding.rule as usize] += 1;
            }
            json.close()?;
        }
        json.open_array(Some("findings"));
        for (rule, count) in self.audit.rules() {
            self.write_finding(json, rule, count, listed[rule as usize])?;
        }
        json.close()?;
        json.close()
    }

    fn result_head(&self) -> [(&'static str, Json); 7] {
        let (audit, verdict) = (self.audit, self.audit.verdict());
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
        [
            ("uuid", self.uuid("result").into()),
            ("title", self.headline().into()),
            ("description", description.join("\n\n").into()),
            ("start", self.time.as_str().into()),
            ("end", self.time.as_str().into()),
            ("props", props),
            ("reviewed-controls", reviewed),
        ]
    }

    /// What we call a finding is an observation in OSCAL. `number` counts within its rule.
    fn write_observation(&self, json: &mut Pretty, of: &Finding, number: u64) -> io::Result<()> {
        let lead = if of.undecided { "Undecided, accusing no one" } else { "Found" };
        let line = of.location.and_then(|location| location.line);
        let props = props([
            ("rule", Some(of.rule.name().into())),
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
                ("uuid", self.uuid(&format!("input {number}")).into()),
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
        ("name", "assessment-objective".into()),
        ("prose", explanation(rule).title.into()),
    ]);
    Json::object([("control-id", controls(rule).0[0].into()), ("parts", Json::array([part]))])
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

/// Those that have a value.
fn props(all: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Json {
    Json::array(all.into_iter().filter_map(|(name, value)| {
        // The schema allows no value that is empty, or has a space at either end.
        let value = printable(&value?);
        let is_allowed = !value.is_empty() && value.trim() == value;
        let value = if is_allowed { value } else { format!("\"{value}\"") };
        Some(Json::object([
            ("name", name.into()),
            ("ns", NAMESPACE.into()),
            ("value", value.into()),
        ]))
    }))
}

/// `text` as Markdown that shows just that, provided that words of our own start the line.
fn markup(text: &str) -> String {
    let (mut out, mut before) = (String::new(), ' ');
    for character in printable(text).chars() {
        match character {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            // Inside a word it cannot open emphasis.
            '_' if before.is_ascii_alphanumeric() => out.push('_'),
            '/' if before == ':' => out += "\\/",
            '\\' | '`' | '*' | '_' | '~' | '^' | '[' | ']' | '{' | '}' | '|' => {
                out.extend(['\\', character]);
            }
            _ => out.push(character),
        }
        before = character;
    }
    out
}

/// A file's name as a reference with no scheme and no host.
fn uri(name: &str) -> String {
    name.bytes().fold(String::new(), |mut out, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if is_plain || byte == b'/' && out != "/" {
            out.push(byte.into());
        } else {
            _ = write!(out, "%{byte:02X}");
        }
        out
    })
}
