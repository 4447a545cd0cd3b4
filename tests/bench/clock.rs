//! The time of a synthetic log.

/// When every log begins, 2026-01-01 at midnight in UTC, in milliseconds since 1970.
const START: u64 = 1_767_225_600_000;
const DAY: u64 = 86_400_000;

/// Milliseconds since the log began.
#[derive(Clone, Copy)]
pub struct Moment(pub u64);

impl Moment {
    pub fn stream_id(self) -> String {
        format!("{}-0", START + self.0)
    }

    /// `2026-01-31`.
    pub fn date(self) -> String {
        let (mut year, mut month, mut day) = (2026, 0, self.0 / DAY);
        loop {
            let february = if year % 4 == 0 { 29 } else { 28 };
            let length = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
            if day < length {
                return format!("{year}-{:02}-{:02}", month + 1, day + 1);
            }
            (year, month, day) = (year + (month + 1) / 12, (month + 1) % 12, day - length);
        }
    }

    pub fn timestamp(self) -> String {
        let (seconds, micros) = (self.0 % DAY / 1000, self.0 % 1000 * 1000 + 269);
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        format!("{}T{hour:02}:{minute:02}:{second:02}.{micros:06}+00:00", self.date())
    }
}
