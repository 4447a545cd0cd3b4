//! SPEC.md, "The rules of a decision", "Thresholds" and the members of a decision.

use super::payload::*;
use super::{PASS, hashed, of_stream, of_trace};
use crate::verify::tests::{check, options};
use crate::{Format, Mode, explain};

const APPROVED: &str = r#""profile":"POST_HITL""#;
const UNGOVERNED: &str = r#""governed":false"#;

/// What a sealed decision gives once it is changed. It must give the same as an event in a trace,
/// as an event in a stream, and as a `GOVERNANCE_DECISION`.
#[track_caller]
fn everywhere(change: impl Fn(Payload) -> Payload) -> String {
    let in_trace = of_trace(&[change(issuance())]);
    assert_eq!(of_stream(&[change(issuance())]), in_trace);
    assert_eq!(of_stream(&[change(decision())]), in_trace);
    in_trace
}

#[track_caller]
fn planning(members: &str, tiers: &str) -> String {
    everywhere(|sealed| sealed.with(members).passing(tiers))
}

/// Likewise, for what only an event can say.
#[track_caller]
fn of_event(event: Payload) -> String {
    let log = [event];
    assert_eq!(of_stream(&log), of_trace(&log));
    of_trace(&log)
}

#[test]
fn plan_1_planned_twice() {
    assert_eq!(planning("", "ftra stpa opa confidence fria"), PASS);
    assert_eq!(planning("", "ftra stpa opa confidence opa"), "0 plan.1 firm");
}

#[test]
fn plan_2_kernel_tier_after_approval() {
    assert_eq!(planning(APPROVED, "opa cbf:2"), PASS);
    for tier in ["ftra", "stpa", "confidence"] {
        assert_eq!(planning(APPROVED, &format!("{tier} opa cbf:2")), "0 plan.2 firm");
    }
}

#[test]
fn plan_3_kernel_tier_mutates() {
    assert_eq!(planning("", "ftra stpa confidence opa"), PASS);
    assert_eq!(planning("", "ftra stpa confidence opa:2"), "0 plan.3 firm");
}

#[test]
fn plan_4_stages_out_of_order() {
    assert_eq!(planning("", "ftra stpa confidence opa cbf:2"), PASS);
    assert_eq!(planning("", "ftra stpa confidence cbf:2 opa"), "0 plan.4 firm");
}

#[test]
fn plan_5_outcome_out_of_order() {
    let running = |order| {
        everywhere(|sealed| {
            sealed.with(APPROVED).passing(order).with(r#""plan":[["opa",1],["cbf",2]]"#)
        })
    };
    assert_eq!(running("opa cbf"), PASS);
    assert_eq!(running("cbf opa"), "0 plan.5 firm");
    assert_eq!(running("opa cbf fiscal"), "0 plan.5 firm");
}

#[test]
fn plan_6_plugin_after_approval() {
    assert_eq!(planning(APPROVED, "opa warrant fria cbf:2"), PASS);
    assert_eq!(planning(APPROVED, "opa causal cbf:2"), "0 plan.6 undecided");
    // A finding has the clause of its gravest fault.
    assert_eq!(planning(APPROVED, "opa causal ftra cbf:2"), "0 plan.2 firm");
}

#[test]
fn coverage_1_ungoverned_lacks_tier() {
    assert_eq!(planning(UNGOVERNED, "opa stpa ftra"), PASS);
    for tiers in ["ftra stpa", "ftra opa", "stpa opa", ""] {
        assert_eq!(planning(UNGOVERNED, tiers), "0 coverage.1 firm");
    }
}

#[test]
fn coverage_2_ungoverned_has_other_tier() {
    assert_eq!(planning(UNGOVERNED, "ftra stpa opa"), PASS);
    assert_eq!(planning(UNGOVERNED, "ftra stpa opa confidence"), "0 coverage.2 firm");
}

#[test]
fn coverage_3_governed_lacks_tier() {
    let kernel = "confidence opa stpa ftra";
    assert_eq!(planning("", kernel), PASS);
    for tier in kernel.split(' ') {
        assert_eq!(planning("", &kernel.replace(tier, "")), "0 coverage.3 firm");
    }
    assert_eq!(of_event(preview().passing("ftra stpa opa")), "0 coverage.3 firm");
}

#[test]
fn coverage_4_approved_lacks_opa() {
    assert_eq!(planning(APPROVED, "opa cbf:2"), PASS);
    assert_eq!(planning(APPROVED, "cbf:2"), "0 coverage.4 firm");
    assert_eq!(planning(APPROVED, ""), "0 coverage.4 firm");
}

#[test]
fn coverage_5_approved_lacks_stage_two() {
    assert_eq!(planning(APPROVED, "opa fiscal:2"), PASS);
    assert_eq!(planning(APPROVED, "opa fria"), "0 coverage.5 undecided");
}

#[test]
fn seal_1_executed_without_seal() {
    let executing = |seal_present: bool| execution().set("seal_present", seal_present);
    assert_eq!(of_trace(&[issuance(), executing(true)]), PASS);
    assert_eq!(of_trace(&[issuance(), executing(false)]), "1 seal.1 firm");
    assert_eq!(of_stream(&consumed(&[executing(false)])), "3 seal.1 firm");
}

#[test]
fn seal_2_verdict_at_odds_with_phase() {
    assert_eq!(of_event(preview().set("verdict", "DEFER")), PASS);
    assert_eq!(of_event(preview().set("verdict", "DENY")), "0 seal.2 firm");
    for verdict in ["NARROW", "DENY", "DEFER", "REQUIRE_APPROVAL", "INFRASTRUCTURE_BLOCK"] {
        assert_eq!(of_event(issuance().set("verdict", verdict)), "0 seal.2 firm");
    }
    assert_eq!(of_stream(&[narrow_decision().set("verdict", "ALLOW")]), "0 seal.2 firm");
}

#[test]
fn seal_3_seal_at_odds_with_phase() {
    let waiting =
        issuance().with(r#""verdict":"DEFER","phase":"CHECKING","outcomes":[["ftra","FAIL"]]"#);
    assert_eq!(of_event(waiting.clone().with(r#""seal_present":false,"seal_ref":null"#)), PASS);
    assert_eq!(of_event(waiting), "0 seal.3 firm");
    let unsealed = everywhere(|sealed| sealed.with(r#""seal_present":false,"seal_ref":null"#));
    assert_eq!(unsealed, "0 seal.3 firm, 0 reachable.4 firm");
}

#[test]
fn seal_4_dry_run_sealed() {
    assert_eq!(of_event(preview()), PASS);
    let sealed = everywhere(|sealed| sealed.set("profile", "DRY_RUN"));
    assert_eq!(sealed, "0 seal.4 firm, 0 reachable.4 firm");
}

#[test]
fn seal_5_narrowed_after_approval() {
    let narrowed = issuance().with(NARROWED);
    assert_eq!(of_event(narrowed.clone()), PASS);
    let run = r#""plan":[["opa",1],["cbf",2]],"outcomes":[["opa","FAIL"]]"#;
    assert_eq!(of_event(narrowed.with(APPROVED).with(run)), "0 seal.5 firm");
}

#[test]
fn seal_6_ref_at_odds_with_seal() {
    assert_eq!(of_event(preview().set("seal_ref", "")), PASS);
    assert_eq!(of_event(preview().set("seal_ref", "a")), "0 seal.6 firm");
    assert_eq!(of_event(issuance().set("seal_ref", "")), "0 seal.6 firm");
}

#[test]
fn reachable_1_allowed_without_every_tier() {
    assert_eq!(of_event(preview()), PASS);
    for outcomes in [r#""outcomes":[["ftra","PASS"]]"#, r#""outcomes":[["ftra","FAIL"]]"#] {
        assert_eq!(of_event(preview().with(outcomes)), "0 reachable.1 firm");
    }
}

fn offer_to_narrow() -> Payload {
    preview().with(NARROWED).set("phase", "CHECKING")
}

#[test]
fn reachable_2_narrowing_without_failure() {
    assert_eq!(of_event(offer_to_narrow()), PASS);
    let unprovoked = offer_to_narrow().with(r#""outcomes":[["ftra","PASS"]]"#);
    assert_eq!(of_event(unprovoked), "0 reachable.2 firm");
}

#[test]
fn reachable_3_narrowing_not_checked() {
    assert_eq!(of_event(offer_to_narrow()), PASS);
    for flag in ["narrower_present", "clamped_params_valid"] {
        assert_eq!(of_event(offer_to_narrow().set(flag, false)), "0 reachable.3 firm");
    }
}

#[test]
fn reachable_4_outside_model() {
    assert_eq!(everywhere(|sealed| sealed), PASS);
    for outcomes in [r#""outcomes":[["ftra","PASS"]]"#, r#""outcomes":[["ftra","FAIL"]]"#] {
        assert_eq!(everywhere(|sealed| sealed.with(outcomes)), "0 reachable.4 firm");
    }
    // The two exemptions, and the edge of the second.
    let blocked = preview().with(r#""verdict":"INFRASTRUCTURE_BLOCK","narrower_present":true"#);
    assert_eq!(of_event(blocked.clone().with(r#""outcomes":[["ftra","FAIL"]]"#)), PASS);
    assert_eq!(of_event(blocked.clone().with(r#""outcomes":[]"#)), PASS);
    assert_eq!(of_event(blocked.with(r#""outcomes":[],"profile":"FULL""#)), "0 reachable.4 firm");
}

#[test]
fn decisions_that_are_exempt_from_the_model_are_counted_and_explained() {
    let blocked = preview().with(r#""verdict":"INFRASTRUCTURE_BLOCK","narrower_present":true"#);
    let exempt = [r#""outcomes":[["ftra","FAIL"]]"#, r#""outcomes":[]"#];
    let [failed, stopped] = exempt.map(|outcomes| blocked.clone().with(outcomes));
    let log = hashed(&[failed, issuance(), stopped]);
    for mode in [Mode::Trace, Mode::Stream] {
        let mut result = Vec::new();
        check(&log, &options(mode)).write(Format::Json, &mut result).unwrap();
        let result = String::from_utf8(result).unwrap();
        assert!(result.contains("\"exempt_decisions\": 2,"), "{result}");
    }
    let page = explain(Some("reachable")).unwrap();
    let page = Vec::from_iter(page.split_whitespace()).join(" ");
    assert!(page.contains("holds of each decision that is not exempt"), "{page}");
}

#[test]
fn narrow_reverified_1_narrower_absent() {
    assert_eq!(of_stream(&[narrow_decision()]), PASS);
    let log = [narrow_decision().set("narrower_present", false)];
    assert_eq!(of_stream(&log), "0 reachable.4 firm, 0 narrow_reverified.1 firm");
}

#[test]
fn narrow_reverified_2_clamp_invalid() {
    assert_eq!(of_stream(&[narrow_decision()]), PASS);
    let log = [narrow_decision().set("clamped_params_valid", false)];
    assert_eq!(of_stream(&log), "0 reachable.4 firm, 0 narrow_reverified.2 firm");
}

#[test]
fn narrow_reverified_3_rerun_breaks_rule() {
    assert_eq!(of_stream(&[narrow_decision().passing_again("ftra stpa opa confidence")]), PASS);
    for decision in [
        narrow_decision().passing_again("ftra stpa opa confidence opa"),
        narrow_decision().passing_again("ftra stpa opa"),
        narrow_decision().with(r#""clamped_outcomes":[["ftra","FAIL"]]"#),
    ] {
        assert_eq!(of_stream(&[decision]), "0 narrow_reverified.3 firm");
    }
}

#[test]
fn decision_schema_1_decision_misfit() {
    assert_eq!(of_stream(&[decision().without("path").without("seal_ttl_s")]), PASS);
    for member in [r#""schema_version":1"#, r#""action":"""#, r#""verdict":"DENY""#, NARROWED] {
        assert_eq!(of_stream(&[decision().with(member)]), "0 decision_schema.1 firm");
    }
    for member in ["schema_version", "plan", "governed", "params_hash"] {
        assert_eq!(of_stream(&[decision().without(member)]), "0 decision_schema.1 firm");
    }
}

#[test]
fn decision_schema_2_trace_event_misfit() {
    assert_eq!(of_stream(&[issuance()]), PASS);
    assert_eq!(of_stream(&[issuance().with(r#""schema_version":2"#)]), "0 decision_schema.2 firm");
    assert_eq!(of_stream(&[execution().set("seal_ref", "")]), "0 decision_schema.2 firm");
}

#[test]
fn decision_schema_3_older_release() {
    assert_eq!(of_stream(&[loading(), decision()]), PASS);
    for older in [older_decision(), older_decision().with(r#""schema_version":1"#)] {
        assert_eq!(of_stream(&[loading(), older]), "1 decision_schema.3 undecided");
    }
    let newer = older_decision().with(r#""schema_version":3"#);
    assert_eq!(of_stream(&[newer]), "0 thresholds.1 firm, 0 decision_schema.1 firm");
}

#[test]
fn decision_schema_4_event_under_other_type() {
    let disguised = execution().set("type", "HEARTBEAT");
    assert_eq!(of_stream(&[disguised.clone().without("seal_ref")]), PASS);
    assert_eq!(of_stream(&[disguised]), "0 decision_schema.4 firm");
}

fn under_new(payload: Payload) -> Payload {
    payload.set("thresholds_digest", "<u>")
}

#[test]
fn thresholds_1_thresholds_misfit() {
    assert_eq!(of_stream(&[loading(), decision()]), PASS);
    let log = [loading().set("thresholds_digest", "t"), decision().without("thresholds_digest")];
    assert_eq!(of_stream(&log), "0 thresholds.1 firm, 1 thresholds.1 firm");
}

#[test]
fn thresholds_3_thresholds_not_loaded_last() {
    assert_eq!(
        of_stream(&[loading(), decision(), under_new(loading()), under_new(decision())]),
        PASS
    );
    let log = [loading(), under_new(loading()), decision()];
    assert_eq!(of_stream(&log), "2 thresholds.3 undecided");
}

#[test]
fn thresholds_4_thresholds_changed_unloaded() {
    assert_eq!(of_stream(&[decision(), under_new(loading()), under_new(decision())]), PASS);
    let log = [decision(), under_new(decision()), decision()];
    assert_eq!(of_stream(&log), "1 thresholds.4 undecided");
}
