use super::super::identity::comparison_form;
use super::*;
use crate::json::Json;

const ATTESTED: &str = include_str!("../../../fixtures/report/attested.json");

#[test]
fn the_frozen_files_are_written_back_byte_for_byte() {
    for text in [REPORT, ATTESTED] {
        let saved = read(text, Envelope::read).unwrap();
        assert_eq!(saved.to_json().pretty(), text);
        let digest = "sha256:49379fd59e9f07ab260e6574bd5dc081bf4a039ebfd01fd339dca03cfcf19fee";
        assert_eq!(saved.report.digest(), digest);
    }
}

/// Every value that differs from `json` in one place.
fn edits(json: &Json) -> Vec<Json> {
    let scalars = [Json::Null, true.into(), false.into(), 0.0.into(), 1.0.into(), "text 12".into()];
    let mut all = [&scalars[..], &[Json::Array(vec![]), Json::Object(vec![])]].concat();
    fn splices<T: Clone>(items: &[T], edit: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
        let at = |i: usize, new: &[T]| [&items[..i], new, &items[i + 1..]].concat();
        let replaced = |i| edit(&items[i]).into_iter().map(move |new| at(i, &[new]));
        (0..items.len()).flat_map(|i| replaced(i).chain([at(i, &[])])).collect()
    }
    match json {
        Json::Array(elements) => all.extend(splices(elements, edits).into_iter().map(Json::Array)),
        Json::Object(members) => {
            let edit = |(name, value): &(String, Json)| {
                edits(value).into_iter().map(|value| (name.clone(), value)).collect()
            };
            all.extend(splices(members, edit).into_iter().map(Json::Object));
            all.push(Json::Object([&members[..], &[("extra".into(), Json::Null)]].concat()));
        }
        _ => {}
    }
    all
}

/// The digest is taken from the typed report, so nothing that is accepted may be lost in it.
#[test]
fn an_edited_file_is_refused_or_kept_whole() {
    let (mut kept, mut refused) = (0, 0);
    for edited in edits(&read(ATTESTED, |value| Ok(Json::from(value))).unwrap()) {
        match read(&edited.compact(), Envelope::read) {
            Ok(saved) => {
                assert_eq!(saved.to_json(), edited);
                kept += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(kept > 30 && refused > 500, "{kept} kept, {refused} refused");
}

#[test]
fn each_rule_of_the_format_is_held() {
    for (old, new, expected) in [
        ("report/1", "report/2", "schema_version"),
        ("trace-v1", "stream-v1", "contract_profile must be trace-v1"),
        ("events.jsonl", r" \u001c", "name must not be blank"),
        ("ca9781", "CA9781", "inputs[0]: sha256"),
        (": 2,", ": 2.0,", "checked must be an integer"),
        (": 2,", ": -2,", "checked must be an integer"),
        (": 2,", ": 9007199254740992,", "checked must be an integer"),
        (": 2,", ": 0,", "although checked is 0"),
        ("example-a", "", "provider_id"),
        ("Example Author Ltd", "銀行", "adapter_author_org"),
        ("Example Bank", "--", "counterparty_org"),
        (r#"runner_org": "Example Bank"#, r#"runner_org": "?"#, "runner_org"),
        ("1.2.3", " ", "adapter_version"),
        ("0123abc", " éééééé ", "adapter_commit"),
        ("ci@example.test", "\u{a0}", "runner_identity"),
        ("0.4.1", "", "cage_conformance_version"),
        ("+00:00", "+01:00", "timestamp_utc"),
        ("Example Author Ltd", "EXAMPLE-bank!", "must be AUTHOR_SELF_TEST"),
        ("UNVERIFIED_LOCAL", "COUNTERPARTY_VERIFIED", "must be UNVERIFIED_LOCAL"),
        (": 8,", ": 8.0,", "total_assertions"),
        (r#""passed": true"#, r#""passed": false"#, "passed_assertions must be 7"),
    ] {
        assert_refused(read(&REPORT.replacen(old, new, 1), Report::read), expected);
    }
    assert_refused(read(ATTESTED, Report::read), "unknown field");
}

#[test]
fn a_new_report_derives_its_posture_and_summary_and_reads_back() {
    let Report { inputs, mut identity, mut assertions, .. } = report();
    identity.runner_org = "example author\u{1b} ltd. 😀".into();
    assertions[1].passed = false;
    let new = |inputs, time| {
        Report::new(ReportMode::Stream, inputs, 0, identity.clone(), assertions.clone(), time)
    };
    let made = new(inputs.clone(), WRITTEN).unwrap();
    assert_eq!((made.posture(), made.is_conformant()), (Posture::AuthorSelfTest, false));
    assert_eq!((made.contract_profile, &made.timestamp), ("stream-v1", &report().timestamp));
    assert_eq!(read(&made.to_json().pretty(), Report::read), Ok(made));
    assert_refused(new(vec![], WRITTEN), "inputs must not be empty");
    assert_refused(new(inputs, 1 << 40), "timestamp_utc");
    assert!(!Report { assertions: vec![], ..report() }.is_conformant());
}

#[test]
fn the_comparison_form_agrees_with_unicode_on_every_character() {
    assert_eq!(comparison_form(" Müller & Straße-9 "), "m ller strasse 9");
    // Down, up and down again equals full case folding, except that it gives the dotless i a dot.
    for character in ('\0'..='\u{1ffff}').filter(|&character| character != 'ı') {
        let text = format!("x{character}x");
        let folded = text.to_lowercase().to_uppercase().to_lowercase();
        let runs = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
        assert_eq!(comparison_form(&text), Vec::from_iter(runs).join(" "), "{character:?}");
    }
}
