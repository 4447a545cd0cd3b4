use std::collections::HashSet;
use std::io::{self, Read};
use std::sync::{Barrier, Mutex};

use super::reader::READ_SIZE;
use super::*;
use crate::crypto::sha256;
use crate::verdict::Error;

/// Each entry as `line:canonical form`, with `!` after one that is its whole file.
fn entries(source: impl Read + Send) -> Result<String, String> {
    let mut seen = Vec::new();
    let examine = |entry: &Entry, (): &mut (), facts: &mut Vec<String>| {
        facts.push(format!(
            "{}:{}{}",
            entry.line,
            entry.value.canonical(),
            if entry.is_whole_file { "!" } else { "" }
        ));
        Ok(())
    };
    let checked = Log::new(vec![Input::reader("f", source)]).check(3, examine, |facts, _, _| {
        seen.extend_from_slice(facts);
        Ok(())
    });
    checked.map(|_| seen.join(" ")).map_err(|error| error.to_string())
}

const FORMS: [(&str, &str); 9] = [
    ("", ""),
    ("\n {}\r\n\n", "2:{}!"),
    ("{}\n[1]\n\n\"é\"", "1:{} 2:[1] 4:\"é\""),
    ("5\n{}", "1:5 2:{}"),
    ("{\n\"a\":\"}\\\"\\\\\"\n}{\n}\n12", "1:{\"a\":\"}\\\"\\\\\"} 3:{} 5:12"),
    ("[{}]", "1:{}"),
    ("[]\n[1,\n\"]\" ,{\"a\":[\n]},true][null]", "2:1 3:\"]\" 3:{\"a\":[]} 4:true 4:null"),
    ("[[\"1-0\",[\"a\",\"b\"]],[1,[]],[\"x\",1]]", "1:{\"a\":\"b\"} 1:[1,[]] 1:[\"x\",1]"),
    ("[[\"1-0\",{\"a\":\"b\"}],[\"x\",{}]]", "1:{\"a\":\"b\"} 1:[\"x\",{}]"),
];

#[test]
fn the_framing_does_not_depend_on_where_a_read_ends() {
    for (text, expected) in FORMS {
        assert_eq!(entries(format!("\u{feff}{text}").as_bytes()).unwrap(), expected);
        for cut in 0..=text.len() {
            let padded = " ".repeat(READ_SIZE - cut) + text;
            assert_eq!(entries(padded.as_bytes()).unwrap(), expected, "{text:?} at {cut}");
        }
    }
    assert_eq!(
        entries(format!("{{}}\n{}{{}}", " ".repeat(2 * READ_SIZE)).as_bytes()).unwrap(),
        "1:{} 2:{}"
    );
}

#[test]
fn no_entry_is_lost_among_long_and_short_ones() {
    let long = format!("\"{}\"", "x".repeat(3 * READ_SIZE));
    let values: Vec<_> =
        (0..30_000).map(|i| if i % 9000 == 1 { long.clone() } else { i.to_string() }).collect();
    let expected: Vec<_> =
        values.iter().enumerate().map(|(i, value)| format!("{}:{value}", i + 1)).collect();
    for text in [values.join("\n"), format!("[{}]", values.join(",\n"))] {
        assert!(entries(text.as_bytes()).unwrap() == expected.join(" "));
    }
}

#[test]
fn each_file_is_hashed_whole_whatever_its_framing_drops() {
    let (space, long) = (" ".repeat(2 * READ_SIZE + 7), "x".repeat(3 * READ_SIZE));
    let texts = [
        space.clone(),
        String::new(),
        format!("\u{feff}{space}1\n{space}2\n{space}3\n{space}"),
        format!("[{space}\"{long}\",{space}1,\"{long}\"{space}]"),
        "1\n".repeat(READ_SIZE),
        "{}".into(),
    ];
    let expected = texts.each_ref().map(|text| InputDigest {
        name: "f".into(),
        sha256: sha256(text.as_bytes()),
        bytes: text.len() as u64,
    });
    for (threads, looks_ahead) in [(1, true), (4, true), (4, false)] {
        let mut log = Log::new(texts.iter().map(|it| Input::reader("f", it.as_bytes())).collect());
        if looks_ahead {
            assert_eq!(log.first_entry(|entry| entry.value.canonical()), Ok(Some("1".into())));
        }
        let inputs = log.check(threads, |_, (), _: &mut Vec<()>| Ok(()), |_, _, _| Ok(()));
        assert_eq!(inputs.unwrap(), expected);
    }
}

#[test]
fn a_file_that_grows_while_it_is_read_is_refused() {
    let path = std::env::temp_dir().join(format!("sealcheck-grows-{}", std::process::id()));
    for lines in [1, READ_SIZE] {
        std::fs::write(&path, "1\n".repeat(lines)).unwrap();
        let mut reader = Reader::open(&path, Framing::Lines).unwrap();
        std::fs::write(&path, "1\n".repeat(lines + 1)).unwrap();
        let mut chunk = Chunk::default();
        let error = (0..1000).find_map(|_| reader.read(&mut chunk).err());
        assert!(error.unwrap().to_string().contains("changed while it was read"));
    }
    std::fs::remove_file(path).unwrap();
}

#[test]
fn an_error_names_its_place_its_cause_and_the_mend() {
    let cases: &[(&[u8], &str, &str)] = &[
        (b"{}\n  {\"a\":1,\"a\":2}\n{", "f:2:3:", "is repeated"),
        (b"{}\n{\"a\":\"\xff\"}", "f:2:7:", "save the file as UTF-8"),
        (b"{}\n{\"a\":", "f:2:6:", "cut short; the export may have been interrupted"),
        (b"{\n\"a\":\n  ?}", "f:3:3:", "found '?'"),
        (b"[{},\n {} {}]", "f:2:5:", "expected ',' or ']'"),
        (b"[{\n},]", "f:2:3:", "remove the comma"),
        (b"[{}", "f:1:4:", "cut short"),
        (b"[] {}", "f:1:4:", "expected another array"),
        (b"[[\"1-0\",[\"a\"]]]", "f:1:2:", "not pairs"),
        (b"[[\"1-0\",[1,1]]]", "f:1:2:", "not pairs"),
        (b"[[\"1-0\",[\"a\",1,\"a\",2]]]", "f:1:9:", "is repeated"),
        (b"\x1f\x8b\x08", "f:1:", "gzip -dc"),
        (b"{\0\"\0a\0\"\0", "f:1:", "iconv -f UTF-16LE"),
        (b"1790812800250-0\nschema\n", "f:1:", "redis-cli --json"),
        (b"1) 1) \"1-0\"\n", "f:1:", "redis-cli --json"),
        (b"[]\nerror:\"ERR\"\n", "f:2:1:", "redis-cli printed an error"),
        (br#"[["1-0",["a","{\\"b\\":1}"]]]"#, "f:1:", "--quoted-json"),
        (b"```json\n{}\n```", "f:1:1:", "code fence"),
        (b"{}\n// note\n", "f:2:1:", "no comments"),
        (b"{}\r{}\r", "f:1:4:", "CR alone"),
        (b"\xfd7zXZ\0", "f:1:", "xz -dc"),
        (b"BZh91AY&SY", "f:1:", "bzip2 -dc"),
        (b"\x28\xb5\x2f\xfd", "f:1:", "zstd -dc"),
        (b"\xff\xfe{\0", "f:1:", "PowerShell"),
        (b"key\n1-0\nschema\n", "f:1:", "redis-cli's plain output"),
        (b"\"1-0\",\"schema\"\n", "f:1:", "redis-cli's CSV"),
        (b"2026-11-02T08:00:00Z {\"a\":1}\n", "f:1:5:", "a timestamp or other prefix"),
        (b"[pod/gateway] {\"a\":1}\n", "f:1:2:", "a timestamp or other prefix"),
        (b"{}\nINFO:root:{\"a\":1}\n", "f:2:1:", "a timestamp or other prefix"),
        (b"{}\n{\"key\": [ [\"1-0\",[\"a\",\"b\"]]]}", "f:2:", "XREAD"),
        (br#"[["key",[["1-0",["a","b"]]]]]"#, "f:1:", "jq '.[][1]'"),
        (br#"[["key",[["1-0",{"a":"b"}]]]]"#, "f:1:", "jq '.[][1]'"),
        (b"[\"1-0\",[\"a\",\"b\"]]\n[\"2-0\",[\"a\",\"b\"]]", "f:1:", "jq -s ."),
        (b"{}\n[\"1-0\",[\"a\",\"b\"]]", "f:2:", "Redis entries among other values"),
        (br#"[[["1-0",["a","b"]]]]"#, "f:1:", "Redis entries among other values"),
        (b"PK\x03\x04", "f:1:", "unzip"),
        (b"\xff\xfe\0\0{", "f:1:", "iconv -f UTF-32"),
        (b"\0{\0}", "f:1:", "iconv -f UTF-16BE"),
        (b"{}\n\xef\xbb\xbf{}", "f:2:1:", "byte-order mark"),
        (b"{'a':1}", "f:1:2:", "straight double quotes"),
        (b"{}\n\x1a", "f:2:1:", "end-of-file mark"),
        (b"{\"a\":1, }", "f:1:9:", "remove the comma"),
        (b"{\"a\":NaN}", "f:1:6:", "no NaN"),
    ];
    for &(bytes, place, cause) in cases {
        let error = entries(bytes).unwrap_err();
        assert!(error.starts_with(place) && error.contains(cause), "{error}");
    }
}

#[test]
fn no_mend_is_offered_that_does_not_fit() {
    for text in
        ["{} {}", "{\"a\":}", "x", "-1-", "\"a\" \"b\"", "[[\"1-0\" 5]]", r#"{"a":"{\\"b"}"#]
    {
        let error = entries(text.as_bytes()).unwrap_err();
        assert!(error.contains(": expected ") && !error.contains(';'), "{error}");
    }
}

#[test]
fn a_whole_file_is_read_to_its_limit_and_never_cut() {
    let path = std::path::Path::new("LICENSE");
    let bytes = std::fs::read(path).unwrap();
    assert_eq!(read_file(path, bytes.len()), Ok(bytes.clone()));
    assert!(read_file(path, bytes.len() - 1).is_err());
}

#[test]
fn the_pipeline_uses_the_threads_that_it_is_given() {
    // The first three jobs can only end if they are worked on at once.
    let (barrier, threads, mut taken) = (Barrier::new(3), Mutex::new(HashSet::new()), 0);
    let take = |job: &mut usize| {
        (*job, taken) = (taken, taken + 1);
        taken == 30
    };
    let work = |job: &mut usize| {
        threads.lock().unwrap().insert(std::thread::current().id());
        _ = (*job < 3).then(|| barrier.wait());
    };
    assert_eq!(pipeline::run(3, take, work, |_| Ok(())), Ok(()));
    assert_eq!(threads.into_inner().unwrap().len(), 3);
}

#[test]
fn an_entry_may_have_exactly_the_limit() {
    let entry = |length: usize| {
        io::Cursor::new("1\n[").chain(io::repeat(b' ').take(length as u64 - 2)).chain(&b"]\n"[..])
    };
    assert_eq!(entries(entry(MAX_ENTRY)).unwrap(), "1:1 2:[]");
    // Here a read ends just before the entry's line does.
    let exact = ["[", &" ".repeat(MAX_ENTRY - 2), "]"].concat();
    assert_eq!(
        entries(format!("1{}{exact}\n", "\n".repeat(READ_SIZE - 1)).as_bytes()).unwrap().len(),
        13
    );
    for length in [MAX_ENTRY + 1, usize::MAX] {
        assert!(
            entries(entry(length))
                .unwrap_err()
                .starts_with("f:2: the entry that starts here is longer")
        );
    }
}

#[test]
fn the_pipeline_folds_in_order_and_a_panic_anywhere_is_an_error() {
    for (threads, stage) in
        [1, 4].into_iter().flat_map(|threads| (0..4).map(move |stage| (threads, stage)))
    {
        let (mut taken, mut folded) = (0, Vec::new());
        let step = |at: usize, job: usize| assert!((at, job) != (stage, 20), "on purpose");
        let outcome = pipeline::run(
            threads,
            |job: &mut usize| {
                (*job, taken) = (taken, taken + 1);
                step(0, *job);
                taken == 50
            },
            |job| {
                std::thread::sleep(std::time::Duration::from_micros(*job as u64 % 3 * 100));
                step(1, *job);
            },
            |job| {
                step(2, *job);
                folded.push(*job);
                Ok(())
            },
        );
        let expected = if stage == 3 { Ok(()) } else { Err(Error::internal("a worker panicked")) };
        assert_eq!((outcome, folded.len() == 50), (expected, stage == 3));
        assert!(folded.iter().copied().eq(0..folded.len()));
    }
}
