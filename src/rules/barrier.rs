//! SPEC.md, "The barrier": the sums of a commit and of a rollback, and the limits that it states.

use super::state::{Number, Scope};
use crate::evidence::{Amounts, Commit, Rollback, RollbackStatus};
use crate::fault::{Breaches, Fault::*};

/// Amounts pass through decimal text, so they are compared this loosely.
const TOLERANCE: f64 = 1e-9;
/// Redis prints a balance to 14 digits, so a sum may miss by this share of the balance too.
const ROUNDING: f64 = 1e-13;

/// How far the sums of one record may miss, beyond the tolerance.
#[derive(Clone, Copy)]
pub struct Slack(f64);

impl Slack {
    pub fn of(state_before: f64, state_after: f64) -> Self {
        Self(ROUNDING * state_before.abs().max(state_after.abs()))
    }

    /// SPEC.md, "Terms": a ≈ b.
    pub fn is_close(self, a: f64, b: f64) -> bool {
        a.is_finite() && b.is_finite() && (a - b).abs() <= self.margin(a, b)
    }

    fn margin(self, a: f64, b: f64) -> f64 {
        TOLERANCE * a.abs().max(b.abs()).max(1.0) + self.0
    }
}

pub fn judge_commit(commit: &Commit, out: &mut Breaches) {
    let Some(amounts) = commit.amounts else { return };
    let Amounts { state_before, cost, state_after, threshold, gamma, h_t, h_next } = amounts;
    let slack = Slack::of(state_before, state_after);
    let least = (1.0 - gamma) * h_t;

    if cost < -TOLERANCE {
        out.add(CostNegative { cost });
    }
    if gamma <= 0.0 || gamma > 1.0 {
        out.add(GammaOutOfRange { gamma });
    } else if h_next < -TOLERANCE - slack.0 {
        out.add(Overdraft { cost, state_after, threshold, h_next });
    } else if h_next + slack.margin(h_next, least) < least {
        out.add(DebitTooLarge { cost, h_next, least });
    }
    let sums = [
        ("state_after", state_after, state_before - cost),
        ("h_t", h_t, state_before - threshold),
        ("h_next", h_next, state_after - threshold),
    ];
    let is_wrong = |&(_, found, due): &(&str, f64, f64)| !slack.is_close(found, due);
    if let Some((member, found, due)) = sums.into_iter().find(is_wrong) {
        out.add(CommitSumWrong { member, found, due });
    }
}

pub fn judge_rollback(rollback: &Rollback, out: &mut Breaches) {
    let &Rollback { status, state_before, restore, state_after, .. } = rollback;
    let is_refund = status == RollbackStatus::Refunded;
    let due = if is_refund { state_before + restore } else { state_before };
    // Zero is printed exactly, so it needs no slack.
    if !is_refund && !Slack(0.0).is_close(restore, 0.0) {
        out.add(RollbackSumWrong { member: "restore", found: restore, due: 0.0 });
    } else if !Slack::of(state_before, state_after).is_close(state_after, due) {
        out.add(RollbackSumWrong { member: "state_after", found: state_after, due });
    }
}

/// A commit states its own floor and `gamma`, so only new thresholds can account for new ones.
pub fn account_for_limits(commit: &Commit, scope: &mut Scope) {
    let (Some(invariant), Some(Amounts { threshold, gamma, .. })) =
        (&commit.invariant, commit.amounts)
    else {
        return;
    };
    let thresholds = &scope.stream.thresholds;
    let (digests, loadings) = (thresholds.digests.len() as u64, thresholds.loadings);
    let limits = scope.stream.limits.entry(invariant.clone()).or_default();

    let is_new_floor = limits.floors.insert(Number::new(threshold));
    let floors = limits.floors.len() as u64;
    if is_new_floor && floors > digests.max(1) {
        scope.out.add(FloorUnaccounted {
            invariant: invariant.clone(),
            threshold,
            floors,
            digests,
        });
    }
    let is_new_gamma = limits.gammas.insert(Number::new(gamma));
    let gammas = limits.gammas.len() as u64;
    if is_new_gamma && gammas > loadings.max(1) {
        scope.out.add(GammaUnaccounted { invariant: invariant.clone(), gamma, gammas, loadings });
    }
}
