//! One signed document: what was signed, when, and with which version of its key.

use std::sync::Arc;

use super::source::FileLine;
use super::terms::{SharedTexts, SigningKey, at, text, time};
use crate::crypto::{Digest, decode_base64url, sha256};
use crate::json::{self, Json, Kind, Value};
use crate::time::Time;

pub struct SignedDocument {
    pub key: SigningKey,
    pub place: FileLine,
    pub subject: Option<Arc<str>>,
    /// Of its signed bytes. A document of no kind has none.
    pub digest: Option<Digest>,
    pub time: Option<Time>,
    /// Set only if the document names a version of a Cloud KMS key.
    pub key_version: Option<Arc<str>>,
}

/// What one row of the table of kinds in SPEC.md takes from a document.
struct SignedParts {
    signed_bytes: Option<String>,
    time: Option<Time>,
    key_version: String,
    subject: Option<String>,
}

impl SignedDocument {
    /// `None` if it is left out as unsigned.
    pub fn read(
        key: SigningKey,
        value: Value,
        place: FileLine,
        texts: &mut SharedTexts,
    ) -> Option<Self> {
        let row = match key {
            SigningKey::Evidence if is_unsigned_attestation(value) => return None,
            SigningKey::Evidence => attestation(value),
            SigningKey::Seal => ["routing_seal", "seal"]
                .iter()
                .find_map(|name| token(text(value.get(name))))
                .unwrap_or_else(|| envelope(value)),
            SigningKey::Snapshot if text(value.get("signature")).is_empty() => return None,
            SigningKey::Snapshot => fence(value).unwrap_or_else(|| snapshot(value)),
        };
        let is_of_cloud_kms = row.key_version.contains("/cryptoKeyVersions/");
        Some(Self {
            key,
            place,
            subject: row.subject.map(Arc::from),
            digest: row.signed_bytes.map(|bytes| sha256(bytes.as_bytes())),
            time: row.time,
            key_version: is_of_cloud_kms.then(|| texts.share(&row.key_version)),
        })
    }
}

fn is_unsigned_attestation(value: Value) -> bool {
    value.get("signature").and_then(Value::as_object).is_none()
        || text(value.get("signature_status")) == "UNSIGNED"
        || value.get("evidentiary").and_then(Value::as_bool) == Some(false)
}

fn attestation(value: Value) -> SignedParts {
    let is_known =
        matches!(text(value.get("schema")), "cage-evidence-batch/1" | "cage-evidence-batch/2");
    let signed_bytes = is_known.then(|| {
        let mut bytes = String::with_capacity(1024);
        value.write_canonical_without(Some("signature"), &mut bytes);
        bytes
    });
    SignedParts {
        signed_bytes,
        time: time(value.get("created_at_utc")),
        key_version: text(at(value, &["signature", "key_id"])).into(),
        subject: label(value.get("data_key")),
    }
}

/// A compact JWS.
fn token(token: &str) -> Option<SignedParts> {
    let (signed, signature) = token.trim().rsplit_once('.')?;
    let (header, claims) = signed.split_once('.')?;
    let parse = |segment: &str| {
        json::Document::from_file(&decode_base64url(segment.trim_end_matches('='))?).ok()
    };
    let (header, claims) = (parse(header)?, parse(claims)?);
    let (header, claims) = (header.root(), claims.root().as_object()?);
    (!signature.is_empty() && header.get("alg").is_some()).then(|| SignedParts {
        signed_bytes: Some(signed.into()),
        time: time(claims.get("iat")),
        key_version: text(header.get("kid")).into(),
        subject: label(claims.get("nonce")),
    })
}

fn envelope(value: Value) -> SignedParts {
    let is_signed = value.get("signature").is_some_and(|signature| !signature.is_empty());
    let payload = value.get("payload").and_then(Value::as_object);
    let id = |name| label(payload?.get(name));
    SignedParts {
        signed_bytes: payload.filter(|_| is_signed).map(Value::canonical),
        time: time(value.get("signed_at")),
        key_version: text(value.get("kid")).into(),
        subject: id("decision_id").or_else(|| id("evidence_id")),
    }
}

fn fence(value: Value) -> Option<SignedParts> {
    const UNSIGNED: [&str; 3] = ["signature", "kms_key_id", "signing_algorithm"];
    let signed = value.members().filter(|(name, _)| !UNSIGNED.contains(name));
    (text(value.get("type")) == "RECONCILIATION_DISCREPANCY_FENCE").then(|| SignedParts {
        signed_bytes: Some(
            Json::object(signed.map(|(name, value)| (name, value.into()))).canonical(),
        ),
        time: time(value.get("signed_at")),
        key_version: text(value.get("kms_key_id")).into(),
        subject: label(value.get("fence_id")),
    })
}

fn snapshot(value: Value) -> SignedParts {
    let name = label(value.get("invariant_id")).or_else(|| label(value.get("source")));
    let sequence = label(value.get("sequence"));
    SignedParts {
        signed_bytes: signed_part_of_snapshot(value).map(|part| part.canonical()),
        time: time(value.get("verified_at")),
        key_version: text(value.get("kms_key_id")).into(),
        subject: name.zip(sequence).map(|(name, sequence)| format!("{name}:{sequence}")),
    }
}

fn signed_part_of_snapshot(value: Value) -> Option<Json> {
    let scalar = value.get("state_scalar")?;
    let spelt = text(Some(scalar)).trim().parse().ok().filter(|number: &f64| number.is_finite());
    Some(Json::object([
        ("source", value.get("source")?.into()),
        ("state_scalar", spelt.map_or_else(|| scalar.into(), Json::Number)),
        ("verified_at", value.get("verified_at")?.into()),
        ("sequence", value.get("sequence")?.into()),
        ("settled_through", value.get("settled_through").into()),
    ]))
}

/// A string that is not empty, or a number, as a subject shows it.
fn label(value: Option<Value>) -> Option<String> {
    match value?.kind() {
        Kind::Number => value.map(Value::canonical),
        _ => Some(text(value)).filter(|text| !text.is_empty()).map(String::from),
    }
}
