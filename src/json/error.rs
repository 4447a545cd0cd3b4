//! Why a text is not strict JSON, and where.

use std::fmt;

use super::parse::MAX_DEPTH;

/// A fault and its place in the text.
#[derive(Debug, PartialEq)]
pub struct Error {
    pub fault: Fault,
    /// In bytes from the start of the text.
    pub offset: usize,
    /// From 1.
    pub line: u64,
    /// From 1, in bytes.
    pub column: u64,
}

#[derive(Debug, PartialEq)]
pub enum Fault {
    NotUtf8,
    TooLong,
    TooDeep,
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
    /// Only from [`super::Document::pair_up`].
    UnpairedName,
}

impl Error {
    #[cold]
    pub(super) fn new(fault: Fault, text: &[u8], offset: usize) -> Box<Self> {
        let before = &text[..offset];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count() as u64;
        let column = 1 + before.iter().rev().take_while(|&&byte| byte != b'\n').count() as u64;
        Box::new(Self { fault, offset, line, column })
    }
}

#[cold]
pub(super) fn expected(wanted: &'static str, source: &str, at: usize) -> Box<Error> {
    let found = source.get(at..).and_then(|rest| rest.chars().next()).unwrap_or_default();
    fault(Fault::Expected { wanted, found }, source, at)
}

/// Whatever goes wrong at the very end of the text, the cause is that more should follow.
#[cold]
pub(super) fn fault(fault: Fault, source: &str, at: usize) -> Box<Error> {
    let fault = if at < source.len() { fault } else { Fault::CutShort };
    Error::new(fault, source.as_bytes(), at.min(source.len()))
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotUtf8 => write!(f, "the text is not UTF-8"),
            Self::TooLong => write!(f, "the text is longer than the limit of 1 GiB"),
            Self::TooDeep => write!(f, "values are nested deeper than the limit of {MAX_DEPTH}"),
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} (line {}, column {})", self.fault, self.line, self.column)
    }
}

/// Text from the input as a message shows it: in quotes, and cut if it is long.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => ["\"", &text[..end], "…\""].concat(),
        None => ["\"", text, "\""].concat(),
    }
}
