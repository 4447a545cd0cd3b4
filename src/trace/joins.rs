//! The rules `no_direct_bind` and `single_use` of a trace: each execution against its seal.

use super::{Fact, Role};
use crate::finding::{Breach, Place};
use crate::rule::Rule;
use crate::state::{Id, Parts, Table, saved_as_array};

#[derive(Default)]
pub struct Joins {
    /// The index that the next entry gets.
    pub next_index: u64,
    seals: Table<Id, Seal>,
    /// A log has few actions and many seals, so a seal holds its action's row here.
    actions: Table<Id, ()>,
}

#[derive(Default)]
struct Seal {
    /// The latest.
    issuance: Option<Issuance>,
    /// The first.
    execution: Option<Place>,
}
saved_as_array!(Seal { issuance, execution });

#[derive(Clone, Copy)]
struct Issuance {
    place: Place,
    action: Option<u32>,
    is_reachable: bool,
}
saved_as_array!(Issuance { place, action, is_reachable });

impl Joins {
    /// Takes in the event at `place`. SPEC.md, `no_direct_bind` and `single_use`.
    pub fn join(&mut self, fact: &Fact, place: Place) -> Result<(), Breach> {
        let (Role::Issuance { seal_ref, action } | Role::Execution { seal_ref, action }) =
            &fact.role
        else {
            return Ok(());
        };
        let is_issuance = matches!(fact.role, Role::Issuance { .. });
        let kept = action.as_ref().filter(|_| is_issuance);
        let action_row = kept.map(|action| self.actions.row(action) as u32);
        let seal = self.seals.entry(seal_ref);
        let current = seal.issuance;
        let issued_at = current.map(|current| current.place);
        // The current issuance's action and this event's, if both have one and they differ.
        let issued_for =
            current.and_then(|current| self.actions.rows().get(current.action? as usize));
        let disagreement =
            issued_for.zip(action.as_ref()).filter(|((first, ()), now)| first != *now);
        let broken = |rule: Rule, what: &str, related: Option<Place>| {
            Err(rule.broken(format!("seal {seal_ref} {what}")).against(related))
        };

        if is_issuance {
            let is_reachable = !fact.breaches.has(Rule::Reachable);
            seal.issuance = Some(Issuance { place, action: action_row, is_reachable });
            return disagreement.map_or(Ok(()), |((first, ()), now)| {
                broken(
                    Rule::SingleUse,
                    &format!("was issued for {first}, and again for {now}"),
                    issued_at,
                )
            });
        }
        if seal.execution.is_some() {
            return broken(Rule::SingleUse, "was already executed", seal.execution);
        }
        seal.execution = Some(place);
        let what = match (current, disagreement) {
            (None, _) => "was executed, but no earlier event issued it",
            (Some(current), _) if !current.is_reachable => {
                "was executed, but the model does not allow the decision that issued it"
            }
            (_, Some(((first, ()), now))) => {
                &format!("was issued for {first}, but executed for {now}")
            }
            (_, None) => return Ok(()),
        };
        broken(Rule::NoDirectBind, what, issued_at)
    }

    /// Prepares for `facts`, which come next. An issuance's seal is new, so it is not in the cache.
    pub fn prefetch<'a>(&self, facts: impl Iterator<Item = &'a Fact>) {
        self.seals.prefetch(facts.filter_map(|fact| match &fact.role {
            Role::Issuance { seal_ref, .. } => Some(seal_ref),
            _ => None,
        }));
    }

    pub fn parts(&mut self) -> Parts<'_> {
        let Self { next_index, seals, actions } = self;
        vec![("next_index", next_index), ("action", actions), ("seal", seals)]
    }
}
