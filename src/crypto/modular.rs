//! Arithmetic modulo an odd number of at most `N` limbs, for both P-256 and RSA.
//!
//! It follows Montgomery: with R = 2^(64 N), the residue of x is held as x R mod m, so that a
//! product needs no division. Some functions are `const`, and loop with `while`, so that the
//! compiler derives the constants of P-256 from its published parameters.

/// A number in base 2^64, least significant limb first.
pub type Limbs<const N: usize> = [u64; N];

/// A number modulo some [`Modulus`], fully reduced: equal values have equal limbs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residue<const N: usize>(pub(super) Limbs<N>);

impl<const N: usize> Residue<N> {
    pub const ZERO: Self = Self([0; N]);

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.0.iter().all(|&limb| limb == 0)
    }
}

/// An odd number m above 1, with the constants that Montgomery's method needs.
pub struct Modulus<const N: usize> {
    limbs: Limbs<N>,
    /// -1/m mod 2^64.
    negated_inverse: u64,
    /// R mod m.
    one: Residue<N>,
    /// R² mod m.
    radix: Residue<N>,
}

impl<const N: usize> Modulus<N> {
    /// The caller has checked that `limbs` is odd and above 1.
    pub const fn new(limbs: Limbs<N>) -> Self {
        // Each of Newton's steps doubles the number of correct low bits.
        let mut inverse = 1u64;
        let mut correct_bits = 1;
        while correct_bits < 64 {
            inverse = inverse.wrapping_mul(2u64.wrapping_sub(limbs[0].wrapping_mul(inverse)));
            correct_bits *= 2;
        }
        let (negated_inverse, unit) = (inverse.wrapping_neg(), Residue(small(1)));
        let mut modulus = Self { limbs, negated_inverse, one: unit, radix: unit };
        modulus.one = modulus.times_radix(unit);
        modulus.radix = modulus.times_radix(modulus.one);
        modulus
    }

    pub const fn one(&self) -> Residue<N> {
        self.one
    }

    /// The residue of `number`, or `None` unless it is below the modulus.
    pub fn residue(&self, number: Limbs<N>) -> Option<Residue<N>> {
        let (_, below) = subtract(number, &self.limbs);
        below.then(|| self.reduce(number))
    }

    /// The residue of any number.
    pub fn reduce(&self, number: Limbs<N>) -> Residue<N> {
        self.mul(Residue(number), self.radix)
    }

    /// The number below the modulus that `residue` stands for.
    pub fn number(&self, residue: Residue<N>) -> Limbs<N> {
        self.mul(residue, Residue(small(1))).0
    }

    #[inline(always)]
    pub const fn add(&self, a: Residue<N>, b: Residue<N>) -> Residue<N> {
        let (sum, carry) = add(a.0, &b.0);
        self.reduce_once(sum, carry)
    }

    #[inline(always)]
    pub fn sub(&self, a: Residue<N>, b: Residue<N>) -> Residue<N> {
        let (difference, borrow) = subtract(a.0, &b.0);
        self.add_back(difference, borrow)
    }

    /// a b / R mod m (Handbook of Applied Cryptography, 14.36). `a` need not be below m.
    #[inline(always)]
    pub fn mul(&self, a: Residue<N>, b: Residue<N>) -> Residue<N> {
        let (mut sum, mut overflow) = ([0; N], 0);
        for limb in a.0 {
            let high = add_product(&mut sum, &b.0, limb);
            // Add the multiple of m that clears the lowest limb, then drop that limb.
            let multiple = sum[0].wrapping_mul(self.negated_inverse);
            let higher = add_product(&mut sum, &self.limbs, multiple);
            let top = u128::from(high) + u128::from(higher) + overflow;
            sum = std::array::from_fn(|i| if i + 1 < N { sum[i + 1] } else { top as u64 });
            overflow = top >> 64;
        }
        self.reduce_once(sum, overflow != 0)
    }

    /// `base` to the power of `exponent`, one hex digit of it at a time.
    #[inline(always)]
    pub fn pow(&self, base: Residue<N>, exponent: &[u64]) -> Residue<N> {
        let mut powers = [self.one; 16];
        for i in 1..16 {
            powers[i] = self.mul(powers[i - 1], base);
        }
        let mut result = self.one;
        for byte in exponent.iter().rev().flat_map(|limb| limb.to_be_bytes()) {
            for digit in [byte >> 4, byte & 15] {
                for _ in 0..4 {
                    result = self.mul(result, result);
                }
                result = self.mul(result, powers[usize::from(digit)]);
            }
        }
        result
    }

    /// 1/a, for a prime modulus and a ≠ 0: it is a^(m - 2), by Fermat's little theorem.
    #[inline(always)]
    pub fn invert(&self, a: Residue<N>) -> Residue<N> {
        self.pow(a, &subtract(self.limbs, &small(2)).0)
    }

    /// Brings `low` + `carry` R, which is below 2 m, below m.
    #[inline(always)]
    pub const fn reduce_once(&self, low: Limbs<N>, carry: bool) -> Residue<N> {
        let (difference, borrow) = subtract(low, &self.limbs);
        self.add_back(difference, borrow & !carry)
    }

    /// Adds m to a difference that went below zero. A branch would often be mispredicted.
    #[inline(always)]
    const fn add_back(&self, difference: Limbs<N>, below_zero: bool) -> Residue<N> {
        let (mut addend, mut i) = (self.limbs, 0);
        while i < N {
            addend[i] &= (below_zero as u64).wrapping_neg();
            i += 1;
        }
        Residue(add(difference, &addend).0)
    }

    const fn times_radix(&self, mut value: Residue<N>) -> Residue<N> {
        let mut doublings = 0;
        while doublings < 64 * N {
            value = self.add(value, value);
            doublings += 1;
        }
        value
    }
}

/// 1/a for each a of `values`, for the price of one `invert` and three products each.
/// If any a is zero, then so is every result.
#[inline(always)]
pub fn invert_all<T: Copy>(
    values: &[T],
    one: T,
    mul: impl Fn(T, T) -> T,
    invert: impl Fn(T) -> T,
) -> Vec<T> {
    // First, each place gets the product of the values before it.
    let (mut results, mut product) = (Vec::with_capacity(values.len()), one);
    for &value in values {
        results.push(product);
        product = mul(product, value);
    }
    // Going back, this is the inverse of the product up to and including the place.
    let mut inverse = invert(product);
    for (result, &value) in results.iter_mut().zip(values).rev() {
        (*result, inverse) = (mul(inverse, *result), mul(inverse, value));
    }
    results
}

/// The number that `bytes` spell, most significant first, or `None` if there are more than 8 `N`.
pub fn from_be_bytes<const N: usize>(bytes: &[u8]) -> Option<Limbs<N>> {
    let mut limbs = [0; N];
    for (i, chunk) in bytes.rchunks(8).enumerate() {
        *limbs.get_mut(i)? = chunk.iter().fold(0, |limb, &byte| limb << 8 | u64::from(byte));
    }
    Some(limbs)
}

/// a + b mod R, and whether it wrapped.
#[inline(always)]
pub const fn add<const N: usize>(mut a: Limbs<N>, b: &Limbs<N>) -> (Limbs<N>, bool) {
    let (mut i, mut carry) = (0, false);
    while i < N {
        let (sum, first) = a[i].overflowing_add(b[i]);
        let (sum, second) = sum.overflowing_add(carry as u64);
        (a[i], carry) = (sum, first | second);
        i += 1;
    }
    (a, carry)
}

/// a - b mod R, and whether it wrapped, which is whether a < b.
#[inline(always)]
const fn subtract<const N: usize>(mut a: Limbs<N>, b: &Limbs<N>) -> (Limbs<N>, bool) {
    let (mut i, mut borrow) = (0, false);
    while i < N {
        let (difference, first) = a[i].overflowing_sub(b[i]);
        let (difference, second) = difference.overflowing_sub(borrow as u64);
        (a[i], borrow) = (difference, first | second);
        i += 1;
    }
    (a, borrow)
}

/// Adds `a` times `factor` to `sum`, and returns the limb that does not fit.
#[inline(always)]
pub fn add_product<const N: usize>(sum: &mut Limbs<N>, a: &Limbs<N>, factor: u64) -> u64 {
    let mut carry = 0;
    for (sum, &a) in sum.iter_mut().zip(a) {
        let wide = u128::from(a) * u128::from(factor) + u128::from(*sum) + u128::from(carry);
        (*sum, carry) = (wide as u64, (wide >> 64) as u64);
    }
    carry
}

const fn small<const N: usize>(value: u64) -> Limbs<N> {
    let mut limbs = [0; N];
    limbs[0] = value;
    limbs
}
