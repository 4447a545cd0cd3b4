//! `sealcheck prove`, run as a user runs it.

use std::process::Command;

/// The exit code, and standard output followed by standard error.
fn prove(arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sealcheck"));
    let output = command.arg("prove").args(arguments.split_whitespace()).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

/// Each command with what it printed. All must end with `exit`.
fn transcript(exit: i32, commands: &[&str]) -> String {
    let run = |arguments: &&str| {
        let (code, text) = prove(arguments);
        assert_eq!(code, exit, "{arguments}: {text}");
        format!("$ sealcheck prove {arguments}\n{text}")
    };
    commands.iter().map(run).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_quick_pin_is_reproduced() {
    let text = transcript(0, &[""]);
    assert!(text.contains("42 of 42 configurations match their pins"));
    insta::assert_snapshot!(text);
}

#[test]
fn a_model_that_holds() {
    insta::assert_snapshot!(transcript(
        0,
        &["governance", "FtraBoundary --config FtraBoundary_nonetpol"]
    ));
}

#[test]
fn counterexamples() {
    let commands = [
        "governance --config ungated",
        "distributed-cbf --config distributedcbf-nosync",
        "LangGraphHarness --config LangGraphHarness_lateresume",
        "heartbeat --config unfair --set Neighbors=2",
        "ballot --config unfair --set Voters=2",
        "ballot-arithmetic --config round-nearest --set MaxEligible=3",
    ];
    let text = transcript(1, &commands);
    assert!(text.contains("NoDirectBind: a shortest counterexample has 9 steps."));
    insta::assert_snapshot!(text);
}

#[test]
fn a_result_in_json() {
    insta::assert_snapshot!(transcript(
        1,
        &["heartbeat --config unfair --set Neighbors=1 --format json"]
    ));
}

#[test]
fn a_search_cut_short_is_never_a_pass() {
    assert_eq!(prove("governance --max-states 34").0, 0);
    for arguments in
        ["governance --max-states 33", "FtraBoundary --max-states 5", "--max-states 99"]
    {
        let (code, json) = prove(&format!("{arguments} --format json"));
        assert_eq!(code, 1);
        for field in [r#""UNVERIFIABLE""#, r#""model.limit""#, r#""proof_ref": null"#] {
            assert!(json.contains(field), "{arguments}: {field}");
        }
    }
    let commands =
        ["topology --set Modules=64 --max-states 50", "governance --max-states 2 --format dot"];
    insta::assert_snapshot!(transcript(1, &commands));
}

#[test]
fn threads_change_no_byte() {
    let arguments = "DistributedCBF --config DistributedCBF_nosync --set N=3 --format json";
    let [one, two, many] = [1, 2, 9999].map(|n| prove(&format!("{arguments} --threads {n}")));
    assert!(one.0 == 1 && one == two && one == many);
}

#[test]
fn a_drawing_marks_the_counterexample() {
    let dot = transcript(1, &["governance --config ungated --format dot"]);
    let lines = |is_edge, part| {
        dot.lines().filter(|line| line.contains("->") == is_edge && line.contains(part)).count()
    };
    assert_eq!([lines(false, " [label=\""), lines(true, "label")], [1 + 17, 16]);
    assert_eq!([lines(false, "color=red"), lines(true, "color=red")], [10, 9]);
    insta::assert_snapshot!(dot);
}

#[test]
fn the_list() {
    insta::assert_snapshot!(transcript(0, &["--list"]));
    let (code, json) = prove("--list --format json");
    assert_eq!((code, json.matches(r#""model": "#).count()), (0, 8));
}

#[test]
fn refusals() {
    let commands = [
        "raft",
        "ballot topology",
        "ballot --config fast",
        "--config ungated",
        "--set N=3",
        "ballot --set N=3",
        "ballot --set Voters",
        "ballot --set Voters=1",
        "ballot --set Voters=3 --set voters=3",
        "ballot --set FairCount=1",
        "DistributedCBF --set N=7",
        "DistributedCBF --set InitialPool=4294967298",
        "FtraBoundary --set Confidences=",
        "FtraBoundary --set Confidences=50,101",
        "governance --set Profile=HALF",
        "governance --max-states 0",
        "governance --max-findings 3",
        "governance --format html",
        "governance --list",
        "--format dot",
        "ballot --format dot",
        "ballot-arithmetic --format dot",
    ];
    insta::assert_snapshot!(transcript(2, &commands));
}
