//! Verification of ECDSA signatures on P-256 (FIPS 186-5, 6.4.2).

mod curve;
mod multiply;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use super::Digest;
use super::modular::{self, Modulus, Residue, from_be_bytes};
use curve::{Affine, N};
use multiply::Base;

const ORDER: Modulus<4> = Modulus::new(N);

/// A point on the curve that verifies signatures. Share it: it gets faster with use.
pub struct PublicKey(Base);

impl PublicKey {
    /// Reads one or more PEM `PUBLIC KEY` blocks. Any other block refuses the whole text.
    #[cfg(test)]
    pub fn all_from_pem(text: &str) -> Result<Vec<Self>, super::pem::KeyError> {
        super::pem::public_keys(text, Self::from_coordinates)
    }

    /// The key at the 32 bytes of x and the 32 of y, if that point is on the curve.
    pub fn from_coordinates(bytes: &[u8; 64]) -> Option<Self> {
        Affine::from_bytes(bytes).map(|point| Self(Base::new(point)))
    }

    /// Whether this key's holder made `signature` over the message that has this digest.
    pub fn verifies(&self, digest: &Digest, signature: &Signature) -> bool {
        let Some(e) = from_be_bytes(&digest.0) else { return false };
        let over_s = ORDER.invert(signature.s);
        let [u, v] = [ORDER.reduce(e), signature.r].map(|x| ORDER.number(ORDER.mul(x, over_s)));
        let point = self.0.combine(&u, &v);

        // The point's x must be r modulo n. It is below p < 2 n, so it can only be r or r + n.
        let r = ORDER.number(signature.r);
        let (r_plus_n, wrapped) = modular::add(r, &N);
        point.has_x(r) || (!wrapped && point.has_x(r_plus_n))
    }
}

/// The numbers r and s, both from 1 to n - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    r: Residue<4>,
    s: Residue<4>,
}

impl Signature {
    /// Reads `SEQUENCE { r INTEGER, s INTEGER }` in its one DER encoding, with nothing after it.
    pub fn from_der(bytes: &[u8]) -> Option<Self> {
        // A long-form length starts at 0x80, which is more than two numbers in range can fill.
        let [0x30, length @ ..0x80, content @ ..] = bytes else { return None };
        let (r, rest) = der_integer(content)?;
        let (s, rest) = der_integer(rest)?;
        if content.len() != usize::from(*length) || !rest.is_empty() {
            return None;
        }
        Self::new(r, s)
    }

    /// Reads 32 bytes of r and then 32 of s.
    pub fn from_raw(bytes: &[u8]) -> Option<Self> {
        let ([r, s], []) = bytes.as_chunks::<32>() else { return None };
        Self::new(r, s)
    }

    fn new(r: &[u8], s: &[u8]) -> Option<Self> {
        let in_range = |bytes| ORDER.residue(from_be_bytes(bytes)?).filter(|x| !x.is_zero());
        Some(Self { r: in_range(r)?, s: in_range(s)? })
    }
}

/// Splits a positive INTEGER off the front (X.690, 8.3): its magnitude, and what follows it.
fn der_integer(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let [0x02, length @ ..0x80, rest @ ..] = bytes else { return None };
    let (content, rest) = rest.split_at_checked(usize::from(*length))?;
    match content {
        [0x01..0x80, ..] => Some((content, rest)),
        // A leading zero is allowed only where the number would read as negative without it.
        [0x00, 0x80..=0xff, ..] => Some((&content[1..], rest)),
        _ => None,
    }
}
