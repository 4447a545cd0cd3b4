//! One issuer's JSON Web Key Set (RFC 7517), as the relying party downloaded it.

use std::collections::BTreeMap;

use super::elements;
use crate::crypto::{decode_base64url, rsa};
use crate::json::{Value, quoted};
use crate::terms::{Member, let_members, members, require};

/// The most bytes in a key set's file.
pub const MAX_KEY_SET: usize = 1 << 20;

/// The modulus and exponent of each usable key, by `kid`.
pub struct KeySet(BTreeMap<String, [Vec<u8>; 2]>);

impl KeySet {
    pub fn read(document: Value) -> Result<Self, String> {
        let_members!(document => keys);
        let mut usable = BTreeMap::new();
        elements(keys, |entry| {
            let Some(entry) = entry.value else { return Ok(()) };
            let Some(kid) = usable_kid(entry) else { return Ok(()) };
            let_members!(entry => n, e);
            let earlier = usable.insert(kid.into(), [number(n)?, number(e)?]);
            require(earlier.is_none(), || format!("an earlier key has the kid {}", quoted(kid)))
        })?;
        Ok(Self(usable))
    }

    /// Only the chosen key must be fit: a weak key beside it vouches for nothing.
    pub(super) fn key(&self, kid: &str) -> Result<rsa::PublicKey, String> {
        let Some([modulus, exponent]) = self.0.get(kid) else {
            return Err(format!("the key set has no RS256 signing key {}", quoted(kid)));
        };
        rsa::PublicKey::new(modulus, exponent)
            .map_err(|fault| format!("the key {} is refused: {fault}", quoted(kid)))
    }
}

/// The name of an entry that is a key for RS256 signatures.
fn usable_kid(entry: Value<'_>) -> Option<&str> {
    let [kty, kid, alg, purpose] = members(entry, ["kty", "kid", "alg", "use"]);
    kty.exactly("RSA").ok()?;
    alg.if_present(|alg| alg.exactly("RS256")).ok()?;
    purpose.if_present(|purpose| purpose.exactly("sig")).ok()?;
    kid.text().ok()
}

fn number(member: Member) -> Result<Vec<u8>, String> {
    member.must_be("a number in base64url with no padding", |value| {
        decode_base64url(value.as_str()?).filter(|bytes| !bytes.is_empty())
    })
}
