use std::collections::HashSet;

use super::reachable::{Projection, reachable};
use crate::evidence::{Flags, Planned, Ruling, TierOutcome};
use crate::explore;
use crate::fault::Breaches;
use crate::id::Id;
use crate::models::governance::{
    self, GatewayVerdict, Governance, Phase, Profile, Stage, TierResult,
};

/// Every state that a decision can project to, over plans of up to five tiers.
#[test]
fn reachable_agrees_with_the_search_on_every_projection() {
    let names = ["a", "b", "c", "d", "e"];
    let (mut tried, mut reached) = (0, 0);
    for (tiers, profile) in (0..=5).flat_map(|tiers| Profile::ALL.map(|profile| (tiers, profile))) {
        let states = explore::reachable(&Governance::over_plan(&names[..tiers], profile));
        let found: HashSet<_> = (states.iter())
            .map(|s| {
                let flags = [s.seal_present, s.narrower_present, s.clamped_params_valid];
                (
                    s.phase,
                    s.results.to_vec(),
                    flags,
                    [s.resolved_allow, s.seal_consumed, s.seal_expired],
                )
            })
            .collect();
        for code in 0..3_usize.pow(tiers as u32) {
            let logged: Vec<_> =
                (0..tiers).map(|i| TierResult::ALL[code / 3_usize.pow(i as u32) % 3]).collect();
            let stop =
                logged.iter().position(|&result| result == TierResult::Fail).unwrap_or(tiers);
            let results: Vec<_> = (0..tiers)
                .map(|i| if i > stop { TierResult::Pending } else { logged[i] })
                .collect();
            for (phase, bits) in
                Phase::ALL.iter().copied().flat_map(|phase| (0..8).map(move |bits| (phase, bits)))
            {
                let flags @ [seal_present, narrower_present, clamped_params_valid] =
                    [1, 2, 4].map(|bit| bits & bit > 0);
                let plan = names[..tiers]
                    .iter()
                    .map(|tier| Planned { tier: Id::new(tier), stage: Stage::ReadOnly });
                let ran =
                    names.iter().zip(&logged).filter(|(_, result)| **result != TierResult::Pending);
                let outcomes = ran.map(|(tier, &result)| TierOutcome {
                    tier: Id::new(tier),
                    passed: result == TierResult::Pass,
                });
                let ruling = Ruling {
                    flags: Flags {
                        profile,
                        verdict: GatewayVerdict::Deny,
                        phase,
                        seal_present,
                        narrower_present,
                        clamped_params_valid,
                        governed: true,
                    },
                    plan: plan.collect(),
                    outcomes: outcomes.collect(),
                };
                let (projection, mut breaches) =
                    (Projection::of(&ruling).unwrap(), Breaches::default());
                reachable(&ruling, &mut breaches);
                let expected = found.contains(&(
                    phase,
                    results.clone(),
                    flags,
                    [phase.is_sealing(), false, false],
                ));
                if phase != Phase::Pending {
                    assert_eq!(
                        governance::reached(profile).contains(&projection.state),
                        expected,
                        "{profile:?} {phase:?} {logged:?} {flags:?}"
                    );
                    let is_exempt = phase == Phase::Checking && stop < tiers;
                    assert_eq!(breaches.is_empty(), expected || is_exempt);
                    (tried, reached) = (tried + 1, reached + usize::from(expected));
                }
            }
        }
    }
    assert!(tried == 364 * 3 * 40 && reached > 1000, "{tried} {reached}");
}
