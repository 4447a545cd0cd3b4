//! The auditor's public keys (SPEC.md, "Keys").

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::crypto::p256::PublicKey;
use crate::crypto::pem::{self, KEY_PREFIX};
use crate::crypto::{Digest, decode_base64url, sha256};
use crate::id::Id;
use crate::input::{MAX_ENTRY, parse_file, read_file, text_of};
use crate::json::{Value, canonical_string, quoted};
use crate::verdict::Error;

pub struct Keys {
    /// Of the set of keys, whatever their order and their form.
    pub set_digest: Digest,
    /// Any of these may have signed.
    unnamed: Candidates,
    /// Of these, only the ones that the attestation names may have.
    by_key_id: BTreeMap<String, Candidates>,
}

/// Keys, and in the same order the SHA-256 of each one's DER form.
#[derive(Default)]
pub struct Candidates {
    pub keys: Vec<PublicKey>,
    pub fingerprints: Vec<Digest>,
}

/// The key that made a signature.
pub struct BatchSigner {
    pub fingerprint: Digest,
    /// What the attestation calls it, outside the signed bytes.
    pub key_id: Id,
}

/// A key, and the key id to which the file restricts it.
struct Listed {
    key_id: Option<String>,
    key: Decoded,
}

struct Decoded {
    /// The SHA-256 of the key's DER form.
    fingerprint: Digest,
    key: PublicKey,
}

impl Keys {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_bytes(&path.display().to_string(), &read_file(path, MAX_ENTRY)?)
    }

    /// The keys in `bytes`, which errors call `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let (mut unnamed, mut by_key_id) = (Candidates::default(), BTreeMap::new());
        let mut lines = BTreeSet::new();
        for Listed { key_id, key: Decoded { fingerprint, key } } in list(name, bytes)? {
            let mut line = fingerprint.to_string();
            if let Some(key_id) = &key_id {
                line.push(' ');
                canonical_string(key_id, &mut line);
            }
            if lines.insert(line + "\n") {
                let candidates = key_id.map_or(&mut unnamed, |id| by_key_id.entry(id).or_default());
                candidates.keys.push(key);
                candidates.fingerprints.push(fingerprint);
            }
        }
        if lines.is_empty() {
            return Err(Error::unreadable(name, "the file holds no key"));
        }
        let set_digest = sha256(String::from_iter(lines).as_bytes());
        Ok(Self { set_digest, unnamed, by_key_id })
    }

    /// The keys that may have made a signature that names `key_id`.
    pub fn candidates(&self, key_id: &str) -> &Candidates {
        self.by_key_id.get(key_id).unwrap_or(&self.unnamed)
    }
}

fn list(name: &str, bytes: &[u8]) -> Result<Vec<Listed>, Error> {
    let listed = if pem::is_der(bytes) {
        pem::der_key(bytes, decode).map(|key| unnamed(vec![key])).map_err(|flaw| flaw.to_string())
    } else {
        match text_of(name, bytes)? {
            text if is_json(text) => from_json(parse_file(Path::new(name), bytes)?.root()),
            text => from_text(text).map(unnamed),
        }
    };
    listed.map_err(|cause| Error::unreadable(name, cause))
}

/// JSON behind a comment or a code fence counts too. Read as PEM text, it would lose its key ids.
fn is_json(text: &str) -> bool {
    let has_line = |start| text.lines().any(|line| line.trim_start().starts_with(start));
    text.trim_start().starts_with('{') || has_line("{") && !has_line("-----BEGIN")
}

/// A cloud's reply, a JWK or a set of them, or else an object from key id to PEM text.
fn from_json(root: Value) -> Result<Vec<Listed>, String> {
    let text = |value: Value| from_text(value.as_str().unwrap_or(""));
    let beside = |name, other| root.get(name).filter(|_| root.get(other).is_some());
    let keys = if let Some(key) = beside("PublicKey", "KeyId").or(beside("pem", "algorithm")) {
        text(key)? // AWS KMS, or Google Cloud KMS.
    } else if let Some(key) = root.get("key").and_then(Value::as_object) {
        vec![from_jwk(key)?] // Azure Key Vault.
    } else if let Some(keys) = root.get("keys").and_then(Value::as_array) {
        keys.map(from_jwk).collect::<Result<_, _>>()?
    } else if root.get("kty").is_some() {
        vec![from_jwk(root)?]
    } else {
        let mut listed = Vec::new();
        for (key_id, pem) in root.members() {
            let keys = text(pem).map_err(|cause| format!("key {}: {cause}", quoted(key_id)))?;
            listed.extend(keys.into_iter().map(|key| Listed { key_id: Some(key_id.into()), key }));
        }
        return Ok(listed);
    };
    Ok(unnamed(keys))
}

/// PEM blocks, or the base64 of one key with nothing around it.
fn from_text(text: &str) -> Result<Vec<Decoded>, String> {
    match pem::bare_der(text) {
        Some(der) => Ok(vec![pem::der_key(&der, decode).map_err(|flaw| flaw.to_string())?]),
        None => pem::public_keys(text, decode).map_err(|error| error.to_string()),
    }
}

/// RFC 7518, 6.2.1.
fn from_jwk(jwk: Value) -> Result<Decoded, String> {
    let [curve, x, y, secret] = jwk.pick(["crv", "x", "y", "d"]);
    if secret.is_some_and(|secret| !secret.is_null()) {
        return Err("this JWK is a private key; give its public half (jq 'del(.d)' FILE)".into());
    }
    if !curve.is_some_and(|curve| curve.is("P-256")) {
        return Err("this JWK is not a P-256 key; only those are implemented".into());
    }
    // Azure's command writes the coordinates in plain base64.
    let coordinate = |value: Option<Value>| {
        let digits = value?.as_str()?.trim_end_matches('=').replace('+', "-").replace('/', "_");
        decode_base64url(&digits).filter(|bytes| bytes.len() == 32)
    };
    let (Some(x), Some(y)) = (coordinate(x), coordinate(y)) else {
        return Err("this JWK's x and y are not 32 bytes each in base64".into());
    };
    pem::der_key(&[KEY_PREFIX, &x, &y].concat(), decode).map_err(|flaw| flaw.to_string())
}

fn decode(point: &[u8; 64]) -> Option<Decoded> {
    let fingerprint = sha256(&[KEY_PREFIX, point].concat());
    Some(Decoded { fingerprint, key: PublicKey::from_coordinates(point)? })
}

fn unnamed(keys: Vec<Decoded>) -> Vec<Listed> {
    keys.into_iter().map(|key| Listed { key_id: None, key }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crypto::p256::testing::SigningKey;

    const BASE64: &str = "MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEkfjs92oYAxUC1DOqKpEMz/HdZm3rQf/CX4NB\
                          xhT3cVU/wHwOwFLaTNEbZG4AqmRnEo1AQhfU2RTE26C0dUPncg==";
    const JWK: &str = r#"{"kty":"EC","crv":"P-256","x":"kfjs92oYAxUC1DOqKpEMz_HdZm3rQf_CX4NBxhT3cVU",
                          "y":"P8B8DsBS2kzRG2RuAKpkZxKNQEIX1NkUxNugtHVD53I"}"#;

    fn keys(bytes: impl AsRef<[u8]>) -> Result<Keys, String> {
        Keys::from_bytes("k", bytes.as_ref()).map_err(|error| error.to_string())
    }

    fn set(bytes: impl AsRef<[u8]>) -> Digest {
        keys(bytes).unwrap().set_digest
    }

    #[test]
    fn every_form_of_a_key_is_the_same_set() {
        let der = pem::bare_der(BASE64).unwrap();
        let expected = sha256(format!("{}\n", sha256(&der)).as_bytes());
        let escaped = format!(r"-----BEGIN PUBLIC KEY-----\n{BASE64}\n-----END PUBLIC KEY-----\n");
        let azure = JWK.replace('_', "/").replace("cVU", "cVU=").replace('}', r#","d":null}"#);
        assert_eq!(set(der), expected);
        for form in [
            escaped.replace(r"\n", "\r\n"),
            format!("\u{feff}{BASE64}\n"),
            format!("\"{BASE64}\"\n"),
            format!(r#"{{"KeyId":"arn","PublicKey":"{BASE64}"}}"#),
            format!(r#"{{"pem":"{escaped}","algorithm":"EC_SIGN_P256_SHA256"}}"#),
            format!(r#"{{"attributes":{{}},"key":{azure}}}"#),
            format!(r#"{{"keys":[{JWK},{JWK}]}}"#),
            JWK.into(),
            escaped,
        ] {
            assert_eq!(set(&form), expected, "{form}");
        }
    }

    #[test]
    fn the_set_ignores_order_and_repeats_but_not_key_ids() {
        let [a, b] = [1, 2].map(|seed| SigningKey::from_seed(seed).pem());
        let (plain, shuffled) = (format!("{a}{b}"), format!("# new\n{b}{a}{b}"));
        assert_eq!(set(&plain), set(&shuffled));
        assert_eq!(keys(&shuffled).unwrap().candidates("any").keys.len(), 2);

        let named = format!(r#"{{"a":{a:?},"b":{b:?}}}"#);
        assert_eq!(set(&named), set(format!(r#"{{"b":{b:?},"a":{a:?}}}"#)));
        let swapped = format!(r#"{{"b":{a:?},"a":{b:?}}}"#);
        assert_eq!(BTreeSet::from([&a, &plain, &named, &swapped].map(set)).len(), 4);
        let named = keys(named).unwrap();
        assert_eq!([named.candidates("a").keys.len(), named.candidates("c").keys.len()], [1, 0]);
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (bytes, cause) in [
            (b"{}".into(), "holds no key"),
            (br#"{"keys":[]}"#.into(), "holds no key"),
            (br#"{"a":1}"#.into(), "key \"a\": line 1: no key"),
            (
                format!("// ours\n{{\"a\":{:?}}}", SigningKey::from_seed(1).pem()).into_bytes(),
                "no comments",
            ),
            (format!("```\n{JWK}\n```").into_bytes(), "code fence"),
            (b"\xff\xfe-\0-\0".into(), "UTF-16"),
            (pem::bare_der(BASE64).unwrap()[..90].into(), "a damaged key"),
            (JWK.replace('}', r#","d":"AA"}"#).into_bytes(), "a private key"),
            (JWK.replace("P-256", "P-384").into_bytes(), "not a P-256 key"),
            (JWK.replace("kfjs", "").into_bytes(), "not 32 bytes"),
            (JWK.replace("kfjs", "kfjt").into_bytes(), "not on the P-256 curve"),
        ] {
            let error = keys(bytes).err().unwrap();
            assert!(error.starts_with("k:") && error.contains(cause), "{error}");
        }
    }
}
