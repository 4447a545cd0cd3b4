//! The content of a string that has escapes.

use std::ops::Range;

use super::error::{Flaw, Next, Snag, snag};
use super::scan::byte;
use super::stops::{NearStops, Stops};

/// A copy of this fixed size is much faster than one of any size. What it writes past the end of
/// a shorter run is overwritten by the next.
const SHORT_RUN: usize = 32;

/// The content of a source's strings that have escapes, one after another.
#[derive(Default)]
pub struct Unescaped {
    /// The content, and then room for more.
    bytes: Vec<u8>,
    length: usize,
    /// The offset that the first has in the tree's text.
    start: usize,
}

impl Unescaped {
    pub fn reset(&mut self, start: usize) {
        (self.start, self.length) = (start, 0);
    }

    /// The offset that the next will have in the tree's text.
    #[inline]
    pub fn end(&self) -> usize {
        self.start + self.length
    }

    /// The bytes that will have this place in the tree's text.
    pub fn get(&self, place: Range<usize>) -> &[u8] {
        &self.bytes[place.start - self.start..place.end - self.start]
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).expect("UTF-8 was cut only at ASCII")
    }

    /// Appends the content of the string that starts at `at`, and gives its closing quote's offset.
    #[inline(never)]
    pub fn append(&mut self, source: &[u8], stops: Stops, mut at: usize) -> Next {
        // No escape is shorter than what it stands for.
        let room = self.length + source.len() - at + SHORT_RUN;
        if self.bytes.len() < room {
            self.bytes.resize(room, 0);
        }
        let (out, mut length) = (&mut self.bytes[..], self.length);
        let mut stops = NearStops::new(stops);
        let mut stop = stops.next(at);
        loop {
            match source.get(at..at + SHORT_RUN) {
                Some(run) if stop - at <= SHORT_RUN => {
                    out[length..length + SHORT_RUN].copy_from_slice(run)
                }
                _ => {
                    stop = stop.min(source.len());
                    out[length..length + stop - at].copy_from_slice(&source[at..stop]);
                }
            }
            length += stop - at;
            // An escaped quote stands for itself, so it starts the next run.
            if source.get(stop..stop + 2) == Some(br#"\""#) {
                (at, stop) = (stop + 1, stops.next(stop + 2));
                continue;
            }
            match byte(source, stop) {
                b'\\' => {
                    let (character, size) = escape(byte(source, stop + 1), source, stop)?;
                    length += character.encode_utf8(&mut out[length..]).len();
                    (at, stop) = (stop + size, stops.next(stop + size));
                }
                b'"' => {
                    self.length = length;
                    return Ok(stop);
                }
                _ => return Err(snag(Flaw::ControlInString, source, stop)),
            }
        }
    }
}

/// The character of the escape at `at`, and the escape's length.
fn escape(letter: u8, source: &[u8], at: usize) -> Result<(char, usize), Box<Snag>> {
    let character = match letter {
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => return unicode_escape(source, at),
        _ => return Err(snag(Flaw::BadEscape, source, at + 1)),
    };
    Ok((character, 2))
}

/// One `\uXXXX`, or the two of a surrogate pair.
fn unicode_escape(source: &[u8], at: usize) -> Result<(char, usize), Box<Snag>> {
    let digit = |at| {
        char::from(byte(source, at)).to_digit(16).ok_or_else(|| snag(Flaw::BadEscape, source, at))
    };
    let unit = |start: usize| {
        (start + 2..start + 6)
            .try_fold(0, |unit, at| digit(at).map(|digit| unit << 4 | digit as u16))
    };
    let first = unit(at)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    let second = if source[at + 6..].starts_with(b"\\u") { unit(at + 6)? } else { 0 };
    match char::decode_utf16([first, second]).next() {
        Some(Ok(character)) => Ok((character, 12)),
        _ => Err(snag(Flaw::UnpairedSurrogate, source, at + 6)),
    }
}
