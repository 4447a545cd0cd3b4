//! How each rule stands in an audit, for the views that go rule by rule.

use crate::report::wording::counted;
use crate::rule::Rule;
use crate::verify::Audit;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Kept,
    Broken,
    /// It has findings, but none that accuses anyone.
    Undecided,
    /// It has no finding, but the run cannot vouch for it.
    Unknown,
}

impl Standing {
    /// SPEC.md, "How a rule stands": the first matching row decides. Also gives it in words.
    pub fn of(rule: Rule, audit: &Audit) -> (Self, String) {
        let count = audit.findings.counts_of(rule).total();
        let in_words = counted(count, "finding");
        match count {
            _ if count > audit.findings.counts_of(rule).undecided => {
                (Self::Broken, format!("Broken: {in_words}"))
            }
            1.. => (Self::Undecided, format!("Undecided: {in_words}")),
            0 if audit.checked() == 0 => (Self::Unknown, "Nothing was checked".into()),
            // A checkpoint does not say which rules the earlier findings broke.
            0 if !audit.verdict().is_verified() && audit.earlier_findings() > Some(0) => {
                (Self::Unknown, "No finding in this period, but earlier ones did not pass".into())
            }
            0 => (Self::Kept, "No finding".into()),
        }
    }
}
