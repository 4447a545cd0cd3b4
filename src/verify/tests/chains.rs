//! Damage that the hash chain must reveal, and changes of form that must not matter.

use super::gateway::{chain, field, stories, stream, with_digests};
use super::{check, found, options, try_lines};
use crate::json::{Document, Json};
use crate::report::json::write_audit;
use crate::rng::Rng;
use crate::{Input, Mode, Options, verify};

#[test]
fn any_changed_hashed_byte_is_refused() {
    let optional = [
        "classification_reason",
        "pause_token",
        "previous_chain_head_hash",
        "previous_batch_attestation_digest",
    ];
    let (mut rng, honest) =
        (Rng(3), chain("main", &stories(1)[..3], &optional.map(|name| (name, "é"))));
    assert!(check(&honest, &options(Mode::Stream)).verdict().is_verified());
    for (record, line) in honest.iter().enumerate() {
        // Only `stream_id`, the last field, is outside the hash. A hex digit has two spellings.
        for at in 0..line.find("\"stream_id\"").unwrap() {
            let mut bytes = line.clone().into_bytes();
            let old = bytes[at];
            while bytes[at].eq_ignore_ascii_case(&old) {
                bytes[at] = *rng.pick(b"0123456789abcdefxyz\"\\{}:, ");
            }
            let mut lines = honest.clone();
            lines[record] = String::from_utf8(bytes).unwrap();
            let passes = try_lines(&lines, &options(Mode::Stream))
                .is_ok_and(|audit| audit.verdict().is_verified());
            assert!(!passes, "{}", lines[record]);
        }
    }
}

#[test]
fn any_inner_record_dropped_copied_elsewhere_or_swapped_is_refused() {
    let honest = stream(&stories(1));
    let is_broken = |change: &dyn Fn(&mut Vec<String>)| {
        let mut lines = honest.clone();
        change(&mut lines);
        match try_lines(&lines, &options(Mode::Stream)) {
            Ok(audit) => found(&audit).contains("chain_continuity"),
            Err(error) => error.to_string().contains("in reverse"),
        }
    };
    for a in 0..honest.len() {
        let is_inner = a > 0 && a < honest.len() - 1;
        assert_eq!(is_broken(&|lines| _ = lines.remove(a)), is_inner);
        for b in 0..honest.len() {
            let is_repeat = b == a || b == a + 1;
            assert_eq!(is_broken(&|lines| lines.insert(b, honest[a].clone())), !is_repeat);
            assert_eq!(is_broken(&|lines| lines.swap(a, b)), a != b);
        }
    }
}

#[test]
fn coverage_names_the_ends_and_the_gaps() {
    let lines = stream(&stories(1));
    let audit =
        check(&[&lines[1..4], &lines[7..9], &lines[10..11]].concat(), &options(Mode::Stream));
    let chain = &audit.chains()[0];
    assert_eq!((chain.first_sequence, chain.last_sequence, chain.gaps), (Some(1), Some(10), 2));
    assert_eq!(chain.missing, [(4, 6), (9, 9)]);
    assert_eq!(chain.head_hash.unwrap().to_string(), field(&lines[10], "record_hash"));
    let gap = audit.findings().next().unwrap();
    assert_eq!((gap.chain_id, gap.sequence), (Some("main"), Some(7)));
    assert!(!chain.is_from_genesis() && !chain.signatures_checked);
}

fn as_redis(record: &Json) -> Json {
    let Json::Object(members) = record else { unreachable!() };
    let fields = members.iter().flat_map(|(name, value)| [name.as_str().into(), value.clone()]);
    Json::Array(vec!["1-0".into(), Json::array(fields)])
}

#[test]
fn neither_the_form_nor_the_threads_change_a_finding() {
    let mut payloads = stories(60);
    (0..40).for_each(|i| payloads.swap(i * 29, i * 29 + 2));
    let events = payloads.iter().map(|payload| with_digests(payload)).collect();
    for (lines, mode) in [(stream(&payloads), Mode::Stream), (events, Mode::Trace)] {
        let expected = found(&check(&lines, &options(mode)));
        assert!(expected.contains("no_direct_bind"));
        let values: Vec<Json> =
            lines.iter().map(|line| Document::default().parse(line).unwrap().into()).collect();
        for text in [
            format!("\u{feff}\r\n{}\r\n\r\n", lines.join("\r\n")),
            values.iter().map(Json::pretty).collect(),
            Json::Array(values.clone()).pretty(),
            values
                .chunks(500)
                .map(|page| Json::array(page.iter().map(as_redis)).compact() + "\n[]\n")
                .collect(),
        ] {
            let [one, many] = [1, 5].map(|threads| {
                let audit = verify(
                    [Input::reader("log", text.as_bytes())],
                    &Options { threads, ..options(mode) },
                )
                .unwrap();
                assert_eq!(found(&audit), expected);
                let mut json = Vec::new();
                write_audit(&mut json, &audit).unwrap();
                json
            });
            assert!(one == many);
        }
    }
}

#[test]
fn a_short_list_keeps_exact_counts_and_the_first_of_each_rule() {
    let mut lines = vec![String::from("5"); 70];
    lines.push(with_digests(&stories(1)[5]));
    for (max_findings, listed) in
        [(0, "0 schema"), (2, "0 schema"), (4, "0 schema, 1 schema, 2 schema")]
    {
        let audit = check(&lines, &Options { max_findings, ..options(Mode::Trace) });
        assert_eq!(found(&audit), format!("{listed}, 70 no_direct_bind"));
        assert_eq!(
            audit.rules().map(|(_, count)| count).collect::<Vec<_>>(),
            [70, 0, 0, 0, 0, 1, 0]
        );
    }
}

#[test]
fn coverage_counts_everything_in_bounded_room() {
    let mut payloads = stories(1);
    payloads.push(payloads[4].clone());
    payloads.extend((0..300).map(|name| format!("{{\"type\":\"{name}\"}}")));
    payloads.insert(0, "{\"type\":\"other\"}".into());
    let coverage = check(&stream(&payloads), &options(Mode::Stream)).coverage;
    let (total, types) = (coverage.total(), coverage.event_types.counts());
    assert_eq!([total.entries, total.decisions(), total.executions, total.faulty], [322, 2, 3, 1]);
    assert_eq!((coverage.timeline.len(), coverage.timeline[5].faulty), (81, 1));
    // The story has 14 types, so 241 of the 300 have room.
    assert_eq!((types.len(), &types[255]), (256, &("other".into(), 60)));
}

#[test]
fn a_bundle_has_a_limit() {
    let bundle =
        |count: usize| format!("{{\"conformant_trace\":[{}{{}}]}}", "{},".repeat(count - 1));
    assert_eq!(check(&[bundle(250_000)], &options(Mode::Trace)).skipped(), 250_000);
    assert!(try_lines(&[bundle(250_001)], &options(Mode::Trace)).is_err());
}

#[test]
fn the_chains_of_plain_files_have_a_limit() {
    let payloads = [r#"{"type":"X"}"#.into()];
    let lines = Vec::from_iter((0..10_001).flat_map(|id| chain(&id.to_string(), &payloads, &[])));
    assert_eq!(check(&lines[1..], &options(Mode::Stream)).chains().len(), 10_000);
    let error = try_lines(&lines, &options(Mode::Stream)).unwrap_err();
    assert!(error.to_string().contains("limit of 10000 chains"), "{error}");
    assert_eq!(error.line(), Some(10_001));
}
