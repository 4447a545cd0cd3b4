//! `verify-audit-corroboration`, as a user runs it on the synthetic archive and its export.

#[path = "support/desk.rs"]
mod desk;

use std::fs;

use desk::Desk;

const RUN: &str = "verify-audit-corroboration --audit-logs audit-log.json --evidence archive \
                   --trusted-deployer deployer@example.test";
const CHAIN: &str = "80e6b5d0-a9d9-4650-8c6b-df0d7796668d";

fn attestation(day: &str, first: u64, last: u64) -> String {
    format!("archive/evidence-stream/2026/{day}/{CHAIN}/{first:012}-{last:012}.attestation.json")
}

#[test]
fn the_fixture_is_corroborated() {
    let desk = Desk::new("fixture", "fixtures");
    desk.says(RUN, 0, "example, assumed");
    desk.says(&format!("{RUN} --period 2026-10"), 0, "2 checked, 2 paired");
    desk.says(&format!("{RUN} --period 2026-Q4"), 1, "EXPORT_ENDS_EARLY");
    desk.says(&RUN.replace("deployer@", "other@"), 1, "UNAUTHORIZED_CONTROL_PLANE_MUTATION");
    let [one, many] =
        [1, 8].map(|threads| desk.run(&format!("{RUN} --format json --threads {threads}"), 0));
    assert_eq!(one, many);
}

#[test]
fn the_newest_three_batches_withheld_are_firm_only_with_a_period() {
    let desk = Desk::new("withheld", "fixtures");
    for file in [attestation("10/31", 3, 4), attestation("11/01", 5, 7), attestation("11/01", 8, 9)]
    {
        fs::remove_file(desk.0.join(file.replace(".attestation.json", ".ndjson"))).unwrap();
        fs::remove_file(desk.0.join(file)).unwrap();
    }
    let firm = desk.run(&format!("{RUN} --period 2026-10-01..2026-11-30 --max-findings 2"), 1);
    assert!(firm.contains("3 signed batches were not handed over"));
    let undecided = desk.run(RUN, 1);
    assert!(undecided.contains("UNDECIDED") && !undecided.contains("withheld"));
    insta::assert_snapshot!(firm + "\n" + &undecided);
    assert_eq!(
        desk.run(&format!("{RUN} --json"), 1).matches("UNMATCHED_KMS_SIGN_EVENT").count(),
        3
    );
}

#[test]
fn a_misplaced_attestation_is_named_and_not_called_withheld() {
    let desk = Desk::new("misplaced", "fixtures");
    let moved = desk.0.join("archive/000000000003-000000000004.attestation.json");
    fs::rename(desk.0.join(attestation("10/31", 3, 4)), moved).unwrap();
    desk.says(RUN, 2, "4.attestation.json: this attestation lies beside");
}

#[test]
fn file_flags_take_several_files_and_other_flags_the_last_value() {
    let desk = Desk::new("flags", "fixtures");
    desk.write("empty.json", "[]");
    let several = RUN.replace("audit-log.json", "empty.json audit-log.json audit-log.json");
    desk.says(&several, 0, "5 repeated");
    desk.says(
        &format!("{RUN} --audit-logs=empty.json --project-id x --project-id example"),
        0,
        "CORROBORATED",
    );
    desk.says(&format!("{RUN} --max-skew-seconds 0.204816"), 1, "FAILED");
    desk.says(&format!("{RUN} --max-skew-seconds 0.204817"), 0, "CORROBORATED");
}

#[test]
fn bad_arguments_are_refused() {
    let desk = Desk::new("refusals", "fixtures");
    for (flags, cause) in [
        ("--json --format text", "not both"),
        ("--max-skew-seconds NaN", "--max-skew-seconds"),
        ("--key-family seal", "gateway-seal"),
        ("--expected-caller gateway-seal=", "names no principal"),
        ("--project-id=", "--project-id"),
        ("--period 2026-13", "--period"),
        ("--seals - --snapshots -", "only once"),
        ("loose.json", "loose.json"),
        ("--output audit-log.json", "would write over"),
        (&format!("--output {}", attestation("10/31", 3, 4)), "would write over"),
    ] {
        desk.says(&format!("{RUN} {flags}"), 2, cause);
    }
    desk.says("verify-audit-corroboration --evidence archive", 2, "--audit-logs");
}

#[test]
fn text_from_the_export_stays_text() {
    let desk = Desk::new("escapes", "fixtures");
    desk.edit("audit-log.json", "deployer@", "\\u001b[2J\\n");
    desk.edit("audit-log.json", "synthetic-deploy", "\\u202e\\u001b");
    for view in ["", "--json", "--format json"] {
        let output = desk.run(&format!("{RUN} {view}"), 1);
        assert!(output.is_ascii() && !output.contains('\u{1b}'), "{output}");
    }
}

#[test]
fn explain_takes_a_code() {
    Desk::empty("explain").says("explain UNMATCHED_KMS_SIGN_EVENT", 0, "crashed");
}

#[test]
fn a_renamed_attestation_is_named_and_not_called_withheld() {
    let desk = Desk::new("renamed", "fixtures");
    let mut path = desk.0.join(attestation("10/31", 3, 4));
    desk.write("archive/evidence-stream/notes.txt", "");
    for (name, code) in
        [("x.attestation (1).json", 2), ("x.attestation.json.gz", 2), ("x.attestation.json", 0)]
    {
        fs::rename(&path, path.with_file_name(name)).unwrap();
        path.set_file_name(name);
        desk.says(RUN, code, if code == 2 { name } else { "4 paired" });
    }
}

#[test]
fn the_folder_of_a_sink_is_read_as_its_files() {
    let desk = Desk::new("sink", "fixtures");
    let run = RUN.replace("audit-log.json", "sink");
    fs::create_dir_all(desk.0.join("sink/2026/10")).unwrap();
    desk.says(&run, 2, "holds no log");
    for name in ["sink/2026/10/S0.json", "sink/2026/A0.json"] {
        desk.write(name, &desk.read("audit-log.json"));
    }
    desk.says(&run, 0, "5 repeated");
    desk.says(&format!("{run} --output sink/2026/report.json"), 2, "would write over");
    desk.write("sink/.late.json", &desk.read("audit-log.json"));
    desk.says(&run, 2, ".late.json: this log has a dot name");
    desk.says(&RUN.replace("audit-log.json", "archive"), 2, "named like an archive's");
}
