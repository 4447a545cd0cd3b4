//! How the text shows times, sums, hashes, paths and tables.

use std::collections::HashMap;
use std::path::is_separator;

use crate::report::wording::{amount, printable};
use crate::time::Time;
use crate::verify::views::Dates;

/// A word of this many hex digits is a hash or a random id.
const LONG_HASH: usize = 32;
/// So many of its digits are shown. `show` takes 8 or more.
const SHOWN_DIGITS: usize = 12;
/// A longer cell pushes only its own row out of line.
const WIDEST_COLUMN: usize = 48;

/// `2026-07-01 09:30:00`, in UTC.
pub fn moment(time: Time) -> String {
    let text = time.to_string();
    let clock = text.split_once('T').and_then(|(_, clock)| clock.get(..8));
    format!("{} {}", time.day(), clock.unwrap_or(""))
}

/// One day, or the first and the last.
pub fn days(dates: Dates) -> String {
    match dates.first().map(Time::day).zip(dates.last().map(Time::day)) {
        None => String::new(),
        Some((first, last)) if first == last => first.to_string(),
        Some((first, last)) => format!("{first} to {last}"),
    }
}

/// An amount with at least two decimal places, so that a column lines up.
pub fn sum(number: f64) -> String {
    let text = amount(number);
    let zeros = match text.split_once('.') {
        _ if text.contains(char::is_alphabetic) => "",
        None => ".00",
        Some((_, fraction)) if fraction.len() == 1 => "0",
        Some(_) => "",
    };
    text + zeros
}

/// `text` with each long hash cut short, unless it would then look like another one there.
pub fn with_short_hashes(text: &str) -> String {
    let is_hash = |word: &str| {
        word.len() >= LONG_HASH && word.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'))
    };
    let is_apart = |c: char| !c.is_alphanumeric();
    let mut only_hash = HashMap::new();
    for hash in text.split(is_apart).filter(|word| is_hash(word)) {
        only_hash.entry(&hash[..SHOWN_DIGITS]).or_insert(Some(hash)).take_if(|it| *it != hash);
    }
    let mut short = String::new();
    for piece in text.split_inclusive(is_apart) {
        let word = piece.trim_end_matches(is_apart);
        if is_hash(word) && only_hash[&word[..SHOWN_DIGITS]].is_some() {
            short.extend([&word[..SHOWN_DIGITS], "...", &piece[word.len()..]]);
        } else {
            short.push_str(piece);
        }
    }
    short
}

/// Gives a path in full the first time, and after that as `.../name`.
#[derive(Default)]
pub struct Paths {
    /// By the name of a file, the folder in which it was last shown.
    folders: HashMap<String, String>,
    /// The last one that was shown in full.
    folder: String,
}

impl Paths {
    pub fn shown(&mut self, path: &str) -> String {
        let Some(end) = path.rfind(is_separator) else { return path.into() };
        let (folder, name) = path.split_at(end);
        let understood = self.folders.insert(name.into(), folder.into());
        if *understood.as_ref().unwrap_or(&self.folder) == folder && folder.len() > "...".len() {
            return format!("...{name}");
        }
        self.folder = folder.into();
        path.into()
    }
}

/// The lines of a table, escaped. Numbers stand in the columns that are `right`-aligned, and a
/// column with nothing below its heading is left out.
pub fn columns(rows: &[Vec<String>], right: &[usize]) -> Vec<String> {
    let mut lines = vec![String::new(); rows.len()];
    for column in 0..rows.iter().map(Vec::len).max().unwrap_or(0) {
        let cell = |row: &Vec<String>| row.get(column).map_or(String::new(), |it| printable(it));
        let cells: Vec<_> = rows.iter().map(cell).collect();
        if cells.iter().skip(1).all(String::is_empty) {
            continue;
        }
        let widths = cells.iter().map(|cell| cell.chars().count());
        let width = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &match right.contains(&column) {
                true => format!("{cell:>width$}  "),
                false => format!("{cell:<width$}  "),
            };
        }
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_are_cut_short_only_where_they_stay_apart() {
        let [a, b] = ["a", "b"].map(|digit| digit.repeat(64));
        let near = format!("{}b", &a[1..]);
        let short = with_short_hashes(&format!("é {a}, \"{b}\" and {a}"));
        assert_eq!(short, "é aaaaaaaaaaaa..., \"bbbbbbbbbbbb...\" and aaaaaaaaaaaa...");
        for whole in [format!("{a} is not {near}"), format!("x{a} {}", &b[..31])] {
            assert_eq!(with_short_hashes(&whole), whole);
        }
    }

    #[test]
    fn a_path_is_short_only_where_the_reader_can_tell_its_folder() {
        let mut paths = Paths::default();
        for (path, due) in [
            ("east/a", "east/a"),
            ("east/a", ".../a"),
            ("east/b", ".../b"),
            ("west/a", "west/a"),
            ("east/b", ".../b"),
            ("west/b", "west/b"),
            ("east/a", "east/a"),
            ("a", "a"),
        ] {
            assert_eq!(paths.shown(path), due);
        }
    }

    #[test]
    fn a_sum_has_cents_and_loses_no_digit() {
        let sums = [-250_000.0, 1234.5, 0.125, 1e300].map(sum);
        assert_eq!(sums, ["-250,000.00", "1,234.50", "0.125", "1e+300"]);
    }
}
