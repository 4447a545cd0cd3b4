//! Telling quickly that no name is repeated in an object.

const MARKS: usize = 1024;

/// A quick test that spares most objects a search for a repeat.
///
/// Equal names have equal marks, so an object has no repeat if no mark came twice since it opened.
/// Nodes are numbered on from text to text, so nothing needs clearing. An old or foreign mark can
/// only cause a needless look.
pub struct Marks {
    /// For each mark, the last node that had it.
    last: Box<[u64; MARKS]>,
    /// The nodes of earlier texts.
    passed: u64,
    /// The last node that may have repeated a name of its object.
    suspect: u64,
}

impl Default for Marks {
    fn default() -> Self {
        Self { last: Box::new([0; MARKS]), passed: 0, suspect: 0 }
    }
}

impl Marks {
    /// Notes `name`, which has no escapes. It is node `node`, in the object at node `object`.
    #[inline(always)]
    pub fn add(&mut self, name: &[u8], node: usize, object: usize) {
        let mark = match *name {
            [first, .., last] => name.len() * 101 + usize::from(first) * 33 + usize::from(last),
            _ => 0,
        };
        let before = std::mem::replace(&mut self.last[mark % MARKS], self.passed + node as u64);
        if before > self.passed + object as u64 {
            self.suspect(node);
        }
    }

    #[inline(always)]
    pub fn suspect(&mut self, node: usize) {
        self.suspect = self.passed + node as u64;
    }

    /// Whether the object at node `object`, which is about to close, needs a look.
    #[inline(always)]
    pub fn may_repeat(&self, object: usize) -> bool {
        self.suspect > self.passed + object as u64
    }

    /// The same test for a list of names that is no part of a text.
    pub fn may_repeat_among<'a>(&mut self, names: impl Iterator<Item = &'a [u8]>) -> bool {
        let mut nodes = 1;
        for name in names {
            self.add(name, nodes, 0);
            nodes += 1;
        }
        let may_repeat = self.may_repeat(0);
        self.pass(nodes);
        may_repeat
    }

    /// Ends a text that had so many nodes.
    pub fn pass(&mut self, nodes: usize) {
        self.passed += nodes as u64;
    }
}
