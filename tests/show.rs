//! The `show` command, as a user runs it.

#[path = "support/desk.rs"]
mod desk;

use desk::{ARCHIVE, Desk, FAILING, STREAM};

const SEAL: &str = "d6fc1b6c";

#[test]
fn the_story_of_a_request_in_an_archive() {
    let desk = Desk::new("story", "fixtures");
    let story = desk.run(&format!("show {SEAL} {ARCHIVE}"), 0).replace('\\', "/");
    assert!(story.contains("Seal consumed") && story.contains("and 0 findings"));
    insta::assert_snapshot!(story + &desk.run(&format!("show a963c83b {FAILING}"), 0));
}

#[test]
fn json_has_the_records_and_findings_and_no_verdict() {
    let desk = Desk::new("json", "fixtures");
    desk.write("out", &desk.run(&format!("show a963c83b {FAILING} --format json"), 0));
    let json = desk.run("canonical out", 0);
    let last = r#"{"chain_id":null,"event_type":"GOVERNANCE_TRACE","file":"trace/failing.jsonl","line":3,"sequence":null,"time":null}]}"#;
    assert!(json.starts_with(r#"{"findings":[{"#) && json.ends_with(last), "{json}");
    assert!(json.contains(r#""rule":"single_use""#) && !json.contains("proof_ref"));

    desk.write("out", &desk.run(&format!("show nothing-here {STREAM} --format json"), 1));
    assert_eq!(desk.run("canonical out", 0), r#"{"findings":[],"records":[]}"#);
}

#[test]
fn it_takes_the_input_options_of_verify() {
    let desk = Desk::new("options", "fixtures");
    desk.says(&format!("show {SEAL} {ARCHIVE} --period 2026-Q4"), 0, "Nothing after 2026-12-31");
    let mut piped = desk.command("show a963c83b -");
    let output = piped.stdin(std::fs::File::open(desk.0.join(FAILING)).unwrap()).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("<stdin>"));

    desk.says(&format!("show {SEAL} archive"), 2, "needs --custody-key");
    desk.says(&format!("show {STREAM}"), 2, "show needs an id, and then a file");
    desk.says(&format!("show {SEAL} {STREAM} --format html"), 2, "one of text, json");
    desk.says(&format!("show {SEAL} {STREAM} --max-findings 1"), 2, "does not take");
}
