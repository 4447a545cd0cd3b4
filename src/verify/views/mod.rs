//! What an auditor is told beyond the verdict (SPEC.md, "What an auditor is told").
//!
//! Nothing here can reach a verdict. The driver lends each entry to [`Views`] once it has been
//! judged and counted, and takes nothing back. No rule, and nothing that counts, imports a view.
//!
//! | File | Keeps |
//! |---|---|
//! | `activity`, `ledger`, `sample` | Counts by chain, day and action; money; the sample |
//! | `pending`, `links`, `facts`, `told` | What the log says of a request |
//! | `incidents`, `gaps` | Which incident a finding belongs to |
//! | `cases`, `recent`, `rings`, `causes` | The incidents that may still grow, and those that have ended |
//! | `search` | For `show`: the entries of one request |

mod activity;
mod by_name;
mod cases;
mod causes;
mod dates;
mod facts;
mod gaps;
mod incidents;
mod ledger;
mod links;
mod money;
mod pending;
mod recent;
mod rings;
mod sample;
pub mod search;
mod told;

pub use activity::{ActionCounts, Activity, DayCounts};
pub use causes::CauseRow;
pub use dates::Dates;
pub use facts::{RequestFacts, time_of};
pub use incidents::{Incidents, Raised};
pub use ledger::{Account, Floor, Ledger};
pub use money::Total;
pub use sample::Sampler;
pub use told::Told;

use std::collections::BTreeSet;

use super::coverage::{ChainCoverage, Summary};
use super::examine::{EventFact, RecordFact, Role};
use super::options::Sampling;
use super::state::RunState;
use crate::evidence::{Execution, Payload, Record};
use crate::id::Id;
use crate::place::Place;
use crate::rule::Mode;
use crate::rules::chain::Chain;
use crate::rules::state::{ChainRow, Joins, StreamRow};
use crate::rules::trace::TraceJoins;
use crate::time::Time;
use facts::Postmark;
use pending::Pending;
use search::{Content, RequestSearch};

#[derive(Default)]
pub struct Views {
    pub activity: Activity,
    pub ledger: Ledger,
    pub sampler: Option<Sampler>,
    pub incidents: Incidents,
    pub search: Option<RequestSearch>,
    pending: Pending,
    is_archive: bool,
    /// How many chains a checkpoint brought.
    earlier_chains: usize,
}

/// How far a record took part in the run.
#[derive(Clone, Copy, PartialEq)]
pub enum Participation {
    Checked,
    /// It lies in the period and was checked, but is counted with its batch, in the period before.
    Uncounted,
    /// It was joined, but nothing is claimed of it.
    Context,
    /// It came before, and was not joined again.
    Repeat,
}

impl Views {
    pub fn new(mode: Mode, sampling: Option<&Sampling>) -> Self {
        let (sampler, is_archive) = (sampling.map(Sampler::new), mode == Mode::Archive);
        Self { sampler, is_archive, ..Self::default() }
    }

    /// Notes what a checkpoint has brought.
    pub fn resume(&mut self, joins: &Joins) {
        self.pending = Pending::after(joins);
        self.earlier_chains = joins.chains.rows().len();
    }

    /// Counts an event of a trace, before it is joined.
    #[inline]
    pub fn event(&mut self, fact: &EventFact, place: Place) {
        if let Some(search) = &mut self.search {
            search.event(&fact.role, place);
        }
        match &fact.role {
            Role::Issuance { action, .. } => {
                let is_governed = fact.summary.as_ref().is_none_or(Summary::is_governed);
                self.activity.seal(action.as_ref(), is_governed);
            }
            Role::Execution(Execution { seal, action, .. }) => {
                self.activity.consume(action.as_ref());
                if let Some(sampler) = &mut self.sampler {
                    sampler.offer(seal, action.as_ref(), None, place);
                }
            }
            Role::Foreign | Role::None | Role::Faulty { .. } => {}
        }
    }

    /// The findings of an event. `joins` already has it, and holds the action of an issuance.
    pub fn faulty_event(&mut self, role: &Role, raised: Raised, joins: &TraceJoins) {
        let (seal, action) = match role {
            Role::Issuance { seal, .. } => (Some(seal), None),
            Role::Execution(Execution { seal, action, .. }) => (Some(seal), action.as_ref()),
            Role::Faulty { seal, action } => (seal.as_ref(), action.as_ref()),
            Role::Foreign | Role::None => (None, None),
        };
        if let Some(search) = &mut self.search {
            search.faulty_event(raised);
        }
        self.incidents.event(raised, seal, || {
            let issued_for = || joins.seals.get(seal?)?.issued.as_ref()?.action.as_ref();
            let action = action.or_else(issued_for).cloned();
            RequestFacts { action, seal: seal.cloned(), debit: None }
        });
        self.close_old_cases();
    }

    /// `joins` already has the record.
    #[inline]
    pub fn record(
        &mut self,
        fact: &RecordFact,
        (chain, place): (ChainRow, Place),
        participation: Participation,
        raised: Raised,
        joins: &Joins,
    ) {
        let (record, (name, state)) = (&fact.record, &joins.chains.rows()[chain.0 as usize]);
        let at = (state.stream, chain, place);
        self.activity.heard(chain);
        let is_new = participation != Participation::Repeat;
        if let Some(search) = &mut self.search {
            let (record, is_context) =
                (Box::new(record.clone()), participation == Participation::Context);
            search.record(
                place,
                Content::Record { record, is_context, is_repeat: !is_new },
                raised,
                joins,
            );
        }
        if is_new && state.chain.first > Some(0) && state.chain.first == record.link.sequence {
            self.incidents.slice(at, record, self.is_archive.then_some(name));
        }
        if !raised.findings.is_empty() {
            self.incidents.faulty_record(raised, at, record, &mut self.pending, joins);
            self.close_old_cases();
        } else if is_new {
            self.incidents.clean_record(record, &self.pending, joins);
        }
        if is_new {
            self.follow_request(record, at, participation == Participation::Checked, joins);
        }
        if participation == Participation::Checked {
            self.activity.record(chain, record, fact.summary.as_ref().map(Summary::verdict));
            if let (Some(sampler), Payload::Consumption(it)) = (&mut self.sampler, &record.payload)
            {
                sampler.offer(&it.seal, it.action.as_ref(), time_of(record), place);
            }
        }
    }

    /// The findings of the file `path` as a whole.
    pub fn file(&mut self, raised: Raised, path: &str, chain: Option<&Id>, time: Option<Time>) {
        if let Some(search) = &mut self.search {
            search.file(raised, path);
        }
        self.incidents.batch(raised, path, chain, time);
        self.close_old_cases();
    }

    /// The findings of a chain, or of the input as a whole.
    pub fn whole(&mut self, raised: Raised, joins: &Joins) {
        if let Some(search) = &mut self.search {
            search.hold_unfinished(raised);
        }
        for finding in raised.findings.chunks(1) {
            let raised = Raised { findings: finding, ..raised };
            self.incidents.of_all(raised, &mut self.pending, joins);
            self.close_old_cases();
        }
    }

    /// The records that come next are those of the batch file at `path`.
    pub fn begin_batch(&mut self, path: impl Fn() -> String) {
        if let Some(search) = &mut self.search {
            search.begin_batch(&path());
        }
        self.incidents.begin_batch(path);
    }

    /// Notes that `bytes` have been checked in all.
    pub fn progress(&mut self, bytes: u64) {
        if let Some(search) = &mut self.search {
            search.progress(bytes);
        }
    }

    pub fn finish(&mut self) {
        if let Some(search) = &mut self.search {
            search.finish();
        }
        self.incidents.cases.close_all(&mut self.activity.days);
        for debit in std::mem::take(&mut self.pending).open_debits() {
            self.ledger.enter(debit, |account| &mut account.open);
        }
    }

    /// How far each chain reaches and what this run saw of it, in the order of their names.
    pub fn chains(&self, state: &RunState) -> Vec<ChainCoverage> {
        let text = |id: &Id| id.text().into_owned();
        let (mut chains, mut streams_met) = (Vec::new(), BTreeSet::new());
        for (row, (name, it)) in state.joins.chains.rows().iter().enumerate() {
            let stream = &state.joins.streams.rows()[it.stream.0 as usize].0;
            let successor = state.custody.successors.get(&(stream.clone(), name.clone()));
            let own = self.activity.chain(row);
            let is_earlier = row < self.earlier_chains && it.chain.last.is_some();
            chains.push(ChainCoverage {
                stream: self.is_archive.then(|| text(stream)),
                successor: successor.map(text),
                signing_keys: own.keys.iter().copied().collect(),
                stated_key_ids: own.key_ids.iter().map(text).collect(),
                records: own.records,
                first_time: own.dates.first(),
                last_time: own.dates.last(),
                is_silent: is_earlier && successor.is_none() && !own.is_heard,
                clean_start: self.clean_start(row, &it.chain, streams_met.insert(it.stream.0)),
                ..ChainCoverage::of(name, &it.chain, self.is_archive)
            });
        }
        chains.iter_mut().for_each(|chain| chain.stated_key_ids.sort());
        chains.sort_by(|a, b| a.chain_id.cmp(&b.chain_id));
        chains
    }

    /// The declared start that would rid a slice of the findings that its beginning gave.
    ///
    /// None is advised for a chain that follows a checkpoint or another chain of its stream, since
    /// what is missing there is a hole.
    fn clean_start(&self, row: usize, chain: &Chain, opens_stream: bool) -> Option<u64> {
        // In an archive the batches before a slice are missing, unless a start is declared.
        let lacks_batches = self.is_archive && chain.declared_start.is_none();
        let first = chain.first.filter(|&first| first > 0 && lacks_batches);
        let start = self.incidents.gaps.clean_starts.get(&(row as u32)).copied().or(first);
        start.filter(|_| opens_stream && self.earlier_chains == 0)
    }

    fn close_old_cases(&mut self) {
        self.incidents.cases.close_old(&mut self.activity.days);
    }

    /// Keeps the notes of unfinished requests and, if the record `is_checked`, the ledger.
    #[inline]
    fn follow_request(
        &mut self,
        record: &Record,
        (stream, _, place): (StreamRow, ChainRow, Place),
        is_checked: bool,
        joins: &Joins,
    ) {
        let Self { pending, ledger, .. } = self;
        let is_in_flight = || {
            let in_flight = &joins.streams.rows()[stream.0 as usize].1.in_flight;
            in_flight.last_key_value().is_some_and(|((began, _), _)| *began == place)
        };
        // A record that the rules refuse, such as a second settlement, ends no debit.
        let has_ended = |debit: &&Id| !joins.open_debits.contains_key(debit);
        match &record.payload {
            Payload::Commit(commit) => {
                if is_in_flight() {
                    pending.commit(commit, record);
                }
                if is_checked {
                    ledger.commit(commit);
                }
            }
            Payload::Consumption(consumption) if is_in_flight() => {
                pending.seals.insert(consumption.seal.clone(), Postmark::of(record));
            }
            Payload::Rollback(rollback) if has_ended(&&rollback.debit) => {
                if let Some(debit) = pending.refund(&rollback.debit).filter(|_| is_checked) {
                    ledger.enter(debit, |account| &mut account.refunded);
                }
            }
            Payload::Settlement(settlement) => {
                pending.seals.remove(&settlement.seal);
                let Some(outcome) = &settlement.outcome else { return };
                for id in outcome.debits.iter().filter(has_ended) {
                    if !outcome.executed {
                        pending.release(id);
                    } else if let Some(debit) = pending.confirm(id).filter(|_| is_checked) {
                        ledger.enter(&debit, |account| &mut account.confirmed);
                    }
                }
            }
            _ => {}
        }
    }
}
