//! Whether a refusal cites a fence, and which (SPEC.md, "Citing a fence").

use crate::id::Id;
use crate::json::Value;
use crate::terms::{is_space, is_word_character};

/// A passage with any of these in it cites a fence.
const MARKERS: [&str; 7] = [
    "RECONCILIATION_FENCE_ACTIVE",
    "RECONCILIATION_DISCREPANCY_FENCE",
    "reconciliation_fence",
    "Discrepancy spike detected",
    "below barrier floor",
    "CBF_EPOCH_CONTENDED",
    "FENCE_ADVANCED",
];

/// What a refusal says of the fence that it cites.
#[derive(Clone, Debug)]
pub struct Citation {
    pub id: Option<Cited<Id>>,
    pub epoch: Option<Cited<u64>>,
}

#[derive(Clone, Debug)]
pub struct Cited<T> {
    /// Unless it is of a type that no fence has.
    pub value: Option<T>,
    pub as_written: Id,
}

impl Citation {
    pub(super) fn find(reasons: &[Option<&str>], body: Value) -> Option<Self> {
        let [standing_snapshot, tier_failures] = body.pick(["standing_snapshot", "tier_failures"]);
        let failures = tier_failures.and_then(Value::as_array).into_iter().flatten();
        let of_failures = |name| failures.clone().filter_map(move |failure| failure.get(name));
        let descriptions = || of_failures("rule_description").filter_map(Value::as_str);
        let passages = || reasons.iter().flatten().copied().chain(descriptions());
        let states = || standing_snapshot.into_iter().chain(of_failures("governing_state"));
        let stated = |name| states().filter_map(move |state| state.get(name));

        let is_fenced = stated("reconciliation_fenced").any(|flag| flag.as_bool() == Some(true));
        let is_marked = |passage: &str| MARKERS.iter().any(|marker| passage.contains(marker));
        if !is_fenced && !passages().any(is_marked) {
            return None;
        }
        let first_stated = |name| stated(name).find(|value| !value.is_null());
        let written = |value: Value| value.as_str().map_or(Id::new(&value.describe()), Id::new);
        let id = match passages().find_map(id_in) {
            Some(id) => Some(Cited { value: Some(Id::new(id)), as_written: Id::new(id) }),
            None => first_stated("fence_id")
                .map(|id| Cited { value: id.as_str().map(Id::new), as_written: written(id) }),
        };
        let epoch = match passages().find_map(|text| epoch_in(text).or(advanced_to(text))) {
            Some(epoch) => Some(Cited { value: epoch.parse().ok(), as_written: Id::new(epoch) }),
            None => first_stated("fence_epoch")
                .map(|epoch| Cited { value: epoch.as_whole(), as_written: written(epoch) }),
        };
        Some(Self { id, epoch })
    }
}

/// What follows each `label` that has no word character before it.
fn after<'a>(passage: &'a str, label: &'a str) -> impl Iterator<Item = &'a str> {
    let starts = passage.match_indices(label).map(|(at, _)| at);
    starts
        .filter(|&at| !passage[..at].ends_with(is_word_character))
        .map(|at| &passage[at + label.len()..])
}

/// Splits off the longest run of `wanted` characters, unless it is empty.
fn run(text: &str, wanted: impl Fn(char) -> bool) -> Option<(&str, &str)> {
    let length = text.find(|c| !wanted(c)).unwrap_or(text.len());
    (length > 0).then(|| text.split_at(length))
}

fn integer(text: &str) -> Option<(&str, &str)> {
    let (_, rest) = run(text.strip_prefix('-').unwrap_or(text), |c| c.is_ascii_digit())?;
    Some(text.split_at(text.len() - rest.len()))
}

fn id_in(passage: &str) -> Option<&str> {
    let is_id_character = |c: char| c.is_ascii_alphanumeric() || "_.:-".contains(c);
    after(passage, "fence_id=").find_map(|rest| Some(run(rest, is_id_character)?.0))
}

/// The first form: `fence_epoch=7`.
fn epoch_in(passage: &str) -> Option<&str> {
    let mut numbers = after(passage, "fence_epoch=").filter_map(integer);
    Some(numbers.find(|(_, rest)| !rest.starts_with(is_word_character))?.0)
}

/// The second form: `FENCE_ADVANCED: expected 6, got 7`.
fn advanced_to(passage: &str) -> Option<&str> {
    fn word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
        Some(text.trim_start_matches(is_space).strip_prefix(word)?.trim_start_matches(is_space))
    }
    passage.split("FENCE_ADVANCED:").skip(1).find_map(|rest| {
        let (_, rest) = run(word(rest, "expected")?, |c| c.is_ascii_digit())?;
        Some(integer(word(rest.strip_prefix(',')?, "got")?)?.0)
    })
}
