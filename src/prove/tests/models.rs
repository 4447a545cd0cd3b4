//! The published figures that the pins do not hold, and the constants at their edges.

use super::*;
use crate::explore::{Model, reachable};
use crate::models::constants::Domain;
use crate::models::distributed_cbf::{self, DistributedCbf};
use crate::models::ftra_boundary::FtraBoundary;
use crate::models::langgraph_harness::LangGraphHarness;
use crate::prove::registry::MODELS;

const BUDGET: Budget = Budget { max_states: None, threads: 2, draw: false };

/// From a model, a configuration and `NAME=VALUE`s, with spaces between.
fn try_instance(words: &str) -> Result<Instance, String> {
    let words: Vec<_> = words.split(' ').collect();
    let set: Vec<_> = words[2..].iter().map(|word| word.split_once('=').unwrap()).collect();
    instance_of(words[0], Some(words[1]), &set)
}

fn instance(words: &str) -> Instance {
    try_instance(words).unwrap()
}

fn assert_reproduced(pins: impl Iterator<Item = Pin>, count: usize) {
    let differences: Vec<_> =
        pins.map(|pin| pin.differences(&pin.instance.check(BUDGET).unwrap())).collect();
    assert_eq!(differences, vec![Vec::<String>::new(); count]);
}

#[test]
#[ignore = "needs a release build"]
fn the_large_pins_are_reproduced() {
    assert_reproduced(pins().filter(|pin| !pin.is_quick()), 6);
}

#[test]
fn every_configuration_has_a_pin() {
    for model in MODELS {
        for (config, _) in model.configs {
            let is_its = |Pin { instance, .. }| {
                (instance.model.name, instance.config) == (model.name, config)
                    && instance.changes().next().is_none()
            };
            assert!(pins().any(is_its), "{} {config}", model.name);
        }
    }
}

/// For each violated invariant: the states that break it, and those where it is first to fail.
/// The published configuration may move one invariant to the `front`.
fn assert_broken<M: Model>(words: &str, new: fn(&Constants) -> M, front: &str, all: &[[u64; 2]]) {
    let (model, outcome) =
        (new(&instance(words).constants), instance(words).check(BUDGET).unwrap());
    let mut order = model.properties();
    order.sort_by_key(|property| property.name != front);
    let first_to_fail = |state| order.iter().find(|it| it.is_broken_in(&model, state));
    let states = reachable(&model);
    let counts = outcome.violated().into_iter().map(|(property, _)| {
        let firsts = states.iter().filter_map(first_to_fail).filter(|it| it.name == property.name);
        [property.violations.unwrap(), firsts.count() as u64]
    });
    assert_eq!(counts.collect::<Vec<_>>(), all, "{words}");
}

#[test]
fn negative_controls_break_in_the_published_numbers_of_states() {
    let nosync = |n, all: [_; 2]| {
        let words = format!("DistributedCBF DistributedCBF_nosync N={n}");
        assert_broken(&words, DistributedCbf::new, "", &all);
    };
    nosync(1, [[40, 40], [110, 70]]);
    nosync(2, [[796, 796], [1986, 1190]]);
    nosync(3, [[11312, 11312], [26611, 15299]]);
    assert_broken(
        "FtraBoundary FtraBoundary_noboundary",
        FtraBoundary::new,
        "NoUnreviewedIrreversibleExecution",
        &[[2880, 2520], [8352, 5376], [456, 456]],
    );
    assert_broken(
        "LangGraphHarness LangGraphHarness_unguarded",
        LangGraphHarness::new,
        "SingleUseDeferralTicket",
        &[[18, 0], [216, 216]],
    );
}

#[test]
fn conditions_are_met_in_the_published_numbers_of_states() {
    #[rustfmt::skip]
    let rows: [(&str, &[u64], &[&str]); 7] = [
        ("FtraBoundary FtraBoundary", &[972, 2832, 592, 1884, 696, 504, 160, 436, 3356, 3052, 800], &[]),
        ("FtraBoundary FtraBoundary_nonetpol", &[1296, 3156, 660, 1984, 776, 560, 0, 436, 3460, 3052],
            &["NetworkPolicyBlock"]),
        ("FtraBoundary FtraBoundary_noboundary", &[2880, 8352, 2080, 3432, 0, 0, 160, 0, 5952, 4960], &[]),
        ("LangGraphHarness LangGraphHarness", &[6147, 6147, 9273, 5893, 21792, 1077, 8257, 15437, 6147], &[]),
        ("LangGraphHarness LangGraphHarness_unguarded", &[72, 72, 99, 66, 245, 9, 93, 153, 72], &[]),
        ("DistributedCBF DistributedCBF N=1", &[], &[]),
        ("DistributedCBF DistributedCBF AllowRestart=false", &[], &["AgentRestart"]),
    ];
    for (words, applies, never_enabled) in rows {
        let outcome = instance(words).check(BUDGET).unwrap();
        let found: Vec<_> = outcome.properties.iter().filter_map(|it| it.applies).collect();
        assert_eq!(found, applies, "{words}");
        assert_eq!(outcome.never_enabled, never_enabled, "{words}");
        assert_eq!(outcome.vacuous().count(), applies.iter().filter(|&&n| n == 0).count());
    }
}

#[test]
fn failovers_lower_the_epoch_and_erase_reservations_as_published() {
    for (config, falls) in [("DistributedCBF", 182), ("DistributedCBF_nosync", 286)] {
        let model = DistributedCbf::new(&instance(&format!("DistributedCBF {config}")).constants);
        let (states, actions) = (reachable(&model), model.actions());
        let falling = states.iter().map(|old| {
            let successors = actions.iter().filter_map(|&action| model.step(old, action));
            successors.filter(|new| new.primary.epoch < old.primary.epoch).count()
        });
        assert_eq!(falling.sum::<usize>(), falls);
        let over = states.iter().filter(|s| s.spent + u16::from(s.held[0] + s.held[1]) > 2);
        assert_eq!(over.count(), if falls == 182 { 30 } else { 796 });
    }
}

#[test]
fn sweeps_report_the_first_failing_case_and_the_number_of_them() {
    let rows = [
        ("empty-approves MaxEligible=1", 65_537, "0 0 0 0 Rejected Approved"),
        ("round-nearest", 79, "3 0 2 43691 Approved Pending"),
        ("timeout-one MaxEligible=0", 1, "1 0 Alive"),
    ];
    for (config, failing, first) in rows {
        let outcome = instance(&format!("ballot-arithmetic {config}")).check(BUDGET).unwrap();
        let [(property, case)] = outcome.violated()[..] else { panic!("{config}") };
        let values: Vec<_> = case.initial.0.iter().map(|(_, value)| value.as_str()).collect();
        assert_eq!((property.violations, values.join(" ")), (Some(failing), first.into()));
    }
}

/// Tests are built with overflow checks, so a field that wrapped would panic here.
#[test]
fn each_constant_works_at_the_ends_of_its_range_and_is_refused_past_them() {
    for model in MODELS.iter().filter(|model| !model.is_sweep) {
        for &(name, range, _) in model.constants {
            let Domain::Number(min, max) = range else { continue };
            let with = |value: i64| {
                let others = if name == "Voters" { " Talliers=1" } else { "" };
                try_instance(&format!(
                    "{} {} {name}={value}{others}",
                    model.name, model.configs[0].0
                ))
            };
            for end in [min, max] {
                let outcome = with(end.into())
                    .unwrap()
                    .check(Budget { max_states: Some(900), ..BUDGET })
                    .unwrap();
                assert!(outcome.states > 0 && outcome.hit_limit <= (outcome.states == 900));
            }
            assert!(
                with(i64::from(min) - 1).is_err() && with(i64::from(max) + 1).is_err(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_field_may_leave_its_domain_but_never_wraps() {
    let words = "DistributedCBF DistributedCBF_nosync N=1 InitialPool=255 MaxStaleFailovers=2";
    let words = format!("{words} ReserveAmount=127 MaxAgentReserve=128");
    let states = reachable(&DistributedCbf::new(&instance(&words).constants));
    let most = |of: fn(&distributed_cbf::State) -> u16| states.iter().map(of).max().unwrap();
    assert_eq!((most(|s| s.held[0].into()), most(|s| s.spent)), (254, 762));
    let outcome = instance(&words).check(BUDGET).unwrap();
    assert_eq!(outcome.violated().last().unwrap().0.name, "TypeOK");
}

#[test]
fn the_fast_paths_of_distributed_cbf_equal_their_twins() {
    let model = DistributedCbf::new(&instance("DistributedCBF DistributedCBF_nosync").constants);
    let (states, actions) = (reachable(&model), model.actions());
    for state in &states {
        let mut found = Vec::new();
        model.each_step(state, &actions, |place, next| found.push((place, next)));
        let steps = actions.iter().map(|&action| model.step(state, action)).enumerate();
        assert!(steps.filter_map(|(place, next)| Some((place, next?))).eq(found.clone()));
        for (_, next) in found {
            assert_eq!(next == *state, model.variables(&next) == model.variables(state));
        }
    }
}
