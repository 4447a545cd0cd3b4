//! The findings of a run: all are counted, and the first are kept.

use std::num::NonZeroU32;
use std::ops::Range;

use crate::finding::{Breach, Breaches, FileNumber, Finding, Location, Place};
use crate::rule::Rule;
use crate::state::{Id, Parts, Table};

/// A conformance report shows this many of each rule, however few the result lists.
const KEPT_OF_EACH_RULE: u64 = 50;

/// What findings are about. The default is the input as a whole.
#[derive(Clone, Copy, Default)]
pub struct Subject<'a> {
    pub index: Option<u64>,
    pub place: Option<Place>,
    pub chain_id: Option<&'a Id>,
    pub sequence: Option<u64>,
    /// Whether a cause may lie before the start of the input.
    pub in_slice: bool,
}

/// A [`Finding`] in little room.
struct Kept {
    index: Option<u64>,
    sequence: Option<u64>,
    place: Option<Place>,
    related: Option<Place>,
    /// In `messages`.
    message: Range<usize>,
    chain: Option<u32>,
    rule: Rule,
    undecided: bool,
    is_first_of_rule: bool,
}

#[derive(Default)]
pub struct Findings {
    most_listed: usize,
    kept: Vec<Kept>,
    messages: String,
    /// Whether a finding that should be listed found no room.
    pub is_out_of_memory: bool,
    counts: [u64; Rule::ALL.len()],
    undecided: [u64; Rule::ALL.len()],
    /// Those of earlier periods too, since joins point into them.
    files: Table<String, ()>,
    chains: Table<String, ()>,
}

impl Findings {
    pub fn new(most_listed: usize) -> Self {
        Self { most_listed, ..Self::default() }
    }

    /// The number by which places name the file `name`.
    pub fn file(&mut self, name: &String) -> FileNumber {
        FileNumber(NonZeroU32::MIN.saturating_add(self.files.row(name) as u32))
    }

    #[inline]
    pub fn add(&mut self, subject: Subject, breaches: &Breaches) {
        breaches.0.iter().for_each(|breach| self.add_one(subject, breach));
    }

    fn add_one(&mut self, subject: Subject, breach: &Breach) {
        let (rule, earlier) = (breach.rule, self.count(breach.rule));
        let undecided = subject.in_slice && breach.lacks_cause;
        self.counts[rule as usize] += 1;
        self.undecided[rule as usize] += u64::from(undecided);
        if self.kept.len() >= self.most_listed && earlier >= KEPT_OF_EACH_RULE {
            return;
        }
        let previous = self.kept.last().map(|last| last.message.clone());
        let same = previous.filter(|previous| self.messages[previous.clone()] == breach.message);
        let added = if same.is_some() { "" } else { &breach.message };
        self.is_out_of_memory = self.is_out_of_memory || !self.make_room(added.len());
        if self.is_out_of_memory {
            return;
        }
        let message = same.unwrap_or(self.messages.len()..self.messages.len() + added.len());
        self.messages.push_str(added);
        self.kept.push(Kept {
            index: subject.index,
            sequence: subject.sequence,
            place: subject.place,
            related: breach.related,
            message,
            chain: subject.chain_id.map(|id| self.chains.row(&id.text().into()) as u32),
            rule,
            undecided,
            is_first_of_rule: earlier == 0,
        });
    }

    /// With `--max-findings all` the input chooses how much is kept, so growing may fail.
    fn make_room(&mut self, message: usize) -> bool {
        let more = |used: usize, room: usize, wanted: usize| {
            if room - used < wanted { wanted + used / 4 } else { 0 }
        };
        let rows = more(self.kept.len(), self.kept.capacity(), 1);
        let bytes = more(self.messages.len(), self.messages.capacity(), message);
        self.kept.try_reserve_exact(rows).and(self.messages.try_reserve_exact(bytes)).is_ok()
    }

    /// Lists no more than `most`, of those that were kept.
    pub fn list_at_most(&mut self, most: usize) {
        self.most_listed = most;
    }

    pub fn count(&self, rule: Rule) -> u64 {
        self.counts[rule as usize]
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    pub fn undecided(&self) -> u64 {
        self.undecided.iter().sum()
    }

    pub fn undecided_of(&self, rule: Rule) -> u64 {
        self.undecided[rule as usize]
    }

    /// The first finding of each rule, and as many of the earliest others as there is room for.
    pub fn listed(&self) -> impl Iterator<Item = Finding<'_>> + Clone {
        let broken_rules = self.counts.iter().filter(|&&count| count > 0).count();
        let (room, mut others) = (self.most_listed.saturating_sub(broken_rules), 0);
        let is_listed = move |kept: &&Kept| {
            others += usize::from(!kept.is_first_of_rule);
            kept.is_first_of_rule || others <= room
        };
        self.kept.iter().filter(is_listed).map(|kept| self.view(kept))
    }

    /// The first 50 of `rule`.
    pub fn first_of(&self, rule: Rule) -> impl Iterator<Item = Finding<'_>> {
        let of_rule = self.kept.iter().filter(move |kept| kept.rule == rule);
        of_rule.take(KEPT_OF_EACH_RULE as usize).map(|kept| self.view(kept))
    }

    fn view<'a>(&'a self, kept: &'a Kept) -> Finding<'a> {
        let locate = |place: Option<Place>| {
            let Place { file, line } = place?;
            let (file, ()) = self.files.rows().get(file.0.get() as usize - 1)?;
            Some(Location { file, line: (line > 0).then_some(line) })
        };
        Finding {
            index: kept.index,
            rule: kept.rule,
            message: &self.messages[kept.message.clone()],
            location: locate(kept.place),
            related: locate(kept.related),
            chain_id: kept.chain.map(|row| self.chains.rows()[row as usize].0.as_str()),
            sequence: kept.sequence,
            undecided: kept.undecided,
        }
    }

    pub fn parts(&mut self) -> Parts<'_> {
        vec![("file", &mut self.files)]
    }
}
