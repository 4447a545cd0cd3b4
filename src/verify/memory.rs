//! Running out of memory is an error with a cause, and never an abort (SPEC.md, "Limits").
//!
//! What grows large is reserved before it is filled. Everything else grows in small steps, so it
//! is enough to see, now and then, that some room is left.

use crate::verdict::{Error, ErrorKind};

/// More than all the small steps between two looks can take.
const ROOM: usize = 48 << 20;
const ENTRIES_BETWEEN_LOOKS: u64 = 16_384;
const BYTES_BETWEEN_LOOKS: u64 = 8 << 20;

/// When room was last seen to be left.
#[derive(Default)]
pub struct Headroom {
    entries: u64,
    bytes: u64,
}

impl Headroom {
    /// Whether a run that has read this much can go on.
    pub fn is_left(&mut self, entries: u64, bytes: u64) -> bool {
        if entries < self.entries + ENTRIES_BETWEEN_LOOKS
            && bytes < self.bytes + BYTES_BETWEEN_LOOKS
        {
            return true;
        }
        *self = Self { entries, bytes };
        let mut trial = Vec::<u8>::new();
        let is_left = trial.try_reserve_exact(ROOM).is_ok();
        std::hint::black_box(trial);
        is_left
    }
}

/// Makes room for `more` items. Growing by a quarter leaves little address space unused.
pub fn try_grow<T>(items: &mut Vec<T>, more: usize) -> bool {
    items.capacity() - items.len() >= more
        || items.try_reserve_exact(more + items.len() / 4).is_ok()
}

pub fn out_of_memory(mend: &str) -> Error {
    Error::new(ErrorKind::Exhausted, format!("out of memory: {mend}"))
}
