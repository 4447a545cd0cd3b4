//! SHA-256 (FIPS 180-4): padding and buffering, over the fastest compression function at hand.

mod constants;
#[cfg(test)]
mod definition;
#[cfg(all(feature = "kernels", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
#[cfg_attr(target_arch = "aarch64", path = "arm.rs")]
mod kernel;
mod portable;
mod queue;
#[cfg(test)]
mod tests;

use super::digest::Digest;
use constants::{Block, HashState, INITIAL};
pub use queue::HashQueue;

/// The digest of a whole message.
pub fn sha256(message: &[u8]) -> Digest {
    let mut state = INITIAL;
    let (blocks, tail) = message.as_chunks();
    compress(&mut state, blocks);
    pad_and_finish(state, tail, message.len() as u64, compress)
}

/// The digest of a message that arrives in pieces.
#[derive(Clone)]
pub struct Sha256 {
    state: HashState,
    /// Its first `length % 64` bytes have not been compressed yet.
    pending: Block,
    length: u64,
}

impl Sha256 {
    /// Starts an empty message.
    pub fn new() -> Self {
        Self { state: INITIAL, pending: [0; 64], length: 0 }
    }

    /// Appends to the message.
    pub fn update(&mut self, bytes: &[u8]) {
        self.append(bytes, compress);
    }

    /// Appends to the message, and in the same time hashes those that wait in `queue`.
    pub(crate) fn update_beside(&mut self, bytes: &[u8], queue: &mut HashQueue) {
        self.append(bytes, |state, blocks| queue.compress_beside(state, blocks));
    }

    fn append(&mut self, mut bytes: &[u8], compress_bulk: impl FnOnce(&mut HashState, &[Block])) {
        let filled = (self.length % 64) as usize;
        self.length += bytes.len() as u64;
        if filled > 0 {
            let (head, rest) = bytes.split_at(bytes.len().min(64 - filled));
            self.pending[filled..][..head.len()].copy_from_slice(head);
            if filled + head.len() < 64 {
                return;
            }
            compress(&mut self.state, &[self.pending]);
            bytes = rest;
        }
        let (blocks, tail) = bytes.as_chunks();
        compress_bulk(&mut self.state, blocks);
        self.pending[..tail.len()].copy_from_slice(tail);
    }

    /// Ends the message.
    pub fn finish(self) -> Digest {
        let tail = &self.pending[..(self.length % 64) as usize];
        pad_and_finish(self.state, tail, self.length, compress)
    }
}

impl Default for Sha256 {
    fn default() -> Self {
        Self::new()
    }
}

/// FIPS 180-4, 5.1.1: a one bit, zeros, and the length in bits. The number says how many of the
/// bytes follow a message of this `length`.
#[inline]
fn padding(length: u64) -> ([u8; 72], usize) {
    let (mut bytes, filled) = ([0; 72], (length % 64) as usize);
    let count = (filled + 9).next_multiple_of(64) - filled;
    bytes[0] = 0x80;
    bytes[count - 8..count].copy_from_slice(&(length << 3).to_be_bytes());
    (bytes, count)
}

/// `tail` is the message's last, partial block.
fn pad_and_finish(
    mut state: HashState,
    tail: &[u8],
    length: u64,
    compress: impl Fn(&mut HashState, &[Block]),
) -> Digest {
    let (mut buffer, (bytes, count)) = ([0; 64 + 72], padding(length));
    buffer[..tail.len()].copy_from_slice(tail);
    buffer[tail.len()..][..bytes.len()].copy_from_slice(&bytes);
    compress(&mut state, buffer[..tail.len() + count].as_chunks().0);
    digest_of(state)
}

fn digest_of(state: HashState) -> Digest {
    let mut digest = [0; 32];
    digest.copy_from_slice(state.map(u32::to_be_bytes).as_flattened());
    Digest(digest)
}

fn compress(state: &mut HashState, blocks: &[Block]) {
    #[cfg(all(feature = "kernels", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(kernel) = kernel::Kernel::detect() {
        return kernel.compress(state, blocks);
    }
    portable::compress(state, blocks);
}

/// Whether [`compress_two`] is faster than one message after the other.
fn can_compress_two() -> bool {
    #[cfg(all(feature = "kernels", target_arch = "x86_64"))]
    if kernel::Kernel::detect().is_some() {
        return true;
    }
    false
}

/// Compresses as many blocks of each of two messages.
fn compress_two(states: [&mut HashState; 2], blocks: [&[Block]; 2]) {
    #[cfg(all(feature = "kernels", target_arch = "x86_64"))]
    if let Some(kernel) = kernel::Kernel::detect() {
        return kernel.compress_two(states, blocks);
    }
    for (state, blocks) in states.into_iter().zip(blocks) {
        compress(state, blocks);
    }
}
