//! An audit as a conformance report.

use std::path::Path;

use super::explain::explanation;
use super::wording::printable;
use super::{summary, text};
use crate::conformance::{
    Assertion, ConformanceReport, INPUT_ASSERTION, Identity, Report, ReportInput, ReportMode,
    input_passes,
};
use crate::rule::Rule;
use crate::verdict::Error;
use crate::verify::Audit;

impl Audit {
    /// The report that `--output` writes. It is conformant exactly when the audit is verified.
    /// `time` is in seconds since 1970, as [`report_time`](crate::report_time) gives it.
    ///
    /// # Errors
    ///
    /// If a report cannot hold `identity`, or the name of an input.
    pub fn report(&self, identity: Identity, time: i64) -> Result<ConformanceReport, Error> {
        let inputs = self.inputs().iter().map(|input| {
            let base = Path::new(&input.name).file_name().map(|name| name.to_string_lossy());
            ReportInput {
                name: base.map_or(input.name.clone(), String::from),
                sha256: input.sha256,
            }
        });
        let mode = ReportMode::of_audit(self);
        let report =
            Report::new(mode, inputs.collect(), self.checked(), identity, assertions(self), time);
        report.map(ConformanceReport::new).map_err(Error::usage)
    }
}

/// `input`, and then one for each rule.
fn assertions(audit: &Audit) -> Vec<Assertion> {
    let facts = summary::facts(audit).into_iter().map(|(label, fact)| format!("{label}: {fact}."));
    let limits =
        summary::not_checked(audit).into_iter().map(|(_, limit)| format!("Not checked: {limit}"));
    let options = format!("Options: {}.", audit.options.compact());
    let detail: Vec<_> =
        [summary::headline(audit) + ".", options].into_iter().chain(facts).chain(limits).collect();
    let input = Assertion {
        id: INPUT_ASSERTION.into(),
        title: "There is something to check, and no earlier finding is outstanding".into(),
        passed: input_passes(audit),
        detail: printable(&detail.join(" ")),
    };
    let of_rule = |(rule, count): (Rule, u64)| Assertion {
        id: rule.name().into(),
        title: explanation(rule).title.into(),
        passed: count == 0,
        detail: printable(&findings(audit, rule, count)),
    };
    [input].into_iter().chain(audit.rules().map(of_rule)).collect()
}

fn findings(audit: &Audit, rule: Rule, count: u64) -> String {
    let marked = audit.first_findings(rule).map(|finding| match finding.index {
        Some(index) => format!("#{index}: {}", text::line(&finding)),
        None => format!("stream: {}", text::line(&finding).trim_start_matches("stream: ")),
    });
    let mut lines: Vec<_> = marked.collect();
    let remaining = count - lines.len() as u64;
    lines.extend((remaining > 0).then(|| format!("and {remaining} more")));
    lines.join("; ")
}
