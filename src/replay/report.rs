//! A conformance report against the new run. Older ones have fewer assertions, and their titles
//! are free text.

use std::collections::HashMap;

use super::detail::{Statement, stated_findings, statements, take_options};
use super::differences::{Differences, sentence, shown, shown_name};
use super::options::compare_options;
use crate::conformance::{Assertion, INPUT_ASSERTION, Report, ReportMode, input_passes};
use crate::json::{Document, Value, quoted};
use crate::verify::{Audit, Options};

/// The options that a report states, if it is one of ours.
pub fn stated_options(report: &Report) -> Option<Document> {
    let input = report.assertions.iter().find(|assertion| assertion.id == INPUT_ASSERTION)?;
    take_options(&input.detail).0
}

/// `fields` are the `developer_fields` of the new run's result, and `options` its options.
pub fn compare_report(
    report: &Report,
    audit: &Audit,
    fields: Value,
    options: &Options,
) -> Differences {
    let mut out = Differences::default();
    out.compare("mode", report.mode.name(), ReportMode::of_audit(audit).name());
    out.compare("the number of inputs", report.inputs.len(), audit.inputs().len());
    for (saved, now) in report.inputs.iter().zip(audit.inputs()) {
        out.compare("inputs", saved.sha256, now.sha256);
    }
    out.compare("checked", report.checked, audit.checked());
    out.compare("conformant", report.is_conformant(), audit.verdict().is_verified());

    let today = Today { audit, fields, options, chains: chains_by_member(fields) };
    report.assertions.iter().for_each(|assertion| today.compare(assertion, &mut out));
    out
}

struct Today<'a> {
    audit: &'a Audit,
    fields: Value<'a>,
    options: &'a Options,
    chains: HashMap<(&'a str, String), Value<'a>>,
}

impl Today<'_> {
    fn compare(&self, saved: &Assertion, out: &mut Differences) {
        let what = format!("assertion {}", quoted(&saved.id));
        let findings =
            self.audit.rules().find(|(rule, _)| rule.name() == saved.id).map(|(_, count)| count);
        let outcome = |passed| if passed { "passed" } else { "failed" };
        let now = match findings {
            _ if saved.id == INPUT_ASSERTION => outcome(input_passes(self.audit)),
            Some(count) => outcome(count == 0),
            None => "no such check",
        };
        out.compare(&what, outcome(saved.passed), now);

        // The detail of a broken rule quotes the log, so only its count is a claim.
        if let Some(count @ 1..) = findings {
            if let Some(stated) = stated_findings(&saved.detail).filter(|it| !it.contains(&count)) {
                out.add(|| sentence(&format!("{what}, findings"), stated.end(), count));
            }
            return;
        }
        let (options, rest) = take_options(&saved.detail);
        if let Some((saved, now)) = options.zip(self.at(&["evidence", "options"])) {
            compare_options(saved.root(), now, Some(self.options), out);
        }
        for statement in statements(&rest) {
            self.check(&what, statement, out);
        }
    }

    fn check(&self, what: &str, statement: Statement, out: &mut Differences) {
        match statement {
            Statement::Passes(passes) => {
                out.compare(
                    &format!("{what}, conformant"),
                    passes,
                    self.audit.verdict().is_verified(),
                );
            }
            Statement::Count(path, count) => {
                let now = self.at(&path);
                if now.and_then(Value::as_whole) != Some(count) {
                    let name = shown_name(path.last().map_or("", String::as_str));
                    out.add(|| sentence(&format!("{what}, {name}"), count, shown(now)));
                }
            }
            Statement::List(path, saved) => {
                let now = self.at(path).and_then(Value::as_array).into_iter().flatten();
                let now = Vec::from_iter(now.map(as_text));
                if saved != now {
                    let what = format!("{what}, {}", path[path.len() - 1]);
                    let [saved, now] = [saved, now].map(|items| quoted(&items.join(", ")));
                    out.add(|| sentence(&what, saved, now));
                }
            }
            Statement::Chain(members) => {
                let named = |(name, value): &(&str, String)| {
                    self.chains.get(&(*name, value.clone())).copied()
                };
                let names =
                    members.iter().filter(|(name, _)| ["chain_id", "head_hash"].contains(name));
                let chain = names.chain(&members).next().and_then(named);
                for (name, saved) in &members {
                    let now = chain.and_then(|chain| chain.get(name));
                    if now.map(as_text).as_ref() != Some(saved) {
                        out.add(|| {
                            sentence(&format!("{what}, {name}"), shown_name(saved), shown(now))
                        });
                    }
                }
            }
            Statement::UnreadableOptions => {
                out.add(|| format!("{what}: its options are stated twice, or are not JSON"));
            }
        }
    }

    fn at(&self, path: &[impl AsRef<str>]) -> Option<Value<'_>> {
        path.iter().try_fold(self.fields, |value, name| value.get(name.as_ref()))
    }
}

/// Each chain under each of its members, so that a statement finds its chain at once.
fn chains_by_member(fields: Value<'_>) -> HashMap<(&str, String), Value<'_>> {
    let chains = fields.get("coverage").and_then(|coverage| coverage.get("chains")?.as_array());
    let entries = chains.into_iter().flatten().flat_map(|chain| {
        chain.members().map(move |(name, value)| ((name, as_text(value)), chain))
    });
    entries.collect()
}

fn as_text(value: Value) -> String {
    value.as_str().map_or_else(|| value.canonical(), String::from)
}
