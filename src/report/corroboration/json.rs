//! A corroboration as JSON: our result, and the reference verifier's object.

use std::io::{self, Write};

use crate::corroborate::{Corroboration, PairingCounts};
use crate::json::{Json, Pretty};
use crate::period::Period;
use crate::report::json::write_long_result;
use crate::time::Time;

pub fn write_result(out: &mut dyn Write, run: &Corroboration, most: usize) -> io::Result<()> {
    let inputs = run.sources.inputs.iter().map(|(flag, input)| {
        Json::object([
            ("flag", (*flag).into()),
            ("name", input.name.as_str().into()),
            ("sha256", input.sha256.to_string().into()),
            ("bytes", input.bytes.into()),
        ])
    });
    let rules = run.broken_rules().map(|(code, count)| (code.name(), count.into()));
    let fields = vec![
        ("evidence", run.evidence.clone()),
        ("inputs", Json::array(inputs)),
        ("checked", run.checked().into()),
        ("rules", Json::object(rules)),
    ];
    write_long_result(out, run.verdict(), &fields, |json| {
        json.open_array(Some("findings"));
        for finding in run.listed(most) {
            let members = [
                ("rule", finding.rule.into()),
                ("subject", finding.subject.into()),
                ("file", finding.file.into()),
                ("line", finding.line.into()),
                ("message", finding.message.into()),
                ("undecided", finding.undecided.into()),
                ("count", finding.count.into()),
                ("clause", format!("{}.{}", finding.rule, finding.clause).into()),
                ("time", time(finding.time)),
            ];
            write_object(json, &members)?;
        }
        json.close()?;
        json.value(Some("coverage"), &coverage(run));
        Ok(())
    })
}

fn coverage(run: &Corroboration) -> Json {
    let PairingCounts {
        pairs,
        unsigned,
        of_unpaired_keys,
        outside_period,
        calls,
        changes,
        foreign,
        repeated,
        ..
    } = run.counts;
    Json::object([
        ("pairs", pairs.into()),
        ("batches_not_handed_over", run.withheld_batches().into()),
        ("unsigned_documents", unsigned.into()),
        ("documents_of_unpaired_keys", of_unpaired_keys.into()),
        ("documents_outside_period", outside_period.into()),
        ("signing_calls", calls.into()),
        ("changes", changes.into()),
        ("foreign_entries", foreign.into()),
        ("repeated_entries", repeated.into()),
        ("first_time", time(run.export_span.map(|span| span.first))),
        ("last_time", time(run.export_span.map(|span| span.last))),
        ("assumed_project", run.assumed_project.as_deref().into()),
    ])
}

pub fn write_report(out: &mut dyn Write, run: &Corroboration) -> io::Result<()> {
    let window = |period: Period| {
        Json::object([
            ("start_utc", time(Some(period.start()))),
            ("end_utc", time(Some(period.end()))),
        ])
    };
    let members = [
        ("schema_version", "cage-audit-corroboration-report/1".into()),
        ("corroborated", run.verdict().is_verified().into()),
        ("checked_artifacts", run.checked().into()),
        ("checked_kms_events", run.counts.calls.into()),
        ("checked_admin_events", run.counts.changes.into()),
        ("matched_pairs", run.pairs().into()),
        ("verification_window", run.period.map(window).into()),
    ];
    let mut json = Pretty::new(out);
    json.open_object(None);
    members.iter().for_each(|(name, value)| json.value(Some(name), value));
    json.open_array(Some("findings"));
    for finding in run.findings.iter().map(|finding| run.describe(finding)) {
        let members = [
            ("code", finding.rule.to_ascii_uppercase().into()),
            ("subject", finding.subject.into()),
            ("detail", finding.message.into()),
        ];
        write_object(&mut json, &members)?;
    }
    json.close()?;
    json.close()
}

/// Closing each finding passes it on, so that a long list is never held as text.
fn write_object(json: &mut Pretty, members: &[(&str, Json)]) -> io::Result<()> {
    json.open_object(None);
    members.iter().for_each(|(name, value)| json.value(Some(name), value));
    json.close()
}

fn time(time: Option<Time>) -> Json {
    time.map(|time| time.to_string()).into()
}
