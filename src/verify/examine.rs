//! The first half of each checker: one entry is read, and held to the rules that need no history.
//!
//! It is a pure function of that entry, so it may run on any thread.

use std::sync::Arc;

use super::coverage::Summary;
use crate::crypto::HashQueue;
use crate::evidence::{
    Decision, Event, Execution, Found, Payload, Pool, Record, RecordReader, Ruling, Slots,
    fill_in_hashes, find_event,
};
use crate::fault::Breaches;
use crate::id::{Id, Name};
use crate::json::{Document, Value};
use crate::rules::{self, stream::judge_record, trace::judge_event};

/// What one entry of a trace says.
pub struct EventFact {
    pub line: u64,
    pub breaches: Breaches,
    pub role: Role,
    /// If it is a well-formed decision.
    pub summary: Option<Summary>,
}

/// An entry's part in the joins of a trace.
pub enum Role {
    /// It is of another type, and has no index.
    Foreign,
    None,
    Issuance {
        seal: Id,
        action: Option<Name>,
    },
    Execution(Execution),
    /// It has no part either. What it says is only shown, beside its findings.
    Faulty {
        seal: Option<Id>,
        action: Option<Name>,
    },
}

/// What one record says.
pub struct RecordFact {
    pub line: u64,
    pub breaches: Breaches,
    pub record: Record,
    /// Each decision has one: a sealed one from its `GOVERNANCE_DECISION`, others from the trace.
    pub summary: Option<Summary>,
}

/// Room to work in, reused from entry to entry.
#[derive(Default)]
pub struct EventExaminer {
    payload: Document,
    pool: Pool,
    memo: Memo,
}

#[derive(Default)]
pub struct RecordExaminer {
    reader: RecordReader,
    memo: Memo,
}

/// What the model's rules said of the rulings that a log repeats.
#[derive(Default)]
struct Memo(Slots<Judged>);

struct Judged {
    /// While this is held, no other ruling can have its address.
    ruling: Arc<Ruling>,
    breaches: Breaches,
    summary: Summary,
}

impl Memo {
    /// Does what [`rules::hold_to_model`] does, and gives the ruling's summary.
    #[inline]
    fn hold_to_model(&mut self, ruling: &Arc<Ruling>, out: &mut Breaches) -> Summary {
        let hold = |out: &mut Breaches| Summary::of(ruling, rules::hold_to_model(ruling, out));
        // A ruling that no pool shares will not come again.
        if Arc::strong_count(ruling) == 1 {
            return hold(out);
        }
        let judge = || {
            let mut breaches = Breaches::default();
            Judged { summary: hold(&mut breaches), breaches, ruling: ruling.clone() }
        };
        let address = Arc::as_ptr(ruling).addr() as u64;
        let is_its_own = |judged: &Judged| Arc::ptr_eq(&judged.ruling, ruling);
        let judged = self.0.get_or(address, is_its_own, judge);
        if !judged.breaches.is_empty() {
            // Most entries that have breaches have no others.
            out.0.reserve_exact(judged.breaches.0.len());
            out.0.extend_from_slice(&judged.breaches.0);
        }
        judged.summary.clone()
    }
}

impl EventExaminer {
    #[inline]
    pub fn examine(&mut self, entry: Value, line: u64) -> EventFact {
        let (mut breaches, mut summary) = (Breaches::default(), None);
        let Self { payload, pool, memo } = self;
        let role = match find_event(entry, payload) {
            Found::Foreign => Role::Foreign,
            Found::Malformed(fault) => {
                breaches.add(fault);
                Role::None
            }
            Found::Event(entry) => match Event::of_trace(entry, pool, &mut breaches) {
                Some(event) => {
                    let hold =
                        |ruling: &_, out: &mut _| summary = Some(memo.hold_to_model(ruling, out));
                    judge_event(&event, hold, &mut breaches);
                    Role::of(event, &breaches, pool)
                }
                None => {
                    let [seal, action] = entry.pick(["seal_ref", "action"]).map(|it| it?.as_str());
                    Role::faulty(seal.filter(|seal| !seal.is_empty()).map(Id::new), action, pool)
                }
            },
        };
        EventFact { line, breaches, role, summary }
    }
}

impl Role {
    #[inline]
    fn of(event: Event, breaches: &Breaches, pool: &mut Pool) -> Self {
        match event {
            Event::Execution(execution) => Self::Execution(execution),
            Event::Decision { ruling, seal: Some(seal), action, .. }
                if ruling.flags.phase.is_sealing() =>
            {
                Self::Issuance { seal, action: action.map(|action| pool.name(action)) }
            }
            Event::Decision { .. } if breaches.is_empty() => Self::None,
            Event::Decision { seal, action, .. } => Self::faulty(seal, action, pool),
        }
    }

    fn faulty(seal: Option<Id>, action: Option<&str>, pool: &mut Pool) -> Self {
        Self::Faulty { seal, action: action.map(|action| pool.name(action)) }
    }
}

impl RecordExaminer {
    /// `entry` is an object. Its fact is not complete before [`Self::conclude`].
    pub fn read(&mut self, entry: Value, line: u64, queue: &mut HashQueue) -> RecordFact {
        let mut breaches = Breaches::default();
        let record = self.reader.read_unhashed(entry, queue, &mut breaches);
        RecordFact { line, breaches, record, summary: None }
    }

    /// Gives the `facts` that were read into `queue` their hashes, and judges them.
    pub fn conclude(&mut self, facts: &mut [RecordFact], queue: &mut HashQueue) {
        fill_in_hashes(facts.iter_mut().map(|fact| &mut fact.record), queue);
        facts.iter_mut().for_each(|fact| self.judge(fact));
    }

    /// Holds a record that has its hash to the rules that need no history, and gives it its summary.
    #[inline]
    pub fn judge(&mut self, RecordFact { record, breaches, summary, .. }: &mut RecordFact) {
        // A narrow decision's own ruling comes before its re-run.
        let mut first = None;
        let hold = |ruling: &_, out: &mut _| {
            first.get_or_insert(self.memo.hold_to_model(ruling, out));
        };
        judge_record(record, hold, breaches);
        *summary = match &record.payload {
            Payload::Decision(Decision::Sealing { .. }) => first,
            Payload::Unsealed { ruling, .. } if !ruling.flags.phase.is_sealing() => first,
            _ => None,
        };
    }
}
