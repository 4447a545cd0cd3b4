//! `verify-report`, `audience` and `attest`, run as a user runs them.

#[path = "support/desk.rs"]
mod desk;

use desk::Desk;

const ATTEST: &str = "attest report.json --jwks jwks.json --token-file token.jwt --output";
const VERIFY: &str = "verify-report attested.json --jwks jwks.json --parties parties.json";

/// A scratch folder with the fixtures in it, and the token of the attested one.
fn desk(name: &str) -> Desk {
    let desk = Desk::new(name, "fixtures/report");
    desk.write("token.jwt", desk.read("attested.json").rsplit('"').nth(1).unwrap());
    desk
}

#[test]
fn the_frozen_reports_open() {
    let desk = desk("frozen");
    let digest = "sha256:49379fd59e9f07ab260e6574bd5dc081bf4a039ebfd01fd339dca03cfcf19fee";
    assert_eq!(desk.run("audience report.json", 0), format!("cage-conformance:{digest}\n"));
    let words = |posture| format!("mode=trace conformant=True posture={posture} digest={digest}");
    assert!(desk.run("verify-report report.json", 0).contains(&words("UNVERIFIED_LOCAL")));
    assert!(desk.run(VERIFY, 0).contains(&words("AUTHOR_SELF_TEST")));
}

#[test]
fn what_the_user_reads() {
    let desk = desk("wording");
    desk.write("typo.json", &desk.read("parties.json").replace("example-test/adapter", "owner"));
    desk.write("edited.json", &desk.read("attested.json").replace("1.2.3", "1.2.4"));
    desk.write("other-keys.json", r#"{"keys": []}"#);
    desk.write("blank.jwt", "\n");
    let transcript = [
        ("verify-report report.json --parties never-opened.json", 0),
        (VERIFY, 0),
        (&format!("{ATTEST} out.json"), 0),
        ("verify-report", 2),
        ("verify-report attested.json", 2),
        ("verify-report attested.json --jwks jwks.json", 2),
        ("verify-report attested.json --jwks jwks.json --jwks other-keys.json", 2),
        ("verify-report attested.json --jwks other-keys.json", 2),
        ("verify-report attested.json --jwks jwks.json --parties typo.json", 2),
        ("verify-report edited.json --jwks jwks.json --parties parties.json", 2),
        ("verify-report jwks.json", 2),
        ("audience attested.json", 2),
        ("attest report.json --jwks jwks.json --output new.json", 2),
        ("attest report.json --jwks jwks.json --token-file blank.jwt --output out.json", 2),
    ]
    .map(|(line, code)| format!("$ sealcheck {line}\n{}", desk.run(line, code)));
    insta::assert_snapshot!(transcript.join("\n"));
    assert!(!desk.0.join("new.json").exists());
}

#[test]
fn attest_writes_the_frozen_file_from_a_token_however_it_is_given() {
    let desk = desk("attest");
    let token = desk.read("token.jwt");
    desk.write("token.jwt", &format!("\u{feff}{token}\r\n"));
    desk.run_with(&[("CAGE_CONFORMANCE_OIDC_TOKEN", "unused")], &format!("{ATTEST} a/b.json"), 0);
    assert_eq!(desk.read("a/b.json"), desk.read("attested.json"));

    // At this time the token had not been issued, but tokens answer to the clock alone.
    let variables = [("CAGE_CONFORMANCE_OIDC_TOKEN", token.as_str()), ("SOURCE_DATE_EPOCH", "0")];
    desk.run_with(&variables, "attest report.json --jwks jwks.json --output c.json", 0);
    assert_eq!(desk.read("c.json"), desk.read("attested.json"));
}

#[test]
fn attest_never_writes_over_an_input() {
    let desk = desk("overwrite");
    for input in ["report.json", "jwks.json", "token.jwt"] {
        let before = desk.read(input);
        let mut outputs = vec![input.to_string(), format!("missing/../{input}")];
        #[cfg(unix)]
        {
            let (hard, soft) = (format!("hard-{input}"), format!("soft-{input}"));
            std::fs::hard_link(desk.0.join(input), desk.0.join(&hard)).unwrap();
            std::os::unix::fs::symlink(input, desk.0.join(&soft)).unwrap();
            outputs.extend([hard, soft]);
        }
        outputs.push(format!("./{input}"));
        for output in outputs {
            assert!(desk.run(&format!("{ATTEST} {output}"), 2).contains("would write over"));
            assert_eq!(desk.read(input), before);
        }
    }
}

#[test]
fn a_key_set_may_fill_one_mebibyte_and_no_more() {
    let desk = desk("limit");
    let keys = desk.read("jwks.json");
    for (length, code) in [(1 << 20, 0), ((1 << 20) + 1, 2)] {
        desk.write("jwks.json", &(" ".repeat(length - keys.len()) + &keys));
        desk.run(VERIFY, code);
    }
}

#[test]
fn text_from_outside_stays_text() {
    let desk = desk("escapes");
    desk.write("posture=X.json", &desk.read("parties.json"));
    let line = desk.run(&VERIFY.replace("parties.json", "posture=X.json"), 0);
    assert_eq!(line.matches("posture=").count(), 1, "{line}");

    desk.edit("report.json", "trace-v1", r"\u001b[2J\n");
    assert!(desk.run("verify-report report.json", 2).contains(r"\u{1b}[2J\n"));
}
