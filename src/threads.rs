//! How many threads a piece of work may use.

use std::thread::available_parallelism;

use crate::memory::has_room;

/// More would add memory and no speed.
const MOST: usize = 64;

/// The threads to use when the user asked for `asked`. 0 is one a core.
pub fn count(asked: usize) -> usize {
    let cores = || available_parallelism().map_or(1, usize::from);
    if asked == 0 { cores() } else { asked }.min(MOST)
}

/// The address space that is asked for before one more thread starts. An allocator may take
/// 128 MiB for the thread's own heap, and abort if it cannot. The rest is left for the work.
const ROOM_A_THREAD: usize = 192 << 20;

/// As many of `wanted` threads as there is room for. The one that asks is always among them.
pub fn with_room(wanted: usize) -> usize {
    let mut threads = wanted;
    while threads > 1 && !has_room((threads - 1).saturating_mul(ROOM_A_THREAD)) {
        threads = threads.div_ceil(2);
    }
    threads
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
