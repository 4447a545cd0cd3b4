//! Two sweeps over inputs: the fixed-point ballot against its specification, and the health steps.

use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use super::heartbeat::{Health, classify, is_allowed_edge};
use super::values::{Values, values};
use crate::explore::{Budget, CheckResult, Judgement, Variables, map_in_parallel};

pub const ENTRY: ModelEntry = ModelEntry {
    name: "ballot-arithmetic",
    about: "Does fixed-point arithmetic decide every ballot as exact arithmetic does?",
    shows: "Fixed-point arithmetic decides every ballot as exact arithmetic does.",
    shows_in_part: None,
    constants: &[
        ("MaxEligible", Domain::Number(0, 64), "64"),
        ("MinTimeout", Domain::Number(0, 255), "2"),
        ("RejectEmpty", Domain::Flag, "true"),
        ("RoundNearest", Domain::Flag, "false"),
    ],
    configs: &[
        ("default", &[]),
        ("small", &[("MaxEligible", "8")]),
        ("empty-approves", &[("MaxEligible", "8"), ("RejectEmpty", "false")]),
        ("round-nearest", &[("MaxEligible", "8"), ("RoundNearest", "true")]),
        ("timeout-one", &[("MaxEligible", "8"), ("MinTimeout", "1")]),
    ],
    is_sweep: true,
    check: |constants, budget| Ok(sweep(constants, budget)),
};

/// 1 in Q16.16.
const ONE: i32 = 65536;

values! { Reckoning: Rejected, Approved, Pending }
use Reckoning::*;

/// The inputs of the ballot sweep but the threshold. `yes` may exceed `total`.
#[derive(Clone, Copy)]
struct SweptBallot {
    eligible: i32,
    total: i32,
    yes: i32,
}

/// The cases of one [`SweptBallot`], counted by what `Fixed` says, and those where `Exact` differs.
#[derive(Default)]
struct CaseCounts {
    approved: u32,
    rejected: u32,
    pending: u32,
    differing: u32,
}

struct Rules {
    reject_empty: bool,
    round_nearest: bool,
}

impl Rules {
    /// `Fixed`, as a function of the threshold.
    fn fixed(
        &self,
        SweptBallot { eligible, total, yes }: SweptBallot,
    ) -> impl Fn(i32) -> Reckoning {
        let half = if self.round_nearest { eligible / 2 } else { 0 };
        let ratio = |votes: i32| (votes * ONE + half).checked_div(eligible).unwrap_or(0);
        let (best_ratio, yes_ratio) = (ratio(yes + eligible - total), ratio(yes));
        move |threshold| match () {
            () if eligible == 0 => Rejected,
            () if best_ratio < threshold => Rejected,
            () if yes_ratio >= threshold => Approved,
            () => Pending,
        }
    }

    /// `Exact`, which shares no code with `Fixed`.
    fn exact(
        &self,
        SweptBallot { eligible, total, yes }: SweptBallot,
        threshold: i32,
    ) -> Reckoning {
        match () {
            () if eligible == 0 && self.reject_empty => Rejected,
            () if (yes + eligible - total) * ONE < eligible * threshold => Rejected,
            () if yes * ONE >= eligible * threshold => Approved,
            () => Pending,
        }
    }

    /// The loop has no branch and no early exit, so that the compiler can vectorise it.
    fn count(&self, ballot: SweptBallot) -> CaseCounts {
        let (fixed, mut counts) = (self.fixed(ballot), CaseCounts::default());
        for threshold in 0..ONE + 1 {
            let decision = fixed(threshold);
            counts.approved += u32::from(decision == Approved);
            counts.rejected += u32::from(decision == Rejected);
            counts.pending += u32::from(decision == Pending);
            counts.differing += u32::from(decision != self.exact(ballot, threshold));
        }
        counts
    }

    fn first_difference(&self, ballot: SweptBallot) -> Variables {
        let fixed = self.fixed(ballot);
        let threshold =
            (0..=ONE).find(|&threshold| fixed(threshold) != self.exact(ballot, threshold));
        let threshold = threshold.expect("a difference was counted");
        Variables::default()
            .with("eligible", ballot.eligible)
            .with("total", ballot.total)
            .with("yes", ballot.yes)
            .with("threshold", threshold)
            .with("Fixed", fixed(threshold))
            .with("Exact", self.exact(ballot, threshold))
    }
}

fn sweep(constants: &Constants, budget: Budget) -> CheckResult {
    let (reject_empty, round_nearest) =
        (constants.flag("RejectEmpty"), constants.flag("RoundNearest"));
    let rules = Rules { reject_empty, round_nearest };
    let mut ballots = Vec::new();
    for eligible in 0..=constants.number("MaxEligible") {
        for total in 0..=eligible {
            ballots.extend((0..=eligible).map(|yes| SweptBallot { eligible, total, yes }));
        }
    }
    let counts = map_in_parallel(&ballots, budget.threads, |&ballot| rules.count(ballot));
    let sum = |of: fn(&CaseCounts) -> u32| counts.iter().map(|one| u64::from(of(one))).sum::<u64>();
    let tallies = vec![
        ("Approved", sum(|counts| counts.approved)),
        ("Rejected", sum(|counts| counts.rejected)),
        ("Pending", sum(|counts| counts.pending)),
    ];
    let ballot_cases = tallies.iter().map(|(_, cases)| cases).sum();
    let first = counts.iter().position(|counts| counts.differing > 0);
    let refinement = Judgement::of_cases(
        ("FixedPointRefinesSpec", "fixed-point and exact arithmetic give the same verdict"),
        ballot_cases,
        sum(|counts| counts.differing),
        first.map(|place| rules.first_difference(ballots[place])),
    );

    let [abstract_step, tick_step] = sweep_health(constants.number("MinTimeout"));
    CheckResult {
        states: ballot_cases + abstract_step.applies.unwrap_or(0),
        properties: vec![refinement, abstract_step, tick_step],
        tallies,
        ..CheckResult::default()
    }
}

fn sweep_health(min_timeout: u16) -> [Judgement; 2] {
    let cases = (min_timeout..=255)
        .flat_map(|timeout| (0..=255).map(move |missed| (timeout, missed)))
        .flat_map(|(timeout, missed)| Health::all().map(move |health| (timeout, missed, health)));
    let show = |&(timeout, missed, health): &_| {
        Variables::default().with("timeout", timeout).with("missed", missed).with("health", health)
    };
    let abstract_step = |health, missed, timeout| match health {
        Health::Alive if missed >= timeout => Health::Suspect,
        Health::Suspect if missed >= timeout => Health::Dead,
        _ => health,
    };
    [
        Judgement::for_all(
            ("AbstractStepEdges", "the abstract step changes health along an allowed edge"),
            cases.clone(),
            |&(timeout, missed, health)| {
                is_allowed_edge(health, abstract_step(health, missed, timeout))
            },
            show,
        ),
        Judgement::for_all(
            ("TickStepEdges", "one more missed period changes health along an allowed edge"),
            cases,
            |&(timeout, missed, health)| {
                health != classify(missed, timeout)
                    || is_allowed_edge(health, classify(missed + 1, timeout))
            },
            show,
        ),
    ]
}
