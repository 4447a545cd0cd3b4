//! Verification of RS256 signatures: RSASSA-PKCS1-v1_5 with SHA-256 (RFC 8017, 8.2.2).

use super::digest::Digest;
use super::modular::{Modulus, from_be_bytes};

const MIN_MODULUS_BITS: usize = 2048;
const MAX_MODULUS_BITS: usize = 16384;

/// The DER that precedes a SHA-256 value, NULL parameter included (RFC 8017, 9.2, note 1).
const DIGEST_INFO: &[u8] =
    b"\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20";

/// An RSA public key that is strong enough to trust and small enough to bound the work.
pub struct RsaKey {
    /// Most significant byte first, and that byte is not zero.
    modulus: Vec<u8>,
    exponent: u64,
}

impl RsaKey {
    /// Takes two big-endian numbers, which may have leading zeros. An error says what is unfit.
    pub fn new(modulus: &[u8], exponent: &[u8]) -> Result<Self, &'static str> {
        let modulus = significant(modulus);
        let bits =
            modulus.first().map_or(0, |top| 8 * modulus.len() - top.leading_zeros() as usize);
        if bits < MIN_MODULUS_BITS {
            return Err("its modulus has fewer than 2048 bits");
        }
        if bits > MAX_MODULUS_BITS {
            return Err("its modulus has more than 16384 bits");
        }
        if modulus[modulus.len() - 1] & 1 == 0 {
            return Err("its modulus is even");
        }
        match from_be_bytes(significant(exponent)) {
            None => Err("its exponent has more than 64 bits"),
            Some([exponent]) if exponent < 3 || exponent & 1 == 0 => {
                Err("its exponent is not an odd number of at least 3")
            }
            Some([exponent]) => Ok(Self { modulus: modulus.to_vec(), exponent }),
        }
    }

    /// Whether this key's holder made `signature` over the message that has this digest.
    pub fn verifies(&self, digest: &Digest, signature: &[u8]) -> bool {
        // The one valid block is built and compared whole: the signer's is never parsed.
        let block = encode(digest, self.modulus.len());
        let opens_to_block = match self.modulus.len() {
            length if length != signature.len() => return false,
            ..=512 => self.opens_to::<64>(signature, &block),
            _ => self.opens_to::<{ MAX_MODULUS_BITS / 64 }>(signature, &block),
        };
        opens_to_block == Some(true)
    }

    /// RSAVP1 (RFC 8017, 5.2.2) in `N` limbs. `None` if the signature is not below the modulus.
    fn opens_to<const N: usize>(&self, signature: &[u8], block: &[u8]) -> Option<bool> {
        let modulus = Modulus::<N>::new(from_be_bytes(&self.modulus)?);
        let signature = modulus.residue(from_be_bytes(signature)?)?;
        Some(modulus.number(modulus.pow(signature, &[self.exponent])) == from_be_bytes(block)?)
    }
}

/// EMSA-PKCS1-v1_5 (RFC 8017, 9.2), for a modulus of `length` bytes.
pub(super) fn encode(digest: &Digest, length: usize) -> Vec<u8> {
    let padding = vec![0xff; length - 3 - DIGEST_INFO.len() - digest.0.len()];
    [&[0x00, 0x01], &padding[..], &[0x00], DIGEST_INFO, &digest.0].concat()
}

fn significant(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|&&byte| byte == 0).count()..]
}
