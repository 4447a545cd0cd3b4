//! SPEC.md, "A period of an archive": nothing was cut from its start or from its end.
//!
//! What lies between is held together by `continuity`.

use super::continuity::{Continuity, End};
use crate::evidence::Link;
use crate::evidence::batch::{Extent, Opening};
use crate::evidence::stream_id::StreamId;
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;
use crate::period::Period;
use crate::rules::clock::HOUR;
use crate::time::Time;

pub fn is_earlier(period: Period, batch: &Extent) -> bool {
    batch.time().is_some_and(|time| time < period.start())
}

/// The first sequence that was appended in the period. An earlier batch can run past its start.
pub fn first_appended_in(period: Period, batch: &Extent) -> Option<u64> {
    let is_in_period = |id: StreamId| id.time().is_some_and(|time| time >= period.start());
    let stamps = batch.stamps.iter().filter(|stamp| stamp.id.is_some_and(is_in_period));
    stamps.filter_map(|stamp| stamp.sequence).min()
}

/// The first batch of a stream, with no checkpoint. Every request that reaches into the period
/// began in the hour before it.
pub fn has_context(period: Period, batch: &Extent, out: &mut Breaches) {
    let (asked_for, found) = (Time::from_micros(period.start().micros() - HOUR), batch.time());
    if batch.opening != Opening::Unbound && found.is_none_or(|found| found > asked_for) {
        out.add(TooLittleContext { stream_key: batch.chain.0.clone(), asked_for, found });
    }
}

/// Whether a stream with this first batch has records before the period, which go unchecked.
pub fn leaves_out_the_past(period: Period, batch: &Extent) -> bool {
    batch.opening != Opening::Unbound || is_earlier(period, batch)
}

/// A checkpoint covers the batches that were only context to it, so they would never be checked.
pub fn is_audited_throughout(period: Period, custody: &Continuity, out: &mut Breaches) {
    let asked_for = period.start();
    for (stream_key, &found) in custody.audited_from.iter().filter(|it| *it.1 > asked_for) {
        out.add(PeriodPrecedesCheckpoint { stream_key: stream_key.clone(), asked_for, found });
    }
}

/// The batch that follows the period in a stream, whose latest `chain` has reached `end`.
/// `links` are those of its records.
pub fn is_witness<'a>(
    period: Period,
    ((stream_key, chain_id), end): (&(Id, Id), &End),
    batch: &Extent,
    mut links: impl Iterator<Item = &'a Link>,
    out: &mut Breaches,
) {
    let due = end.sequence.saturating_add(1);
    let links_to_end = match &batch.opening {
        _ if batch.chain.0 != *stream_key => false,
        _ if batch.chain.1 == *chain_id && batch.first > due => {
            return out.add(BatchesMissing { first: due, last: batch.first - 1 });
        }
        // It may overlap the period's last batch, so its first record need not be the next.
        _ if batch.chain.1 == *chain_id => links
            .find(|link| link.sequence == Some(due))
            .is_some_and(|next| end.record_hash.is_none() || next.prev_hash == end.record_hash),
        Opening::Bound(binding) => end.is_named_by(binding),
        Opening::Unbound | Opening::MidChain | Opening::Unreadable => false,
    };
    if !links_to_end || batch.time().is_none_or(|time| time < period.end()) {
        out.add(WitnessUnlinked { chain_id: chain_id.clone(), last: end.sequence });
    }
}

/// A stream that has no batch after the period. `retired` are the heads that the auditor knows.
pub fn is_retired(
    period: Period,
    stream_key: &Id,
    end: Option<&End>,
    retired: &[crate::crypto::Digest],
    out: &mut Breaches,
) {
    let head = end.and_then(|end| end.record_hash.as_ref()?.as_digest());
    if !head.is_some_and(|head| retired.contains(&head)) {
        let found = end.and_then(|end| end.stream_id).and_then(StreamId::time);
        out.add(WitnessMissing { stream_key: stream_key.clone(), asked_for: period.end(), found });
    }
}

/// The first batch of a stream that has none in or before the period. `is_sound` says that it is
/// signed, and is what was signed.
pub fn begins_later(period: Period, batch: &Extent, is_sound: bool, out: &mut Breaches) {
    let found = batch.time();
    let is_genesis = batch.opening == Opening::Unbound && !batch.declares_gap();
    if !is_sound || !is_genesis || found.is_none_or(|time| time < period.end()) {
        let stream_key = batch.chain.0.clone();
        out.add(LateStartUnproven { stream_key, asked_for: period.start(), found });
    }
}
