//! What both sides have in common: keys, times and principals.

use std::collections::HashSet;
use std::sync::Arc;

use crate::json::Value;
use crate::named::named;
use crate::time::Time;

named! {
    /// One of the three Cloud KMS keys with which CAGE signs.
    pub enum SigningKey {
        /// It signs the attestations of batches.
        Evidence = "compliance-evidence",
        /// It signs seals.
        Seal = "gateway-seal",
        /// It signs the reconciler's snapshots and fences.
        Snapshot = "reconciler-snapshot",
    }
}

/// The first and the last of some times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub first: Time,
    pub last: Time,
}

impl Span {
    pub fn of(times: impl IntoIterator<Item = Time>) -> Option<Self> {
        times.into_iter().fold(None, |span, time| Some(Self::widened(span, time)))
    }

    pub fn widened(span: Option<Self>, time: Time) -> Self {
        let Self { first, last } = span.unwrap_or(Self { first: time, last: time });
        Self { first: first.min(time), last: last.max(time) }
    }
}

/// One copy of each principal and key version, which most entries repeat.
#[derive(Default)]
pub struct SharedTexts(HashSet<Arc<str>>);

impl SharedTexts {
    pub fn share(&mut self, text: &str) -> Arc<str> {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            self.0.insert(text.clone());
            text
        })
    }
}

/// The value that these names lead to, each inside the one before.
pub fn at<'a>(value: Value<'a>, path: &[&str]) -> Option<Value<'a>> {
    path.iter().try_fold(value, |value, name| value.get(name))
}

/// A string's content. Anything else counts as empty.
pub fn text(value: Option<Value<'_>>) -> &str {
    value.and_then(Value::as_str).unwrap_or_default()
}

/// A positive number of seconds since 1970, or RFC 3339 with a zone.
pub fn time(value: Option<Value>) -> Option<Time> {
    match value?.as_f64() {
        Some(seconds) if seconds > 0.0 => {
            Some(Time::from_micros(micros(seconds)?)).filter(|time| time.is_in_calendar())
        }
        _ => Time::parse(text(value)),
    }
}

/// Cuts the decimal digits, since the double nearest to `0.3` is less than 300,000 microseconds.
pub fn micros(seconds: f64) -> Option<i64> {
    let digits = seconds.to_string();
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    format!("{whole}{fraction:0<6.6}").parse().ok()
}

/// A principal as it is compared.
pub fn principal(written: &str) -> &str {
    let trimmed = written.trim();
    let bare = ["serviceAccount:", "user:"].iter().find_map(|kind| trimmed.strip_prefix(kind));
    bare.unwrap_or(trimmed)
}
