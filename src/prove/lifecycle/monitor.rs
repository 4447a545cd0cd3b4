//! The promise (SPEC.md, "The promise"), as a monitor that reads a log one letter at a time.
//!
//! It knows nothing of the rules. Each demand opens with the number of its point in the promise:
//!
//! 1. What runs has consumed a seal, in time, for a sound decision that is its own.
//! 2. No seal is consumed, executed, answered or settled as executed twice.
//! 3. The records of a request agree on its action, its tiers and its outcome.
//! 4. A debit ends once and within the hour, and a request that ran under `cbf` confirms one.
//! 5. There are no more floors than loadings of thresholds.

use std::mem::{replace, take};

use super::letter::{Deed, Form, Letter, Plan, Tiers};
use crate::evidence::{ReceiptType, RollbackStatus};

/// The point of the promise that a log has broken.
pub type Point = u8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Monitor {
    /// Each sound decision that is neither spent nor expired.
    grants: [Option<WatchedGrant>; 2],
    seals: [WatchedSeal; 2],
    debits: [WatchedDebit; 2],
    floors: [bool; 2],
    loaded: [bool; 2],
    /// Whether the gateway worked before any loading, and so under one that the log lacks.
    lacks_loading: bool,
    /// Which of the two streams is being read.
    stream: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct WatchedGrant {
    stream: bool,
    action: Deed,
    params: usize,
    tiers: Tiers,
    /// Which debits had been committed before it.
    earlier: [bool; 2],
    half_hours_left: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct WatchedSeal {
    stream: Option<bool>,
    action: Option<Deed>,
    tiers: Option<Tiers>,
    ran: Option<bool>,
    /// Which debits had been committed before its decision, until it is settled.
    earlier: [bool; 2],
    is_consumed: bool,
    has_execution: bool,
    has_receipt: bool,
    is_settled: bool,
    half_hours_unsettled: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct WatchedDebit {
    stream: Option<bool>,
    /// Known once it is committed.
    action: Option<Deed>,
    is_confirmed: Option<bool>,
    has_ended: bool,
    half_hours_open: u8,
}

impl Monitor {
    /// Reads one more letter. After an error, the monitor is of no further use.
    pub fn read(&mut self, letter: Letter) -> Result<(), Point> {
        let stream = self.stream;
        match letter {
            Letter::Loading { thresholds } => self.loaded[thresholds] = true,
            Letter::Commit { debit, action, floor, .. } => {
                let debit = &mut self.debits[debit];
                agree(4, &mut debit.stream, stream)?;
                require(4, debit.action.replace(action).is_none())?;
                self.floors[floor] = true;
                self.lacks_loading |= count(self.loaded) == 0;
                let loadings = count(self.loaded) + usize::from(self.lacks_loading);
                require(5, count(self.floors) <= loadings)?;
            }
            Letter::Decision { decision, action, params, plan: Plan(form, tiers), .. } => {
                let earlier = self.debits.map(|debit| debit.action.is_some());
                // However long a seal claims to live, its request is over within the hour.
                let half_hours_left = if form == Form::Everlasting { 2 } else { 1 };
                let grant =
                    WatchedGrant { stream, action, params, tiers, earlier, half_hours_left };
                self.grants[decision] = (form != Form::Unsound).then_some(grant);
                self.lacks_loading |= count(self.loaded) == 0;
            }
            Letter::Issuance { seal, action, plan: Plan(form, tiers) } => {
                let seal = self.seals[seal].in_stream(stream)?;
                agree(3, &mut seal.action, action)?;
                if form != Form::Narrowed {
                    agree(3, &mut seal.tiers, tiers)?;
                }
            }
            Letter::Consumption { seal, decision, action, params } => {
                let seal = self.seals[seal].in_stream(stream)?;
                once(2, &mut seal.is_consumed)?;
                let grant = self.grants[decision].take().ok_or(1)?;
                require(1, (grant.stream, grant.action, grant.params) == (stream, action, params))?;
                require(1, !seal.is_settled)?;
                agree(3, &mut seal.action, action)?;
                agree(3, &mut seal.tiers, grant.tiers)?;
                seal.earlier = grant.earlier;
            }
            Letter::Execution { seal, action } => {
                let seal = self.seals[seal].in_stream(stream)?;
                require(1, seal.is_consumed)?;
                once(2, &mut seal.has_execution)?;
                agree(3, &mut seal.action, action)?;
            }
            Letter::Receipt { seal, action, kind } => {
                let seal = self.seals[seal].in_stream(stream)?;
                require(1, seal.is_consumed)?;
                once(2, &mut seal.has_receipt)?;
                agree(3, &mut seal.action, action)?;
                agree(3, &mut seal.ran, kind != ReceiptType::Refused)?;
            }
            Letter::Rollback { debit, status } if status != RollbackStatus::Noop => {
                let debit = &mut self.debits[debit];
                agree(4, &mut debit.stream, stream)?;
                agree(4, &mut debit.is_confirmed, false)?;
                debit.end()?;
            }
            Letter::Misrefund { debit, .. } => require(4, self.debits[debit].action.is_none())?,
            Letter::Settlement { seal, executed, tiers, lists, .. } => {
                self.settle(seal, executed, tiers, lists)?;
            }
            Letter::HalfHour => self.wait()?,
            Letter::Hour => self.wait().and_then(|()| self.wait())?,
            Letter::OtherStream => self.stream = !stream,
            _ => {}
        }
        // A receipt can show at any time that a request ran, so this is asked after each letter.
        require(4, self.seals.iter().all(|seal| !seal.is_unpaid() || seal.half_hours_unsettled < 2))
    }

    fn settle(
        &mut self,
        seal: usize,
        executed: bool,
        tiers: Tiers,
        lists: [bool; 2],
    ) -> Result<(), Point> {
        let seal = self.seals[seal].in_stream(self.stream)?;
        let (was_settled, earlier) = (replace(&mut seal.is_settled, true), take(&mut seal.earlier));
        seal.half_hours_unsettled = 0;
        let (true, Some(planned)) = (seal.is_consumed, seal.tiers) else {
            // An abandoned seal is no request.
            return require(1, !executed);
        };
        require(2, !(was_settled && executed))?;
        agree(3, &mut seal.ran, executed)?;
        require(3, tiers.is_within(planned))?;

        let mut is_paid = false;
        for (number, debit) in self.debits.iter_mut().enumerate() {
            if lists[number] && debit.action.is_some() {
                agree(4, &mut debit.stream, self.stream)?;
                require(3, debit.action == seal.action)?;
                agree(4, &mut debit.is_confirmed, executed)?;
                if executed {
                    debit.end()?;
                    is_paid |= earlier[number];
                }
            }
        }
        require(4, is_paid || !(executed && planned.has_cbf()))
    }

    /// Half an hour passes, and a little more.
    fn wait(&mut self) -> Result<(), Point> {
        for grant in &mut self.grants {
            grant.iter_mut().for_each(|grant| grant.half_hours_left -= 1);
            grant.take_if(|grant| grant.half_hours_left == 0);
        }
        for seal in self.seals.iter_mut().filter(|seal| seal.may_owe()) {
            seal.half_hours_unsettled = 2.min(seal.half_hours_unsettled + 1);
        }
        for debit in self.debits.iter_mut().filter(|debit| debit.is_open()) {
            debit.half_hours_open += 1;
            require(4, debit.half_hours_open < 2)?;
        }
        Ok(())
    }

    /// What the result must count as in flight: open debits, and requests that have yet to pay.
    pub fn unfinished(&self) -> (usize, usize) {
        (count(self.debits.map(|it| it.is_open())), count(self.seals.map(|it| it.is_unpaid())))
    }
}

impl WatchedSeal {
    fn in_stream(&mut self, stream: bool) -> Result<&mut Self, Point> {
        agree(2, &mut self.stream, stream).map(|()| self)
    }

    fn may_owe(&self) -> bool {
        self.is_consumed && self.tiers.is_some_and(Tiers::has_cbf) && !self.is_settled
    }

    fn is_unpaid(&self) -> bool {
        self.may_owe() && self.ran == Some(true)
    }
}

impl WatchedDebit {
    fn is_open(&self) -> bool {
        self.action.is_some() && !self.has_ended
    }

    fn end(&mut self) -> Result<(), Point> {
        self.half_hours_open = 0;
        once(4, &mut self.has_ended)
    }
}

fn require(point: Point, holds: bool) -> Result<(), Point> {
    if holds { Ok(()) } else { Err(point) }
}

/// Notes that something has happened, which must not have happened before.
fn once(point: Point, has_happened: &mut bool) -> Result<(), Point> {
    require(point, !replace(has_happened, true))
}

/// Notes what a record says, which must be what any earlier one said.
fn agree<T: Copy + PartialEq>(point: Point, said: &mut Option<T>, says: T) -> Result<(), Point> {
    require(point, *said.get_or_insert(says) == says)
}

fn count(marks: [bool; 2]) -> usize {
    marks.into_iter().filter(|&mark| mark).count()
}
