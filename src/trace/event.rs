//! An event as a typed value. Reading one is the rule `schema`.

use crate::json::{Value, first_repeat};
use crate::models::governance::{Phase, Profile, Stage, Verdict};
use crate::terms::{Member, let_members};

/// The phases that an event may have: the model's, less `PENDING`.
const PHASES: [Phase; 5] =
    [Phase::Checking, Phase::SealIssued, Phase::Narrow, Phase::Denied, Phase::Executed];

/// A `seal_ref` here is never empty.
pub enum Event<'a> {
    Decision {
        decision: Decision,
        tiers: Tiers<'a>,
        seal_ref: Option<&'a str>,
        action: Option<&'a str>,
    },
    Execution {
        seal_present: bool,
        seal_ref: &'a str,
        action: Option<&'a str>,
    },
}

/// What a trace event and a stream's `GOVERNANCE_DECISION` have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Decision {
    pub profile: Profile,
    pub verdict: Verdict,
    pub phase: Phase,
    pub seal_present: bool,
    pub narrower_present: bool,
    pub clamped_params_valid: bool,
    pub governed: bool,
}

/// The two members that a [`Run`] is read from. Reading them is the last part of `schema`.
#[derive(Clone, Copy)]
pub struct Tiers<'a> {
    pub plan: Member<'a>,
    pub outcomes: Member<'a>,
}

/// The tiers that were selected, and what those that ran said.
pub struct Run<'a> {
    pub plan: Vec<Planned<'a>>,
    pub outcomes: Vec<Outcome<'a>>,
    /// A name that the plan has twice.
    pub repeated: Option<&'a [u8]>,
    /// The place of the first outcome that is not for the tier planned there.
    pub out_of_order: Option<usize>,
}

pub struct Planned<'a> {
    pub tier: &'a str,
    pub stage: Stage,
}

pub struct Outcome<'a> {
    pub tier: &'a str,
    pub passed: bool,
}

impl<'a> Event<'a> {
    pub fn read(event: Value<'a>) -> Result<Self, String> {
        let_members!(event =>
            schema_version, phase, action, path, seal_ref, seal_present, profile, verdict,
            governed, narrower_present, clamped_params_valid, plan, outcomes
        );
        schema_version.must_be("the number 1", |value| value.as_f64().filter(|&n| n == 1.0))?;
        let phase = phase.one_of(&PHASES, Phase::name)?;
        let action = action.if_present(Member::string)?;
        path.if_present(Member::string)?;
        if phase == Phase::Executed {
            let seal_present = seal_present.boolean_or(true)?;
            return Ok(Self::Execution { seal_present, seal_ref: seal_ref.text()?, action });
        }
        let seal_ref = seal_ref.unless_null().if_present(Member::string)?;
        let decision = Decision {
            profile: profile.one_of(&Profile::ALL, Profile::name)?,
            verdict: verdict.one_of(&Verdict::ALL, Verdict::name)?,
            phase,
            seal_present: seal_present.boolean()?,
            narrower_present: narrower_present.boolean_or(false)?,
            clamped_params_valid: clamped_params_valid.boolean_or(false)?,
            governed: governed.boolean_or(true)?,
        };
        let seal_ref = seal_ref.filter(|text| !text.is_empty());
        Ok(Self::Decision { decision, tiers: Tiers { plan, outcomes }, seal_ref, action })
    }
}

impl Decision {
    pub fn is_sealing(&self) -> bool {
        is_sealing(self.phase)
    }
}

pub fn is_sealing(phase: Phase) -> bool {
    matches!(phase, Phase::SealIssued | Phase::Narrow)
}

impl<'a> Run<'a> {
    pub fn read(Tiers { plan, outcomes }: Tiers<'a>) -> Result<Self, String> {
        let plan = pairs(plan, "stage 1 or 2", |tier, stage| match stage.as_f64()? {
            1.0 => Some(Planned { tier, stage: Stage::ReadOnly }),
            2.0 => Some(Planned { tier, stage: Stage::Mutating }),
            _ => None,
        })?;
        let outcomes = pairs(outcomes, "PASS or FAIL", |tier, result| {
            let passed = result.is("PASS");
            (passed || result.is("FAIL")).then_some(Outcome { tier, passed })
        })?;
        Ok(Self::new(plan, outcomes))
    }

    pub fn new(plan: Vec<Planned<'a>>, outcomes: Vec<Outcome<'a>>) -> Self {
        let repeated = first_repeat(plan.iter().map(|planned| planned.tier.as_bytes()));
        let out_of_order = (0..outcomes.len())
            .find(|&i| plan.get(i).is_none_or(|planned| planned.tier != outcomes[i].tier));
        Self { plan, outcomes, repeated, out_of_order }
    }
}

/// Reads an array of `[tier's name, second]`.
#[inline(always)]
fn pairs<'a, T>(
    member: Member<'a>,
    second: &str,
    read: impl Fn(&'a str, Value<'a>) -> Option<T>,
) -> Result<Vec<T>, String> {
    let mut pairs = Vec::with_capacity(16);
    for element in member.must_be("an array", Value::as_array)? {
        let pair = element.as_pair();
        let Some(item) = pair.and_then(|(tier, value)| read(tier.as_str()?, value)) else {
            let found = match pair {
                Some((first, second)) => format!("[{}, {}]", first.describe(), second.describe()),
                None => format!("{}, which is no pair", element.describe()),
            };
            let (name, at) = (member.name, pairs.len());
            return Err(format!("{name}[{at}] must be a tier's name and {second}, found {found}"));
        };
        pairs.push(item);
    }
    Ok(pairs)
}
