//! What a verdict rests on. None of it grows with the log.
//!
//! Only `checked` bears on a verdict: a run that checked nothing does not pass.

use std::sync::Arc;

use crate::collections::Table;
use crate::crypto::Digest;
use crate::evidence::{Payload, Record, Ruling};
use crate::fault::Breaches;
use crate::id::Id;
use crate::models::governance::{GatewayVerdict, Phase, Profile, Results, StateClass};
use crate::period::Period;
use crate::rules::chain::Chain;
use crate::rules::reachable::Projection;
use crate::rules::state::{Joins, Unfinished};
use crate::time::Time;

/// A tally keeps this many names, the first that it meets.
const MOST_NAMES: usize = 256;
/// A timeline has at most this many stretches.
const MOST_STRETCHES: usize = 96;

/// Of this run alone, but for `chains` and `postures`, which span all periods.
#[derive(Default)]
pub struct Coverage {
    pub checked: u64,
    /// Foreign entries of a trace.
    pub skipped: u64,
    /// Records before a declared start.
    pub context: u64,
    /// Records that came again, and were shown to be the ones that had been checked.
    pub repeated: u64,
    /// Decisions that `reachable` does not hold to the model, which has no state for them.
    pub exempt_decisions: u64,
    /// Records that lack a member which some clause would read.
    pub unjudged_records: u64,
    pub migrated_requests: u64,
    pub debits_in_flight: u64,
    pub seals_in_flight: u64,
    /// Of a stream's records.
    pub event_types: Tally,
    pub failing_tiers: Tally,
    /// Decisions, by profile, phase and results.
    states: [[[u64; Results::ALL.len()]; Phase::ALL.len()]; Profile::ALL.len()],
    /// The checked entries, in equal stretches of `2^stretch_bits`; the last may be shorter.
    pub timeline: Vec<Stretch>,
    pub stretch_bits: u32,
    pub chains: Vec<ChainCoverage>,
    /// Whether `evidence_loss` had the gateway's own count to judge.
    pub has_failure_count: bool,
    pub period: Option<Period>,
    pub batches: u64,
    /// Batches before the period.
    pub context_batches: u64,
    /// Batches after it, each of which was to show that a stream is complete.
    pub witnesses: u64,
    /// Files that were ignored for their well-known names.
    pub litter: u64,
    pub postures: Vec<String>,
    pub batches_without_posture: u64,
}

/// What is counted of a decision.
#[derive(Clone, Debug)]
pub struct Summary {
    verdict: GatewayVerdict,
    /// `None` if the plan names a tier twice.
    state: Option<StateClass>,
    is_exempt: bool,
    is_governed: bool,
    /// Its ruling, if any tier failed.
    failed: Option<Arc<Ruling>>,
}

/// Counts over some entries that follow each other.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub entries: u64,
    /// Decisions, in the order of [`GatewayVerdict::ALL`].
    pub verdicts: [u64; GatewayVerdict::ALL.len()],
    /// In a stream, the seals consumed.
    pub executions: u64,
    /// Entries with any finding.
    pub faulty: u64,
}

#[derive(Default)]
pub struct Tally {
    named: Table<Id, u64>,
    other: u64,
}

/// How far one chain reaches, over this period and those before it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChainCoverage {
    /// Unless no record gave one.
    pub chain_id: Option<String>,
    /// The first valid sequence. The chain is from genesis if this is 0, and else a slice.
    pub first_sequence: Option<u64>,
    /// The last valid sequence.
    pub last_sequence: Option<u64>,
    /// The last `record_hash`. Compare it with one obtained elsewhere.
    pub head_hash: Option<Digest>,
    /// The declared start, before which nothing is claimed.
    pub from_sequence: Option<u64>,
    /// The first and last sequence of each of the first 256 gaps.
    pub missing: Vec<(u64, u64)>,
    /// How many gaps there are.
    pub gaps: u64,
    /// Without signatures, whoever holds the log could have rewritten it.
    pub signatures_checked: bool,
    /// In an archive, its `stream_key`.
    pub stream: Option<String>,
    /// The chain that is bound to its end.
    pub successor: Option<String>,
    /// The keys whose signatures on its batches this run verified, up to 256. Each is the SHA-256
    /// of the key's DER form.
    pub signing_keys: Vec<Digest>,
    /// What those batches call their keys, up to 256. No signature covers these ids.
    pub stated_key_ids: Vec<String>,
    /// How many of its records this run checked.
    pub records: u64,
    /// The earliest time of those records.
    pub first_time: Option<Time>,
    /// The latest.
    pub last_time: Option<Time>,
    /// Whether a checkpoint knows it, it has no successor, and this run read no record of it.
    pub is_silent: bool,
    /// For a slice: the declared start that leaves out the requests that its beginning cuts.
    pub clean_start: Option<u64>,
}

impl Summary {
    pub fn of(ruling: &Arc<Ruling>, projection: Option<Projection>) -> Self {
        Self {
            verdict: ruling.flags.verdict,
            is_exempt: projection.as_ref().is_some_and(|it| it.is_exempt(ruling)),
            is_governed: ruling.flags.governed,
            state: projection.map(|projection| projection.state),
            failed: ruling.outcomes.iter().any(|outcome| !outcome.passed).then(|| ruling.clone()),
        }
    }

    pub fn verdict(&self) -> GatewayVerdict {
        self.verdict
    }

    pub fn is_governed(&self) -> bool {
        self.is_governed
    }
}

impl Coverage {
    /// Counts one checked record.
    #[inline]
    pub fn count_record(
        &mut self,
        record: &Record,
        decision: Option<&Summary>,
        breaches: &Breaches,
    ) {
        self.count(decision, matches!(record.payload, Payload::Consumption(_)), breaches);
        self.event_types.count(record.event_type.as_ref());
        self.unjudged_records += u64::from(!record.has_all_members());
    }

    pub fn count_in_flight(&mut self, joins: &Joins) {
        let streams = joins.streams.rows().iter();
        for (_, unfinished) in streams.flat_map(|(_, stream)| stream.in_flight.keys()) {
            match unfinished {
                Unfinished::Debit(_) => self.debits_in_flight += 1,
                Unfinished::Seal(_) => self.seals_in_flight += 1,
            }
        }
    }

    /// Counts one checked entry.
    #[inline]
    pub fn count(&mut self, decision: Option<&Summary>, is_execution: bool, breaches: &Breaches) {
        if self.checked >> self.stretch_bits == MOST_STRETCHES as u64 {
            self.timeline = self.timeline.chunks(2).map(Stretch::sum).collect();
            self.stretch_bits += 1;
        }
        let at = (self.checked >> self.stretch_bits) as usize;
        if at == self.timeline.len() {
            self.timeline.push(Stretch::default());
        }
        let stretch = &mut self.timeline[at];
        self.checked += 1;
        stretch.entries += 1;
        stretch.executions += u64::from(is_execution);
        stretch.faulty += u64::from(!breaches.is_empty());
        let Some(Summary { verdict, state, is_exempt, failed, .. }) = decision else { return };
        stretch.verdicts[*verdict as usize] += 1;
        if let Some(class) = state {
            self.states[class.profile as usize][class.phase as usize][class.results as usize] += 1;
        }
        self.exempt_decisions += u64::from(*is_exempt);
        let outcomes = failed.iter().flat_map(|ruling| &ruling.outcomes);
        for outcome in outcomes.filter(|outcome| !outcome.passed) {
            self.failing_tiers.count(Some(&outcome.tier));
        }
    }

    /// The counts over all checked entries.
    pub fn total(&self) -> Stretch {
        Stretch::sum(&self.timeline)
    }

    /// How many decisions projected to this class of state.
    pub fn decisions_in(&self, profile: Profile, phase: Phase, results: Results) -> u64 {
        self.states[profile as usize][phase as usize][results as usize]
    }
}

impl Stretch {
    fn sum(stretches: &[Self]) -> Self {
        let sum = |count: &dyn Fn(&Self) -> u64| stretches.iter().map(count).sum();
        Self {
            entries: sum(&|stretch| stretch.entries),
            verdicts: std::array::from_fn(|verdict| sum(&|stretch| stretch.verdicts[verdict])),
            executions: sum(&|stretch| stretch.executions),
            faulty: sum(&|stretch| stretch.faulty),
        }
    }

    pub fn decisions(&self) -> u64 {
        self.verdicts.iter().sum()
    }
}

impl Tally {
    pub fn count(&mut self, name: Option<&Id>) {
        match name.filter(|name| self.named.rows().len() < MOST_NAMES || self.named.contains(name))
        {
            Some(name) => *self.named.entry(name) += 1,
            None => self.other += 1,
        }
    }

    /// The commonest first, and `other` last. A name that is itself `other` counts there.
    pub fn counts(&self) -> Vec<(String, u64)> {
        let named =
            self.named.rows().iter().map(|(name, count)| (name.text().into_owned(), *count));
        let (mut counts, same): (Vec<_>, Vec<_>) = named.partition(|(name, _)| name != "other");
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let other = self.other + same.iter().map(|(_, count)| count).sum::<u64>();
        counts.extend((other > 0).then(|| ("other".into(), other)));
        counts
    }
}

impl ChainCoverage {
    pub(super) fn of(name: &Id, chain: &Chain, is_archive: bool) -> Self {
        let id = if is_archive { Some(name) } else { chain.id.as_ref().map(|(id, _)| id) };
        Self {
            chain_id: id.map(|id| id.text().into()),
            first_sequence: chain.first,
            last_sequence: chain.last.map(|(sequence, _)| sequence),
            head_hash: chain.head.map(|(hash, _)| hash),
            from_sequence: chain.declared_start,
            missing: chain.missing.clone(),
            gaps: chain.holes,
            signatures_checked: is_archive,
            ..Self::default()
        }
    }

    /// Whether the chain starts at sequence 0.
    pub fn is_from_genesis(&self) -> bool {
        self.first_sequence == Some(0)
    }
}
