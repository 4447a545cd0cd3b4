//! What the parser makes of a text: a flat list of nodes.

use std::ops::Range;

#[derive(Default)]
pub struct Tree {
    /// Every value and name, in the order written.
    pub nodes: Vec<Node>,
    /// The source, and after it the content of each string that has escapes.
    pub text: String,
    pub source_length: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)] // With no padding in a node, it is written in fewer pieces.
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
pub struct Node {
    /// Its place in the tree's text: a string's content, or any other value as it was written.
    pub start: u32,
    pub length: u32,
    pub kind: Kind,
    /// How many nodes it has, its own included.
    pub size: u32,
}

impl Node {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// Each name and its value, given the nodes inside an object.
#[inline(always)]
pub fn pairs(mut inside: &[Node]) -> impl Iterator<Item = (&Node, &Node)> + Clone {
    std::iter::from_fn(move || {
        let [name, value, ..] = inside else { return None };
        #[cfg(test)]
        MEMBERS_VISITED.set(MEMBERS_VISITED.get() + 1);
        // A branch lets the processor run ahead, where the sum would make it wait for each size.
        inside = match value.kind {
            Kind::Array | Kind::Object => &inside[1 + value.size as usize..],
            _ => &inside[2..],
        };
        Some((name, value))
    })
}

#[cfg(test)]
thread_local! {
    /// With this a test can show that work is linear, and need no clock.
    pub static MEMBERS_VISITED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}
