//! `CBF_COMMIT` and `CBF_ROLLBACK` as typed values (SPEC.md, "Debits").

use super::pool::Pool;
use crate::fault::{Breaches, Fault};
use crate::id::{Id, Name};
use crate::json::Value;
use crate::member::{Member, Misfit, let_members};
use crate::named::named;

#[derive(Clone, Debug)]
pub struct Commit {
    pub debit: Id,
    pub invariant: Option<Name>,
    pub action: Option<Name>,
    pub epoch: Option<u64>,
    /// It is known even if another of the amounts is no number.
    pub cost: Option<f64>,
    pub amounts: Option<Amounts>,
}

#[derive(Clone, Copy, Debug)]
pub struct Amounts {
    pub state_before: f64,
    pub cost: f64,
    pub state_after: f64,
    pub threshold: f64,
    pub gamma: f64,
    pub h_t: f64,
    pub h_next: f64,
}

#[derive(Clone, Debug)]
pub struct Rollback {
    pub debit: Id,
    pub invariant: Option<Name>,
    pub status: RollbackStatus,
    pub state_before: f64,
    pub restore: f64,
    pub state_after: f64,
}

named! {
    pub enum RollbackStatus {
        Refunded = "ROLLED_BACK",
        Unledgered = "ROLLED_BACK_UNLEDGERED",
        Noop = "NOOP",
    }
}

impl Commit {
    pub(super) fn read(payload: Value, pool: &mut Pool, out: &mut Breaches) -> Option<Self> {
        let_members!(payload =>
            debit_id, invariant_id, action, fence_epoch,
            state_before, cost, state_after, threshold, gamma, h_t, h_next
        );
        let misfit = |member| Fault::CommitMisfit { member };
        let debit = Id::new(out.fit(debit_id.text(), misfit)?);
        out.fit(invariant_id.text(), misfit);
        let amounts = || {
            Ok(Amounts {
                state_before: state_before.number()?,
                cost: cost.number()?,
                state_after: state_after.number()?,
                threshold: threshold.number()?,
                gamma: gamma.number()?,
                h_t: h_t.number()?,
                h_next: h_next.number()?,
            })
        };
        let amounts = out.fit(amounts(), misfit);
        Some(Self {
            debit,
            invariant: name(invariant_id, pool),
            action: name(action, pool),
            epoch: fence_epoch.value.and_then(Value::as_whole),
            cost: amounts.map(|amounts| amounts.cost).or_else(|| cost.number().ok()),
            amounts,
        })
    }
}

impl Rollback {
    pub(super) fn read(payload: Value, pool: &mut Pool, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => debit_id, invariant_id, status, state_before, restore, state_after);
        let mut read = || -> Result<Self, Misfit> {
            Ok(Self {
                debit: Id::new(debit_id.text()?),
                invariant: name(invariant_id, pool),
                status: status.one_of(RollbackStatus::ALL, RollbackStatus::name)?,
                state_before: state_before.number()?,
                restore: restore.number()?,
                state_after: state_after.number()?,
            })
        };
        out.fit(read(), |member| Fault::RollbackMisfit { member })
    }
}

fn name(member: Member, pool: &mut Pool) -> Option<Name> {
    member.as_str().map(|text| pool.name(text))
}
