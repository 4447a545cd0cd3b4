//! SPEC.md, "`show`".

use super::gateway::{batches, chain, digest, field, stories, stream};
use super::{Scratch, check, options};
use crate::{Input, Mode, Options, Story, show};

/// The sequences of the first story's paid request, refunded request and refusal.
const PAID: [u64; 7] = [1, 2, 3, 4, 5, 6, 7];
const REFUNDED: [u64; 7] = [8, 9, 10, 11, 12, 13, 14];
const REFUSED: [u64; 2] = [16, 17];

/// Enough for the search to let its first entries go.
const FAR: usize = 51_000;

fn piped(id: &str, lines: &[String]) -> Story {
    show(id, [Input::reader("log", lines.join("\n").as_bytes())], &Options::default()).unwrap()
}

fn filed(id: &str, lines: &[String]) -> Story {
    let scratch = Scratch::new();
    show(id, [Input::path(scratch.write("log", lines.join("\n")))], &Options::default()).unwrap()
}

fn sequences(story: &Story) -> Vec<u64> {
    story.records().filter_map(|record| record.site.sequence).collect()
}

fn rules(story: &Story) -> Vec<&'static str> {
    story.findings().map(|finding| finding.rule.name()).collect()
}

fn text(story: &Story) -> String {
    let mut out = Vec::new();
    story.write_text(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// Two stories, with `members` added to the payload at each of these places.
fn labelled(members: &[(usize, &str)]) -> Vec<String> {
    let mut payloads = stories(2);
    for &(at, members) in members {
        payloads[at].pop();
        payloads[at] += &format!(",{members}}}");
    }
    payloads
}

fn event(seal: &str) -> String {
    format!(
        r#"{{"type":"GOVERNANCE_TRACE","schema_version":1,"phase":"EXECUTED","seal_ref":"{seal}"}}"#
    )
}

#[test]
fn every_id_of_a_request_gives_all_its_records_and_no_others() {
    let records =
        stream(&labelled(&[(6, r#""receipt_id":"receipt-one","thread_id":"thread-one""#)]));
    let hashes = PAID.map(|at| field(&records[at as usize], "record_hash"));
    let others = [digest("a1"), "a1".into(), "receipt-one".into(), "thread-one".into()];
    for id in hashes.iter().chain(&others) {
        for asked in [id, id.get(..8).unwrap_or(id)] {
            let story = piped(asked, &records);
            assert_eq!((sequences(&story), story.candidates()), (PAID.into(), vec![id.clone()]));
            assert_eq!((story.is_complete(), rules(&story)), (true, vec![]));
        }
    }
    assert_eq!(sequences(&piped("b1", &records)), REFUNDED);
    assert_eq!(sequences(&piped(&field(&records[17], "record_hash"), &records)), REFUSED);
    assert_eq!(sequences(&piped(&format!("{}…", &digest("a1")[..8]), &records)), PAID);
    assert_eq!(sequences(&piped(&format!("{}...", &digest("a1")[..12]), &records)), PAID);
}

#[test]
fn a_trace_id_is_found_but_not_followed() {
    let records = stream(&stories(1));
    let shared = field(&records[0], "trace_id");
    assert!(records.iter().all(|record| field(record, "trace_id") == shared));
    assert_eq!(sequences(&piped(&shared, &records)).len(), records.len());
    assert_eq!(sequences(&piped("a1", &records)), PAID);
}

#[test]
fn a_prefix_needs_eight_characters_and_one_meaning() {
    let ids = [(6, r#""receipt_id":"receipt-10""#), (26, r#""receipt_id":"receipt-1""#)];
    let records = stream(&labelled(&ids));
    let ambiguous = piped("receipt-", &records);
    assert_eq!(ambiguous.candidates(), ["receipt-1", "receipt-10"]);
    assert!(!ambiguous.is_found() && sequences(&ambiguous).is_empty());
    assert!(text(&ambiguous).contains("AMBIGUOUS: it starts 2 ids\n\n  receipt-1\n  receipt-10\n"));

    assert_eq!(sequences(&piped("receipt-1", &records)), PAID.map(|at| at + 20));
    let short = piped(&digest("a1")[..7], &records);
    assert!(short.candidates().is_empty() && text(&short).contains("needs 8 characters"));
}

#[test]
fn the_findings_are_those_of_verify_that_tell_of_the_request() {
    let mut payloads = stories(2);
    payloads.insert(8, payloads[4].clone());
    payloads.remove(28);
    let records = stream(&payloads);
    let mut options = options(Mode::Stream);
    options.expected.settled = true;
    let (audit, log) = (check(&records, &options), records.join("\n"));
    let of = |id| show(id, [Input::reader("log", log.as_bytes())], &options).unwrap();

    let (replayed, unsettled) = (of("a1"), of("a2"));
    assert_eq!((rules(&replayed), rules(&unsettled)), (vec!["single_use"], vec!["settlement"]));
    assert!(replayed.findings().chain(unsettled.findings()).eq(audit.findings()));
    assert!(rules(&of("b1")).is_empty() && text(&of("b1")).contains("2 findings in all"));
}

#[test]
fn an_ill_formed_record_is_still_its_requests() {
    let mut payloads = stories(1);
    payloads[12] = payloads[12].replace("ROLLED_BACK", "UNDONE");
    let story = piped(&digest("b1"), &stream(&payloads));
    assert_eq!(sequences(&story), REFUNDED);
    assert!(story.findings().any(|finding| finding.sequence == Some(12)));
}

#[test]
fn an_overlap_gives_each_record_once() {
    let records = stream(&stories(1));
    assert_eq!(sequences(&piped("a1", &[&records[..6], &records[2..]].concat())), PAID);
}

#[test]
fn a_batch_that_is_not_as_signed_is_a_finding_of_the_requests_in_it() {
    let scratch = Scratch::new();
    let mut batches = batches(&chain("c", &stories(1), &[]), 8);
    batches[0].data.push('\n');
    batches.iter().for_each(|batch| batch.store(&scratch, "archive"));
    let options =
        Options { custody_key: Some("fixtures/archive.pem".into()), ..options(Mode::Archive) };
    let of = |id| show(id, [Input::path(scratch.0.join("archive"))], &options).unwrap();
    let has_other_digest = |id| rules(&of(id)).contains(&"custody_digest");
    assert_eq!((sequences(&of("a1")), sequences(&of("b1"))), (PAID.into(), REFUNDED.into()));
    assert!(has_other_digest("a1") && !has_other_digest("b1"));
}

#[test]
fn a_request_that_reaches_far_back_is_whole_from_a_file_and_said_not_to_be_from_a_pipe() {
    let mut payloads = labelled(&[(6, r#""receipt_id":"late""#)]);
    payloads.splice(4..4, vec![r#"{"type":"OTHER"}"#.to_owned(); FAR]);
    let records = stream(&payloads);
    let (whole, part) = (filed("late", &records), piped("late", &records));
    assert_eq!(sequences(&whole), PAID.map(|at| if at < 4 { at } else { at + FAR as u64 }));
    assert_eq!(sequences(&part), sequences(&whole)[3..]);
    assert!(whole.is_complete() && !part.is_complete() && text(&part).contains("INCOMPLETE"));
}

#[test]
fn a_finding_after_very_many_others_is_listed_or_said_to_be_missing() {
    let events = Vec::from_iter((0..FAR).map(|number| event(&format!("seal-{number}"))));
    let last = format!("seal-{}", FAR - 1);
    let (whole, part) = (filed(&last, &events), piped(&last, &events));
    assert_eq!(Vec::from_iter(whole.findings().map(|it| it.incident)), [FAR as u64]);
    assert!(whole.is_complete() && !part.is_complete());
    assert!(text(&part).contains("has 1 event and 1 finding"));

    // It starts 110 other seals, and all those come first.
    let events = Vec::from_iter(events.into_iter().rev());
    let story = filed("seal-100", &events);
    assert_eq!(Vec::from_iter(story.records().map(|it| it.site.line)), [Some(FAR as u64 - 100)]);
}

#[test]
fn an_id_that_very_many_entries_bear_is_cut_short_and_says_so() {
    let story = piped("a", &vec![event("a"); 1001]);
    assert!(story.records().count() == 1000 && !story.is_complete());
    assert!(piped("a", &vec![event("a"); 1000]).is_complete());
}

#[test]
fn text_from_the_log_cannot_reach_the_terminal() {
    let hostile = r#""receipt_id":"receipt\u001b[2J","thread_id":"x\nSeal     forged""#;
    let text = text(&piped("a1", &stream(&labelled(&[(6, hostile)]))));
    assert!(text.contains("[2J") && !text.contains('\x1b') && !text.contains("\nSeal     forged"));
}
