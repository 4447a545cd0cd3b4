//! A `cage-audit/3.0` record as a typed value (SPEC.md, "Streams").

use std::sync::Arc;

use super::debit::{Commit, Rollback};
use super::digests::digest_format;
use super::event::{Event, Execution, has_members_of_event, is_spelling_of};
use super::labels::Labels;
use super::link::{Header, Link, LinkMembers, object};
use super::pool::Pool;
use super::refusal::{Fence, Refusal, infrastructure_block, quarantined_for};
use super::request::{
    Consumption, Decision, Issuance, Receipt, ReceiptType, Settlement, TermsPool,
};
use super::ruling::Ruling;
use crate::crypto::{Digest, HashQueue};
use crate::fault::{Breaches, Fault};
use crate::id::Id;
use crate::json::{Document, Value};
use crate::member::{Member, let_members};
use crate::named::named;
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct Record {
    pub link: Link,
    pub payload: Payload,
    /// The payload's own, which is hashed, and which moves the stream's clock.
    pub time: Option<Time>,
    /// These four are only shown: no rule reads them.
    pub event_type: Option<Id>,
    pub trace_id: Option<Id>,
    pub header_time: Option<Time>,
    /// Only of a payload whose typed value may lack them.
    pub labels: Option<Box<Labels>>,
}

/// What the rules need of a payload.
#[derive(Clone, Debug)]
pub enum Payload {
    /// It is not one JSON object, so the record counts as not there.
    Opaque,
    /// Its type is one that no rule reads, or it lacks the id by which it would be joined.
    Inert,
    ThresholdsLoaded(Option<Digest>),
    Commit(Commit),
    Decision(Decision),
    /// A trace event in a sealing phase, with a ref.
    Issuance(Issuance),
    /// Any other trace event but an execution.
    Unsealed {
        ruling: Arc<Ruling>,
        has_ref: bool,
    },
    Consumption(Consumption),
    Execution(Execution),
    Receipt(Receipt),
    Rollback(Rollback),
    Settlement(Settlement),
    Refusal(Refusal),
    /// With the proof of the refusal that it rests on.
    Quarantine(Digest),
    Fence(Fence),
}

named! {
    /// The values of `event_type` that rules read.
    pub enum RecordType {
        Trace = "GOVERNANCE_TRACE",
        Decision = "GOVERNANCE_DECISION",
        Consumption = "GOVERNANCE_SEAL_CONSUMED",
        Accepted = "ACTUATION_RECEIPT",
        Indeterminate = "ACTUATION_INDETERMINATE_RECEIPT",
        Refused = "ACTUATION_REFUSAL_RECEIPT",
        Settlement = "GOVERNANCE_SETTLEMENT",
        Commit = "CBF_COMMIT",
        Rollback = "CBF_ROLLBACK",
        ThresholdsLoaded = "GOVERNANCE_THRESHOLDS_LOADED",
        Refusal = "GOVERNANCE_REFUSAL",
        RefusalReceipt = "GOVERNANCE_REFUSAL_RECEIPT",
        Quarantine = "WORKLOAD_QUARANTINE_RECEIPT",
        Fence = "RECONCILIATION_DISCREPANCY_FENCE",
        Block = "GOVERNANCE_INFRASTRUCTURE_BLOCK",
    }
}

/// Room to work in, reused from record to record.
#[derive(Default)]
pub struct RecordReader {
    payload: Document,
    narrowing: Document,
    /// The text of a payload that is given as an object.
    payload_text: String,
    hashed: String,
    pool: Pool,
    terms: TermsPool,
}

impl RecordReader {
    /// Reads `record`, an object, and adds its breaches of the schema clauses to `out`.
    pub fn read(&mut self, record: Value, out: &mut Breaches) -> Record {
        let mut queue = HashQueue::default();
        let mut record = self.read_unhashed(record, &mut queue, out);
        fill_in_hashes([&mut record].into_iter(), &mut queue);
        record
    }

    /// Does all of [`Self::read`] but the hashing, which is left in `queue` for [`fill_in_hashes`].
    pub fn read_unhashed(
        &mut self,
        record: Value,
        queue: &mut HashQueue,
        out: &mut Breaches,
    ) -> Record {
        let_members!(record =>
            schema, chain_id, sequence, timestamp_utc, event_type, control_id, trace_id,
            hash_algorithm, canonicalization, prev_hash, record_hash, payload_json, payload,
            classification_reason, narrowing_applied, pause_token, previous_chain_head_hash,
            previous_batch_attestation_digest
        );
        let fields = LinkMembers {
            canonicalization,
            chain_id,
            classification_reason,
            control_id,
            event_type,
            hash_algorithm,
            narrowing_applied,
            pause_token,
            previous_batch_attestation_digest,
            previous_chain_head_hash,
            schema,
            sequence,
            trace_id,
            prev_hash,
            record_hash,
        };
        let mut read = Record {
            link: Link::read(&fields, out),
            payload: Payload::Opaque,
            time: None,
            event_type: event_type.as_id(),
            trace_id: trace_id.as_id(),
            header_time: timestamp_utc.as_str().and_then(Time::parse),
            labels: None,
        };

        let (source, copy) = match (payload_json.unless_null().value, payload.unless_null().value) {
            (None, Some(_)) => (payload, None),
            (_, copy) => (payload_json.unless_null(), copy),
        };
        let unusable = |member| Fault::PayloadUnusable { member };
        let Some(payload) = out.fit(object(source, &mut self.payload), unusable) else {
            queue.skip();
            return read;
        };
        let text = source.value.map_or("", |source| text_of(source, &mut self.payload_text));
        let [own_type, own_time] = payload.pick(["type", "timestamp_utc"]);

        let header = Header::read(&fields, read.link.sequence.unwrap_or(0), &mut self.narrowing);
        let header = out.fit(header, |member| Fault::RecordMisfit { member });
        if let Some(found) = own_type.filter(|own| own.as_str() != event_type.as_str())
            && let Some(event_type) = event_type.as_id()
        {
            out.add(Fault::PayloadTypeDiffers { event_type, found: found.describe() });
        }
        if copy.is_some_and(|copy| text_of(copy, &mut String::new()) != text) {
            out.add(Fault::PayloadCopyDiffers);
        }
        match header.zip(prev_hash.as_str()).filter(|_| out.is_empty()) {
            Some((header, prev_hash)) => header.hash(prev_hash, text, &mut self.hashed, queue),
            None => queue.skip(),
        }

        if let Err(fault) = digest_format(payload) {
            out.add(fault);
        }
        let known = event_type.as_str().and_then(RecordType::from_name);
        if !known.is_some_and(RecordType::has_foreign_clock) {
            read.time = own_time.and_then(Value::as_str).and_then(Time::parse);
        }
        let typed = match known {
            Some(known) => known.read(payload, &mut self.pool, &mut self.terms, out),
            None => unknown_type(event_type, payload, out),
        };
        read.payload = typed.unwrap_or(Payload::Inert);
        if read.payload.has_labels() {
            read.labels = Some(Box::new(Labels::read(payload)));
        }
        read
    }
}

impl Payload {
    fn has_labels(&self) -> bool {
        let is_unsealed = matches!(self, Self::Unsealed { .. } | Self::Refusal(_));
        let is_unread =
            matches!(self, Self::Decision(Decision::OfOlderRelease | Decision::Malformed { .. }));
        is_unsealed
            || is_unread
            || matches!(self, Self::Inert | Self::Receipt(_) | Self::Quarantine(_))
    }
}

/// Completes the `records` that were read into `queue`, which come in the same order.
pub fn fill_in_hashes<'a>(records: impl Iterator<Item = &'a mut Record>, queue: &mut HashQueue) {
    let mut digests = queue.digests();
    for record in records {
        record.link.computed_hash = digests.next().expect("each record has a place in the queue");
    }
    assert!(digests.next().is_none(), "no record is left without its hash");
}

impl Record {
    /// Whether it has every member that a clause reads only where it is there and well typed.
    pub fn has_all_members(&self) -> bool {
        let is_timed = self.time.is_some();
        match &self.payload {
            Payload::Commit(commit) => {
                is_timed && commit.action.is_some() && commit.epoch.is_some()
            }
            Payload::Decision(Decision::Sealing { sealing, .. }) => {
                is_timed && sealing.seal_ttl_s.is_some()
            }
            Payload::Issuance(issuance) => issuance.terms.action.is_some(),
            Payload::Consumption(_) => is_timed,
            Payload::Execution(execution) => execution.action.is_some(),
            Payload::Receipt(receipt) => {
                receipt.accepted.is_some() || receipt.kind == ReceiptType::Indeterminate
            }
            Payload::Settlement(Settlement { outcome: Some(outcome), .. }) => {
                outcome.commit_count.is_some() && outcome.tiers.is_some()
            }
            _ => true,
        }
    }
}

/// The payload text: a string's content untouched, or else the RFC 8785 form.
fn text_of<'a>(payload: Value<'a>, scratch: &'a mut String) -> &'a str {
    payload.as_str().unwrap_or_else(|| {
        scratch.clear();
        payload.write_canonical(scratch);
        scratch
    })
}

/// No rule reads a payload of an unknown type, so none may pass for one that a rule would read.
fn unknown_type(event_type: Member, payload: Value, out: &mut Breaches) -> Option<Payload> {
    let found = event_type.as_str()?;
    let mut known_names = RecordType::ALL.iter().map(|known| known.name());
    if let Some(known) = known_names.find(|known| is_spelling_of(found, known)) {
        out.add(Fault::RecordTypeMisspelled { found: Id::new(found), known });
    } else if has_members_of_event(payload) {
        out.add(Fault::EventUnderOtherType { event_type: Id::new(found) });
    }
    None
}

impl RecordType {
    /// A receipt's time may be its actuator's own.
    fn has_foreign_clock(self) -> bool {
        matches!(self, Self::Accepted | Self::Indeterminate | Self::Refused | Self::Quarantine)
    }

    #[inline]
    fn read(
        self,
        payload: Value,
        pool: &mut Pool,
        terms: &mut TermsPool,
        out: &mut Breaches,
    ) -> Option<Payload> {
        let mut receipt = |kind| Receipt::read(payload, kind, pool, out).map(Payload::Receipt);
        match self {
            Self::Accepted => receipt(ReceiptType::Accepted),
            Self::Indeterminate => receipt(ReceiptType::Indeterminate),
            Self::Refused => receipt(ReceiptType::Refused),
            Self::Trace => trace_event(payload, pool, terms, out),
            Self::Decision => Some(Payload::Decision(Decision::read(payload, pool, terms, out))),
            Self::Consumption => Consumption::read(payload, pool, out).map(Payload::Consumption),
            Self::Settlement => Settlement::read(payload, out).map(Payload::Settlement),
            Self::Commit => Commit::read(payload, pool, out).map(Payload::Commit),
            Self::Rollback => Rollback::read(payload, pool, out).map(Payload::Rollback),
            Self::ThresholdsLoaded => {
                let_members!(payload => thresholds_digest);
                let misfit = |member| Fault::ThresholdsMisfit { member };
                Some(Payload::ThresholdsLoaded(out.fit(thresholds_digest.digest(), misfit)))
            }
            Self::Refusal => Refusal::read_nested(payload, out).map(Payload::Refusal),
            Self::RefusalReceipt => Some(Payload::Refusal(Refusal::read_flat(payload, out))),
            Self::Quarantine => quarantined_for(payload).map(Payload::Quarantine),
            Self::Fence => {
                let misfit = |member| Fault::FenceMisfit { member };
                out.fit(Fence::read(payload), misfit).map(Payload::Fence)
            }
            Self::Block => {
                infrastructure_block(payload, out);
                None
            }
        }
    }
}

fn trace_event(
    payload: Value,
    pool: &mut Pool,
    terms: &mut TermsPool,
    out: &mut Breaches,
) -> Option<Payload> {
    let misfit = |member| Fault::TraceEventMisfit { member };
    Some(match out.fit(Event::read(payload, pool), misfit)? {
        Event::Execution(execution) => Payload::Execution(execution),
        Event::Decision { ruling, seal: Some(seal), action, path }
            if ruling.flags.phase.is_sealing() =>
        {
            let terms = terms.share(pool, action, path, ruling, None);
            Payload::Issuance(Issuance { seal, terms })
        }
        Event::Decision { ruling, seal, .. } => {
            Payload::Unsealed { ruling, has_ref: seal.is_some() }
        }
    })
}
