//! SPEC.md, "Settlements" and "In flight".

use super::payload::*;
use super::{PASS, hashed, of_stream};
use crate::Mode;
use crate::json::Json;
use crate::verify::tests::{check, options};

const FAILURES: &str = r#""failures":["cbf: timeout"]"#;

fn settling(settlement: Payload) -> String {
    of_stream(&consumed(&[settlement]))
}

/// A request that confirms the debit `a`, and then a second one whose `settlement` has index 7.
fn second_request(second_commit: Payload, settlement_of_second: Payload) -> String {
    let of_second = |payload: Payload| payload.set("seal_ref", "<s2>");
    let first = [commit('a').set("fence_epoch", 7.0), decision(), consumption(), settlement()];
    let second =
        [second_commit, decision(), of_second(consumption()), of_second(settlement_of_second)];
    of_stream(&[first, second].concat())
}

#[test]
fn settlement_1_settlement_misfit() {
    assert_eq!(
        settling(settlement().without("failures").without("commit_count").without("tiers")),
        PASS
    );
    for member in ["seal_ref", "executed", "status", "debit_ids"] {
        assert_eq!(settling(settlement().set(member, "true")), "3 settlement.1 firm");
    }
    assert_eq!(settling(settlement().with(r#""debit_ids":[""]"#)), "3 settlement.1 firm");
}

#[test]
fn settlement_2_settled_twice() {
    assert_eq!(settling(settlement()), PASS);
    assert_eq!(of_stream(&consumed(&[settlement(), settlement()])), "4 settlement.2 firm");
    assert_eq!(of_stream(&consumed(&[refund('a'), release(), release()])), "5 settlement.2 firm");
}

#[test]
fn settlement_3_status_at_odds() {
    let releasing = |status| of_stream(&consumed(&[refund('a'), release().set("status", status)]));
    assert_eq!(releasing("ROLLED_BACK"), PASS);
    assert_eq!(releasing("CONFIRMED"), "4 settlement.3 firm");
    for status in ["ROLLED_BACK", "FAILED"] {
        assert_eq!(settling(settlement().set("status", status)), "3 settlement.3 firm");
    }
}

#[test]
fn settlement_4_failures_under_other_status() {
    assert_eq!(settling(settlement().with(r#""failures":null"#)), PASS);
    for failures in [FAILURES, r#""failures":{}"#, r#""failures":"""#] {
        assert_eq!(settling(settlement().with(failures)), "3 settlement.4 firm");
    }
}

#[test]
fn settlement_5_hook_failed() {
    assert_eq!(settling(settlement()), PASS);
    for settlement in [settlement(), release()] {
        let failed = settlement.set("status", "FAILED").with(FAILURES);
        assert_eq!(settling(failed), "3 settlement.5 undecided");
    }
}

#[test]
fn settlement_6_ran_but_refunded() {
    assert_eq!(of_stream(&consumed(&[refusal_receipt(), refund('a'), release()])), PASS);
    for ran in [receipt, indeterminate_receipt] {
        assert_eq!(of_stream(&consumed(&[ran(), refund('a'), release()])), "5 settlement.6 firm");
        assert_eq!(of_stream(&consumed(&[refund('a'), release(), ran()])), "5 settlement.6 firm");
    }
}

#[test]
fn settlement_7_refused_but_confirmed() {
    assert_eq!(of_stream(&consumed(&[indeterminate_receipt(), settlement()])), PASS);
    for rest in [[refusal_receipt(), settlement()], [settlement(), refusal_receipt()]] {
        assert_eq!(of_stream(&consumed(&rest)), "4 settlement.7 undecided");
    }
}

#[test]
fn settlement_8_receipt_at_odds_with_type() {
    assert_eq!(settling(indeterminate_receipt().set("accepted", true)), PASS);
    assert_eq!(settling(receipt().set("accepted", false)), "3 settlement.8 firm");
    assert_eq!(settling(refusal_receipt().set("accepted", true)), "3 settlement.8 firm");
}

#[test]
fn settlement_9_more_debits_than_commits() {
    let counting = |count: u64| settling(settlement().listing("ax").set("commit_count", count));
    assert_eq!([counting(2), counting(3)], [PASS; 2]);
    assert_eq!(counting(1), "3 settlement.9 firm");
}

#[test]
fn settlement_10_tier_outside_decision() {
    let naming = |decision: Payload, tier: &str| {
        let settlement = settlement().set("tiers", Json::array(["cbf", tier]));
        of_stream(&[commit('a'), decision, consumption(), settlement])
    };
    let with_fiscal = "ftra stpa opa confidence cbf:2 fiscal:2";
    assert_eq!(naming(decision().passing(with_fiscal), "fiscal"), PASS);
    assert_eq!(naming(narrow_decision().passing_again(with_fiscal), "fiscal"), PASS);
    assert_eq!(naming(decision(), "fiscal"), "3 settlement.10 firm");
    assert_eq!(naming(decision(), "opa"), "3 settlement.10 firm");
}

#[test]
fn settlement_11_debit_of_other_action() {
    let paid_by = |commit| of_stream(&[commit, decision(), consumption(), settlement()]);
    assert_eq!(paid_by(commit('a').without("action")), PASS);
    assert_eq!(paid_by(commit('a').set("action", "tip")), "3 settlement.11 firm");
}

#[test]
fn settlement_12_debit_after_decision() {
    assert_eq!(settling(settlement()), PASS);
    let log = [decision(), commit('a'), consumption(), settlement()];
    assert_eq!(of_stream(&log), "3 settlement.12 firm");
}

#[test]
fn settlement_13_confirmed_after_rollback() {
    for rollback in [refund, unledgered] {
        assert_eq!(of_stream(&consumed(&[rollback('a'), release()])), PASS);
        assert_eq!(of_stream(&consumed(&[rollback('a'), settlement()])), "4 settlement.13 firm");
    }
}

#[test]
fn settlement_14_confirmed_twice() {
    assert_eq!(second_request(commit('b'), settlement().listing("b")), PASS);
    assert_eq!(second_request(commit('b'), settlement()), "7 settlement.14 firm");
    let token = format!("Hold(ids=('{}', '{}'))", debit_id('b'), debit_id('a'));
    let within_token = settlement().set("debit_ids", Json::array([token]));
    assert_eq!(second_request(commit('b'), within_token), "7 settlement.14 firm");
    assert_eq!(settling(settlement().listing("aa").without("commit_count")), PASS);
}

#[test]
fn settlement_15_released_after_confirmation() {
    assert_eq!(second_request(other(), release().listing("")), PASS);
    assert_eq!(second_request(other(), release()), "7 settlement.15 firm");
}

#[test]
fn settlement_16_release_lacks_rollback() {
    assert_eq!(of_stream(&consumed(&[refund('a'), release()])), PASS);
    assert_eq!(settling(release()), "3 settlement.16 undecided");
}

#[test]
fn settlement_17_ran_without_debit() {
    let unpaid = |decision| of_stream(&[decision, consumption(), settlement().without("tiers")]);
    let without_cbf = "ftra stpa opa confidence fiscal:2";
    assert_eq!(unpaid(decision().passing(without_cbf)), PASS);
    assert_eq!(unpaid(narrow_decision().passing_again(without_cbf)), PASS);
    assert_eq!(unpaid(decision()), "2 settlement.17 undecided");

    let listing = |token: String| settling(settlement().set("debit_ids", Json::array([token])));
    assert_eq!(listing(format!("('{}',)", debit_id('a'))), PASS);
    assert_eq!(listing(format!("x{}", debit_id('a'))), "3 settlement.17 undecided");
}

#[test]
fn cbf_barrier_12_epoch_shared() {
    let confirming = |commit| second_request(commit, settlement().listing("b"));
    let in_epoch = |epoch: u64| commit('b').set("fence_epoch", epoch);
    assert_eq!(confirming(in_epoch(6)), PASS);
    assert_eq!(confirming(in_epoch(7).set("invariant_id", "dose")), PASS);
    assert_eq!(second_request(in_epoch(7), release().listing("")), PASS);
    assert_eq!(confirming(in_epoch(7)), "7 cbf_barrier.12 undecided");
}

#[test]
fn settlement_18_debit_overdue() {
    let ending = |seconds| {
        of_stream(&[commit('a').at(0.0), refund('a').at(seconds), other().at(9.0 * HOUR)])
    };
    assert_eq!(ending(HOUR), PASS);
    assert_eq!(ending(HOUR + INSTANT), "1 settlement.18 undecided");

    // With no clock yet, the hour begins at the first time.
    let untimed = |seconds| of_stream(&[commit('a'), other().at(0.0), other().at(seconds)]);
    assert_eq!(untimed(HOUR), PASS);
    assert_eq!(untimed(HOUR + INSTANT), "2 settlement.18 undecided");

    // It begins at the clock, though the commit's own time is earlier.
    assert_eq!(
        of_stream(&[other().at(600.0), commit('a').at(0.0), other().at(HOUR + 600.0)]),
        PASS
    );

    // It begins again when the clock is set back.
    let set_back = |seconds| {
        let ahead = [commit('a').at(9.0 * HOUR), other().at(9.5 * HOUR)];
        of_stream(&[ahead, [other().at(0.0), other().at(seconds)]].concat())
    };
    assert_eq!(set_back(HOUR), "2 chain_continuity.10 undecided");
    let overdue = "2 chain_continuity.10 undecided, 3 settlement.18 undecided";
    assert_eq!(set_back(HOUR + INSTANT), overdue);
}

#[test]
fn each_overdue_debit_is_a_finding_of_its_own_and_only_once() {
    let log = [commit('a').at(0.0), commit('b'), other().at(2.0 * HOUR), other().at(4.0 * HOUR)];
    let audit = check(&hashed(&log), &options(Mode::Stream));
    let findings: Vec<_> = audit.findings().map(|it| (it.index, it.related_sequence)).collect();
    assert_eq!(findings, [(Some(2), Some(0)), (Some(2), Some(1))]);
}

#[test]
fn settlement_19_seal_overdue() {
    let unsettled =
        |decision, seconds| of_stream(&[decision, consumption().at(0.0), other().at(seconds)]);
    assert_eq!(unsettled(decision(), HOUR), PASS);
    assert_eq!(unsettled(decision(), HOUR + INSTANT), "2 settlement.19 undecided");
    assert_eq!(unsettled(free_decision(), 9.0 * HOUR), PASS);
    assert_eq!(of_stream(&[decision().at(0.0), issuance(), other().at(9.0 * HOUR)]), PASS);
    assert_eq!(of_stream(&consumed(&[settlement().at(0.0), other().at(9.0 * HOUR)])), PASS);
}
