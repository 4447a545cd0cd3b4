//! One record by itself: `chain_schema`, `chain_hash` and `digest_format`.

use super::chain;
use crate::crypto::{Digest, Sha256};
use crate::finding::Breaches;
use crate::json::{Document, Kind, MAX_WHOLE, Value, canonical_number, canonical_string};
use crate::rule::Rule;
use crate::state::Id;
use crate::terms::{Member, let_members, require};

/// Room to work in, reused from record to record.
#[derive(Default)]
pub struct Scratch {
    payload: Document,
    narrowing: Document,
    /// The text of a payload that is given as an object.
    payload_text: String,
    /// `prev_hash` and the header.
    hashed: String,
}

/// The fields that tie a record into its chain, each if it is valid.
pub struct Link {
    pub chain_id: Option<Id>,
    pub sequence: Option<u64>,
    /// Any string.
    pub prev_hash: Option<Id>,
    pub record_hash: Option<Digest>,
}

/// The record's link, its `event_type`, and its payload unless the record is opaque.
pub fn read<'a>(
    record: Value<'a>,
    scratch: &'a mut Scratch,
    out: &mut Breaches,
) -> (Link, Option<&'a str>, Option<Value<'a>>) {
    let_members!(record =>
        schema, chain_id, sequence, event_type, control_id, trace_id, hash_algorithm,
        canonicalization, prev_hash, record_hash, payload_json, payload, classification_reason,
        narrowing_applied, pause_token, previous_chain_head_hash, previous_batch_attestation_digest
    );
    let link = Link {
        chain_id: out.check(Rule::ChainSchema, chain_id.text()).map(Id::new),
        sequence: out.check(Rule::ChainSchema, valid_sequence(sequence)),
        prev_hash: out.check(Rule::ChainSchema, prev_hash.string()).map(Id::new),
        record_hash: out.check(Rule::ChainSchema, record_hash.digest()),
    };
    out.check(Rule::ChainContinuity, chain::fits_its_sequence(&link));

    let Scratch { payload: parsed, narrowing, payload_text, hashed } = scratch;
    let (payload_json, payload) = (payload_json.unless_null(), payload.unless_null());
    let (source, copy) = match (payload_json.value, payload.value) {
        (None, Some(_)) => (payload, None),
        _ => (payload_json, payload.value),
    };
    let Some(payload) = out.check(Rule::ChainSchema, object(source, parsed)) else {
        return (link, event_type.as_str(), None);
    };
    let text = source.value.map_or("", |source| text_of(source, payload_text));

    hashed.clear();
    hashed.push_str(prev_hash.as_str().unwrap_or(""));
    // The remaining rows of `chain_schema`, in the header's order, writing it on the way.
    let mut header = || {
        let mut header = Header(hashed, '{');
        header.string(canonicalization, canonicalization.exactly("RFC8785")?);
        header.string(chain_id, chain_id.as_str().unwrap_or(""));
        header.optional(classification_reason)?;
        header.string(control_id, control_id.if_present(Member::string)?.unwrap_or(""));
        header.string(event_type, event_type.text()?);
        header.string(hash_algorithm, hash_algorithm.exactly("SHA-256")?);
        if narrowing_applied.unless_null().value.is_some() {
            object(narrowing_applied, narrowing)?.write_canonical(header.name(narrowing_applied));
        }
        header.optional(pause_token)?;
        header.optional(previous_batch_attestation_digest)?;
        header.optional(previous_chain_head_hash)?;
        header.string(schema, schema.exactly("cage-audit/3.0")?);
        canonical_number(link.sequence.unwrap_or(0) as f64, header.name(sequence));
        header.string(trace_id, trace_id.text()?);
        header.0.push('}');
        agreement(payload, text, event_type, copy)
    };
    out.check(Rule::ChainSchema, header());
    if !out.has(Rule::ChainSchema) && !out.has(Rule::ChainContinuity) {
        out.check(Rule::ChainHash, chain_hash(hashed, text, link.record_hash));
    }
    (link, event_type.as_str(), Some(payload))
}

fn valid_sequence(sequence: Member) -> Result<u64, String> {
    sequence.must_be("a plain whole number from 0 to 2^53 - 1", |value| match value.as_str() {
        Some("0") => Some(0),
        Some(digits) if digits.starts_with(['0', '+']) => None,
        Some(digits) => digits.parse().ok().filter(|&number| number <= MAX_WHOLE),
        None => value.as_whole(),
    })
}

/// An object, or a string that holds one.
fn object<'a>(member: Member<'a>, scratch: &'a mut Document) -> Result<Value<'a>, String> {
    member.value.and_then(Value::as_object).map_or_else(|| member.object_in_string(scratch), Ok)
}

/// The payload text: a string's content untouched, or else the RFC 8785 form.
fn text_of<'a>(payload: Value<'a>, scratch: &'a mut String) -> &'a str {
    payload.as_str().unwrap_or_else(|| {
        scratch.clear();
        payload.write_canonical(scratch);
        scratch
    })
}

/// What is outside the payload must not say otherwise than the payload.
fn agreement(
    payload: Value,
    text: &str,
    event_type: Member,
    copy: Option<Value>,
) -> Result<(), String> {
    if let Some(inner) = payload.get("type").filter(|inner| inner.as_str() != event_type.as_str()) {
        let outer = event_type.value.map(Value::describe).unwrap_or_default();
        return Err(format!(
            "event_type is {outer}, but the payload's type is {}",
            inner.describe()
        ));
    }
    require(copy.is_none_or(|copy| text_of(copy, &mut String::new()) == text), || {
        "payload differs from payload_json, which is the one that is hashed".into()
    })
}

/// An object being written in RFC 8785 form, and the mark that goes before its next member.
struct Header<'a>(&'a mut String, char);

impl Header<'_> {
    #[inline(always)]
    fn name(&mut self, member: Member) -> &mut String {
        self.0.push(std::mem::replace(&mut self.1, ','));
        self.0.push('"');
        self.0.push_str(member.name);
        self.0.push_str("\":");
        self.0
    }

    #[inline(always)]
    fn string(&mut self, member: Member, value: &str) {
        canonical_string(value, self.name(member));
    }

    #[inline(always)]
    fn optional(&mut self, member: Member) -> Result<(), String> {
        if let Some(value) = member.unless_null().if_present(Member::string)? {
            self.string(member, value);
        }
        Ok(())
    }
}

/// SPEC.md, `chain_hash`.
fn chain_hash(before_payload: &str, payload: &str, written: Option<Digest>) -> Result<(), String> {
    let mut hash = Sha256::new();
    hash.update(before_payload.as_bytes());
    hash.update(payload.as_bytes());
    let computed = hash.finish();
    require(written == Some(computed), || {
        let written = written.map(|written| written.to_string()).unwrap_or_default();
        format!("record_hash is {written}, but the record hashes to {computed}")
    })
}

/// SPEC.md, `digest_format`.
pub fn digest_format(payload: Value) -> Result<(), String> {
    for object in payload.descendants().filter(|value| value.kind() == Kind::Object) {
        let_members!(object => governance_decision_digest, refusal_proof_hash);
        governance_decision_digest.if_present(Member::digest)?;
        refusal_proof_hash.if_present(Member::digest)?;
    }
    Ok(())
}
