//! The letters of one search: every record that can be made from some lists of values.

use super::letter::{Deed, Form, Letter, Plan, Tiers};
use crate::evidence::{ReceiptType, RollbackStatus};

#[derive(Clone, Copy)]
pub struct Alphabet {
    pub seals: usize,
    pub decisions: usize,
    pub debits: usize,
    pub params: usize,
    /// How many sets of thresholds can be loaded, and decided under. There are as many floors and
    /// `gamma`s. With 0 there is no loading, and one value of each of those.
    pub loadings: usize,
    pub actions: &'static [Deed],
    pub plans: &'static [Plan],
    /// What a settlement may give as its `tiers`.
    pub settled_tiers: &'static [Tiers],
    pub has_trace_events: bool,
    pub receipts: &'static [ReceiptType],
    pub rollbacks: &'static [RollbackStatus],
    /// Times, cuts and the like.
    pub others: &'static [Letter],
}

impl Alphabet {
    /// In the order in which a request has them.
    pub fn letters(&self) -> Vec<Letter> {
        let versions = 0..self.loadings.max(1);
        let mut all: Vec<_> =
            (0..self.loadings).map(|thresholds| Letter::Loading { thresholds }).collect();
        for &action in self.actions {
            for (debit, floor) in pairs(0..self.debits, versions.clone()) {
                let commit =
                    |gamma| Letter::Commit { debit, action, floor, gamma, is_stale: false };
                all.extend(versions.clone().map(commit));
            }
            for (&plan, thresholds) in pairs(self.plans.iter(), versions.clone()) {
                for (decision, params) in pairs(0..self.decisions, 0..self.params) {
                    all.push(Letter::Decision { decision, action, params, plan, thresholds });
                }
            }
            for seal in 0..self.seals {
                self.add_of_seal(seal, action, &mut all);
            }
        }
        for (debit, &status) in pairs(0..self.debits, self.rollbacks.iter()) {
            all.push(Letter::Rollback { debit, status });
        }
        for (seal, executed) in pairs(0..self.seals, [true, false].into_iter()) {
            for (&tiers, set) in pairs(self.settled_tiers.iter(), 0..1 << self.debits) {
                let lists = [set & 1 != 0, set & 2 != 0];
                all.push(Letter::Settlement { seal, executed, tiers, lists, has_failed: false });
            }
        }
        all.extend(self.others);
        all
    }

    fn add_of_seal(&self, seal: usize, action: Deed, all: &mut Vec<Letter>) {
        // A trace event says nothing of its seal's life.
        let traced = self.plans.iter().filter(|plan| plan.0 != Form::Everlasting);
        if self.has_trace_events {
            all.extend(traced.map(|&plan| Letter::Issuance { seal, action, plan }));
        }
        for (decision, params) in pairs(0..self.decisions, 0..self.params) {
            all.push(Letter::Consumption { seal, decision, action, params });
        }
        all.extend(self.has_trace_events.then_some(Letter::Execution { seal, action }));
        all.extend(self.receipts.iter().map(|&kind| Letter::Receipt { seal, action, kind }));
    }
}

fn pairs<A: Copy, B>(
    firsts: impl Iterator<Item = A>,
    seconds: impl Iterator<Item = B> + Clone,
) -> impl Iterator<Item = (A, B)> {
    firsts.flat_map(move |first| seconds.clone().map(move |second| (first, second)))
}
