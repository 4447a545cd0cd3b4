//! The search for one request's records, while a log goes by (SPEC.md, "`show`").
//!
//! An id may first appear late in its request, so the latest entries are held. Before any are let
//! go, all that are tied to the id are taken out. If a tie turns up that may lead to one that is
//! gone, the search says so, and the next reading knows that tie from the start.

mod sought;
mod ties;

use std::collections::{BTreeMap, HashSet};
use std::mem::{replace, take};

use super::cases::Handle;
use super::incidents::{Raised, batch_of};
use crate::evidence::{Payload, Record};
use crate::id::{Id, Name};
use crate::place::Place;
use crate::rule::Rule;
use crate::rules::state::Joins;
use crate::verify::examine::Role;
use crate::verify::findings::Counted;
use sought::{Fit, Sought};
pub use sought::{MOST_CANDIDATES, SHORTEST_PREFIX};
use ties::{Forgotten, Tie};

/// At least this many of the latest entries are held, unless they came from more bytes than this.
const HELD_ENTRIES: usize = 25_000;
const HELD_BYTES: u64 = 64 << 20;
/// No request has so many entries, but a log may give one id to any number of requests.
pub const MOST_TAKEN: usize = 1000;

/// What an entry of the log says.
pub enum Content {
    Record {
        record: Box<Record>,
        is_context: bool,
        is_repeat: bool,
    },
    /// An event of a trace.
    Event {
        seal: Id,
        action: Option<Name>,
        is_execution: bool,
    },
}

/// A finding's number among all, and among those that were kept if it is one of them.
type FindingNumbers = (u64, Option<usize>);

/// An entry, or a finding that tells of a request and stands at none of its entries.
struct Lead {
    entry: Option<(Place, Content)>,
    fit: Option<Fit>,
    ties: Vec<Tie>,
    findings: Vec<FindingNumbers>,
}

pub struct RequestSearch {
    sought: Sought,
    /// The fit of the leads from which `ties` were followed.
    followed: Option<Fit>,
    ties: HashSet<Tie>,
    taken: Vec<Lead>,
    /// The older and the newer. The older go when the newer are full.
    held: [Vec<Option<Lead>>; 2],
    bytes_before_newer: u64,
    forgotten: Forgotten,
    /// The latest batch that has findings, and those.
    batch: Option<(Handle, Vec<FindingNumbers>)>,
    /// Whether an entry of the request may have been let go.
    pub may_have_missed: bool,
    /// Whether there was more than [`MOST_TAKEN`].
    pub is_cut_short: bool,
}

impl RequestSearch {
    pub fn new(id: &str) -> Self {
        Self::knowing(Sought::new(id), HashSet::new())
    }

    /// A search for the next reading, which knows from the start what this one has learned.
    pub fn again(self) -> Self {
        Self::knowing(self.sought, self.ties)
    }

    fn knowing(sought: Sought, ties: HashSet<Tie>) -> Self {
        Self {
            followed: sought.best,
            sought,
            ties,
            taken: Vec::new(),
            held: Default::default(),
            bytes_before_newer: 0,
            forgotten: Forgotten::default(),
            batch: None,
            may_have_missed: false,
            is_cut_short: false,
        }
    }

    /// An event of a trace, where only a seal ties events together.
    pub fn event(&mut self, role: &Role, place: Place) {
        let (seal, action, is_execution) = match role {
            Role::Issuance { seal, action } | Role::Faulty { seal: Some(seal), action } => {
                (seal, action, false)
            }
            Role::Execution(execution) => (&execution.seal, &execution.action, true),
            Role::Foreign | Role::None | Role::Faulty { .. } => return,
        };
        let (fit, ties) = (self.sought.offer([seal].into_iter()), vec![Tie::seal(seal)]);
        let content = Content::Event { seal: seal.clone(), action: action.clone(), is_execution };
        self.hold(Lead { entry: Some((place, content)), fit, ties, findings: Vec::new() });
    }

    /// The findings of the latest event.
    pub fn faulty_event(&mut self, raised: Raised) {
        if let Some(Some(lead)) = self.held[1].last_mut()
            && lead.entry.as_ref().map(|(place, _)| *place) == raised.place
        {
            lead.findings.extend(raised.findings.iter().map(numbers));
        }
    }

    pub fn record(&mut self, place: Place, content: Content, raised: Raised, joins: &Joins) {
        let Content::Record { record, .. } = &content else { return };
        let mut findings = self.hold_unfinished(raised);
        findings.extend(self.batch.iter().flat_map(|(_, findings)| findings));
        let ties = Tie::all_of(record, joins);

        let mut fit = self.sought.offer(ids_of(record));
        for id in ties.iter().filter_map(Tie::id).chain(record.link.record_hash.map(Id::from)) {
            fit = fit.max(self.sought.offer([&id].into_iter()));
        }
        self.hold(Lead { entry: Some((place, content)), fit, ties, findings });
    }

    /// The findings of a batch's file. Those that doubt its content go with each of its records.
    pub fn file(&mut self, raised: Raised, path: &str) {
        self.begin_batch(path);
        let (_, findings) = self.batch.get_or_insert_with(|| (batch_of(path), Vec::new()));
        let doubts_content = |finding: &&Counted| {
            raised.breaches.0[finding.gravest].rule() != Rule::CustodyContinuity
        };
        findings.extend(raised.findings.iter().filter(doubts_content).map(numbers));
    }

    pub fn begin_batch(&mut self, path: &str) {
        self.batch.take_if(|(batch, _)| *batch != batch_of(path));
    }

    /// Holds each finding that tells of an unfinished request, and gives the others.
    pub fn hold_unfinished(&mut self, raised: Raised) -> Vec<FindingNumbers> {
        let mut others = Vec::new();
        for finding in raised.findings {
            let findings = vec![numbers(finding)];
            match Tie::of_unfinished(&raised.breaches.0[finding.gravest].fault) {
                Some(tie) => self.hold(Lead { entry: None, fit: None, ties: vec![tie], findings }),
                None => others.extend(findings),
            }
        }
        others
    }

    /// Notes that `bytes` have been read in all, and lets the older leads go if it is time.
    pub fn progress(&mut self, bytes: u64) {
        if self.held[1].len() >= HELD_ENTRIES || bytes >= self.bytes_before_newer + HELD_BYTES {
            self.follow();
            self.bytes_before_newer = bytes;
            self.held.swap(0, 1);
            let ties = self.held[1].drain(..).flatten().flat_map(|lead| lead.ties);
            ties.for_each(|tie| self.forgotten.add(&tie));
        }
    }

    pub fn finish(&mut self) {
        self.follow();
        (self.held, self.forgotten) = Default::default();
        self.taken.sort_by_key(|lead| lead.entry.as_ref().map(|(place, _)| *place));
    }

    /// The ids that the text may mean. It is found if there is just one.
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = &Id> {
        self.sought.candidates.iter()
    }

    /// In the order of the log. A record that came again in an overlap is given once.
    pub fn entries(&self) -> impl Iterator<Item = &(Place, Content)> {
        let mut hashes = HashSet::new();
        self.found().filter_map(move |lead| {
            let entry = lead.entry.as_ref()?;
            let Content::Record { record, is_repeat, .. } = &entry.1 else { return Some(entry) };
            let is_new = hashes.insert((record.link.record_hash, record.link.computed_hash));
            (is_new || !is_repeat).then_some(entry)
        })
    }

    /// In the order in which they were raised.
    pub fn findings(&self) -> BTreeMap<u64, Option<usize>> {
        self.found().flat_map(|lead| lead.findings.iter().copied()).collect()
    }

    fn found(&self) -> impl Iterator<Item = &Lead> {
        self.taken.iter().filter(|_| self.candidates().len() == 1)
    }

    fn hold(&mut self, lead: Lead) {
        self.held[1].push(Some(lead));
    }

    /// Takes every held lead that bears the id or shares a tie with one that was taken.
    fn follow(&mut self) {
        if replace(&mut self.followed, self.sought.best) != self.sought.best {
            // What was followed so far only started with the id, and now the id itself has come.
            take(&mut self.ties).iter().for_each(|tie| self.forgotten.add(tie));
            self.taken.clear();
            (self.may_have_missed, self.is_cut_short) = (false, false);
        }
        let mut has_new_ties = self.followed.is_some();
        while take(&mut has_new_ties) {
            for slot in self.held.iter_mut().flatten() {
                let is_wanted = |lead: &mut Lead| {
                    lead.fit == self.followed || lead.ties.iter().any(|tie| self.ties.contains(tie))
                };
                let Some(lead) = slot.take_if(is_wanted) else { continue };
                if self.taken.len() == MOST_TAKEN {
                    self.is_cut_short = true;
                    return;
                }
                for tie in lead.ties.iter().filter(|tie| self.ties.insert((*tie).clone())) {
                    self.may_have_missed |= self.forgotten.may_have(tie);
                    has_new_ties = true;
                }
                self.taken.push(lead);
            }
        }
    }
}

fn numbers(finding: &Counted) -> FindingNumbers {
    (finding.order, finding.kept)
}

/// The ids that `record` bears beside its hash and its ties.
fn ids_of(record: &Record) -> impl Iterator<Item = &Id> {
    let labels = record.labels.iter().flat_map(|labels| [&labels.thread_id, &labels.receipt_id]);
    let listed = match &record.payload {
        Payload::Settlement(settlement) => settlement.outcome.as_ref(),
        _ => None,
    };
    let listed = listed.into_iter().flat_map(|outcome| &outcome.debits);
    labels.chain([&record.trace_id]).flatten().chain(listed)
}
