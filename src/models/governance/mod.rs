//! One request passing through the gateway's tiers (SPEC.md, `governance`).
//!
//! A trace verdict rests on `vocabulary`, `transitions` and `classes`. The other files serve `prove`.

mod classes;
mod properties;
mod regions;
mod tables;
mod transitions;
mod vocabulary;

#[cfg(test)]
mod tests;

use crate::explore::{Budget, CheckResult, Stopped, check};
use crate::models::constants::{Constants, Domain};
use crate::models::entry::ModelEntry;
pub use classes::{Results, StateClass, reached};
pub use transitions::Governance;
pub use vocabulary::*;

pub const ENTRY: ModelEntry = ModelEntry {
    name: "governance",
    about: "Can a request be executed without a seal from every tier?",
    shows: "Nothing is executed without a seal, and a full seal needs a pass from every tier.",
    shows_in_part: None,
    constants: &[
        ("Variant", Domain::OneOf(Variant::NAMES), "gated"),
        ("Region", Domain::OneOf(Region::NAMES), "universal"),
        ("Profile", Domain::OneOf(Profile::NAMES), "FULL"),
    ],
    configs: &[
        ("gated", &[]),
        ("ungated", &[("Variant", "ungated")]),
        ("no_seal_govern", &[("Variant", "no_seal_govern")]),
        ("skipped_cbf", &[("Variant", "skipped_cbf")]),
        ("ungated_narrow", &[("Variant", "ungated_narrow")]),
        ("US_FED", &[("Region", "US_FED")]),
        ("APAC_MAS", &[("Region", "APAC_MAS")]),
        ("EU_ECB", &[("Region", "EU_ECB")]),
        ("gated/POST_HITL", &[("Profile", "POST_HITL")]),
        ("gated/DRY_RUN", &[("Profile", "DRY_RUN")]),
        ("EU_ECB/POST_HITL", &[("Region", "EU_ECB"), ("Profile", "POST_HITL")]),
        ("EU_ECB/DRY_RUN", &[("Region", "EU_ECB"), ("Profile", "DRY_RUN")]),
    ],
    is_sweep: false,
    check: check_governance,
};

fn configured(constants: &Constants) -> Governance {
    Governance::regional(
        Variant::ALL[constants.choice("Variant")],
        Region::ALL[constants.choice("Region")],
        Profile::ALL[constants.choice("Profile")],
    )
}

fn check_governance(constants: &Constants, budget: Budget) -> Result<CheckResult, Stopped> {
    let model = configured(constants);
    let mut result = check(&model, budget)?;
    // These speak for the real architecture, so a negative control does not claim them.
    if model.variant == Variant::Gated {
        result.properties.extend(properties::of_the_architecture());
    }
    Ok(result)
}
