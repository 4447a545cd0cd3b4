//! Asks for memory before it is needed, so that a lack of it is an error and not an abort.
//!
//! A large table can grow by `try_reserve`, but most allocations cannot fail gracefully. So work
//! that makes many small ones first asks whether there is room for them all.

use std::hint::black_box;

/// What is kept free for everything that does not ask, such as the error message.
const MARGIN: usize = 16 << 20;

/// Less than this comes out of the margin, so that small work never asks the system.
pub const WORTH_ASKING: usize = 1 << 20;

/// The system would not give as much memory as the work needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory;

/// Makes sure that `bytes` more can be allocated, in pieces of any size.
pub fn require_room(bytes: usize) -> Result<(), OutOfMemory> {
    let is_there = bytes < WORTH_ASKING || has_room(bytes.saturating_add(MARGIN));
    if is_there { Ok(()) } else { Err(OutOfMemory) }
}

/// Whether the allocator would give `bytes` now, and the machine could fill them.
pub fn has_room(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes).is_ok();
    // The compiler may otherwise leave out an allocation that nothing uses.
    black_box(&trial);
    is_granted && available().is_none_or(|available| bytes as u64 <= available)
}

/// Linux grants more than it has, and kills a process that then uses it. This is what it has.
fn available() -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let table = std::fs::read_to_string("/proc/meminfo").ok()?;
    let bytes = |name: &str| -> Option<u64> {
        let row = table.lines().find_map(|line| line.strip_prefix(name))?;
        Some(row.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
    };
    Some(bytes("MemAvailable:")? + bytes("SwapFree:")?)
}

/// For work that grows in many small steps, for which it is enough to look now and then.
#[derive(Default)]
pub struct Headroom {
    /// How much had been read at the last look.
    entries: u64,
    bytes: u64,
}

impl Headroom {
    /// More than all the small steps between two looks can take.
    const ROOM: usize = 48 << 20;
    const ENTRIES_BETWEEN_LOOKS: u64 = 16_384;
    const BYTES_BETWEEN_LOOKS: u64 = 8 << 20;

    /// Whether work that has read this much can go on.
    pub fn is_left(&mut self, entries: u64, bytes: u64) -> bool {
        if entries < self.entries + Self::ENTRIES_BETWEEN_LOOKS
            && bytes < self.bytes + Self::BYTES_BETWEEN_LOOKS
        {
            return true;
        }
        *self = Self { entries, bytes };
        has_room(Self::ROOM)
    }
}

/// `items.reserve(more)`, if there is room.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    let more = more.max(items.len() / 2).max(4);
    require_room(more.saturating_mul(size_of::<T>()))?;
    items.try_reserve_exact(more).map_err(|_| OutOfMemory)
}

/// `items.push(item)`, if there is room.
#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
    reserve(items, 1)?;
    items.push(item);
    Ok(())
}

/// `vec![item; count]`, if there is room.
pub fn filled<T: Clone>(item: T, count: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut items = Vec::new();
    reserve(&mut items, count)?;
    items.resize(count, item);
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_any_machine_has_is_refused() {
        assert_eq!(filled(7_u64, 3), Ok(vec![7; 3]));
        assert_eq!(filled(7_u64, usize::MAX / 16), Err(OutOfMemory));
        assert_eq!(require_room(usize::MAX), Err(OutOfMemory));
        assert_eq!(available().is_some(), cfg!(target_os = "linux"));
    }
}
