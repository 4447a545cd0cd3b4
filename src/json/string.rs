//! The inside of a string: where its plain content stops, and what its escapes stand for.

use super::error::{Error, Fault, fault};
use super::parse::Step;
use super::scan::{byte, masks};

/// A bit for each byte of a source, set at each quote, backslash and control character.
#[derive(Clone, Copy)]
pub struct Stops<'a>(&'a [u8]);

impl<'a> Stops<'a> {
    #[inline]
    pub fn of(source: &str, bits: &'a mut Vec<u8>) -> Self {
        bits.clear();
        for mask in masks(source.as_bytes(), |b| (b == b'"') | (b == b'\\') | (b < b' ')) {
            bits.extend_from_slice(&mask.to_le_bytes());
        }
        bits.extend_from_slice(&[0; 8]); // So that a window fits at the last byte too.
        Self(bits)
    }

    /// The first stop from `at` on, or else an offset past the end.
    #[inline(always)]
    pub fn next(self, mut at: usize) -> usize {
        while let Some(&[a, b, c, d, e, f, g, h]) = self.0.get(at / 8..at / 8 + 8) {
            let window = u64::from_le_bytes([a, b, c, d, e, f, g, h]) >> (at % 8);
            if window != 0 {
                return at + window.trailing_zeros() as usize;
            }
            at += 56;
        }
        at
    }
}

/// Appends the content of the string that starts at `at`, and gives its closing quote's offset.
#[inline(never)]
pub fn unescape(source: &str, stops: Stops, mut at: usize, out: &mut String) -> Step {
    const SHORT_RUN: usize = 32;
    let mut stop = stops.next(at);
    loop {
        // A copy of fixed size, cut back afterwards, is much faster than one of any size.
        match source.get(at..at + SHORT_RUN) {
            Some(run) if stop - at <= SHORT_RUN => {
                let end = out.len() + stop - at;
                out.push_str(run);
                out.truncate(end);
            }
            _ => out.push_str(source.get(at..stop).unwrap_or("")),
        }
        (at, stop) = match (byte(source, stop), byte(source, stop + 1)) {
            // An escaped quote stands for itself, so it starts the next run.
            (b'\\', b'"') => (stop + 1, stops.next(stop + 2)),
            (b'\\', letter) => {
                let (character, length) = escape(letter, source, stop)?;
                out.push(character);
                (stop + length, stops.next(stop + length))
            }
            (b'"', _) => return Ok(stop),
            _ => return Err(fault(Fault::ControlInString, source, stop)),
        };
    }
}

/// The character of the escape at `at`, and the escape's length.
fn escape(letter: u8, source: &str, at: usize) -> Result<(char, usize), Box<Error>> {
    let character = match letter {
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => return unicode_escape(source, at),
        _ => return Err(fault(Fault::BadEscape, source, at + 1)),
    };
    Ok((character, 2))
}

/// One `\uXXXX`, or the two of a surrogate pair.
fn unicode_escape(source: &str, at: usize) -> Result<(char, usize), Box<Error>> {
    let digit = |at| {
        char::from(byte(source, at)).to_digit(16).ok_or_else(|| fault(Fault::BadEscape, source, at))
    };
    let unit = |start: usize| {
        (start + 2..start + 6)
            .try_fold(0, |unit, at| digit(at).map(|digit| unit << 4 | digit as u16))
    };
    let first = unit(at)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    let second = if source[at + 6..].starts_with("\\u") { unit(at + 6)? } else { 0 };
    match char::decode_utf16([first, second]).next() {
        Some(Ok(character)) => Ok((character, 12)),
        _ => Err(fault(Fault::UnpairedSurrogate, source, at + 6)),
    }
}
