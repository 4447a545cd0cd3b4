//! Where the plain content of a string stops: at a quote, a backslash or a control character.

use super::scan::{BLOCK, mask, masks};

/// A bit for each byte of a source, set at each stop.
#[derive(Default)]
pub struct StopBits(Vec<[u8; 8]>);

impl StopBits {
    pub fn mark(&mut self, source: &[u8]) {
        let is_stop = |byte| (byte == b'"') | (byte == b'\\') | (byte < b' ');
        let (blocks, rest) = source.as_chunks();
        self.0.clear();
        self.0.reserve(blocks.len() + 2);
        self.0.extend(blocks.iter().map(|block| mask(block, is_stop).to_le_bytes()));
        let last = match source.last_chunk() {
            // Marking some bytes twice is faster than padding the rest.
            Some(block) => mask(block, is_stop) >> 1 >> (BLOCK - 1 - rest.len()),
            None => masks(rest, is_stop).next().unwrap_or(0),
        };
        // The second makes a window fit at the last byte too.
        self.0.extend([last.to_le_bytes(), [0; 8]]);
    }

    pub fn stops(&self) -> Stops<'_> {
        Stops(self.0.as_flattened())
    }
}

#[derive(Clone, Copy)]
pub struct Stops<'a>(&'a [u8]);

impl Stops<'_> {
    /// How many of a window's bits are sure to be there.
    const WINDOW: usize = 56;

    /// The bits of the bytes from `at` on. Past the end of the source there is a stop.
    #[inline(always)]
    fn window(self, at: usize) -> u64 {
        match self.0.get(at / 8..at / 8 + 8).and_then(<[u8]>::first_chunk) {
            Some(&bits) => u64::from_le_bytes(bits) >> (at % 8),
            None => 1,
        }
    }

    /// The first stop from `at` on, or else an offset past the end.
    #[inline(always)]
    pub fn next(self, mut at: usize) -> usize {
        loop {
            match self.window(at) {
                0 => at += Self::WINDOW,
                window => return at + window.trailing_zeros() as usize,
            }
        }
    }
}

/// Finds stops that follow each other closely. It looks in the window that it fetched for the
/// stop before, so that the processor need not wait for a new one.
pub struct NearStops<'a> {
    stops: Stops<'a>,
    start: usize,
    window: u64,
}

impl<'a> NearStops<'a> {
    pub fn new(stops: Stops<'a>) -> Self {
        Self { stops, start: 0, window: 0 }
    }

    /// What [`Stops::next`] gives. `at` must not go back.
    #[inline(always)]
    pub fn next(&mut self, at: usize) -> usize {
        let ahead = self.window.checked_shr((at - self.start) as u32).unwrap_or(0);
        (self.start, self.window) = (at, self.stops.window(at));
        if ahead == 0 { self.stops.next(at) } else { at + ahead.trailing_zeros() as usize }
    }
}
