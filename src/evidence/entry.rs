//! Finding the event in an entry of a trace (SPEC.md, "Entries of a trace").

use super::event::{EVENT_TYPE, has_members_of_event, is_spelling_of};
use super::wrapped::wrapped_event;
use crate::fault::Fault;
use crate::id::Id;
use crate::input::Entry;
use crate::json::{Document, Value};
use crate::member::let_members;

pub enum Found<'a> {
    Event(Value<'a>),
    Malformed(Fault),
    Foreign,
}

/// SPEC.md, "The mode of `verify`".
#[inline]
pub fn is_chain_record(entry: &Entry) -> bool {
    entry.is_redis || entry.value.pick(["record_hash", "payload_json"]).iter().any(Option::is_some)
}

/// The entries of `file`, a file's only value, if that is a bundle.
pub fn bundle(file: Value<'_>) -> Option<impl Iterator<Item = Value<'_>>> {
    file.get("conformant_trace").filter(|_| !is_event(file))?.as_array()
}

#[inline]
pub fn find_event<'a>(entry: Value<'a>, scratch: &'a mut Document) -> Found<'a> {
    if entry.as_object().is_none() {
        return Found::Malformed(Fault::EntryIsNoObject { found: entry.describe() });
    }
    if is_event(entry) {
        return Found::Event(entry);
    }
    let_members!(entry => event, payload_json, event_type);
    if let Some(event) = event.value.filter(|&event| is_event(event)) {
        return Found::Event(event);
    }
    let fault = if payload_json.value.is_none() {
        look_alike(entry).or_else(|| look_alike(event.value?))
    } else {
        let payload = match payload_json.object_in_string(scratch) {
            Ok(payload) => payload,
            Err(member) => return Found::Malformed(Fault::PayloadTextMisfit { member }),
        };
        match (is_event(payload), event_type.as_str() == Some(EVENT_TYPE)) {
            (true, true) => return Found::Event(payload),
            (false, false) => look_alike(payload),
            (payload_is_event, _) => Some(Fault::EventTypesAtOdds { payload_is_event }),
        }
    };
    let fault = fault.or_else(|| Some(Fault::EventWrapped { path: wrapped_event(entry)? }));
    fault.map_or(Found::Foreign, Found::Malformed)
}

#[inline]
fn is_event(object: Value) -> bool {
    object.get("type").is_some_and(|kind| kind.is(EVENT_TYPE))
}

/// Why an object that is no event may have been meant as one, and so must not be skipped.
fn look_alike(object: Value) -> Option<Fault> {
    match object.get("type").and_then(Value::as_str) {
        Some(kind) if is_spelling_of(kind, EVENT_TYPE) => {
            Some(Fault::EventTypeMisspelled { found: Id::new(kind) })
        }
        None if has_members_of_event(object) => Some(Fault::EventTypeMissing),
        _ => object.get("conformant_trace").map(|_| Fault::BundleMisplaced),
    }
}
