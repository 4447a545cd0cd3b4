//! The parser (SPEC.md, "Strict JSON"): recursive descent onto a flat list of nodes.
//!
//! Each step takes the offset at which it starts, and returns the offset after its end.

use super::error::{Error, Fault};
use super::scan::{first_repeat, is_white_space, masks};
use super::value::{Kind, Node, Value};

pub(super) const MAX_DEPTH: usize = 128;
/// Keeps every offset within a node's 32 bits.
const MAX_LENGTH: usize = 1 << 30;

type Step = Result<usize, Box<Error>>;

/// One parsed text. Parsing into it again reuses its memory.
#[derive(Default)]
pub struct Document {
    /// Every value and name, in the order written.
    pub(super) nodes: Vec<Node>,
    /// The source, and after it the content of each string that has escapes.
    pub(super) text: String,
    pub(super) source_length: usize,
    /// A bit for each byte of the source, set where plain string content must stop.
    stops: Vec<u8>,
}

impl Document {
    /// Parses a whole file, which may start with a byte-order mark.
    pub fn from_file(bytes: &[u8]) -> Result<Self, Box<Error>> {
        let mut document = Self::default();
        document.parse_bytes(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
        Ok(document)
    }

    pub fn parse_bytes(&mut self, bytes: &[u8]) -> Result<Value<'_>, Box<Error>> {
        self.parse(str::from_utf8(bytes).map_err(|error| {
            let fault = error.error_len().map_or(Fault::CutShort, |_| Fault::NotUtf8);
            Error::new(fault, bytes, error.valid_up_to())
        })?)
    }

    pub fn parse(&mut self, source: &str) -> Result<Value<'_>, Box<Error>> {
        if source.len() > MAX_LENGTH {
            return Err(Error::new(Fault::TooLong, &[], 0));
        }
        self.nodes.clear();
        self.text.clear();
        self.text.push_str(source);
        self.source_length = source.len();
        self.stops.clear();
        for mask in masks(source.as_bytes(), |b| (b == b'"') | (b == b'\\') | (b < b' ')) {
            self.stops.extend_from_slice(&mask.to_le_bytes());
        }
        self.stops.extend_from_slice(&[0xff; 16]); // Ends the search in an unclosed string.

        let end = self.value(source, skip_space(source, 0), 0)?;
        match skip_space(source, end) {
            end if end == source.len() => Ok(self.root()),
            end => Err(expected("nothing after the value", source, end)),
        }
    }

    /// The value that the last successful parse gave.
    pub fn root(&self) -> Value<'_> {
        Value { document: self, index: 0 }
    }

    /// Reads the array `[name, value, …]` that `find` leads to as an object, if it leads to one.
    pub fn pair_up(
        &mut self,
        find: impl Fn(Value<'_>) -> Option<Value<'_>>,
    ) -> Result<Option<Value<'_>>, Box<Error>> {
        let Some(array) = find(self.root()) else { return Ok(None) };
        let (index, start) = (array.index, array.node().start as usize);
        let all_named = array.children().step_by(2).all(|name| name.kind() == Kind::String);
        if !all_named || array.children().count() % 2 == 1 {
            return Err(Error::new(Fault::UnpairedName, self.text.as_bytes(), start));
        }
        self.nodes[index].kind = Kind::Object; // The two are laid out alike.
        self.refuse_repeats(index)?;
        Ok(Some(Value { document: self, index }))
    }

    #[inline(always)]
    fn value(&mut self, source: &str, at: usize, depth: usize) -> Step {
        match byte(source, at) {
            b'"' => self.string(source, at),
            b'{' | b'[' if depth == MAX_DEPTH => Err(fault(Fault::TooDeep, source, at)),
            b'{' => self.object(source, at, depth + 1),
            b'[' => self.array(source, at, depth + 1),
            b'-' | b'0'..=b'9' => self.number(source, at),
            b't' => self.literal(source, at, "true", Kind::True),
            b'f' => self.literal(source, at, "false", Kind::False),
            b'n' => self.literal(source, at, "null", Kind::Null),
            _ => Err(expected("a JSON value", source, at)),
        }
    }

    fn array(&mut self, source: &str, start: usize, depth: usize) -> Step {
        let index = self.push(Kind::Array, start, start);
        let mut at = skip_space(source, start + 1);
        if byte(source, at) != b']' {
            loop {
                at = skip_space(source, self.value(source, at, depth)?);
                match byte(source, at) {
                    b',' => at = skip_separator(source, at),
                    b']' => break,
                    _ => return Err(expected("',' or ']'", source, at)),
                }
            }
        }
        self.nodes[index].next = self.nodes.len() as u32;
        Ok(at + 1)
    }

    fn object(&mut self, source: &str, start: usize, depth: usize) -> Step {
        let index = self.push(Kind::Object, start, start);
        let mut at = skip_space(source, start + 1);
        if byte(source, at) != b'}' {
            loop {
                if byte(source, at) != b'"' {
                    return Err(expected("a name in double quotes", source, at));
                }
                at = skip_space(source, self.string(source, at)?);
                if byte(source, at) != b':' {
                    return Err(expected("':'", source, at));
                }
                at = skip_space(source, self.value(source, skip_separator(source, at), depth)?);
                match byte(source, at) {
                    b',' => at = skip_separator(source, at),
                    b'}' => break,
                    _ => return Err(expected("',' or '}'", source, at)),
                }
            }
        }
        self.nodes[index].next = self.nodes.len() as u32;
        self.refuse_repeats(index)?;
        Ok(at + 1)
    }

    fn refuse_repeats(&self, index: usize) -> Result<(), Box<Error>> {
        let object = Value { document: self, index };
        let Some(name) = first_repeat(object.pairs().map(|(name, _)| name.bytes())) else {
            return Ok(());
        };
        let repeated = Fault::RepeatedName(String::from_utf8_lossy(name).into());
        Err(fault(repeated, &self.text, object.node().start as usize))
    }

    #[inline(always)]
    fn string(&mut self, source: &str, quote: usize) -> Step {
        let stop = self.next_stop(quote + 1);
        if byte(source, stop) != b'"' {
            return self.escaped_string(source, quote + 1, stop);
        }
        self.push(Kind::String, quote + 1, stop);
        Ok(stop + 1)
    }

    /// Copies the content from `at`, in runs that end at a `stop`.
    fn escaped_string(&mut self, source: &str, mut at: usize, mut stop: usize) -> Step {
        const SHORT_RUN: usize = 32;
        let start = self.text.len();
        while stop < source.len() {
            // A copy of fixed size, cut back afterwards, is much faster than one of any size.
            match source.get(at..at + SHORT_RUN) {
                Some(run) if stop - at <= SHORT_RUN => {
                    let end = self.text.len() + stop - at;
                    self.text.push_str(run);
                    self.text.truncate(end);
                }
                _ => self.text.push_str(&source[at..stop]),
            }
            match byte(source, stop) {
                b'\\' => at = self.escape(source, stop)?,
                b'"' => {
                    self.push(Kind::String, start, self.text.len());
                    return Ok(stop + 1);
                }
                _ => return Err(fault(Fault::ControlInString, source, stop)),
            }
            stop = self.next_stop(at);
        }
        Err(fault(Fault::CutShort, source, source.len()))
    }

    #[inline(always)]
    fn escape(&mut self, source: &str, at: usize) -> Step {
        if byte(source, at + 1) == b'"' {
            self.text.push('"'); // By far the commonest, so it is tried first.
            return Ok(at + 2);
        }
        let (character, length) = match byte(source, at + 1) {
            b'\\' => ('\\', 2),
            b'/' => ('/', 2),
            b'b' => ('\u{8}', 2),
            b'f' => ('\u{c}', 2),
            b'n' => ('\n', 2),
            b'r' => ('\r', 2),
            b't' => ('\t', 2),
            b'u' => unicode_escape(source, at)?,
            _ => return Err(fault(Fault::BadEscape, source, at + 1)),
        };
        self.text.push(character);
        Ok(at + length)
    }

    #[inline(always)]
    fn next_stop(&self, mut at: usize) -> usize {
        while let Some(&window) = self.stops.get(at / 8..).and_then(<[u8]>::first_chunk) {
            let stops = u64::from_le_bytes(window) >> (at % 8);
            if stops != 0 {
                return at + stops.trailing_zeros() as usize;
            }
            at += 56;
        }
        at
    }

    #[inline(always)]
    fn number(&mut self, source: &str, start: usize) -> Step {
        let mut at = start + usize::from(byte(source, start) == b'-');
        at = if byte(source, at) == b'0' { at + 1 } else { digits(source, at)? };
        if byte(source, at) == b'.' {
            at = digits(source, at + 1)?;
        }
        let has_exponent = matches!(byte(source, at), b'e' | b'E');
        if has_exponent {
            at = digits(source, at + 1 + usize::from(matches!(byte(source, at + 1), b'+' | b'-')))?;
        }
        let may_overflow = has_exponent || at - start > f64::MAX_10_EXP as usize;
        if may_overflow && !source[start..at].parse().is_ok_and(f64::is_finite) {
            return Err(fault(Fault::NumberTooLarge, source, start));
        }
        self.push(Kind::Number, start, at);
        Ok(at)
    }

    #[inline(always)]
    fn literal(&mut self, source: &str, at: usize, word: &'static str, kind: Kind) -> Step {
        let rest = &source.as_bytes()[at..];
        if !rest.starts_with(word.as_bytes()) {
            let same = word.bytes().zip(rest).take_while(|(a, b)| a == *b).count();
            return Err(expected(word, source, at + same));
        }
        self.push(kind, at, at + word.len());
        Ok(at + word.len())
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node {
            kind,
            start: start as u32,
            end: end as u32,
            next: index as u32 + 1,
        });
        index
    }
}

/// Past the end this is NUL, which no rule of the grammar accepts.
#[inline(always)]
fn byte(source: &str, at: usize) -> u8 {
    source.as_bytes().get(at).copied().unwrap_or(0)
}

#[inline(always)]
fn skip_space(source: &str, mut at: usize) -> usize {
    while byte(source, at) <= b' ' && is_white_space(byte(source, at)) {
        at += 1;
    }
    at
}

/// Steps over a `,` or `:`. One space often follows, and is cheaper to skip outside the loop.
#[inline(always)]
fn skip_separator(source: &str, at: usize) -> usize {
    if byte(source, at + 1) == b' ' {
        skip_space(source, at + 2)
    } else {
        skip_space(source, at + 1)
    }
}

#[inline(always)]
fn digits(source: &str, start: usize) -> Step {
    let mut at = start;
    while byte(source, at).is_ascii_digit() {
        at += 1;
    }
    if at == start { Err(expected("a digit", source, at)) } else { Ok(at) }
}

/// The character of the `\uXXXX` at `at`, or of the surrogate pair there, and the length used.
fn unicode_escape(source: &str, at: usize) -> Result<(char, usize), Box<Error>> {
    let unit = |start: usize| {
        (start + 2..start + 6).try_fold(0, |unit, at| {
            match char::from(byte(source, at)).to_digit(16) {
                Some(digit) => Ok(unit << 4 | digit as u16),
                None => Err(fault(Fault::BadEscape, source, at)),
            }
        })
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

#[cold]
fn expected(wanted: &'static str, source: &str, at: usize) -> Box<Error> {
    let found = source.get(at..).and_then(|rest| rest.chars().next()).unwrap_or_default();
    fault(Fault::Expected { wanted, found }, source, at)
}

/// Whatever goes wrong at the very end of the text, the cause is that more should follow.
#[cold]
fn fault(fault: Fault, source: &str, at: usize) -> Box<Error> {
    let fault = if at < source.len() { fault } else { Fault::CutShort };
    Error::new(fault, source.as_bytes(), at.min(source.len()))
}
