//! The id that Redis gave a record, which is an archive's only record of time.

use std::fmt;

use crate::time::Time;

/// Ids are ordered as their two numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId {
    millis: u64,
    count: u64,
}

impl StreamId {
    /// Reads ASCII `digits-digits`. Redis keeps each number in 64 bits.
    pub fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        let (millis, count) = text.split_once('-')?;
        Some(Self { millis: number(millis)?, count: number(count)? })
    }

    /// When the record was appended, unless that is after the year 9999.
    pub fn time(self) -> Option<Time> {
        let micros = i64::try_from(self.millis).ok()?.checked_mul(1000)?;
        Some(Time::from_micros(micros)).filter(|time| time.is_in_calendar())
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.millis, self.count)
    }
}
