//! What a program can do with the library alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use sealcheck::{Error, ErrorKind, Format, Input, Options, ProveOptions, prove, replay, verify};

const TRACE: &str = include_str!("../fixtures/trace/conformant.jsonl");

fn log(text: &str) -> [Input<'_>; 1] {
    [Input::reader("log", text.as_bytes())]
}

#[test]
fn every_format_is_written_and_the_result_replays() {
    let options = Options::default();
    let audit = verify(log(TRACE), &options).unwrap();
    assert!(audit.evidence().starts_with(r#"{"checked":24,"claim":"trace","#));
    for &format in Format::ALL {
        let mut written = Vec::new();
        audit.write(format, &mut written).unwrap();
        assert!(!written.is_empty(), "{format:?}");
        let again = replay(Input::reader("saved", &written[..]), log(TRACE), &options);
        assert_eq!(again.is_ok_and(|again| again.is_reproduced()), format == Format::Json);
    }
}

#[test]
fn a_closure_sees_the_progress() {
    let (seen, mut options) = (Arc::new(AtomicU64::new(0)), Options::default());
    let shared = Arc::clone(&seen);
    options.on_progress(move |bytes| shared.store(bytes, Ordering::Relaxed));
    verify(log(TRACE), &options).unwrap();
    assert_eq!(seen.load(Ordering::Relaxed), TRACE.len() as u64);
}

#[test]
fn an_error_has_a_kind_and_a_place() {
    let parts = |error: Error| (error.kind(), error.file().map(String::from), error.line());
    let mut options = Options::default();
    let error = verify(log("{}\n{}\n{]\n"), &options).unwrap_err();
    assert_eq!(parts(error), (ErrorKind::Unreadable, Some("log".into()), Some(3)));
    let error = verify([Input::path("absent")], &options).unwrap_err();
    assert_eq!(parts(error), (ErrorKind::Unreadable, Some("absent".into()), None));
    options.expected.genesis = true;
    assert_eq!(parts(verify(log(TRACE), &options).unwrap_err()), (ErrorKind::Usage, None, None));
}

#[test]
fn a_counterexample_can_be_read() {
    let mut options = ProveOptions::default();
    options.model = Some("governance".into());
    options.config = Some("ungated".into());
    let proof = prove(&options).unwrap();
    let run = &proof.runs()[0];
    let last = run.counterexample("NoDirectBind").unwrap().steps.last().unwrap();
    assert!(last.changes.0.iter().any(|(name, _)| name == "phase"), "{last:?}");
    assert_eq!(run.counterexample("no such property"), None);
}

#[test]
fn keys_and_a_checkpoint_can_be_bytes() {
    let month = |month| [Input::path(format!("fixtures/archive/evidence-stream/2026/{month}"))];
    let mut options = Options::default();
    options.custody_key_bytes = Some(include_bytes!("../fixtures/archive.pem").into());
    let mut checkpoint = Vec::new();
    verify(month(10), &options).unwrap().write_checkpoint(&mut checkpoint).unwrap();
    options.checkpoint_bytes = Some(checkpoint);
    let audit = verify(month(11), &options).unwrap();
    assert!(audit.verdict().is_verified() && audit.chains()[0].is_from_genesis());

    options.checkpoint_bytes = Some(b"{}".into());
    assert_eq!(verify(month(11), &options).unwrap_err().file(), Some("<checkpoint>"));
}

#[test]
fn coverage_can_be_read() {
    let audit = verify(log(TRACE), &Options::default()).unwrap();
    assert_eq!((audit.decisions(), audit.executions()), (17, 7));
    assert!(audit.not_checked().iter().any(|(name, _)| *name == "hash_chain"));
    assert!(audit.coverage().contains(r#""GOVERNANCE_TRACE":24"#));
}
