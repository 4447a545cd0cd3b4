//! Where the entries of a file begin and end (SPEC.md, "Framing").
//!
//! The framer checks only what lies between entries. Each entry then goes to the parser whole,
//! so a wrong guess here about broken JSON can only end in an error.

use std::ops::Range;

use crate::json::{Flaw, count, find, is_white_space, value_length};

/// Bounds the memory that a chunk's facts take, however short its entries are.
const MAX_SPANS: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Framing {
    /// Until the first line that is not blank.
    #[default]
    Unknown,
    Lines,
    Objects,
    Arrays,
}

/// Where the framer stands among the arrays.
#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Outside,
    AfterBracket,
    AfterElement,
    AfterComma,
}

/// A place in a file. Both count from 1, the column in bytes.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };
}

/// The bytes of one entry, and where it starts.
pub struct EntrySpan {
    pub range: Range<usize>,
    pub start: Position,
}

pub struct Framer {
    pub framing: Framing,
    within: Within,
    /// That of the first byte that is not yet framed.
    pub position: Position,
}

impl Framer {
    pub fn new(framing: Framing) -> Self {
        Self { framing, within: Within::Outside, position: Position::START }
    }

    /// Adds whole entries from `at` on to `spans`, and moves `at` past them.
    /// `is_last` says that the file ends with `bytes`.
    pub fn frame(
        &mut self,
        bytes: &[u8],
        at: &mut usize,
        is_last: bool,
        spans: &mut Vec<EntrySpan>,
    ) -> Result<(), Flaw> {
        loop {
            let space = bytes[*at..].iter().take_while(|&&byte| is_white_space(byte)).count();
            self.advance(bytes, at, space);
            let rest = &bytes[*at..];
            let Some(&first) = rest.first() else {
                let is_open = is_last && self.within != Within::Outside;
                return if is_open { Err(Flaw::CutShort) } else { Ok(()) };
            };
            if spans.len() == MAX_SPANS {
                return Ok(());
            }
            // At the end of the file, an unfinished entry goes to the parser as it is.
            let or_rest = |length: Option<usize>| length.or(is_last.then_some(rest.len()));
            let framing = self.framing;
            let length = match framing {
                Framing::Unknown if first == b'[' => {
                    self.framing = Framing::Arrays;
                    continue;
                }
                Framing::Unknown => {
                    let Some(length) = or_rest(find(rest, b'\n')) else { return Ok(()) };
                    let is_open = first == b'{' && !rest[..length].trim_ascii_end().ends_with(b"}");
                    self.framing = if is_open { Framing::Objects } else { Framing::Lines };
                    continue;
                }
                Framing::Arrays if self.punctuation(rest)? => {
                    self.advance(bytes, at, 1);
                    continue;
                }
                Framing::Lines => find(rest, b'\n'),
                Framing::Objects | Framing::Arrays => value_length(rest),
            };
            let Some(length) = or_rest(length) else { return Ok(()) };
            spans.push(EntrySpan { range: *at..*at + length, start: self.position });
            match self.framing {
                Framing::Lines => *at += length, // No line ends in it, and the next one is near.
                _ => self.advance(bytes, at, length),
            }
            if self.framing == Framing::Arrays {
                self.within = Within::AfterElement;
            }
        }
    }

    /// Whether `rest` starts with a bracket or comma of a framing array, and not with an element.
    fn punctuation(&mut self, rest: &[u8]) -> Result<bool, Flaw> {
        let expected = |wanted| Err(Flaw::expected(wanted, rest));
        self.within = match (self.within, rest[0]) {
            (Within::Outside, b'[') => Within::AfterBracket,
            (Within::AfterBracket | Within::AfterElement, b']') => Within::Outside,
            (Within::AfterElement, b',') => Within::AfterComma,
            (Within::AfterBracket | Within::AfterComma, _) => return Ok(false),
            (Within::Outside, _) => return expected("another array or the end of the file"),
            (Within::AfterElement, _) => return expected("',' or ']'"),
        };
        Ok(true)
    }

    #[inline]
    fn advance(&mut self, bytes: &[u8], at: &mut usize, length: usize) {
        let passed = &bytes[*at..*at + length];
        let lines = count(passed, |byte| byte == b'\n') as u64;
        self.position.line += lines;
        self.position.column = match lines {
            0 => self.position.column + length as u64,
            _ => 1 + passed.iter().rev().take_while(|&&byte| byte != b'\n').count() as u64,
        };
        *at += length;
    }
}
