//! Which ids of a log are the one that was asked for.

use std::collections::BTreeSet;

use crate::id::Id;

/// Fewer characters than this must be a whole id.
pub const SHORTEST_PREFIX: usize = 8;
/// Of the ids that a prefix starts, this many are named.
pub const MOST_CANDIDATES: usize = 10;

/// How well an id fits. A whole id is never ambiguous, though it may also start longer ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Prefix,
    Whole,
}

pub struct Sought {
    text: String,
    whole: Id,
    is_long_enough: bool,
    /// The best fit so far.
    pub best: Option<Fit>,
    /// The first ids that fit so well.
    pub candidates: BTreeSet<Id>,
}

impl Sought {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            whole: Id::new(text),
            is_long_enough: text.chars().count() >= SHORTEST_PREFIX,
            best: None,
            candidates: BTreeSet::new(),
        }
    }

    /// Notes the ids that one entry bears, and gives the best fit among them.
    pub fn offer<'a>(&mut self, ids: impl Iterator<Item = &'a Id>) -> Option<Fit> {
        ids.map(|id| self.offer_one(id)).max().flatten()
    }

    fn offer_one(&mut self, id: &Id) -> Option<Fit> {
        let fit = match *id == self.whole {
            true => Fit::Whole,
            false if self.is_long_enough && self.starts(id) => Fit::Prefix,
            false => return None,
        };
        if Some(fit) > self.best {
            self.best = Some(fit);
            self.candidates.clear();
        }
        if Some(fit) == self.best && self.candidates.len() < MOST_CANDIDATES {
            self.candidates.insert(id.clone());
        }
        Some(fit)
    }

    fn starts(&self, id: &Id) -> bool {
        // Spelling out every digest would be slow, and its first digit rules out most.
        let may_start = id.as_digest().is_none_or(|digest| {
            let first = char::from_digit(u32::from(digest.0[0] >> 4), 16);
            self.text.chars().next() == first
        });
        may_start && id.text().starts_with(&self.text)
    }
}
