//! The times in reports and tokens, which are whole seconds since 1970.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::json::quoted;
use crate::terms::decimal;
use crate::time::Time;
use crate::verdict::Error;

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
    Time::from_micros(seconds.saturating_mul(1_000_000)).to_string().replace('Z', "+00:00")
}

/// Reads that form, also with a fraction and with `Z` or `-00:00`. A fraction rounds up.
pub(crate) fn parse_utc(text: &str) -> Option<i64> {
    let local = ["Z", "+00:00", "-00:00"].iter().find_map(|offset| text.strip_suffix(offset))?;
    let seconds = Time::parse(text).filter(|_| local.contains('T'))?.micros().div_euclid(1_000_000);
    let (_, fraction) = local.split_once('.').unwrap_or_default();
    Some(seconds + i64::from(fraction.contains(|digit| digit != '0')))
}
