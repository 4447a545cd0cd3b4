//! The story of one request as text for a terminal.

use std::io::{self, Write};

use super::record::StoryRecord;
use super::step::step;
use crate::evidence::{Payload, Record};
use crate::id::Id;
use crate::report::finding::Finding;
use crate::report::text::layout::{moment, with_short_hashes};
use crate::report::wording::{counted, grouped, name, printable, wrapped};
use crate::rule::Mode;
use crate::verify::Story;
use crate::verify::views::search::{Content, MOST_CANDIDATES, MOST_TAKEN, SHORTEST_PREFIX};

/// Of each kind of id, this many are named.
const MOST_IDS: usize = 4;

pub fn write(
    out: &mut dyn Write,
    story: &Story,
    records: &[StoryRecord],
    findings: &[Finding],
) -> io::Result<()> {
    let mut lines = Vec::new();
    let (asked, candidates) = (name(&story.id), story.candidates());
    let noun = if story.audit.mode() == Mode::Trace { "event" } else { "record" };
    let mut notes = match &candidates[..] {
        [] => {
            lines.push(format!("sealcheck show: {asked} is NOT FOUND"));
            vec![not_found(story)]
        }
        [id] => {
            let [records_count, findings_count] = [
                counted(records.len() as u64, noun),
                counted(findings.len() as u64 + story.unlisted_findings(), "finding"),
            ];
            lines.push(format!(
                "sealcheck show: {} has {records_count} and {findings_count}",
                name(id)
            ));
            lines.extend(ids(story));
            lines.extend(steps(story, records, findings));
            limits(story)
        }
        _ => {
            let at_least = if candidates.len() == MOST_CANDIDATES { "at least " } else { "" };
            let count = candidates.len();
            lines.push(format!(
                "sealcheck show: {asked} is AMBIGUOUS: it starts {at_least}{count} ids"
            ));
            lines.push(String::new());
            lines.extend(candidates.iter().map(|id| format!("  {}", name(id))));
            vec!["Give more of its characters.".into()]
        }
    };
    if let Some(period) = story.audit.coverage.period {
        notes.push(format!("Nothing after {} was searched.", period.last()));
    }
    if story.audit.earlier_findings().is_some() {
        notes.push("What the checkpoint covers was not searched.".into());
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    write!(out, "\n{}", wrapped(&notes.join(" ")))?;
    findings.first().map_or(Ok(()), |finding| {
        writeln!(out, "For a clause's meaning: sealcheck explain {}", finding.clause)
    })
}

fn not_found(story: &Story) -> String {
    let kinds = match story.audit.mode() {
        Mode::Trace => "No event has it as its seal, and a trace has no other ids.",
        Mode::Stream | Mode::Archive => {
            "No record has it as a seal, record hash, debit id, trace id, thread id or receipt id."
        }
    };
    match story.id.chars().count() {
        SHORTEST_PREFIX.. => kinds.into(),
        _ => format!("{kinds} The start of an id needs {SHORTEST_PREFIX} characters or more."),
    }
}

/// The ids by which the request can be found in other systems, each whole.
fn ids(story: &Story) -> Vec<String> {
    const LABELS: [&str; 6] = ["Seal", "Debit", "Receipt", "Thread", "Trace", "Chain"];
    let mut kinds: [Vec<&Id>; LABELS.len()] = Default::default();
    for (_, content) in story.search.entries() {
        let ids = match content {
            Content::Record { record, .. } => ids_of(record),
            Content::Event { seal, .. } => [Some(seal), None, None, None, None, None],
        };
        for (known, id) in kinds.iter_mut().zip(ids) {
            let id = id.filter(|id| !id.is_empty() && !known.contains(id));
            known.extend(id);
        }
    }
    let mut lines = vec![String::new()];
    for (label, ids) in LABELS.into_iter().zip(kinds) {
        let mut texts = Vec::from_iter(ids.iter().take(MOST_IDS).map(|id| name(&id.text())));
        texts.extend((ids.len() > MOST_IDS).then(|| format!("and {} more", ids.len() - MOST_IDS)));
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        lines.extend(labels.zip(texts).map(|(label, text)| format!("{label:<8} {text}")));
    }
    lines
}

fn ids_of(record: &Record) -> [Option<&Id>; 6] {
    let labels = record.labels.as_deref();
    let (seal, debit) = match &record.payload {
        Payload::Commit(commit) => (None, Some(&commit.debit)),
        Payload::Rollback(rollback) => (None, Some(&rollback.debit)),
        Payload::Issuance(issuance) => (Some(&issuance.seal), None),
        Payload::Consumption(consumption) => (Some(&consumption.seal), None),
        Payload::Execution(execution) => (Some(&execution.seal), None),
        Payload::Settlement(settlement) => (Some(&settlement.seal), None),
        _ => labels.map_or((None, None), |labels| (labels.seal.as_ref(), labels.debit.as_ref())),
    };
    let receipt = labels.and_then(|labels| labels.receipt_id.as_ref());
    let thread = labels.and_then(|labels| labels.thread_id.as_ref());
    [seal, debit, receipt, thread, record.trace_id.as_ref(), record.link.chain_id.as_ref()]
}

/// Each record under the name of its file, and each finding under its record.
fn steps(story: &Story, records: &[StoryRecord], findings: &[Finding]) -> Vec<String> {
    let (mut lines, mut file) = (Vec::new(), None);
    let mut elsewhere = Vec::from_iter(findings);
    let place_of = |record: &StoryRecord| {
        let line = format!("line {}", record.site.line.unwrap_or(0));
        record.site.sequence.map_or(line.clone(), |it| format!("{line}, sequence {it}"))
    };
    let width = records.iter().map(|record| place_of(record).len()).max().unwrap_or(0);
    for (record, (_, content)) in records.iter().zip(story.search.entries()) {
        let site = &record.site;
        if file.replace(&site.file) != Some(&site.file) {
            lines.extend([String::new(), format!("In {}", site.file.as_deref().unwrap_or(""))]);
        }
        let time = record.time.map_or(String::new(), |time| moment(time) + " UTC  ");
        lines.push(format!("  {time}{:<width$}  {}", place_of(record), step(content)));
        let is_here = |finding: &mut &Finding| {
            let at = finding.location.map(|it| (Some(it.file), it.line, finding.sequence));
            at == Some((site.file.as_deref(), site.line, site.sequence))
        };
        let here = elsewhere.extract_if(.., is_here);
        lines.extend(here.map(|finding| format!("    ! {}", told(finding))));
    }
    if !elsewhere.is_empty() {
        lines.extend([String::new(), "Also".into()]);
    }
    for finding in elsewhere {
        let at = finding.location.map_or(String::new(), |at| format!(" (raised at {at})"));
        lines.push(format!("    ! {}{at}", told(finding)));
    }
    lines
}

fn told(finding: &Finding) -> String {
    let undecided = if finding.undecided { ", undecided" } else { "" };
    let message = with_short_hashes(finding.message);
    format!("{} (incident {}{undecided}): {message}", finding.clause, finding.incident)
}

/// What a reader must not take the story for.
fn limits(story: &Story) -> Vec<String> {
    let mut notes = Vec::new();
    if story.search.is_cut_short {
        let most = grouped(MOST_TAKEN as u64);
        notes.push(format!("INCOMPLETE: the search stopped at {most} entries. Give a seal."));
    }
    if story.may_lack_records() {
        notes.push("INCOMPLETE: the request may have records much earlier in the evidence.".into());
    }
    if let unlisted @ 1.. = story.unlisted_findings() {
        notes.push(format!("INCOMPLETE: {} could not be listed.", counted(unlisted, "finding")));
    }
    if story.may_lack_records() || story.unlisted_findings() > 0 {
        notes.push("A pipe can be read only once, so give the evidence as files.".into());
    }
    if story.audit.mode() != Mode::Trace {
        notes.push("A record that shares only a trace id is listed if you give that id.".into());
    }
    notes.push(match story.audit.findings.counts().total() {
        0 => "This is a view, and no verdict: for that, run sealcheck verify.".into(),
        all => format!(
            "This is a view, and no verdict. The evidence has {} in all: run sealcheck verify.",
            counted(all, "finding")
        ),
    });
    notes
}
