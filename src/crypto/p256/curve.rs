//! The curve P-256, y² = x³ - 3x + b over the integers modulo p (NIST SP 800-186, 3.2.1.3).

use super::field::{Element, FIELD, U256};
use crate::crypto::modular::from_be_bytes;

// Least significant limb first.
const B: U256 = [0x3bce3c3e27d2604b, 0x651d06b0cc53b0f6, 0xb3ebbd55769886bc, 0x5ac635d8aa3a93e7];
const GX: U256 = [0xf4a13945d898c296, 0x77037d812deb33a0, 0xf8bce6e563a440f2, 0x6b17d1f2e12c4247];
const GY: U256 = [0xcbb6406837bf51f5, 0x2bce33576b315ece, 0x8ee7eb4a7c0f9e16, 0x4fe342e2fe1a7f9b];
/// The number of points. It is prime, so every point but infinity has this order.
pub const N: U256 = [0xf3b9cac2fc632551, 0xbce6faada7179e84, u64::MAX, 0xffffffff00000000];

/// One inversion costs about what this many affine additions save.
const PAIRS_WORTH_AN_INVERSION: usize = 64;

/// A point on the curve, other than infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affine {
    x: Element,
    y: Element,
}

impl Affine {
    pub fn generator() -> Self {
        Self { x: Element(FIELD.reduce(GX)), y: Element(FIELD.reduce(GY)) }
    }

    /// Reads x and then y. `None` unless both are below p and satisfy the curve's equation.
    pub fn from_bytes(bytes: &[u8; 64]) -> Option<Self> {
        let coordinate = |bytes| FIELD.residue(from_be_bytes(bytes)?).map(Element);
        let (x, y) = (coordinate(&bytes[..32])?, coordinate(&bytes[32..])?);
        (y * y == x * x * x - (x + x + x) + Element(FIELD.reduce(B))).then_some(Self { x, y })
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { x: self.x, y: Element::ZERO - self.y }
    }

    /// The chord rule, given 1 / (`other.x` - `self.x`).
    #[inline(always)]
    fn add(self, other: Self, over_run: Element) -> Self {
        let slope = (other.y - self.y) * over_run;
        let x = slope * slope - self.x - other.x;
        Self { x, y: slope * (self.x - x) - self.y }
    }

    #[cfg(test)]
    pub fn coordinates(&self) -> [U256; 2] {
        [FIELD.number(self.x.0), FIELD.number(self.y.0)]
    }
}

/// The point (x / z², y / z³), or infinity if z is 0. Sums in this form need no division.
#[derive(Clone, Copy)]
pub struct Jacobian {
    x: Element,
    y: Element,
    z: Element,
}

impl Jacobian {
    pub const INFINITY: Self = Self { x: Element::ONE, y: Element::ONE, z: Element::ZERO };

    pub fn is_infinity(&self) -> bool {
        self.z.is_zero()
    }

    /// Whether this point is finite and its affine x is the number `x`.
    pub fn has_x(&self, x: U256) -> bool {
        !self.is_infinity()
            && FIELD.residue(x).is_some_and(|x| Element(x) * self.z * self.z == self.x)
    }

    /// The tangent rule. Infinity stays infinity, since the new z is a multiple of the old.
    pub fn double(&self) -> Self {
        let Self { x, y, z } = *self;
        let (zz, y2) = (z * z, y + y);
        let third = (x - zz) * (x + zz);
        let slope = third + third + third;
        let yy2 = y2 * y;
        let s = (x + x) * yy2;
        let x = slope * slope - (s + s);
        Self { x, y: slope * (s - x) - (yy2 + yy2) * yy2, z: y2 * z }
    }

    /// The chord rule, and the three cases in which there is no chord.
    pub fn add(&self, other: &Affine) -> Self {
        if self.is_infinity() {
            return Self { x: other.x, y: other.y, z: Element::ONE };
        }
        let Self { x, y, z } = *self;
        let zz = z * z;
        let run = other.x * zz - x;
        let rise = other.y * z * zz - y;
        if run.is_zero() {
            return if rise.is_zero() { self.double() } else { Self::INFINITY };
        }
        let run_squared = run * run;
        let z = z * run;
        let (run_cubed, v) = (run_squared * run, run_squared * x);
        let x = rise * rise - run_cubed - (v + v);
        Self { x, y: rise * (v - x) - y * run_cubed, z }
    }
}

/// The affine form of each point, none of which is infinity, for the price of one division.
pub fn to_affine(points: &[Jacobian]) -> Vec<Affine> {
    let over_z = Element::invert_all(&Vec::from_iter(points.iter().map(|point| point.z)));
    let affine = |(point, over_z): (&Jacobian, Element)| {
        let over_zz = over_z * over_z;
        Affine { x: point.x * over_zz, y: point.y * over_zz * over_z }
    };
    points.iter().zip(over_z).map(affine).collect()
}

/// The definition of a sum: one point after another.
pub fn sum(points: &[Affine]) -> Jacobian {
    points.iter().fold(Jacobian::INFINITY, |sum, point| sum.add(point))
}

/// [`sum`] of each list.
///
/// An affine addition takes half the products of a Jacobian one, and a division. So while there
/// are many points, neighbours are added in pairs, and all the pairs share one division.
pub fn sum_each(mut lists: Vec<Vec<Affine>>) -> Vec<Jacobian> {
    loop {
        let mut runs = Vec::with_capacity(lists.iter().map(|list| list.len() / 2).sum());
        for list in &lists {
            runs.extend(list.as_chunks().0.iter().map(|[first, second]| second.x - first.x));
        }
        // Two points with one x have no chord, and `sum` knows what to do with those.
        if runs.len() < PAIRS_WORTH_AN_INVERSION || runs.contains(&Element::ZERO) {
            return lists.iter().map(|list| sum(list)).collect();
        }
        let mut over_runs = Element::invert_all(&runs).into_iter();
        for list in &mut lists {
            let pairs = list.len() / 2;
            for (pair, over_run) in (0..pairs).zip(&mut over_runs) {
                list[pair] = list[2 * pair].add(list[2 * pair + 1], over_run);
            }
            // A point with no neighbour stays.
            list.drain(pairs..2 * pairs);
        }
    }
}
