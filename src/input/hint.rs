//! Words for a file that could not be read: the likely cause and its mend. Nothing is decoded.

use crate::json::{Error, Fault};

const USE_JSON: &str = "export it again with: redis-cli --json XRANGE KEY - +";

/// Why `text` is not JSON, in a file that starts with `head`.
pub fn cause(head: &[u8], text: &[u8], error: &Error) -> String {
    match (of_file(head), of_text(text, error)) {
        (Some(cause), _) => cause,
        (None, Some(hint)) => format!("{}; {hint}", error.fault),
        (None, None) => error.fault.to_string(),
    }
}

/// What a file that starts with `head` is, if it is not JSON in UTF-8 at all.
pub fn of_file(head: &[u8]) -> Option<String> {
    let convert = |encoding| {
        format!("the file is {encoding}; convert it with: iconv -f {encoding} -t UTF-8 FILE")
    };
    let is_redis_id = |bytes: &[u8]| {
        let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0 && matches!(bytes[digits..], [b'-', b'0'..=b'9', ..])
    };
    let is_numbered = |bytes: &[u8]| bytes.trim_ascii_start().starts_with(b"1) ");
    Some(match head {
        [0x1f, 0x8b, ..] => "the file is gzip; unpack it with: gzip -dc FILE".into(),
        [b'P', b'K', 3, 4, ..] => "the file is a zip archive; unpack it with: unzip FILE".into(),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => convert("UTF-32"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => convert("UTF-16"),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => convert("UTF-16LE"),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => convert("UTF-16BE"),
        [b'"', id @ ..] if is_redis_id(id) => format!("this is redis-cli's CSV; {USE_JSON}"),
        _ if is_redis_id(head) || is_numbered(head) || head.starts_with(b"(empty ") => {
            format!("this is redis-cli's plain output; {USE_JSON}")
        }
        _ => return None,
    })
}

fn of_text(text: &[u8], error: &Error) -> Option<String> {
    let rest = &text[error.offset.min(text.len())..];
    let at = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start.as_bytes()));
    let is_quoted_json = text.starts_with(b"[\"") && text.windows(5).any(|w| w == br#""{\\""#);
    Some(match error.fault {
        Fault::CutShort => {
            "the export may have been interrupted, so copy or export it again".into()
        }
        Fault::NotUtf8 => "save the file as UTF-8, or export it again".into(),
        Fault::Expected { .. } if is_quoted_json => {
            format!("this is redis-cli's --quoted-json output; {USE_JSON}")
        }
        Fault::Expected { found, .. } => match found {
            '`' | '~' => "remove the Markdown code fence".into(),
            '/' | '#' => "JSON has no comments, so remove this one".into(),
            '\u{feff}' => {
                "a byte-order mark may only start a file; give joined files one by one".into()
            }
            '“' | '”' | '\'' => "JSON needs straight double quotes".into(),
            '\u{1a}' | '\0' => "remove the padding or end-of-file mark".into(),
            _ if at(&["error:", "ERROR,", "(error)"]) => {
                format!("redis-cli printed an error in place of records; mend that, and {USE_JSON}")
            }
            '{' if text[..error.offset].ends_with(b"}\r") => {
                "the lines end in CR alone; convert them with: tr '\\r' '\\n' < FILE".into()
            }
            '}' | ']' if text[..error.offset].trim_ascii_end().ends_with(b",") => {
                "remove the comma before it".into()
            }
            _ if at(&["NaN", "Infinity"]) => "JSON has no NaN or Infinity".into(),
            _ => return None,
        },
        _ => return None,
    })
}
