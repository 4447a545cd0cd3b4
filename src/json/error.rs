//! Why a text is not strict JSON, and where.

use std::fmt;

pub const MAX_DEPTH: usize = 128;

/// What a step of parsing gives: the offset after its end.
pub type Next = Result<usize, Box<Snag>>;

/// A flaw, and the offset at which the parser met it.
pub struct Snag {
    pub flaw: Flaw,
    pub at: usize,
}

/// A flaw and its place in the text.
#[derive(Debug, PartialEq)]
pub struct ParseError {
    pub flaw: Flaw,
    /// In bytes from the start of the text.
    pub offset: usize,
    /// From 1.
    pub line: u64,
    /// From 1, in bytes.
    pub column: u64,
}

#[derive(Debug, PartialEq)]
pub enum Flaw {
    NotUtf8,
    TooLong,
    TooDeep,
    /// It says nothing of the text.
    NoRoom,
    CutShort,
    Expected {
        wanted: &'static str,
        found: char,
    },
    ControlInString,
    BadEscape,
    UnpairedSurrogate,
    NumberTooLarge,
    RepeatedName(String),
    /// Only from pairing up an array.
    UnpairedName,
}

impl ParseError {
    #[cold]
    pub(super) fn new(flaw: Flaw, text: &[u8], offset: usize) -> Box<Self> {
        let before = &text[..offset];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count() as u64;
        let column = 1 + before.iter().rev().take_while(|&&byte| byte != b'\n').count() as u64;
        Box::new(Self { flaw, offset, line, column })
    }
}

impl Flaw {
    /// That `wanted` should stand where `rest` starts.
    pub fn expected(wanted: &'static str, rest: &[u8]) -> Self {
        let found = String::from_utf8_lossy(&rest[..rest.len().min(4)]).chars().next();
        Self::Expected { wanted, found: found.unwrap_or_default() }
    }

    pub(super) fn repeated(name: &[u8]) -> Self {
        Self::RepeatedName(String::from_utf8_lossy(name).into())
    }
}

#[cold]
pub(super) fn expected(wanted: &'static str, source: &[u8], at: usize) -> Box<Snag> {
    snag(Flaw::expected(wanted, source.get(at..).unwrap_or_default()), source, at)
}

/// Whatever goes wrong at the very end of the text, the cause is that more should follow.
#[cold]
pub(super) fn snag(flaw: Flaw, source: &[u8], at: usize) -> Box<Snag> {
    let flaw = if at < source.len() { flaw } else { Flaw::CutShort };
    Box::new(Snag { flaw, at: at.min(source.len()) })
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotUtf8 => write!(f, "the text is not UTF-8"),
            Self::TooLong => write!(f, "the text is longer than the limit of 1 GiB"),
            Self::TooDeep => write!(f, "values are nested deeper than the limit of {MAX_DEPTH}"),
            Self::NoRoom => write!(f, "out of memory: there is no room to parse this JSON"),
            Self::CutShort => write!(f, "the JSON is cut short"),
            Self::Expected { wanted, found } => write!(f, "expected {wanted}, found {found:?}"),
            Self::ControlInString => write!(f, "a string holds a line break or control character"),
            Self::BadEscape => write!(f, "a string holds an escape that JSON does not have"),
            Self::UnpairedSurrogate => write!(f, "a string holds an unpaired surrogate escape"),
            Self::NumberTooLarge => write!(f, "a number is too large for a double"),
            Self::RepeatedName(name) => write!(f, "the name {} is repeated", quoted(name)),
            Self::UnpairedName => write!(f, "the fields are not pairs of a name and a value"),
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (line {}, column {})", self.flaw, self.line, self.column)
    }
}

/// Text from the input as a message shows it: in quotes, and cut if it is long.
///
/// Its own quotes are escaped in a form that has none, so only ours open and close a quotation.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let (shown, close) = match text.char_indices().nth(SHOWN) {
        Some((end, _)) => (&text[..end], "…\""),
        None => (text, "\""),
    };
    ["\"", &shown.replace('"', r"\u{22}"), close].concat()
}
