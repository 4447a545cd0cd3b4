//! The incidents that may still grow.
//!
//! A *case* is one request with a finding, one hole or one damaged batch. Two cases become one when
//! a record links them, as a consumption links a decision to a seal. Only the latest cases stay
//! open, so memory is bounded, and a request that comes back long afterwards is a new incident.

use std::collections::VecDeque;
use std::mem::{swap, take};

use super::activity::Days;
use super::causes::{Causes, Culprit};
use super::facts::{RequestFacts, Told};
use crate::collections::Table;
use crate::crypto::Digest;
use crate::fault::Class;
use crate::id::Id;

/// How many cases stay open, and at least how many handles lead to them.
const WINDOW: usize = 16_384;

/// A case's number among all that were opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CaseId(u64);

/// What leads to a case.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Handle {
    Seal(Id),
    Debit(Id),
    Decision(Digest),
    /// By the path that its files share.
    Batch(Id),
    /// By the name of its chain, and the last sequence that is missing.
    Hole(Id, u64),
}

#[derive(Default)]
pub struct Case {
    /// The older case that it has become part of.
    merged_into: Option<CaseId>,
    pub request: RequestFacts,
    /// Unless it has no finding of its own.
    culprit: Option<Culprit>,
    /// Of a request: the batch in which one of its records is damaged.
    pub damaged_in: Option<CaseId>,
    /// Of a batch: those requests.
    pub damaged: Vec<CaseId>,
    /// The kept findings that belong to it.
    pub findings: Vec<usize>,
    /// The kept findings that tell of its request. They may belong to a hole or a batch.
    pub mentions: Vec<usize>,
}

#[derive(Default)]
pub struct Cases {
    open: VecDeque<Case>,
    closed: u64,
    /// The newer, and the older, which goes when the newer is full.
    handles: [Table<Handle, CaseId>; 2],
    pub causes: Causes,
    /// For each kept finding. It is complete once its cases are closed.
    pub told: Vec<Told>,
}

impl Cases {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn open(&mut self) -> CaseId {
        self.open.push_back(Case::default());
        CaseId(self.closed + self.open.len() as u64 - 1)
    }

    /// `id` is open, and stays so until [`Self::close_old`] is called.
    pub fn at(&mut self, CaseId(id): CaseId) -> &mut Case {
        &mut self.open[(id - self.closed) as usize]
    }

    /// The case that `id` now is, unless that has been closed.
    pub fn current(&mut self, id: CaseId) -> Option<CaseId> {
        let mut root = id;
        while root.0 >= self.closed
            && let Some(older) = self.at(root).merged_into
        {
            root = older;
        }
        // Each case on the way then leads straight there, so that no log can make this slow.
        let mut step = id;
        while step != root {
            step = self.at(step).merged_into.replace(root)?;
        }
        (root.0 >= self.closed).then_some(root)
    }

    pub fn find(&mut self, handle: &Handle) -> Option<CaseId> {
        let id = *self.handles.iter().find_map(|handles| handles.get(handle))?;
        self.current(id)
    }

    pub fn attach(&mut self, handle: &Handle, id: CaseId) {
        if self.handles[0].rows().len() >= WINDOW {
            self.handles = [Table::default(), take(&mut self.handles[0])];
        }
        *self.handles[0].entry_or(handle, || id) = id;
    }

    /// The one case that all these handles lead to from now on, if any of them has one.
    pub fn link(&mut self, handles: &[Handle]) -> Option<CaseId> {
        let mut linked = None;
        for handle in handles {
            if let Some(found) = self.find(handle) {
                linked = Some(linked.map_or(found, |linked| self.merge(linked, found)));
            }
        }
        let id = linked?;
        handles.iter().for_each(|handle| self.attach(handle, id));
        Some(id)
    }

    /// As [`Self::link`], with a new case if there is none.
    pub fn link_or_open(&mut self, handles: &[Handle]) -> CaseId {
        self.link(handles).unwrap_or_else(|| {
            let id = self.open();
            handles.iter().for_each(|handle| self.attach(handle, id));
            id
        })
    }

    fn merge(&mut self, one: CaseId, other: CaseId) -> CaseId {
        let (older, newer) = (one.min(other), one.max(other));
        if older != newer {
            let gone = take(self.at(newer));
            self.at(newer).merged_into = Some(older);
            let case = self.at(older);
            case.request.learn(&gone.request);
            case.damaged_in = case.damaged_in.or(gone.damaged_in);
            gone.culprit.into_iter().for_each(|culprit| case.consider(culprit));
            pour(gone.findings, &mut case.findings);
            pour(gone.mentions, &mut case.mentions);
        }
        older
    }

    #[inline]
    pub fn close_old(&mut self, days: &mut Days) {
        while self.open.len() > WINDOW {
            self.close_oldest(days);
        }
    }

    pub fn close_all(&mut self, days: &mut Days) {
        while !self.is_empty() {
            self.close_oldest(days);
        }
    }

    fn close_oldest(&mut self, days: &mut Days) {
        let Some(case) = self.open.pop_front() else { return };
        self.closed += 1;
        case.mentions.iter().for_each(|&kept| self.told[kept].request.learn(&case.request));
        let Some(culprit) = case.culprit else { return };

        let mut damaged: Vec<_> = case.damaged.iter().filter_map(|&id| self.current(id)).collect();
        damaged.sort();
        damaged.dedup();
        let request = |id: &CaseId| &self.open[(id.0 - self.closed) as usize].request;
        let damaged: Vec<_> = damaged.iter().map(request).collect();
        let requests = if damaged.is_empty() { &[&case.request] } else { &damaged[..] };
        let number = self.causes.count(culprit, requests, days);
        case.findings.iter().for_each(|&kept| self.told[kept].incident = number);
    }
}

impl Case {
    /// The cause is the first firm finding, or else the first.
    pub fn consider(&mut self, finding: Culprit) {
        let rank = |it: &Culprit| (it.class != Class::Firm, it.order);
        if self.culprit.as_ref().is_none_or(|culprit| rank(&finding) < rank(culprit)) {
            self.culprit = Some(finding);
        }
    }
}

/// Moves the shorter list into the longer, so that many merges stay cheap.
fn pour(mut from: Vec<usize>, into: &mut Vec<usize>) {
    if from.len() > into.len() {
        swap(&mut from, into);
    }
    into.append(&mut from);
}
