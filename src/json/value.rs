//! Reading a parsed document.

use super::error::quoted;
use super::node::{Kind, Node, Tree, pairs};

/// The largest whole number that a double tells from its neighbours: 2^53 - 1.
pub const MAX_WHOLE: u64 = (1 << 53) - 1;

/// One value of a document.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) tree: &'a Tree,
    pub(super) node: &'a Node,
}

impl<'a> Value<'a> {
    #[inline]
    pub(super) fn bytes(self) -> &'a [u8] {
        &self.tree.text.as_bytes()[self.node.range()]
    }

    /// A string's content, or any other value as it was written.
    #[inline]
    pub(super) fn text(self) -> &'a str {
        &self.tree.text[self.node.range()]
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.node.kind
    }

    /// The source from the start of this value to that of `later`. A string with escapes has no
    /// place in the source.
    pub fn source_until(self, later: Self) -> Option<&'a [u8]> {
        let source = &self.tree.text.as_bytes()[..self.tree.source_length];
        source
            .get(self.node.start as usize..later.node.start as usize)
            .filter(|_| later.node.start as usize != source.len())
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

    /// Whether this is the string `text`.
    #[inline(always)]
    pub fn is(self, text: &str) -> bool {
        self.node.length as usize == text.len()
            && self.kind() == Kind::String
            && self.tree.text.as_bytes()[self.node.start as usize..].starts_with(text.as_bytes())
    }

    /// The nearest double.
    #[inline(always)]
    pub fn as_f64(self) -> Option<f64> {
        match (self.kind() == Kind::Number).then(|| self.bytes())? {
            [digit] => Some(f64::from(digit - b'0')),
            _ => self.text().parse().ok(),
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

    /// An array as it was written.
    #[inline]
    pub fn array_source(self) -> Option<&'a [u8]> {
        (self.kind() == Kind::Array).then(|| self.bytes())
    }

    /// The elements, if this is an array of exactly two.
    #[inline(always)]
    pub fn as_pair(self) -> Option<(Self, Self)> {
        if let (Kind::Array, [first, second]) = (self.kind(), self.inside()) {
            return (first.size == 1)
                .then_some((Self { node: first, ..self }, Self { node: second, ..self }));
        }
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
        self.pairs().find(|(other, _)| other.is(name)).map(|(_, value)| value)
    }

    /// Like [`Self::get`] for each of `names`, in one pass over the members.
    #[inline(always)]
    pub fn pick<const N: usize>(self, names: [&str; N]) -> [Option<Self>; N] {
        let mut found = [None; N];
        for (name, value) in self.pairs() {
            let name = name.bytes();
            // With the constant on the left its length is known, and comparing takes no call.
            if let Some(slot) = (0..N).find(|&slot| names[slot].as_bytes() == name) {
                found[slot] = Some(value);
            }
        }
        found
    }

    /// This value and every name and value inside it, at any depth.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain(self.inside().iter().map(move |node| Self { node, ..self }))
    }

    /// Whether the two are one and the same value of one document.
    pub fn is_same_node(self, other: Self) -> bool {
        std::ptr::eq(self.node, other.node)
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

    #[inline(always)]
    fn inside(self) -> &'a [Node] {
        &self.tree.nodes[self.index() + 1..][..self.node.size as usize - 1]
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        (std::ptr::from_ref(self.node).addr() - self.tree.nodes.as_ptr().addr()) / size_of::<Node>()
    }

    #[inline(always)]
    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = self.inside();
        std::iter::from_fn(move || {
            let node = rest.first()?;
            rest = &rest[node.size as usize..];
            Some(Self { node, ..self })
        })
    }

    #[inline(always)]
    pub(super) fn pairs(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let inside = self.as_object().map_or(&[][..], Self::inside);
        pairs(inside).map(move |(name, node)| (Self { node: name, ..self }, Self { node, ..self }))
    }
}
