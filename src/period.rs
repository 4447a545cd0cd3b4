//! The days that an audit is about.

use std::fmt;
use std::str::FromStr;

use crate::json::quoted;
use crate::time::{Day, Time};
use crate::verdict::Error;

/// One or more whole days in UTC.
///
/// It is parsed from `2026-Q3`, `2026-07` or `2026-07-01..2026-09-30`, and displayed as the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Period {
    first: Day,
    last: Day,
}

impl Period {
    /// The days from `first` to `last`, both included, unless `last` is the earlier.
    pub fn new(first: Day, last: Day) -> Option<Self> {
        (first <= last).then_some(Self { first, last })
    }

    /// Its first day.
    pub fn first(self) -> Day {
        self.first
    }

    /// Its last day.
    pub fn last(self) -> Day {
        self.last
    }

    /// Its first instant.
    pub fn start(self) -> Time {
        self.first.start()
    }

    /// The first instant after it.
    pub fn end(self) -> Time {
        self.last.next().start()
    }

    /// Whether `time` falls on one of its days.
    pub fn contains(self, time: Time) -> bool {
        (self.start()..self.end()).contains(&time)
    }
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refused = |mend| Error::usage(format!("--period must {mend}, not {}", quoted(text)));
        let (first, last) = first_and_last(text).ok_or_else(|| {
            refused(
                "be a quarter, a month or real days: 2026-Q3, 2026-07 or 2026-07-01..2026-09-30",
            )
        })?;
        Self::new(first, last).ok_or_else(|| refused("give the earlier day first"))
    }
}

fn first_and_last(text: &str) -> Option<(Day, Day)> {
    if let Some((first, last)) = text.split_once("..") {
        return Some((Day::parse(first)?, Day::parse(last)?));
    }
    let (year, part) = text.split_once('-')?;
    let (first_month, last_month) = match part {
        "Q1" | "q1" => ("01", "03"),
        "Q2" | "q2" => ("04", "06"),
        "Q3" | "q3" => ("07", "09"),
        "Q4" | "q4" => ("10", "12"),
        month => (month, month),
    };
    let first_of = |month| Day::parse(&format!("{year}-{month}-01"));
    Some((first_of(first_month)?, first_of(last_month)?.end_of_month()))
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}..{}", self.first, self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quarters_months_and_days_are_read() {
        for (text, days) in [
            ("2026-Q1", "2026-01-01..2026-03-31"),
            ("2026-q2", "2026-04-01..2026-06-30"),
            ("2026-Q3", "2026-07-01..2026-09-30"),
            ("9999-Q4", "9999-10-01..9999-12-31"),
            ("2028-02", "2028-02-01..2028-02-29"),
            ("2026-07-04..2026-07-04", "2026-07-04..2026-07-04"),
        ] {
            assert_eq!(text.parse::<Period>().unwrap().to_string(), days);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let days =
            ["2026-07-01", "2026-07-01..", "2026-07-02..2026-07-01", "2026-02-01..2026-02-30"];
        for text in ["", "2026", "26-Q1", "2026-Q5", "2026-7", "2026-13"].iter().chain(&days) {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_period_ends_at_midnight() {
        let july: Period = "2026-07".parse().unwrap();
        let holds = |text| july.contains(Time::parse(text).unwrap());
        assert!(holds("2026-07-01T00:00:00Z") && holds("2026-07-31T23:59:59.9999999Z"));
        assert!(!holds("2026-07-01T00:00:00+00:01") && !holds("2026-08-01T00:00:00Z"));
    }
}
