//! The terms about text in which the rules are written (SPEC.md, "Terms").

use std::str::FromStr;

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1c}'..='\u{1f}')
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

pub fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// The runs of word characters in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character)).filter(|word| !word.is_empty())
}

/// A number in ASCII digits alone: no sign and no spaces.
pub fn decimal<T: FromStr>(text: &str) -> Option<T> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}
