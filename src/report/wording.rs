//! Small pieces of wording that every view shares.

use std::fmt::Write as _;

use crate::json::{Json, quoted};

/// `text` with everything escaped that could move a cursor, hide text or change its direction.
pub fn printable(text: &str) -> String {
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        // After a letter, `escape_debug` leaves combining accents alone, and so do we.
        let is_plain = matches!(character, ' '..='~')
            || !character.is_ascii() && format!("a{character}").escape_debug().count() == 2;
        if is_plain { out.push(character) } else { _ = write!(out, "{}", character.escape_debug()) }
    }
    out
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `-250000.5` as `-250,000.5`, with every digit that the log's number has.
pub fn amount(number: f64) -> String {
    if !number.is_finite() {
        return "beyond any number".into();
    }
    let text = Json::from(number.abs()).compact();
    let (whole, rest) = text.split_at(text.find(['.', 'e']).unwrap_or(text.len()));
    let sign = if number < 0.0 { "-" } else { "" };
    format!("{sign}{}{rest}", whole.parse().map_or(whole.into(), grouped))
}

/// A name from the log: bare if it is one plain word, so that it cannot pose as our own text.
pub fn name(text: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    if (1..=64).contains(&text.len()) && text.chars().all(is_plain) {
        text.into()
    } else {
        quoted(text)
    }
}

/// Likewise a path, a cloud's key id or an account, which may be much longer than a name.
pub fn long_name(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@[]".contains(c);
    if (1..=300).contains(&text.len()) && text.chars().all(is_plain) {
        text.into()
    } else {
        quoted(text)
    }
}

/// `1 event`, `2 events`, `2 entries`, `2 batches`.
pub fn counted(number: u64, noun: &str) -> String {
    let noun = match noun.strip_suffix("ry") {
        _ if number == 1 => noun.into(),
        Some(stem) => format!("{stem}ries"),
        None if noun.ends_with("ch") => format!("{noun}es"),
        None => format!("{noun}s"),
    };
    format!("{} {noun}", grouped(number))
}

/// A paragraph of our own, in lines that fit a terminal. A flag stays with its value.
pub fn wrapped(paragraph: &str) -> String {
    const WIDTH: usize = 80;
    let (mut out, mut line_start) = (String::new(), 0);
    let mut words = paragraph.split_whitespace();
    while let Some(word) = words.next() {
        let value = if word.starts_with("--") { words.next() } else { None };
        let word = &value.map_or(word.into(), |value| format!("{word} {value}"));
        if out.len() - line_start + word.len() >= WIDTH && !out.is_empty() {
            out.push('\n');
            line_start = out.len();
        } else if !out.is_empty() {
            out.push(' ');
        }
        out.push_str(word);
    }
    out + "\n"
}
