//! An event inside a wrapper that we do not know. It is not checked, so it must not be skipped.

use super::event::{EVENT_TYPE, has_members_of_event, is_spelling_of};
use crate::json::{Document, Kind, Value};

/// Strings within strings are parsed this far. Below that, only their text is searched.
const MOST_LEVELS: usize = 4;

/// The path of the first event anywhere inside `entry`.
pub fn wrapped_event(entry: Value) -> Option<String> {
    let found = entry.descendants().skip(1).find(|&value| holds_event(value, 0));
    Some(path_to(entry, found.or_else(|| flattened_type(entry))?))
}

/// The type of an event whose members a logger has given to `object`, as in `event.type`.
fn flattened_type(object: Value<'_>) -> Option<Value<'_>> {
    let (_, kind) =
        object.members().find(|(name, it)| name.ends_with("type") && it.is(EVENT_TYPE))?;
    let has = |ending| object.members().any(|(name, _)| name.ends_with(ending));
    ["schema_version", "phase", "seal_ref"].into_iter().all(has).then_some(kind)
}

/// Whether `value` is an event, or a string with the text of one anywhere in it.
fn holds_event(value: Value, level: usize) -> bool {
    match value.as_str() {
        Some(text) => text.contains('{') && has_text_of_event(text, level),
        None if value.kind() == Kind::Object => match value.get("type").and_then(Value::as_str) {
            // A label that only names the type, as a metric's does, has no phase.
            Some(kind) => is_spelling_of(kind, EVENT_TYPE) && value.get("phase").is_some(),
            None => has_members_of_event(value),
        },
        None => false,
    }
}

fn has_text_of_event(text: &str, level: usize) -> bool {
    // Text that says neither cannot hold a type or a `seal_ref`, and most strings are such.
    if !text.contains('\\') && !text.contains("phase") {
        return false;
    }
    let braces =
        text.find('{').zip(text.rfind('}')).and_then(|(open, close)| text.get(open..=close));
    let mut document = Document::default();
    match braces.filter(|_| level < MOST_LEVELS).and_then(|json| document.parse(json).ok()) {
        Some(inner) => inner.descendants().any(|value| holds_event(value, level + 1)),
        // A logger may have cut the event short, or printed it in a notation of its own.
        None => text.contains(EVENT_TYPE) && text.contains("phase"),
    }
}

/// The path from `root` to `target`, one of its descendants, such as `events[0].digest`.
pub fn path_to(root: Value, target: Value) -> String {
    let (mut path, mut at) = (String::new(), root);
    let leads_on = |value: &Value| value.descendants().any(|inner| inner.is_same_node(target));
    while !at.is_same_node(target) {
        if let Some((name, value)) = at.members().find(|(_, value)| leads_on(value)) {
            path.push_str(if path.is_empty() { "" } else { "." });
            path.extend(name.chars().take(80));
            at = value;
        } else if let Some((number, element)) =
            at.as_array().into_iter().flatten().enumerate().find(|(_, element)| leads_on(element))
        {
            path += &format!("[{number}]");
            at = element;
        } else {
            break; // The target is the name of one of this object's members.
        }
    }
    path
}
