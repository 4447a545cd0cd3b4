//! SPEC.md, "Decisions and consumptions", "Trace events and receipts" and "What is remembered".

use super::payload::*;
use super::{PASS, hashed, of_archive, of_records, of_slice, of_stream, texts};
use crate::verify::tests::gateway::{Batch, chain};

fn spending(decision: Payload, consumption: Payload) -> String {
    of_stream(&[decision, consumption])
}

/// An archive of two streams, each of one chain.
fn of_two_streams(first: &[Payload], second: &[Payload]) -> String {
    let batches = [("a", first), ("b", second)].map(|(name, payloads)| {
        let batch = Batch::of(&chain(name, &texts(payloads), &[]));
        batch.attesting(r#""stream_key":""#, &format!(r#""stream_key":"{name}"#))
    });
    of_archive(&batches)
}

/// In a slice, `orphan` comes this long after the first time.
fn after_cut(seconds: f64, orphan: Payload) -> String {
    of_slice(&[other().at(0.0), other().at(seconds), orphan])
}

#[test]
fn no_direct_bind_4_consumption_misfit() {
    assert_eq!(spending(decision(), consumption()), PASS);
    for member in ["seal_ref", "decision_record_hash", "params_hash", "action"] {
        let misfit = consumption().set(member, "");
        assert_eq!(spending(decision(), misfit.clone()), "1 no_direct_bind.4 firm");
        assert_eq!(of_slice(&[misfit]), "0 no_direct_bind.4 firm");
    }
}

#[test]
fn no_direct_bind_5_decision_missing() {
    assert_eq!(spending(decision(), consumption()), PASS);
    assert_eq!(of_stream(&[consumption(), decision()]), "0 no_direct_bind.5 firm");
    assert_eq!(of_slice(&[consumption()]), "0 no_direct_bind.5 undecided");
    assert_eq!(after_cut(HOUR, consumption()), "2 no_direct_bind.5 undecided");
    assert_eq!(after_cut(HOUR + INSTANT, consumption()), "2 no_direct_bind.5 firm");
}

#[test]
fn a_hole_a_bound_chain_and_an_older_release_are_cuts_too() {
    let mut log = hashed(&[other().at(0.0), decision(), consumption().at(9.0 * HOUR)]);
    log.remove(1);
    assert_eq!(of_records(&log), "1 chain_continuity.5 firm, 1 no_direct_bind.5 undecided");
    let bound = chain("next", &texts(&[consumption()]), &[("previous_chain_head_hash", "x")]);
    assert_eq!(of_records(&bound), "0 no_direct_bind.5 undecided");

    let older = |seconds| of_stream(&[older_decision().at(0.0), other().at(seconds), receipt()]);
    assert_eq!(older(HOUR), "0 decision_schema.3 undecided, 2 no_direct_bind.13 undecided");
    assert_eq!(older(HOUR + INSTANT), "0 decision_schema.3 undecided, 2 no_direct_bind.13 firm");
}

#[test]
fn no_direct_bind_6_decision_unsound() {
    let approved =
        |tiers| spending(decision().set("profile", "POST_HITL").passing(tiers), consumption());
    assert_eq!(approved("opa cbf:2"), PASS);
    assert_eq!(approved("cbf:2"), "0 coverage.4 firm, 1 no_direct_bind.6 firm");
    assert_eq!(approved("opa"), "0 coverage.5 undecided, 1 no_direct_bind.6 undecided");
    let both = "0 plan.6 undecided, 0 coverage.4 firm, 1 no_direct_bind.6 firm";
    assert_eq!(approved("causal cbf:2"), both);
    let older = "0 decision_schema.3 undecided, 1 no_direct_bind.6 undecided";
    assert_eq!(spending(older_decision(), consumption()), older);
    let malformed = "0 decision_schema.1 firm, 1 no_direct_bind.6 firm";
    assert_eq!(spending(decision().without("governed"), consumption()), malformed);
}

#[test]
fn no_direct_bind_7_consumed_for_other_action() {
    let stealing = consumption().set("action", "steal");
    assert_eq!(spending(decision().set("action", "steal"), stealing.clone()), PASS);
    assert_eq!(spending(decision(), stealing), "1 no_direct_bind.7 firm");
}

#[test]
fn no_direct_bind_8_consumed_for_other_params() {
    let more = consumption().set("params_hash", "<more>");
    assert_eq!(spending(decision().set("params_hash", "<more>"), more.clone()), PASS);
    assert_eq!(spending(decision(), more), "1 no_direct_bind.8 firm");
}

#[test]
fn no_direct_bind_9_consumed_after_expiry() {
    let after = |seconds| spending(decision().at(0.0), consumption().at(seconds));
    assert_eq!(after(30.0 + 60.0), PASS);
    assert_eq!(after(30.0 + 60.0 + INSTANT), "1 no_direct_bind.9 firm");
    assert_eq!(after(2.0 * HOUR), "1 no_direct_bind.9 firm");
    assert_eq!(spending(decision().at(0.0).without("seal_ttl_s"), consumption().at(91.0)), PASS);
    assert_eq!(spending(decision(), consumption().at(91.0)), PASS);
}

#[test]
fn no_direct_bind_10_consumed_after_settlement() {
    let abandoned = [commit('a'), decision(), refund('a'), release()];
    assert_eq!(of_stream(&abandoned), PASS);
    assert_eq!(of_stream(&[&abandoned[..], &[consumption()]].concat()), "4 no_direct_bind.10 firm");
}

#[test]
fn no_direct_bind_11_consumed_after_an_hour() {
    let lasting = || decision().at(0.0).with(r#""seal_ttl_s":86400"#);
    assert_eq!(spending(lasting(), consumption().at(HOUR)), PASS);
    let late = consumption().at(HOUR + INSTANT);
    assert_eq!(spending(lasting(), late), "1 no_direct_bind.11 undecided");
    // Neither a backdated consumption nor one with no time escapes the stream's clock.
    for consumption in [consumption().at(10.0), consumption()] {
        let log = [decision().at(0.0), other().at(HOUR + 1.0), consumption];
        assert_eq!(of_stream(&log), "2 no_direct_bind.11 undecided");
    }
}

#[test]
fn no_direct_bind_12_receipt_misfit() {
    assert_eq!(of_stream(&consumed(&[receipt().without("accepted")])), PASS);
    for member in ["action", "governance_decision_digest"] {
        assert_eq!(of_stream(&consumed(&[receipt().without(member)])), "3 no_direct_bind.12 firm");
        assert_eq!(of_slice(&[receipt().without(member)]), "0 no_direct_bind.12 firm");
    }
}

#[test]
fn no_direct_bind_13_receipt_unconsumed() {
    for receipt in [receipt, refusal_receipt, indeterminate_receipt] {
        assert_eq!(of_stream(&consumed(&[receipt()])), PASS);
        assert_eq!(of_stream(&[decision(), issuance(), receipt()]), "2 no_direct_bind.13 firm");
        assert_eq!(after_cut(HOUR, receipt()), "2 no_direct_bind.13 undecided");
        assert_eq!(after_cut(HOUR + INSTANT, receipt()), "2 no_direct_bind.13 firm");
    }
}

#[test]
fn no_direct_bind_14_receipt_for_other_action() {
    assert_eq!(of_stream(&consumed(&[receipt()])), PASS);
    let stealing = receipt().set("action", "steal");
    assert_eq!(of_stream(&consumed(&[stealing])), "3 no_direct_bind.14 firm");
}

#[test]
fn no_direct_bind_15_execution_unconsumed() {
    assert_eq!(of_stream(&consumed(&[execution()])), PASS);
    assert_eq!(of_stream(&[decision(), issuance(), execution()]), "2 no_direct_bind.15 firm");
    assert_eq!(after_cut(HOUR, execution()), "2 no_direct_bind.15 undecided");
    assert_eq!(after_cut(HOUR + INSTANT, execution()), "2 no_direct_bind.15 firm");
    assert_eq!(of_slice(&[execution().set("seal_ref", "short")]), "0 no_direct_bind.15 firm");
}

#[test]
fn no_direct_bind_16_executed_for_other_action() {
    assert_eq!(of_stream(&consumed(&[execution().without("action")])), PASS);
    let stealing = execution().set("action", "steal");
    assert_eq!(of_stream(&consumed(&[stealing])), "3 no_direct_bind.16 firm");
}

#[test]
fn no_direct_bind_17_settlement_unconsumed() {
    let settlement = || settlement().listing("");
    assert_eq!(of_stream(&[decision(), release().listing("")]), PASS);
    assert_eq!(of_stream(&[decision(), settlement()]), "1 no_direct_bind.17 firm");
    assert_eq!(after_cut(HOUR, settlement()), "2 no_direct_bind.17 undecided");
    assert_eq!(after_cut(HOUR + INSTANT, settlement()), "2 no_direct_bind.17 firm");
}

#[test]
fn no_direct_bind_18_issuance_differs() {
    let early_and_late = |issuance: Payload| {
        let early = of_stream(&[decision(), issuance.clone(), consumption()]);
        assert_eq!(of_stream(&[decision(), consumption(), issuance]), early);
        early
    };
    assert_eq!(early_and_late(issuance().without("action").without("path")), PASS);
    for issuance in [
        issuance().set("action", "steal"),
        issuance().set("path", "govern_narrow"),
        issuance().passing("ftra stpa opa confidence"),
        issuance().with(NARROWED),
    ] {
        assert_eq!(early_and_late(issuance), "2 no_direct_bind.18 firm");
    }
    let twice = [issuance(), issuance().set("action", "steal")];
    assert_eq!(of_stream(&twice), "1 no_direct_bind.18 firm");
}

#[test]
fn single_use_3_consumed_twice() {
    let another = consumption().set("seal_ref", "<s2>");
    assert_eq!(of_stream(&consumed(&[decision(), another])), PASS);
    assert_eq!(of_stream(&consumed(&[decision(), consumption()])), "4 single_use.3 firm");
}

#[test]
fn single_use_4_decision_spent_twice() {
    let another = || consumption().set("seal_ref", "<s2>");
    assert_eq!(of_stream(&consumed(&[decision(), another()])), PASS);
    assert_eq!(of_stream(&consumed(&[another()])), "3 single_use.4 firm");
    // A cut can hide a decision, but not excuse a second use of it.
    let log = [consumption(), another()];
    assert_eq!(of_slice(&log), "0 no_direct_bind.5 undecided, 1 single_use.4 firm");
}

#[test]
fn single_use_5_second_receipt() {
    assert_eq!(of_stream(&consumed(&[receipt()])), PASS);
    for second in [receipt(), refusal_receipt(), indeterminate_receipt()] {
        assert_eq!(of_stream(&consumed(&[receipt(), second])), "4 single_use.5 firm");
    }
}

#[test]
fn single_use_6_seal_in_two_streams() {
    let beside = |second: &[Payload]| of_two_streams(&[free_decision(), consumption()], second);
    assert_eq!(beside(&[free_decision(), consumption().set("seal_ref", "<s2>")]), PASS);
    assert_eq!(beside(&[free_decision(), consumption()]), "1 single_use.6 firm");
    assert_eq!(beside(&[receipt()]), "0 single_use.6 firm");
    let near_cut = |payload| beside(&[older_decision(), payload]);
    assert_eq!(near_cut(receipt()), "0 decision_schema.3 undecided, 1 single_use.6 undecided");
    assert_eq!(near_cut(consumption()), "0 decision_schema.3 undecided, 1 single_use.6 firm");
}

#[test]
fn cbf_barrier_9_debit_in_two_streams() {
    let beside = |second: &[Payload]| of_two_streams(&[commit('a')], second);
    assert_eq!(beside(&[commit('b')]), PASS);
    assert_eq!(beside(&[commit('a')]), "0 cbf_barrier.9 firm");
    assert_eq!(beside(&[refund('a')]), "0 cbf_barrier.9 firm");
    let near_cut = |payload| beside(&[older_decision(), payload]);
    assert_eq!(near_cut(refund('a')), "0 decision_schema.3 undecided, 1 cbf_barrier.9 undecided");
    assert_eq!(near_cut(commit('a')), "0 decision_schema.3 undecided, 1 cbf_barrier.9 firm");

    let with_token = |seal: &str| {
        let settled = settlement().with(r#""debit_ids":["True"],"tiers":[]"#);
        [free_decision(), consumption().set("seal_ref", seal), settled.set("seal_ref", seal)]
    };
    assert_eq!(of_two_streams(&with_token("<s>"), &with_token("<s2>")), PASS);
}
