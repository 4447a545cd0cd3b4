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
        let judge = || {
            let mut breaches = Breaches::default();
            rules::hold_to_model(ruling, &mut breaches);
            Judged { ruling: ruling.clone(), breaches, summary: Summary::of(ruling) }
        };
        let mut report = |judged: &Judged| {
            if !judged.breaches.is_empty() {
                out.0.extend_from_slice(&judged.breaches.0);
            }
            judged.summary.clone()
        };
        // A ruling that no pool shares is a long one, and will not come again.
        if Arc::strong_count(ruling) == 1 {
            return report(&judge());
        }
        let address = Arc::as_ptr(ruling).addr() as u64;
        report(self.0.get_or(address, |judged| Arc::ptr_eq(&judged.ruling, ruling), judge))
    }
}

impl EventExaminer {
    #[inline]
    pub fn examine(&mut self, entry: Value, line: u64) -> EventFact {
        let (mut breaches, mut summary) = (Breaches::default(), None);
        let event = match find_event(entry, &mut self.payload) {
            Found::Foreign => return EventFact { line, breaches, role: Role::Foreign, summary },
            Found::Malformed(fault) => {
                breaches.add(fault);
                None
            }
            Found::Event(entry) => {
                let Some(event) = Event::of_trace(entry, &mut self.pool, &mut breaches) else {
                    let [seal, action] = entry.pick(["seal_ref", "action"]).map(|it| it?.as_str());
                    let seal = seal.filter(|seal| !seal.is_empty()).map(Id::new);
                    let role = Role::Faulty { seal, action: action.map(|it| self.pool.name(it)) };
                    return EventFact { line, breaches, role, summary };
                };
                Some(event)
            }
        };
        if let Some(event) = &event {
            let hold =
                |ruling: &_, out: &mut _| summary = Some(self.memo.hold_to_model(ruling, out));
            judge_event(event, hold, &mut breaches);
        }
        let role = match event {
            Some(Event::Execution(execution)) => Role::Execution(execution),
            Some(Event::Decision { ruling, seal: Some(seal), action, .. })
                if ruling.flags.phase.is_sealing() =>
            {
                Role::Issuance { seal, action: action.map(|action| self.pool.name(action)) }
            }
            Some(Event::Decision { seal, action, .. }) if !breaches.is_empty() => {
                Role::Faulty { seal, action: action.map(|action| self.pool.name(action)) }
            }
            _ => Role::None,
        };
        EventFact { line, breaches, role, summary }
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
        for fact in facts {
            fact.summary = self.hold(&fact.record, &mut fact.breaches);
        }
    }

    /// For a record that was already read, with the `breaches` that reading it showed.
    #[inline]
    pub fn judge(&mut self, record: Record, mut breaches: Breaches, line: u64) -> RecordFact {
        let summary = self.hold(&record, &mut breaches);
        RecordFact { line, breaches, record, summary }
    }

    /// Holds a record to the rules that need no history, and gives its summary.
    #[inline]
    fn hold(&mut self, record: &Record, breaches: &mut Breaches) -> Option<Summary> {
        // A narrow decision's own ruling comes before its re-run.
        let mut first = None;
        let hold = |ruling: &_, out: &mut _| {
            first.get_or_insert(self.memo.hold_to_model(ruling, out));
        };
        judge_record(record, hold, breaches);
        match &record.payload {
            Payload::Decision(Decision::Sealing { .. }) => first,
            Payload::Unsealed { ruling, .. } if !ruling.flags.phase.is_sealing() => first,
            _ => None,
        }
    }
}
