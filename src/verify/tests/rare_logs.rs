//! Logs that reach the arms of a rule which the test of its clause does not.

use std::path::Path;

use super::clauses::payload::*;
use super::clauses::{PASS, hashed, of_entries, of_records, of_slice, of_stream, outcome, texts};
use super::gateway::{chain, continued, digest, field, with_digests};
use super::{check, options, saved, try_lines};
use crate::json::{Json, MAX_WHOLE};
use crate::verify::order::by_name;
use crate::{Input, Mode, Options, Sampling, Start, verify};

fn from(checkpoint: impl Into<Vec<u8>>) -> Options {
    Options { checkpoint_bytes: Some(checkpoint.into()), ..options(Mode::Stream) }
}

fn checkpoint_of(records: &[String]) -> String {
    String::from_utf8(saved(&mut check(records, &options(Mode::Stream)))).unwrap()
}

fn from_sequence(sequence: u64, records: &[String]) -> String {
    let from_sequence = vec![Start { chain_id: None, sequence }];
    outcome(&check(records, &Options { from_sequence, ..options(Mode::Stream) }))
}

fn inert(count: usize) -> Vec<String> {
    hashed(&vec![other(); count])
}

#[test]
fn a_trace_event_is_held_to_its_consumption_though_the_decision_was_cut_off() {
    let stealing = issuance().set("action", "steal");
    assert_eq!(of_slice(&[consumption(), issuance()]), "0 no_direct_bind.5 undecided");
    assert_eq!(
        of_slice(&[consumption(), stealing.clone()]),
        "0 no_direct_bind.5 undecided, 1 no_direct_bind.18 firm"
    );
    assert_eq!(of_slice(&[stealing, consumption()]), "1 no_direct_bind.18 firm");
}

#[test]
fn what_only_one_of_two_trace_events_states_is_held_to_the_decision() {
    for (member, wrong) in [("action", "steal"), ("path", "revalidate")] {
        let (silent, stating) = (issuance().without(member), issuance().set(member, wrong));
        assert_eq!(of_stream(&[decision(), silent.clone(), issuance(), consumption()]), PASS);
        for [first, second] in [[silent.clone(), stating.clone()], [stating, silent]] {
            let log = [decision(), first, second, consumption()];
            assert_eq!(of_stream(&log), "3 no_direct_bind.18 firm");
        }
    }
}

#[test]
fn a_settlement_may_list_its_tiers_in_any_order_and_its_debit_twice() {
    let decided = decision().passing("ftra stpa opa confidence z:2 m:2 cbf:2 a:2");
    let debits = Json::array([debit_id('a'), format!("Debit(id={})", debit_id('a'))]);
    let settled = settlement().with(r#""commit_count":4,"tiers":["a","z","cbf","m"]"#);
    let log = [commit('a'), decided, consumption(), settled.set("debit_ids", debits)];
    assert_eq!(of_stream(&log), PASS);
}

#[test]
fn a_token_that_one_request_confirmed_may_be_released_by_another() {
    let confirmed = settlement().listing("ab").set("commit_count", 2_u64);
    let released = release().listing("b").set("seal_ref", "<another>");
    assert_eq!(of_stream(&consumed(&[confirmed, released])), PASS);
}

/// There are more of them than the reader has slots to share them in.
#[test]
fn each_of_many_decisions_keeps_its_own_terms() {
    let request = |number: usize| {
        let (tier, seal) = (format!("tier{number}"), format!("<{number}>"));
        let settled = settlement().listing("").set("tiers", Json::array([&*tier]));
        [
            decision().passing(&format!("ftra stpa opa confidence {tier}:2")),
            consumption().set("seal_ref", &*seal),
            settled.set("seal_ref", &*seal),
        ]
    };
    assert_eq!(of_records(&hashed(&Vec::from_iter((0..300).flat_map(request)))), PASS);
}

#[test]
fn a_fence_needs_a_time() {
    assert_eq!(of_stream(&[fence(1).set("timestamp_utc", " ")]), "0 reconciliation_fence.1 firm");
}

#[test]
fn a_second_chain_is_a_cut_and_each_chain_goes_on_from_its_own_head() {
    let (first, second) = (inert(4), chain("next", &texts(&[other(), receipt()]), &[]));
    assert_eq!(
        of_records(&[&first[..2], &second[..1], &first[3..], &second[1..]].concat()),
        "2 chain_continuity.13 undecided, 3 chain_continuity.5 firm, 4 no_direct_bind.13 undecided"
    );
    assert_eq!(
        of_records(&[first, second].concat()),
        "4 chain_continuity.13 undecided, 5 no_direct_bind.13 undecided"
    );
}

#[test]
fn a_repeat_of_unchecked_records_is_one_finding_and_is_not_counted_as_repeated() {
    let log = inert(4);
    let audit = check(&[&log[2..], &log].concat(), &options(Mode::Stream));
    assert_eq!(outcome(&audit), "2 chain_continuity.12 undecided");
    assert_eq!(audit.coverage.repeated, 0);
}

#[test]
fn a_hole_too_late_to_be_named_is_not_filled_by_a_repeat() {
    let log = inert(521);
    let earlier = checkpoint_of(&Vec::from_iter(log[..519].iter().step_by(2).cloned()));
    let accepted = Options { accept_earlier_findings: Some(259), ..from(earlier) };
    assert_eq!(outcome(&check(&log[519..], &accepted)), PASS);
    assert_eq!(outcome(&check(&log[517..], &accepted)), "260 chain_continuity.12 undecided");
}

#[test]
fn before_a_declared_start_only_firm_damage_is_a_finding() {
    let wrong_sum = commit('a').set("state_after", 1.0).at(9.0 * HOUR);
    let log = hashed(&[wrong_sum, other().at(0.0), other()]);
    assert_eq!(from_sequence(2, &log), PASS);
    assert_eq!(from_sequence(2, &[&log[2..], &log].concat()), PASS);
}

#[test]
fn an_event_in_a_text_is_found_through_escapes_and_other_texts_are_no_events() {
    let beside = |text: &str| {
        let message = Json::object([("message", text.into())]).compact();
        of_entries(&[with_digests(&issuance().text()), message])
    };
    let escaped = r#"{"type":"GOVERNANCE_TRACE","\u0070hase":"EXECUTED"}"#;
    assert!(beside(escaped).starts_with("1 schema."), "{}", beside(escaped));
    assert_eq!([beside("phase {2"), beside(r"{GOVERNANCE_TRACE in C:\logs")], [PASS; 2]);
}

#[test]
fn a_label_that_only_names_the_type_is_no_event() {
    let label = r#"{"label.type":"GOVERNANCE_TRACE","count":3}"#.to_owned();
    assert_eq!(of_entries(&[with_digests(&issuance().text()), label]), PASS);
}

#[test]
fn a_redis_dump_is_a_stream_though_its_first_entry_has_no_hash() {
    let dump = [r#"[["1-0",["type","GOVERNANCE_TRACE"]]]"#.to_owned()];
    assert_eq!(check(&dump, &Options::default()).mode(), Mode::Stream);
}

#[test]
fn leading_zeros_do_not_make_a_name_later() {
    assert!(by_name(Path::new("log002"), Path::new("log10")).is_lt());
}

#[test]
fn the_checkpoint_of_the_highest_sequence_reads_back() {
    let last = continued(
        "main",
        (MAX_WHOLE as usize - 1, &digest("head")),
        &texts(&[other(), other()]),
        &[],
    );
    assert_eq!(of_records(&last[1..]), PASS);
    let audit = check(&last[1..], &from(checkpoint_of(&last[1..])));
    assert_eq!(audit.chains()[0].last_sequence, Some(MAX_WHOLE));
}

#[test]
fn a_checkpoint_with_a_right_digest_and_an_impossible_row_is_refused() {
    let log = hashed(&[commit('a').at(0.0), refund('a').at(1.0)]);
    let text = checkpoint_of(&log[..1]);
    let (rows, last) = text.trim_end().rsplit_once('\n').unwrap();
    let is_refused = |old: &str, new: &str| {
        assert!(rows.contains(old), "{old}");
        let rows = rows.replace(old, new) + "\n";
        let sha256 = digest(&rows.replace("\n\"log\"\n", "\n"));
        try_lines(&log[1..], &from(rows + &last.replace(&field(last, "sha256"), &sha256)))
            .is_err_and(|refusal| refusal.to_string().contains("the checkpoint is damaged"))
    };
    assert!(!is_refused("\"stream\"}\n0", "\"stream\"}\n0"));
    assert!(is_refused("\"stream\"}\n0", "\"stream\"}\n1"));
    assert!(is_refused("\"places\"}\n1", "\"places\"}\n9007199254740993"));
    assert!(is_refused("[0,10,", "[1,10,"));
    assert!(is_refused("[\"1800000000000000\"", "[\"-9223372036854775808\""));
}

#[test]
fn a_dump_in_reverse_is_refused_in_any_file() {
    let mut log = inert(6);
    log[3..].reverse();
    let files = [&log[..3], &log[3..]].map(|records| records.join("\n"));
    let inputs = files.iter().map(|file| Input::reader("log", file.as_bytes()));
    let refusal = verify(inputs, &options(Mode::Stream)).unwrap_err();
    assert!(refusal.to_string().contains("in reverse"));
}

#[cfg(unix)]
#[test]
fn putting_files_in_order_takes_nothing_from_a_pipe() {
    use std::io::Write;
    use std::os::fd::AsRawFd;
    let (log, scratch) = (inert(3), super::Scratch::new());
    let (pipe, mut writer) = std::io::pipe().unwrap();
    writer.write_all(log[2].as_bytes()).unwrap();
    drop(writer);
    let paths = [scratch.write("log", &log[0]), format!("/dev/fd/{}", pipe.as_raw_fd()).into()];
    let audit = verify(paths.map(Input::Path), &options(Mode::Stream)).unwrap();
    assert_eq!(outcome(&audit), "1 chain_continuity.5 firm");
}

#[test]
fn a_sample_whose_size_a_result_would_round_is_refused() {
    let sample = Some(Sampling { size: usize::MAX, seed: "seed".into() });
    let refusal = try_lines(&inert(1), &Options { sample, ..options(Mode::Stream) }).err();
    let is_refused = refusal.is_some_and(|it| it.to_string().contains("--sample takes no number"));
    assert_eq!(is_refused, usize::BITS > 53);
}

#[test]
fn a_miss_of_exactly_the_tolerance_is_no_breach() {
    let at_floor = commit('a').with(
        r#""state_before":0,"cost":0,"state_after":0,"threshold":1e-9,"gamma":1,"h_t":0,"h_next":-1e-9"#,
    );
    let idle = unledgered('b').with(r#""state_before":0,"restore":1e-9,"state_after":-1e-9"#);
    assert_eq!(of_stream(&[at_floor, idle]), PASS);
}
