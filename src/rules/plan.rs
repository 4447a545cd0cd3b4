//! SPEC.md, `plan`: the tiers are planned once each, in their stages, and run in that order.

use crate::collections::first_repeat;
use crate::evidence::Ruling;
use crate::fault::{Breaches, Fault::*};
use crate::id::Id;
use crate::models::governance::{KERNEL_TIERS, Stage, runs_under_profile};

pub fn plan(ruling: &Ruling, out: &mut Breaches) {
    let Ruling { flags, plan, outcomes } = ruling;
    let runs = |tier: &Id| runs_under_profile(|name| tier.is(name), Stage::ReadOnly, flags.profile);
    let not_run_again = || ruling.tiers_of(Stage::ReadOnly).filter(|tier| !runs(tier));

    if let Some(tier) = planned_twice(ruling) {
        out.add(PlannedTwice { tier: tier.clone() });
    }
    if let Some(tier) = not_run_again().find(|tier| is_kernel(tier)) {
        out.add(KernelTierAfterApproval { tier: tier.clone() });
    }
    if let Some(tier) = ruling.tiers_of(Stage::Mutating).find(|tier| is_kernel(tier)) {
        out.add(KernelTierMutates { tier: tier.clone() });
    }
    if let Some([first, second]) = plan.windows(2).find(|pair| pair[0].stage > pair[1].stage) {
        out.add(StagesOutOfOrder { tier: second.tier.clone(), after: first.tier.clone() });
    }
    let planned_at = |at: usize| plan.get(at).map(|planned| &planned.tier);
    if let Some(at) = (0..outcomes.len()).find(|&at| planned_at(at) != Some(&outcomes[at].tier)) {
        let (found, planned) = (outcomes[at].tier.clone(), planned_at(at).cloned());
        out.add(OutcomeOutOfOrder { at: at as u64, found, planned });
    }
    if let Some(tier) = not_run_again().find(|tier| !is_kernel(tier)) {
        out.add(PluginAfterApproval { tier: tier.clone() });
    }
}

pub fn planned_twice(ruling: &Ruling) -> Option<&Id> {
    first_repeat(ruling.plan.iter().map(|planned| &planned.tier))
}

fn is_kernel(tier: &Id) -> bool {
    KERNEL_TIERS.iter().any(|kernel| tier.is(kernel))
}
