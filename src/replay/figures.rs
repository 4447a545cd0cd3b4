//! The numbers in a message. Its wording may change from release to release; they may not.

use std::collections::HashSet;

use crate::json::{Value, quoted};

/// Why a saved `message` cannot be about today's `finding`, if it cannot. `may_add_numbers`
/// lets a message that is worded otherwise have numbers of its own.
pub fn misstatement(message: &str, finding: Value, may_add_numbers: bool) -> Option<String> {
    let today = finding.get("message").and_then(Value::as_str).unwrap_or("");
    // In the same wording, each figure has its place, so two cannot be swapped.
    if words(message).map(wording).eq(words(today).map(wording)) {
        let is_same = |a, b| a == b || number(a).is_some_and(|a| Some(a) == number(b));
        let (saved, now) = words(message).zip(words(today)).find(|&(a, b)| !is_same(a, b))?;
        return Some(format!("the record has {}, the new run has {}", quoted(saved), quoted(now)));
    }
    if may_add_numbers {
        return None;
    }
    let mut known = HashSet::new();
    for value in finding.descendants() {
        known.extend(value.as_f64().map(bits));
        known.extend(words(value.as_str().unwrap_or("")).filter_map(number));
    }
    let stranger =
        words(message).find(|word| number(word).is_some_and(|it| !known.contains(&it)))?;
    Some(format!("the record has the number {}, which the new finding lacks", quoted(stranger)))
}

/// Words, numbers and identifiers, without the punctuation around them.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_inside = |c: char| c.is_alphanumeric() || "_.,+-\u{2212}".contains(c);
    let runs = text.split(move |c| !is_inside(c));
    runs.map(|run| run.trim_matches(['.', ','])).filter(|word| !word.is_empty())
}

/// The word, unless it is a figure: one with a digit in it.
fn wording(word: &str) -> Option<&str> {
    Some(word).filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
}

/// The value of a word that is a number, however its digits are grouped.
fn number(word: &str) -> Option<u64> {
    let plain = word.replace(',', "").replace('\u{2212}', "-");
    plain.parse().ok().filter(|_| wording(word).is_none()).map(bits)
}

/// Equal numbers have equal bits, since adding 0 turns -0 into 0.
fn bits(number: f64) -> u64 {
    (number + 0.0).to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn wording_is_free_and_figures_are_not() {
        let finding = r#"{"message":"debit d1 took 5,000.50 to -250000","values":{"floor":100}}"#;
        let document = Document::from_file(finding.as_bytes()).unwrap();
        for (message, is_true) in [
            ("debit d1 took 5000.5 to -250,000.", true),
            ("an overdraft", true),
            ("the balance \u{2212}250,000 is below the floor (100)", true),
            ("debit d1 took 5,000.50 to 250000", false),
            ("debit d1 took -250000 to 5,000.50", false),
            ("debit d2 took 5,000.50 to -250000", false),
            ("the balance=-25 is below the floor", false),
        ] {
            assert_eq!(
                misstatement(message, document.root(), false).is_none(),
                is_true,
                "{message}"
            );
        }
    }
}
