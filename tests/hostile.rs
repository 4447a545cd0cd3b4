//! Inputs that are small to make and costly to check, and files that misbehave.
//!
//! Each must get the right answer or a clear refusal, within 1 GiB of address space.

// Only Linux enforces that cap and has `/dev/full`.
#![cfg(target_os = "linux")]

#[path = "support/desk.rs"]
mod desk;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::symlink;
use std::process::Command;

use desk::Desk;
use sealcheck::{Input, Options, verify};

const TRACE: &str = "fixtures/trace/conformant.jsonl";
const STREAM: &str = "fixtures/stream/conformant.jsonl";
const LIST_ALL: &str = "--format json --max-findings all";

impl Desk {
    /// Runs a shell `script`, which must print `words` and end with `code`. In it, `verify` is ours.
    #[track_caller]
    fn expect(&self, script: &str, code: i32, words: &str) {
        let capped = format!(
            "ulimit -v 1048576; fixtures=$1; verify() {{ \"$0\" verify --threads 2 \"$@\"; }}
             {{ ({script}); echo \"exit $?\"; }} 2>&1 | {{ head -c 20000; tail -n 1; }}"
        );
        let output = Command::new("sh")
            .args(["-c", &capped, env!("CARGO_BIN_EXE_sealcheck")])
            .arg(fs::canonicalize("fixtures").unwrap())
            .current_dir(&self.0)
            .output();
        let text = String::from_utf8_lossy(&output.unwrap().stdout).replace(",\n", "\n");
        let is_right = text.ends_with(&format!("exit {code}\n")) && text.contains(words);
        assert!(is_right, "{script}: expected exit {code} and {words:?}\n{text}");
    }

    /// Checks the objects in `lines` in each framing and format, with a result for each mode.
    #[track_caller]
    fn expect_of_log(&self, lines: &str, as_trace: Outcome, as_stream: Outcome) {
        let framings: [fn(&str) -> String; 3] = [
            |lines| lines.into(),
            |lines| ["[", &lines.trim_end().replace("}\n", "},"), "]"].concat(),
            |lines| lines.replacen('{', "{\n", 1),
        ];
        for frame in framings {
            fs::write(self.0.join("log"), frame(lines)).unwrap();
            for (mode, outcome) in [("--trace", as_trace), ("--stream", as_stream)] {
                let (code, in_text, in_json) = match outcome {
                    Passes => (0, ": CONFORMANT", "\"VERIFIED\"".into()),
                    Breaks(rule, count) => (1, rule, format!("\"{rule}\": {count}\n")),
                    Refused(cause) => (2, cause, "\"BLOCKED\"".into()),
                };
                self.expect(&format!("verify {mode} log"), code, in_text);
                self.expect(&format!("verify {mode} log {LIST_ALL}"), code, &in_json);
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Outcome {
    Passes,
    Breaks(&'static str, usize),
    Refused(&'static str),
}
use Outcome::{Breaks, Passes, Refused};

/// A trace event that is also a record, with itself as its payload and with no links.
fn event(members: &str) -> String {
    let event = format!(r#""type":"GOVERNANCE_TRACE","schema_version":1,{members}"#);
    format!("{{{event},\"event_type\":\"GOVERNANCE_TRACE\",\"payload\":{{{event}}}}}\n")
}

/// A stream's records, which hold trace events too.
fn honest() -> String {
    fs::read_to_string(STREAM).unwrap()
}

/// Each shape is a quick test at its first size, and an ignored one at its second.
macro_rules! shapes {
    ($($name:ident($small:literal, $full:literal): $check:expr;)+) => {$(
        mod $name {
            use super::*;
            const CHECK: fn(Desk, usize) = $check;

            #[test]
            fn small() {
                CHECK(Desk::empty(concat!(stringify!($name), "-small")), $small);
            }

            #[test]
            #[ignore = "needs a release build"]
            fn full() {
                CHECK(Desk::empty(concat!(stringify!($name), "-full")), $full);
            }
        }
    )+};
}

shapes! {
    a_long_line(16_777_216, 300_000_000): |desk, bytes| {
        let refused = Refused("log:1: the entry that starts here is longer than the limit");
        desk.expect_of_log(&["{\"a\":\"", &"x".repeat(bytes), "\"}\n"].concat(), refused, refused);
    };
    open_brackets(200, 5_000_000): |desk, count| {
        let refused = Refused("nested deeper than the limit of 128");
        desk.expect_of_log(&"[".repeat(count), refused, refused);
        desk.expect_of_log(&["{\"a\":", &"[".repeat(count)].concat(), refused, refused);
    };
    names_in_one_object(1_000, 100_000): |desk, count| {
        let names = String::from_iter((0..count).map(|i| format!("\"n{i}\":0,")));
        let with = |names: &str| ["{", names, &honest()[1..]].concat();
        desk.expect_of_log(&with(&names), Passes, Passes);
        let refused = Refused("the name \"n0\" is repeated");
        desk.expect_of_log(&with(&(names + "\"n0\":0,")), refused, refused);
    };
    a_long_plan_run_backwards(1_000, 100_000): |desk, count| {
        let plan = Vec::from_iter((0..count).map(|i| format!("[\"t{i}\",1]"))).join(",");
        // The first tier never runs.
        let outcomes = Vec::from_iter((1..count).rev().map(|i| format!("[\"t{i}\",\"PASS\"]")));
        let sealed = r#""profile":"FULL","verdict":"ALLOW","phase":"SEAL_ISSUED","seal_present":true"#;
        let log = event(&format!(r#"{sealed},"plan":[{plan}],"outcomes":[{}]"#, outcomes.join(",")));
        desk.expect_of_log(&log, Breaks("reachable", 1), Breaks("reachable", 1));
    };
    refs_that_differ_only_at_the_end(1_000, 200_000): |desk, count| {
        let execution = |i| event(&format!(r#""phase":"EXECUTED","seal_ref":"{i:064x}""#));
        let log = String::from_iter((0..count).chain([0]).map(execution));
        desk.expect_of_log(&log, Breaks("single_use", 1), Breaks("single_use", 1));
    };
    a_finding_on_every_line(2_000, 5_000_000): |desk, count| {
        let log = "{\"type\":\"GOVERNANCE_TRACE\"}\n".repeat(count);
        desk.expect_of_log(&log, Breaks("schema", count), Breaks("chain_schema", count));
    };
    blank_lines(600_000, 200_000_000): |desk, count| {
        desk.expect_of_log(&("\n".repeat(count) + &honest()), Passes, Passes);
    };
}

#[test]
fn a_full_disk_claims_nothing_and_keeps_the_old_checkpoint() {
    let (desk, verify) = (Desk::empty("full"), "verify $fixtures/stream/conformant.jsonl");
    desk.expect(&format!("{verify} >/dev/full"), 2, "cannot write to standard output");
    desk.expect(&format!("{verify} {LIST_ALL} >/dev/full"), 2, "cannot write to standard output");

    // With the signal ignored, a limit on file size fails a write as a full disk does.
    fs::write(desk.0.join("saved"), "old").unwrap();
    let script = format!("trap '' XFSZ; ulimit -f 0; {verify} --checkpoint-out saved");
    desk.expect(&script, 2, "cannot write saved");
    assert_eq!(fs::read_to_string(desk.0.join("saved")).unwrap(), "old");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 1, "a draft is left");
}

#[test]
fn what_one_entry_said_is_not_repeated_whole_by_many_findings() {
    let long = "é".repeat(50_000);
    let issuance = format!(
        r#"{{"type":"GOVERNANCE_TRACE","schema_version":1,"phase":"SEAL_ISSUED","seal_ref":"s",
            "action":"a{long}","profile":"FULL","verdict":"ALLOW","seal_present":true,"plan":[],"outcomes":[]}}"#
    );
    let execution =
        r#"{"type":"GOVERNANCE_TRACE","schema_version":1,"phase":"EXECUTED","seal_ref":"s"}"#;
    let log = issuance + &execution.repeat(100);
    let input = || [sealcheck::Input::reader("log", log.as_bytes())];
    let options = sealcheck::Options::default();
    let audit = sealcheck::verify(input(), &options).unwrap();
    let shown = format!("a{}…", "é".repeat(511));
    assert_eq!(audit.findings().last().unwrap().action().unwrap(), shown);
    for &format in sealcheck::Format::ALL {
        let mut out = Vec::new();
        audit.write(format, &mut out).unwrap();
        assert!(out.len() < 20 * log.len(), "{format:?}: {}", out.len());
    }

    // A result that was saved with the whole text is still true, and one with another is not.
    let mut result = Vec::new();
    audit.write(sealcheck::Format::Json, &mut result).unwrap();
    let result = String::from_utf8(result).unwrap();
    let cut = format!("a{}\\u2026", "\\u00e9".repeat(511));
    assert!(result.contains(&cut));
    for (start, is_true) in [('a', true), ('b', false)] {
        let whole = result.replace(&cut, &format!("{start}{}", &long[..2000]));
        let record = sealcheck::Input::reader("result", whole.as_bytes());
        assert_eq!(sealcheck::replay(record, input(), &options).unwrap().is_reproduced(), is_true);
    }
}

#[test]
fn a_read_error_is_not_the_end_of_the_log() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("bad sector"))
        }
    }
    for fixture in [TRACE, STREAM] {
        let source = File::open(fixture).unwrap().chain(Broken);
        let error = verify([Input::reader("log", source)], &Options::default()).unwrap_err();
        assert!(error.to_string().contains("bad sector"), "{error}");
    }
}

#[test]
fn a_file_that_grows_during_the_run_is_refused() {
    const LOG: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/hostile/growing/log");
    let _desk = Desk::empty("growing");
    // Several reads long, so that progress is reported before the last.
    fs::write(LOG, "{}\n".repeat(400_000) + &fs::read_to_string(TRACE).unwrap()).unwrap();
    let mut options = Options::default();
    options.threads = 1;
    assert!(verify([Input::path(LOG)], &options).unwrap().verdict().proof_ref().is_some());

    options.progress =
        Some(|_| File::options().append(true).open(LOG).unwrap().write_all(b"\n").unwrap());
    let error = verify([Input::path(LOG)], &options).unwrap_err();
    assert!(error.to_string().contains("the file changed while it was read"), "{error}");
}

#[test]
fn a_panic_in_a_worker_is_an_error() {
    let mut options = Options::default();
    options.threads = 4;
    options.progress = Some(|bytes| assert!(bytes < 1_000_000));
    let log = "{}\n".repeat(700_000);
    let error = verify([Input::reader("log", log.as_bytes())], &options).unwrap_err();
    assert_eq!(error.verdict().exit_code(), 2);
    assert!(error.to_string().contains("a worker panicked"), "{error}");
}

#[test]
fn odd_files_in_an_archive() {
    let desk = Desk::empty("archive");
    let verify = "verify archive --custody-key $fixtures/archive.pem";
    desk.expect(&format!("mkdir archive; {verify} {LIST_ALL}"), 1, "evidence.empty");
    desk.expect(&format!("cp -R $fixtures/archive .; {verify}"), 0, ": CONFORMANT");

    let odd = desk.0.join("archive/evidence-stream/1-2.ndjson");
    for (target, cause) in [
        (".", "in a loop"),
        ("1-2.ndjson", "1-2.ndjson: "),
        ("missing", "1-2.ndjson: "),
        // Unlike a file without permissions, this is unreadable for root too.
        ("/proc/self/mem", "1-2.ndjson:1: "),
    ] {
        symlink(target, &odd).unwrap();
        desk.expect(verify, 2, cause);
        fs::remove_file(&odd).unwrap();
    }
    // Opening it would wait for ever.
    let script = format!("mkfifo archive/evidence-stream/1-2.ndjson; {verify}");
    desk.expect(&script, 1, "1-2.ndjson: custody_digest");
}

#[test]
#[ignore = "needs a release build"]
fn millions_of_tiny_entries_are_never_held_at_once() {
    let (desk, tiny) = (Desk::empty("tiny"), "{}\n".repeat(5_000_000));
    let write = |name, parts: &[&str]| fs::write(desk.0.join(name), parts.concat()).unwrap();
    write("log", &["{\"a\":\"", &"x".repeat(8_400_000), "\"}\n", &tiny]);
    desk.expect("verify --stream log", 1, "chain_schema 5,000,001");
    write("bundle", &["{\"conformant_trace\":[", &"1,".repeat(5_000_000), "1]}"]);
    desk.expect("verify bundle", 2, "the bundle has more than the limit");
    write("0-1.ndjson", &[&tiny]);
    desk.expect("verify . --custody-key $fixtures/archive.pem", 2, "the batch has more than the");
}

#[test]
#[ignore = "needs a release build"]
fn more_findings_than_memory_can_list() {
    let desk = Desk::empty("distinct");
    let log = String::from_iter((0..5_000_000).map(|i| format!("{{\"chain_id\":{i}}}\n")));
    fs::write(desk.0.join("log"), log).unwrap();
    desk.expect(&format!("verify --stream log {LIST_ALL}"), 2, "lower --max-findings");
}

/// The cap is lowered, so that it is soon reached.
#[test]
fn more_seals_than_memory_holds_are_refused() {
    let event =
        r#"{"type":"GOVERNANCE_TRACE","schema_version":1,"phase":"EXECUTED","seal_ref":"%064.0f"}"#;
    let desk = Desk::empty("seals");
    for (seals, code, words) in [(10_000, 1, "NOT CONFORMANT"), (9_000_000, 2, "out of memory")] {
        let script = format!("ulimit -v 102400; seq -f '{event}' {seals} | verify -");
        desk.expect(&script, code, words);
    }
}

#[test]
fn an_endless_checkpoint_is_refused() {
    let script = "verify $fixtures/trace/conformant.jsonl --checkpoint /dev/zero";
    Desk::empty("endless").expect(script, 2, "not a checkpoint");
}

#[test]
#[ignore = "needs a release build"]
fn a_long_log_in_the_place_of_a_record_is_refused() {
    let script = "head -c 400000000 /dev/zero > log; \"$0\" replay log log";
    Desk::empty("long_record").expect(script, 2, "the record comes before the evidence");
}
