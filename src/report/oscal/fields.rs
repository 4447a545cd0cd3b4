//! The ways in which text gets into OSCAL: as a property, as markup or as a link.

use std::fmt::Write as _;

use crate::json::Json;
use crate::report::wording::printable;

/// Of the properties and parts that OSCAL itself does not define.
pub const NAMESPACE: &str = "urn:sealcheck:oscal";

/// Those that have a value.
pub fn props(all: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Json {
    Json::array(all.into_iter().filter_map(|(name, value)| {
        // The schema allows no value that is empty, or has a space at either end.
        let value = printable(&value?);
        let is_allowed = !value.is_empty() && value.trim() == value;
        let value = if is_allowed { value } else { format!("\"{value}\"") };
        Some(Json::object([
            ("name", name.into()),
            ("ns", NAMESPACE.into()),
            ("value", value.into()),
        ]))
    }))
}

/// `text` as Markdown that shows just that, provided that words of our own start the line.
pub fn markup(text: &str) -> String {
    let (mut out, mut before) = (String::new(), ' ');
    for character in printable(text).chars() {
        match character {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            // Inside a word it cannot open emphasis.
            '_' if before.is_ascii_alphanumeric() => out.push('_'),
            '/' if before == ':' => out += "\\/",
            '\\' | '`' | '*' | '_' | '~' | '^' | '[' | ']' | '{' | '}' | '|' => {
                out.extend(['\\', character]);
            }
            _ => out.push(character),
        }
        before = character;
    }
    out
}

/// A file's name as a reference with no scheme and no host.
pub fn uri(name: &str) -> String {
    name.bytes().fold(String::new(), |mut out, byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if is_plain || byte == b'/' && out != "/" {
            out.push(byte.into());
        } else {
            _ = write!(out, "%{byte:02X}");
        }
        out
    })
}
