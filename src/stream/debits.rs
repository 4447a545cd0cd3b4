//! The money: `cbf_barrier`, `cbf_rollback`, and the debits of a settlement.

use crate::finding::{Breach, Breaches, Place};
use crate::json::Value;
use crate::rule::Rule;
use crate::state::{Id, Table, saved_as_array};
use crate::terms::{Member, let_members, require};

/// Amounts pass through decimal text, so they are compared this loosely.
const TOLERANCE: f64 = 1e-9;

pub struct Commit {
    debit: Id,
    cost: Option<f64>,
    invariant: Option<Id>,
}

pub struct Rollback {
    debit: Id,
    status: Status,
    restore: f64,
    invariant: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    RolledBack,
    Unledgered,
    Noop,
}

#[derive(Default)]
pub struct Debits(pub Table<Id, Debit>);

/// Three marks that are never removed, and what the first commit said.
#[derive(Default)]
pub struct Debit {
    committed: Option<Place>,
    rolled_back: Option<Place>,
    confirmed: Option<Place>,
    cost: Option<f64>,
    invariant: Option<Id>,
}
saved_as_array!(Debit { committed, rolled_back, confirmed, cost, invariant });

/// SPEC.md, "Terms": a ≈ b.
fn is_close(a: f64, b: f64) -> bool {
    a.is_finite() && b.is_finite() && (a - b).abs() <= margin(a, b)
}

fn margin(a: f64, b: f64) -> f64 {
    TOLERANCE * a.abs().max(b.abs()).max(1.0)
}

fn equals(name: &str, found: f64, formula: &str, due: f64) -> Result<(), String> {
    require(is_close(found, due), || format!("{name} is {found:?}, but {formula} is {due:?}"))
}

impl Commit {
    pub fn read(payload: Value, out: &mut Breaches) -> Option<Self> {
        let_members!(payload =>
            debit_id, invariant_id, state_before, cost, state_after, threshold, gamma, h_t, h_next
        );
        let amounts = [state_before, cost, state_after, threshold, gamma, h_t, h_next];
        out.check(Rule::CbfBarrier, invariant_id.text().and_then(|_| barrier(amounts)));
        let debit = Id::new(out.check(Rule::CbfBarrier, debit_id.text())?);
        Some(Self { debit, cost: cost.number().ok(), invariant: invariant_id.as_id() })
    }
}

/// SPEC.md, `cbf_barrier`: the arithmetic.
fn barrier(amounts: [Member; 7]) -> Result<(), String> {
    let [before, cost, after, threshold, gamma, h_t, h_next] = amounts.map(Member::number);
    let [before, cost, after, threshold, gamma, h_t, h_next] =
        [before?, cost?, after?, threshold?, gamma?, h_t?, h_next?];
    require(cost >= -TOLERANCE, || format!("cost must not be negative, found {cost:?}"))?;
    require(0.0 < gamma && gamma <= 1.0, || format!("gamma must lie in (0, 1], found {gamma:?}"))?;
    equals("state_after", after, "state_before - cost", before - cost)?;
    equals("h_t", h_t, "state_before - threshold", before - threshold)?;
    equals("h_next", h_next, "state_after - threshold", after - threshold)?;
    require(h_next >= -TOLERANCE, || {
        format!("the debit leaves {after:?}, which is below the threshold of {threshold:?}")
    })?;
    let floor = (1.0 - gamma) * h_t;
    require(h_next + margin(h_next, floor) >= floor, || {
        format!("the debit is too large: h_next is {h_next:?}, but (1 - gamma) * h_t is {floor:?}")
    })
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::RolledBack => "ROLLED_BACK",
            Self::Unledgered => "ROLLED_BACK_UNLEDGERED",
            Self::Noop => "NOOP",
        }
    }
}

impl Rollback {
    /// SPEC.md, `cbf_rollback`: the form and the arithmetic.
    pub fn read(payload: Value, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => debit_id, invariant_id, status, state_before, restore, state_after);
        let form = || {
            let statuses = [Status::RolledBack, Status::Unledgered, Status::Noop];
            let (debit, status) =
                (Id::new(debit_id.text()?), status.one_of(&statuses, Status::name)?);
            let rollback =
                Self { debit, status, restore: restore.number()?, invariant: invariant_id.as_id() };
            Ok((rollback, state_before.number()?, state_after.number()?))
        };
        let (rollback, before, after) = out.check(Rule::CbfRollback, form())?;
        let amounts = match rollback.status {
            Status::RolledBack => {
                equals("state_after", after, "state_before + restore", before + rollback.restore)
            }
            Status::Unledgered | Status::Noop => {
                equals("restore", rollback.restore, "what this status restores", 0.0)
                    .and_then(|()| equals("state_after", after, "state_before", before))
            }
        };
        out.check(Rule::CbfRollback, amounts);
        Some(rollback)
    }
}

impl Debits {
    pub fn commit(&mut self, commit: &Commit, place: Place) -> Result<(), Breach> {
        let (id, debit) = (&commit.debit, self.0.entry(&commit.debit));
        unmarked(Rule::CbfBarrier, id, debit.committed, "is already committed")?;
        (debit.committed, debit.cost, debit.invariant) =
            (Some(place), commit.cost, commit.invariant.clone());
        unmarked(Rule::CbfBarrier, id, debit.rolled_back, "is already rolled back")?;
        unmarked(Rule::CbfBarrier, id, debit.confirmed, "is already confirmed")
    }

    pub fn roll_back(&mut self, rollback: &Rollback, place: Place) -> Result<(), Breach> {
        let (id, debit) = (&rollback.debit, self.0.entry(&rollback.debit));
        let broken = |what: &str| Rule::CbfRollback.broken(format!("debit {id} {what}"));
        if rollback.status == Status::Noop {
            let uncaused = || broken("is said to be rolled back, but no earlier record did that");
            return debit.rolled_back.map(drop).ok_or_else(|| uncaused().for_lack_of_cause());
        }
        unmarked(Rule::CbfRollback, id, debit.rolled_back, "is already rolled back")?;
        debit.rolled_back = Some(place);
        if rollback.status == Status::Unledgered {
            return Ok(());
        }
        unmarked(Rule::CbfRollback, id, debit.confirmed, "is refunded after it was confirmed")?;
        if debit.committed.is_none() {
            let what = "is refunded, but no earlier record committed it";
            return Err(broken(what).for_lack_of_cause());
        }
        let invariants = debit.invariant.as_ref().zip(rollback.invariant.as_ref());
        let what = match (debit.cost, invariants) {
            (None, _) => "is refunded, but its commit has no cost".into(),
            (Some(cost), _) if !is_close(rollback.restore, cost) => {
                format!("cost {cost:?}, but {:?} is refunded", rollback.restore)
            }
            (_, Some((from, to))) if from != to => format!("of {from} is refunded to {to}"),
            _ => return Ok(()),
        };
        Err(broken(&what).against(debit.committed))
    }

    /// The debits of a settlement with `executed` false.
    pub fn are_released(&self, ids: &[Id]) -> Result<(), Breach> {
        ids.iter().try_for_each(|id| {
            let held = self.0.get(id).filter(|debit| debit.rolled_back.is_none());
            let what = "is not rolled back, though nothing was executed";
            unmarked(Rule::Settlement, id, held.and_then(|debit| debit.committed), what)
        })
    }

    /// The debits of a settlement with `executed` true.
    pub fn confirm(&mut self, ids: &[Id], place: Place) -> Result<(), Breach> {
        let checked = ids.iter().try_for_each(|id| {
            let Some(debit) = self.0.get(id) else { return Ok(()) };
            let confirmed = debit.committed.and(debit.confirmed);
            unmarked(Rule::Settlement, id, debit.rolled_back, "is confirmed after its rollback")?;
            unmarked(Rule::Settlement, id, confirmed, "is already confirmed")
        });
        for id in ids {
            let debit = self.0.entry(id);
            if debit.rolled_back.is_none() {
                debit.confirmed.get_or_insert(place);
            }
        }
        checked
    }

    /// Those that are committed, and neither confirmed nor rolled back.
    pub fn open(&self) -> impl Iterator<Item = (&Id, Place)> {
        let is_unsettled = |debit: &Debit| debit.confirmed.or(debit.rolled_back).is_none();
        let unsettled = self.0.rows().iter().filter(move |(_, debit)| is_unsettled(debit));
        unsettled.filter_map(|(id, debit)| Some((id, debit.committed?)))
    }
}

/// Breaks `rule` if the debit has the `mark`.
fn unmarked(rule: Rule, id: &Id, mark: Option<Place>, what: &str) -> Result<(), Breach> {
    mark.map_or(Ok(()), |place| Err(rule.broken(format!("debit {id} {what}")).against(place)))
}
