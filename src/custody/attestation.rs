//! A batch's attestation, and the rule `custody_signature`.

use super::keys::Keys;
use crate::crypto::p256::Signature;
use crate::crypto::{decode_hex, sha256};
use crate::json::{Value, quoted};
use crate::state::Id;
use crate::terms::{Member, let_members, require};

/// What a readable attestation claims, signed or not.
pub struct Attestation {
    pub stream_key: Id,
    pub chain_id: Id,
    pub first_sequence: u64,
    pub last_sequence: u64,
    pub entries_count: u64,
    pub first_stream_id: Id,
    pub last_stream_id: Id,
    pub first_prev_hash: Id,
    pub last_record_hash: Id,
    pub content_sha256: Id,
    pub data_key: String,
    pub declares_gap: bool,
    pub deployment_posture: Option<Id>,
}

impl Attestation {
    pub fn read(attestation: Value) -> Result<Self, String> {
        let_members!(attestation =>
            schema, stream_key, chain_id, first_sequence, last_sequence, entries_count,
            first_stream_id, last_stream_id, first_prev_hash, last_record_hash, content_sha256,
            data_key, gap, deployment_posture
        );
        let id = |member: Member| member.string().map(Id::new);
        let whole = |member: Member| member.must_be("a whole number of 0 or more", Value::as_whole);
        schema.string()?;
        Ok(Self {
            stream_key: id(stream_key)?,
            chain_id: id(chain_id)?,
            first_sequence: whole(first_sequence)?,
            last_sequence: whole(last_sequence)?,
            entries_count: whole(entries_count)?,
            first_stream_id: id(first_stream_id)?,
            last_stream_id: id(last_stream_id)?,
            first_prev_hash: id(first_prev_hash)?,
            last_record_hash: id(last_record_hash)?,
            content_sha256: id(content_sha256)?,
            data_key: data_key.string()?.into(),
            declares_gap: gap.must_be("an object with a boolean \"detected\"", |gap| {
                gap.get("detected")?.as_bool()
            })?,
            deployment_posture: deployment_posture.as_id(),
        })
    }
}

/// SPEC.md, `custody_signature`, for a readable attestation. `likely_key` only decides which key
/// is tried first: batches that follow each other mostly share theirs.
pub fn custody_signature(
    attestation: Value,
    keys: &Keys,
    likely_key: &mut usize,
) -> Result<(), String> {
    let_members!(attestation =>
        schema, deployment_posture, signature_status, evidentiary, signature
    );
    let (first, second) = ("cage-evidence-batch/1", "cage-evidence-batch/2");
    if schema.one_of(&[first, second], |name| name)? == second {
        deployment_posture.one_of(&["production", "staging"], |name| name)?;
    } else {
        require(deployment_posture.value.is_none(), || {
            format!("{first} has no deployment_posture")
        })?;
    }
    signature_status.exactly("SIGNED")?;
    evidentiary.must_be("true", |value| value.as_bool().filter(|&flag| flag))?;

    let_members!(signature.must_be("an object", Value::as_object)? => algorithm, key_id, value);
    let (algorithm, key_id, bytes) = (algorithm.text()?, key_id.text()?, decode_hex(value.text()?));
    let is_for_development =
        matches!(algorithm, "SOFTWARE_ED25519" | "HS256") || algorithm.starts_with("HMAC_");
    require(!is_for_development, || format!("{} is a development signer", quoted(algorithm)))?;
    let decode =
        if algorithm == "AZURE_KEYVAULT_HSM" { Signature::from_raw } else { Signature::from_der };
    let signature = bytes.and_then(|bytes| decode(&bytes));
    let signature = signature.ok_or("the signature's value is not a P-256 signature in hex")?;

    let mut signed = String::with_capacity(1024);
    attestation.write_canonical_without(Some("signature"), &mut signed);
    let digest = sha256(signed.as_bytes());
    let keys = keys.candidates(key_id);
    require(!keys.is_empty(), || format!("the key file has no key {key_id:.200}"))?;
    let mut in_turn = (0..keys.len()).map(|turn| (*likely_key + turn) % keys.len());
    *likely_key =
        in_turn.find(|&key| keys[key].verifies(&digest, &signature)).ok_or_else(|| {
            format!(
                "no given key verifies it: it was altered, or signed by another key ({key_id:.200})"
            )
        })?;
    Ok(())
}
