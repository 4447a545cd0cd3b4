//! The files that `verify` writes, and that none of them lands on evidence.

#[path = "support/desk.rs"]
mod desk;

#[cfg(unix)]
use desk::{ARCHIVE, IDENTITY};
use desk::{Desk, TRACE};

fn desk(name: &str) -> Desk {
    Desk::new(name, "fixtures")
}

#[test]
fn save_writes_each_format_as_it_would_be_printed() {
    let desk = desk("save");
    desk.write("many", &"5\n".repeat(60));
    let files =
        [("a.txt", "text"), ("b.JSON", "json"), ("c.oscal.json", "oscal"), ("d/e.html", "html")];
    let saves = files.map(|(name, _)| format!("--save {name}")).join(" ");
    let run = |line: &str| desk.run_with(&[("SOURCE_DATE_EPOCH", "86400")], line, 1);
    assert_eq!(run(&format!("verify many {saves}")), run("verify many"));
    for (name, format) in files {
        assert_eq!(desk.read(name), run(&format!("verify many --format {format}")), "{name}");
    }
    desk.says("verify many --save result.pdf", 2, "ends in one of .txt");
    desk.says("verify many --save a.txt --save ./a.txt", 2, "would write over");
    desk.says("verify a.txt --save a.txt", 2, "would write over");
}

#[test]
fn a_failed_write_says_what_became_of_each_file() {
    let desk = desk("left");
    desk.write("old", "");
    let line = format!(
        "verify {TRACE} --save a.txt --save old/b.txt --checkpoint-out saved/1/trace.checkpoint"
    );
    desk.says(&line, 2, "a.txt was written in full by this run; saved/1/trace.checkpoint is older");
}

#[test]
#[cfg(target_os = "linux")]
fn no_checkpoint_is_left_of_a_result_that_could_not_be_printed() {
    let desk = desk("unprinted");
    desk.write("old", "old");
    for checkpoint in ["out/new", "old"] {
        let line = format!("verify {TRACE} --save a.txt --checkpoint-out {checkpoint}");
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = desk.command(&line).stdout(full).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && error.contains("a.txt was written"), "{error}");
        assert_eq!(std::fs::read_dir(desk.0.join("out")).unwrap().count(), 0, "{error}");
        assert_eq!(error.contains("old is older than this run"), checkpoint == "old", "{error}");
    }
    assert_eq!(desk.read("old"), "old");
}

#[test]
#[cfg(unix)]
fn no_output_lands_where_the_links_of_an_archive_lead() {
    use std::fs;
    let desk = desk("linked");
    let chain = "80e6b5d0-a9d9-4650-8c6b-df0d7796668d";
    let in_root = |name: &str| desk.0.join("archive/evidence-stream/2026").join(name);
    let batch = |stem: &str| format!("10/31/{chain}/{stem}.ndjson");
    for (name, elsewhere) in [("11", "november"), (&batch("000000000000-000000000002"), "first")] {
        fs::rename(in_root(name), desk.0.join(elsewhere)).unwrap();
        std::os::unix::fs::symlink(desk.0.join(elsewhere), in_root(name)).unwrap();
    }
    fs::hard_link(in_root(&batch("000000000003-000000000004")), desk.0.join("hard")).unwrap();
    let signed = format!("01/{chain}/000000000005-000000000007.attestation.json");
    let (direct, linked) =
        (format!("november/{signed}"), format!("archive/evidence-stream/2026/11/{signed}"));
    for path in ["first", "hard", "november/new", &direct, &linked, "archive/copy/1-2.ndjson"] {
        desk.says(&format!("verify {ARCHIVE} --checkpoint-out {path}"), 2, "would write over");
    }
    let appending = fs::File::options().append(true).open(desk.0.join("first")).unwrap();
    let output = desk.command(&format!("verify {ARCHIVE}")).stdout(appending).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    desk.run(&format!("verify {ARCHIVE} --checkpoint-out november.checkpoint"), 0);
}

#[test]
#[cfg(unix)]
fn no_output_is_written_over_an_input() {
    let desk = desk("overwrite");
    std::os::unix::fs::symlink(TRACE, desk.0.join("soft")).unwrap();
    std::os::unix::fs::symlink("trace", desk.0.join("folder")).unwrap();
    std::fs::hard_link(desk.0.join(TRACE), desk.0.join("hard")).unwrap();
    let before = desk.read(TRACE);
    for flag in ["--output", "--checkpoint-out"] {
        for path in
            [TRACE, "soft", "hard", "folder/conformant.jsonl", "new/../trace/conformant.jsonl"]
        {
            desk.says(&format!("verify {TRACE} {flag} {path} {IDENTITY}"), 2, "would write over");
        }
        for path in ["archive.pem", "archive/evidence-stream/new"] {
            desk.says(&format!("verify {ARCHIVE} {flag} {path} {IDENTITY}"), 2, "would write over");
        }
        let mut piped = desk.command(&format!("verify - {flag} {TRACE} {IDENTITY}"));
        let piped = piped.stdin(std::fs::File::open(desk.0.join(TRACE)).unwrap()).output().unwrap();
        assert_eq!(piped.status.code(), Some(2));
    }
    desk.run(&format!("verify {ARCHIVE} --checkpoint-out archive/beside-the-root"), 0);
    let saved = "saved/1/trace.checkpoint";
    desk.says(
        &format!("verify {TRACE} --checkpoint {saved} --checkpoint-out {saved}"),
        2,
        "would write over",
    );
    desk.says(
        &format!("verify {TRACE} --output a --checkpoint-out a {IDENTITY}"),
        2,
        "would write over",
    );
    assert_eq!(desk.read(TRACE), before);
}
