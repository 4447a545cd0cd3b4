//! The compression function of FIPS 180-4, 6.2.2, as it is written there.
//!
//! Tests hold `portable` and each kernel to it.

use super::constants::{Block, HashState, K};

pub fn compress(state: &mut HashState, blocks: &[Block]) {
    for block in blocks {
        let mut w = [0; 64];
        for (word, bytes) in w.iter_mut().zip(block.as_chunks().0) {
            *word = u32::from_be_bytes(*bytes);
        }
        for t in 16..64 {
            let (x, y) = (w[t - 15], w[t - 2]);
            let sigma0 = x.rotate_right(7) ^ x.rotate_right(18) ^ (x >> 3);
            let sigma1 = y.rotate_right(17) ^ y.rotate_right(19) ^ (y >> 10);
            w[t] = sum([sigma1, w[t - 7], sigma0, w[t - 16]]);
        }

        let mut working = *state;
        for (k, w) in K.into_iter().zip(w) {
            let [a, b, c, d, e, f, g, h] = working;
            let sigma0 = a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22);
            let sigma1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
            let choice = (e & f) ^ (!e & g);
            let majority = (a & b) ^ (a & c) ^ (b & c);
            let t1 = sum([h, sigma1, choice, k, w]);
            working = [sum([t1, sigma0, majority]), a, b, c, sum([d, t1]), e, f, g];
        }
        for (word, worked) in state.iter_mut().zip(working) {
            *word = word.wrapping_add(worked);
        }
    }
}

/// Addition modulo 2^32.
fn sum<const N: usize>(terms: [u32; N]) -> u32 {
    terms.into_iter().fold(0, u32::wrapping_add)
}
