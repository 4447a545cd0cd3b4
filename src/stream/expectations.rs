//! What the auditor knows from elsewhere and demands of a stream (SPEC.md, "Expectations").

use std::collections::HashSet;

use super::Joins;
use crate::crypto::Digest;
use crate::finding::Breaches;
use crate::rule::Rule;

/// Demands on a stream or an archive. By default there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expectations {
    /// `--expected-thresholds-digest`: the only thresholds that may be loaded or used.
    pub thresholds_digest: Option<Digest>,
    /// `--require-thresholds-loaded`.
    pub thresholds_loaded: bool,
    /// `--require-settled`: no debit is left open.
    pub settled: bool,
    /// `--expected-refusal-hash`: proofs that must be observed.
    pub refusal_hashes: Vec<Digest>,
    /// `--expected-refusal-count`: the fewest distinct proofs.
    pub refusal_count: Option<u64>,
    /// `--publish-failures`: the gateway's own count of records that it failed to write.
    pub publish_failures: Option<u64>,
    /// `--expected-fence-epoch`: epochs that must have a cause on record.
    pub fence_epochs: Vec<u64>,
    /// `--require-genesis`: every chain starts at sequence 0.
    pub genesis: bool,
    /// `--expected-head-hash`: each is the last `record_hash` of a chain.
    pub head_hashes: Vec<Digest>,
}

impl Expectations {
    /// Those that every chain must meet.
    pub(crate) fn of_each(&self, joins: &Joins, out: &mut Breaches) {
        if self.genesis && !joins.chain.is_from_genesis() {
            let found = joins
                .chain
                .first
                .map_or("has no valid sequence".into(), |first| format!("starts at {first}"));
            out.add(
                Rule::ChainContinuity
                    .broken(format!("the chain must start at sequence 0, but {found}")),
            );
        }
        if self.settled
            && let Some((id, committed)) = joins.debits.open().next()
        {
            let count = joins.debits.open().count();
            let message =
                format!("debits neither confirmed nor rolled back: {count}, the first being {id}");
            out.add(Rule::Settlement.broken(message).against(committed));
        }
    }

    /// Those that any chain may meet.
    pub(crate) fn of_any(&self, chains: &[&Joins], out: &mut Breaches) {
        let any = |has: &dyn Fn(&Joins) -> bool| chains.iter().any(|joins| has(joins));
        let mut broken = |rule: Rule, message: String| out.add(rule.broken(message));
        for &hash in &self.head_hashes {
            if !any(&|joins| joins.chain.head.is_some_and(|(head, _)| head == hash)) {
                broken(Rule::ChainContinuity, format!("no chain ends in the expected head {hash}"));
            }
        }
        if self.thresholds_loaded && !any(&|joins| joins.thresholds.were_loaded) {
            broken(Rule::Thresholds, "there is no GOVERNANCE_THRESHOLDS_LOADED record".into());
        }
        for hash in &self.refusal_hashes {
            if !any(&|joins| joins.refusals.0.contains(hash)) {
                broken(Rule::RefusalEvidence, format!("no refusal has the expected proof {hash}"));
            }
        }
        if let Some(fewest) = self.refusal_count {
            let proofs = chains.iter().flat_map(|joins| joins.refusals.0.rows());
            let found = proofs.collect::<HashSet<_>>().len() as u64;
            if found < fewest {
                broken(
                    Rule::RefusalEvidence,
                    format!("expected at least {fewest} refusals, found {found}"),
                );
            }
        }
        if let Some(failures @ 1..) = self.publish_failures {
            broken(
                Rule::EvidenceLoss,
                format!("records that the gateway failed to publish: {failures}"),
            );
        }
        for epoch in &self.fence_epochs {
            if !any(&|joins| joins.fences.epochs.contains(epoch)) {
                broken(
                    Rule::ReconciliationFence,
                    format!("no fence has the expected epoch {epoch}"),
                );
            }
        }
    }
}
