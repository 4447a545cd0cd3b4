//! SHA-256 (FIPS 180-4): padding and buffering, over the fastest compression function at hand.

#[cfg(all(feature = "kernels", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[cfg_attr(target_arch = "x86_64", path = "x86.rs")]
#[cfg_attr(target_arch = "aarch64", path = "arm.rs")]
mod kernel;
mod portable;
#[cfg(test)]
mod tests;

use super::Digest;

type State = [u32; 8];
type Block = [u8; 64];

/// FIPS 180-4, 5.3.3.
const INITIAL: State = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

/// FIPS 180-4, 4.2.2.
const K: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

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
    state: State,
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
    mut state: State,
    tail: &[u8],
    length: u64,
    compress: impl Fn(&mut State, &[Block]),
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

fn compress(state: &mut State, blocks: &[Block]) {
    #[cfg(all(feature = "kernels", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(kernel) = kernel::Kernel::detect() {
        return kernel.compress(state, blocks);
    }
    portable::compress(state, blocks);
}
