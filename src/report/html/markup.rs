//! The ways in which text gets into the page.

use crate::report::wording::printable;

/// Enough of a message or a file's name to tell it by.
pub const LONGEST: usize = 400;

/// `text` as the content of an element. No attribute ever holds text from the log.
pub fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The same of the first `most` characters, so that no log can swell the page.
pub fn excerpt(text: &str, most: usize) -> String {
    let text = printable(text);
    match text.char_indices().nth(most) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(&text),
    }
}
