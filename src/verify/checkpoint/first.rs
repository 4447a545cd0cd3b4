//! A checkpoint of format 1, read into today's state (SPEC.md, "Format 1").
//!
//! It kept the joins of each chain apart, and no times or tiers. The chains of a stream are merged
//! here. Every hour starts at the first time after the checkpoint, which is never too early.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::lines::{Lines, too_large};
use crate::crypto::{Digest, Sha256};
use crate::evidence::ReceiptType;
use crate::fault::Class;
use crate::id::{Id, Name};
use crate::input::InputDigest;
use crate::json::Value;
use crate::memory::reserve;
use crate::place::Place;
use crate::rule::Mode;
use crate::rules::chain::Chain;
use crate::rules::clock::Moment;
use crate::rules::continuity::End;
use crate::rules::state::{
    ChainRow, ChainState, Debit, Grant, Number, OpenDebit, Seal, Settled, Stream, Unfinished,
};
use crate::rules::trace::{Issued, TracedSeal};
use crate::verdict::Error;
use crate::verify::places::{FileRow, Places};
use crate::verify::state::RunState;

struct Migration<'a> {
    mode: Mode,
    state: &'a mut RunState,
    places: &'a mut Places,
    /// The chain whose section this is.
    chain: Option<ChainRow>,
    /// By `chain_id`, its `stream_key`.
    streams: BTreeMap<Id, Id>,
    /// The actions of a trace, by their rows.
    actions: Vec<Name>,
    names: BTreeMap<Id, Name>,
}

/// Reads up to the last line, and gives the checkpoint's digest.
pub fn migrate(
    lines: &mut Lines,
    mode: Mode,
    state: &mut RunState,
    places: &mut Places,
) -> Result<Digest, Error> {
    let (streams, actions, names) = Default::default();
    let mut migration = Migration { mode, state, places, chain: None, streams, actions, names };
    lines.all = Some(Sha256::new());
    while lines.advance()? {
        if !migration.try_reserve() {
            return Err(too_large());
        }
        let Some(line) = lines.value() else { break };
        if let Some(checksum) = line.get("sha256") {
            let written = digest(checksum);
            if written.is_none() || written != lines.all.take().map(Sha256::finish) {
                break;
            }
            migration.join_successors();
            return Ok(lines.digests().0);
        }
        let row = line.as_pair().and_then(|(name, row)| Some((name.as_str()?, row)));
        let read = match (line.get("section"), row) {
            (Some(section), _) => migration.section(section),
            (None, Some((name, row))) => migration.row(name, row),
            (None, None) => None,
        };
        let is_name = matches!(row, Some(("inputs" | "file", _)));
        let Some(()) = read else { break };
        lines.is_name = is_name;
    }
    Err(lines.damaged())
}

impl Migration<'_> {
    fn try_reserve(&mut self) -> bool {
        let has_room = match self.chain {
            Some(chain) => {
                self.state.try_reserve(chain, [&crate::evidence::Payload::Inert].into_iter())
            }
            None => self.state.trace.seals.try_reserve(1),
        };
        has_room && reserve(&mut self.places.spans, 4).is_ok()
    }

    fn section(&mut self, section: Value) -> Option<()> {
        self.chain = optional(section, id)?.map(|name| {
            // A chain with no readable attestation has no known stream, so it is one of its own.
            let stream_key = self.streams.get(&name).unwrap_or(&name);
            self.state.joins.chain_row(&name, stream_key)
        });
        Some(())
    }

    fn row(&mut self, name: &str, row: Value) -> Option<()> {
        match (self.chain, name) {
            (chain, "next_index") => {
                let at = chain.map_or(0, |row| row.0 as usize);
                let indices = &mut self.state.next_indices;
                indices.resize(indices.len().max(at + 1), 0);
                indices[at] = row.as_whole()?;
            }
            (None, "inputs") => {
                for input in row.as_array()? {
                    let [name, sha256, bytes] = fields(input)?;
                    let (name, sha256) = (name.as_str()?.into(), digest(sha256)?);
                    self.state.inputs.push(InputDigest { name, sha256, bytes: bytes.as_whole()? });
                }
            }
            (None, _) => self.common_row(name, fields(row)?)?,
            (Some(chain), "chain") => self.chain_row(chain, fields(row)?)?,
            (Some(chain), _) => self.joins_row(chain, name, fields(row)?)?,
        }
        Some(())
    }

    fn common_row(&mut self, name: &str, [key, value]: [Value; 2]) -> Option<()> {
        let chain_key = || fields(key).and_then(|[stream, chain]| id(stream).zip(id(chain)));
        let custody = &mut self.state.custody;
        match name {
            "file" => _ = self.places.files.add(key.as_str()?),
            "action" => self.actions.push(Arc::new(id(key)?)),
            "seal" if self.mode == Mode::Trace => {
                let [issued, executed] = fields(value)?;
                let issued = optional(issued, |issued| {
                    let [place, action, is_reachable] = fields(issued)?;
                    let known = |row: Value| self.actions.get(row.as_whole()? as usize).cloned();
                    let (action, is_reachable) =
                        (optional(action, known)?, is_reachable.as_bool()?);
                    Some(Issued { place: self.place(place)?, action, is_reachable })
                })?;
                let seal = TracedSeal { issued, executed: self.maybe_place(executed)? };
                *self.state.trace.seals.entry(&id(key)?) = seal;
            }
            "last_batch" => {
                let ((stream, chain), [sequence, hash, attestation]) =
                    (chain_key()?, fields(value)?);
                let (sequence, attestation) = (sequence.as_whole()?, digest(attestation)?);
                self.streams.insert(chain.clone(), stream.clone());
                let (record_hash, attestations) = (Some(id(hash)?), [attestation].into());
                let end = End { sequence, record_hash, attestations, stream_id: None };
                custody.set_end(&(stream, chain), end);
            }
            "successor" => _ = custody.successors.insert(chain_key()?, id(value)?),
            "original" => _ = custody.originals.insert(id(key)?, id(value)?),
            "posture" => {
                custody.first_posture.get_or_insert(id(key)?);
                custody.postures.insert(id(key)?, custody.postures.len() as u64);
            }
            _ => return None,
        }
        Some(())
    }

    fn chain_row(&mut self, row: ChainRow, saved: [Value; 7]) -> Option<()> {
        let [first_id, first, last, head, missing, holes, declared_start] = saved;
        let range = |range| fields(range).and_then(|[a, b]| a.as_whole().zip(b.as_whole()));
        let mut chain = Chain {
            id: self.placed(first_id, id)?,
            first: optional(first, Value::as_whole)?,
            last: self.placed(last, Value::as_whole)?,
            head: self.placed(head, digest)?,
            missing: missing.as_array()?.map(range).collect::<Option<_>>()?,
            unnamed: None,
            repeat: None,
            holes: holes.as_whole()?,
            declared_start: optional(declared_start, Value::as_whole)?,
        };
        if chain.holes > chain.missing.len() as u64 {
            chain.unnamed = chain.first.zip(chain.last.map(|(last, _)| last));
        }
        // When the cut was is not known, so its hour may still be running.
        if chain.first > Some(0) || chain.holes > 0 {
            self.of(row).1.clock.cut();
        }
        *self.state.joins.chain(row) = chain;
        Some(())
    }

    fn joins_row(&mut self, chain: ChainRow, name: &str, [key, value]: [Value; 2]) -> Option<()> {
        match name {
            "thresholds" => {
                let (were_loaded, active) = (key.as_bool()?, self.placed(value, digest)?);
                let thresholds = &mut self.of(chain).1.thresholds;
                thresholds.loadings += u64::from(were_loaded);
                thresholds.digests.extend(active.map(|(digest, _)| digest));
                // The latest loading of a stream is in its last chain that has one.
                if thresholds.loaded_last.is_none() || self.is_last_of_stream(chain) {
                    let thresholds = &mut self.of(chain).1.thresholds;
                    thresholds.loaded_last = active.or(thresholds.loaded_last);
                }
            }
            "decision" => self.decision(chain, digest(key)?, fields(value)?)?,
            "seal" => self.seal(chain, &id(key)?, fields(value)?)?,
            "debit" => self.debit(chain, &id(key)?, fields(value)?)?,
            "refusal" => _ = self.of(chain).1.refusals.row(&digest(key)?),
            "fence_id" => {
                let place = self.place(value)?;
                self.of(chain).0.fences.ids.insert(id(key)?, place);
            }
            "fence_epoch" => _ = self.of(chain).0.fences.epochs.insert(key.as_whole()?),
            "fenced_invariant" => {
                let highest = self.placed(value, Value::as_whole)??;
                self.of(chain).0.fences.highest.insert(id(key)?, highest);
            }
            _ => return None,
        }
        Some(())
    }

    fn decision(&mut self, chain: ChainRow, hash: Digest, saved: [Value; 3]) -> Option<()> {
        let [decided, granted, spent] = saved;
        self.state.migrated_requests += 1;
        if let Some(spent) = self.maybe_place(spent)? {
            let stream = self.of(chain).1;
            stream.spent.row_or(&hash, || spent);
            stream.grants.remove(&hash);
            return Some(());
        }
        let granted = optional(granted, |granted| {
            let [action, params_hash] = fields(granted)?;
            self.name(action).zip(digest(params_hash))
        })?;
        let flaw = granted.is_none().then_some(Class::Firm);
        let ((action, params_hash), place) = (granted.unzip(), self.place(decided)?);
        let since = Moment::default();
        let grant = Grant {
            place,
            since,
            flaw,
            action,
            params_hash,
            terms: None,
            time: None,
            seal_ttl_s: None,
        };
        self.of(chain).1.grants.insert(hash, grant);
        Some(())
    }

    /// A request that crossed a restart has rows in two chains, so marks are only ever added.
    fn seal(&mut self, chain: ChainRow, id: &Id, saved: [Value; 4]) -> Option<()> {
        let [consumed, receipt, settled, executed] = saved;
        let consumed = optional(consumed, |consumed| {
            let [place, action] = fields(consumed)?;
            Some((self.place(place)?, optional(action, |action| self.name(action))?))
        })?;
        let receipt = optional(receipt, |receipt| match fields::<2>(receipt)?[1].as_bool()? {
            true => Some(ReceiptType::Accepted),
            false => Some(ReceiptType::Refused),
        })?;
        let settled = optional(settled, |settled| {
            Some(match optional(fields::<2>(settled)?[1], Value::as_bool)? {
                Some(true) => Settled::Executed,
                Some(false) => Settled::NotExecuted,
                None => Settled::IllFormed,
            })
        })?;
        let stream = self.of(chain).0.stream;
        let seal = self.state.joins.seals.entry_or(id, || Seal { stream, ..Seal::default() });
        if let (None, Some((place, action))) = (seal.consumed, consumed) {
            (seal.consumed, seal.action) = (Some(place), action);
        }
        seal.is_executed |= !executed.is_null();
        seal.receipt = seal.receipt.or(receipt);
        seal.settled = seal.settled.or(settled);
        Some(())
    }

    fn debit(&mut self, chain: ChainRow, id: &Id, saved: [Value; 5]) -> Option<()> {
        let [committed, rolled_back, confirmed, cost, invariant] = saved;
        let committed = self.maybe_place(committed)?;
        let (rolled_back, confirmed) =
            (self.maybe_place(rolled_back)?, self.maybe_place(confirmed)?);
        let cost = optional(cost, Value::as_f64)?.map(Number::new);
        let invariant = optional(invariant, |invariant| self.name(invariant))?;

        let stream = self.of(chain).0.stream;
        let joins = &mut self.state.joins;
        let debit = joins.debits.entry_or(id, || Debit { stream, ..Debit::default() });
        debit.committed = debit.committed.or(committed);
        debit.is_rolled_back |= rolled_back.is_some();
        debit.is_confirmed |= confirmed.is_some();
        debit.ended = debit.ended.or(confirmed).or(rolled_back);
        let Some(place) = debit.committed else { return Some(()) };
        let in_flight = &mut joins.streams.at_mut(debit.stream.0 as usize).in_flight;
        let unfinished = (place, Unfinished::Debit(id.clone()));
        if debit.ended.is_some() {
            joins.open_debits.remove(id);
            in_flight.remove(&unfinished);
        } else {
            let open = OpenDebit { chain, cost, invariant, epoch: None };
            joins.open_debits.entry(id.clone()).or_insert(open);
            in_flight.insert(unfinished, Moment::default());
        }
        Some(())
    }

    /// The start of a bound chain is a cut too.
    fn join_successors(&mut self) {
        for (stream_key, _) in self.state.custody.successors.keys() {
            if let Some(stream) = self.state.joins.streams.get_mut(stream_key) {
                stream.clock.cut();
            }
        }
    }

    fn is_last_of_stream(&self, row: ChainRow) -> bool {
        let joins = &self.state.joins;
        let (name, chain) = &joins.chains.rows()[row.0 as usize];
        let stream_key = &joins.streams.rows()[chain.stream.0 as usize].0;
        !self.state.custody.successors.contains_key(&(stream_key.clone(), name.clone()))
    }

    fn of(&mut self, row: ChainRow) -> (&mut ChainState, &mut Stream) {
        let chain = self.state.joins.chains.at_mut(row.0 as usize);
        let stream = self.state.joins.streams.at_mut(chain.stream.0 as usize);
        (chain, stream)
    }

    fn name(&mut self, value: Value) -> Option<Name> {
        let id = id(value)?;
        Some(self.names.entry(id.clone()).or_insert_with(|| Arc::new(id)).clone())
    }

    /// `[file, line]`, where files count from 1.
    fn place(&mut self, value: Value) -> Option<Place> {
        let [file, line] = fields(value)?;
        let file = FileRow(file.as_whole()?.checked_sub(1)?.try_into().ok()?);
        Some(self.places.next(file, line.as_whole()?, None))
    }

    fn maybe_place(&mut self, value: Value) -> Option<Option<Place>> {
        optional(value, |place| self.place(place))
    }

    /// `[value, place]`, or `null`.
    fn placed<'v, T>(
        &mut self,
        value: Value<'v>,
        read: fn(Value<'v>) -> Option<T>,
    ) -> Option<Option<(T, Place)>> {
        optional(value, |pair| {
            let [value, place] = fields(pair)?;
            read(value).zip(self.place(place))
        })
    }
}

/// The outer `None` is damage, and the inner one is `null`.
fn optional<'v, T>(
    value: Value<'v>,
    read: impl FnOnce(Value<'v>) -> Option<T>,
) -> Option<Option<T>> {
    if value.is_null() { Some(None) } else { read(value).map(Some) }
}

fn fields<const N: usize>(array: Value<'_>) -> Option<[Value<'_>; N]> {
    array.as_array()?.take(N + 1).collect::<Vec<_>>().try_into().ok()
}

fn id(value: Value) -> Option<Id> {
    value.as_str().map(Id::new)
}

fn digest(value: Value) -> Option<Digest> {
    Digest::from_hex(value.as_str()?)
}
