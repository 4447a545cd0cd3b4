//! How much happened: in all, in each chain, on each day and under each action.

use std::collections::{BTreeMap, BTreeSet};

use super::by_name::ByName;
use super::dates::Dates;
use super::facts::time_of;
use crate::crypto::Digest;
use crate::evidence::keys::BatchSigner;
use crate::evidence::{Decision, Payload, ReceiptType, Record};
use crate::id::{Id, Name};
use crate::models::governance::GatewayVerdict;
use crate::rules::state::ChainRow;
use crate::time::{Day, Time};

/// Ten years. Only the first days that are met have counts.
const MOST_DAYS: usize = 3660;
/// A chain lists this many keys, the first that it meets.
const MOST_KEYS: usize = 256;

/// What this run saw of one action.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActionCounts {
    /// `None` for the entries that name none, and for all after the first 256 actions.
    pub action: Option<String>,
    /// Seals that were granted to it as a governed action.
    pub governed: u64,
    /// Seals that were granted to it as an ungoverned one.
    pub ungoverned: u64,
    /// Seals that were consumed or, in a trace, executed. Only a receipt shows that one ran.
    pub consumed: u64,
    /// Receipts that say that it ran.
    pub accepted: u64,
    /// Receipts that do not know whether it ran.
    pub indeterminate: u64,
    /// Receipts that say that it did not run.
    pub refused: u64,
}

/// What this run saw of one day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DayCounts {
    /// Records that were checked.
    pub records: u64,
    /// Decisions, whatever their verdict.
    pub decisions: u64,
    /// Those with the verdict `DENY`.
    pub denied: u64,
    /// Seals that were consumed.
    pub consumed: u64,
    /// Incidents whose cause is dated that day.
    pub incidents: u64,
}

/// What this run saw of one chain.
#[derive(Clone, Default)]
pub struct ChainActivity {
    /// Whether any record was read, be it a repeat or context.
    pub is_heard: bool,
    pub records: u64,
    pub dates: Dates,
    pub keys: BTreeSet<Digest>,
    pub key_ids: BTreeSet<Id>,
}

#[derive(Default)]
pub struct Days {
    rows: BTreeMap<Day, usize>,
    counts: Vec<DayCounts>,
    /// Most records are of the same day as the one before.
    latest: Option<(Day, usize)>,
}

#[derive(Default)]
pub struct Activity {
    pub dates: Dates,
    pub days: Days,
    /// By row.
    chains: Vec<ChainActivity>,
    actions: ByName<ActionCounts>,
}

impl Days {
    #[inline]
    pub fn of(&mut self, time: Option<Time>) -> Option<&mut DayCounts> {
        let day = time?.day();
        if self.latest.is_none_or(|(latest, _)| latest != day) {
            if self.counts.len() < MOST_DAYS && !self.rows.contains_key(&day) {
                self.rows.insert(day, self.counts.len());
                self.counts.push(DayCounts::default());
            }
            self.latest = Some((day, *self.rows.get(&day)?));
        }
        self.latest.map(|(_, row)| &mut self.counts[row])
    }

    pub fn in_order(&self) -> impl Iterator<Item = (Day, DayCounts)> {
        self.rows.iter().map(|(&day, &row)| (day, self.counts[row]))
    }
}

impl Activity {
    /// Counts one checked record, which has a `verdict` if it counts as a decision.
    #[inline]
    pub fn record(&mut self, chain: ChainRow, record: &Record, verdict: Option<GatewayVerdict>) {
        let time = time_of(record);
        self.dates.include(time);
        let chain = self.chain_mut(chain);
        chain.records += 1;
        chain.dates.include(time);
        if let Some(day) = self.days.of(time) {
            day.records += 1;
            day.decisions += u64::from(verdict.is_some());
            day.denied += u64::from(verdict == Some(GatewayVerdict::Deny));
            day.consumed += u64::from(matches!(record.payload, Payload::Consumption(_)));
        }
        match &record.payload {
            Payload::Decision(Decision::Sealing { sealing, .. }) => {
                self.seal(sealing.terms.action.as_ref(), sealing.terms.ruling.flags.governed);
            }
            Payload::Consumption(consumption) => self.consume(consumption.action.as_ref()),
            Payload::Receipt(receipt) => {
                let counts = self.actions.of(receipt.action.as_ref().ok());
                match receipt.kind {
                    ReceiptType::Accepted => counts.accepted += 1,
                    ReceiptType::Indeterminate => counts.indeterminate += 1,
                    ReceiptType::Refused => counts.refused += 1,
                }
            }
            _ => {}
        }
    }

    #[inline]
    pub fn seal(&mut self, action: Option<&Name>, is_governed: bool) {
        let counts = self.actions.of(action);
        counts.governed += u64::from(is_governed);
        counts.ungoverned += u64::from(!is_governed);
    }

    #[inline]
    pub fn consume(&mut self, action: Option<&Name>) {
        self.actions.of(action).consumed += 1;
    }

    #[inline]
    pub fn heard(&mut self, chain: ChainRow) {
        self.chain_mut(chain).is_heard = true;
    }

    pub fn signed(&mut self, chain: ChainRow, signer: &BatchSigner) {
        let ChainActivity { keys, key_ids, .. } = self.chain_mut(chain);
        if keys.len() < MOST_KEYS {
            keys.insert(signer.fingerprint);
        }
        if key_ids.len() < MOST_KEYS && !key_ids.contains(&signer.key_id) {
            key_ids.insert(signer.key_id.clone());
        }
    }

    pub fn chain(&self, row: usize) -> ChainActivity {
        self.chains.get(row).cloned().unwrap_or_default()
    }

    pub fn actions(&self) -> Vec<ActionCounts> {
        let rows = self.actions.rows().into_iter();
        rows.map(|(action, counts)| ActionCounts { action, ..*counts }).collect()
    }

    #[inline]
    fn chain_mut(&mut self, ChainRow(row): ChainRow) -> &mut ChainActivity {
        let row = row as usize;
        if self.chains.len() <= row {
            self.chains.resize_with(row + 1, ChainActivity::default);
        }
        &mut self.chains[row]
    }
}
