//! A proof as the `developer_fields` of a result.

use crate::explore::{Counterexample, Judgement, Step, Variables};
use crate::json::Json;
use crate::prove::{Proof, Run, identity};
use crate::report::json::Fields;

/// The fields that follow the three which every result has.
pub fn fields(proof: &Proof) -> Fields {
    vec![("evidence", proof.evidence.clone()), ("runs", Json::array(proof.runs().iter().map(run)))]
}

fn run(run: &Run) -> Json {
    let result = &run.result;
    let violated = result.violated().into_iter();
    let mut fields = identity(&run.instance);
    fields.extend([
        ("complete", (!result.hit_limit).into()),
        ("states", result.states.into()),
        ("transitions", result.transitions.into()),
        ("diameter", result.diameter.into()),
        ("ends", result.ends.into()),
        ("violated", Json::array(run.violated())),
        ("counterexamples", Json::object(violated.map(|(it, run)| (it.name, counterexample(run))))),
        ("properties", Json::array(result.properties.iter().map(property))),
        ("never_enabled", Json::array(result.never_enabled.clone())),
        ("vacuous", Json::array(result.vacuous())),
    ]);
    if !result.tallies.is_empty() {
        let tallies = result.tallies.iter().map(|&(name, cases)| (name, cases.into()));
        fields.push(("tallies", Json::object(tallies)));
    }
    fields.extend(run.differences.clone().map(|all| ("pin_differences", Json::array(all))));
    Json::object(fields)
}

fn property(property: &Judgement) -> Json {
    Json::object([
        ("name", property.name.into()),
        ("kind", property.kind.name().into()),
        ("ours", property.is_ours.into()),
        ("applies", property.applies.into()),
        ("violations", property.violations.into()),
    ])
}

fn counterexample(run: &Counterexample) -> Json {
    let mut fields = vec![
        ("length", run.steps.len().into()),
        ("initial", variables(&run.initial)),
        ("steps", steps(&run.steps)),
    ];
    fields.extend(run.cycle.as_deref().map(|cycle| ("cycle", steps(cycle))));
    Json::object(fields)
}

fn steps(steps: &[Step]) -> Json {
    Json::array(steps.iter().map(|step| {
        Json::object([
            ("action", step.action.as_str().into()),
            ("changes", variables(&step.changes)),
        ])
    }))
}

fn variables(variables: &Variables) -> Json {
    Json::object(variables.0.iter().map(|(name, value)| (name, value.as_str().into())))
}
