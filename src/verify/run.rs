//! The second half of each checker: facts go in, in input order, and the verdict comes out.

use super::audit::Audit;
use super::coverage::Coverage;
use super::examine::{EventFact, RecordFact, Role};
use super::findings::{Findings, Subject};
use super::given::Given;
use super::options::Options;
use super::places::FileRow;
use super::state::{Earlier, RunState};
use super::unordered::UnorderedFiles;
use super::views::{Participation, Raised, Views};
use crate::crypto::Digest;
use crate::fault::Breaches;
use crate::id::Id;
use crate::input::InputDigest;
use crate::json::Json;
use crate::memory::{Headroom, reserve};
use crate::rule::Mode;
use crate::rules::HashSightings;
use crate::rules::chain::keep_only_damage;
use crate::rules::repeat::{Novelty, break_off, novelty};
use crate::rules::second_chain::{FIRST_CHAIN, chain_of};
use crate::rules::state::{ChainRow, Joins};
use crate::rules::stream::join_record;
use crate::rules::verdict::{Counts, outstanding, reason};
use crate::time::Time;
use crate::verdict::{Error, RULESET, Verdict};

/// Each chain has state of its own, and in plain files any record can name another.
const MOST_PLAIN_CHAINS: usize = 10_000;

/// One run of `verify`, in any mode.
pub struct Driver<'a> {
    pub options: &'a Options,
    pub mode: Mode,
    pub keys: Option<Digest>,
    pub earlier: Option<Earlier>,
    pub state: RunState,
    pub findings: Findings,
    pub coverage: Coverage,
    /// They are told of everything, and the verdict takes nothing from them.
    pub views: Views,
    /// In a batch of context that runs into the period: the sequence from which findings count.
    pub answers_from: Option<u64>,
    /// If the order of a trace's files is only that of their names.
    pub unordered: Option<UnorderedFiles>,
    /// Whether a record has been joined whose findings all count.
    has_audited: bool,
    headroom: Headroom,
    sightings: HashSightings,
    /// In plain files, the chain of the latest record.
    plain_chain: ChainRow,
}

impl<'a> Driver<'a> {
    pub fn new(mode: Mode, options: &'a Options, keys: Option<Digest>) -> Self {
        Self {
            options,
            mode,
            keys,
            earlier: None,
            state: RunState::default(),
            findings: Findings::new(options.max_findings),
            coverage: Coverage::default(),
            views: Views::new(mode, options.sample.as_ref()),
            answers_from: None,
            unordered: None,
            has_audited: false,
            headroom: Headroom::default(),
            sightings: HashSightings::of(&options.expected),
            plain_chain: FIRST_CHAIN,
        }
    }

    /// Notes that `bytes` have been checked in all, and fails if memory is running out.
    pub fn progress(&mut self, bytes: u64) -> Result<(), Error> {
        self.options.report_progress(bytes);
        self.views.progress(bytes);
        let is_left = self.headroom.is_left(self.findings.places.count, bytes);
        self.needs(is_left)
    }

    fn needs(&self, has_room: bool) -> Result<(), Error> {
        if self.findings.is_out_of_memory || self.views.incidents.cases.is_out_of_memory {
            Err(Error::out_of_memory("there are too many findings to list; lower --max-findings"))
        } else if has_room {
            Ok(())
        } else {
            Err(Error::out_of_memory(
                "every seal, decision and debit is remembered, and so is each finding that is \
                 listed; use a machine with more, or lower --max-findings",
            ))
        }
    }

    /// Takes in the next entries of a trace.
    pub fn events(&mut self, facts: &mut [EventFact], file: FileRow) -> Result<(), Error> {
        let has_room = self.state.trace.seals.try_reserve(facts.len())
            && reserve(&mut self.findings.places.spans, facts.len()).is_ok();
        self.needs(has_room)?;
        // An issuance's seal is new, so its slot is not in the cache.
        self.state.trace.seals.prefetch(facts.iter().filter_map(|fact| match &fact.role {
            Role::Issuance { seal, .. } => Some(seal),
            _ => None,
        }));
        for fact in facts {
            let place = self.findings.places.next(file, fact.line, None);
            if let Some(files) = &self.unordered {
                files.refuse_doubt(fact, file, &self.state.trace, &self.findings.places)?;
            }
            self.views.event(fact, place);
            let EventFact { breaches, role, summary, .. } = fact;
            let joins = &mut self.state.trace;
            match role {
                Role::Foreign => {
                    self.coverage.skipped += 1;
                    continue;
                }
                Role::None | Role::Faulty { .. } => {}
                Role::Issuance { seal, action } => {
                    joins.issue(seal, action.take(), place, breaches)
                }
                Role::Execution(execution) => joins.execute(execution, place, breaches),
            }
            let index = Some(self.state.next_index(ChainRow(0)));
            if !breaches.is_empty() {
                let place = Some(place);
                let findings =
                    self.findings.add(Subject { index, place, chain_id: None }, breaches);
                self.views.faulty_event(
                    role,
                    Raised { place, breaches, findings },
                    &self.state.trace,
                );
            }
            self.coverage.count(summary.as_ref(), matches!(role, Role::Execution(_)), breaches);
        }
        Ok(())
    }

    /// The row of the chain `name`. If it is new, it belongs to the stream `stream_key`.
    pub fn chain(&mut self, name: &Id, stream_key: &Id) -> ChainRow {
        let row = self.state.joins.chain_row(name, stream_key);
        let chain = self.state.joins.chain(row);
        chain.declared_start = self.options.start_of(&name.text()).max(chain.declared_start);
        row
    }

    /// Takes in the next records of one chain.
    pub fn records(
        &mut self,
        chain: ChainRow,
        facts: &mut [RecordFact],
        file: FileRow,
    ) -> Result<(), Error> {
        let has_room = self.state.try_reserve(chain, facts.iter().map(|fact| &fact.record.payload))
            && reserve(&mut self.findings.places.spans, facts.len()).is_ok();
        self.needs(has_room)?;
        if self.mode == Mode::Archive {
            let files = &self.findings.places.files;
            self.views.begin_batch(|| files.path(file).unwrap_or_default());
        }
        for fact in facts {
            self.record(chain, fact, file);
            if self.mode == Mode::Stream && self.state.joins.chains.rows().len() > MOST_PLAIN_CHAINS
            {
                let path = self.findings.places.files.path(file).unwrap_or_default();
                let cause =
                    format!("the input has more than the limit of {MOST_PLAIN_CHAINS} chains");
                return Err(Error::unreadable_at(path, fact.line, None, cause));
            }
        }
        Ok(())
    }

    /// The record is numbered with those of `numbered`, which in an archive is also its chain.
    #[inline]
    fn record(&mut self, numbered: ChainRow, fact: &mut RecordFact, file: FileRow) {
        let RecordFact { line, breaches, record, summary } = fact;
        let place = self.findings.places.next(file, *line, record.link.sequence);
        let joins = &mut self.state.joins;
        let mut chain = numbered;
        if self.mode == Mode::Stream {
            self.plain_chain = chain_of(joins, (self.plain_chain, place), record, breaches);
            chain = self.plain_chain;
        }
        self.sightings.note(&record.link);

        let mut of_repeat = Breaches::default();
        let novelty = novelty(joins, (chain, place), record, &mut of_repeat);
        if novelty == Novelty::New {
            join_record(joins, (chain, place), record, &self.options.expected, breaches);
        }
        let is_context = joins.chain(chain).is_context(&record.link);
        let is_in_period = self.answers_from.is_some_and(|from| record.link.sequence >= Some(from));
        if novelty != Novelty::New || is_context && !is_in_period {
            keep_only_damage(breaches, self.has_audited);
        } else {
            self.has_audited = true;
        }
        if !of_repeat.is_empty() {
            breaches.0.append(&mut of_repeat.0);
        }
        match novelty {
            Novelty::New if is_context => self.coverage.context += 1,
            Novelty::New => self.coverage.count_record(record, summary.as_ref(), breaches),
            Novelty::Repeated(count) => self.coverage.repeated += count,
            Novelty::Old => {}
        }
        let index = Some(self.state.next_index(numbered));
        let chain_id = match self.mode {
            Mode::Archive => Some(&self.state.joins.chains.rows()[chain.0 as usize].0),
            Mode::Trace | Mode::Stream => record.link.chain_id.as_ref(),
        };
        let findings = self.findings.add(Subject { index, place: Some(place), chain_id }, breaches);
        let participation = match novelty {
            Novelty::New if is_context && is_in_period => Participation::Uncounted,
            Novelty::New if is_context => Participation::Context,
            Novelty::New => Participation::Checked,
            Novelty::Repeated(_) | Novelty::Old => Participation::Repeat,
        };
        let raised = Raised { place: Some(place), breaches: &fact.breaches, findings };
        self.views.record(fact, (chain, place), participation, raised, &self.state.joins);
    }

    /// Adds the breaches of the file `path` as a whole.
    pub fn of_file(&mut self, path: &str, chain_id: Option<&Id>, breaches: &Breaches) {
        self.of_batch(path, chain_id, None, breaches);
    }

    /// Likewise, for a file of a batch that began at `time`.
    pub fn of_batch(
        &mut self,
        path: &str,
        chain_id: Option<&Id>,
        time: Option<Time>,
        breaches: &Breaches,
    ) {
        if !breaches.is_empty() {
            let place = Some(self.findings.places.whole(path));
            let findings = self.findings.add(Subject { index: None, place, chain_id }, breaches);
            self.views.file(Raised { place, breaches, findings }, path, chain_id, time);
        }
    }

    /// Adds the breaches of a chain as a whole.
    pub fn of_chain(&mut self, chain_id: &Id, breaches: &Breaches) {
        let subject = Subject { chain_id: Some(chain_id), ..Subject::default() };
        let findings = self.findings.add(subject, breaches);
        self.views.whole(Raised { place: None, breaches, findings }, &self.state.joins);
    }

    pub fn finish(mut self, inputs: Vec<InputDigest>, given: Given) -> Result<Audit, Error> {
        if self.mode != Mode::Trace {
            self.judge_expectations();
            self.cover_state();
        }
        self.views.finish();
        self.needs(true)?;
        let checkpoint = self.earlier.as_ref().map(|earlier| earlier.checkpoint);
        let options = self.options.evidence(self.keys, checkpoint);
        let evidence = Json::object([
            ("claim", self.mode.name().into()),
            ("ruleset", RULESET.into()),
            ("inputs", Json::array(inputs.iter().map(|input| input.sha256.to_string()))),
            ("options", options.clone()),
            ("checked", self.coverage.checked.into()),
        ]);
        self.state.inputs.extend_from_slice(&inputs);

        let earlier = self.earlier.as_ref().map_or(Counts::default(), |earlier| earlier.findings);
        let outstanding = outstanding(earlier, self.options.accept_earlier_findings);
        let reason = reason(self.findings.counts(), outstanding, self.coverage.checked);
        let verdict = Verdict::new(reason, &evidence);
        let Self { mode, earlier, state, findings, coverage, views, .. } = self;
        Ok(Audit {
            verdict,
            evidence,
            options,
            mode,
            inputs,
            given,
            earlier,
            outstanding,
            state,
            findings,
            coverage,
            views,
        })
    }

    /// What a chain in plain files lacks is a finding of the input as a whole.
    fn judge_expectations(&mut self) {
        let (expected, joins) = (&self.options.expected, &mut self.state.joins);
        let mut chains: Vec<_> = joins.chains.iter_mut().collect();
        chains.sort_by_cached_key(|(name, _)| name.text().into_owned());
        let mut of_input = Breaches::default();
        for (name, state) in chains {
            let mut of_chain = Breaches::default();
            let out = if self.mode == Mode::Archive { &mut of_chain } else { &mut of_input };
            break_off(&mut state.chain, out);
            if self.options.start_of(&name.text()).is_some() {
                state.chain.reaches_declared_start(out);
            }
            expected.of_chain(&state.chain, out);
            let subject = Subject { chain_id: Some(name), ..Subject::default() };
            let findings = self.findings.add(subject, &of_chain);
            self.views
                .whole(Raised { place: None, breaches: &of_chain, findings }, &Joins::default());
        }
        expected.of_all(joins, &self.sightings, &mut of_input);
        let findings = self.findings.add(Subject::default(), &of_input);
        self.views.whole(Raised { place: None, breaches: &of_input, findings }, joins);
    }

    /// Notes what the state says of all periods so far.
    fn cover_state(&mut self) {
        let (coverage, state) = (&mut self.coverage, &self.state);
        coverage.chains = self.views.chains(state);
        coverage.count_in_flight(&state.joins);
        coverage.period = self.options.period;
        coverage.migrated_requests = state.migrated_requests;
        coverage.has_failure_count = self.options.expected.publish_failures.is_some();
        let mut postures: Vec<_> = state.custody.postures.iter().collect();
        postures.sort_by_key(|&(_, rank)| rank);
        coverage.postures = postures.iter().map(|(posture, _)| posture.text().into()).collect();
        coverage.batches_without_posture = state.custody.without_posture;
    }
}
