//! Processes draw on one pool of funds whose store can fail over to a stale replica.

use std::hash::{Hash, Hasher};

use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use crate::explore::{Model, Property, Variables, check};

const MAX_N: usize = 6;

// These ranges keep every field from overflowing: a balance is at most `InitialPool`, `held` and
// an entry are below `MaxAgentReserve + ReserveAmount`, and each failover adds at most
// `InitialPool` to what can be spent.
pub const ENTRY: ModelEntry = ModelEntry {
    name: "DistributedCBF",
    about: "Can the same funds be spent twice across a failover?",
    shows: "The same funds are never spent twice, even across a failover.",
    shows_in_part: None,
    constants: &[
        ("N", Domain::Number(1, MAX_N as u32), "2"),
        ("InitialPool", Domain::Number(0, 255), "2"),
        ("ReserveAmount", Domain::Number(0, 128), "1"),
        ("MaxAgentReserve", Domain::Number(0, 128), "1"),
        ("MaxFenceEpoch", Domain::Number(0, 255), "4"),
        ("MaxStaleFailovers", Domain::Number(0, 255), "1"),
        ("AllowRestart", Domain::Flag, "true"),
        ("SyncReplication", Domain::Flag, "true"),
        ("Fenced", Domain::Flag, "true"),
    ],
    configs: &[
        ("DistributedCBF", &[]),
        ("DistributedCBF_nosync", &[("SyncReplication", "false")]),
        ("DistributedCBF_unfenced", &[("Fenced", "false")]),
    ],
    is_sweep: false,
    check: |constants, budget| check(&DistributedCbf::new(constants), budget),
};

pub struct DistributedCbf {
    n: usize,
    pool: u8,
    amount: u8,
    max_held: u8,
    max_epoch: u8,
    max_failovers: u8,
    allow_restart: bool,
    sync_replication: bool,
    fenced: bool,
}

/// The arrays have a place for each process. Places from N on never change.
#[derive(Clone, Copy, Eq)]
#[repr(C)]
pub struct State {
    pub primary: Store,
    pub replica: Store,
    /// Reserved, and not yet spent.
    pub held: [u8; MAX_N],
    seen: [u8; MAX_N],
    /// The epoch that the open attempt noted, or [`CLOSED`].
    attempt: [u8; MAX_N],
    pub spent: u16,
    failovers: u8,
}

/// Epochs start at 1.
const CLOSED: u8 = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Store {
    balance: u8,
    pub epoch: u8,
    entry: [u8; MAX_N],
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Read(usize),
    Write(usize),
    WriteReject(usize),
    Commit(usize),
    Rollback(usize),
    AgentRestart(usize),
    Replicate,
    StaleFailover,
}
use Action::*;

impl DistributedCbf {
    pub fn new(constants: &Constants) -> Self {
        Self {
            n: constants.number("N"),
            pool: constants.number("InitialPool"),
            amount: constants.number("ReserveAmount"),
            max_held: constants.number("MaxAgentReserve"),
            max_epoch: constants.number("MaxFenceEpoch"),
            max_failovers: constants.number("MaxStaleFailovers"),
            allow_restart: constants.flag("AllowRestart"),
            sync_replication: constants.flag("SyncReplication"),
            fenced: constants.flag("Fenced"),
        }
    }

    fn may_read(&self, s: &State, p: usize) -> bool {
        s.held[p] < self.max_held
            && s.primary.balance >= self.amount
            && (!self.fenced || s.seen[p] <= s.primary.epoch)
    }

    fn is_admissible(&self, s: &State, p: usize) -> bool {
        s.primary.balance >= self.amount
            && s.primary.epoch < self.max_epoch
            && (!self.fenced || s.attempt[p] == s.primary.epoch)
    }

    fn may_commit(&self, s: &State, p: usize) -> bool {
        !self.sync_replication || s.replica.entry[p] == s.held[p]
    }

    fn exposure(&self, s: &State) -> u32 {
        let counts = |&p: &usize| !self.sync_replication || s.primary.entry[p] == s.held[p];
        u32::from(s.spent) + (0..self.n).filter(counts).map(|p| u32::from(s.held[p])).sum::<u32>()
    }

    /// The balances and `spent` cannot be negative, by their types.
    fn is_in_domain(&self, s: &State) -> bool {
        let is_epoch = |epoch| (1..=self.max_epoch).contains(&epoch);
        let process_is_in_domain = |p: usize| {
            s.held[p] <= self.max_held
                && is_epoch(s.seen[p])
                && (s.attempt[p] == CLOSED || is_epoch(s.attempt[p]))
        };
        is_epoch(s.primary.epoch)
            && is_epoch(s.replica.epoch)
            && s.failovers <= self.max_failovers
            && (0..self.n).all(process_is_in_domain)
    }
}

impl PartialEq for State {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let pairs = self.words().into_iter().zip(other.words());
        pairs.fold(0, |differences, (ours, its)| differences | (ours ^ its)) == 0
    }
}

impl Hash for State {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words().into_iter().for_each(|word| hasher.write_u64(word));
    }
}

impl State {
    /// Every field, in the order in which they lie, so that a state is read in five loads.
    #[inline(always)]
    fn words(&self) -> [u64; 5] {
        let Self { primary, replica, held, seen, attempt, spent, failovers } = self;
        let store = |&Store { balance, epoch, entry: [a, b, c, d, e, f] }| {
            [balance, epoch, a, b, c, d, e, f]
        };
        let (primary, replica, spent) = (store(primary), store(replica), spent.to_le_bytes());
        let (mut bytes, mut length) = ([0; 40], 0);
        for field in [&primary[..], &replica, held, seen, attempt, &spent, &[*failovers]] {
            bytes[length..][..field.len()].copy_from_slice(field);
            length += field.len();
        }
        std::array::from_fn(|i| u64::from_le_bytes(bytes.as_chunks().0[i]))
    }

    fn raise_epoch(&mut self, p: usize) {
        self.primary.epoch += 1;
        self.seen[p] = self.primary.epoch;
    }

    fn release(&mut self, p: usize) {
        (self.held[p], self.primary.entry[p], self.replica.entry[p]) = (0, 0, 0);
    }
}

impl Model for DistributedCbf {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        let store = Store { balance: self.pool, epoch: 1, entry: [0; MAX_N] };
        let (held, seen, attempt) = ([0; MAX_N], [1; MAX_N], [CLOSED; MAX_N]);
        vec![State { primary: store, replica: store, held, seen, attempt, spent: 0, failovers: 0 }]
    }

    fn actions(&self) -> Vec<Action> {
        let of = |p| [Read(p), Write(p), WriteReject(p), Commit(p), Rollback(p), AgentRestart(p)];
        (0..self.n).flat_map(of).chain([Replicate, StaleFailover]).collect()
    }

    #[inline(always)]
    fn step(&self, s: &State, action: Action) -> Option<State> {
        let epoch = s.primary.epoch;
        let is_open = |p: usize| s.attempt[p] != CLOSED;
        let holds = |p: usize| s.held[p] > 0;
        let lags = || s.replica != s.primary;
        let mut next = *s;
        match action {
            Read(p) if !is_open(p) && self.may_read(s, p) => {
                next.attempt[p] = epoch;
                next.seen[p] = s.seen[p].max(epoch);
            }
            Write(p) if is_open(p) && self.is_admissible(s, p) => {
                next.attempt[p] = CLOSED;
                next.primary.balance -= self.amount;
                next.primary.entry[p] += self.amount;
                next.held[p] += self.amount;
                next.raise_epoch(p);
            }
            WriteReject(p) if is_open(p) && !self.is_admissible(s, p) => next.attempt[p] = CLOSED,
            Commit(p) if holds(p) && self.may_commit(s, p) => {
                next.spent += u16::from(s.held[p]);
                next.release(p);
            }
            Rollback(p) if holds(p) && !is_open(p) && epoch < self.max_epoch => {
                next.primary.balance += s.primary.entry[p];
                next.release(p);
                next.raise_epoch(p);
            }
            AgentRestart(p)
                if self.allow_restart && !holds(p) && !is_open(p) && s.seen[p] != epoch =>
            {
                next.seen[p] = epoch;
            }
            Replicate if lags() => next.replica = s.primary,
            StaleFailover if lags() && s.failovers < self.max_failovers => {
                next.primary = s.replica;
                next.failovers += 1;
            }
            _ => return None,
        }
        Some(next)
    }

    #[inline(always)]
    fn each_step(&self, s: &State, _: &[Action], mut visit: impl FnMut(usize, State)) {
        let mut place = 0;
        let mut take = |next: Option<State>| {
            if let Some(next) = next {
                visit(place, next);
            }
            place += 1;
        };
        for p in 0..self.n.min(MAX_N) {
            take(self.step(s, Read(p)));
            take(self.step(s, Write(p)));
            take(self.step(s, WriteReject(p)));
            take(self.step(s, Commit(p)));
            take(self.step(s, Rollback(p)));
            take(self.step(s, AgentRestart(p)));
        }
        take(self.step(s, Replicate));
        take(self.step(s, StaleFailover));
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("TypeOK", "every field is in its domain", Self::is_in_domain),
            Property::<Self>::always(
                "SP1_NoDoubleSpend",
                "what is spent or held is at most the pool",
                |m, s| m.exposure(s) <= m.pool.into(),
            ),
            Property::<Self>::always(
                "SP2_NoOvercommit",
                "what is spent, held or still in the balance is at most the pool",
                |m, s| m.exposure(s) + u32::from(s.primary.balance) <= m.pool.into(),
            ),
            Property::<Self>::step(
                "SP4_FenceEpochMonotonic",
                "only a failover lowers the epoch",
                |_, old, new| {
                    new.primary.epoch >= old.primary.epoch || new.failovers > old.failovers
                },
            ),
        ]
    }

    fn variables(&self, s: &State) -> Variables {
        let attempts = s.attempt[..self.n].iter().map(|&epoch| (epoch != CLOSED).then_some(epoch));
        let shown = Variables::default()
            .with("balance", s.primary.balance)
            .with("epoch", s.primary.epoch)
            .with_each("entry", &s.primary.entry[..self.n])
            .with("replica.balance", s.replica.balance)
            .with("replica.epoch", s.replica.epoch)
            .with_each("replica.entry", &s.replica.entry[..self.n])
            .with_each("held", &s.held[..self.n])
            .with_each("seen", &s.seen[..self.n])
            .with("spent", s.spent)
            .with("failovers", s.failovers);
        (0..)
            .zip(attempts)
            .fold(shown, |all, (p, epoch)| all.with_option(format!("attempt[{p}]"), epoch))
    }
}
