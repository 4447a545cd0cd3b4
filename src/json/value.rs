//! Reading a parsed document.

use super::error::quoted;
use super::parse::Document;

/// The largest whole number that a double tells from its neighbours: 2^53 - 1.
pub const MAX_WHOLE: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    False,
    True,
    Number,
    String,
    Array,
    Object,
}

/// A value or a name. The nodes of a container's children follow its own.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub kind: Kind,
    /// The range of a scalar in the document's text. Both are a container's opening bracket.
    pub start: u32,
    pub end: u32,
    /// The first node that is not inside this one.
    pub next: u32,
}

/// One value of a [`Document`].
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) document: &'a Document,
    pub(super) index: usize,
}

impl<'a> Value<'a> {
    #[inline]
    pub(super) fn node(self) -> Node {
        self.document.nodes[self.index]
    }

    #[inline]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.document.text.as_bytes()[self.node().start as usize..self.node().end as usize]
    }

    /// A string's content, or any other scalar as it was written.
    #[inline]
    pub fn text(self) -> &'a str {
        &self.document.text[self.node().start as usize..self.node().end as usize]
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.node().kind
    }

    /// Where the value stands in the source. A string with escapes does not know.
    pub fn offset(self) -> Option<usize> {
        Some(self.node().start as usize).filter(|&start| start < self.document.source_length)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        matches!(self.kind(), Kind::True | Kind::False).then(|| self.kind() == Kind::True)
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        (self.kind() == Kind::String).then(|| self.text())
    }

    /// The nearest double.
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        match (self.kind(), self.bytes()) {
            (Kind::Number, [digit]) => Some(f64::from(digit - b'0')),
            (Kind::Number, _) => self.text().parse().ok(),
            _ => None,
        }
    }

    /// A number whose value is whole, from 0 to [`MAX_WHOLE`], however it is written.
    pub fn as_whole(self) -> Option<u64> {
        let number = self.as_f64()?;
        Some(number as u64).filter(|&whole| whole as f64 == number && whole <= MAX_WHOLE)
    }

    /// A number written with no fraction and no exponent.
    pub fn as_integer(self) -> Option<i64> {
        (self.kind() == Kind::Number).then(|| self.text().parse().ok())?
    }

    #[inline]
    pub fn as_object(self) -> Option<Self> {
        (self.kind() == Kind::Object).then_some(self)
    }

    /// The elements, if this is an array.
    #[inline]
    pub fn as_array(self) -> Option<impl Iterator<Item = Self> + Clone> {
        (self.kind() == Kind::Array).then(|| self.children())
    }

    /// The elements, if this is an array of exactly two.
    #[inline]
    pub fn as_pair(self) -> Option<(Self, Self)> {
        let mut elements = self.as_array()?;
        let pair = (elements.next()?, elements.next()?);
        elements.next().is_none().then_some(pair)
    }

    /// The members in the order written. Only an object has any.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        self.pairs().map(|(name, value)| (name.text(), value))
    }

    #[inline(always)]
    pub fn get(self, name: &str) -> Option<Self> {
        self.pairs().find(|(other, _)| other.bytes() == name.as_bytes()).map(|(_, value)| value)
    }

    /// Like [`Self::get`] for each of `names`, in one pass over the members.
    #[inline(always)]
    pub fn pick<const N: usize>(self, names: [&str; N]) -> [Option<Self>; N] {
        let mut found = [None; N];
        for (name, value) in self.pairs() {
            let name = name.bytes();
            if let Some(slot) = (0..N).find(|&slot| names[slot].as_bytes() == name) {
                found[slot] = Some(value);
            }
        }
        found
    }

    /// This value and every name and value inside it, at any depth.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.node().next as usize).map(move |index| Self { index, ..self })
    }

    /// Whether this is `null`, `false`, zero, `""`, `[]` or `{}`.
    pub fn is_empty(self) -> bool {
        match self.kind() {
            Kind::Null | Kind::False => true,
            Kind::True => false,
            Kind::Number => self.as_f64() == Some(0.0),
            Kind::String => self.text().is_empty(),
            Kind::Array | Kind::Object => self.children().next().is_none(),
        }
    }

    /// The value as a message shows it.
    pub fn describe(self) -> String {
        match self.kind() {
            Kind::String => quoted(self.text()),
            Kind::Array => "an array".into(),
            Kind::Object => "an object".into(),
            _ => self.text().chars().take(40).collect(),
        }
    }

    #[inline]
    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let (mut index, end) = (self.index + 1, self.node().next as usize);
        std::iter::from_fn(move || {
            let child = (index < end).then_some(Self { index, ..self })?;
            index = child.node().next as usize;
            Some(child)
        })
    }

    #[inline]
    pub(super) fn pairs(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut index = self.index + 1;
        let end = self.as_object().map_or(0, |object| object.node().next as usize);
        std::iter::from_fn(move || {
            let name = (index < end).then_some(Self { index, ..self })?;
            let value = Self { index: index + 1, ..self };
            index = value.node().next as usize;
            Some((name, value))
        })
    }
}
