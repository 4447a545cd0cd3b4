//! An audit as a conformance report.

use std::path::Path;

use super::{Assertion, Identity, Input, Mode, Report};
use crate::report::explain::explanation;
use crate::report::wording::printable;
use crate::report::{summary, text};
use crate::rule::{self, Rule};
use crate::verdict::Reason;
use crate::verify::Audit;

impl Report {
    /// It is conformant exactly when the audit is verified. `time` is in seconds since 1970.
    pub fn of_audit(audit: &Audit, identity: Identity, time: i64) -> Result<Self, String> {
        let inputs = audit.inputs().iter().map(|input| {
            let base = Path::new(&input.name).file_name().map(|name| name.to_string_lossy());
            Input { name: base.map_or(input.name.clone(), String::from), sha256: input.sha256 }
        });
        Self::new(
            Mode::of_audit(audit),
            inputs.collect(),
            audit.checked(),
            identity,
            assertions(audit),
            time,
        )
    }
}

impl Mode {
    /// The format has no mode for an archive.
    pub fn of_audit(audit: &Audit) -> Self {
        if audit.mode() == rule::Mode::Trace { Self::Trace } else { Self::Stream }
    }
}

/// `input`, and then one for each rule.
pub fn assertions(audit: &Audit) -> Vec<Assertion> {
    let facts = summary::facts(audit).into_iter().map(|(label, fact)| format!("{label}: {fact}."));
    let limits =
        summary::not_checked(audit).into_iter().map(|(_, limit)| format!("Not checked: {limit}"));
    let options = format!("Options: {}.", audit.options.compact());
    let detail: Vec<_> =
        [summary::headline(audit) + ".", options].into_iter().chain(facts).chain(limits).collect();
    let input = Assertion {
        id: "input".into(),
        title: "There is something to check, and no earlier finding is outstanding".into(),
        passed: audit.checked() > 0 && audit.verdict().reason() != Reason::EarlierFindings,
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
    let marked = audit.findings.first_of(rule).map(|finding| match finding.index {
        Some(index) => format!("#{index}: {}", text::line(&finding)),
        None => format!("stream: {}", text::line(&finding).trim_start_matches("stream: ")),
    });
    let mut lines: Vec<_> = marked.collect();
    let remaining = count - lines.len() as u64;
    lines.extend((remaining > 0).then(|| format!("and {remaining} more")));
    lines.join("; ")
}
