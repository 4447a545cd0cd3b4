//! The sum u G + v Q that ECDSA needs: bit by bit, or from tables once a key has earned one.

use super::curve::{Affine, Jacobian, sum_each, to_affine};
use super::field::U256;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

/// A table costs about as much time as it saves in this many uses.
pub const USES_BEFORE_TABLE: usize = 40;
/// A table takes most of a MiB, so only about this many keys hold one at a time.
const MAX_TABLES: usize = 64;

/// A scalar is written in base 2^DIGIT_BITS, with digits from 1 - [`HALF`] to [`HALF`].
const DIGIT_BITS: usize = 10;
const HALF: usize = 1 << (DIGIT_BITS - 1);
/// One bit more than a scalar has, for the carry out of a negative digit.
const DIGITS: usize = 257_usize.div_ceil(DIGIT_BITS);
const _: () = assert!(2 * DIGITS <= 64, "a word has a bit for each point of a sum");

/// The definition: double and add, from the highest bit down.
pub fn bit_by_bit(u: &U256, v: &U256, q: &Affine) -> Jacobian {
    let terms = [(u, &Affine::generator()), (v, q)];
    let mut sum = Jacobian::INFINITY;
    for bit in (0..256).rev() {
        sum = sum.double();
        for (scalar, point) in terms {
            if scalar[bit / 64] >> (bit % 64) & 1 == 1 {
                sum = sum.add(point);
            }
        }
    }
    sum
}

/// A point Q that may be multiplied many times. Its table changes the time, never the result.
pub struct Base {
    point: Affine,
    uses: AtomicUsize,
    table: OnceLock<Option<(Multiples, Permit)>>,
}

impl Base {
    pub fn new(point: Affine) -> Self {
        Self { point, uses: AtomicUsize::new(0), table: OnceLock::new() }
    }

    fn table(&self) -> Option<&Multiples> {
        if self.table.get().is_none() && self.uses.fetch_add(1, Relaxed) < USES_BEFORE_TABLE {
            return None;
        }
        let build = || Permit::take().map(|permit| (Multiples::new(self.point), permit));
        self.table.get_or_init(build).as_ref().map(|(table, _)| table)
    }
}

/// u G + v Q for each `(u, v, Q)`. The more there are, the less each costs.
pub fn combine_each(terms: &[(U256, U256, &Base)]) -> Vec<Jacobian> {
    static GENERATOR: LazyLock<Multiples> = LazyLock::new(|| Multiples::new(Affine::generator()));
    let tables: Vec<_> = terms.iter().map(|(_, _, q)| q.table()).collect();
    let lists = terms.iter().zip(&tables).map(|((u, v, _), table)| {
        let mut points = Vec::with_capacity(2 * DIGITS);
        if let Some(table) = table {
            GENERATOR.push_multiples(u, &mut points);
            table.push_multiples(v, &mut points);
        }
        points
    });
    let mut sums = sum_each(lists.collect());
    for ((sum, (u, v, q)), table) in sums.iter_mut().zip(terms).zip(tables) {
        if table.is_none() {
            *sum = bit_by_bit(u, v, &q.point);
        }
    }
    sums
}

/// The multiples of one point: `rows[i][d - 1]` is d 2^(i DIGIT_BITS) times it.
struct Multiples {
    rows: [Vec<Affine>; DIGITS],
}

impl Multiples {
    fn new(mut point: Affine) -> Self {
        let rows = std::array::from_fn(|_| {
            // None of these is infinity, because the order is a large prime.
            let mut sum = Jacobian::INFINITY;
            let mut multiples = Vec::with_capacity(HALF + 1);
            for _ in 0..HALF {
                sum = sum.add(&point);
                multiples.push(sum);
            }
            multiples.push(sum.double());
            let mut row = to_affine(&multiples);
            point = row.remove(HALF);
            row
        });
        Self { rows }
    }

    /// Adds to the list points whose sum is `scalar` times the point: one for each digit but 0.
    fn push_multiples(&self, scalar: &U256, points: &mut Vec<Affine>) {
        let (mut carry, mut negative) = (0, 0_u64);
        for (place, row) in self.rows.iter().enumerate() {
            let digit = bits_at(scalar, place * DIGIT_BITS) + carry;
            // A digit above HALF is written as digit - 2 HALF, and one more in the next place.
            carry = usize::from(digit > HALF);
            let size = digit.min(2 * HALF - digit);
            if size > 0 {
                negative |= (carry as u64) << points.len();
                points.push(row[size - 1]);
            }
        }
        // The tables outgrow the cache. With no work between the fetches, their waits overlap.
        while negative != 0 {
            let point = &mut points[negative.trailing_zeros() as usize];
            *point = point.negated();
            negative &= negative - 1;
        }
    }
}

/// The [`DIGIT_BITS`] bits of `scalar` from the bit `lowest` up.
fn bits_at(scalar: &U256, lowest: usize) -> usize {
    let limb = |place| u128::from(scalar.get(place).copied().unwrap_or(0));
    let two_limbs = limb(lowest / 64 + 1) << 64 | limb(lowest / 64);
    (two_limbs >> (lowest % 64)) as usize % (1 << DIGIT_BITS)
}

/// The right to hold a table. Permits are counted by the references to one shared value.
struct Permit {
    _counted: Arc<()>,
}

impl Permit {
    fn take() -> Option<Self> {
        static ISSUER: LazyLock<Arc<()>> = LazyLock::new(Arc::default);
        (Arc::strong_count(&ISSUER) <= MAX_TABLES).then(|| Self { _counted: Arc::clone(&ISSUER) })
    }
}
