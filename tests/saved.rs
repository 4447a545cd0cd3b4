//! What a user saves: results, reports and checkpoints, and `replay` on them.

#[path = "support/desk.rs"]
mod desk;

use desk::{ARCHIVE, Desk, FAILING, IDENTITY, STREAM, TRACE};

/// A key that signed none of the fixtures.
const OTHER_KEY: &str = "-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEaxfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpZP40Li/hp/m47n60p8D54WK84zV2sxXs7LtkBoN79R9Q==\n-----END PUBLIC KEY-----\n";

fn desk(name: &str) -> Desk {
    Desk::new(name, "fixtures")
}

/// Nothing in `fixtures/saved/1` may ever be made again: it stands for what users have kept.
#[test]
fn what_was_saved_in_format_1_still_opens() {
    let desk = desk("frozen");
    for (record, evidence, code) in [
        ("trace.json", FAILING, 1),
        ("stream.json", STREAM, 0),
        ("archive.json", ARCHIVE, 0),
        ("report.json", STREAM, 0),
        ("prove.json", "", 1),
    ] {
        desk.says(&format!("replay saved/1/{record} {evidence}"), code, "replay: REPRODUCED");
    }
    checkpoints_open(&desk, "saved/1");
}

#[test]
fn a_result_in_format_1_may_order_its_findings_and_point_them_otherwise() {
    let desk = desk("frozen_order");
    let line = "replay saved/1/incidents.json stream/incidents.jsonl";
    desk.says(line, 1, "replay: REPRODUCED");
    desk.edit("saved/1/incidents.json", "\"line\": 13", "\"line\": 12");
    desk.says(line, 1, "findings[0].line");
    desk.edit("saved/1/incidents.json", "\"line\": 11", "\"line\": \"none\"");
    desk.says(line, 1, "findings[0].related.line");

    let folder = "archive/evidence-stream/2026/11/01/80e6b5d0-a9d9-4650-8c6b-df0d7796668d";
    for ending in ["ndjson", "attestation.json"] {
        let name = format!("{folder}/000000000005-000000000007.{ending}");
        std::fs::remove_file(desk.0.join(name)).unwrap();
    }
    desk.says(&format!("replay saved/1/hole.json {ARCHIVE}"), 1, "replay: REPRODUCED");
}

/// Likewise for `fixtures/saved/2`.
#[test]
fn what_was_saved_in_format_2_still_opens() {
    let desk = desk("frozen_2");
    for (record, evidence, code) in [
        ("trace.json", FAILING, 1),
        ("stream.json", "stream/failing.jsonl", 1),
        ("archive.json", &format!("{ARCHIVE} --period 2026-10"), 0),
    ] {
        desk.says(&format!("replay saved/2/{record} {evidence}"), code, "replay: REPRODUCED");
    }
    checkpoints_open(&desk, "saved/2");
}

/// Each checkpoint in `folder` is of the first part of a fixture, and the rest goes on from it.
#[track_caller]
fn checkpoints_open(desk: &Desk, folder: &str) {
    let resumed =
        |evidence, name| format!("verify {evidence} --checkpoint {folder}/{name}.checkpoint");
    let rest = |name, from: usize| {
        desk.write("rest", &desk.read(name).split_inclusive('\n').skip(from).collect::<String>())
    };
    let november = "archive/evidence-stream/2026/11 --custody-key archive.pem";
    desk.says(&resumed(november, "archive"), 0, "0 to 9, from genesis");
    rest(STREAM, 20);
    desk.says(&resumed("rest --require-settled", "stream"), 0, "0 to 39, from genesis");
    rest(FAILING, 2);
    desk.says(&resumed("rest", "trace"), 1, "already executed (see first.jsonl:2)");
    desk.edit(&format!("{folder}/trace.checkpoint"), "\"ruleset\":", "\"ruleset\":9");
    desk.says(&resumed("rest", "trace"), 2, "by a later release");
}

#[test]
fn a_report_is_conformant_exactly_when_the_result_is_verified() {
    let desk = desk("report");
    desk.write("empty", "");
    desk.write("other.pem", OTHER_KEY);
    desk.run(&format!("verify {FAILING} --checkpoint-out bad"), 1);
    let after_bad = format!("{TRACE} --checkpoint bad");
    for (evidence, code) in [
        (TRACE, 0),
        (STREAM, 0),
        (ARCHIVE, 0),
        (FAILING, 1),
        ("empty", 1),
        ("archive --custody-key other.pem", 1),
        (&after_bad, 1),
    ] {
        let line = format!("verify {evidence} --output out/report {IDENTITY}");
        desk.run_with(&[("SOURCE_DATE_EPOCH", "86400")], &line, code);
        assert!(desk.read("out/report").contains("\"1970-01-02T00:00:00+00:00\""));
        desk.says(
            "verify-report out/report",
            0,
            ["conformant=True", "conformant=False"][code as usize],
        );
        desk.says(&format!("replay out/report {evidence}"), code, "replay: REPRODUCED");
    }
    desk.write("many", &"5\n".repeat(60));
    desk.run(&format!("verify many --max-findings 0 --output out/report {IDENTITY}"), 1);
    assert!(desk.read("out/report").contains(
        "#49: many:50: schema: an entry must be an object, found 5 [schema.1]; and 10 more\""
    ));
    desk.says(
        &format!("verify absent --output out/report {IDENTITY}"),
        2,
        "out/report is older than this run",
    );
    desk.says(&format!("verify {TRACE} {}", IDENTITY.replace("0123456", "0")), 2, "at least 7");
}

#[test]
fn replay_refutes_a_report_that_was_edited_to_pass() {
    let desk = desk("edited_report");
    desk.run(&format!("verify {FAILING} --output edited {IDENTITY}"), 1);
    for (old, new) in [
        ("\"passed\": false", "\"passed\": true"),
        ("\"passed_assertions\": 1", "\"passed_assertions\": 8"),
        ("\"failed_assertions\": 7", "\"failed_assertions\": 0"),
        ("\"conformant\": false", "\"conformant\": true"),
    ] {
        desk.edit("edited", old, new);
    }
    desk.says("verify-report edited", 0, "conformant=True");
    desk.says(
        &format!("replay edited {FAILING}"),
        1,
        "\"seal\": the record has passed, the new run has failed",
    );
    desk.says(&format!("replay edited {TRACE}"), 1, "inputs: the record has");
    desk.says(&format!("replay edited {FAILING} --format json"), 1, "\"reproduced\": false");
}

#[test]
fn replay_refutes_an_edited_result_and_other_evidence() {
    let desk = desk("edited_result");
    for (evidence, code, old, new, difference) in [
        (
            TRACE,
            0,
            "\n    \"checked\": 24",
            "\n    \"checked\": 25",
            "checked: the record has 25, the new run has 24",
        ),
        (TRACE, 0, "\"sha256:", "\"sha256:0", "proof_ref:"),
        (STREAM, 0, "checked\": false", "checked\": true", "coverage.chains[0].signatures_checked"),
        (FAILING, 1, "\"seal\": 1", "\"seal\": 0", "rules.seal"),
        (FAILING, 1, "\"line\": 4", "\"line\": 5", "findings[1].line"),
        (
            TRACE,
            0,
            "\"options\": {}",
            "\"options\": {\"from_sequence\": 5}",
            "options.from_sequence",
        ),
        (TRACE, 0, "\"skipped\": 0,", "", "skipped: the record has nothing"),
        (TRACE, 0, "\"chains\": []", "\"chains\": {}", "chains: the record has an object"),
        (FAILING, 1, "\"UNVERIFIABLE\"", "\"VERIFIED\"", "status"),
        (
            FAILING,
            1,
            "\"skipped\"",
            "\"approved\": true, \"skipped\"",
            "approved: the record has true, the new run has nothing",
        ),
    ] {
        desk.write("result", &desk.run(&format!("verify {evidence} --format json"), code));
        desk.write("renamed", &desk.read(evidence));
        desk.says("replay result renamed --format json", code, "\"reproduced\": true");
        desk.edit("result", old, new);
        desk.says("replay result renamed", 1, difference);
    }
    desk.write("result", &desk.run(&format!("verify {TRACE} --format json"), 0));
    desk.write("other", &(desk.read(TRACE) + "\n"));
    desk.write("many", &"5\n".repeat(60));
    desk.write("long", &desk.run("verify many --format json", 1));
    desk.says("replay long many", 1, "... and 40 more");
    desk.says("replay result other", 1, "inputs[0].sha256");
    desk.says(&format!("replay {TRACE} {TRACE}"), 2, "expected nothing after the value");
    desk.edit("saved/1/prove.json", "TierPasses", "Passes");
    desk.says("replay saved/1/prove.json", 1, "replay: REPRODUCED");
    desk.edit("saved/1/prove.json", "\"states\": 17", "\"states\": 18");
    desk.says("replay saved/1/prove.json", 1, "runs[0].states");
    for more in [TRACE, "--require-genesis", "--checkpoint x", "--accept-earlier-findings 1"] {
        desk.says(&format!("replay saved/1/prove.json {more}"), 2, "no files");
    }
    desk.edit("saved/1/trace.json", "\"ruleset\": 1", "\"ruleset\": 0");
    desk.says(&format!("replay saved/1/trace.json {FAILING}"), 1, "held to today's rules");
    desk.edit("saved/1/trace.json", "\"ruleset\": 0", "\"ruleset\": 99");
    desk.says(&format!("replay saved/1/trace.json {FAILING}"), 2, "by a later release");
}

#[test]
fn a_result_brings_its_demands_but_cannot_narrow_the_check() {
    let desk = desk("narrow");
    desk.write("slice", &desk.read(STREAM).split_inclusive('\n').skip(12).collect::<String>());
    desk.write("result", &desk.run("verify slice --from-sequence 39 --format json", 0));
    assert!(desk.read("result").contains("\"from_sequence\": 39\n"));
    desk.says("replay result slice", 1, "NOT REPRODUCED");
    desk.write("hiding", &desk.read("result").replacen("\"from_sequence\": 39\n", "", 1));
    desk.says(
        "replay hiding slice --from-sequence 39",
        1,
        "options.from_sequence: the record has nothing",
    );
    desk.says("replay result slice --from-sequence 39", 0, "replay: REPRODUCED");
    desk.says("replay saved/1/archive.json archive", 2, "needs --custody-key");

    desk.write(
        "result",
        &desk.run(&format!("verify {STREAM} --publish-failures 1 --format json"), 1),
    );
    desk.says(&format!("replay result {STREAM}"), 1, "replay: REPRODUCED");
    desk.says(
        &format!("replay result {STREAM} --publish-failures 0"),
        1,
        "options.publish_failures",
    );
    desk.says(
        &format!("replay saved/1/stream.json {STREAM} --require-settled"),
        0,
        "replay: REPRODUCED",
    );
}

#[test]
fn only_the_reader_may_have_chain_records_read_as_a_trace() {
    let desk = desk("mode");
    // The payloads are sound, and the chain is not.
    desk.edit(STREAM, "9b08923d-10c6", "0b08923d-10c6");
    desk.run(&format!("verify {STREAM}"), 1);
    let line = format!("verify --trace {STREAM} --format json --output r.json {IDENTITY}");
    desk.write("result.json", &desk.run(&line, 0));
    desk.says(&format!("replay result.json {STREAM}"), 1, "give --trace if you accept that");
    desk.says(&format!("replay r.json {STREAM}"), 1, "mode: the record has trace");
    for record in ["result.json", "r.json"] {
        desk.says(&format!("replay {record} --trace {STREAM}"), 0, "replay: REPRODUCED");
    }
}

#[test]
fn what_the_detail_of_a_report_states_is_compared_and_its_wording_is_not() {
    let desk = desk("detail");
    let report = desk.read("saved/1/report.json");
    for (old, new, code, words) in [
        ("Whether newer records exist", "If 7 records follow", 0, "replay: REPRODUCED"),
        ("Options: {}", r#"Options: {\"require_genesis\":true}"#, 0, "replay: REPRODUCED"),
        ("Options: {}", r#"Options: {\"expected_refusal_count\":9}"#, 1, "\"refusal_evidence\""),
        ("Options: {}", r#"Options: {\"custody_key\":\"00\"}"#, 1, "options.custody_key"),
        ("Options: {}.", "Options: {}. Options: {}.", 1, "stated twice"),
        ("40 records", "4,000 records", 1, "checked: the record has 4000"),
        ("5 executions", "1 execution", 1, "executions: the record has 1"),
        ("DENY 1", "DENY 0", 1, "DENY: the record has 0"),
        ("CBF_COMMIT 4", "CBF_ROLLBACK 4", 1, "CBF_ROLLBACK: the record has 4"),
        ("0 to 39", "0 to 99", 1, "last_sequence: the record has 99"),
        ("from genesis", "a slice", 1, "from_genesis"),
        ("head d2", "head 00", 1, "head_hash"),
        ("Chain: 9b", "Chain: 00", 1, "chain_id"),
        ("CONFORMANT.", "CONFORMANT (from sequence 5).", 1, "from_sequence"),
    ] {
        desk.write("r.json", &report);
        desk.edit("r.json", old, new);
        desk.says(&format!("replay r.json {STREAM}"), code, words);
    }
    desk.write("many", &"5\n".repeat(60));
    desk.run(&format!("verify many --output r.json {IDENTITY}"), 1);
    desk.says("replay r.json many", 1, "replay: REPRODUCED");
    desk.edit("r.json", "and 10 more", "and 1 more");
    desk.says("replay r.json many", 1, "findings: the record has 51, the new run has 60");
}

#[test]
fn the_period_and_the_posture_beside_a_report_s_verdict_are_compared() {
    let (desk, october) = (desk("headline"), format!("{ARCHIVE} --period 2026-10"));
    for (evidence, old, new, words) in [
        (ARCHIVE, "CONFORMANT (", "CONFORMANT (2026-01-01 to 2026-12-31; ", "period"),
        (&october, "(2026-10-01 to", "(2026-01-01 to", "period"),
        (&october, "10-31; ", "10-31, with 7 batches before it only as context; ", "context"),
        (ARCHIVE, "posture production", "posture staging", "deployment_postures"),
        (ARCHIVE, "production)", "production; 2 findings in earlier periods)", "earlier"),
        (ARCHIVE, "Types:", "Repeated: 5 records came again. Types:", "repeated"),
    ] {
        desk.run(&format!("verify {evidence} --output r.json {IDENTITY}"), 0);
        desk.run(&format!("replay r.json {evidence}"), 0);
        desk.edit("r.json", old, new);
        desk.says(&format!("replay r.json {evidence}"), 1, &format!("\"input\", {words}"));
    }
}

#[test]
fn a_report_s_input_fails_on_earlier_findings_though_the_period_has_its_own() {
    let desk = desk("input_assertion");
    desk.write("junk", "5\n");
    desk.run("verify junk --checkpoint-out bad", 1);
    for (flag, failed) in [("", 2), ("--accept-earlier-findings 1", 1)] {
        desk.run(&format!("verify junk --checkpoint bad {flag} --output r.json {IDENTITY}"), 1);
        assert!(desk.read("r.json").contains(&format!("\"failed_assertions\": {failed}")));
    }
}

#[test]
fn a_report_cannot_claim_genesis_or_settlement_of_a_slice_with_an_open_debit() {
    let desk = desk("claims");
    desk.write("slice", desk.read(STREAM).lines().nth(4).unwrap());
    desk.run(&format!("verify slice --output honest.json {IDENTITY}"), 0);
    desk.says("replay honest.json slice", 0, "replay: REPRODUCED");
    for (option, rule) in [("genesis", "chain_continuity"), ("settled", "settlement")] {
        desk.write("r.json", &desk.read("honest.json"));
        desk.edit("r.json", "Options: {}", &format!(r#"Options: {{\"require_{option}\":true}}"#));
        desk.says("replay r.json slice", 1, &format!("\"{rule}\": the record has passed"));
    }
}

#[test]
fn the_reader_may_have_the_same_keys_in_another_order() {
    let desk = desk("key_order");
    let signer = desk.read("archive.pem");
    desk.write("theirs.pem", &[&signer, OTHER_KEY].concat());
    desk.write("ours.pem", &[OTHER_KEY, &signer].concat());
    let saves = format!("--save result.json --output r.json {IDENTITY}");
    desk.run(&format!("verify archive --custody-key theirs.pem {saves}"), 0);
    for record in ["result.json", "r.json"] {
        let replay = format!("replay {record} archive --custody-key");
        desk.says(&format!("{replay} ours.pem"), 0, "replay: REPRODUCED");
        desk.says(&format!("{replay} archive.pem"), 1, "options.custody_key");
    }
}

#[test]
fn the_reader_may_rebuild_the_checkpoint_under_another_folder_name() {
    let desk = desk("rebuilt");
    let month = |folder, month| {
        format!("{folder}/evidence-stream/2026/{month} --custody-key archive.pem --checkpoint")
    };
    desk.run(&format!("verify {}-out theirs", month("archive", 10)), 0);
    let saves = format!("--save result.json --output r.json {IDENTITY}");
    desk.run(&format!("verify {} theirs {saves}", month("archive", 11)), 0);

    std::fs::rename(desk.0.join("archive"), desk.0.join("copy")).unwrap();
    desk.run(&format!("verify {}-out ours", month("copy", 10)), 0);
    assert_ne!(desk.read("ours"), desk.read("theirs"));
    for record in ["result.json", "r.json"] {
        desk.says(&format!("replay {record} {} ours", month("copy", 11)), 0, "replay: REPRODUCED");
    }
}

#[test]
fn a_record_that_needs_a_checkpoint_says_so() {
    let desk = desk("needs_checkpoint");
    let resumed = format!("{TRACE} --checkpoint saved/1/trace.checkpoint");
    let line = format!("verify {resumed} --format json --output r.json {IDENTITY}");
    desk.write("result.json", &desk.run(&line, 0));
    for record in ["result.json", "r.json"] {
        desk.says(&format!("replay {record} {TRACE}"), 2, "replay needs --checkpoint");
    }
}

#[test]
fn a_forgotten_period_is_the_first_thing_that_replay_names() {
    let desk = desk("forgotten-period");
    desk.run("verify archive --custody-key archive.pem --period 2026-10 --save october.json", 0);
    let output = desk.run("replay october.json archive --custody-key archive.pem", 1);
    let lines = Vec::from_iter(output.lines());
    assert!(lines[2].starts_with("The two runs had different options"), "{output}");
    assert!(lines[3].contains(r#"period: the record has ["2026-10-01","2026-10-31"]"#), "{output}");
}

#[test]
fn a_file_that_is_no_checkpoint_is_refused_with_its_cause() {
    let desk = desk("no-checkpoint");
    for (text, cause) in [
        ("\n", "the file is empty"),
        ("{\0\"\0s\0", "it is UTF-16LE"),
        ("{\n  \"status\": \"VERIFIED\"\n}\n", "it is indented JSON"),
        ("{\"schema\":\"sealcheck-che", "its first line is no JSON"),
        ("{\"type\":1}\n", "its first line has no schema"),
        ("{\"schema\":\"other\"}\n", "its schema is \"other\""),
    ] {
        desk.write("given", text);
        desk.says("verify stream/conformant.jsonl --checkpoint given", 2, cause);
    }
}

#[test]
fn findings_that_the_checkpoint_does_not_hold_cannot_be_accepted() {
    let (desk, resumed) =
        (desk("accept"), format!("verify {TRACE} --checkpoint saved/1/trace.checkpoint"));
    desk.says(&format!("{resumed} --accept-earlier-findings 3"), 2, "holds no finding");
    desk.run(&format!("{resumed} --accept-earlier-findings 0"), 0);
}

#[test]
fn a_result_with_edited_amounts_or_dropped_members_is_not_true() {
    let (desk, log) = (desk("amounts"), "stream/failing.jsonl");
    let result = desk.run(&format!("verify {log} --format json"), 1);
    let message = "a debit of 90 leaves 10, below the floor of 20";
    for (old, new, words) in [
        (message, "The floor is 20.00, and spending 90 broke it", "replay: REPRODUCED"),
        (message, "a debit of 20 leaves 10, below the floor of 90", "message: the record has"),
        (message, "The floor is 20, and spending 0.09 broke it", "the number \"0.09\""),
        ("\"cost\": 90", "\"cost\": 0.09", "values.cost: the record has 0.09"),
        ("\"cost\": 90,", "", "values.cost: the record has nothing"),
        ("\"clause\": \"cbf_barrier.4\",", "", "clause: the record has nothing"),
    ] {
        desk.write("result", &result);
        desk.edit("result", old, new);
        desk.says(&format!("replay result {log}"), 1, words);
    }
}

#[test]
fn a_result_in_format_1_may_lack_members_but_not_hide_a_finding() {
    let desk = desk("first_format");
    let result = desk.read("saved/1/trace.json");
    for (old, new, words) in [
        ("\"skipped\": 0,", "", "replay: REPRODUCED"),
        ("\"seal\": 1,", "", "rules.seal: the record has nothing"),
        ("\"index\": 3", "\"index\": 4", "findings[1].index"),
        ("\"findings\"", "\"remarks\"", "findings listed: the record has 0"),
    ] {
        desk.write("result", &result);
        desk.edit("result", old, new);
        desk.says(&format!("replay result {FAILING}"), 1, words);
    }
    // Ruleset 1 passed an archive with a batch beside its root.
    desk.write("archive/1-2.ndjson", "");
    desk.says(&format!("replay saved/1/archive.json {ARCHIVE}"), 1, "made under ruleset 1");
}

#[test]
fn the_order_of_repeated_demands_does_not_matter() {
    let desk = desk("order");
    let flags = |a, b| {
        format!(
            "{STREAM} --expected-refusal-count 1 --expected-fence-epoch {a} --expected-fence-epoch {b}"
        )
    };
    desk.write("result.json", &desk.run(&format!("verify {} --format json", flags(1, 2)), 1));
    desk.says(&format!("replay result.json {}", flags(1, 3)), 1, "options.expected_fence_epoch");
    let swapped = desk.run(&format!("replay result.json {}", flags(2, 1)), 1);
    assert!(!swapped.contains("options.expected_fence_epoch"), "{swapped}");
}

#[test]
fn a_number_that_a_result_would_round_is_refused() {
    let desk = desk("large");
    for flag in [
        "expected-refusal-count",
        "expected-fence-epoch",
        "publish-failures",
        "from-sequence",
        "accept-earlier-findings",
    ] {
        let line = format!("verify {STREAM} --{flag} 9007199254740992");
        desk.says(&line, 2, &format!("--{flag} takes no number above 9007199254740991"));
    }
    desk.run(&format!("verify {STREAM} --expected-fence-epoch 9007199254740991"), 1);
}

#[test]
fn many_extra_members_are_counted_and_few_are_listed() {
    let desk = desk("members");
    desk.write("result.json", &desk.run(&format!("verify {TRACE} --format json"), 0));
    let extra = String::from_iter((0..200_000).map(|i| format!("\"m{i}\": 0, ")));
    desk.edit("result.json", "\"skipped\"", &(extra + "\"skipped\""));
    let output = desk.run(&format!("replay result.json {TRACE}"), 1);
    assert!(output.contains("differences: 200,000") && output.contains("and 199,900 more"));
    assert!(output.lines().count() < 200);
}

#[test]
fn a_damaged_result_is_refused_at_its_line() {
    let desk = desk("damaged");
    desk.run(&format!("verify {FAILING} --save sound.json"), 1);
    let sound = desk.read("sound.json");
    for old in ["\"line\": 4", "\"is_authoritative\""] {
        let line = sound.lines().position(|line| line.contains(old)).unwrap() + 1;
        desk.write("result", &sound.replacen(old, "?", 1));
        desk.says(&format!("replay result {FAILING}"), 2, &format!("result:{line}:"));
    }
    desk.write(
        "result",
        &format!("\u{feff}{}", sound.replace('\n', "\r\n").replace("trace/", "C:\\\\logs\\\\")),
    );
    desk.says(&format!("replay result {FAILING}"), 1, "replay: REPRODUCED");
}

#[test]
fn the_result_of_a_period_replays_after_the_bucket_has_grown() {
    let (desk, october) = (desk("grown"), format!("{ARCHIVE} --period 2026-10"));
    let day = "archive/evidence-stream/2026/11/01";
    let batch = |name| format!("{day}/80e6b5d0-a9d9-4650-8c6b-df0d7796668d/{name}");
    let newest = ["ndjson", "attestation.json"].map(|suffix| {
        let name = batch(format!("000000000008-000000000009.{suffix}"));
        let text = desk.read(&name);
        std::fs::remove_file(desk.0.join(&name)).unwrap();
        (name, text)
    });
    desk.run(&format!("verify {october} --save result.json"), 0);
    newest.iter().for_each(|(name, text)| desk.write(name, text));
    desk.write(&format!("{day}/notes.txt"), "");
    desk.says(&format!("replay result.json {october}"), 0, "replay: REPRODUCED");

    // The record cannot choose the period, and its witness is part of what it claims.
    desk.says(&format!("replay result.json {ARCHIVE}"), 1, "options.period");
    let witness = batch("000000000005-000000000007.attestation.json".into());
    desk.write(&witness, &(desk.read(&witness) + "\n"));
    desk.says(&format!("replay result.json {october}"), 1, "inputs[0].sha256");
}

/// Every `sh` block of that section, run in a folder that has only the fixtures.
#[test]
fn the_quarterly_audit_of_the_readme_runs() {
    let desk = Desk::new("readme/fixtures", "fixtures");
    let clone = Desk(desk.0.parent().unwrap().into());
    let readme = std::fs::read_to_string("README.md").unwrap().replace("\r\n", "\n");
    let section = readme.split("\n## ").find(|it| it.starts_with("A quarterly audit")).unwrap();
    let blocks = section.split("```sh").skip(1).map(|rest| rest.split("```").next().unwrap());
    let run = |block: &str| {
        clone.run(&block.trim().strip_prefix("sealcheck").unwrap().replace("\\\n", ""), 0)
    };
    let outputs = Vec::from_iter(blocks.map(run));
    assert_eq!(outputs.len(), 4);
    assert!(outputs[2].contains("replay: REPRODUCED"), "{}", outputs[2]);
}
