//! Which leftovers a cut in the other input explains (SPEC.md, "Edges").

use super::terms::Span;
use crate::time::Time;

/// The times of one key's documents, or of its calls.
pub struct Side {
    pub paired: Option<Span>,
    pub loose: Vec<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EdgeEnd {
    Start,
    Finish,
}

/// The ends at which one side's loose ones are an edge.
pub struct Edges {
    paired: Option<Span>,
    ends: Vec<EdgeEnd>,
}

impl Edges {
    pub fn of(own: &Side, other: &Side, skew: u64) -> Self {
        let is_apart = |earlier: Span, later: Span| {
            earlier.last < later.first
                && earlier.last.micros().abs_diff(later.first.micros()) > skew
        };
        let loose = |side: &Side| Span::of(side.loose.iter().copied());
        let is_edge = |end: &EdgeEnd| match (own.paired, loose(own).zip(loose(other))) {
            (_, None) => true,
            (None, Some((own, other))) => is_apart(own, other) || is_apart(other, own),
            // No cut leaves both sides with more than the other at one end.
            (Some(_), Some(_)) => {
                !other.loose.iter().any(|&time| end_of(time, other.paired) == Some(*end))
            }
        };
        Self {
            paired: own.paired,
            ends: [EdgeEnd::Start, EdgeEnd::Finish].into_iter().filter(is_edge).collect(),
        }
    }

    /// The edge that a loose one of this time belongs to.
    pub fn at(&self, time: Time) -> Option<EdgeEnd> {
        end_of(time, self.paired).filter(|end| self.ends.contains(end))
    }
}

/// With no pair at all, every loose one is at the start.
fn end_of(time: Time, paired: Option<Span>) -> Option<EdgeEnd> {
    match paired {
        None => Some(EdgeEnd::Start),
        Some(Span { first, .. }) if time <= first => Some(EdgeEnd::Start),
        Some(Span { last, .. }) => (time >= last).then_some(EdgeEnd::Finish),
    }
}
