//! A set of numbers below 64.

use std::fmt;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Bits(u64);

impl Bits {
    pub fn has(self, member: usize) -> bool {
        self.0 >> member & 1 == 1
    }

    pub fn with(self, member: usize) -> Self {
        Self(self.0 | 1 << member)
    }

    pub fn without(self, member: usize) -> Self {
        Self(self.0 & !(1 << member))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl FromIterator<usize> for Bits {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        members.into_iter().fold(Self(0), Self::with)
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries((0..64).filter(|&member| self.has(member))).finish()
    }
}
