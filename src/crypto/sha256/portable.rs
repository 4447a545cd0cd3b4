//! The compression function for a processor with no SHA instructions. Its twin is `definition.rs`.
//!
//! Three things make it faster. Each word of the schedule is made just before its round, so that
//! the two overlap. Sixteen rounds are written out, so that no variable is moved. And most
//! rotations are nested, which spares copies: x >>> 7 ^ x >>> 18 is (x >>> 11 ^ x) >>> 7.

use super::constants::{Block, HashState, K};

/// `for $i in 0..16 $body`, written out, which the compiler will not do for a body this large.
macro_rules! for_sixteen {
    ($i:ident => $body:block) => {
        for_sixteen!($i => $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($i:ident => $body:block, $($value:literal)+) => {
        $({ let $i: usize = $value; $body })+
    };
}

pub fn compress(state: &mut HashState, blocks: &[Block]) {
    for block in blocks {
        // The latest sixteen words of the message schedule. Word t is at t % 16.
        let mut w: [u32; 16] = std::array::from_fn(|i| u32::from_be_bytes(block.as_chunks().0[i]));
        let mut working = *state;
        for_sixteen!(i => {
            working = round(working, K[i], w[i]);
        });
        for k in &K.as_chunks::<16>().0[1..] {
            for_sixteen!(i => {
                w[i] = scheduled(w[(i + 14) % 16], w[(i + 9) % 16], w[(i + 1) % 16], w[i]);
                working = round(working, k[i], w[i]);
            });
        }
        for (word, worked) in state.iter_mut().zip(working) {
            *word = word.wrapping_add(worked);
        }
    }
}

/// A word of the schedule, from those 2, 7, 15 and 16 places before it.
#[inline(always)]
fn scheduled(w2: u32, w7: u32, w15: u32, w16: u32) -> u32 {
    let sigma0 = (w15.rotate_right(11) ^ w15).rotate_right(7) ^ (w15 >> 3);
    let sigma1 = (w2.rotate_right(2) ^ w2).rotate_right(17) ^ (w2 >> 10);
    sigma0.wrapping_add(sigma1).wrapping_add(w7).wrapping_add(w16)
}

#[inline(always)]
fn round([a, b, c, d, e, f, g, h]: HashState, k: u32, w: u32) -> HashState {
    let sigma0 = ((a.rotate_right(9) ^ a).rotate_right(11) ^ a).rotate_right(2);
    // The next round waits for this one, and nesting would make it wait longer.
    let sigma1 = e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25);
    let choice = ((f ^ g) & e) ^ g;
    let majority = ((a ^ b) & (b ^ c)) ^ b;
    let t1 = h.wrapping_add(w.wrapping_add(k)).wrapping_add(choice).wrapping_add(sigma1);
    [t1.wrapping_add(majority).wrapping_add(sigma0), a, b, c, d.wrapping_add(t1), e, f, g]
}
