//! SHA-256 (FIPS 180-4): padding and buffering, over the fastest compression function at hand.

mod constants;
#[cfg(test)]
mod definition;
#[cfg(all(feature = "kernels", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
#[cfg_attr(target_arch = "aarch64", path = "arm.rs")]
mod kernel;
mod portable;
#[cfg(test)]
mod tests;

use super::digest::Digest;
use constants::{Block, HashState, INITIAL};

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
    pub fn update(&mut self, mut bytes: &[u8]) {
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
        compress(&mut self.state, blocks);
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

/// FIPS 180-4, 5.1.1: the last partial block, a one bit, zeros, and the length in bits.
fn pad_and_finish(
    mut state: HashState,
    tail: &[u8],
    length: u64,
    compress: impl Fn(&mut HashState, &[Block]),
) -> Digest {
    let mut buffer = [0; 128];
    let padded = &mut buffer[..(tail.len() + 9).next_multiple_of(64)];
    padded[..tail.len()].copy_from_slice(tail);
    padded[tail.len()] = 0x80;
    let length_at = padded.len() - 8;
    padded[length_at..].copy_from_slice(&(length << 3).to_be_bytes());
    compress(&mut state, padded.as_chunks().0);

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
