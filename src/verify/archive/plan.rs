//! Which batches are read, and in what order (SPEC.md, "The order of reading").

use std::collections::BTreeMap;

use super::chains::{self, KnownChain, ListedChain};
use crate::evidence::batch::{BatchReader, ChainKey};
use crate::evidence::listing::{Batch, Listing, Suffix};
use crate::evidence::stream_id::StreamId;
use crate::period::Period;
use crate::rules::custody::is_where_attested;
use crate::time::{Day, Time};
use crate::verdict::Error;
use crate::verify::state::RunState;

#[derive(Default)]
pub struct ReadingPlan<'a> {
    /// The stream and the name of each chain.
    pub chains: Vec<ChainKey>,
    /// The batches that are checked, or are context, in order.
    pub visits: Vec<Visit<'a>>,
    /// With a period, one for each stream.
    pub sequels: Vec<Sequel<'a>>,
}

#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub batch: &'a Batch,
    /// A place in [`ReadingPlan::chains`].
    pub chain: u32,
    /// The day at which its stream is merged with the others.
    day: Day,
}

/// What follows the period in one stream. `latest` is its chain at the period's end.
pub enum Sequel<'a> {
    Witness {
        latest: u32,
        witness: Visit<'a>,
    },
    None {
        latest: u32,
    },
    /// All its batches follow the period.
    LateStream {
        first: Visit<'a>,
    },
}

/// The day of a batch whose folders name none, and that follows none that do.
const NO_DAY: Day = Time::from_micros(0).day();

impl<'a> ReadingPlan<'a> {
    pub fn of(
        listing: &'a Listing,
        state: &RunState,
        period: Option<Period>,
    ) -> Result<Self, Error> {
        let reader = &mut BatchReader::default();
        let mut chains = chains::list(listing, state, reader)?;
        if let Some(period) = period {
            for chain in &mut chains {
                if let Some(known) = &chain.known {
                    chain.batches.retain(|batch| !is_covered(batch, known, period));
                }
                let end = end_of_period(&chain.batches, period, reader)?;
                chain.later = chain.batches.split_off(end);
                take_in_other_ends(chain);
            }
        }
        let mut streams = BTreeMap::<_, Vec<_>>::new();
        for chain in chains::in_succession(chains, reader)? {
            let stream_key = chain.stream_key.as_ref().unwrap_or(&chain.name);
            streams.entry(stream_key.clone()).or_default().push(chain);
        }

        let mut plan = Self::default();
        plan.visits.reserve_exact(streams.values().flatten().map(|it| it.batches.len()).sum());
        for (stream_key, chains) in streams {
            let (first_chain, mut day) = (plan.chains.len() as u32, NO_DAY);
            for (chain, listed) in (first_chain..).zip(&chains) {
                plan.chains.push((stream_key.clone(), listed.name.clone()));
                for &batch in &listed.batches {
                    let own = match batch.day() {
                        // Context should come first, since most findings there are dropped.
                        None if period.is_some() => attested_day(batch, reader)?,
                        filed => filed,
                    };
                    // The day never goes back, so merging keeps the order within a stream.
                    day = own.map_or(day, |own| own.max(day));
                    plan.visits.push(Visit { batch, chain, day });
                }
            }
            plan.sequels.extend(period.and_then(|_| sequel(&chains, first_chain)));
        }
        plan.visits.sort_by_key(|visit| visit.day);
        Ok(plan)
    }

    /// The batches that the archive's digest covers.
    pub fn covered(&self) -> impl Iterator<Item = &'a Batch> {
        let witnesses = self.sequels.iter().filter_map(|sequel| match sequel {
            Sequel::Witness { witness, .. } => Some(witness),
            Sequel::None { .. } | Sequel::LateStream { .. } => None,
        });
        self.visits.iter().chain(witnesses).map(|visit| visit.batch)
    }
}

/// Two custodians can each sign a chain's last record, one in the period and one after it. A
/// successor may name either attestation, so both are read with the period.
fn take_in_other_ends(chain: &mut ListedChain) {
    let reached = chain.batches.iter().map(|batch| batch.range.1).max();
    if chain.later.iter().all(|batch| Some(batch.range.1) <= reached) {
        let ends = chain.later.extract_if(.., |batch| Some(batch.range.1) == reached);
        chain.batches.extend(ends);
    }
}

fn attested_day(batch: &Batch, reader: &mut BatchReader) -> Result<Option<Day>, Error> {
    Ok(reader.attestation(batch)?.and_then(|it| it.first_id()?.time()).map(Time::day))
}

/// Whether a checkpoint has seen all that the name of this batch promises.
///
/// One from a later day than the checkpoint's last record is new, whatever its sequences.
fn is_covered(batch: &Batch, known: &KnownChain, period: Period) -> bool {
    let is_newer = match (batch.day(), known.last_id.and_then(StreamId::time)) {
        (Some(day), Some(last)) => day > last.day(),
        (Some(day), None) => day >= period.first(),
        (None, _) => false,
    };
    !is_newer && known.chain.has_seen(batch.range)
}

/// How many of one chain's `batches` lie in or before the period.
///
/// The folders only say where to look: the first id of a batch gives it its day. A batch that was
/// moved into the period, or has no readable id there, is checked with it.
fn end_of_period(
    batches: &[&Batch],
    period: Period,
    reader: &mut BatchReader,
) -> Result<usize, Error> {
    let is_filed_by_end = |batch: &&Batch| batch.day().is_some_and(|day| day <= period.last());
    let mut is_later = |batch: &Batch| {
        let attestation = reader.attestation(batch)?;
        let time = attestation.as_ref().and_then(|it| it.first_id()?.time());
        Ok::<_, Error>(match attestation.zip(time) {
            Some((attestation, time)) if is_filed_by_end(&batch) => {
                let path = batch.path_below_root(Suffix::Data);
                time >= period.end() && is_where_attested(&attestation, &path)
            }
            Some((_, time)) => time >= period.end(),
            None => batch.day().is_some_and(|day| day > period.last()),
        })
    };
    let mut end = batches.iter().rposition(is_filed_by_end).map_or(0, |last| last + 1);
    while end < batches.len() && !is_later(batches[end])? {
        end += 1;
    }
    while end > 0 && is_later(batches[end - 1])? {
        end -= 1;
    }
    Ok(end)
}

/// `chains` are those of one stream, in succession, and the first has the place `first_chain`.
fn sequel<'a>(chains: &[ListedChain<'a, '_>], first_chain: u32) -> Option<Sequel<'a>> {
    let placed = || (first_chain..first_chain + chains.len() as u32).zip(chains);
    let visit = |chain, &batch| Visit { batch, chain, day: NO_DAY };
    let restart = placed()
        .find(|(_, listed)| listed.is_later())
        .and_then(|(chain, listed)| Some(visit(chain, listed.later.first()?)));
    let Some((latest, listed)) = placed().rfind(|(_, listed)| !listed.is_later()) else {
        return restart.map(|first| Sequel::LateStream { first });
    };
    let saved = listed.known.as_ref().and_then(|known| Some(known.chain.last?.0));
    let reached = listed.batches.iter().map(|batch| batch.range.1).max().max(saved);
    let next = listed.later.iter().find(|batch| Some(batch.range.1) > reached);
    Some(match next.map(|batch| visit(latest, batch)).or(restart) {
        Some(witness) => Sequel::Witness { latest, witness },
        None => Sequel::None { latest },
    })
}
