//! The options, counts and chains that the `detail` of one of our reports states.
//!
//! A detail is sentences, and those that state a fact start with a label. The rest is wording.

use std::ops::RangeInclusive;

use crate::json::Document;
use crate::terms::decimal;
use crate::time::Day;

const OPTIONS_LABEL: &str = "Options: ";

/// One thing that a detail states.
#[derive(Debug, PartialEq)]
pub enum Statement {
    /// The verdict's word is `CONFORMANT`, or is not.
    Passes(bool),
    /// The count at this path below a result's `developer_fields`.
    Count(Vec<String>, u64),
    /// The strings of the array at this path.
    List(&'static [&'static str], Vec<String>),
    /// Members of one of `coverage.chains`, each with its value as text.
    Chain(Vec<(&'static str, String)>),
    /// Options after the first, or ones that are not a JSON object.
    UnreadableOptions,
}

/// The options that a detail states, and the detail without them.
pub fn take_options(detail: &str) -> (Option<Document>, String) {
    /// A string among the options may hold the two characters that end them, but hardly often.
    const TRIES: usize = 8;
    let taken = detail.split_once(OPTIONS_LABEL).and_then(|(before, after)| {
        after.match_indices("}.").take(TRIES).find_map(|(at, _)| {
            let options = Document::from_file(&after.as_bytes()[..=at]).ok()?;
            Some((Some(options), [before, after[at + 2..].trim_start()].concat()))
        })
    });
    taken.unwrap_or((None, detail.into()))
}

/// What a detail states, once its options are taken.
pub fn statements(detail: &str) -> Vec<Statement> {
    let mut stated = Vec::new();
    for sentence in unquoted(detail).split(". ").map(|it| it.trim().trim_end_matches('.')) {
        match sentence.split_once(": ").unwrap_or(("", sentence)) {
            ("Options", _) => stated.push(Statement::UnreadableOptions),
            ("Checked" | "Earlier", text) => stated.extend(counted_nouns(text)),
            ("Repeated", text) => stated.extend(leading_count(&["coverage", "repeated"], text)),
            ("Types", text) => stated.extend(tally("event_types", text)),
            ("Verdicts", text) => stated.extend(tally("verdicts", text)),
            ("Failed tiers", text) => stated.extend(tally("failing_tiers", text)),
            ("Chain", text) => stated.extend(chain(text)),
            ("", text) => stated.extend(headline(text)),
            _ => {}
        }
    }
    stated
}

/// The fewest and the most findings that a rule's detail can mean, if it lists any. They differ
/// because a message may quote a log that imitates the mark of a finding.
pub fn stated_findings(detail: &str) -> Option<RangeInclusive<u64>> {
    let is_marked = |item: &&str| {
        let mark = item.split_once(": ").map_or("", |(mark, _)| mark);
        mark == "stream" || mark.strip_prefix('#').and_then(count).is_some()
    };
    let marked = detail.split("; ").filter(is_marked).count() as u64;
    let last = detail.rsplit("; ").next()?;
    let more = last.strip_prefix("and ").and_then(|rest| count(rest.strip_suffix(" more")?));
    let most = marked.saturating_add(more.unwrap_or(0));
    let fewest = if detail.contains('"') { more.unwrap_or(0).saturating_add(1) } else { most };
    (marked > 0).then_some(fewest..=most)
}

/// The text with each quotation emptied, since what a log says is no claim of the report's.
fn unquoted(detail: &str) -> String {
    Vec::from_iter(detail.split('"').step_by(2)).join("\"\"")
}

/// `CONFORMANT (a slice of chain c that starts at 5; from sequence 7)`.
fn headline(text: &str) -> Vec<Statement> {
    let (word, notes) = text.split_once(" (").unwrap_or((text, ""));
    if !["CONFORMANT", "NOT CONFORMANT", "UNDECIDED"].contains(&word) {
        return Vec::new();
    }
    let mut stated = vec![Statement::Passes(word == "CONFORMANT")];
    for note in notes.split([';', ')']).map(str::trim) {
        stated.extend(period(note).chain(postures(note)));
        if note.ends_with(" in earlier periods") {
            stated.extend(leading_count(&["earlier_findings"], note));
        }
        for (lead, member) in
            [("starts at ", "first_sequence"), ("from sequence ", "from_sequence")]
        {
            let Some(sequence) = word_after(lead, note) else { continue };
            let id = word_after("of chain ", note).filter(|id| *id != "\"\"");
            let id = id.map(|id| ("chain_id", id.into()));
            stated.push(Statement::Chain(
                id.into_iter().chain([(member, sequence.into())]).collect(),
            ));
        }
    }
    stated
}

/// `2026-07-01 to 2026-09-30, with 3 batches before it only as context`.
fn period(note: &str) -> impl Iterator<Item = Statement> {
    let (days, context) = note.split_once(", with ").unwrap_or((note, ""));
    let days = days.split_once(" to ").filter(|(first, _)| Day::parse(first).is_some());
    let days = days.map(|(first, last)| {
        Statement::List(&["evidence", "options", "period"], vec![first.into(), last.into()])
    });
    days.into_iter().chain(leading_count(&["coverage", "context_batches"], context))
}

/// `posture production and staging, but unstated in 2 batches`.
fn postures(note: &str) -> Option<Statement> {
    let names = note.strip_prefix("posture ")?.split(',').next()?.split(" and ");
    let names = Vec::from_iter(names.map(String::from));
    let are_all_plain = names.iter().all(|name| !name.contains([' ', '"']));
    are_all_plain.then_some(Statement::List(&["coverage", "deployment_postures"], names))
}

fn leading_count(path: &[&str], text: &str) -> Option<Statement> {
    let number = count(text.split(' ').next()?)?;
    Some(Statement::Count(path.iter().map(|&name| name.into()).collect(), number))
}

/// `10 records in 4 batches: 5 decisions, 1 seal consumed`.
fn counted_nouns(text: &str) -> Vec<Statement> {
    let words: Vec<_> = text.split(' ').map(|word| word.trim_end_matches([',', ':'])).collect();
    let statement = |pair: &[&str]| {
        let path: &[&str] = match pair[1] {
            "event" | "events" | "record" | "records" => &["checked"],
            "finding" | "findings" => &["earlier_findings"],
            "batch" | "batches" => &["coverage", "batches"],
            "decision" | "decisions" => &["coverage", "decisions"],
            "execution" | "executions" | "seal" | "seals" => &["coverage", "executions"],
            _ => return None,
        };
        leading_count(path, pair[0])
    };
    words.windows(2).filter_map(statement).collect()
}

/// `ALLOW 8, DENY 1`.
fn tally(member: &str, text: &str) -> Vec<Statement> {
    let statement = |item: &str| {
        let (name, number) = item.split_once(' ').filter(|(name, _)| *name != "\"\"")?;
        Some(Statement::Count(["coverage", member, name].map(String::from).into(), count(number)?))
    };
    text.split(", ").filter_map(statement).collect()
}

/// `c: sequences 5 to 9, a slice, missing 7; head 0a1b…`.
fn chain(text: &str) -> Option<Statement> {
    let (id, text) = text.split_once(": ")?;
    let is_plain = !id.contains([' ', '"']);
    let range = text.split_once("sequences ").map_or("", |(_, range)| range);
    let members = [
        ("chain_id", is_plain.then_some(id)),
        ("first_sequence", word_after("sequences ", text)),
        ("last_sequence", word_after(" to ", range)),
        ("head_hash", word_after("head ", text).filter(|head| *head != "none")),
        ("from_genesis", text.contains("from genesis").then_some("true")),
        ("from_genesis", text.contains("a slice").then_some("false")),
        ("gaps", (!text.contains("missing")).then_some("0")),
    ];
    let stated = members.into_iter().filter_map(|(name, value)| Some((name, value?.into())));
    Some(Statement::Chain(stated.collect()))
}

fn word_after<'a>(lead: &str, text: &'a str) -> Option<&'a str> {
    text.split_once(lead)?.1.split(' ').next().map(|word| word.trim_end_matches([',', ';']))
}

fn count(word: &str) -> Option<u64> {
    decimal(&word.replace(',', ""))
}
