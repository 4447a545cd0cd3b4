//! A seal's life: consumed once, one receipt, traced once, settled once.
//! The rules are `no_direct_bind`, `single_use` and `settlement`.

use super::debits::Debits;
use super::decisions::Decisions;
use crate::crypto::Digest;
use crate::finding::{Breach, Breaches, Place};
use crate::json::{Kind, Value};
use crate::rule::Rule;
use crate::state::{Id, Table, saved_as_array};
use crate::terms::{Member, let_members};

pub struct Consumption {
    seal: Id,
    decision: Result<Digest, String>,
    action: Option<Id>,
    params_hash: Option<Digest>,
}

pub struct Receipt {
    seal: Id,
    action: Option<Id>,
    /// False in a refusal receipt.
    may_have_executed: bool,
}

pub struct Settlement {
    seal: Id,
    /// Unless it is ill-formed.
    terms: Result<Terms, String>,
}

struct Terms {
    executed: bool,
    status: &'static str,
    debit_ids: Vec<Id>,
    has_failures: bool,
}

#[derive(Default)]
pub struct Seals(pub Table<Id, Seal>);

#[derive(Default)]
pub struct Seal {
    /// With its action.
    consumed: Option<(Place, Option<Id>)>,
    /// With whether the action may have been executed.
    receipt: Option<(Place, bool)>,
    /// With `executed`, if the settlement is well-formed.
    settled: Option<(Place, Option<bool>)>,
    /// The first execution in a trace event.
    traced: Option<Place>,
}
saved_as_array!(Seal { consumed, receipt, settled, traced });

impl Consumption {
    pub fn read(payload: Value, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => seal_ref, decision_record_hash, action, params_hash);
        Some(Self {
            seal: out.check(Rule::NoDirectBind, seal_ref.digest())?.into(),
            decision: decision_record_hash.digest(),
            action: action.as_id(),
            params_hash: params_hash.digest().ok(),
        })
    }
}

impl Receipt {
    pub fn read(payload: Value, may_have_executed: bool, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => governance_decision_digest, action);
        let seal = out.check(Rule::NoDirectBind, governance_decision_digest.digest())?.into();
        Some(Self { seal, action: action.as_id(), may_have_executed })
    }
}

impl Settlement {
    pub fn read(payload: Value, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => seal_ref, executed, status, debit_ids, failures);
        let seal = out.check(Rule::Settlement, seal_ref.digest())?.into();
        let text = |value| Member { value: Some(value), ..debit_ids }.text().ok().map(Id::new);
        let is_empty_array = |value: Value| value.kind() == Kind::Array && value.is_empty();
        let terms = || {
            Ok(Terms {
                executed: executed.boolean()?,
                status: status.one_of(&["CONFIRMED", "ROLLED_BACK", "FAILED"], |name| name)?,
                debit_ids: debit_ids
                    .must_be("an array of ids", |ids| ids.as_array()?.map(text).collect())?,
                has_failures: !failures.unless_null().value.is_none_or(is_empty_array),
            })
        };
        Some(Self { seal, terms: terms() })
    }
}

impl Seals {
    /// SPEC.md, "Consumptions".
    pub fn consume(
        &mut self,
        Consumption { seal, decision, action, params_hash }: &Consumption,
        place: Place,
        decisions: &mut Decisions,
    ) -> Result<(), Breach> {
        let marks = self.0.entry(seal);
        if let Some((first, _)) = marks.consumed {
            return Err(again(Rule::SingleUse, seal, "was already consumed", first));
        }
        marks.consumed = Some((place, action.clone()));
        let decision = decision.as_ref().map_err(|cause| Rule::NoDirectBind.broken(cause))?;
        decisions.spend(*decision, action.as_ref(), *params_hash, place)
    }

    /// SPEC.md, "Receipts".
    pub fn receive(
        &mut self,
        receipt: &Receipt,
        place: Place,
        out: &mut Breaches,
    ) -> Result<(), Breach> {
        let (seal, marks) = (&receipt.seal, self.0.entry(&receipt.seal));
        if let Some((first, _)) = marks.receipt {
            return Err(again(Rule::SingleUse, seal, "already has a receipt", first));
        }
        marks.receipt = Some((place, receipt.may_have_executed));
        if let Some((settled, Some(executed))) = marks.settled
            && executed != receipt.may_have_executed
        {
            out.add(contradiction(seal, executed, settled));
        }
        let unbound = |message: String| Rule::NoDirectBind.broken(message);
        match (&receipt.action, &marks.consumed) {
            (None, _) => Err(unbound(format!("the receipt for seal {seal} names no action"))),
            (_, None) => Err(never_consumed(seal, "has a receipt")),
            (Some(action), Some((consumed, other))) if other.as_ref() != Some(action) => {
                let other = other.as_ref().map_or("no action".into(), Id::to_string);
                let message =
                    format!("the receipt is for {action}, but its seal was consumed for {other}");
                Err(unbound(message).against(*consumed))
            }
            _ => Ok(()),
        }
    }

    /// SPEC.md, "Trace events in a stream".
    pub fn execute(&mut self, seal: &Id, place: Place) -> Result<(), Breach> {
        let marks = self.0.entry(seal);
        if let Some(first) = marks.traced {
            return Err(again(Rule::SingleUse, seal, "was already executed", first));
        }
        marks.traced = Some(place);
        marks.consumed.as_ref().map(drop).ok_or_else(|| never_consumed(seal, "was executed"))
    }

    /// SPEC.md, `settlement`.
    pub fn settle(
        &mut self,
        Settlement { seal, terms }: &Settlement,
        place: Place,
        debits: &mut Debits,
        out: &mut Breaches,
    ) -> Result<(), Breach> {
        let marks = self.0.entry(seal);
        if let Some((first, _)) = marks.settled {
            return Err(again(Rule::Settlement, seal, "is already settled", first));
        }
        marks.settled = Some((place, terms.as_ref().ok().map(|terms| terms.executed)));
        let &Terms { executed, status, ref debit_ids, has_failures } =
            terms.as_ref().map_err(|cause| Rule::Settlement.broken(cause))?;

        if has_failures {
            out.add(Rule::Settlement.broken("the settlement reports failures"));
        }
        if let Some((receipt, _)) = marks.receipt.filter(|&(_, may_have)| may_have != executed) {
            out.add(contradiction(seal, executed, receipt));
        }
        let due = if executed { "CONFIRMED" } else { "ROLLED_BACK" };
        if status != due {
            let message =
                format!("executed is {executed}, so status must be {due}, found {status}");
            out.add(Rule::Settlement.broken(message));
        }
        if executed && marks.consumed.is_none() {
            out.add(never_consumed(seal, "was settled as executed"));
        }
        if executed { debits.confirm(debit_ids, place) } else { debits.are_released(debit_ids) }
    }
}

fn again(rule: Rule, seal: &Id, what: &str, first: Place) -> Breach {
    rule.broken(format!("seal {seal} {what}")).against(first)
}

fn never_consumed(seal: &Id, what: &str) -> Breach {
    let message = format!("seal {seal} {what}, but no earlier record consumed it");
    // Only a digest can have been consumed, before a cut or after it.
    Breach { lacks_cause: seal.as_digest().is_some(), ..Rule::NoDirectBind.broken(message) }
}

fn contradiction(seal: &Id, executed: bool, earlier: Place) -> Breach {
    let receipt = if executed { "a refusal" } else { "not a refusal" };
    let message =
        format!("seal {seal} is settled with executed {executed}, but its receipt is {receipt}");
    Rule::Settlement.broken(message).against(earlier)
}
