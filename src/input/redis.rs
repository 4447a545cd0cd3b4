//! What Redis replies look like: the entries that we read, and the shapes that we only name.

use crate::json::{Kind, Value, is_white_space};

/// The export that we read.
pub const EXPORT: &str = "export it again with: redis-cli --json XRANGE KEY - +";

/// The fields of `[id, fields]`: names and values in turn, or an object.
#[inline]
pub fn fields(entry: Value<'_>) -> Option<Value<'_>> {
    let (id, fields) = entry.as_pair()?;
    match fields.kind() {
        // In a reply to XREAD, the pair is a key and its entries.
        Kind::Array if fields.as_array()?.next().is_some_and(|it| it.as_pair().is_some()) => None,
        Kind::Array => id.as_str().map(|_| fields),
        Kind::Object => after_id(id.as_str()?.as_bytes())?.is_empty().then_some(fields),
        _ => None,
    }
}

/// Whether `entry` is worth giving to [`other_shape`]. No usual event or record is.
#[inline]
pub fn may_be_other_shape(entry: Value) -> bool {
    let first_id = |entries: Value<'_>| {
        let id = entries.as_array()?.next()?.as_array()?.next()?.as_str()?;
        after_id(id.as_bytes()).map(drop)
    };
    entry.members().next().is_none_or(|(_, value)| first_id(value).is_some())
}

/// The cause and mend, if the entry that starts with `text` is a reply in a shape that we do not
/// read. Its records must not pass for foreign entries of a trace.
#[cold]
pub fn other_shape(text: &[u8]) -> Option<String> {
    let start = without_space(text);
    xread(text).or_else(|| match (0..3).find(|&depth| opens_with_id(&start, depth))? {
        0 => Some(convert("a Redis entry with no array around it", "-s .")),
        _ => Some(format!("these are Redis entries among other values; {EXPORT}")),
    })
}

/// The cause and mend, if `text` starts as `{"KEY": [["ID"` (RESP3) or `["KEY", [["ID"` (RESP2).
pub fn xread(text: &[u8]) -> Option<String> {
    let start = without_space(text);
    let filter = match start[..] {
        [b'{', b'"', ..] => "'.[]'",
        [b'[', b'"', ..] => "'.[][1]'",
        _ => return None,
    };
    let after_key = start.splitn(3, |&byte| byte == b'"').nth(2)?;
    opens_with_id(after_key.get(1..)?, 2).then(|| convert("a reply to XREAD", filter))
}

fn convert(shape: &str, filter: &str) -> String {
    format!("this is {shape}; {EXPORT}, or convert it with: jq {filter} FILE")
}

/// Enough of the start of `text` to hold a key and an id.
fn without_space(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|&byte| !is_white_space(byte)).take(512).collect()
}

/// Whether `text` starts with `depth` opening brackets, and then an id in quotes.
fn opens_with_id(text: &[u8], depth: usize) -> bool {
    let id = text.strip_prefix(&b"[["[..depth]).and_then(|rest| rest.strip_prefix(b"\""));
    id.and_then(after_id).is_some_and(|rest| rest.starts_with(b"\""))
}

/// The form of a file that starts with `head`, if `redis-cli` wrote it without `--json`.
pub fn other_format(head: &[u8]) -> Option<&'static str> {
    let is_id_line = |line: &[u8]| after_id(line.trim_ascii()).is_some_and(<[u8]>::is_empty);
    let is_csv =
        head.strip_prefix(b"\"").and_then(after_id).is_some_and(|it| it.starts_with(b"\","));
    // A reply to XREAD has the key on a line before the first id.
    let is_plain = head.split(|&byte| byte == b'\n').take(2).any(is_id_line)
        || head.trim_ascii_start().starts_with(b"1) ")
        || head.starts_with(b"(empty ");
    if is_csv { Some("CSV") } else { is_plain.then_some("plain output") }
}

/// What follows the id, such as `1793606400018-0`, with which `text` starts.
fn after_id(text: &[u8]) -> Option<&[u8]> {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then(|| &text[digits..])
    }
    after_digits(after_digits(text)?.strip_prefix(b"-")?)
}
