//! A `GOVERNANCE_TRACE` event as a typed value (SPEC.md, "The members of an event").

use std::sync::Arc;

use super::pool::Pool;
use super::ruling::{Flags, Ruling};
use crate::fault::{Breaches, Fault};
use crate::id::{Id, Name};
use crate::json::Value;
use crate::member::{Member, Misfit, let_members};
use crate::models::governance::{GatewayVerdict, Phase, Profile};

pub const EVENT_TYPE: &str = "GOVERNANCE_TRACE";

/// The phases that an event may have: the model's, less `PENDING`.
const PHASES: [Phase; 5] =
    [Phase::Checking, Phase::SealIssued, Phase::Narrow, Phase::Denied, Phase::Executed];

pub enum Event<'a> {
    Decision {
        ruling: Arc<Ruling>,
        /// Its `seal_ref`, if that is text.
        seal: Option<Id>,
        action: Option<&'a str>,
        path: Option<&'a str>,
    },
    Execution(Execution),
}

#[derive(Clone, Debug)]
pub struct Execution {
    pub seal: Id,
    pub seal_present: bool,
    pub action: Option<Name>,
}

impl<'a> Event<'a> {
    /// The event of an entry of a trace, unless a member is missing or of another type.
    #[inline]
    pub fn of_trace(event: Value<'a>, pool: &mut Pool, out: &mut Breaches) -> Option<Self> {
        out.fit(Self::read(event, pool), |member| Fault::EventMisfit { member })
    }

    #[inline]
    pub fn read(event: Value<'a>, pool: &mut Pool) -> Result<Self, Misfit> {
        let_members!(event =>
            schema_version, phase, action, path, seal_ref, seal_present, profile, verdict,
            governed, narrower_present, clamped_params_valid, plan, outcomes
        );
        schema_version.must_be("the number 1", |value| value.as_f64().filter(|&n| n == 1.0))?;
        let phase = phase.one_of(&PHASES, Phase::name)?;
        let action = action.if_present(Member::string)?;
        let path = path.if_present(Member::string)?;
        if phase == Phase::Executed {
            return Ok(Self::Execution(Execution {
                seal_present: seal_present.boolean_or(true)?,
                seal: Id::new(seal_ref.text()?),
                action: action.map(|action| pool.name(action)),
            }));
        }
        let seal_ref = seal_ref.unless_null().if_present(Member::string)?;
        let flags = Flags {
            profile: profile.one_of(Profile::ALL, Profile::name)?,
            verdict: verdict.one_of(GatewayVerdict::ALL, GatewayVerdict::name)?,
            phase,
            seal_present: seal_present.boolean()?,
            narrower_present: narrower_present.boolean_or(false)?,
            clamped_params_valid: clamped_params_valid.boolean_or(false)?,
            governed: governed.boolean_or(true)?,
        };
        let seal = seal_ref.filter(|text| !text.is_empty()).map(Id::new);
        Ok(Self::Decision { ruling: pool.ruling(flags, plan, outcomes)?, seal, action, path })
    }
}

/// Whether `name` is `known` but for ASCII case and surrounding spaces.
pub fn is_spelling_of(name: &str, known: &str) -> bool {
    name.trim_matches(' ').eq_ignore_ascii_case(known)
}

/// Whether `object` has the three members that only an event has together.
pub fn has_members_of_event(object: Value) -> bool {
    object.pick(["schema_version", "phase", "seal_ref"]).iter().all(Option::is_some)
}
