//! `verify`, `explain` and the command line itself, run as a user runs them.

#[path = "support/desk.rs"]
mod desk;

use std::collections::BTreeSet;
use std::fs::File;
use std::process::Stdio;

use desk::{Desk, STREAM, TRACE};
use sealcheck::{Input, Options, Rule, verify};

fn desk(name: &str) -> Desk {
    Desk::new(name, "fixtures")
}

#[test]
fn every_rule_has_an_explanation_and_a_fixture_that_breaks_it() {
    let mut broken = BTreeSet::new();
    for fixture in ["trace/failing.jsonl", "stream/failing.jsonl", "archive-failing"] {
        let mut options = Options::default();
        options.custody_key = (fixture == "archive-failing").then(|| "fixtures/archive.pem".into());
        options.expected.publish_failures = fixture.starts_with("stream").then_some(1);
        let audit = verify([Input::path(format!("fixtures/{fixture}"))], &options).unwrap();
        assert!(options.custody_key.is_some() || audit.rules().all(|(_, count)| count == 1));
        broken.extend(audit.findings().map(|finding| finding.rule));
    }
    assert_eq!(Vec::from_iter(broken), Rule::ALL);
    let desk = desk("rules");
    for rule in Rule::ALL.iter().map(|rule| rule.name()) {
        desk.says(&format!("explain {rule}"), 0, "Honest situations");
        desk.says("explain", 0, rule);
    }
}

#[test]
#[cfg(unix)] // The snapshots have `/` in their paths.
fn what_people_read() {
    let desk = desk("text");
    let lines: Vec<_> = desk.read(STREAM).lines().map(String::from).collect();
    desk.write("slice.jsonl", &lines[12..].join("\n"));
    for (name, line, code) in [
        ("conformant_trace", TRACE, 0),
        ("failing_trace", "trace/failing.jsonl", 1),
        ("failing_stream", "stream/failing.jsonl --publish-failures 2", 1),
        ("undecided_slice", "slice.jsonl --max-findings 2", 1),
        ("failing_archive", "archive-failing --custody-key archive.pem", 1),
        ("sampled_stream", "stream/conformant.jsonl --sample 2 --seed tulip", 0),
        ("period", "archive --custody-key archive.pem --period 2026-11", 1),
        ("register", "stream/failing.jsonl --format csv --max-findings 1", 1),
    ] {
        insta::assert_snapshot!(name, desk.run(&format!("verify {line}"), code));
    }
}

#[test]
fn the_register_has_every_finding_and_no_formula() {
    let desk = desk("register");
    let event = r#"{"type":"GOVERNANCE_TRACE","schema_version":1,"phase":"EXECUTED","seal_ref":"-1","action":"=A(\"b\",1)"}"#;
    desk.write("@log", &format!("{event}\n").repeat(1500));
    desk.says("verify @log --save all.csv --save some.json", 1, "... and 1,480 more");
    let register = desk.read("all.csv");
    let rows: Vec<_> = register.split_terminator("\r\n").collect();
    assert_eq!(
        rows[..2],
        [
            "incident,time,rule,clause,undecided,action,amount,trace_id,seal,debit,chain_id,\
             sequence,file,line,message",
            r#"1,,no_direct_bind,no_direct_bind.1,false,"'=A(""b"",1)",,,'-1,,,,'@log,1,"seal ""-1"" was executed, but no earlier event issued it""#
        ]
    );
    assert_eq!((rows.len(), desk.read("some.json").matches("\"index\"").count()), (1501, 1000));
}

#[test]
fn replay_compares_what_an_auditor_is_told() {
    let desk = desk("told");
    let lines: Vec<_> = desk.read(STREAM).lines().map(String::from).collect();
    desk.write("slice", &lines[12..].join("\n"));
    desk.run("verify slice --sample 2 --seed tulip --save true.json", 1);
    desk.says("replay true.json slice", 1, "replay: REPRODUCED");
    for (old, new, member) in [
        (r#""incidents": 2"#, r#""incidents": 1"#, "incidents"),
        (r#""incident": 2"#, r#""incident": 1"#, "findings[2].incident"),
        (r#""findings": 2"#, r#""findings": 1"#, "clauses[0].findings"),
        (r#""action": "transfer_funds""#, r#""action": "gift""#, "findings[0].action"),
        (r#""time": "2026"#, r#""time": "2025"#, "findings[0].time"),
        (r#""first_time": "2026"#, r#""first_time": "2025"#, "coverage.first_time"),
        ("5978.32", "5978.33", "coverage.ledger[0].committed.amount"),
        (r#""records": 28"#, r#""records": 29"#, "coverage.chains[0].records"),
        ("tulip", "daisy", "coverage.sample[0].seal"),
    ] {
        desk.write("false.json", &desk.read("true.json"));
        desk.edit("false.json", old, new);
        desk.says("replay false.json slice", 1, &format!("\n{member}: the record has"));
    }
}

#[test]
fn proof_ref_depends_on_the_evidence_alone_and_anyone_can_recompute_it() {
    let desk = desk("proof_ref");
    let result = desk.run(&format!("verify {TRACE} --format json"), 0);
    let after =
        |text: &str, name: &str| text.split(&format!("\"{name}\": ")).nth(1).unwrap().to_owned();
    let proof_ref = after(&result, "proof_ref");
    let mut piped = desk.command("verify --trace - --format json --threads 3 --max-findings 1");
    let piped = piped.stdin(File::open(desk.0.join(TRACE)).unwrap()).output().unwrap().stdout;
    assert_eq!(after(&String::from_utf8(piped).unwrap(), "proof_ref"), proof_ref);

    desk.write("evidence", after(&result, "evidence").split_inclusive("\n    }").next().unwrap());
    let mut canonical = desk.command("canonical -");
    let canonical = canonical.stdin(File::open(desk.0.join("evidence")).unwrap()).output().unwrap();
    desk.write("canonical", str::from_utf8(&canonical.stdout).unwrap());
    let digest = after(&desk.run("verify --trace canonical --format json", 1), "sha256");
    assert_eq!(proof_ref[8..72], digest[1..65]);
}

#[test]
fn a_flag_that_does_not_apply_is_never_ignored() {
    let (desk, hex) = (desk("usage"), "0".repeat(64));
    for (line, words) in [
        ("", "no command"),
        ("check", "no command \"check\""),
        ("explain nothing", "no rule"),
        ("verify", "needs a file"),
        ("verify absent", "absent"),
        ("verify - -", "only once"),
        ("verify TRACE --publish-failures 0", "--publish-failures applies to a stream"),
        ("verify TRACE --custody-key archive.pem", "--custody-key applies to a stream"),
        ("verify TRACE --from-sequence 1", "--from-sequence applies to a stream"),
        ("verify TRACE --thread 1", "does not take \"--thread\""),
        ("verify TRACE --threads 0", "1 or more"),
        ("verify TRACE --threads", "needs a value"),
        ("verify TRACE --threads 1 --threads 1", "only once"),
        ("verify TRACE --format yaml", "one of text"),
        ("verify TRACE --sample 5", "--sample needs --seed"),
        ("verify TRACE --sample 0 --seed a", "1 or more"),
        ("verify TRACE --seed a", "--seed needs --sample"),
        ("verify TRACE --accept-earlier-findings 1", "needs --checkpoint"),
        ("verify TRACE --output report", "--output needs --provider-id"),
        ("verify TRACE STREAM", "stream/conformant.jsonl:1: this is a chain record"),
        ("verify --trace TRACE --stream STREAM", "not both"),
        ("verify STREAM --require-genesis=no", "takes no value"),
        ("verify STREAM --publish-failures +1", "a whole number"),
        ("verify STREAM --expected-head-hash HEX --expected-head-hash HEX", "only once"),
        ("verify STREAM --from-sequence a=1", "takes N for a stream"),
        ("verify STREAM --from-sequence 1 --from-sequence 2", "only once"),
        ("verify STREAM --from-sequence 1 --checkpoint saved/1/stream.checkpoint", "give one"),
        ("verify STREAM --checkpoint TRACE", "not a checkpoint"),
        ("verify archive", "needs --custody-key"),
        ("verify archive TRACE", "only input"),
        ("verify --trace archive", "not an archive"),
        ("verify archive --custody-key archive.pem --from-sequence 1", "CHAIN_ID=N"),
        ("verify archive --custody-key archive.pem --from-sequence a=1", "which the archive lacks"),
    ] {
        desk.says(
            &line.replace("TRACE", TRACE).replace("STREAM", STREAM).replace("HEX", &hex),
            2,
            words,
        );
    }
    desk.says("verify absent --format json", 2, "\"status\": \"BLOCKED\"");
    desk.says("verify absent --format json", 2, "evidence.unreadable");
    desk.says("verify --format json --what", 2, "\"constraint_id\": \"usage\"");
}

#[test]
fn several_files_are_one_log() {
    let desk = desk("order");
    let lines: Vec<_> = desk.read(STREAM).lines().map(String::from).collect();
    for (name, part) in ["a", "b", "c", "-d"].iter().zip(lines.chunks(10)) {
        desk.write(name, &part.join("\n"));
    }
    desk.write("empty", "");
    for line in [
        "empty a b c -- -d",
        "--stream a b --stream c --stream=-d",
        "a --stream b --threads 1 c ./-d",
    ] {
        desk.says(&format!("verify --require-genesis {line}"), 0, "40 records");
    }
    desk.says("verify --stream b --stream a", 0, "0 to 19, from genesis");
    desk.says("verify --stream c --stream a", 1, "c:1, sequence 20: chain_continuity.5");
    desk.says("verify empty", 1, "sealcheck trace: NOT CONFORMANT (nothing was checked)");
    desk.says("verify empty --checkpoint saved/1/stream.checkpoint", 1, "sealcheck stream: NOT");
    desk.says("verify --trace a --format json", 0, "\"skipped\": 6,");
    desk.says("verify empty --require-settled", 1, "sealcheck stream: NOT CONFORMANT");
}

#[test]
fn an_event_in_a_bundle_has_its_own_line() {
    let desk = desk("bundle");
    let events: Vec<_> = desk.read("trace/failing.jsonl").lines().map(String::from).collect();
    desk.write("bundle", &format!("\n{{\"conformant_trace\": [\n{}]}}", events.join(",\n")));
    desk.says("verify bundle", 1, "bundle:6: reachable.4: sealed, but opa failed");
}

#[test]
fn help_and_version() {
    let desk = desk("help");
    assert_eq!(desk.run("--version", 0), format!("{}\n", env!("CARGO_PKG_VERSION")));
    for command in
        ["verify", "prove", "explain", "replay", "canonical", "verify-report", "audience", "attest"]
    {
        desk.says("--help", 0, &format!("\n  {command} "));
        desk.says(&format!("{command} -h"), 0, &format!("Usage: sealcheck {command}"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_verdict() {
    let desk = desk("pipe");
    desk.write("many", &"5\n".repeat(20_000));
    let mut command = desk.command("verify many --max-findings all");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), vec![]));
}

#[test]
fn a_mode_with_no_file_reads_standard_input() {
    let desk = desk("bare");
    for (flags, log) in
        [("--stream", STREAM), ("--stream --require-genesis", STREAM), ("--trace", TRACE)]
    {
        let mut command = desk.command(&format!("verify {flags}"));
        let output = command.stdin(File::open(desk.0.join(log)).unwrap()).output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains("<stdin>")
        );
    }
}

#[test]
fn the_first_screen_of_the_readme_is_what_the_command_prints() {
    let readme = std::fs::read_to_string("README.md").unwrap().replace("\r\n", "\n");
    let (_, shown) = readme.split_once("$ sealcheck ").unwrap();
    let (command, shown) = shown.split_once('…').unwrap().0.split_once('\n').unwrap();
    let printed = Desk::new("first-screen", "fixtures").run(&command.replace("fixtures/", ""), 1);
    assert!(shown.lines().count() > 5 && printed.starts_with(shown), "{printed}");
}
