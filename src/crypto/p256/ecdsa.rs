//! Keys, signatures, and whether one made the other.

use super::curve::{Affine, Jacobian, N};
use super::multiply::{Base, combine_each};
use crate::crypto::digest::Digest;
use crate::crypto::modular::{self, Modulus, Residue, from_be_bytes, invert_all};

pub(super) const ORDER: Modulus<4> = Modulus::new(N);

/// More signatures than this gain nothing by sharing, and their points would outgrow the cache.
const MOST_AT_ONCE: usize = 64;

/// A point on the curve that verifies signatures. Share it: it gets faster with use.
pub struct PublicKey(Base);

impl PublicKey {
    /// Reads one or more PEM `PUBLIC KEY` blocks. Any other block refuses the whole text.
    #[cfg(test)]
    pub fn all_from_pem(text: &str) -> Result<Vec<Self>, crate::crypto::pem::KeyError> {
        crate::crypto::pem::public_keys(text, Self::from_coordinates)
    }

    /// The key at the 32 bytes of x and the 32 of y, if that point is on the curve.
    pub fn from_coordinates(bytes: &[u8; 64]) -> Option<Self> {
        Affine::from_bytes(bytes).map(|point| Self(Base::new(point)))
    }

    /// Whether this key's holder made `signature` over the message that has this digest.
    #[cfg(test)]
    pub fn verifies(&self, digest: &Digest, signature: &Signature) -> bool {
        verify_each(&[(self, digest, signature)])[0]
    }
}

/// A signature, the digest of its message, and the keys that may have made it.
#[derive(Clone, Copy)]
pub struct SignedDigest<'a> {
    pub digest: Digest,
    pub signature: Signature,
    pub keys: &'a [PublicKey],
    /// The place of the key to try first, such as the last good one. Any number will do.
    pub likely_key: usize,
}

/// For each item, the place of a key that verifies it, or `None` if none does.
///
/// Every item is judged by itself and exactly: nothing is drawn at random, and a bad one has no
/// effect on the others. They only share their divisions. Give 16 or more at a time, and each
/// costs under half of what it does alone.
pub fn find_signers(items: &[SignedDigest]) -> Vec<Option<usize>> {
    items.chunks(MOST_AT_ONCE).flat_map(find_some_signers).collect()
}

fn find_some_signers(items: &[SignedDigest]) -> Vec<Option<usize>> {
    let mut signers = vec![None; items.len()];
    for turn in 0.. {
        // Each item that is still open, with the next of its keys.
        let mut tries = Vec::new();
        for (item, signer) in items.iter().zip(&mut signers) {
            let count = item.keys.len();
            if signer.is_none() && turn < count {
                tries.push((item, (item.likely_key % count + turn) % count, signer));
            }
        }
        if tries.is_empty() {
            break;
        }
        let checks = tries.iter().map(|&(it, key, _)| (&it.keys[key], &it.digest, &it.signature));
        let verdicts = verify_each(&Vec::from_iter(checks));
        for ((_, key, signer), verifies) in tries.into_iter().zip(verdicts) {
            *signer = verifies.then_some(key);
        }
    }
    signers
}

/// FIPS 186-5, 6.4.2: a signature is valid if the x of (e / s) G + (r / s) Q is r modulo n.
fn verify_each(checks: &[(&PublicKey, &Digest, &Signature)]) -> Vec<bool> {
    let all_s = Vec::from_iter(checks.iter().map(|(_, _, signature)| signature.s));
    let over_s = invert_all(&all_s, ORDER.one(), |a, b| ORDER.mul(a, b), |a| ORDER.invert(a));
    let terms = checks.iter().zip(over_s).map(|(&(key, digest, signature), over_s)| {
        let e = from_be_bytes(&digest.0).expect("32 bytes fill four limbs");
        let [u, v] = [ORDER.reduce(e), signature.r].map(|x| ORDER.number(ORDER.mul(x, over_s)));
        (u, v, &key.0)
    });
    let points = combine_each(&Vec::from_iter(terms));
    checks.iter().zip(points).map(|((_, _, signature), point)| signature.is_x_of(&point)).collect()
}

/// The numbers r and s, both from 1 to n - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub(super) r: Residue<4>,
    pub(super) s: Residue<4>,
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

    /// A point's x is below p < 2 n, so to be r modulo n it can only be r or r + n.
    fn is_x_of(&self, point: &Jacobian) -> bool {
        let r = ORDER.number(self.r);
        let (r_plus_n, wrapped) = modular::add(r, &N);
        point.has_x(r) || (!wrapped && point.has_x(r_plus_n))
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
