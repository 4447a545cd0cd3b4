//! Rewrites what the rules remember into a normal form, so that finitely many states stand for
//! logs of every length. No rewriting here can change the clause or class of a later finding.
//! `tests::bytes` holds that claim to `verify`, which rewrites nothing.

use std::hash::Hash;

use super::payload::Legend;
use crate::collections::Table;
use crate::crypto::Digest;
use crate::id::Id;
use crate::place::Place;
use crate::rules::chain::Chain;
use crate::rules::clock::{Cut, HOUR, Moment};
use crate::rules::state::{Joins, Stream, StreamRow, Unfinished};
use crate::time::Time;

/// The hash of the record before, in every chain.
pub const HEAD: Digest = Digest([0; 32]);

const NOW: Moment = Moment(2 * HOUR);
const LONG_AGO: Moment = Moment(NOW.0 - HOUR - 1);

/// The place of the record at hand. Every place in a normal form is before it.
pub fn next_place() -> Place {
    Place::after(1000)
}

/// `elapsed` is the time that passed with the latest record.
pub fn normalise(joins: &mut Joins, elapsed: i64) {
    for (_, stream) in joins.streams.iter_mut() {
        shift_times(stream, elapsed);
        // The rules compare this count only with the number of `gamma`s, of which there are two.
        stream.thresholds.loadings = stream.thresholds.loadings.min(2);
        sort(&mut stream.spent);
    }
    for (_, state) in joins.chains.iter_mut() {
        // A record is held only to the one before it, and each letter's link follows this one.
        if state.chain.last.is_some() {
            state.chain = begun_chain();
        }
    }
    sort(&mut joins.seals);
    sort(&mut joins.debits);
    rank_places(joins);
    drop_places(joins);
}

pub fn begun_chain() -> Chain {
    let place = Place::after(0);
    Chain { first: Some(0), last: Some((0, place)), head: Some((HEAD, place)), ..Chain::default() }
}

/// The rules read only differences between times, and between moments, so the present is moved
/// back to where it was. Whatever is over an hour old stays so, and is given one age: a seal's life
/// is either shorter than that or longer than the calendar. No letter sets the clock back.
fn shift_times(stream: &mut Stream, elapsed: i64) {
    let Stream { clock, grants, in_flight, .. } = stream;
    let ahead = clock.now.0 - NOW.0;
    let moment = |moment: &mut Moment| *moment = Moment(moment.0 - ahead).max(LONG_AGO);
    let long_ago = Legend::START.micros() - HOUR - 1;
    let time = |time: &mut Time| *time = Time::from_micros(long_ago.max(time.micros() - elapsed));

    for grant in grants.values_mut() {
        moment(&mut grant.since);
        grant.time.iter_mut().for_each(time);
    }
    in_flight.values_mut().for_each(moment);
    clock.time.iter_mut().for_each(time);
    if let Cut::At(since) = &mut clock.cut {
        moment(since);
    }
    (clock.now, clock.set_back, clock.horizon) = (NOW, LONG_AGO, Moment(NOW.0 - HOUR));
}

/// A row is found by its key alone.
fn sort<K: Ord + Hash + Clone, V: Clone>(table: &mut Table<K, V>) {
    if !table.rows().is_sorted_by_key(|(key, _)| key) {
        let mut rows: Vec<_> = table.rows().iter().collect();
        rows.sort_by_key(|(key, _)| key);
        *table = table_of(rows.into_iter());
    }
}

/// A record whose place the rules compare with another's. They sort in the order of the log.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    place: Place,
    /// Of a commit and a decision that have one place, the commit counts as the earlier.
    of: MarkOf,
    /// Its moment, while it is in flight.
    since: Option<Moment>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MarkOf {
    Commit,
    Consumption,
    Decision,
}

/// The rules ask two things of places: whether a commit is after a decision, and which of those in
/// flight is the oldest. Each place becomes the least that keeps both answers.
fn rank_places(joins: &mut Joins) {
    let mut ranked = Vec::with_capacity(8);
    for_each_mark(joins, |mark| {
        ranked.push((mark, 0));
        mark.place
    });
    ranked.sort_unstable();
    for at in 0..ranked.len() {
        let later = ranked[at].0;
        let bounds = ranked[..at].iter().map(|&(earlier, rank): &(Mark, u64)| {
            let is_older = earlier.since.zip(later.since).is_some_and(|(old, new)| old < new);
            match (earlier.of, later.of) {
                (MarkOf::Decision, MarkOf::Commit) => rank + 1,
                (MarkOf::Commit, MarkOf::Decision) => rank,
                _ if is_older => rank + 1,
                _ => 0,
            }
        });
        ranked[at].1 = bounds.max().unwrap_or(0);
    }
    let rank = |mark| ranked[ranked.partition_point(|&(other, _)| other < mark)].1;
    for_each_mark(joins, |mark| Place::after(rank(mark)));
}

/// Gives each mark the place that `moved` says.
fn for_each_mark(joins: &mut Joins, mut moved: impl FnMut(Mark) -> Place) {
    let Joins { streams, seals, debits, .. } = joins;
    let since = |row: StreamRow, place, unfinished| {
        streams.rows()[row.0 as usize].1.in_flight.get(&(place, unfinished)).copied()
    };
    for (id, debit) in debits.iter_mut() {
        if let Some(place) = debit.committed {
            let since = since(debit.stream, place, Unfinished::Debit(id.clone()));
            debit.committed = Some(moved(Mark { place, of: MarkOf::Commit, since }));
        }
    }
    let decision = |place| Mark { place, of: MarkOf::Decision, since: None };
    for (id, seal) in seals.iter_mut() {
        if let Some(place) = seal.consumed {
            let since = since(seal.stream, place, Unfinished::Seal(id.clone()));
            seal.consumed = Some(moved(Mark { place, of: MarkOf::Consumption, since }));
        }
        seal.decided = seal.decided.map(|place| moved(decision(place)));
    }
    for (_, Stream { grants, in_flight, .. }) in streams.iter_mut() {
        grants.values_mut().for_each(|grant| grant.place = moved(decision(grant.place)));
        let mut moves = Vec::new();
        for (key @ &(place, ref unfinished), &since) in &*in_flight {
            let is_debit = matches!(unfinished, Unfinished::Debit(_));
            let of = if is_debit { MarkOf::Commit } else { MarkOf::Consumption };
            let new = moved(Mark { place, of, since: Some(since) });
            moves.extend((new != place).then(|| (key.clone(), new, since)));
        }
        for (key, place, since) in moves {
            in_flight.remove(&key);
            in_flight.insert((place, key.1), since);
        }
    }
}

/// Every other place is only shown, as the record that a finding is related to.
fn drop_places(joins: &mut Joins) {
    let first = Place::after(0);
    for (_, Stream { thresholds, spent, .. }) in joins.streams.iter_mut() {
        spent.iter_mut().for_each(|(_, place)| *place = first);
        let digests = thresholds.loaded_last.iter_mut().chain(&mut thresholds.first_decided_under);
        digests.for_each(|(_, place)| *place = first);
    }
    for (_, state) in joins.chains.iter_mut() {
        state.fences.ids.values_mut().for_each(|place| *place = first);
        state.fences.highest.values_mut().for_each(|(_, place)| *place = first);
    }
    joins.debits.iter_mut().for_each(|(_, debit)| debit.ended = debit.ended.and(Some(first)));
}

/// Forgets a decision that no later record names. The rules look one up only by its hash.
pub fn forget_decision(joins: &mut Joins, decision: Digest) {
    for (_, stream) in joins.streams.iter_mut() {
        stream.grants.remove(&decision);
        remove(&mut stream.spent, &decision);
    }
}

/// Likewise for a request's seal, its debit and that debit's epoch. What is in flight stays, since
/// the clock will come to it.
pub fn forget_request(joins: &mut Joins, seal: &Id, debit: &Id, epoch: u64) {
    remove(&mut joins.seals, seal);
    remove(&mut joins.debits, debit);
    joins.open_debits.remove(debit);
    for (_, state) in joins.chains.iter_mut() {
        state.confirmed_epochs.retain(|_, epochs| {
            epochs.words.entry(epoch / 64).and_modify(|word| *word &= !(1 << (epoch % 64)));
            epochs.words.values().any(|&word| word != 0)
        });
    }
}

fn remove<K: Ord + Hash + Clone, V: Clone>(table: &mut Table<K, V>, key: &K) {
    if table.contains(key) {
        *table = table_of(table.rows().iter().filter(|(other, _)| other != key));
    }
}

fn table_of<'a, K: Ord + Hash + Clone + 'a, V: Clone + 'a>(
    rows: impl Iterator<Item = &'a (K, V)>,
) -> Table<K, V> {
    let mut table = Table::default();
    for (key, value) in rows {
        table.entry_or(key, || value.clone());
    }
    table
}
