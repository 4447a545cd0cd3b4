//! A signer, so that tests can make their own signed evidence. It keeps no secret.

use super::curve::{Affine, to_affine};
use super::ecdsa::{ORDER, PublicKey};
use super::field::U256;
use super::multiply::bit_by_bit;
use crate::crypto::modular::{Residue, from_be_bytes};
use crate::crypto::pem::KEY_PREFIX;
use crate::crypto::testing::{be_bytes, hex, pem};
use crate::crypto::{Digest, sha256};

pub struct SigningKey(pub(super) Residue<4>);

impl SigningKey {
    pub fn from_seed(seed: u64) -> Self {
        Self(scalar(&sha256(&seed.to_be_bytes())))
    }

    /// The public key, as one PEM block.
    pub fn pem(&self) -> String {
        let [x, y] = times_generator(self.0).map(be_bytes);
        pem("PUBLIC KEY", &[KEY_PREFIX, &x, &y].concat())
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey::all_from_pem(&self.pem()).unwrap().remove(0)
    }

    /// The 64 bytes of r and s. The same key and digest always give the same ones.
    pub fn sign_raw(&self, digest: &Digest) -> Vec<u8> {
        let k = scalar(&sha256(&[&be_bytes(ORDER.number(self.0))[..], &digest.0].concat()));
        let r = ORDER.reduce(times_generator(k)[0]);
        let s = ORDER.mul(ORDER.invert(k), ORDER.add(scalar(digest), ORDER.mul(r, self.0)));
        [r, s].map(|number| be_bytes(ORDER.number(number))).concat()
    }

    pub fn sign_der(&self, digest: &Digest) -> Vec<u8> {
        der(&self.sign_raw(digest))
    }

    /// The DER signature in hex, as an attestation holds it.
    pub fn sign_hex(&self, digest: &Digest) -> String {
        hex(&self.sign_der(digest))
    }
}

/// The DER form of a raw signature.
pub(super) fn der(raw: &[u8]) -> Vec<u8> {
    let element = |tag, content: &[u8]| [&[tag, content.len() as u8], content].concat();
    let integers = raw.chunks(32).flat_map(|number| {
        let mut content = [&[0], number].concat();
        while matches!(content[..], [0, 0..0x80, ..]) {
            content.remove(0);
        }
        element(0x02, &content)
    });
    element(0x30, &Vec::from_iter(integers))
}

pub(super) fn scalar(digest: &Digest) -> Residue<4> {
    ORDER.reduce(from_be_bytes(&digest.0).unwrap())
}

pub(super) fn times_generator(scalar: Residue<4>) -> [U256; 2] {
    let point = bit_by_bit(&ORDER.number(scalar), &[0; 4], &Affine::generator());
    to_affine(&[point])[0].coordinates()
}
