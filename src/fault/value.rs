//! The values that a fault carries, and their form in a result.

use std::sync::Arc;

use super::clause::Clause;
use crate::crypto::Digest;
use crate::id::Id;
use crate::json::Json;
use crate::member::Misfit;
use crate::models::governance::{GatewayVerdict, Phase, Profile, StateClass};
use crate::time::Time;

/// A fault's values, by name.
pub type FaultValues = Vec<(&'static str, Json)>;

/// Why a decision's tiers are not all passed, if they are not.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    None,
    Failed(Arc<Id>),
    NeverRan(Arc<Id>),
}

pub trait ToJson {
    fn to_json(&self) -> Json;
}

macro_rules! to_json {
    ($($type:ty: |$value:ident| $json:expr;)+) => {$(
        impl ToJson for $type {
            fn to_json(&self) -> Json {
                let $value = self;
                $json
            }
        }
    )+};
}

to_json! {
    bool: |flag| (*flag).into();
    u64: |number| (*number).into();
    // The sum of two amounts from a log can overflow, and JSON has no infinity.
    f64: |amount| Some(*amount).filter(|amount| amount.is_finite()).into();
    &'static str: |text| (*text).into();
    String: |text| text.as_str().into();
    Id: |id| id.shown().into_owned().into();
    Digest: |digest| digest.to_string().into();
    Time: |time| time.to_string().into();
    Clause: |clause| clause.to_string().into();
    Phase: |phase| phase.name().into();
    Profile: |profile| profile.name().into();
    GatewayVerdict: |verdict| verdict.name().into();
    Misfit: |misfit| misfit.path().into();
    Shortfall: |shortfall| match shortfall {
        Shortfall::None => Json::Null,
        Shortfall::Failed(tier) => Json::object([("failed", tier.to_json())]),
        Shortfall::NeverRan(tier) => Json::object([("never_ran", tier.to_json())]),
    };
    StateClass: |class| Json::object([
        ("profile", class.profile.to_json()),
        ("phase", class.phase.to_json()),
        ("results", class.results.name().into()),
        ("seal_present", class.seal_present.into()),
        ("narrower_present", class.narrower_present.into()),
        ("clamped_params_valid", class.clamped_params_valid.into()),
    ]);
}

impl<T: ToJson> ToJson for Option<T> {
    fn to_json(&self) -> Json {
        self.as_ref().map(T::to_json).into()
    }
}

impl<T: ToJson> ToJson for Arc<T> {
    fn to_json(&self) -> Json {
        T::to_json(self)
    }
}
