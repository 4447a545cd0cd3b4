//! How each rule stands in an audit, for the views that go rule by rule.

use crate::evidence::RecordType;
use crate::models::governance::GatewayVerdict;
use crate::report::wording::counted;
use crate::rule::{Mode, Rule};
use crate::verify::Audit;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Kept,
    Broken,
    /// It has findings, but none that accuses anyone.
    Undecided,
    /// It has no finding, but the run cannot vouch for it.
    Unknown,
    /// It has no finding, and the run held nothing that it is about.
    NotExercised,
}

impl Standing {
    /// SPEC.md, "How a rule stands": the first matching row decides. Also gives it in words.
    pub fn of(rule: Rule, audit: &Audit) -> (Self, String) {
        let counts = audit.findings.counts_of(rule);
        let in_words = counted(counts.total(), "finding");
        if counts.firm > 0 {
            (Self::Broken, format!("Broken: {in_words}"))
        } else if counts.undecided > 0 {
            (Self::Undecided, format!("Undecided: {in_words}"))
        } else if audit.checked() == 0 {
            (Self::Unknown, "Nothing was checked".into())
        } else if !audit.verdict().is_verified() && audit.earlier_findings() > Some(0) {
            // A checkpoint does not say which rules the earlier findings broke.
            (Self::Unknown, "No finding in this period, but earlier ones did not pass".into())
        } else if let (0, lack) = occasions(rule, audit) {
            (Self::NotExercised, format!("Not checked: {lack}"))
        } else {
            (Self::Kept, "No finding".into())
        }
    }
}

/// How much the run held that `rule` is about, and what to say if that is nothing.
fn occasions(rule: Rule, audit: &Audit) -> (u64, &'static str) {
    use RecordType::*;
    const RECEIPTS: &[RecordType] = &[Accepted, Indeterminate, Refused];
    let (coverage, total) = (&audit.coverage, audit.coverage.total());
    let of_types = |types: &[RecordType]| {
        let counts = coverage.event_types.counts().into_iter();
        let wanted = counts.filter(|(name, _)| types.iter().any(|it| it.name() == name));
        wanted.map(|(_, count)| count).sum::<u64>()
    };
    match rule {
        Rule::Schema | Rule::ChainSchema | Rule::ChainHash | Rule::ChainContinuity => {
            (audit.checked(), "no entry")
        }
        Rule::CustodySignature | Rule::CustodyDigest | Rule::CustodyContinuity => {
            (coverage.batches, "no batch")
        }
        Rule::Plan | Rule::Coverage | Rule::Seal | Rule::Reachable => {
            (total.decisions(), "no decision")
        }
        Rule::DecisionSchema => (of_types(&[Decision, Trace]), "no decision"),
        Rule::Thresholds => (of_types(&[Decision]), "no decision that gave a seal"),
        Rule::NarrowReverified => {
            (total.verdicts[GatewayVerdict::Narrow as usize], "no narrowed decision")
        }
        Rule::NoDirectBind | Rule::SingleUse if audit.mode() == Mode::Trace => {
            (total.executions, "no execution")
        }
        Rule::NoDirectBind | Rule::SingleUse => {
            (total.executions + of_types(RECEIPTS), "no seal was used")
        }
        Rule::CbfBarrier => (of_types(&[Commit]), "no debit"),
        Rule::CbfRollback => (of_types(&[Rollback]), "no refund"),
        Rule::Settlement => (of_types(&[Settlement]), "no settlement"),
        Rule::RefusalEvidence => (of_types(&[Refusal, RefusalReceipt, Quarantine]), "no refusal"),
        Rule::DigestFormat => (of_types(RECEIPTS) + of_types(&[Quarantine]), "no receipt"),
        Rule::ReconciliationFence => (of_types(&[Fence]), "no fence"),
        Rule::InfrastructureBlock => (of_types(&[Block]), "no outage"),
        Rule::EvidenceLoss => (coverage.has_failure_count.into(), "no count was given"),
    }
}
