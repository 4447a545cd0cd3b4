use std::collections::BTreeSet;

use super::tables::*;
use super::transitions::State;
use super::*;
use crate::explore::{Judgement, reachable};
use crate::json::{Document, Value};

const BUDGET: Budget = Budget { max_states: None, threads: 1, draw: false };

/// A phase, a character for each tier's result, and the flags that are true.
type Line<'a> = (&'a str, String, BTreeSet<&'a str>);

fn line(s: &State) -> Line<'static> {
    let flags = [
        ("seal_present", s.seal_present),
        ("resolved_allow", s.resolved_allow),
        ("narrower_present", s.narrower_present),
        ("clamped_params_valid", s.clamped_params_valid),
        ("seal_consumed", s.seal_consumed),
        ("seal_expired", s.seal_expired),
    ];
    let results = s.results.iter().map(|&result| ['-', 'P', 'F'][result as usize]).collect();
    (s.phase.name(), results, flags.iter().filter(|flag| flag.1).map(|flag| flag.0).collect())
}

fn text<'a>(object: Value<'a>, name: &str) -> &'a str {
    object.get(name).unwrap().as_str().unwrap()
}

fn texts<'a>(object: Value<'a>, name: &str) -> impl Iterator<Item = &'a str> {
    object.get(name).unwrap().as_array().unwrap().map(|element| element.as_str().unwrap())
}

#[test]
fn every_state_set_equals_the_fixture() {
    let mut document = Document::default();
    let fixture = document.parse(include_str!("../../../fixtures/model/states.json")).unwrap();
    let variants = fixture.get("variants").unwrap().members();
    assert_eq!(variants.clone().count(), 24);
    for (name, variant) in variants {
        let tiers: Vec<_> = texts(variant, "tiers").collect();
        let profile = Profile::from_name(text(variant, "profile"));
        let model = match ENTRY.instance(Some(name), &[]) {
            Ok(instance) => configured(&instance.constants),
            Err(_) if name.starts_with("plan") => Governance::over_plan(&tiers, profile.unwrap()),
            Err(message) => panic!("{message}"),
        };
        assert!(model.tiers.iter().map(|tier| &tier.name).eq(&tiers), "{name}");
        let expected = variant.get("states").unwrap().as_array().unwrap();
        let expected = expected
            .map(|s| (text(s, "phase"), text(s, "results").into(), texts(s, "flags").collect()));
        let states = reachable(&model);
        assert!(states.iter().all(|state| Some(state.profile) == profile), "{name}");
        assert_eq!(states.iter().map(line).collect::<BTreeSet<_>>(), expected.collect(), "{name}");
        assert_eq!(
            check(&model, BUDGET).unwrap().states,
            variant.get("count").unwrap().as_whole().unwrap()
        );
    }
}

#[test]
fn a_plan_has_states_in_proportion_to_its_tiers() {
    let names: Vec<_> = (0..20).map(|i| format!("tier{i}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for n in 0..=20 {
        let counts =
            Profile::ALL.map(|it| reachable(&Governance::over_plan(&names[..n], it)).len());
        assert_eq!(counts, [4 * n + 6, 3 * n + 2, 4 * n + 6]);
    }
}

#[test]
fn the_variants_break_p1_and_p2_in_the_published_numbers_of_states() {
    let broken = Variant::ALL.map(|variant| {
        let outcome =
            check(&Governance::regional(variant, Region::Universal, Profile::Full), BUDGET)
                .unwrap();
        [0, 1].map(|place| outcome.properties[place].violations.unwrap())
    });
    assert_eq!(broken, [[0, 0], [1, 0], [1, 0], [0, 0], [7, 7]]);
}

#[test]
fn p10_fails_for_a_region_that_adds_or_loses_anything_else() {
    let model = |variant, region| Governance::regional(variant, region, Profile::Full);
    let universal = model(Variant::Gated, Region::Universal);
    let holds = |region, regional| properties::adds_only_its_own(region, &regional, &universal);
    assert!(holds(Region::EuEcb, model(Variant::Gated, Region::EuEcb)));
    assert!(!holds(Region::UsFed, model(Variant::Gated, Region::EuEcb)), "a tier not its own");
    assert!(!holds(Region::EuEcb, model(Variant::SkippedCbf, Region::EuEcb)), "lost states");
}

fn totals<T: PartialEq, const N: usize>(all: impl Iterator<Item = T>, of: [T; N]) -> [usize; N] {
    let all: Vec<_> = all.collect();
    of.map(|value| all.iter().filter(|&one| *one == value).count())
}

#[test]
fn the_tables_have_their_published_totals() {
    assert_eq!(totals(Inputs::all().map(lattice), *GatewayVerdict::ALL), [16, 4, 88, 68, 256, 592]);
    let five = Inputs::all().filter(|inputs| !inputs.kinds.has(FindingKind::Infrastructure));
    assert_eq!(totals(five.map(lattice), *GatewayVerdict::ALL), [16, 4, 88, 68, 0, 336]);

    let modes = Kinds::all().flat_map(|kinds| Profile::ALL.map(|profile| mode(profile, kinds)));
    assert_eq!(
        totals(modes, [MutatingMode::Skip, MutatingMode::Preview, MutatingMode::Commit]),
        [144, 46, 2]
    );

    let awaiting = Kinds::all().filter(|&kinds| awaits_approval(kinds));
    let outcomes = awaiting.flat_map(|_| Kinds::all().map(|it| while_awaiting_approval(it).0));
    assert_eq!(totals(outcomes, *GatewayVerdict::ALL), [0, 0, 32, 32, 64, 128]);

    let after = Kinds::all().flat_map(|kinds| [false, true].map(|it| after_approval(kinds, it)));
    assert_eq!(totals(after, *GatewayVerdict::ALL), [3, 0, 0, 16, 0, 109]);

    let admissible =
        (0..8).map(|flags| is_admissible(flags & 4 != 0, flags & 2 != 0, flags & 1 != 0));
    assert!(admissible.eq([true, true, true, true, false, false, false, true]));
}

#[test]
fn the_table_properties_range_over_every_input() {
    let cases = |property: &Judgement| property.applies.unwrap();
    let all: Vec<_> = properties::of_the_architecture().iter().map(cases).collect();
    assert_eq!(all[10..], [3 * 63, 4 * 64, 1024, 512, 512, 64 * 2]);
}
