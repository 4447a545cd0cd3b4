use super::super::time::{format_utc, parse_utc};
use super::WRITTEN;

#[test]
fn known_times_read_and_write() {
    for (seconds, text) in [
        (-62_135_596_800, "0001-01-01T00:00:00+00:00"),
        (-1, "1969-12-31T23:59:59+00:00"),
        (0, "1970-01-01T00:00:00+00:00"),
        (951_782_400, "2000-02-29T00:00:00+00:00"),
        (WRITTEN, "2025-01-06T10:00:00+00:00"),
        (253_402_300_799, "9999-12-31T23:59:59+00:00"),
    ] {
        assert_eq!((format_utc(seconds).as_str(), parse_utc(text)), (text, Some(seconds)));
    }
    for (end, extra) in [("Z", 0), ("-00:00", 0), (".000Z", 0), (".0000000001+00:00", 1)] {
        assert_eq!(parse_utc(&format!("2025-01-06T10:00:00{end}")), Some(WRITTEN + extra));
    }
}

#[test]
fn the_real_days_of_a_year_follow_each_other() {
    for (year, length) in [(1900, 365), (2000, 366), (2023, 365), (2024, 366)] {
        let dates = (0..14).flat_map(|month| (0..33).map(move |day| (month, day)));
        let read = |(month, day)| parse_utc(&format!("{year}-{month:02}-{day:02}T00:00:00Z"));
        let days = Vec::from_iter(dates.filter_map(read));
        assert_eq!(days.len(), length);
        assert!(days.windows(2).all(|pair| pair[1] - pair[0] == 86_400));
    }
}

#[test]
fn other_times_are_refused() {
    for end in ["", "z", "+01:00", "+0000", ".Z", ".5.5Z", ".-1Z", "0Z", "ZZ"] {
        assert_eq!(parse_utc(&format!("2025-01-06T10:00:00{end}")), None, "{end}");
    }
    for text in [
        "Z",
        "0000-12-31T10:00:00Z",
        "0000-02-29T10:00:00Z",
        "0001-01-00T10:00:00Z",
        "9999-12-32T10:00:00Z",
        "2025-01-06T24:00:00Z",
        "2025-01-06T10:60:00Z",
        "2025-01-06T10:00:60Z",
        "2025-01-06T+1:00:00Z",
        "2025-01-06 10:00:00Z",
        "2025-01-06T10:00:0éZ",
    ] {
        assert_eq!(parse_utc(text), None, "{text}");
    }
}
