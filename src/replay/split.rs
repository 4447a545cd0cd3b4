//! Takes the findings out of a result's text, so that only one is ever parsed at a time.
//!
//! This judges no syntax. Every byte but the commas and space between findings goes on to the
//! parser, in a finding or in the rest.

use std::ops::Range;

use crate::json::{count, find, is_white_space, value_length, without_mark};

/// A result with no findings.
pub struct Rest<'a> {
    before: &'a [u8],
    /// The line ends of the findings stay, so that errors name the right line.
    lines: usize,
    after: &'a [u8],
}

impl Rest<'_> {
    pub fn len(&self) -> usize {
        self.before.len() + self.lines + self.after.len()
    }

    pub fn text(&self) -> Vec<u8> {
        [self.before, &vec![b'\n'; self.lines], self.after].concat()
    }
}

/// Gives `take` the place of each element of `developer_fields.findings`.
pub fn split<E>(
    bytes: &[u8],
    mut take: impl FnMut(Range<usize>) -> Result<(), E>,
) -> Result<Rest<'_>, E> {
    let root = bytes.len() - without_mark(bytes).len();
    let list = member(bytes, root, br#""developer_fields""#)
        .and_then(|fields| member(bytes, fields, br#""findings""#))
        .and_then(|list| after(b'[', bytes, list));
    let Some(start) = list else { return Ok(Rest { before: bytes, lines: 0, after: &[] }) };

    let (mut at, mut end) = (start, bytes.len());
    while after(b']', bytes, at).is_none()
        && let Some(finding) = value(bytes, at)
    {
        let is_last = after(b']', bytes, finding.end).is_some();
        let next = after(b',', bytes, finding.end).filter(|&at| after(b']', bytes, at).is_none());
        let Some(next) = next.or(is_last.then_some(finding.end)) else {
            // The list is broken just after this finding. The parser needs only that much to say how.
            let flaw = after_space(bytes, after(b',', bytes, finding.end).unwrap_or(finding.end));
            end = find(&bytes[flaw..], b'\n').map_or(end, |length| flaw + length);
            break;
        };
        take(finding)?;
        at = next;
    }
    let lines = count(&bytes[start..at], |byte| byte == b'\n');
    Ok(Rest { before: &bytes[..start], lines, after: &bytes[at..end] })
}

/// Where the value of the member `name` begins, in the object that begins at `object`.
fn member(bytes: &[u8], object: usize, name: &[u8]) -> Option<usize> {
    let mut at = after(b'{', bytes, object)?;
    loop {
        let found = value(bytes, at)?;
        at = after(b':', bytes, found.end)?;
        if bytes[found] == *name {
            return Some(at);
        }
        at = after(b',', bytes, value(bytes, at)?.end)?;
    }
}

/// The place of the first value from `at` on.
fn value(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let start = after_space(bytes, at);
    Some(start..start + value_length(&bytes[start..])?)
}

/// The offset after `mark`, if that comes next.
fn after(mark: u8, bytes: &[u8], at: usize) -> Option<usize> {
    let at = after_space(bytes, at);
    (bytes.get(at) == Some(&mark)).then_some(at + 1)
}

fn after_space(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|&&byte| is_white_space(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;
    use crate::rng::Rng;

    fn parts(text: &str) -> (Vec<&str>, String) {
        let mut findings = Vec::new();
        let rest = split(text.as_bytes(), |place| {
            findings.push(&text[place]);
            Ok::<_, ()>(())
        });
        (findings, String::from_utf8(rest.unwrap().text()).unwrap())
    }

    fn result(list: &str) -> String {
        let decoy = r#""a":{"findings":[1]},"b":"\"developer_fields\":{""#;
        format!(
            r#"{{{decoy},"developer_fields" : {{"c":{{"findings":[2]}},"findings" :[{list}]}}}}"#
        )
    }

    #[test]
    fn only_the_list_of_findings_is_taken_out() {
        let tricky = r#"{"m":"],\"}\\","n":[1,{}]}"#;
        assert_eq!(parts(&result(&format!("{tricky},\n7"))), (vec![tricky, "7"], result("\n")));
        assert_eq!(parts(&result(" ")), (vec![], result(" ")));
    }

    #[test]
    fn the_parts_are_json_exactly_if_the_whole_is() {
        let is_json = |text: &str| Document::default().parse(text).is_ok();
        let pieces = ["{}", "{}", ",", ",", "1", "\n", "[", "]", "{", "}", "\"", "\\", "\u{c}"];
        let (mut rng, mut sound) = (Rng(3), 0);
        for _ in 0..20_000 {
            let list =
                String::from_iter((0..rng.below(7)).map(|_| pieces[rng.below(pieces.len())]));
            let whole = result(&list);
            let (findings, rest) = parts(&whole);
            let are_json = is_json(&rest) && findings.iter().all(|it| is_json(it));
            assert_eq!(are_json, is_json(&whole), "{list:?}");
            sound += usize::from(are_json && findings.len() > 1);
        }
        assert!(sound > 20, "{sound}");
    }
}
