//! The auditor's public keys (SPEC.md, "Keys").

use std::collections::HashMap;
use std::path::Path;

use crate::crypto::p256::PublicKey;
use crate::crypto::{Digest, sha256};
use crate::input::{MAX_ENTRY, parse_file, read_file};
use crate::json::quoted;
use crate::verdict::Error;

pub struct Keys {
    /// Of the key file.
    pub digest: Digest,
    trusted: Trusted,
}

enum Trusted {
    /// PEM blocks: any of them may have signed.
    Any(Vec<PublicKey>),
    /// Trust anchors: only the key that the attestation names may have.
    ByKeyId(HashMap<String, Vec<PublicKey>>),
}

impl Keys {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: String| Error::unreadable(path.display(), cause);
        let bytes = read_file(path, MAX_ENTRY)?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| refuse("a key file must be PEM or JSON text in UTF-8".into()))?;
        let text = text.trim_start_matches('\u{feff}');
        let trusted = if text.trim_start().starts_with('{') {
            let mut anchors = HashMap::new();
            for (key_id, pem) in parse_file(path, &bytes)?.root().members() {
                let keys = PublicKey::all_from_pem(pem.as_str().unwrap_or(""));
                let keys =
                    keys.map_err(|error| refuse(format!("key {}: {error}", quoted(key_id))))?;
                anchors.insert(key_id.into(), keys);
            }
            if anchors.is_empty() {
                return Err(refuse("the file holds no key".into()));
            }
            Trusted::ByKeyId(anchors)
        } else {
            Trusted::Any(PublicKey::all_from_pem(text).map_err(|error| refuse(error.to_string()))?)
        };
        Ok(Self { digest: sha256(&bytes), trusted })
    }

    /// The keys that may have made a signature that names `key_id`.
    pub fn candidates(&self, key_id: &str) -> &[PublicKey] {
        match &self.trusted {
            Trusted::Any(keys) => keys,
            Trusted::ByKeyId(anchors) => anchors.get(key_id).map_or(&[], Vec::as_slice),
        }
    }
}
