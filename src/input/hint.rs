//! Words for a file that could not be read: the likely cause and its mend. Nothing is decoded.

use super::packaging::Packaging;
use super::redis::{self, EXPORT};
use crate::json::{Flaw, ParseError};

const PREFIXED: &str = "a timestamp or other prefix stands before the JSON on this line; \
                        remove it with: sed 's/^[^{]*//' FILE";

/// Why `text` is not JSON, in a file that starts with `head`.
pub fn cause(head: &[u8], text: &[u8], error: &ParseError) -> String {
    if let Some(cause) = of_file(head) {
        return cause;
    }
    let is_prefixed = is_prefixed(text) || is_prefixed(head);
    match of_text(text, error).or(is_prefixed.then(|| PREFIXED.into())) {
        Some(hint) => format!("{}; {hint}", error.flaw),
        None => error.flaw.to_string(),
    }
}

/// What a file that starts with `head` is, if it is not JSON in UTF-8 at all.
pub fn of_file(head: &[u8]) -> Option<String> {
    match Packaging::of(head) {
        Some(packaging) => Some(packaging.to_string()),
        None => {
            redis::other_format(head).map(|form| format!("this is redis-cli's {form}; {EXPORT}"))
        }
    }
}

/// Whether the first line of `text` has an object after words that cannot lead to one in JSON.
fn is_prefixed(text: &[u8]) -> bool {
    let line = text.split(|&byte| byte == b'\n').next().unwrap_or(text);
    let Some(brace) = line.iter().position(|&byte| byte == b'{') else { return false };
    let prefix = line[..brace].trim_ascii();
    line[brace..].starts_with(b"{\"")
        && prefix.iter().any(u8::is_ascii_alphanumeric)
        && !prefix.contains(&b'"')
        && !matches!(prefix, [.., b',' | b'['])
}

fn of_text(text: &[u8], error: &ParseError) -> Option<String> {
    let rest = &text[error.offset.min(text.len())..];
    let at = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start.as_bytes()));
    let is_quoted_json = text.starts_with(b"[\"") && text.windows(5).any(|w| w == br#""{\\""#);
    Some(match error.flaw {
        Flaw::CutShort => "the export may have been interrupted, so copy or export it again".into(),
        Flaw::NotUtf8 => "save the file as UTF-8, or export it again".into(),
        Flaw::Expected { .. } if is_quoted_json => {
            format!("this is redis-cli's --quoted-json output; {EXPORT}")
        }
        Flaw::Expected { found, .. } => match found {
            '`' | '~' => "remove the Markdown code fence".into(),
            '/' | '#' => "JSON has no comments, so remove this one".into(),
            '\u{feff}' => {
                "a byte-order mark may only start a file; give joined files one by one".into()
            }
            '“' | '”' | '\'' => "JSON needs straight double quotes".into(),
            '\u{1a}' | '\0' => "remove the padding or end-of-file mark".into(),
            _ if at(&["error:", "ERROR,", "(error)"]) => {
                format!("redis-cli printed an error in place of records; mend that, and {EXPORT}")
            }
            '{' if text[..error.offset].ends_with(b"}\r") => {
                "the lines end in CR alone; convert them with: tr '\\r' '\\n' < FILE".into()
            }
            '}' | ']' if text[..error.offset].trim_ascii_end().ends_with(b",") => {
                "remove the comma before it".into()
            }
            // What the framer gives for the element that a last comma promises.
            ']' if text == b"]" => "remove the comma before it".into(),
            _ if at(&["NaN", "Infinity"]) => "JSON has no NaN or Infinity".into(),
            _ => return None,
        },
        _ => return None,
    })
}
