//! A batch's attestation as a typed value (SPEC.md, "The members of an attestation").

use super::stream_id::StreamId;
use crate::crypto::p256::Signature;
use crate::crypto::{Digest, decode_hex, sha256};
use crate::id::Id;
use crate::json::Value;
use crate::member::{Member, Misfit, let_members};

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

/// The signature of an attestation that says all that a signed one must.
pub struct Signed {
    pub algorithm: Id,
    pub key_id: Id,
    /// Unless its value is not in the encoding of that algorithm.
    pub signature: Option<Signature>,
    /// Whether its value is in the encoding that other providers use.
    pub is_in_other_encoding: bool,
    /// Of the bytes that are signed.
    pub digest: Digest,
}

impl Attestation {
    pub fn read(attestation: Value) -> Result<Self, Misfit> {
        let_members!(attestation =>
            schema, stream_key, chain_id, first_sequence, last_sequence, entries_count,
            first_stream_id, last_stream_id, first_prev_hash, last_record_hash, content_sha256,
            data_key, gap, deployment_posture
        );
        let id = |member: Member| member.string().map(Id::new);
        let whole = |member: Member| member.must_be("a whole number of 0 or more", Value::as_whole);
        schema.string()?;
        Ok(Self {
            // Each chain of a stream repeats its key, in results and in checkpoints.
            stream_key: stream_key.must_be("a string of at most 1,024 bytes", |key| {
                key.as_str().filter(|key| key.len() <= 1024).map(Id::new)
            })?,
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

    /// The id that gives the batch its day, if it is one.
    pub fn first_id(&self) -> Option<StreamId> {
        StreamId::parse(&self.first_stream_id.text())
    }
}

impl Signed {
    /// Whether `algorithm` writes `r` and `s` as they are, and not in DER.
    pub fn is_raw(algorithm: &Id) -> bool {
        algorithm.is("AZURE_KEYVAULT_HSM")
    }

    pub fn read(attestation: Value) -> Result<Self, Misfit> {
        let_members!(attestation =>
            schema, deployment_posture, signature_status, evidentiary, signature
        );
        let (first, second) = ("cage-evidence-batch/1", "cage-evidence-batch/2");
        if schema.one_of(&[first, second], |name| name)? == second {
            deployment_posture.one_of(&["production", "staging"], |name| name)?;
        } else if let Some(posture) = deployment_posture.value {
            let wanted = "absent in cage-evidence-batch/1";
            return Err(Misfit::new(deployment_posture.name, wanted, posture.describe()));
        }
        signature_status.exactly("SIGNED")?;
        evidentiary.must_be("true", |value| value.as_bool().filter(|&flag| flag))?;

        let_members!(signature.must_be("an object", Value::as_object)? => algorithm, key_id, value);
        let (algorithm, key_id, value) = (algorithm.text()?, key_id.text()?, value.text()?);
        let (algorithm, bytes) = (Id::new(algorithm), decode_hex(value).unwrap_or_default());
        let mut decoders = [Signature::from_der, Signature::from_raw];
        if Self::is_raw(&algorithm) {
            decoders.reverse();
        }
        let [own, other] = decoders;
        let signature = own(&bytes);
        let mut signed = String::with_capacity(1024);
        attestation.write_canonical_without(Some("signature"), &mut signed);
        Ok(Self {
            algorithm,
            key_id: Id::new(key_id),
            signature,
            is_in_other_encoding: signature.is_none() && other(&bytes).is_some(),
            digest: sha256(signed.as_bytes()),
        })
    }
}
