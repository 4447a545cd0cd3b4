//! The compression function on the x86 SHA instructions. Its twin is `definition.rs`.
//!
//! `unsafe` does two things here: it calls the kernel once the processor is known to have the
//! instructions, and it loads 16 bytes through a reference to 16 bytes.

#![allow(unsafe_code)]

use super::constants::{Block, HashState, K};
use std::arch::x86_64::*;

/// Proof that this processor has the instructions: `detect` is the only way to get one.
pub struct Kernel(());

impl Kernel {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("sha") && is_x86_feature_detected!("sse4.1");
        present.then_some(Self(()))
    }

    pub fn compress(&self, state: &mut HashState, blocks: &[Block]) {
        // SAFETY: `self` exists, so the processor has the features that `compress` enables.
        unsafe { compress([state], [blocks]) }
    }

    pub fn compress_two(&self, states: [&mut HashState; 2], blocks: [&[Block]; 2]) {
        assert_eq!(blocks[0].len(), blocks[1].len());
        // SAFETY: as above.
        unsafe { compress(states, blocks) }
    }
}

/// Compresses `N` messages of equally many blocks in step, so that their rounds overlap.
#[target_feature(enable = "sha,sse4.1")]
fn compress<const N: usize>(states: [&mut HashState; N], messages: [&[Block]; N]) {
    // The instructions keep the working variables in these two groups, highest lane first.
    let mut groups = states.each_ref().map(|state| {
        let [a, b, c, d, e, f, g, h] = **state;
        (vector([f, e, b, a]), vector([h, g, d, c]))
    });

    for at in 0..messages[0].len() {
        let before = groups;
        // The next sixteen words of each message's schedule.
        let mut schedules = messages.map(|blocks| {
            let quarters = blocks[at].as_chunks().0;
            [0, 1, 2, 3].map(|i| big_endian_words(&quarters[i]))
        });
        for k in K.as_chunks().0 {
            for ((abef, cdgh), w) in groups.iter_mut().zip(&mut schedules) {
                let wk = _mm_add_epi32(w[0], vector(*k));
                *cdgh = _mm_sha256rnds2_epu32(*cdgh, *abef, wk);
                *abef = _mm_sha256rnds2_epu32(*abef, *cdgh, _mm_unpackhi_epi64(wk, wk));

                let seven_back = _mm_alignr_epi8::<4>(w[3], w[2]);
                let partial = _mm_add_epi32(_mm_sha256msg1_epu32(w[0], w[1]), seven_back);
                *w = [w[1], w[2], w[3], _mm_sha256msg2_epu32(partial, w[3])];
            }
        }
        for ((abef, cdgh), before) in groups.iter_mut().zip(before) {
            *abef = _mm_add_epi32(*abef, before.0);
            *cdgh = _mm_add_epi32(*cdgh, before.1);
        }
    }

    for (state, (abef, cdgh)) in states.into_iter().zip(groups) {
        let ([f, e, b, a], [h, g, d, c]) = (lanes(abef), lanes(cdgh));
        *state = [a, b, c, d, e, f, g, h];
    }
}

#[target_feature(enable = "sse4.1")]
fn big_endian_words(bytes: &[u8; 16]) -> __m128i {
    // SAFETY: the reference covers 16 readable bytes, and this load takes any alignment.
    let loaded = unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) };
    _mm_shuffle_epi8(loaded, _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12))
}

#[target_feature(enable = "sse4.1")]
fn vector(lanes: [u32; 4]) -> __m128i {
    let [first, second, third, fourth] = lanes.map(u32::cast_signed);
    _mm_setr_epi32(first, second, third, fourth)
}

#[target_feature(enable = "sse4.1")]
fn lanes(vector: __m128i) -> [u32; 4] {
    let (first, second) = (_mm_extract_epi32::<0>(vector), _mm_extract_epi32::<1>(vector));
    let (third, fourth) = (_mm_extract_epi32::<2>(vector), _mm_extract_epi32::<3>(vector));
    [first, second, third, fourth].map(i32::cast_unsigned)
}
