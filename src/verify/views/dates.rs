//! The first and the last of some times.

use crate::time::Time;

/// The earliest and the latest of some times. Both are `None` if there were none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dates(Option<(Time, Time)>);

impl Dates {
    /// The earliest.
    pub fn first(self) -> Option<Time> {
        self.0.map(|(first, _)| first)
    }

    /// The latest.
    pub fn last(self) -> Option<Time> {
        self.0.map(|(_, last)| last)
    }

    #[inline]
    pub(super) fn include(&mut self, time: Option<Time>) {
        if let Some(time) = time {
            let (first, last) = self.0.unwrap_or((time, time));
            self.0 = Some((first.min(time), last.max(time)));
        }
    }
}
