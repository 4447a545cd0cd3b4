//! What one entry says happened, in words. They may quote the log.

use crate::evidence::{
    Commit, Decision, Outcome, Payload, ReceiptType, Record, Rollback, RollbackStatus, Ruling,
    SettlementStatus,
};
use crate::id::Id;
use crate::report::text::layout::sum;
use crate::report::wording::{counted, name};
use crate::verify::views::search::Content;

/// A decision names this many of the tiers that failed.
const MOST_TIERS: usize = 8;

pub fn step(content: &Content) -> String {
    match content {
        Content::Record { record, is_context: false, .. } => of_record(record),
        Content::Record { record, .. } => of_record(record) + " (only context: not audited)",
        Content::Event { action, is_execution: true, .. } => executed(action.as_deref()),
        Content::Event { action, .. } => format!("Decided, with a seal{}", of(action.as_deref())),
    }
}

fn of_record(record: &Record) -> String {
    let action = of(record.labels.as_ref().and_then(|labels| labels.action.as_ref()));
    match &record.payload {
        Payload::Commit(commit) => committed(commit),
        Payload::Decision(Decision::Sealing { sealing, .. }) => {
            decided(&sealing.terms.ruling, &of(sealing.terms.action.as_deref()))
        }
        Payload::Unsealed { ruling, .. } => decided(ruling, &action),
        Payload::Issuance(issuance) => {
            format!("Seal issued{}", of(issuance.terms.action.as_deref()))
        }
        Payload::Consumption(it) => format!("Seal consumed{}", of(it.action.as_deref())),
        Payload::Execution(execution) => executed(execution.action.as_deref()),
        Payload::Receipt(receipt) => match receipt.kind {
            ReceiptType::Accepted => "Receipt: the action ran",
            ReceiptType::Indeterminate => "Receipt: it is not known whether the action ran",
            ReceiptType::Refused => "Receipt: the actuator refused, and the action did not run",
        }
        .into(),
        Payload::Rollback(rollback) => rolled_back(rollback),
        Payload::Settlement(settlement) => {
            settlement.outcome.as_ref().map_or("An ill-formed settlement".into(), settled)
        }
        Payload::Refusal(_) => format!("Refusal recorded{action}"),
        Payload::Quarantine(_) => "Workload quarantined".into(),
        _ => {
            let kind = record.event_type.as_ref().map_or("no type".into(), |it| name(&it.text()));
            format!("A record of {kind}{action}")
        }
    }
}

fn of(action: Option<&Id>) -> String {
    action.map_or(String::new(), |action| format!(" for {}", name(&action.text())))
}

fn executed(action: Option<&Id>) -> String {
    format!("Execution logged{}", of(action))
}

fn committed(commit: &Commit) -> String {
    let cost = commit.cost.map_or("an unknown amount".into(), sum);
    let from = commit.invariant.as_ref().map(|it| format!(" from {}", name(&it.text())));
    let balance = commit.amounts.map(|it| {
        let [before, after, floor] = [it.state_before, it.state_after, it.threshold].map(sum);
        format!(": {before} to {after}, floor {floor}")
    });
    format!("Debited {cost}{}{}", from.unwrap_or_default(), balance.unwrap_or_default())
}

fn decided(ruling: &Ruling, action: &str) -> String {
    let failed = ruling.outcomes.iter().filter(|outcome| !outcome.passed);
    let failed = Vec::from_iter(failed.take(MOST_TIERS).map(|outcome| name(&outcome.tier.text())));
    let tiers = match failed[..] {
        [] => format!("{} passed", counted(ruling.outcomes.len() as u64, "tier")),
        _ => format!("{} failed", failed.join(", ")),
    };
    format!("Decided {}{action}: {tiers}", ruling.flags.verdict.name())
}

fn rolled_back(rollback: &Rollback) -> String {
    let [restored, before, after] =
        [rollback.restore, rollback.state_before, rollback.state_after].map(sum);
    match rollback.status {
        RollbackStatus::Refunded => format!("Refunded {restored}: {before} to {after}"),
        RollbackStatus::Unledgered => {
            format!("Refunded {restored}, outside the ledger: {before} to {after}")
        }
        RollbackStatus::Noop => "A rollback with nothing to refund".into(),
    }
}

fn settled(outcome: &Outcome) -> String {
    let status = match outcome.status {
        SettlementStatus::Confirmed => "confirmed",
        SettlementStatus::RolledBack => "rolled back",
        SettlementStatus::Failed => "failed",
    };
    format!("Settled as {}: {status}", if outcome.executed { "executed" } else { "not executed" })
}
