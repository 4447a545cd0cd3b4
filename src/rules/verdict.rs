//! SPEC.md, "The verdict".

use crate::verdict::Reason;

/// How many findings there are of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub firm: u64,
    pub undecided: u64,
}

impl Counts {
    pub fn total(self) -> u64 {
        self.firm + self.undecided
    }
}

impl std::ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { firm: self.firm + other.firm, undecided: self.undecided + other.undecided }
    }
}

/// The findings of earlier periods, unless the auditor has accepted just that many.
pub fn outstanding(earlier: Counts, accepted: Option<u64>) -> Counts {
    if accepted == Some(earlier.total()) { Counts::default() } else { earlier }
}

/// The first matching row decides.
pub fn reason(own: Counts, outstanding: Counts, checked: u64) -> Reason {
    if own.firm > 0 {
        Reason::Violated
    } else if outstanding.firm > 0 {
        Reason::EarlierFindings
    } else if own.undecided > 0 {
        Reason::Undecided
    } else if outstanding.undecided > 0 {
        Reason::EarlierFindings
    } else if checked == 0 {
        Reason::Empty
    } else {
        Reason::Conforms
    }
}
