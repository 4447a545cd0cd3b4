//! The records of a model's log, with only the members in which they differ.
//!
//! Seals, decisions, debits, parameters, thresholds, floors and `gamma`s are numbered 0 or 1.

use std::fmt;

use crate::evidence::{ReceiptType, RollbackStatus};
use crate::models::values::values;

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Letter {
    Loading { thresholds: usize },
    /// A stale one has the `fence_epoch` that every stale one has. Any other has a new epoch.
    Commit { debit: usize, action: Deed, floor: usize, gamma: usize, is_stale: bool },
    /// A decision is named by its hash, so a second with one number is a new one in its stead.
    Decision { decision: usize, action: Deed, params: usize, plan: Plan, thresholds: usize },
    /// The sealed trace event.
    Issuance { seal: usize, action: Deed, plan: Plan },
    Consumption { seal: usize, decision: usize, action: Deed, params: usize },
    /// The `EXECUTED` trace event.
    Execution { seal: usize, action: Deed },
    Receipt { seal: usize, action: Deed, kind: ReceiptType },
    Rollback { debit: usize, status: RollbackStatus },
    /// A refund of another amount than was taken, or else of that amount to another invariant.
    Misrefund { debit: usize, is_of_other_amount: bool },
    Settlement { seal: usize, executed: bool, tiers: Tiers, lists: [bool; 2], has_failed: bool },
    Fence { epoch: u8 },
    Refusal { cites: Ground },
    Quarantine,
    /// A record that says only that 31 minutes have passed, which is longer than a seal lives.
    HalfHour,
    /// Likewise, for twice as long.
    Hour,
    /// A record that says nothing, and is the first of an export that starts in mid-chain.
    Slice,
    /// Likewise, but the first after a hole.
    Hole,
    /// Likewise, but the first of a chain that is bound to the one before.
    Restart,
    /// No record: the log goes on in the other of two streams.
    OtherStream,
}

// The action that is asked for.
values! { Deed: Pay, Quote }

// The stage-2 tiers of a plan, or those of them that held something.
values! { Tiers: Neither, Cbf, Fiscal, Both }

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Plan(pub Form, pub Tiers);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    #[default]
    Allowed,
    /// Its tiers are those of its re-run, which its sealed trace event does not state.
    Narrowed,
    /// Under `POST_HITL`.
    Approved,
    /// Likewise, with a read-only plugin that asked to run again.
    PluginRerun,
    /// Its `seal_ttl_s` is longer than the calendar.
    Everlasting,
    /// It is allowed though a tier failed.
    Unsound,
    OlderRelease,
}

/// What a refusal gives as its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ground {
    Policy,
    Fence(u8),
    /// A fence, by neither its id nor its epoch.
    SomeFence,
    RedactedFence,
    Outage,
}

/// As a counterexample shows it.
impl fmt::Display for Letter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let only_if = |holds, words| if holds { words } else { "" };
        match *self {
            Self::Loading { thresholds } => write!(f, "Loading of thresholds {thresholds}"),
            Self::Commit { debit, action, floor, gamma, is_stale } => {
                let stale = only_if(is_stale, ", stale");
                write!(
                    f,
                    "Commit of debit {debit}: {action:?}, floor {floor}, gamma {gamma}{stale}"
                )
            }
            Self::Decision { decision, action, params, plan: Plan(form, tiers), thresholds } => {
                write!(f, "Decision {decision}: {action:?}({params}), {form:?}, {tiers:?}")?;
                f.write_str(only_if(thresholds == 1, ", thresholds 1"))
            }
            Self::Issuance { seal, action, plan: Plan(form, tiers) } => {
                write!(f, "Issuance of seal {seal}: {action:?}, {form:?}, {tiers:?}")
            }
            Self::Consumption { seal, decision, action, params } => {
                write!(f, "Consumption of seal {seal}: {action:?}({params}), decision {decision}")
            }
            Self::Execution { seal, action } => write!(f, "Execution of seal {seal}: {action:?}"),
            Self::Receipt { seal, action, kind } => {
                write!(f, "Receipt for seal {seal}: {action:?}, {kind:?}")
            }
            Self::Rollback { debit, status } => write!(f, "Rollback of debit {debit}: {status:?}"),
            Self::Misrefund { debit, is_of_other_amount } => {
                let other = if is_of_other_amount { "amount" } else { "invariant" };
                write!(f, "Rollback of debit {debit}: Refunded, with another {other}")
            }
            Self::Settlement { seal, executed, tiers, lists, has_failed } => {
                let (not, failed) = (only_if(!executed, "not "), only_if(has_failed, ", failed"));
                let debits = Vec::from_iter((0..2).filter(|&debit| lists[debit]));
                write!(f, "Settlement of seal {seal}: {not}executed, {tiers:?}, {debits:?}{failed}")
            }
            _ => write!(f, "{self:?}"),
        }
    }
}

impl Tiers {
    pub fn has_cbf(self) -> bool {
        matches!(self, Self::Cbf | Self::Both)
    }

    pub fn is_within(self, other: Self) -> bool {
        self == other || self == Self::Neither || other == Self::Both
    }
}
