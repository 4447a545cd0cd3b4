//! One issuer's JSON Web Key Set (RFC 7517), as the relying party downloaded it.

use std::collections::BTreeMap;

use super::shape::elements;
use super::shape::require;
use crate::crypto::{Digest, decode_base64url, rsa};
use crate::json::{Value, quoted};
use crate::member::{Member, Misfit, let_members, members};

/// The most bytes in a key set's file.
pub const MAX_KEY_SET: usize = 1 << 20;

/// Each usable key by its `kid`, or why it is malformed.
pub struct KeySet {
    keys: BTreeMap<String, Result<KeyNumbers, String>>,
    /// Of the file that the keys were read from.
    pub digest: Digest,
}

struct KeyNumbers {
    modulus: Vec<u8>,
    exponent: Vec<u8>,
}

impl KeySet {
    pub fn read(document: Value, digest: Digest) -> Result<Self, String> {
        let_members!(document => keys);
        let mut usable = BTreeMap::new();
        elements(keys, |entry| {
            let Some(entry) = entry.value else { return Ok(()) };
            let Some(kid) = usable_kid(entry) else { return Ok(()) };
            let earlier = usable.insert(kid.into(), key_numbers(entry));
            require(earlier.is_none(), || format!("an earlier key has the kid {}", quoted(kid)))
        })?;
        Ok(Self { keys: usable, digest })
    }

    /// Only the chosen key must be fit: one beside it vouches for nothing (RFC 7517, section 5).
    pub(super) fn key(&self, kid: &str) -> Result<rsa::RsaKey, String> {
        let Some(numbers) = self.keys.get(kid) else {
            return Err(format!("the key set has no RS256 signing key {}", quoted(kid)));
        };
        let refuse = |cause: String| format!("the key {} is refused: {cause}", quoted(kid));
        let KeyNumbers { modulus, exponent } =
            numbers.as_ref().map_err(|cause| refuse(cause.clone()))?;
        rsa::RsaKey::new(modulus, exponent).map_err(|fault| refuse(fault.to_string()))
    }
}

fn key_numbers(entry: Value) -> Result<KeyNumbers, String> {
    let_members!(entry => n, e);
    Ok(KeyNumbers { modulus: number(n)?, exponent: number(e)? })
}

/// The name of an entry that is a key for RS256 signatures.
fn usable_kid(entry: Value<'_>) -> Option<&str> {
    let [kty, kid, alg, purpose] = members(entry, ["kty", "kid", "alg", "use"]);
    kty.exactly("RSA").ok()?;
    alg.if_present(|alg| alg.exactly("RS256")).ok()?;
    purpose.if_present(|purpose| purpose.exactly("sig")).ok()?;
    kid.text().ok()
}

fn number(member: Member) -> Result<Vec<u8>, Misfit> {
    member.must_be("a number in base64url with no padding", |value| {
        decode_base64url(value.as_str()?).filter(|bytes| !bytes.is_empty())
    })
}
