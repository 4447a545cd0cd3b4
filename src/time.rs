//! Instants and days in UTC, in the Gregorian calendar from year 1 to 9999.

use std::fmt;

const MICROS_A_SECOND: i64 = 1_000_000;
const MICROS_A_DAY: i64 = 24 * 60 * 60 * MICROS_A_SECOND;

/// An instant, to the microsecond. It is displayed as RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// A day in UTC. It is displayed as `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(i32);

impl Time {
    /// The instant that is this many microseconds after the start of 1970.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// The microseconds since the start of 1970.
    pub const fn micros(self) -> i64 {
        self.0
    }

    /// Reads an RFC 3339 time, such as `2026-07-01T09:30:00.25+02:00`.
    ///
    /// The zone is required, and may lack its colon or its minutes, as in ISO 8601. The fraction is
    /// cut to microseconds. A leap second is refused, since no clock that we read shows one.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, rest) = text.as_bytes().split_first_chunk()?;
        let &[b'T' | b't' | b' ', h0, h1, b':', m0, m1, b':', s0, s1, ref rest @ ..] = rest else {
            return None;
        };
        let second = number(&[s0, s1]).filter(|&second| second < 60)?;
        let (fraction, zone) = split_fraction(rest)?;
        let seconds = (minutes([h0, h1], [m0, m1])? - offset_minutes(zone)?) * 60 + second;
        let time = Self(Day::from_text(date)?.start().0 + seconds * MICROS_A_SECOND + fraction);
        time.is_in_calendar().then_some(time)
    }

    /// The day in which it falls.
    pub const fn day(self) -> Day {
        Day(self.0.div_euclid(MICROS_A_DAY) as i32)
    }

    /// Whether it lies in the years 1 to 9999, so that its text can be read back.
    pub(crate) fn is_in_calendar(self) -> bool {
        (Day::FIRST..=Day::LAST).contains(&self.day())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let micros = self.0.rem_euclid(MICROS_A_DAY);
        let (seconds, fraction) = (micros / MICROS_A_SECOND, micros % MICROS_A_SECOND);
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        write!(out, "{}T{hour:02}:{minute:02}:{second:02}", self.day())?;
        if fraction == 0 { out.write_str("Z") } else { write!(out, ".{fraction:06}Z") }
    }
}

impl Day {
    const FIRST: Self = Self(first_of_month(1, 1) as i32);
    const LAST: Self = Self(first_of_month(10_000, 1) as i32 - 1);

    /// Reads `YYYY-MM-DD`, if that is a real date.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_text(text.as_bytes().try_into().ok()?)
    }

    fn from_text(text: &[u8; 10]) -> Option<Self> {
        let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text else { return None };
        Self::from_date(number(&[y0, y1, y2, y3])?, number(&[m0, m1])?, number(&[d0, d1])?)
    }

    fn from_date(year: i64, month: i64, day: i64) -> Option<Self> {
        let days = first_of_month(year, month) + day - 1;
        let is_real = year >= 1
            && (1..=12).contains(&month)
            && day >= 1
            && days < first_of_month(year, month + 1);
        is_real.then_some(Self(days as i32))
    }

    /// Its first instant.
    pub const fn start(self) -> Time {
        Time((self.0 as i64).saturating_mul(MICROS_A_DAY))
    }

    /// The day after it.
    pub const fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// The last day of its month.
    pub(crate) fn end_of_month(self) -> Self {
        let (year, month, _) = self.date();
        Self(first_of_month(year, month + 1) as i32 - 1)
    }

    /// Its year, month and day of the month.
    fn date(self) -> (i64, i64, i64) {
        let days = i64::from(self.0);
        // There are 146,097 days in 400 years, so this guess is the year or at most two after it.
        let mut year = 1971 + (days * 400).div_euclid(146_097);
        while first_of_month(year, 1) > days {
            year -= 1;
        }
        let month = (1..=12).rfind(|&month| first_of_month(year, month) <= days).unwrap_or(1);
        (year, month, days - first_of_month(year, month) + 1)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (year, month, day) = self.date();
        write!(out, "{year:04}-{month:02}-{day:02}")
    }
}

/// The days from 1970-01-01 to the first of this month. Month 13 is the next year's January.
const fn first_of_month(year: i64, month: i64) -> i64 {
    // In a year that starts in March the leap day comes last, and every 5 months have 153 days.
    let (year, months) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    const MARCH_OF_YEAR_0_TO_1970: i64 = 719_468;
    365 * year + leap_days + (153 * months + 2) / 5 - MARCH_OF_YEAR_0_TO_1970
}

/// The value of a few decimal digits.
fn number(digits: &[u8]) -> Option<i64> {
    digits.iter().try_fold(0, |value, digit| {
        digit.is_ascii_digit().then(|| value * 10 + i64::from(digit - b'0'))
    })
}

/// The minutes since midnight.
fn minutes(hour: [u8; 2], minute: [u8; 2]) -> Option<i64> {
    let (hour, minute) = (number(&hour)?, number(&minute)?);
    (hour < 24 && minute < 60).then_some(hour * 60 + minute)
}

/// Takes off the fraction of a second, if there is one, as microseconds.
fn split_fraction(text: &[u8]) -> Option<(i64, &[u8])> {
    let Some(text) = text.strip_prefix(b".") else { return Some((0, text)) };
    let length =
        text.iter().position(|byte| !byte.is_ascii_digit()).filter(|&length| length > 0)?;
    let kept = length.min(6);
    Some((number(&text[..kept])? * 10_i64.pow(6 - kept as u32), &text[length..]))
}

/// How far a zone is ahead of UTC.
fn offset_minutes(zone: &[u8]) -> Option<i64> {
    let (sign, size) = match *zone {
        [b'Z' | b'z'] => return Some(0),
        [sign, h0, h1, b':', m0, m1] | [sign, h0, h1, m0, m1] => {
            (sign, minutes([h0, h1], [m0, m1]))
        }
        [sign, h0, h1] => (sign, minutes([h0, h1], *b"00")),
        _ => return None,
    };
    match sign {
        b'+' => size,
        b'-' => size.map(|size| -size),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_times_read_and_write() {
        for (micros, text) in [
            (-62_135_596_800_000_000, "0001-01-01T00:00:00Z"),
            (-1, "1969-12-31T23:59:59.999999Z"),
            (0, "1970-01-01T00:00:00Z"),
            (951_782_400_000_010, "2000-02-29T00:00:00.000010Z"),
            (253_402_300_799_000_000, "9999-12-31T23:59:59Z"),
        ] {
            assert_eq!(Time::parse(text), Some(Time(micros)));
            assert_eq!(Time(micros).to_string(), text);
        }
    }

    #[test]
    fn every_spelling_of_an_instant_is_that_instant() {
        for text in [
            "1970-01-01t00:00:00.5z",
            "1970-01-01 00:00:00.500000999999999999999999-00:00",
            "1970-01-01T05:30:00.50+05:30",
            "1970-01-01T05:30:00.50+0530",
            "1969-12-31T16:00:00.500-08",
        ] {
            assert_eq!(Time::parse(text), Some(Time(500_000)), "{text}");
        }
    }

    #[test]
    fn other_times_are_refused() {
        for end in ["", ".5", ".Z", ".5.5Z", "0Z", "ZZ", "Z ", "+24:00", "+01:60", "+1", "*01:00"] {
            assert_eq!(Time::parse(&format!("2025-01-06T10:00:00{end}")), None, "{end}");
        }
        for text in [
            "2025-01-06",
            "0000-12-31T10:00:00Z",
            "0001-01-01T00:00:00+01:00",
            "9999-12-31T23:59:59-01:00",
            "2025-01-06T24:00:00Z",
            "2025-01-06T10:00:60Z",
            "2025-01-06T+1:00:00Z",
            "2025-01-06T10:00:0éZ",
        ] {
            assert_eq!(Time::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_real_dates_of_a_whole_cycle_follow_each_other() {
        let mut expected = Day::parse("1801-01-01").unwrap();
        for year in 1801..=2200 {
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            let lengths =
                [0, 31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0];
            for (month, length) in (0..).zip(lengths) {
                for day in 0..33 {
                    let is_real = (1..=length).contains(&day);
                    assert_eq!(Day::from_date(year, month, day), is_real.then_some(expected));
                    if is_real {
                        assert_eq!(expected.date(), (year, month, day));
                        expected = expected.next();
                    }
                }
            }
        }
    }

    #[test]
    fn times_outside_the_calendar_are_shown_but_not_read() {
        for time in [Time(i64::MIN), Time(i64::MAX)] {
            assert!(time.day().start() <= time && !time.is_in_calendar());
            assert_eq!(Time::parse(&time.to_string()), None);
        }
    }
}
