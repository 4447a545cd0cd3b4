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
    assert!(text.contains("47 of 47 configurations match their pins"));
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
fn the_lifecycle_says_which_half_was_proved_and_shows_a_log_that_breaks_it() {
    let holds =
        transcript(0, &["lifecycle --set Search=floors", "lifecycle --set Search=loadings"]);
    let broken = transcript(1, &["lifecycle --config reused-seal", "lifecycle --config all-firm"]);
    let refused = transcript(2, &["lifecycle --set Without=plan.1", "lifecycle --set Search=all"]);
    assert!(broken.contains("BROKEN in point 2") && broken.contains("accused of = thresholds.3"));
    let page = sealcheck::explain(Some("lifecycle")).unwrap();
    insta::assert_snapshot!([holds, broken, refused, page].join("\n"));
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
    assert_eq!((code, json.matches(r#""model": "#).count()), (0, 9));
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

/// The exit code and the errors of a command that may use only so much address space.
#[cfg(target_os = "linux")]
fn within(mebibytes: u32, arguments: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -v {} && exec \"$0\" {arguments}", mebibytes * 1024);
    let output =
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_sealcheck")]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn a_search_that_outgrows_memory_says_so() {
    let record = format!("{}/large-search.json", env!("CARGO_TARGET_TMPDIR"));
    let (_, result) = prove("topology --set Modules=64 --max-states 1 --format json");
    let result = result.replace(r#""max_states": 1"#, r#""max_states": 2000000000"#);
    std::fs::write(&record, result).unwrap();
    let commands = [
        (1024, "prove topology --set Modules=64 --set MaxLosses=64 --threads 64"),
        (1024, &format!("replay '{record}'")),
        (64, "prove DistributedCBF --set N=6"),
        (64, "prove LangGraphHarness --set MaxTurns=5"),
        (64, "prove heartbeat --set Neighbors=64"),
        (64, "prove ballot --set Voters=64 --set Talliers=64"),
        // The states fit, but not the graph that liveness needs.
        (64, "prove heartbeat --set Neighbors=1 --set Timeout=6000 --set MaxTickGap=1000"),
    ];
    for (mebibytes, arguments) in commands {
        let (code, error) = within(mebibytes, arguments);
        assert!(code == Some(2) && error.contains("out of memory"), "{arguments}: {error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn threads_that_do_not_fit_are_done_without() {
    assert_eq!(within(1024, "prove --threads 64"), (Some(0), String::new()));
    assert_eq!(
        within(100, "prove DistributedCBF --set N=4 --threads 64"),
        (Some(0), String::new())
    );
}

#[test]
fn a_pass_says_first_what_was_proved_and_what_the_controls_are_for() {
    let (_, text) = prove("");
    let place = |words| text.find(words).unwrap_or_else(|| panic!("{words}: {text}"));
    assert!(place("Nothing is executed without a seal") < place("A negative control is"));
    assert!(place("A negative control is") < place("NoDirectBind"));
    assert!(!text.to_lowercase().contains("violated"));
    assert!(prove("governance --config ungated").1.contains("That is expected"));
    assert!(!prove("heartbeat --set MaxTickGap=9 --set Neighbors=1").1.contains("expected"));
}

#[test]
fn explain_takes_a_model_or_a_property() {
    let explain = |name| sealcheck::explain(Some(name));
    let pages =
        ["distributed-cbf", "NoDirectBind", "p5", "TickStepEdges"].map(|it| explain(it).unwrap());
    assert!(pages[1].contains("model governance") && pages[1].contains("model LangGraphHarness"));
    assert!(explain("no_direct_bind").unwrap().contains("What it demands"));
    assert!(explain("nothing").is_err());
    insta::assert_snapshot!(pages.join("\n----\n"));
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn threads_that_the_system_refuses_are_done_without() {
    let arguments = "DistributedCBF --set N=3 --threads 4";
    let mut command = Command::new(env!("CARGO_BIN_EXE_sealcheck"));
    // No system has a stack of this size to give.
    command.env("RUST_MIN_STACK", (1_u64 << 60).to_string());
    let output = command.arg("prove").args(arguments.split(' ')).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.code().unwrap(), text), prove(arguments));
}
