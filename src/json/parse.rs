//! The parser (SPEC.md, "Strict JSON"): recursive descent onto a flat list of nodes.
//!
//! Each step takes the offset at which it starts, and returns the offset after its end.

use super::error::{Error, Fault, expected, fault};
use super::scan::{byte, first_repeat, is_white_space, without_mark};
use super::string::{self, Stops};
use super::value::{Kind, Node, Value};

pub(super) const MAX_DEPTH: usize = 128;
/// Keeps every offset within a node's 32 bits.
pub const MAX_LENGTH: usize = 1 << 30;

pub(super) type Step = Result<usize, Box<Error>>;

/// One parsed text. Parsing into it again reuses its memory.
#[derive(Default)]
pub struct Document {
    /// Every value and name, in the order written.
    pub(super) nodes: Vec<Node>,
    /// The source, and after it the content of each string that has escapes.
    pub(super) text: String,
    pub(super) source_length: usize,
    stops: Vec<u8>,
}

impl Document {
    /// A new document for a whole file.
    pub fn from_file(bytes: &[u8]) -> Result<Self, Box<Error>> {
        let mut document = Self::default();
        document.parse_file(bytes)?;
        Ok(document)
    }

    /// A file may start with a byte-order mark.
    pub fn parse_file(&mut self, bytes: &[u8]) -> Result<Value<'_>, Box<Error>> {
        self.parse_bytes(without_mark(bytes))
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
        let mut stops = std::mem::take(&mut self.stops);
        let end = self.value(source, Stops::of(source, &mut stops), 0, 0);
        self.stops = stops;
        match token(source, end?) {
            (_, end) if end == source.len() => Ok(self.root()),
            (_, end) => Err(expected("nothing after the value", source, end)),
        }
    }

    /// The value that the last successful parse gave.
    pub fn root(&self) -> Value<'_> {
        Value { document: self, node: &self.nodes[0] }
    }

    /// Reads the array `[name, value, …]` that `find` leads to as an object, unless it is one.
    pub fn pair_up(
        &mut self,
        find: impl Fn(Value<'_>) -> Option<Value<'_>>,
    ) -> Result<Value<'_>, Box<Error>> {
        let is_paired = |array: &Value| {
            let mut names = array.children().step_by(2);
            names.all(|name| name.kind() == Kind::String)
                && array.children().count().is_multiple_of(2)
        };
        let array = find(self.root()).filter(is_paired);
        let index = array.ok_or_else(|| Error::new(Fault::UnpairedName, &[], 0))?.index();
        self.nodes[index].kind = Kind::Object; // The two are laid out alike.
        self.refuse_repeats(index)?;
        Ok(Value { document: self, node: &self.nodes[index] })
    }

    #[inline(always)]
    fn value(&mut self, source: &str, stops: Stops, at: usize, depth: usize) -> Step {
        let (first, at) = token(source, at);
        if first == b'"' {
            return self.string(source, stops, at); // The commonest, and a test beats a jump.
        }
        match first {
            b'{' | b'[' if depth == MAX_DEPTH => Err(fault(Fault::TooDeep, source, at)),
            b'{' => self.object(source, stops, at, depth + 1),
            b'[' => self.array(source, stops, at, depth + 1),
            b'-' | b'0'..=b'9' => self.number(source, at),
            b't' => self.literal(source, at, "true", Kind::True),
            b'f' => self.literal(source, at, "false", Kind::False),
            b'n' => self.literal(source, at, "null", Kind::Null),
            _ => Err(expected("a JSON value", source, at)),
        }
    }

    fn array(&mut self, source: &str, stops: Stops, start: usize, depth: usize) -> Step {
        let index = self.open(Kind::Array, start);
        let (first, mut at) = token(source, start + 1);
        if first == b']' {
            return Ok(self.close(index, at));
        }
        loop {
            match token(source, self.value(source, stops, at, depth)?) {
                (b',', comma) => at = comma + 1,
                (b']', bracket) => return Ok(self.close(index, bracket)),
                (_, other) => return Err(expected("',' or ']'", source, other)),
            }
        }
    }

    fn object(&mut self, source: &str, stops: Stops, start: usize, depth: usize) -> Step {
        let index = self.open(Kind::Object, start);
        let (first, mut at) = token(source, start + 1);
        if first == b'}' {
            return Ok(self.close(index, at));
        }
        loop {
            at = match token(source, at) {
                (b'"', quote) => self.string(source, stops, quote)?,
                (_, other) => return Err(expected("a name in double quotes", source, other)),
            };
            at = match token(source, at) {
                (b':', colon) => self.value(source, stops, colon + 1, depth)?,
                (_, other) => return Err(expected("':'", source, other)),
            };
            match token(source, at) {
                (b',', comma) => at = comma + 1,
                (b'}', bracket) => {
                    let end = self.close(index, bracket);
                    return self.refuse_repeats(index).map(|()| end);
                }
                (_, other) => return Err(expected("',' or '}'", source, other)),
            }
        }
    }

    #[inline(always)]
    fn open(&mut self, kind: Kind, bracket: usize) -> usize {
        self.push(kind, bracket, 0);
        self.nodes.len() - 1
    }

    #[inline(always)]
    fn close(&mut self, index: usize, bracket: usize) -> usize {
        let size = (self.nodes.len() - index) as u32;
        let node = &mut self.nodes[index];
        (node.length, node.size) = (bracket as u32 + 1 - node.start, size);
        bracket + 1
    }

    #[inline(never)]
    fn refuse_repeats(&self, index: usize) -> Result<(), Box<Error>> {
        let object = Value { document: self, node: &self.nodes[index] };
        let Some(name) = first_repeat(object.pairs().map(|(name, _)| name.bytes())) else {
            return Ok(());
        };
        let repeated = Fault::RepeatedName(String::from_utf8_lossy(name).into());
        Err(fault(repeated, &self.text, object.node.start as usize))
    }

    #[inline(always)]
    fn string(&mut self, source: &str, stops: Stops, quote: usize) -> Step {
        let (mut start, mut close) = (quote + 1, stops.next(quote + 1));
        let mut end = close;
        if byte(source, close) != b'"' {
            let copy = self.text.len();
            close = string::unescape(source, stops, start, &mut self.text)?;
            (start, end) = (copy, self.text.len());
        }
        self.push(Kind::String, start, end - start);
        Ok(close + 1)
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
        self.push(Kind::Number, start, at - start);
        Ok(at)
    }

    #[inline(always)]
    fn literal(&mut self, source: &str, at: usize, word: &'static str, kind: Kind) -> Step {
        let rest = &source.as_bytes()[at..];
        if !rest.starts_with(word.as_bytes()) {
            let same = word.bytes().zip(rest).take_while(|(a, b)| a == *b).count();
            return Err(expected(word, source, at + same));
        }
        self.push(kind, at, word.len());
        Ok(at + word.len())
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, length: usize) {
        self.nodes.push(Node { kind, start: start as u32, length: length as u32, size: 1 });
    }
}

/// The first byte from `at` on that is not white space, and its offset.
#[inline(always)]
fn token(source: &str, at: usize) -> (u8, usize) {
    #[cold]
    fn after_any_space(source: &str, mut at: usize) -> (u8, usize) {
        while is_white_space(byte(source, at)) {
            at += 1;
        }
        (byte(source, at), at)
    }
    // No space or one is the rule, and stepping over that needs no loop.
    match byte(source, at) {
        first if first > b' ' => (first, at),
        b' ' if byte(source, at + 1) > b' ' => (byte(source, at + 1), at + 1),
        _ => after_any_space(source, at),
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
