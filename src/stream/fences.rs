//! The rule `reconciliation_fence`: a fence has a cause on record, and so has a refusal that cites one.

use super::refusals::Refusal;
use crate::crypto::Digest;
use crate::finding::{Breach, Place};
use crate::json::{MAX_WHOLE, Value, quoted};
use crate::rule::Rule;
use crate::state::{Id, Table};
use crate::terms::{Member, is_blank, is_space, is_word_character, let_members, members};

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

pub struct Fence {
    id: Id,
    invariant: Id,
    epoch: u64,
}

/// What a refusal says of the fence that it cites. An `Err` shows a value that no cause can have.
pub struct Citation {
    id: Option<Result<Id, String>>,
    epoch: Option<Result<u64, String>>,
}

/// The causes so far.
#[derive(Default)]
pub struct Fences {
    pub ids: Table<Id, Option<Place>>,
    pub epochs: Table<u64, ()>,
    /// By invariant, the highest epoch.
    pub latest: Table<Id, Option<(u64, Place)>>,
}

impl Fence {
    pub fn read(payload: Value) -> Result<Self, String> {
        let_members!(payload =>
            fence_id, invariant_id, timestamp_utc, fence_epoch, discrepancy_count, reasons,
            discrepancy_digests, custodian_snapshot_digest
        );
        let [control, other_spelling] = members(payload, ["controlId", "control_id"]);
        if control.is_empty() { other_spelling } else { control }.exactly("CA-7")?;
        let (id, invariant) = (Id::new(fence_id.not_blank()?), Id::new(invariant_id.not_blank()?));
        timestamp_utc.not_blank()?;
        let (epoch, count) = (fence_epoch.count()?, discrepancy_count.count()?);
        let list = |member: Member, of: &str, is_valid: fn(&str) -> bool| {
            member.must_be(&format!("an array of {count} {of}"), |value| {
                let mut items = value.as_array()?;
                let is_whole = items.clone().count() as u64 == count;
                (is_whole && items.all(|item| item.as_str().is_some_and(is_valid))).then_some(())
            })
        };
        list(reasons, "strings that are not blank", |reason| !is_blank(reason))?;
        list(discrepancy_digests, "digests", |digest| Digest::from_hex(digest).is_some())?;
        custodian_snapshot_digest.digest()?;
        Ok(Self { id, invariant, epoch })
    }
}

impl Citation {
    /// SPEC.md, "Citing a fence".
    pub fn find(refusal: &Refusal) -> Option<Self> {
        let failures = refusal.tier_failures.and_then(Value::as_array).into_iter().flatten();
        let descriptions =
            failures.clone().filter_map(|failure| failure.get("rule_description")?.as_str());
        let passages = refusal.reasons.into_iter().flatten().chain(descriptions);
        let governing = failures.filter_map(|failure| failure.get("governing_state"));
        let states = refusal.standing_snapshot.into_iter().chain(governing);
        let stated = |name| {
            states.clone().filter_map(move |state| state.get(name)).filter(|value| !value.is_null())
        };

        let is_fenced = stated("reconciliation_fenced").any(|flag| flag.as_bool() == Some(true));
        let is_marked = |passage: &str| MARKERS.iter().any(|marker| passage.contains(marker));
        if !is_fenced && !passages.clone().any(is_marked) {
            return None;
        }
        let id = passages.clone().find_map(id_in).map(|id| Ok(Id::new(id))).or_else(|| {
            let id = stated("fence_id").next()?;
            Some(id.as_str().filter(|id| !is_blank(id)).map(Id::new).ok_or_else(|| id.describe()))
        });
        let is_count = |epoch: &u64| (1..=MAX_WHOLE).contains(epoch);
        let epoch = match passages
            .clone()
            .find_map(|passage| epoch_in(passage).or(advanced_to(passage)))
        {
            Some(epoch) => Some(epoch.parse().ok().filter(is_count).ok_or_else(|| quoted(epoch))),
            None => stated("fence_epoch")
                .next()
                .map(|epoch| epoch.as_whole().filter(is_count).ok_or_else(|| epoch.describe())),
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
    Some(text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len())))
        .filter(|(run, _)| !run.is_empty())
}

fn integer(text: &str) -> Option<(&str, &str)> {
    let (_, rest) = run(text.strip_prefix('-').unwrap_or(text), |c| c.is_ascii_digit())?;
    Some(text.split_at(text.len() - rest.len()))
}

fn id_in(passage: &str) -> Option<&str> {
    let is_id_character = |c: char| c.is_ascii_alphanumeric() || "_.:-".contains(c);
    after(passage, "fence_id=").find_map(|rest| Some(run(rest, is_id_character)?.0))
}

/// Form A: `fence_epoch=7`.
fn epoch_in(passage: &str) -> Option<&str> {
    let mut numbers = after(passage, "fence_epoch=").filter_map(integer);
    Some(numbers.find(|(_, rest)| !rest.starts_with(is_word_character))?.0)
}

/// Form B: `FENCE_ADVANCED: expected 6, got 7`.
fn advanced_to(passage: &str) -> Option<&str> {
    fn word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
        Some(text.trim_start_matches(is_space).strip_prefix(word)?.trim_start_matches(is_space))
    }
    passage.split("FENCE_ADVANCED:").skip(1).find_map(|rest| {
        let (_, rest) = run(word(rest, "expected")?, |c| c.is_ascii_digit())?;
        Some(integer(word(rest.strip_prefix(',')?, "got")?)?.0)
    })
}

impl Fences {
    /// A fence that breaks no row becomes a cause.
    pub fn raise(
        &mut self,
        Fence { id, invariant, epoch }: &Fence,
        place: Place,
    ) -> Result<(), Breach> {
        let broken = |message: String| Rule::ReconciliationFence.broken(message);
        if let Some(&first) = self.ids.get(id) {
            return Err(broken(format!("fence {id} was already raised")).against(first));
        }
        let latest = self.latest.entry(invariant);
        if let Some((earlier, at)) = latest.filter(|(earlier, _)| earlier >= epoch) {
            let message =
                format!("fence_epoch must be above {earlier} for {invariant}, found {epoch}");
            return Err(broken(message).against(at));
        }
        *latest = Some((*epoch, place));
        *self.ids.entry(id) = Some(place);
        self.epochs.entry(epoch);
        Ok(())
    }

    pub fn cited(&self, Citation { id, epoch }: &Citation) -> Result<(), Breach> {
        let cites = |what: String, why| {
            Rule::ReconciliationFence.broken(format!("the refusal cites {what}, {why}"))
        };
        let impossible = |what| cites(what, "which no fence can have");
        let uncaused =
            |what| cites(what, "but no earlier record gives its cause").for_lack_of_cause();
        Err(match (id, epoch) {
            (Some(Err(id)), _) => impossible(format!("the fence id {id}")),
            (_, Some(Err(epoch))) => impossible(format!("the fence epoch {epoch}")),
            (Some(Ok(id)), _) if !self.ids.contains(id) => uncaused(format!("fence {id}")),
            (_, Some(Ok(epoch))) if !self.epochs.contains(epoch) => {
                uncaused(format!("fence epoch {epoch}"))
            }
            (None, None) if self.ids.rows().is_empty() => uncaused("a fence".into()),
            _ => return Ok(()),
        })
    }
}
