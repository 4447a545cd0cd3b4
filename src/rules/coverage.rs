//! SPEC.md, `coverage`: the plan names the tiers that its action needs.

use crate::evidence::Ruling;
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;
use crate::models::governance::{KERNEL_TIERS, Profile, Stage, UNGOVERNED_TIERS};

pub fn coverage(ruling: &Ruling, out: &mut Breaches) {
    let planned = || ruling.plan.iter().map(|planned| &planned.tier);
    let is_missing = |name: &&str| !planned().any(|tier| tier.is(name));

    match (ruling.flags.governed, ruling.flags.profile) {
        (false, _) => {
            if let Some(tier) = UNGOVERNED_TIERS.into_iter().find(is_missing) {
                out.add(UngovernedLacksTier { tier });
            }
            let is_other = |tier: &&Id| !UNGOVERNED_TIERS.iter().any(|name| tier.is(name));
            if let Some(tier) = planned().find(is_other) {
                out.add(UngovernedHasOtherTier { tier: tier.clone() });
            }
        }
        (true, Profile::Full | Profile::DryRun) => {
            if let Some(tier) = KERNEL_TIERS.into_iter().find(is_missing) {
                out.add(GovernedLacksTier { tier });
            }
        }
        (true, Profile::PostHitl) => {
            if is_missing(&"opa") {
                out.add(ApprovedLacksOpa);
            }
            if ruling.tiers_of(Stage::Mutating).next().is_none() {
                out.add(ApprovedLacksStageTwo);
            }
        }
    }
}
