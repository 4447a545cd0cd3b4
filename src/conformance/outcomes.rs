//! What the assertions of a report say of an audit. A rule's passes when it has no finding.

use super::report::ReportMode;
use crate::rule::Mode;
use crate::verify::Audit;

/// The id of the one assertion that is about no rule.
pub const INPUT_ASSERTION: &str = "input";

/// Whether there is something to check, and no earlier finding is outstanding.
pub fn input_passes(audit: &Audit) -> bool {
    audit.checked() > 0 && audit.outstanding.total() == 0
}

impl ReportMode {
    /// The format has no mode for an archive.
    pub fn of_audit(audit: &Audit) -> Self {
        if audit.mode() == Mode::Trace { Self::Trace } else { Self::Stream }
    }
}
