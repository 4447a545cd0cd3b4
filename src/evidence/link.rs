//! A record's header: its schema, and the hash that it should have (SPEC.md, "The chain").

use crate::crypto::{Digest, HashQueue};
use crate::fault::{Breaches, Fault};
use crate::id::Id;
use crate::json::{Document, MAX_WHOLE, Value, canonical_number, canonical_string};
use crate::member::{Member, Misfit};
use crate::terms::is_blank;

/// The fields that tie a record into its chain, each if it is valid.
#[derive(Clone, Debug, Default)]
pub struct Link {
    pub chain_id: Option<Id>,
    pub sequence: Option<u64>,
    /// Any string.
    pub prev_hash: Option<Id>,
    pub record_hash: Option<Digest>,
    /// What the record hashes to, unless its header or its payload is unusable.
    pub computed_hash: Option<Digest>,
    /// If it names the end of another chain.
    pub binding: Option<Box<Binding>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub head_hash: Option<Id>,
    pub attestation_digest: Option<Id>,
}

/// The members of a record that are hashed, or that are its hash.
pub struct LinkMembers<'a> {
    pub canonicalization: Member<'a>,
    pub chain_id: Member<'a>,
    pub classification_reason: Member<'a>,
    pub control_id: Member<'a>,
    pub event_type: Member<'a>,
    pub hash_algorithm: Member<'a>,
    pub narrowing_applied: Member<'a>,
    pub pause_token: Member<'a>,
    pub previous_batch_attestation_digest: Member<'a>,
    pub previous_chain_head_hash: Member<'a>,
    pub schema: Member<'a>,
    pub sequence: Member<'a>,
    pub trace_id: Member<'a>,
    pub prev_hash: Member<'a>,
    pub record_hash: Member<'a>,
}

/// A header that keeps `chain_schema`. `None` stands for a member that is left out of the hash.
pub struct Header<'a> {
    chain_id: &'a str,
    classification_reason: Option<&'a str>,
    control_id: &'a str,
    event_type: &'a str,
    narrowing_applied: Option<Value<'a>>,
    pause_token: Option<&'a str>,
    previous_batch_attestation_digest: Option<&'a str>,
    previous_chain_head_hash: Option<&'a str>,
    sequence: u64,
    trace_id: &'a str,
}

const SCHEMA: &str = "cage-audit/3.0";
const HASH_ALGORITHM: &str = "SHA-256";
const CANONICALIZATION: &str = "RFC8785";

impl Link {
    /// Each field is read by itself, since a record with a broken one still stands in its chain.
    #[inline]
    pub fn read(fields: &LinkMembers, out: &mut Breaches) -> Self {
        let misfit = |member| Fault::RecordMisfit { member };
        let (head, attestation) =
            (fields.previous_chain_head_hash, fields.previous_batch_attestation_digest);
        let is_bound =
            [head, attestation].iter().any(|field| field.as_str().is_some_and(|it| !is_blank(it)));
        let binding =
            || Binding { head_hash: head.as_id(), attestation_digest: attestation.as_id() };
        Self {
            chain_id: out.fit(fields.chain_id.text(), misfit).map(Id::new),
            sequence: out.fit(valid_sequence(fields.sequence), misfit),
            prev_hash: out.fit(fields.prev_hash.string(), misfit).map(Id::new),
            record_hash: out.fit(fields.record_hash.digest(), misfit),
            computed_hash: None,
            binding: is_bound.then(|| Box::new(binding())),
        }
    }
}

fn valid_sequence(sequence: Member) -> Result<u64, Misfit> {
    sequence.must_be("a plain whole number from 0 to 2^53 - 1", |value| match value.as_str() {
        Some("0") => Some(0),
        Some(digits) if digits.starts_with(['0', '+']) => None,
        Some(digits) => digits.parse().ok().filter(|&number| number <= MAX_WHOLE),
        None => value.as_whole(),
    })
}

/// An object, or a string that holds one.
pub fn object<'a>(member: Member<'a>, scratch: &'a mut Document) -> Result<Value<'a>, Misfit> {
    member.value.and_then(Value::as_object).map_or_else(|| member.object_in_string(scratch), Ok)
}

impl<'a> Header<'a> {
    /// The fields that [`Link::read`] has not judged. `sequence` is the link's.
    #[inline]
    pub fn read(
        fields: &LinkMembers<'a>,
        sequence: u64,
        scratch: &'a mut Document,
    ) -> Result<Self, Misfit> {
        let optional = |member: Member<'a>| member.unless_null().if_present(Member::string);
        fields.schema.exactly(SCHEMA)?;
        fields.hash_algorithm.exactly(HASH_ALGORITHM)?;
        fields.canonicalization.exactly(CANONICALIZATION)?;
        let narrowing_applied = fields.narrowing_applied.unless_null();
        Ok(Self {
            chain_id: fields.chain_id.as_str().unwrap_or(""),
            classification_reason: optional(fields.classification_reason)?,
            control_id: fields.control_id.if_present(Member::string)?.unwrap_or(""),
            event_type: fields.event_type.text()?,
            narrowing_applied: narrowing_applied.if_present(|member| object(member, scratch))?,
            pause_token: optional(fields.pause_token)?,
            previous_batch_attestation_digest: optional(fields.previous_batch_attestation_digest)?,
            previous_chain_head_hash: optional(fields.previous_chain_head_hash)?,
            sequence,
            trace_id: fields.trace_id.text()?,
        })
    }

    /// SPEC.md, `chain_hash`: what is hashed is `prev_hash`, this header and the payload text.
    #[inline]
    pub fn hash(
        &self,
        prev_hash: &str,
        payload: &str,
        scratch: &mut String,
        queue: &mut HashQueue,
    ) {
        scratch.clear();
        scratch.push_str(prev_hash);
        self.write_canonical(scratch);
        queue.add(scratch.as_bytes(), payload.as_bytes());
    }

    /// The RFC 8785 form: the members stand in the order of their names.
    #[inline]
    fn write_canonical(&self, out: &mut String) {
        #[inline(always)]
        fn string(out: &mut String, before: &str, value: Option<&str>) {
            if let Some(value) = value {
                out.push_str(before);
                canonical_string(value, out);
            }
        }
        string(out, "{\"canonicalization\":", Some(CANONICALIZATION));
        string(out, ",\"chain_id\":", Some(self.chain_id));
        string(out, ",\"classification_reason\":", self.classification_reason);
        string(out, ",\"control_id\":", Some(self.control_id));
        string(out, ",\"event_type\":", Some(self.event_type));
        string(out, ",\"hash_algorithm\":", Some(HASH_ALGORITHM));
        if let Some(narrowing) = self.narrowing_applied {
            out.push_str(",\"narrowing_applied\":");
            narrowing.write_canonical(out);
        }
        string(out, ",\"pause_token\":", self.pause_token);
        let attestation = self.previous_batch_attestation_digest;
        string(out, ",\"previous_batch_attestation_digest\":", attestation);
        string(out, ",\"previous_chain_head_hash\":", self.previous_chain_head_hash);
        string(out, ",\"schema\":", Some(SCHEMA));
        out.push_str(",\"sequence\":");
        canonical_number(self.sequence as f64, out);
        string(out, ",\"trace_id\":", Some(self.trace_id));
        out.push('}');
    }
}
