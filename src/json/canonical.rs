//! The JSON Canonicalization Scheme, RFC 8785.

use std::fmt::Write as _;

use super::node::Kind;
use super::value::{MAX_WHOLE, Value};

impl Value<'_> {
    pub fn canonical(self) -> String {
        let mut out = String::new();
        self.write_canonical(&mut out);
        out
    }

    pub fn write_canonical(self, out: &mut String) {
        match self.kind() {
            Kind::Null | Kind::False | Kind::True => out.push_str(self.text()),
            Kind::Number => canonical_number(self.as_f64().unwrap_or_default(), out),
            Kind::String => canonical_string(self.text(), out),
            Kind::Object => self.write_canonical_without(None, out),
            Kind::Array => {
                out.push('[');
                for (i, element) in self.children().enumerate() {
                    out.push_str(if i > 0 { "," } else { "" });
                    element.write_canonical(out);
                }
                out.push(']');
            }
        }
    }

    /// Writes an object, less the member `omitted`.
    pub fn write_canonical_without(self, omitted: Option<&str>, out: &mut String) {
        let mut members: Vec<_> = self.members().filter(|m| Some(m.0) != omitted).collect();
        // Section 3.2.3: by UTF-16 unit, which beyond ASCII is not the order of `str`.
        if members.iter().all(|(name, _)| name.is_ascii()) {
            members.sort_unstable_by_key(|&(name, _)| name);
        } else {
            members.sort_unstable_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
        }
        out.push('{');
        for (i, (name, value)) in members.into_iter().enumerate() {
            out.push_str(if i > 0 { "," } else { "" });
            canonical_string(name, out);
            out.push(':');
            value.write_canonical(out);
        }
        out.push('}');
    }
}

/// Section 3.2.2.2.
#[inline]
pub fn canonical_string(text: &str, out: &mut String) {
    write_string(text, |_| false, out);
}

/// Writes `text` in quotes. It escapes what JSON must, and characters with a byte that is `risky`.
#[inline(always)]
pub(super) fn write_string(text: &str, risky: impl Fn(u8) -> bool, out: &mut String) {
    let escaped = |byte: u8| (byte == b'"') | (byte == b'\\') | (byte < b' ') | risky(byte);
    out.push('"');
    if text.bytes().fold(false, |any, byte| any | escaped(byte)) {
        write_escaped(text, escaped, out);
    } else {
        out.push_str(text);
    }
    out.push('"');
}

#[inline(never)]
fn write_escaped(text: &str, escaped: impl Fn(u8) -> bool, out: &mut String) {
    for (at, character) in text.char_indices() {
        if escaped(text.as_bytes()[at]) { escape(character, out) } else { out.push(character) }
    }
}

fn escape(character: char, out: &mut String) {
    match character {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\u{8}' => out.push_str("\\b"),
        '\u{c}' => out.push_str("\\f"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        _ => {
            for unit in character.encode_utf16(&mut [0; 2]) {
                _ = write!(out, "\\u{unit:04x}");
            }
        }
    }
}

/// Section 3.2.2.3: a finite number as ECMAScript prints it.
pub fn canonical_number(number: f64, out: &mut String) {
    if number as i64 as f64 == number && number.abs() <= MAX_WHOLE as f64 {
        _ = write!(out, "{}", number as i64);
        return;
    }
    let (digits, exponent) = shortest_digits(number.abs());
    let (first, rest) = digits.split_at(1);
    let sign = if number < 0.0 { "-" } else { "" };
    let whole = exponent.unsigned_abs() as usize + 1;
    _ = match exponent {
        0..=20 if digits.len() <= whole => write!(out, "{sign}{digits:0<whole$}"),
        0..=20 => write!(out, "{sign}{}.{}", &digits[..whole], &digits[whole..]),
        -6..=-1 => write!(out, "{sign}0.{}{digits}", "0".repeat(whole - 2)),
        _ if rest.is_empty() => write!(out, "{sign}{first}e{exponent:+}"),
        _ => write!(out, "{sign}{first}.{rest}e{exponent:+}"),
    };
}

/// The fewest digits that read back as `number`, and the power of ten of the first.
fn shortest_digits(number: f64) -> (String, i32) {
    let split = |text: &str| {
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        (digits.replace('.', ""), exponent.parse().unwrap_or_default())
    };
    let shortest = split(&format!("{number:e}"));
    // That rounds an exact tie up, and we must round it to even, as a fixed precision does.
    let even = format!("{number:.*e}", shortest.0.len() - 1);
    if even.parse() == Ok(number) { split(&even) } else { shortest }
}
