//! What a decision says of its tiers, in a trace event and in a `GOVERNANCE_DECISION` alike.

use crate::id::Id;
use crate::json::Value;
use crate::member::{Member, Misfit};
use crate::models::governance::{GatewayVerdict, Phase, Profile, Stage};

/// All that the rules `plan`, `coverage` and `reachable` read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ruling {
    pub flags: Flags,
    /// The tiers that were selected.
    pub plan: Vec<Planned>,
    /// What those that ran said.
    pub outcomes: Vec<TierOutcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flags {
    pub profile: Profile,
    pub verdict: GatewayVerdict,
    pub phase: Phase,
    pub seal_present: bool,
    pub narrower_present: bool,
    pub clamped_params_valid: bool,
    pub governed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Planned {
    pub tier: Id,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TierOutcome {
    pub tier: Id,
    pub passed: bool,
}

impl Ruling {
    pub(super) fn read(flags: Flags, plan: Member, outcomes: Member) -> Result<Self, Misfit> {
        let plan =
            pairs(plan, "a tier's name and stage 1 or 2", |tier, stage| match stage.as_f64()? {
                1.0 => Some(Planned { tier, stage: Stage::ReadOnly }),
                2.0 => Some(Planned { tier, stage: Stage::Mutating }),
                _ => None,
            })?;
        let outcomes = pairs(outcomes, "a tier's name and PASS or FAIL", |tier, result| {
            let passed = result.is("PASS");
            (passed || result.is("FAIL")).then_some(TierOutcome { tier, passed })
        })?;
        Ok(Self { flags, plan, outcomes })
    }

    /// The planned tiers of one stage.
    pub fn tiers_of(&self, stage: Stage) -> impl DoubleEndedIterator<Item = &Id> {
        self.plan.iter().filter(move |planned| planned.stage == stage).map(|planned| &planned.tier)
    }
}

/// Reads an array of `[tier's name, second]`.
fn pairs<T>(
    member: Member,
    wanted: &'static str,
    read: impl Fn(Id, Value) -> Option<T>,
) -> Result<Vec<T>, Misfit> {
    let elements = member.must_be("an array", Value::as_array)?;
    let mut pairs = Vec::with_capacity(elements.clone().count());
    for element in elements {
        let pair = element.as_pair();
        let Some(item) = pair.and_then(|(tier, value)| read(Id::new(tier.as_str()?), value)) else {
            let found = match pair {
                Some((first, second)) => format!("[{}, {}]", first.describe(), second.describe()),
                None => element.describe(),
            };
            return Err(Misfit::new(member.name, wanted, found).of_element(pairs.len()));
        };
        pairs.push(item);
    }
    Ok(pairs)
}
