//! UTC times, as seconds since 1970 and as text, in the Gregorian calendar from year 1 to 9999.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::json::quoted;
use crate::terms::decimal;
use crate::verdict::Error;

const DAY: i64 = 24 * 60 * 60;
/// 0001-01-01T00:00:00.
const FIRST: i64 = -62_135_596_800;
/// 9999-12-31T23:59:59.
const LAST: i64 = 253_402_300_799;

/// The clock. Tokens are held to this, whatever the environment says.
pub(crate) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs() as i64)
}

/// The time to write in a report: `SOURCE_DATE_EPOCH` unless it is unset or empty, else the clock.
///
/// # Errors
///
/// If that variable is not a number of seconds from 1970 to the end of 9999.
pub fn report_time() -> Result<i64, Error> {
    let Some(value) = std::env::var_os("SOURCE_DATE_EPOCH").filter(|value| !value.is_empty())
    else {
        return Ok(now());
    };
    let text = value.to_string_lossy();
    decimal::<i64>(&text).filter(|&seconds| seconds <= LAST).ok_or_else(|| {
        let found = quoted(&text);
        Error::usage(format!("SOURCE_DATE_EPOCH must be seconds from 0 to {LAST}, not {found}"))
    })
}

/// `2025-01-06T10:00:00+00:00`.
pub(crate) fn format_utc(seconds: i64) -> String {
    let (days, time) = (seconds.div_euclid(DAY), seconds.rem_euclid(DAY));
    let year = (1..=9999).rfind(|&year| first_day(year, 1) <= days).unwrap_or(1);
    let month = (1..=12).rfind(|&month| first_day(year, month) <= days).unwrap_or(1);
    let day = days - first_day(year, month) + 1;
    let (hour, minute, second) = (time / 3600, time / 60 % 60, time % 60);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}+00:00")
}

/// Reads that form, also with a fraction and with `Z` or `-00:00`. A fraction rounds up.
pub(crate) fn parse_utc(text: &str) -> Option<i64> {
    let local = ["Z", "+00:00", "-00:00"].iter().find_map(|offset| text.strip_suffix(offset))?;
    let (whole, fraction) = local.split_once('.').unwrap_or((local, "0"));
    let field = |start, length| decimal::<i64>(whole.get(start..start + length)?);
    let (year, month, day) = (field(0, 4)?, field(5, 2)?, field(8, 2)?);
    let time = field(11, 2)? * 3600 + field(14, 2)? * 60 + field(17, 2)?;
    let seconds = (first_day(year, month) + day - 1) * DAY + time;

    // Only a real date and time, with the right separators, is written back the same.
    let is_real =
        (FIRST..=LAST).contains(&seconds) && format_utc(seconds) == format!("{whole}+00:00");
    (is_real && is_digits(fraction)).then(|| seconds + i64::from(fraction.contains(|c| c != '0')))
}

/// The days from 1970-01-01 to the first of this month.
fn first_day(year: i64, month: i64) -> i64 {
    let leap_days = |through: i64| through / 4 - through / 100 + through / 400;
    let february = 28 + leap_days(year) - leap_days(year - 1);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let earlier_months: i64 = (1..month).zip(lengths).map(|(_, length)| length).sum();
    365 * (year - 1970) + leap_days(year - 1) - leap_days(1969) + earlier_months
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
