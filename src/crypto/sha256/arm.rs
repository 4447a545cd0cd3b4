//! The compression function on the ARMv8 SHA-2 instructions. Its twin is `definition.rs`.
//!
//! `unsafe` does two things here: it calls the kernel once the processor is known to have the
//! instructions, and it moves four words through a reference to four words.

#![allow(unsafe_code)]

use super::constants::{Block, HashState, K};
use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;

/// Proof that this processor has the instructions: `detect` is the only way to get one.
pub struct Kernel(());

impl Kernel {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("sha2").then_some(Self(()))
    }

    pub fn compress(&self, state: &mut HashState, blocks: &[Block]) {
        // SAFETY: `self` exists, so the processor has the feature that `compress` enables.
        unsafe { compress(state, blocks) }
    }
}

#[target_feature(enable = "sha2")]
fn compress(state: &mut HashState, blocks: &[Block]) {
    let halves = state.as_chunks_mut().0;
    let (mut abcd, mut efgh) = (load(&halves[0]), load(&halves[1]));

    for block in blocks {
        let before = (abcd, efgh);
        // The next sixteen words of the message schedule.
        let quarters = block.as_chunks().0.as_chunks().0;
        let mut w = [0, 1, 2, 3].map(|i| load(&quarters[i].map(u32::from_be_bytes)));
        for k in K.as_chunks().0 {
            let wk = vaddq_u32(w[0], load(k));
            (abcd, efgh) = (vsha256hq_u32(abcd, efgh, wk), vsha256h2q_u32(efgh, abcd, wk));
            w = [w[1], w[2], w[3], vsha256su1q_u32(vsha256su0q_u32(w[0], w[1]), w[2], w[3])];
        }
        abcd = vaddq_u32(abcd, before.0);
        efgh = vaddq_u32(efgh, before.1);
    }

    store(&mut halves[0], abcd);
    store(&mut halves[1], efgh);
}

#[target_feature(enable = "neon")]
fn load(words: &[u32; 4]) -> uint32x4_t {
    // SAFETY: the reference covers four readable words.
    unsafe { vld1q_u32(words.as_ptr()) }
}

#[target_feature(enable = "neon")]
fn store(words: &mut [u32; 4], vector: uint32x4_t) {
    // SAFETY: the reference covers four writable words.
    unsafe { vst1q_u32(words.as_mut_ptr(), vector) }
}
