//! SPEC.md, "The barrier" and "Debits".

use super::payload::*;
use super::{PASS, of_stream};

/// A commit whose sums are all right.
fn taking(debit: char, cost: f64, before: f64, floor: f64) -> Payload {
    let after = before - cost;
    let balances = commit(debit).set("state_before", before).set("state_after", after);
    let rooms = balances.set("h_t", before - floor).set("h_next", after - floor);
    rooms.set("cost", cost).set("threshold", floor)
}

fn with_gamma(gamma: f64, commit: Payload) -> String {
    of_stream(&[commit.set("gamma", gamma)])
}

#[test]
fn cbf_barrier_1_commit_misfit() {
    assert_eq!(of_stream(&[commit('a').without("action")]), PASS);
    let amounts = ["state_before", "cost", "state_after", "threshold", "gamma", "h_t", "h_next"];
    for member in amounts.into_iter().chain(["debit_id", "invariant_id"]) {
        assert_eq!(of_stream(&[commit('a').set(member, "")]), "0 cbf_barrier.1 firm");
    }
}

#[test]
fn cbf_barrier_2_cost_negative() {
    assert_eq!(of_stream(&[taking('a', -1e-9, 100.0, 20.0)]), PASS);
    assert_eq!(of_stream(&[taking('a', -1.1e-9, 100.0, 20.0)]), "0 cbf_barrier.2 firm");
}

#[test]
fn cbf_barrier_3_gamma_out_of_range() {
    let free = || taking('a', 0.0, 100.0, 20.0);
    for gamma in [1e-300, 1.0] {
        assert_eq!(with_gamma(gamma, free()), PASS);
    }
    for gamma in [0.0, -0.5, 1.0 + f64::EPSILON] {
        assert_eq!(with_gamma(gamma, free()), "0 cbf_barrier.3 firm");
    }
}

#[test]
fn cbf_barrier_4_overdraft() {
    let under_floor =
        |by: f64, before: f64| with_gamma(1.0, taking('a', 80.0 + by, before, before - 80.0));
    assert_eq!(under_floor(0.9e-9, 100.0), PASS);
    assert_eq!(under_floor(1.1e-9, 100.0), "0 cbf_barrier.4 firm");
    // The slack of a balance of 10^12 is 0.1.
    assert_eq!(under_floor(0.09, 1e12), PASS);
    assert_eq!(under_floor(0.11, 1e12), "0 cbf_barrier.4 firm");
}

#[test]
fn cbf_barrier_5_debit_too_large() {
    let over_half =
        |by: f64, before: f64| with_gamma(0.5, taking('a', 40.0 + by, before, before - 80.0));
    assert_eq!(over_half(39e-9, 100.0), PASS);
    assert_eq!(over_half(41e-9, 100.0), "0 cbf_barrier.5 firm");
    assert_eq!(over_half(0.09, 1e12), PASS);
    assert_eq!(over_half(0.11, 1e12), "0 cbf_barrier.5 firm");
}

#[test]
fn cbf_barrier_6_commit_sum_wrong() {
    for (member, right, tolerance) in
        [("cost", 10.0, 90e-9), ("h_t", 80.0, 80e-9), ("h_next", 70.0, 70e-9)]
    {
        let off = |share: f64| of_stream(&[commit('a').set(member, right + share * tolerance)]);
        assert_eq!([off(-0.9), off(0.9)], [PASS; 2]);
        assert_eq!([off(-1.1), off(1.1)], ["0 cbf_barrier.6 firm"; 2]);
    }
    let rounded =
        |h_next: f64| of_stream(&[taking('a', 10.0, 1e12, 1e12 - 80.0).set("h_next", h_next)]);
    assert_eq!(rounded(70.09), PASS);
    assert_eq!(rounded(70.11), "0 cbf_barrier.6 firm");
    let overflowing = commit('a').with(r#""state_before":1e308,"threshold":-1e308"#);
    assert_eq!(of_stream(&[overflowing]), "0 cbf_barrier.6 firm");
}

#[test]
fn cbf_barrier_7_committed_twice() {
    assert_eq!(of_stream(&[commit('a'), commit('b')]), PASS);
    assert_eq!(of_stream(&[commit('a'), commit('a')]), "1 cbf_barrier.7 firm");
    assert_eq!(of_stream(&consumed(&[settlement(), commit('a')])), "4 cbf_barrier.7 firm");
}

#[test]
fn cbf_barrier_8_committed_after_its_end() {
    assert_eq!(of_stream(&[commit('a'), unledgered('a')]), PASS);
    assert_eq!(of_stream(&[unledgered('a'), commit('a')]), "1 cbf_barrier.8 firm");
    let early = settlement().listing("ab").without("commit_count");
    assert_eq!(of_stream(&consumed(&[early, commit('b')])), "4 cbf_barrier.8 firm");

    let named = |id: &str| {
        let early = settlement().listing("ab").without("commit_count").text();
        let mut payloads = super::texts(&consumed(&[]));
        let id_of_b = "b".repeat(32);
        payloads.extend([early, commit('b').text()].map(|text| text.replace(&id_of_b, id)));
        super::of_records(&crate::verify::tests::gateway::stream(&payloads))
    };
    assert_eq!(named("debit-2"), "4 cbf_barrier.8 firm");
    assert_eq!(named("a6ecc31f-3526-4b45-99a2-105c50806f01"), PASS);
}

#[test]
fn cbf_barrier_10_floor_unaccounted() {
    let after = |first: Payload, second: Payload| {
        of_stream(&[loading(), commit('a'), first, second, taking('c', 10.0, 100.0, 20.0)])
    };
    let lower = || taking('b', 10.0, 100.0, 0.0);
    assert_eq!(after(loading().set("thresholds_digest", "<u>"), lower()), PASS);
    assert_eq!(after(other(), lower().set("invariant_id", "dose")), PASS);
    assert_eq!(after(loading(), lower()), "3 cbf_barrier.10 undecided");
    assert_eq!(of_stream(&[commit('a'), lower()]), "1 cbf_barrier.10 undecided");
}

#[test]
fn cbf_barrier_11_gamma_unaccounted() {
    let after =
        |payload| of_stream(&[loading(), commit('a'), payload, commit('b').set("gamma", 1.0)]);
    assert_eq!(after(loading()), PASS);
    assert_eq!(after(other()), "3 cbf_barrier.11 undecided");
}

fn rolling_back(rollback: Payload) -> String {
    of_stream(&[commit('a'), rollback])
}

#[test]
fn cbf_rollback_1_rollback_misfit() {
    assert_eq!(rolling_back(refund('a').without("invariant_id")), PASS);
    for member in ["debit_id", "status", "state_before", "restore", "state_after"] {
        // It marks nothing, so the refund after it is the first.
        let log = [commit('a'), refund('a').set(member, ""), refund('a')];
        assert_eq!(of_stream(&log), "1 cbf_rollback.1 firm");
    }
}

#[test]
fn cbf_rollback_2_rollback_sum_wrong() {
    assert_eq!(rolling_back(refund('a').set("state_after", 100.0 + 90e-9)), PASS);
    for rollback in [
        refund('a').set("state_after", 100.0 + 110e-9),
        unledgered('a').set("state_after", 100.0),
        unledgered('a').with(r#""state_before":1e12,"state_after":1e12,"restore":1.1e-9"#),
    ] {
        assert_eq!(rolling_back(rollback), "1 cbf_rollback.2 firm");
    }
    let log = [commit('a'), refund('a'), noop('a').set("restore", 10.0)];
    assert_eq!(of_stream(&log), "2 cbf_rollback.2 firm");
}

#[test]
fn cbf_rollback_3_rolled_back_twice() {
    assert_eq!(of_stream(&[commit('a'), refund('a'), noop('a')]), PASS);
    for again in [refund('a'), unledgered('a')] {
        assert_eq!(of_stream(&[commit('a'), refund('a'), again]), "2 cbf_rollback.3 firm");
    }
}

#[test]
fn cbf_rollback_4_rolled_back_after_confirmation() {
    for rollback in [refund, unledgered] {
        assert_eq!(of_stream(&consumed(&[rollback('a'), release()])), PASS);
        assert_eq!(of_stream(&consumed(&[settlement(), rollback('a')])), "4 cbf_rollback.4 firm");
    }
}

#[test]
fn cbf_rollback_5_refund_lacks_commit() {
    assert_eq!(rolling_back(refund('a')), PASS);
    assert_eq!(rolling_back(unledgered('b')), PASS);
    assert_eq!(rolling_back(refund('b')), "1 cbf_rollback.5 undecided");
}

#[test]
fn cbf_rollback_6_refund_is_not_the_cost() {
    let restoring = |restore: f64, before: f64| {
        let balances = refund('a').set("state_before", before).set("state_after", before + restore);
        rolling_back(balances.set("restore", restore))
    };
    assert_eq!(restoring(10.0 + 9e-9, 90.0), PASS);
    assert_eq!(restoring(10.0 + 11e-9, 90.0), "1 cbf_rollback.6 firm");
    assert_eq!(restoring(9.91, 1e12), PASS);
    assert_eq!(restoring(9.89, 1e12), "1 cbf_rollback.6 firm");
    let costless = [commit('a').without("cost"), refund('a')];
    assert_eq!(of_stream(&costless), "0 cbf_barrier.1 firm, 1 cbf_rollback.6 firm");
}

#[test]
fn cbf_rollback_7_refund_to_other_invariant() {
    assert_eq!(rolling_back(refund('a')), PASS);
    assert_eq!(rolling_back(refund('a').set("invariant_id", "dose")), "1 cbf_rollback.7 firm");
}

#[test]
fn cbf_rollback_8_noop_lacks_rollback() {
    assert_eq!(of_stream(&[commit('a'), unledgered('a'), noop('a')]), PASS);
    assert_eq!(rolling_back(noop('a')), "1 cbf_rollback.8 undecided");
}
