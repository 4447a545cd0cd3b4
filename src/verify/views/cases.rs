//! The incidents that may still grow.
//!
//! A *case* is one request with a finding, one hole or one damaged batch. Two cases become one when
//! a record links them, as a consumption links a decision to a seal. Only the latest cases stay
//! open, so memory is bounded, and a request that comes back long afterwards is a new incident.

use std::collections::VecDeque;
use std::mem::take;

use super::activity::Days;
use super::causes::{Causes, Culprit};
use super::facts::{Postmark, RequestFacts};
use super::recent::Recent;
use super::rings::{Ring, Rings};
use super::told::Tellings;
use crate::crypto::Digest;
use crate::fault::Class;
use crate::id::Id;

/// How many cases stay open.
const WINDOW: usize = 16_384;
const MOST_HANDLES: usize = 2 * WINDOW;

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
    findings: Ring,
    /// The kept findings that tell of its request. They may belong to a hole or a batch.
    mentions: Ring,
}

#[derive(Default)]
pub struct Cases {
    open: VecDeque<Case>,
    closed: u64,
    handles: Recent<Handle, Option<CaseId>, MOST_HANDLES>,
    pub causes: Causes,
    /// For each kept finding. It is complete once its cases are closed.
    pub told: Tellings,
    /// Whether a finding that should be listed found no room.
    pub is_out_of_memory: bool,
    findings: Rings,
    mentions: Rings,
}

impl Cases {
    /// Until then no record can belong to a case, so none need be looked up.
    #[inline]
    pub fn has_handles(&self) -> bool {
        !self.handles.is_empty()
    }

    pub fn open(&mut self) -> CaseId {
        let id = self.next();
        self.open.push_back(Case::default());
        id
    }

    fn next(&self) -> CaseId {
        CaseId(self.closed + self.open.len() as u64)
    }

    /// `id` is open, and stays so until [`Self::close_old`] is called.
    pub fn at(&mut self, id: CaseId) -> &mut Case {
        let row = self.row(id);
        &mut self.open[row]
    }

    /// The place of an open case in `open`.
    fn row(&self, CaseId(id): CaseId) -> usize {
        (id - self.closed) as usize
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
        self.current((*self.handles.get(handle)?)?)
    }

    /// The one case that all these handles lead to from now on. It is new if none of them had one.
    pub fn link(&mut self, handles: impl IntoIterator<Item = Handle>) -> CaseId {
        let mut linked = None;
        for handle in handles {
            let proposed = linked.unwrap_or(self.next());
            let known = *self.handles.entry(handle.clone()).get_or_insert(proposed);
            let found = if known == proposed { None } else { self.current(known) };
            if known != proposed && found.is_none() {
                *self.handles.entry(handle) = Some(proposed);
            }
            linked = match (linked, found) {
                (Some(linked), Some(found)) => Some(self.merge(linked, found)),
                (None, None) => Some(self.open()),
                _ => linked.or(found),
            };
        }
        linked.unwrap_or_else(|| self.open())
    }

    /// Notes the next kept finding. It belongs to `case`, and tells of the request of `about`.
    pub fn keep(
        &mut self,
        (postmark, request): (&Postmark, &RequestFacts),
        case: CaseId,
        about: Option<CaseId>,
    ) {
        self.is_out_of_memory = self.is_out_of_memory
            || self.findings.make_room().and(self.mentions.make_room()).is_err()
            || self.told.add(postmark, request).is_err();
        if self.is_out_of_memory {
            return;
        }
        let (case, about) = (self.row(case), about.map(|about| self.row(about)));
        self.findings.add_to(&mut self.open[case].findings);
        match about {
            Some(about) => self.mentions.add_to(&mut self.open[about].mentions),
            None => self.mentions.add_to(&mut Ring::default()),
        }
    }

    fn merge(&mut self, one: CaseId, other: CaseId) -> CaseId {
        let (older, newer) = (one.min(other), one.max(other));
        if older != newer {
            let gone = take(self.at(newer));
            self.at(newer).merged_into = Some(older);
            let row = self.row(older);
            let case = &mut self.open[row];
            case.request.learn(&gone.request);
            case.damaged_in = case.damaged_in.or(gone.damaged_in);
            gone.culprit.into_iter().for_each(|culprit| case.consider(culprit));
            self.findings.pour(gone.findings, &mut case.findings);
            self.mentions.pour(gone.mentions, &mut case.mentions);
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
        while !self.open.is_empty() {
            self.close_oldest(days);
        }
    }

    fn close_oldest(&mut self, days: &mut Days) {
        let Some(case) = self.open.pop_front() else { return };
        self.closed += 1;
        for kept in self.mentions.members(case.mentions) {
            self.is_out_of_memory |= self.told.learn(kept, &case.request).is_err();
        }
        let Some(culprit) = case.culprit else { return };
        let number = if case.damaged.is_empty() {
            self.causes.count(culprit, [&case.request].into_iter(), days)
        } else {
            let row_now = |&id| self.current(id).map(|id| self.row(id));
            let mut rows: Vec<_> = case.damaged.iter().filter_map(row_now).collect();
            rows.sort();
            rows.dedup();
            let requests = rows.iter().map(|&row| &self.open[row].request);
            self.causes.count(culprit, requests, days)
        };
        self.findings.members(case.findings).for_each(|kept| self.told.set_incident(kept, number));
    }
}

impl Case {
    /// Whether a finding comes before the cause so far: the first firm finding, or else the first.
    pub fn is_cause(&self, class: Class, order: u64) -> bool {
        let rank = |class, order| (class != Class::Firm, order);
        self.culprit.as_ref().is_none_or(|it| rank(class, order) < rank(it.class, it.order))
    }

    pub fn consider(&mut self, finding: Culprit) {
        if self.is_cause(finding.class, finding.order) {
            self.culprit = Some(finding);
        }
    }
}
