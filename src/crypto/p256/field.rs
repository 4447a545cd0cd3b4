//! The integers modulo the prime p = 2^256 - 2^224 + 2^192 + 2^96 - 1 of P-256.
//!
//! [`FIELD`] defines the arithmetic. Only the product has a fast path, which uses the shape of p.

use crate::crypto::modular::{Limbs, Modulus, Residue, add, add_product, invert_all};
use std::ops::{Add, Mul, Sub};

pub type U256 = Limbs<4>;

/// Least significant limb first.
pub const P: U256 =
    [0xffffffffffffffff, 0x00000000ffffffff, 0x0000000000000000, 0xffffffff00000001];

pub const FIELD: Modulus<4> = Modulus::new(P);

/// An integer modulo p.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element(pub Residue<4>);

impl Element {
    pub const ZERO: Self = Self(Residue::ZERO);
    pub const ONE: Self = Self(FIELD.one());

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    /// 1/a for each a. If any is zero, then so is every result.
    pub fn invert_all(values: &[Self]) -> Vec<Self> {
        invert_all(values, Self::ONE, |a, b| a * b, |a| Self(FIELD.invert(a.0)))
    }
}

impl Add for Element {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(FIELD.add(self.0, other.0))
    }
}

impl Sub for Element {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(FIELD.sub(self.0, other.0))
    }
}

impl Mul for Element {
    type Output = Self;

    /// Equals `FIELD.mul`: the product over R = 2^256.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        // The whole product is `low` + `high` R.
        let (mut low, mut high) = ([0; 4], [0; 4]);
        for (low, limb) in low.iter_mut().zip(self.0.0) {
            let top = add_product(&mut high, &other.0.0, limb);
            (*low, high) = (high[0], [high[1], high[2], high[3], top]);
        }
        for _ in 0..4 {
            low = over_limb(low);
        }
        // Now `low` is at most p, and `high` is below p.
        let (sum, carry) = add(low, &high);
        Self(FIELD.reduce_once(sum, carry))
    }
}

/// (x + m p) / 2^64, where m is the lowest limb of x. That is x / 2^64 modulo p, and fits.
///
/// m p = m `P[3]` 2^192 + m 2^96 - m, and the last term clears the lowest limb.
#[inline(always)]
fn over_limb([m, x1, x2, x3]: U256) -> U256 {
    let top = u128::from(m) * u128::from(P[3]);
    add([x1, x2, x3, 0], &[m << 32, m >> 32, top as u64, (top >> 64) as u64]).0
}
