//! Which incident each finding belongs to (SPEC.md, "Incidents").

use std::collections::BTreeMap;

use super::cases::{CaseId, Cases, Handle};
use super::causes::Culprit;
use super::dates::Dates;
use super::facts::{Postmark, RequestFacts, time_of};
use super::gaps::{Gap, Gaps};
use super::links::{handles_of, request_of, unfinished};
use super::pending::Pending;
use crate::evidence::listing::Suffix;
use crate::evidence::{Payload, Record};
use crate::fault::{Breach, Breaches, Clause, Fault};
use crate::id::Id;
use crate::place::Place;
use crate::rule::Rule;
use crate::rules::state::{ChainRow, Joins, StreamRow};
use crate::time::Time;
use crate::verify::findings::Counted;

/// The findings that one entry or file gave.
#[derive(Clone, Copy)]
pub struct Raised<'a> {
    pub place: Option<Place>,
    pub breaches: &'a Breaches,
    pub findings: &'a [Counted],
}

#[derive(Default)]
pub struct Incidents {
    pub cases: Cases,
    pub gaps: Gaps,
    pub dates_of_clauses: BTreeMap<Clause, Dates>,
    /// The batch that is being read, if it has findings.
    batch: Option<CaseId>,
    /// Likewise the batch before, until a record follows it.
    previous_batch: Option<CaseId>,
    /// The latest record that is not as it was written.
    last_damaged: Option<(Place, CaseId)>,
}

/// What a finding tells of.
#[derive(Default)]
struct About {
    postmark: Postmark,
    request: RequestFacts,
    case: Option<CaseId>,
}

impl<'a> Raised<'a> {
    fn each(self) -> impl Iterator<Item = (&'a Breach, &'a Counted)> {
        self.findings.iter().map(|finding| (&self.breaches.0[finding.gravest], finding))
    }
}

impl Incidents {
    /// The findings of an event in a trace, where only a seal links events. Every event may have
    /// some, so the `request` is only looked up for those that are shown.
    pub fn event(&mut self, raised: Raised, seal: Option<&Id>, request: impl Fn() -> RequestFacts) {
        let case = self.cases.link(seal.cloned().map(Handle::Seal));
        let mut about = About { case: Some(case), ..About::default() };
        for finding @ (breach, counted) in raised.each() {
            if self.cases.causes.needs_example(breach) {
                self.cases.at(case).request.learn(&request());
            }
            if counted.kept.is_some() {
                about.request = request();
            }
            self.enter(finding, raised.place, &about, None);
        }
    }

    /// The findings of one file of a batch.
    pub fn batch(&mut self, raised: Raised, path: &str, chain: Option<&Id>, time: Option<Time>) {
        let about = About { postmark: Postmark { time, trace_id: None }, ..About::default() };
        for finding @ (breach, _) in raised.each() {
            let case = match (&breach.fault, chain) {
                (&Fault::BatchesMissing { last, .. }, Some(chain)) => self.hole(chain, last),
                (&Fault::LossDeclared { before }, Some(chain)) => {
                    self.hole(chain, before.saturating_sub(1))
                }
                _ => self.cases.link([batch_of(path)]),
            };
            self.enter(finding, raised.place, &about, Some(case));
        }
    }

    /// The records that come next are those of the batch file at `path`.
    pub fn begin_batch(&mut self, path: impl FnOnce() -> String) {
        let case = self.cases.has_handles().then(|| self.cases.find(&batch_of(&path()))).flatten();
        self.previous_batch = std::mem::replace(&mut self.batch, case);
    }

    /// The findings of a chain, or of the input as a whole.
    pub fn of_all(&mut self, raised: Raised, pending: &mut Pending, joins: &Joins) {
        for finding @ (breach, _) in raised.each() {
            let about = self.about_unfinished(breach, pending, joins).unwrap_or_default();
            self.enter(finding, raised.place, &about, None);
        }
    }

    /// The first record of a chain that does not start at 0. An archive then lacks batches.
    pub fn slice(
        &mut self,
        at: (StreamRow, ChainRow, Place),
        record: &Record,
        archived_as: Option<&Id>,
    ) {
        let (stream, chain, place) = at;
        let last = record.link.sequence.unwrap_or(0).saturating_sub(1);
        let case = archived_as.map(|name| self.hole(name, last));
        self.gaps.note(stream, Gap { chain, place, time: time_of(record), is_start: true, case });
    }

    /// A record with no finding may still link cases, or say what their request cost.
    #[inline]
    pub fn clean_record(&mut self, record: &Record, pending: &Pending, joins: &Joins) {
        self.previous_batch = None;
        let is_link = matches!(record.payload, Payload::Consumption(_) | Payload::Settlement(_));
        if is_link
            && self.cases.has_handles()
            && handles_of(record, joins).any(|handle| self.cases.find(&handle).is_some())
        {
            let case = self.cases.link(handles_of(record, joins));
            self.cases.at(case).request.learn(&request_of(record, pending, joins));
        }
    }

    pub fn faulty_record(
        &mut self,
        raised: Raised,
        (stream, chain, place): (StreamRow, ChainRow, Place),
        record: &Record,
        pending: &mut Pending,
        joins: &Joins,
    ) {
        let postmark = Postmark::of(record);
        let time = postmark.time;
        // A break in the chain is not the doing of the request whose record shows it.
        let of_chain = About { postmark: postmark.clone(), ..About::default() };
        let is_of_chain = |breach: &Breach| breach.rule() == Rule::ChainContinuity;
        let is_own =
            |(breach, _): (&Breach, _)| !is_of_chain(breach) && !breach.fault.stands_alone();
        let damage = self.damage_before(place);

        let hole = raised.breaches.0.iter().find_map(|breach| match breach.fault {
            Fault::Hole { last, .. } => Some(last),
            _ => None,
        });
        let hole = hole.map(|last| {
            let name = &joins.chains.rows()[chain.0 as usize].0;
            let known = self.cases.find(&Handle::Hole(name.clone(), last));
            let case = known.or(damage).unwrap_or_else(|| self.hole(name, last));
            self.gaps.note(stream, Gap { chain, place, time, is_start: false, case: Some(case) });
            case
        });

        let mut own = About::default();
        if raised.each().any(is_own) {
            let request = request_of(record, pending, joins);
            own = self.about(handles_of(record, joins), postmark, request);
        } else {
            self.clean_record(record, pending, joins);
        }
        let is_damaged =
            raised.breaches.has(Rule::ChainHash) || raised.breaches.has(Rule::ChainSchema);
        if let Some(request) = own.case.filter(|_| is_damaged) {
            self.note_damage(request, place);
        }

        for finding @ (breach, _) in raised.each() {
            if is_of_chain(breach) {
                let is_break = matches!(breach.fault, Fault::LinkBroken { .. });
                let blamed = hole.or(damage.filter(|_| is_break));
                self.enter(finding, raised.place, &of_chain, blamed);
                continue;
            }
            let gap = self.gaps.explaining(stream, breach, time);
            if let (Some(gap), Some(sequence)) = (gap, record.link.sequence)
                && gap.is_start
                && gap.chain == chain
                && !breach.fault.stands_alone()
            {
                self.gaps.clean_starts.insert(chain.0, sequence + 1);
            }
            let other = self.about_unfinished(breach, pending, joins);
            let about = other.as_ref().unwrap_or(&own);
            let damaged_in = about.case.and_then(|case| self.cases.at(case).damaged_in);
            self.enter(finding, raised.place, about, damaged_in.or(gap.and_then(|gap| gap.case)));
        }
        self.previous_batch = None;
    }

    fn hole(&mut self, chain: &Id, last: u64) -> CaseId {
        self.cases.link([Handle::Hole(chain.clone(), last)])
    }

    /// The damage that can break the link between the record at `place` and the one before it.
    fn damage_before(&mut self, place: Place) -> Option<CaseId> {
        let is_just_before = |(at, _): &(Place, _)| at.count_before() + 1 == place.count_before();
        let record = self.last_damaged.filter(is_just_before).map(|(_, case)| case);
        self.cases.current(self.batch.or(self.previous_batch).or(record)?)
    }

    /// From now on, the findings of `request` may be no more than the damage to its record.
    fn note_damage(&mut self, request: CaseId, place: Place) {
        let batch = self.batch.and_then(|batch| self.cases.current(batch));
        if let Some(batch) = batch
            && self.cases.at(request).damaged_in.replace(batch) != Some(batch)
        {
            self.cases.at(batch).damaged.push(request);
        }
        self.last_damaged = Some((place, batch.unwrap_or(request)));
    }

    fn about(
        &mut self,
        handles: impl IntoIterator<Item = Handle>,
        postmark: Postmark,
        request: RequestFacts,
    ) -> About {
        let case = self.cases.link(handles);
        self.cases.at(case).request.learn(&request);
        About { postmark, request, case: Some(case) }
    }

    fn about_unfinished(
        &mut self,
        breach: &Breach,
        pending: &mut Pending,
        joins: &Joins,
    ) -> Option<About> {
        let (handle, postmark, request) = unfinished(&breach.fault, pending, joins)?;
        Some(self.about([handle], postmark, request))
    }

    /// Gives a finding to the case that is `blamed`, or else to its request's, or to a new one.
    fn enter(
        &mut self,
        (breach, counted): (&Breach, &Counted),
        place: Option<Place>,
        about: &About,
        blamed: Option<CaseId>,
    ) {
        let cases = &mut self.cases;
        let blamed = blamed.and_then(|case| cases.current(case));
        let case = blamed.or(about.case).unwrap_or_else(|| cases.open());

        let (clause, class, time) = (breach.fault.clause(), breach.class, about.postmark.time);
        if time.is_some() {
            self.dates_of_clauses.entry(clause).or_default().include(time);
        }
        let order = counted.order;
        if cases.at(case).is_cause(class, order) {
            let breach = cases.causes.needs_example(breach).then(|| Box::new(breach.clone()));
            cases.at(case).consider(Culprit { order, clause, class, time, place, breach });
        }
        if counted.kept.is_some() {
            cases.keep((&about.postmark, &about.request), case, about.case);
        }
    }
}

/// The files of a batch differ only in how their names end.
pub fn batch_of(path: &str) -> Handle {
    let stem = Suffix::ALL.iter().find_map(|suffix| path.strip_suffix(suffix.text()));
    Handle::Batch(Id::new(stem.unwrap_or(path)))
}
