//! An honest gateway (SPEC.md, "The honest gateway"), as the test of which record can come next.
//!
//! It knows nothing of the rules. Up to two requests are under way, and the seal, decision and
//! debit of each have its number. A request that has ended leaves its number to a new one.

use super::letter::{Deed, Form, Ground, Letter, Plan, Tiers};
use crate::evidence::{ReceiptType, RollbackStatus};

/// What can go wrong in a gateway that logs the truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    LostRecord,
    Cancellation,
    Crash,
    FailedHook,
    RetriedRollback,
    Failover,
    RepeatedAppend,
    LateFence,
    Redaction,
    CallersWords,
    Rollout,
    OlderRelease,
    PluginRerun,
    NoStageTwo,
    TierHoldsNothing,
    Restart,
    Trimming,
}

/// What one request may do.
#[derive(Clone, Copy)]
pub struct Conduct {
    pub action: Deed,
    pub plans: &'static [Plan],
    pub receipts: &'static [ReceiptType],
    /// If not, they are all shed.
    pub has_trace_events: bool,
    pub mishaps: &'static [Mishap],
}

/// What a gateway may do in one search.
#[derive(Clone, Copy)]
pub struct Deployment {
    /// One for each of the requests that can be under way at once, which are at most two.
    pub requests: &'static [Conduct],
    /// With 2, the thresholds can change.
    pub loadings: usize,
    /// Times, fences and refusals.
    pub others: &'static [Letter],
    /// Those that befall no one request.
    pub mishaps: &'static [Mishap],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gateway {
    pub requests: [Request; 2],
    /// The thresholds that were loaded last.
    loaded: Option<u8>,
    /// The epoch of the latest fence.
    fence: u8,
    has_refused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    pub progress: Progress,
    plan: Plan,
    thresholds: u8,
    has_debit: bool,
    is_consumed: bool,
    /// Once its actuator has answered.
    ran: Option<bool>,
    has_expired: bool,
    /// Whether half an hour has passed since it began.
    is_old: bool,
}

/// The latest record of a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Progress {
    #[default]
    Idle,
    Committed,
    Decided,
    Issued,
    Consumed,
    Executed,
    Answered,
    Refunded,
    Settled,
}
use {Mishap::*, Progress::*};

impl Deployment {
    pub fn has_mishaps(&self) -> bool {
        !self.mishaps.is_empty() || self.requests.iter().any(|it| !it.mishaps.is_empty())
    }

    /// Whether a record that is written may fail to reach the log, while custody is whole.
    pub fn may_lose(&self, letter: Letter) -> bool {
        let mishaps = request_of(letter).map_or(self.mishaps, |it| self.requests[it].mishaps);
        match letter {
            // Shedding is no fault.
            Letter::Issuance { .. } | Letter::Execution { .. } => true,
            Letter::Decision { .. } | Letter::Consumption { .. } => false,
            _ => mishaps.contains(&LostRecord),
        }
    }
}

impl Gateway {
    /// The gateway after it has written `letter`, if it can write that now.
    pub fn write(mut self, letter: Letter, deployment: &Deployment) -> Option<Self> {
        let may = |mishap| deployment.mishaps.contains(&mishap);
        let is_idle = self.requests.iter().all(|request| request.progress == Idle);
        match (letter, self.loaded) {
            (Letter::Loading { thresholds: 0 }, None) => self.loaded = Some(0),
            (_, None) => return None,
            (Letter::Loading { thresholds }, Some(loaded)) => {
                let is_replica = usize::from(loaded) == thresholds;
                allow(deployment.loadings > 1 && (is_replica || is_idle || may(Rollout)))?;
                self.loaded = Some(thresholds as u8);
            }
            (Letter::Fence { epoch }, _) => {
                let is_again = epoch == self.fence && may(RepeatedAppend);
                allow(epoch == self.fence + 1 || is_again || epoch < self.fence && may(Failover))?;
                self.fence = epoch;
            }
            (Letter::Refusal { cites }, _) => {
                allow(match cites {
                    Ground::Policy => true,
                    Ground::Fence(epoch) if epoch == self.fence => true,
                    Ground::Fence(epoch) if epoch == self.fence + 1 && may(LateFence) => true,
                    Ground::SomeFence => self.fence > 0 || may(LateFence),
                    Ground::RedactedFence => may(Redaction),
                    Ground::Fence(_) | Ground::Outage => may(CallersWords),
                })?;
                self.has_refused = true;
            }
            (Letter::Quarantine, _) => allow(self.has_refused)?,
            (Letter::HalfHour, _) => {
                for request in self.requests.iter_mut().filter(|it| it.progress != Idle) {
                    // A request is over within an hour.
                    allow(!request.is_old)?;
                    request.is_old = true;
                    request.has_expired = matches!(request.progress, Decided | Issued);
                }
            }
            (_, Some(loaded)) => {
                let number = request_of(letter)?;
                let request = &mut self.requests[number];
                if let Letter::Commit { floor: thresholds, .. }
                | Letter::Decision { thresholds, .. } = letter
                {
                    let due = if request.progress == Idle { loaded } else { request.thresholds };
                    let is_rolling = request.progress == Idle && may(Rollout);
                    allow(thresholds == usize::from(due) || is_rolling)?;
                    request.thresholds = thresholds as u8;
                }
                request.write(letter, number, &deployment.requests[number])?;
            }
        }
        Some(self)
    }
}

impl Request {
    fn write(&mut self, letter: Letter, number: usize, conduct: &Conduct) -> Option<()> {
        let may = |mishap| conduct.mishaps.contains(&mishap);
        let (Plan(form, planned), is_older) = (self.plan, self.plan.0 == Form::OlderRelease);
        let is_at = |progress, shed_from| {
            self.progress == progress || !conduct.has_trace_events && self.progress == shed_from
        };
        self.progress = match letter {
            Letter::Commit { is_stale, .. } => {
                allow(self.progress == Idle && (!is_stale || may(Failover)))?;
                self.has_debit = true;
                Committed
            }
            Letter::Decision { plan: plan @ Plan(form, tiers), .. } => {
                allow(self.progress <= Committed && tiers.has_cbf() == self.has_debit)?;
                allow(match form {
                    Form::OlderRelease => may(OlderRelease),
                    Form::PluginRerun => may(PluginRerun),
                    Form::Approved => tiers != Tiers::Neither || may(NoStageTwo),
                    _ => true,
                })?;
                (self.plan, self.thresholds) = (plan, 0);
                Decided
            }
            Letter::Issuance { plan, .. } => {
                allow(self.progress == Decided && plan == Plan(form, planned)).map(|()| Issued)?
            }
            Letter::Consumption { .. } => {
                allow(is_at(Issued, Decided) && !self.has_expired && !is_older)?;
                self.is_consumed = true;
                Consumed
            }
            Letter::Execution { .. } => {
                allow(self.progress == if is_older { Issued } else { Consumed })?;
                Executed
            }
            Letter::Receipt { kind, .. } => {
                allow(is_at(Executed, if is_older { Decided } else { Consumed }))?;
                self.ran = Some(kind != ReceiptType::Refused);
                Answered
            }
            // A late denial, an abandoned seal, a write that timed out, a dry run or a refusal.
            Letter::Rollback { status, .. } => {
                allow(self.has_debit && self.progress < Refunded && self.ran != Some(true))?;
                allow(status != RollbackStatus::Noop || may(RetriedRollback))?;
                self.has_expired = false;
                Refunded
            }
            Letter::Settlement { executed, tiers, lists, has_failed, .. } => {
                allow((Decided..Settled).contains(&self.progress) && tiers != Tiers::Neither)?;
                allow(lists[number] == self.has_debit && !lists[1 - number])?;
                let holds_less = planned == Tiers::Both && tiers == Tiers::Cbf;
                allow(tiers == planned || holds_less && may(TierHoldsNothing))?;
                allow(!has_failed || may(FailedHook))?;
                allow(match (executed, self.ran) {
                    (true, Some(ran)) => self.progress == Answered && (ran || may(Cancellation)),
                    (true, None) | (false, Some(true)) => false,
                    (false, _) => !self.has_debit || self.progress == Refunded || has_failed,
                })?;
                Settled
            }
            _ => return None,
        };
        Some(())
    }

    /// Whether it can write nothing more, and yet has not crashed.
    pub fn may_end(&self, conduct: &Conduct) -> bool {
        let may = |mishap| conduct.mishaps.contains(&mishap);
        let Plan(_, tiers) = self.plan;
        match self.progress {
            Idle => false,
            Committed => may(Cancellation),
            Settled => true,
            _ if tiers == Tiers::Neither => true,
            // It was stopped at its decision, and so has no seal to settle.
            Decided | Refunded if !self.is_consumed && self.is_refunded() => true,
            _ => tiers == Tiers::Fiscal && may(TierHoldsNothing),
        }
    }

    pub fn may_crash(&self, conduct: &Conduct) -> bool {
        self.progress != Idle && conduct.mishaps.contains(&Crash)
    }

    fn is_refunded(&self) -> bool {
        !self.has_debit || self.progress == Refunded
    }
}

/// The number of the request that a record belongs to.
pub fn request_of(letter: Letter) -> Option<usize> {
    match letter {
        Letter::Commit { debit, .. } | Letter::Rollback { debit, .. } => Some(debit),
        Letter::Decision { decision, .. } => Some(decision),
        Letter::Issuance { seal, .. }
        | Letter::Consumption { seal, .. }
        | Letter::Execution { seal, .. }
        | Letter::Receipt { seal, .. }
        | Letter::Settlement { seal, .. } => Some(seal),
        _ => None,
    }
}

fn allow(is_possible: bool) -> Option<()> {
    is_possible.then_some(())
}
