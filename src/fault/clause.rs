//! The id of a clause, and the two classes of finding.

use std::fmt;

use crate::rule::Rule;

/// One way to break a rule, such as `single_use.2`. Each is a numbered row in `SPEC.md`, and no id
/// is ever given another meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Clause {
    pub(super) rule: Rule,
    pub(super) number: u8,
}

/// SPEC.md, "Firm and undecided". The graver class is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Undecided,
    Firm,
}

/// The classes that the faults of one clause can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classes {
    Firm,
    Undecided,
    /// The rule says which, each time.
    Either,
}

impl Clause {
    /// The rule that it belongs to.
    pub fn rule(self) -> Rule {
        self.rule
    }

    /// Its number within that rule, from 1.
    pub fn number(self) -> u8 {
        self.number
    }
}

/// The id, such as `single_use.2`.
impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.rule.name(), self.number)
    }
}
