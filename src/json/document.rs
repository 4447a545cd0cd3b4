//! A parsed text, and the memory that parsing reuses.

use std::ops::Range;

use super::error::{Flaw, ParseError};
use super::names::Marks;
use super::node::{Kind, Node, Tree};
use super::parse::parse;
use super::scan::{count, without_mark};
use super::stops::StopBits;
use super::string::Unescaped;
use super::value::Value;
use crate::collections::first_repeat;
use crate::memory::{self, OutOfMemory};

/// Keeps every offset within a node's 32 bits.
pub const MAX_LENGTH: usize = 1 << 30;

/// A source, and the value that was last parsed from it. Using it again reuses its memory.
#[derive(Default)]
pub struct Document {
    tree: Tree,
    stop_bits: StopBits,
    unescaped: Unescaped,
    marks: Marks,
}

impl Document {
    /// A new document for a whole file.
    pub fn from_file(bytes: &[u8]) -> Result<Self, Box<ParseError>> {
        let mut document = Self::default();
        document.parse_file(bytes)?;
        Ok(document)
    }

    /// A file may start with a byte-order mark.
    pub fn parse_file(&mut self, bytes: &[u8]) -> Result<Value<'_>, Box<ParseError>> {
        self.parse_bytes(without_mark(bytes))
    }

    pub fn parse_bytes(&mut self, bytes: &[u8]) -> Result<Value<'_>, Box<ParseError>> {
        let source = str::from_utf8(bytes).map_err(|error| {
            let flaw = error.error_len().map_or(Flaw::CutShort, |_| Flaw::NotUtf8);
            ParseError::new(flaw, bytes, error.valid_up_to())
        })?;
        self.make_room(bytes).map_err(|OutOfMemory| ParseError::new(Flaw::NoRoom, &[], 0))?;
        self.parse(source)
    }

    pub fn parse(&mut self, source: &str) -> Result<Value<'_>, Box<ParseError>> {
        self.load(source)?;
        self.parse_part(0..source.len())
    }

    /// Takes a copy of `source` for [`Self::parse_part`]. That is much faster for one long text
    /// than for each of many short ones.
    pub fn load(&mut self, source: &str) -> Result<(), Box<ParseError>> {
        if source.len() > MAX_LENGTH {
            return Err(ParseError::new(Flaw::TooLong, &[], 0));
        }
        self.tree.text.clear();
        self.tree.text.push_str(source);
        self.tree.source_length = source.len();
        self.stop_bits.mark(source.as_bytes());
        Ok(())
    }

    /// Parses `part` of the loaded source. An error's place is within that part.
    #[inline]
    pub fn parse_part(&mut self, part: Range<usize>) -> Result<Value<'_>, Box<ParseError>> {
        let Self { tree: Tree { nodes, text, source_length }, stop_bits, unescaped, marks } = self;
        text.truncate(*source_length);
        unescaped.reset(*source_length);
        let source = &text.as_bytes()[..part.end];
        if let Err(snag) = parse(source, part.start, stop_bits.stops(), nodes, unescaped, marks) {
            return Err(ParseError::new(snag.flaw, &source[part.start..], snag.at - part.start));
        }
        if !unescaped.is_empty() {
            text.push_str(unescaped.text());
        }
        Ok(self.root())
    }

    /// The value that the last successful parse gave.
    #[inline]
    pub fn root(&self) -> Value<'_> {
        Value { tree: &self.tree, node: &self.tree.nodes[0] }
    }

    /// Reads the array `[name, value, …]` that `find` leads to as an object, unless it is one.
    /// An error's place is within the root.
    pub fn pair_up(
        &mut self,
        find: impl Fn(Value<'_>) -> Option<Value<'_>>,
    ) -> Result<Value<'_>, Box<ParseError>> {
        let is_paired = |array: &Value| {
            let mut names = array.children().step_by(2);
            names.all(|name| name.kind() == Kind::String)
                && array.children().count().is_multiple_of(2)
        };
        let array = find(self.root()).filter(is_paired);
        let index = array.ok_or_else(|| ParseError::new(Flaw::UnpairedName, &[], 0))?.index();
        self.tree.nodes[index].kind = Kind::Object; // The two are laid out alike.

        let Self { tree, marks, .. } = self;
        let object = Value { tree, node: &tree.nodes[index] };
        let names = object.pairs().map(|(name, _)| name.bytes());
        match marks.may_repeat_among(names.clone()).then(|| first_repeat(names)).flatten() {
            Some(name) => {
                let before =
                    Value { tree, node: &tree.nodes[0] }.source_until(object).unwrap_or(&[]);
                Err(ParseError::new(Flaw::repeated(name), before, before.len()))
            }
            None => Ok(object),
        }
    }

    /// The nodes are the bulk, so they are taken at once: another thread may be asking too.
    fn make_room(&mut self, source: &[u8]) -> Result<(), OutOfMemory> {
        if source.len() < SURELY_FITS {
            return Ok(());
        }
        self.tree.nodes.clear();
        memory::reserve(&mut self.tree.nodes, most_nodes(source))?;
        memory::require_room(4 * source.len() + NAME_SIZE * count(source, |byte| byte == b':'))
    }
}

/// A shorter text is parsed within the margin that `memory` keeps.
const SURELY_FITS: usize = 64 << 10;
/// The most that a name takes in the set that finds a repeat.
const NAME_SIZE: usize = 40;

/// The most memory that it takes to parse `source` and the JSON in its strings, and to write
/// their canonical form.
pub fn room_to_parse(source: &[u8]) -> usize {
    (2 * size_of::<Node>()).saturating_mul(most_nodes(source)).saturating_add(8 * source.len())
}

/// Every node but the first follows one of these.
fn most_nodes(source: &[u8]) -> usize {
    1 + count(source, |byte| (byte == b',') | (byte == b':') | (byte == b'[') | (byte == b'{'))
}
