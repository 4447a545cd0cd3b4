//! The fold of a run: facts go in, in input order, and the verdict comes out.

use super::audit::Audit;
use super::coverage::{ChainCoverage, Coverage};
use super::options::Options;
use crate::crypto::Digest;
use crate::finding::{Breaches, FileNumber, Place};
use crate::findings::{Findings, Subject};
use crate::input::InputDigest;
use crate::json::Json;
use crate::rule::{Mode, Rule};
use crate::state::{Id, Table};
use crate::verdict::{Error, RULESET, Reason, Verdict};
use crate::{custody, stream, trace};

/// The second half of every checker: all that a checkpoint holds, but for the names of files.
#[derive(Default)]
pub struct State {
    /// Of every period.
    pub inputs: Vec<InputDigest>,
    pub trace: trace::Joins,
    /// A plain stream's one chain has the empty name.
    pub chains: Table<Id, stream::Joins>,
    pub custody: custody::Continuity,
}

/// What a checkpoint says of the periods before this one.
pub struct Earlier {
    pub checkpoint: Digest,
    pub findings: u64,
}

pub struct Run<'a> {
    pub options: &'a Options,
    pub mode: Mode,
    pub keys: Option<Digest>,
    pub earlier: Option<Earlier>,
    pub state: State,
    pub findings: Findings,
    pub coverage: Coverage,
}

impl<'a> Run<'a> {
    pub fn new(mode: Mode, options: &'a Options, keys: Option<Digest>) -> Self {
        let (findings, (state, coverage)) =
            (Findings::new(options.max_findings), Default::default());
        Self { options, mode, keys, earlier: None, state, findings, coverage }
    }

    pub fn progress(&self, bytes: u64) {
        self.options.report_progress(bytes);
    }

    /// Takes in one entry of a trace. A foreign entry has no fact.
    #[inline]
    pub fn event(&mut self, fact: Option<&mut trace::Fact>, place: Place) {
        let Some(fact) = fact else { return self.coverage.skipped += 1 };
        let joins = &mut self.state.trace;
        joins.join(fact, place).unwrap_or_else(|breach| fact.breaches.add(breach));
        let subject =
            Subject { index: Some(joins.next_index), place: Some(place), ..Subject::default() };
        joins.next_index += 1;
        self.findings.add(subject, &fact.breaches);
        let is_execution = matches!(fact.role, trace::Role::Execution { .. });
        self.coverage.count(fact.summary.as_ref(), is_execution, &fact.breaches);
    }

    /// Takes in the next records of the chain `name`, each with its line in `file`.
    pub fn records(&mut self, name: &Id, facts: &mut [(u64, stream::Fact)], file: FileNumber) {
        let joins = self.state.chains.entry(name);
        let start = self.options.start_of(&name.text()).or(joins.chain.declared_start);
        joins.chain.declared_start = start;
        for (line, fact) in facts {
            let (place, sequence) = (file.line(*line), fact.link.sequence);
            let was_started = joins.chain.first.is_some();
            joins.join(fact, place, &self.options.expected);
            let own_id = fact.link.chain_id.as_ref();
            let chain_id = if self.mode == Mode::Archive { Some(name) } else { own_id };
            let subject = Subject { place: Some(place), chain_id, ..Subject::default() };
            if !was_started {
                self.findings.add(subject, &joins.chain.reaches_declared_start());
            }

            // SPEC.md, "A declared start": a record before it is only context.
            if sequence.zip(start).is_some_and(|(sequence, start)| sequence < start) {
                let chain_rules = [Rule::ChainSchema, Rule::ChainHash, Rule::ChainContinuity];
                fact.breaches.0.retain(|breach| chain_rules.contains(&breach.rule));
                self.coverage.context += 1;
            } else {
                self.coverage.count(fact.summary.as_ref(), fact.is_execution(), &fact.breaches);
                self.coverage.event_types.count(fact.event_type.as_ref());
            }
            let (index, in_slice) = (Some(joins.next_index), !joins.chain.is_from_genesis());
            self.findings.add(Subject { index, sequence, in_slice, ..subject }, &fact.breaches);
            joins.next_index += 1;
        }
    }

    pub fn finish(mut self, inputs: Vec<InputDigest>) -> Result<Audit, Error> {
        self.end_chains();
        if self.findings.is_out_of_memory {
            let mend = "too many findings to list; lower --max-findings";
            return Err(Error::unreadable("out of memory", mend));
        }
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
        let verdict = Verdict::new(self.reason(), &evidence);
        let Self { mode, earlier, state, findings, coverage, .. } = self;
        Ok(Audit { verdict, evidence, options, mode, inputs, earlier, state, findings, coverage })
    }

    /// Judges the expectations, and notes how far each chain has come.
    fn end_chains(&mut self) {
        let (expected, is_archive) = (&self.options.expected, self.mode == Mode::Archive);
        let mut chains: Vec<_> = self.state.chains.rows().iter().collect();
        chains.sort_by_cached_key(|(name, _)| name.text());
        let mut of_input = Breaches::default();
        for (name, joins) in &chains {
            let mut of_chain = Breaches::default();
            expected.of_each(joins, if is_archive { &mut of_chain } else { &mut of_input });
            self.findings.add(Subject { chain_id: Some(name), ..Subject::default() }, &of_chain);
            self.coverage.chains.push(ChainCoverage::of(name, joins, is_archive));
        }
        expected.of_any(&Vec::from_iter(chains.iter().map(|(_, joins)| joins)), &mut of_input);
        self.findings.add(Subject::default(), &of_input);
        self.coverage.has_failure_count = expected.publish_failures.is_some();
        let postures = self.state.custody.postures.rows().iter();
        self.coverage.postures = postures.map(|(posture, ())| posture.text().into()).collect();
    }

    /// SPEC.md, "The verdict": the first matching row decides.
    fn reason(&self) -> Reason {
        let earlier = self.earlier.as_ref().map_or(0, |earlier| earlier.findings);
        match self.findings.total() {
            total if total > self.findings.undecided() => Reason::Violated,
            1.. => Reason::Undecided,
            0 if earlier > 0 && self.options.accept_earlier_findings != Some(earlier) => {
                Reason::EarlierFindings
            }
            0 if self.coverage.checked == 0 => Reason::Empty,
            0 => Reason::Conforms,
        }
    }
}
