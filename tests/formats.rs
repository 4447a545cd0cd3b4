//! `verify --format html` and `oscal`, and that text from a log stays text in every format.

#[path = "support/desk.rs"]
mod desk;

use std::collections::BTreeSet;
use std::fs;
use std::process::Output;

use desk::{ARCHIVE, Desk};

const FORMATS: [&str; 4] = ["text", "json", "html", "oscal"];
const CLEAN: &str = include_str!("../fixtures/trace/conformant.jsonl");
const FAILING: &str = include_str!("../fixtures/trace/failing.jsonl");
const STREAM: &str = include_str!("../fixtures/stream/conformant.jsonl");
/// HTML, Markdown, terminal escapes and a change of direction, as they are spelt in JSON.
const MARKUP: &str = r#"EVIL<script>'\"&x;[a](b)**c**`{{d}}\u001b[2J\u009b\u202e\r\n# e"#;

impl Desk {
    fn run_at(&self, time: &str, args: &[&str]) -> Output {
        self.command("").args(args).env("SOURCE_DATE_EPOCH", time).output().unwrap()
    }

    /// What `verify` prints for `log`, which must be readable.
    #[track_caller]
    fn view(&self, format: &str, log: &str, flags: &[&str]) -> String {
        fs::write(self.0.join("log"), log).unwrap();
        let args = [&["verify", "--format", format], flags, &["log"]].concat();
        let output = self.run_at("1800000000", &args);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        String::from_utf8(output.stdout).unwrap()
    }
}

/// The stream from record 11 on, which is in the middle of a request.
fn slice() -> String {
    STREAM.split_inclusive('\n').skip(11).collect()
}

/// The values of all string members called `name`, in indented JSON.
fn values<'a>(json: &'a str, name: &str) -> Vec<&'a str> {
    let start = format!("\"{name}\": \"");
    let values = json.lines().filter_map(|line| line.trim().strip_prefix(&start));
    values.map(|rest| rest.trim_end_matches(',').strip_suffix('"').unwrap()).collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

#[test]
fn what_the_user_reads() {
    let desk = Desk::empty("snapshots");
    let replayed: String = FAILING.split_inclusive('\n').take(3).collect();
    let page = desk.view("html", &replayed, &[]);
    insta::assert_snapshot!("page", page.replace(between(&page, "<style>", "</style>"), ""));
    insta::assert_snapshot!("oscal", desk.view("oscal", &replayed, &[]));
}

#[test]
fn oscal_satisfies_only_what_the_run_vouches_for() {
    const KEPT_IDLE_BROKEN_OPEN: [(&str, &str); 4] = [
        ("satisfied", "pass"),
        ("satisfied", "other"),
        ("not-satisfied", "fail"),
        ("not-satisfied", "other"),
    ];
    let desk = Desk::empty("satisfied");
    let reasons = |log: &str, flags: &[&str]| {
        let oscal = desk.view("oscal", log, flags);
        let (states, reasons) = (values(&oscal, "state"), values(&oscal, "reason"));
        let pairs = Vec::from_iter(states.into_iter().zip(reasons));
        let counts =
            KEPT_IDLE_BROKEN_OPEN.map(|it| pairs.iter().filter(|&&pair| pair == it).count());
        assert_eq!(counts.iter().sum::<usize>(), pairs.len());
        counts
    };
    assert_eq!(reasons(CLEAN, &[]), [7, 0, 0, 0]);
    assert_eq!(reasons(STREAM, &[]), [15, 5, 0, 0]);
    assert_eq!(reasons(STREAM, &["--publish-failures", "0"]), [16, 4, 0, 0]);
    assert_eq!(reasons("", &[]), [0, 0, 0, 7]);
    assert_eq!(reasons("", &["--publish-failures", "1"]), [0, 0, 1, 19]);
    assert_eq!(reasons(&slice(), &[]), [14, 5, 0, 1]);
    assert_eq!(reasons(&slice(), &["--require-genesis"]), [13, 5, 1, 1]);
    assert_eq!(reasons(FAILING, &["--checkpoint-out", "saved"]), [0, 0, 7, 0]);
    assert_eq!(reasons(CLEAN, &["--checkpoint", "saved"]), [0, 0, 0, 7]);
    let accepted = ["--checkpoint", "saved", "--accept-earlier-findings", "7"];
    assert_eq!(reasons(CLEAN, &accepted), [7, 0, 0, 0]);
}

#[test]
fn oscal_identifiers_follow_the_evidence_alone() {
    let desk = Desk::empty("identifiers");
    let uuids = |log: &str, most| {
        let oscal = desk.view("oscal", log, &["--max-findings", most]);
        let all = values(&oscal, "uuid");
        let distinct: BTreeSet<_> = all.iter().map(|&uuid| uuid.to_owned()).collect();
        assert_eq!(distinct.len(), all.len());
        distinct
    };
    let (few, all) = (uuids(&FAILING.repeat(3), "1"), uuids(&FAILING.repeat(3), "all"));
    assert!(few.len() < all.len() && few.is_subset(&all));
    assert!(uuids(FAILING, "all").is_disjoint(&all));
}

#[test]
fn oscal_takes_its_time_from_the_environment() {
    let desk = Desk::empty("time");
    let oscal = desk.view("oscal", FAILING, &[]);
    for name in ["last-modified", "start", "end", "collected"] {
        assert_eq!(values(&oscal, name)[0], "2027-01-15T08:00:00+00:00");
    }
    for (time, code) in [("32503679999", 1), ("32503680000", 2), ("soon", 2)] {
        let output = desk.run_at(time, &["verify", "log", "--format", "oscal"]);
        assert_eq!((output.status.code(), output.stdout.is_empty()), (Some(code), code == 2));
    }
}

#[test]
fn oscal_has_the_dates_of_the_evidence() {
    let desk = Desk::new("dates", "fixtures");
    let span = |flags: &str, code| {
        let oscal = desk.run(&format!("verify {ARCHIVE} --format oscal {flags}"), code);
        ["start", "end"].map(|name| values(&oscal, name)[0].to_owned()).join(" ")
    };
    assert_eq!(span("--period 2026-Q4", 1), "2026-10-01T00:00:00+00:00 2026-12-31T23:59:59+00:00");
    assert_eq!(span("", 0), "2026-10-31T23:58:30+00:00 2026-11-01T00:01:30+00:00");
}

/// Many findings of one kind, and then a single seal that is executed twice.
fn one_among_many() -> String {
    let lines = Vec::from_iter(FAILING.split_inclusive('\n'));
    let ill_formed = (0..1500).map(|n| lines[8].replace("5bc1dfb1", &n.to_string()));
    String::from_iter(ill_formed) + &lines[..3].concat()
}

#[test]
fn a_rare_incident_comes_first_however_many_others_precede_it() {
    let desk = Desk::empty("rare");
    let oscal = desk.view("oscal", &one_among_many(), &[]);
    let risks = between(&oscal, "\"risks\"", "\"findings\"");
    assert_eq!(values(risks, "title"), ["single_use.1: 1 incident", "schema.7: 1,500 incidents"]);

    let page = desk.view("html", &one_among_many(), &[]);
    let first_row = between(between(board(&page), "</thead>", "</table>"), "<tr>", "</tr>");
    assert!(first_row.contains("single_use.1") && first_row.contains("transfer_funds"));
    assert!(board(&page).contains("1,501 incidents"));
}

fn board(page: &str) -> &str {
    between(page, "<div class='board'>", "</div>")
}

#[test]
fn the_first_sheet_has_dates_money_and_days_and_no_hash() {
    let desk = Desk::empty("board");
    let (page, json) = (desk.view("html", STREAM, &[]), desk.view("json", STREAM, &[]));
    let first_time = values(&json, "first_time")[0][..19].replace('T', " ");
    for words in ["<h1>CONFORMANT", &first_time, "finance.cash_balance", "Activity by day"] {
        assert!(board(&page).contains(words), "{words}");
    }
    let (hash, after) = (values(&json, "sha256")[0], page.split_once("</div>").unwrap().1);
    assert!(!board(&page).contains(hash) && after.contains(hash));
}

#[test]
fn the_page_shows_no_rule_as_kept_that_nothing_exercised() {
    let desk = Desk::new("idle", "fixtures");
    let is_kept = |line: &str, rule: &str| {
        let page = desk.run(&format!("verify {line} --format html"), 0);
        let result = between(&page, &format!("<td><code>{rule}</code>"), "</tr>");
        assert_ne!(result.contains("good'>No finding"), result.contains("idle'>Not checked"));
        result.contains("good")
    };
    assert!(!is_kept(desk::STREAM, "evidence_loss"));
    assert!(is_kept(&format!("{} --publish-failures 0", desk::STREAM), "evidence_loss"));
    assert!(is_kept(desk::STREAM, "cbf_barrier") && !is_kept(ARCHIVE, "cbf_barrier"));
    desk.write("decision", CLEAN.lines().next().unwrap());
    assert!(is_kept("decision", "plan") && !is_kept("decision", "single_use"));
}

#[test]
fn no_tool_excuses_a_change_under_a_signature() {
    let desk = Desk::new("tampered", "fixtures");
    let batch = "archive/evidence-stream/2026/10/31/80e6b5d0-a9d9-4650-8c6b-df0d7796668d/\
                 000000000000-000000000002.ndjson";
    desk.edit(batch, "read_chart", "read_chars");
    let is_excused = |evidence: &str| {
        let page = desk.run(&format!("verify {evidence} --format html"), 1);
        assert!(page.contains("chain_hash.1"));
        page.contains("reformatted")
    };
    assert!(is_excused(batch) && !is_excused(ARCHIVE));
}

/// The page's command is for a POSIX shell.
#[cfg(unix)]
#[test]
fn the_command_on_the_page_gives_the_same_page() {
    let desk = Desk::new("command", "fixtures");
    let (odd, hash) = ("-it's a $(log)", "a".repeat(64));
    desk.write(odd, STREAM);
    desk.run(&format!("verify {} --checkpoint-out earlier", desk::FAILING), 1);
    let runs = [
        format!("{ARCHIVE} --period 2026-Q4 --sample 2 --seed=-a'b --require-genesis"),
        format!("{ARCHIVE} --from-sequence 80e6b5d0-a9d9-4650-8c6b-df0d7796668d=3"),
        format!("{} --checkpoint earlier --accept-earlier-findings 7", desk::TRACE),
        format!("--trace {}", desk::STREAM),
        format!("ODD --from-sequence 2 --expected-record-hash {hash} --expected-fence-epoch 9"),
    ];
    for run in runs {
        let (line, odd) = (format!("verify --format html {run}"), format!("./{odd}"));
        let args = Vec::from_iter(line.split(' ').map(|it| if it == "ODD" { &odd } else { it }));
        let page = String::from_utf8(desk.run_at("", &args).stdout).unwrap();
        let script = format!("\"$0\"{}", between(&page, "<pre>sealcheck", "</pre>"));
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "say() { printf '%s\\n' \"$@\"; }; eval \"$1\"", "say", &script]);
        let words = String::from_utf8(shell.output().unwrap().stdout).unwrap();
        let again = desk.run_at("", &Vec::from_iter(words.lines())).stdout;
        assert_eq!(String::from_utf8(again).unwrap(), page, "{script}");
    }
}

#[test]
fn a_part_never_reads_as_the_whole_history() {
    let desk = Desk::empty("part");
    let is_warned = |log: &str, flags: &[&str]| {
        let page = desk.view("html", log, flags);
        between(&page, "<header>", "</header>").contains("not the whole history")
    };
    assert!(!is_warned(STREAM, &[]));
    assert!(is_warned(&slice(), &[]));
    assert!(is_warned(STREAM, &["--from-sequence", "20"]));
    let oscal = desk.view("oscal", STREAM, &["--from-sequence", "20"]);
    let remarks = values(&oscal, "remarks");
    assert_eq!(remarks.iter().filter(|text| text.contains("from sequence 20")).count(), 20);
}

#[test]
fn the_page_accuses_no_honest_log() {
    let desk = Desk::empty("honest");
    let undecided = desk.view("html", &slice(), &[]);
    assert!(undecided.contains("<h1>UNDECIDED"));
    assert_eq!(undecided.matches("<b>Undecided:</b>").count(), 2);
    let accusations = ["bad'", "Broken", "NOT CONFORMANT", "Not in the model"];
    for page in [undecided, desk.view("html", CLEAN, &[]), desk.view("html", STREAM, &[])] {
        assert_eq!(accusations.iter().find(|&word| page.contains(word)), None);
    }
    let failing = desk.view("html", FAILING, &[]);
    assert!(accusations.iter().all(|word| failing.contains(word)));
}

#[test]
fn the_page_does_not_grow_with_the_log() {
    let desk = Desk::empty("size");
    let long = "x".repeat(300);
    let page = |copies: usize, most| {
        let copy = |n| FAILING.replace("\"opa\", \"FAIL\"", &format!("\"{n}{long}\", \"FAIL\""));
        let flags = [&["--max-findings", most][..], &vec!["log"; copies / 2]].concat();
        desk.view("html", &(0..copies).map(copy).collect::<String>(), &flags)
    };
    let (small, large) = (page(24, "all"), page(96, "all"));
    assert!(large.len() < small.len() + 1000, "{} and {}", small.len(), large.len());
    assert!(large.contains("39 more inputs") && large.contains("4,701 more findings not shown"));
    // A seal that was never issued breaks `no_direct_bind` once, and `single_use` from then on.
    let shown = |page: &str| page.matches("<li class='bad'>").count();
    assert_eq!((shown(&large), shown(&page(24, "9")), shown(&page(24, "0"))), (7 * 3 + 1, 9, 8));
}

/// Whether the markup shows in `output`. It must be as text.
#[track_caller]
fn shows_as_text(format: &str, output: &str) -> bool {
    let is_safe = |c: char| c == '\n' || !c.is_control() && c != '\u{202e}';
    assert!(output.chars().all(is_safe) && !output.contains("\n# e"), "{output}");
    if format == "html" {
        assert!(!output.contains("<script") && !output.contains("&x;"), "{output}");
        let mut tags = output.split('<').skip(1).map(|rest| rest.split_once('>').unwrap().0);
        assert!(tags.all(|tag| !tag.contains("EVIL")), "{output}");
    }
    if format == "oscal" {
        for text in ["title", "description", "remarks"].iter().flat_map(|n| values(output, n)) {
            let live = ["<", "&x;", "[a]", "**", "{{", "*`"];
            assert!(!live.iter().any(|markup| text.contains(markup)), "{text}");
        }
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._%/#".contains(c);
        assert!(values(output, "href").concat().chars().all(is_plain), "{output}");
    }
    output.contains("EVIL")
}

/// One log for each name, member and element of `log`, with markup at the start of all like it.
/// Markup in all strings at once would get no further than the first rule.
fn with_markup(log: &str) -> Vec<String> {
    let pieces: Vec<_> = log.split('"').collect();
    let kind = |at: usize| {
        let is_string = pieces[at].starts_with(|c: char| c.is_ascii_alphanumeric());
        let is_value = is_string && pieces[at - 1].trim() == ":";
        is_string.then(|| (is_value, pieces[if is_value { at - 2 } else { at }]))
    };
    let kinds: Vec<_> = (0..pieces.len()).map(kind).collect();
    let in_payload = MARKUP.replace('\\', r"\\").replace('"', "\\\"");
    let marked = |chosen| {
        let pieces = pieces.iter().zip(&kinds).map(|(&piece, kind)| match piece.ends_with('\\') {
            _ if *kind != Some(chosen) => piece.into(),
            true => format!("{in_payload}{piece}"),
            false => format!("{MARKUP}{piece}"),
        });
        pieces.collect::<Vec<String>>().join("\"")
    };
    kinds.iter().flatten().copied().collect::<BTreeSet<_>>().into_iter().map(marked).collect()
}

#[test]
fn markup_in_any_string_of_a_log_stays_text() {
    for (mode, log) in [("--trace", FAILING), ("--stream", STREAM)] {
        let (desk, logs) = (Desk::empty(mode), with_markup(log));
        for format in FORMATS {
            let shows = |log: &&String| shows_as_text(format, &desk.view(format, log, &[mode]));
            let shown = logs.iter().filter(shows).count();
            assert!(shown >= 10, "{mode}: {format} quotes only {shown} of {} logs", logs.len());
        }
    }
}

/// Other systems allow no such name.
#[cfg(unix)]
#[test]
fn markup_in_a_file_name_stays_text() {
    let desk = Desk::empty("name");
    let name = "EVIL<script>'\"&x;[a](b)**c**`{{d}}\u{1b}[2J\u{9b}\u{202e}\r\n# e";
    fs::write(desk.0.join(name), FAILING).unwrap();
    for format in FORMATS {
        let output = desk.view(format, "", &[name]);
        assert!(shows_as_text(format, &output));
        fs::write(desk.0.join("output"), output).unwrap();
        let is_json = desk.run_at("", &["canonical", "output"]).status.success();
        assert_eq!(is_json, ["json", "oscal"].contains(&format));
    }
}
