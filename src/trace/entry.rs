//! Finding the event in an entry (SPEC.md, "Entries of a trace").

use crate::json::{Document, Value, quoted};
use crate::terms::let_members;

pub const EVENT_TYPE: &str = "GOVERNANCE_TRACE";

pub enum Class<'a> {
    Event(Value<'a>),
    /// With the cause.
    Malformed(String),
    Foreign,
}

/// The entries of `file`, a file's only value, if that is a bundle.
pub fn bundle(file: Value<'_>) -> Option<impl Iterator<Item = Value<'_>>> {
    file.get("conformant_trace").filter(|_| !is_event(file))?.as_array()
}

#[inline]
pub fn classify<'a>(entry: Value<'a>, scratch: &'a mut Document) -> Class<'a> {
    if entry.as_object().is_none() {
        return Class::Malformed(
            ["an entry must be an object, found ", &entry.describe()].concat(),
        );
    }
    if is_event(entry) {
        return Class::Event(entry);
    }
    let_members!(entry => event, payload_json, event_type);
    if let Some(event) = event.value.filter(|&event| is_event(event)) {
        return Class::Event(event);
    }
    if payload_json.value.is_none() {
        let cause = look_alike(entry).or_else(|| look_alike(event.value?));
        return cause.map_or(Class::Foreign, Class::Malformed);
    }
    let payload = match payload_json.object_in_string(scratch) {
        Ok(payload) => payload,
        Err(cause) => return Class::Malformed(cause),
    };
    let at_odds =
        |one, other| Class::Malformed(format!("{one} is {EVENT_TYPE}, but {other} is not"));
    match (is_event(payload), event_type.as_str() == Some(EVENT_TYPE)) {
        (true, true) => Class::Event(payload),
        (true, false) => at_odds("the payload's type", "event_type"),
        (false, true) => at_odds("event_type", "the payload's type"),
        (false, false) => look_alike(payload).map_or(Class::Foreign, Class::Malformed),
    }
}

#[inline]
fn is_event(object: Value) -> bool {
    object.get("type").is_some_and(|kind| kind.is(EVENT_TYPE))
}

/// Why an object that is no event may have been meant as one, and so must not be skipped.
fn look_alike(object: Value) -> Option<String> {
    let [kind, version, phase, seal_ref, bundle] =
        object.pick(["type", "schema_version", "phase", "seal_ref", "conformant_trace"]);
    match kind.and_then(Value::as_str) {
        Some(kind) if kind.trim_matches(' ').eq_ignore_ascii_case(EVENT_TYPE) => {
            Some(format!("type must be exactly {EVENT_TYPE}, found {}", quoted(kind)))
        }
        None if version.and(phase).and(seal_ref).is_some() => {
            Some(format!("the entry has the members of an event, but its type is not {EVENT_TYPE}"))
        }
        _ => bundle.map(|_| "conformant_trace must be an array, in a file's only entry".into()),
    }
}
