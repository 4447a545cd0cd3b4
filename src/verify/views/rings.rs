//! Sets of the numbers 0, 1, 2 and so on, two of which are joined in one step.

use crate::memory::{OutOfMemory, reserve};

/// Each number is in one set, whose members lead to each other in a ring.
#[derive(Default)]
pub struct Rings {
    next: Vec<usize>,
}

/// A set, by any one of its members.
#[derive(Clone, Copy, Default)]
pub struct Ring(Option<usize>);

impl Rings {
    /// Makes room for one more number, unless memory has run out.
    pub fn make_room(&mut self) -> Result<(), OutOfMemory> {
        reserve(&mut self.next, 1)
    }

    /// Puts the next number into `ring`.
    pub fn add_to(&mut self, ring: &mut Ring) {
        let number = self.next.len();
        self.next.push(number);
        self.pour(Ring(Some(number)), ring);
    }

    /// Moves the members of one set into another.
    pub fn pour(&mut self, from: Ring, into: &mut Ring) {
        match (from.0, into.0) {
            (Some(from), Some(into)) => self.next.swap(from, into),
            (from, other) => into.0 = from.or(other),
        }
    }

    pub fn members(&self, Ring(first): Ring) -> impl Iterator<Item = usize> {
        let next = move |&member: &usize| Some(self.next[member]).filter(|&it| Some(it) != first);
        std::iter::successors(first, next)
    }
}

#[cfg(test)]
mod tests {
    use super::{Ring, Rings};
    use crate::rng::Rng;

    #[test]
    fn each_set_has_just_what_was_put_or_poured_into_it() {
        let (mut rng, mut all) = (Rng(4), Rings::default());
        let (mut rings, mut plain) = ([Ring::default(); 5], vec![Vec::new(); 5]);
        for number in 0..300 {
            let (from, into) = (rng.below(5), rng.below(5));
            all.add_to(&mut rings[from]);
            plain[from].push(number);
            if rng.below(3) == 0 {
                all.pour(std::mem::take(&mut rings[from]), &mut rings[into]);
                let poured = std::mem::take(&mut plain[from]);
                plain[into].extend(poured);
            }
            let mut members = Vec::from_iter(all.members(rings[into]));
            members.sort();
            plain[into].sort();
            assert_eq!(members, plain[into]);
        }
    }
}
