//! How many threads a piece of work may use.

use std::thread::available_parallelism;

/// More would add memory and no speed.
const MOST: usize = 64;

/// The threads to use when the user asked for `asked`. 0 is one a core.
pub fn count(asked: usize) -> usize {
    let cores = || available_parallelism().map_or(1, usize::from);
    if asked == 0 { cores() } else { asked }.min(MOST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_is_one_a_core_and_there_is_a_cap() {
        assert_eq!(count(0), available_parallelism().unwrap().get().min(MOST));
        assert_eq!([count(1), count(7), count(usize::MAX)], [1, 7, MOST]);
    }
}
