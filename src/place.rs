//! Where an entry stands, in a form that joins can keep by the million.

use std::num::NonZeroU64;

/// The number of an entry among all that were read, in this period and those before it.
/// A later entry has a greater place. The driver knows the file and line of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(NonZeroU64);

impl Place {
    /// The place that has `count` others before it.
    pub fn after(count: u64) -> Self {
        Self(NonZeroU64::MIN.saturating_add(count))
    }

    pub fn count_before(self) -> u64 {
        self.0.get() - 1
    }
}
