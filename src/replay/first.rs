//! The findings of a `sealcheck-result/1`, which chose and ordered them otherwise.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::record::SavedRecord;
use crate::json::{Document, Json, Value};
use crate::rule::Rule;

/// The saved finding that one of today's is compared with.
pub enum Counterpart {
    /// The saved list would have had no room for it.
    Unlisted,
    At(usize),
    /// No saved one has its index and rule. See [`FirstList::leftovers`].
    Later,
}

pub struct FirstList {
    /// The rules that have been listed. Each rule's first finding was, and then the earliest others.
    rules: HashSet<String>,
    room_for_others: usize,
    /// The numbers of the saved findings that have no counterpart yet, by their [`identity`].
    waiting: HashMap<String, VecDeque<usize>>,
    /// The texts of today's that have none.
    strangers: Vec<String>,
    scratch: Document,
}

impl FirstList {
    pub fn of(record: &SavedRecord) -> Self {
        let rules = record.root().get("developer_fields").and_then(|fields| fields.get("rules"));
        let counts = rules.into_iter().flat_map(Value::members);
        let broken = counts.filter(|(_, count)| !count.is_empty()).count();
        let (mut waiting, mut scratch) = (HashMap::<_, VecDeque<_>>::new(), Document::default());
        for (at, text) in record.findings().enumerate() {
            let identity = scratch.parse_bytes(text).map(identity).unwrap_or_default();
            waiting.entry(identity).or_default().push_back(at);
        }
        let room_for_others = record.findings().len().saturating_sub(broken);
        Self { rules: HashSet::new(), room_for_others, waiting, strangers: Vec::new(), scratch }
    }

    /// `text` is that of today's next finding.
    pub fn counterpart(&mut self, text: &str) -> Counterpart {
        let Ok(finding) = self.scratch.parse(text) else { return Counterpart::Unlisted };
        let rule = finding.get("rule").and_then(Value::as_str).unwrap_or("");
        if !self.rules.insert(rule.into()) {
            let Some(room) = self.room_for_others.checked_sub(1) else {
                return Counterpart::Unlisted;
            };
            self.room_for_others = room;
        }
        match self.waiting.get_mut(&identity(finding)).and_then(VecDeque::pop_front) {
            Some(at) => Counterpart::At(at),
            None => {
                self.strangers.push(text.into());
                Counterpart::Later
            }
        }
    }

    /// The findings of both sides that have no counterpart, paired in order.
    pub fn leftovers(&self) -> impl Iterator<Item = (usize, &str)> {
        let saved = BTreeSet::from_iter(self.waiting.values().flatten().copied());
        saved.into_iter().zip(self.strangers.iter().map(String::as_str))
    }
}

fn identity(finding: Value) -> String {
    Json::array(finding.pick(["index", "rule"]).map(|value| value.map(Value::describe))).compact()
}

/// A finished request now keeps one place. So in a stream, these rules point to its consumption
/// where they pointed to its receipt, execution or settlement.
pub fn has_other_pointer(finding: Value) -> bool {
    let is_of = |rule: &Rule| finding.get("rule").is_some_and(|name| name.is(rule.name()));
    finding.get("sequence").is_some()
        && [Rule::NoDirectBind, Rule::SingleUse, Rule::Settlement].iter().any(is_of)
}
