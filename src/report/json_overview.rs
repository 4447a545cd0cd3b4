//! The members of a JSON result that hold incidents, dates, money and the sample.

use super::overview::{BrokenClause, Cause, SampledSeal};
use crate::json::Json;
use crate::time::{Day, Time};
use crate::verify::Audit;
use crate::verify::views::{Account, ActionCounts, DayCounts, Floor, Total};

pub fn time(time: Option<Time>) -> Json {
    time.map(|time| time.to_string()).into()
}

pub fn clause(broken: BrokenClause) -> Json {
    Json::object([
        ("clause", broken.clause.to_string().into()),
        ("rule", broken.clause.rule().name().into()),
        ("findings", broken.findings.into()),
        ("undecided", broken.undecided.into()),
        ("first_time", time(broken.dates.first())),
        ("last_time", time(broken.dates.last())),
    ])
}

pub fn cause(cause: &Cause) -> Json {
    let amounts = cause.amounts.iter().map(|(invariant, sum)| {
        Json::object([("invariant", invariant.as_deref().into())].into_iter().chain(total(sum)))
    });
    let (example, site) = (&cause.example, &cause.example.site);
    let example = Json::object([
        ("incident", example.incident.into()),
        ("action", example.action.as_deref().into()),
        ("file", site.file.as_deref().into()),
        ("line", site.line.into()),
        ("sequence", site.sequence.into()),
    ]);
    Json::object([
        ("clause", cause.clause.to_string().into()),
        ("undecided", cause.undecided.into()),
        ("incidents", cause.incidents.into()),
        ("first_time", time(cause.dates.first())),
        ("last_time", time(cause.dates.last())),
        ("amounts", Json::array(amounts)),
        ("example", example),
    ])
}

/// The members that the views add to `coverage`.
pub fn coverage(audit: &Audit) -> Vec<(&'static str, Json)> {
    let mut members = vec![
        ("first_time", time(audit.dates().first())),
        ("last_time", time(audit.dates().last())),
        ("ledger", Json::array(audit.ledger().iter().map(account))),
        ("actions", Json::array(audit.actions().iter().map(action))),
        ("days", Json::array(audit.days().map(day))),
    ];
    if let Some(sampler) = &audit.views.sampler {
        members.push(("sample_size", sampler.asked.size.into()));
        members.push(("sample_seed", sampler.asked.seed.as_str().into()));
        members.push(("sample", Json::array(audit.sample().map(sampled))));
    }
    members
}

/// JSON has no infinity, so a sum that no double holds is `null`.
fn total(total: &Total) -> [(&'static str, Json); 2] {
    let amount = Some(total.amount()).filter(|amount| amount.is_finite());
    [("count", total.count().into()), ("amount", amount.into())]
}

fn account(account: &Account) -> Json {
    let floor = |&Floor { threshold, gamma, count }: &Floor| {
        Json::object([
            ("threshold", threshold.into()),
            ("gamma", gamma.into()),
            ("count", count.into()),
        ])
    };
    Json::object([
        ("invariant", account.invariant.as_deref().into()),
        ("committed", Json::object(total(&account.committed))),
        ("confirmed", Json::object(total(&account.confirmed))),
        ("refunded", Json::object(total(&account.refunded))),
        ("open", Json::object(total(&account.open))),
        ("floors", Json::array(account.floors.iter().map(floor))),
    ])
}

fn action(counts: &ActionCounts) -> Json {
    let seals = [("governed", counts.governed.into()), ("ungoverned", counts.ungoverned.into())];
    let receipts = [
        ("accepted", counts.accepted.into()),
        ("indeterminate", counts.indeterminate.into()),
        ("refused", counts.refused.into()),
    ];
    Json::object([
        ("action", counts.action.as_deref().into()),
        ("seals", Json::object(seals)),
        ("consumed", counts.consumed.into()),
        ("receipts", Json::object(receipts)),
    ])
}

fn day((day, counts): (Day, DayCounts)) -> Json {
    Json::object([
        ("day", day.to_string().into()),
        ("records", counts.records.into()),
        ("decisions", counts.decisions.into()),
        ("denied", counts.denied.into()),
        ("consumed", counts.consumed.into()),
        ("incidents", counts.incidents.into()),
    ])
}

fn sampled(sampled: SampledSeal) -> Json {
    Json::object([
        ("seal", sampled.seal.into()),
        ("action", sampled.action.into()),
        ("time", time(sampled.time)),
        ("file", sampled.site.file.into()),
        ("line", sampled.site.line.into()),
    ])
}
