//! The parser (SPEC.md, "Strict JSON"): one loop that turns a text into a flat list of nodes.
//!
//! Each step takes the offset at which it starts, and returns the offset after its end. The steps
//! are all inlined, so that the parser's state stays in registers.

use std::mem::take;

use super::error::{Flaw, MAX_DEPTH, Next, Snag, expected, snag};
use super::names::Marks;
use super::node::{Kind, Node, pairs};
use super::scan::{byte, is_white_space};
use super::stops::Stops;
use super::string::Unescaped;
use crate::collections::first_repeat;

/// Makes `nodes` those of the one value between `start` and the end of `source`, which is UTF-8.
#[inline(never)]
pub fn parse(
    source: &[u8],
    start: usize,
    stops: Stops,
    nodes: &mut Vec<Node>,
    unescaped: &mut Unescaped,
    marks: &mut Marks,
) -> Next {
    nodes.clear();
    let mut parser = Parser {
        source,
        stops,
        nodes: take(nodes),
        unescaped,
        marks,
        depth: 0,
        container: 0,
        closer: 0,
    };
    let end = parser.all(start);
    *nodes = parser.nodes;
    marks.pass(nodes.len());
    end
}

struct Parser<'a> {
    source: &'a [u8],
    stops: Stops<'a>,
    nodes: Vec<Node>,
    unescaped: &'a mut Unescaped,
    marks: &'a mut Marks,
    /// How many arrays and objects are open.
    depth: usize,
    /// The node of the innermost. While one is open, its `size` is the node of the next one out.
    container: usize,
    /// The bracket that will close it.
    closer: u8,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn all(&mut self, mut at: usize) -> Next {
        let source = self.source;
        'value: loop {
            if self.closer == b'}' {
                at = self.name(at)?;
            }
            let (first, start) = token(source, at);
            // The commonest come first, since a test beats a jump.
            if first == b'"' {
                (at, _) = self.string(start)?;
            } else if first == b'[' || first == b'{' {
                at = self.open(first, start)?;
                if token(source, at).0 != self.closer {
                    continue 'value;
                }
            } else {
                at = self.number_or_literal(first, start)?;
            }
            while self.depth > 0 {
                match token(source, at) {
                    (b',', comma) => {
                        at = comma + 1;
                        continue 'value;
                    }
                    (found, bracket) if found == self.closer => at = self.close(bracket)?,
                    (_, other) if self.closer == b']' => {
                        return Err(expected("',' or ']'", source, other));
                    }
                    (_, other) => return Err(expected("',' or '}'", source, other)),
                }
            }
            return match token(source, at) {
                (_, end) if end == source.len() => Ok(end),
                (_, other) => Err(expected("nothing after the value", source, other)),
            };
        }
    }

    #[inline(always)]
    fn open(&mut self, bracket: u8, at: usize) -> Next {
        if self.depth == MAX_DEPTH {
            return Err(snag(Flaw::TooDeep, self.source, at));
        }
        let kind = if bracket == b'{' { Kind::Object } else { Kind::Array };
        self.push(kind, at, 0, self.container);
        self.depth += 1;
        self.container = self.nodes.len() - 1;
        self.closer = closer_of(kind);
        Ok(at + 1)
    }

    #[inline(always)]
    fn close(&mut self, bracket: usize) -> Next {
        let nodes = &mut self.nodes[self.container..];
        let outer = nodes[0].size as usize;
        nodes[0].size = nodes.len() as u32;
        nodes[0].length = bracket as u32 + 1 - nodes[0].start;
        if self.closer == b'}' && self.marks.may_repeat(self.container) {
            refuse_repeats(nodes, self.source, self.unescaped)?;
        }
        self.depth -= 1;
        self.container = outer;
        self.closer = closer_of(self.nodes[outer].kind);
        Ok(bracket + 1)
    }

    /// A member's name, and the colon after it.
    #[inline(always)]
    fn name(&mut self, at: usize) -> Next {
        let (first, quote) = token(self.source, at);
        if first != b'"' {
            return Err(expected("a name in double quotes", self.source, quote));
        }
        let node = self.nodes.len();
        let (end, plain) = self.string(quote)?;
        match plain {
            Some(name) => self.marks.add(name, node, self.container),
            None => self.marks.suspect(node), // It may be another spelling of any name.
        }
        match token(self.source, end) {
            (b':', colon) => Ok(colon + 1),
            (_, other) => Err(expected("':'", self.source, other)),
        }
    }

    /// It also gives the string's content, if that has no escapes.
    #[inline(always)]
    fn string(&mut self, quote: usize) -> Result<(usize, Option<&'a [u8]>), Box<Snag>> {
        let (start, stop) = (quote + 1, self.stops.next(quote + 1));
        if byte(self.source, stop) == b'"' {
            self.push(Kind::String, start, stop - start, 1);
            return Ok((stop + 1, self.source.get(start..stop)));
        }
        let copy = self.unescaped.end();
        let close = self.unescaped.append(self.source, self.stops, start)?;
        self.push(Kind::String, copy, self.unescaped.end() - copy, 1);
        Ok((close + 1, None))
    }

    #[inline(always)]
    fn number_or_literal(&mut self, first: u8, at: usize) -> Next {
        match first {
            b'-' | b'0'..=b'9' => self.number(at),
            b't' => self.literal(at, "true", Kind::True),
            b'f' => self.literal(at, "false", Kind::False),
            b'n' => self.literal(at, "null", Kind::Null),
            _ => Err(expected("a JSON value", self.source, at)),
        }
    }

    #[inline(always)]
    fn number(&mut self, start: usize) -> Next {
        let source = self.source;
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
        if may_overflow && !is_finite(&source[start..at]) {
            return Err(snag(Flaw::NumberTooLarge, source, start));
        }
        self.push(Kind::Number, start, at - start, 1);
        Ok(at)
    }

    #[inline(always)]
    fn literal(&mut self, at: usize, word: &'static str, kind: Kind) -> Next {
        let rest = &self.source[at..];
        if !rest.starts_with(word.as_bytes()) {
            let same = word.bytes().zip(rest).take_while(|(a, b)| a == *b).count();
            return Err(expected(word, self.source, at + same));
        }
        self.push(kind, at, word.len(), 1);
        Ok(at + word.len())
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize, length: usize, size: usize) {
        // Growing the list in place would keep it out of the registers.
        while self.nodes.len() == self.nodes.capacity() {
            self.nodes = grown(take(&mut self.nodes));
        }
        self.nodes.push(Node {
            kind,
            start: start as u32,
            length: length as u32,
            size: size as u32,
        });
    }
}

#[inline(always)]
fn closer_of(container: Kind) -> u8 {
    if container == Kind::Object { b'}' } else { b']' }
}

#[cold]
#[inline(never)]
fn grown(mut nodes: Vec<Node>) -> Vec<Node> {
    nodes.reserve(64);
    nodes
}

#[cold]
#[inline(never)]
fn refuse_repeats(object: &[Node], source: &[u8], unescaped: &Unescaped) -> Result<(), Box<Snag>> {
    let content =
        |name: &Node| source.get(name.range()).unwrap_or_else(|| unescaped.get(name.range()));
    match first_repeat(pairs(&object[1..]).map(|(name, _)| content(name))) {
        Some(name) => Err(snag(Flaw::repeated(name), source, object[0].start as usize)),
        None => Ok(()),
    }
}

#[cold]
fn is_finite(number: &[u8]) -> bool {
    String::from_utf8_lossy(number).parse().is_ok_and(f64::is_finite)
}

/// The first byte from `at` on that is not white space, and its offset.
#[inline(always)]
fn token(source: &[u8], at: usize) -> (u8, usize) {
    #[cold]
    fn after_any_space(source: &[u8], mut at: usize) -> (u8, usize) {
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
fn digits(source: &[u8], start: usize) -> Next {
    let mut at = start;
    while byte(source, at).is_ascii_digit() {
        at += 1;
    }
    if at == start { Err(expected("a digit", source, at)) } else { Ok(at) }
}
