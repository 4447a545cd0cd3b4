mod report;
mod time;
mod token;

use super::keys::KeySet;
use super::pins::Pins;
use super::token::{Occasion, bare_token, check_token};
use super::*;
use crate::json::{Document, Value};

/// In the reference verifier's layout, and written at `WRITTEN`.
const REPORT: &str = include_str!("../../../fixtures/report/report.json");
const WRITTEN: i64 = 1_736_157_600;

fn read<T>(text: &str, reader: fn(Value) -> Result<T, String>) -> Result<T, String> {
    reader(Document::default().parse(text).unwrap())
}

fn report() -> Report {
    read(REPORT, Report::read).unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, String>, expected: &str) {
    let message = outcome.err().unwrap_or_else(|| panic!("accepted; expected {expected:?}"));
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}
