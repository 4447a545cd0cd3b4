//! Refusals, outages and fences as typed values (SPEC.md, "Refusals", "Outages" and "Fences").

use super::citation::Citation;
use crate::crypto::Digest;
use crate::fault::{Breaches, Fault};
use crate::id::Id;
use crate::json::Value;
use crate::member::{Member, Misfit, let_members, members};
use crate::terms::{is_blank, words};

/// A dependency's failure is no ground for a refusal: it is logged as a block.
const OUTAGE_CODES: [&str; 22] = [
    "BOUNDING_PROVIDER_UNAVAILABLE",
    "CAUSAL_TELEMETRY_UNAVAILABLE",
    "CBF_RECONCILIATION_UNAVAILABLE",
    "CONFIRM_FAILED",
    "CONSENSUS_NO_CRITICS_CONFIGURED",
    "CONSENSUS_NO_INFERENCE_BACKEND",
    "CONSENSUS_UNAVAILABLE",
    "DEFER_QUEUE_UNAVAILABLE",
    "EXECUTION_LEDGER_UNAVAILABLE",
    "FISCAL_STORE_UNAVAILABLE",
    "FRIA_PROVIDER_UNAVAILABLE",
    "FTRA_ERROR",
    "FTRA_REGISTRY_UNAVAILABLE",
    "KMS_SIGNING_UNAVAILABLE",
    "NARROW_RECEIPT_UNAVAILABLE",
    "OPA_ERROR",
    "OPA_UNAVAILABLE",
    "OPA_UNKNOWN_VERDICT",
    "ROLLBACK_FAILED",
    "SERVER_INPUT_UNAVAILABLE",
    "STPA_ERROR",
    "TIER_EXCEPTION",
];

#[derive(Clone, Debug)]
pub struct Refusal {
    pub proof: Option<Digest>,
    /// The first outage code that is a word in one of its reasons.
    pub outage: Option<&'static str>,
    pub citation: Option<Box<Citation>>,
}

/// A well-formed `RECONCILIATION_DISCREPANCY_FENCE`.
#[derive(Clone, Debug)]
pub struct Fence {
    pub id: Id,
    pub invariant: Id,
    pub epoch: u64,
}

impl Refusal {
    /// A `GOVERNANCE_REFUSAL`, whose body is its `receipt`.
    pub(super) fn read_nested(payload: Value, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => receipt);
        let body = receipt.must_be("an object", Value::as_object);
        let body = out.fit(body, |member| Fault::RefusalMisfit { member })?;
        let_members!(body => proof_hash, violated_rule);
        Some(Self::new(body, proof_hash, &[violated_rule.as_str()], out))
    }

    /// A `GOVERNANCE_REFUSAL_RECEIPT`, whose body is its payload.
    pub(super) fn read_flat(body: Value, out: &mut Breaches) -> Self {
        let_members!(body => proof_hash, receipt_digest, violated_rule, refusal_reason);
        let proof = if proof_hash.is_empty() { receipt_digest } else { proof_hash };
        Self::new(body, proof, &[violated_rule.as_str(), refusal_reason.as_str()], out)
    }

    fn new(body: Value, proof: Member, reasons: &[Option<&str>], out: &mut Breaches) -> Self {
        let mut words = reasons.iter().flatten().flat_map(|reason| words(reason));
        Self {
            proof: out.fit(proof.digest(), |member| Fault::RefusalMisfit { member }),
            outage: words.find_map(|word| OUTAGE_CODES.into_iter().find(|&code| code == word)),
            citation: Citation::find(reasons, body).map(Box::new),
        }
    }
}

/// The refusal that a `WORKLOAD_QUARANTINE_RECEIPT` rests on.
pub fn quarantined_for(payload: Value) -> Option<Digest> {
    Digest::from_hex(payload.get("refusal_proof_hash")?.as_str()?)
}

/// SPEC.md, `infrastructure_block`.
pub fn infrastructure_block(payload: Value, out: &mut Breaches) {
    let_members!(payload => dependency, failure_code, params_hash);
    let form = dependency.not_blank().and(failure_code.not_blank()).and(params_hash.digest());
    out.fit(form, |member| Fault::BlockMisfit { member });
    let of_refusal = members(payload, ["proof_hash", "kms_signature", "attempted_params"]);
    if let Some(member) = of_refusal.iter().find(|member| !member.is_empty()) {
        out.add(Fault::BlockPosesAsRefusal { member: member.name });
    }
}

impl Fence {
    /// SPEC.md, "The members of a fence".
    pub(super) fn read(payload: Value) -> Result<Self, Misfit> {
        let_members!(payload =>
            fence_id, invariant_id, timestamp_utc, fence_epoch, discrepancy_count, reasons,
            discrepancy_digests, custodian_snapshot_digest
        );
        let [control, other_spelling] = members(payload, ["controlId", "control_id"]);
        if control.is_empty() { other_spelling } else { control }.exactly("CA-7")?;
        let (id, invariant) = (Id::new(fence_id.not_blank()?), Id::new(invariant_id.not_blank()?));
        timestamp_utc.not_blank()?;
        let (epoch, count) = (fence_epoch.count()?, discrepancy_count.count()?);
        let list = |value: Value, is_valid: fn(&str) -> bool| {
            let mut items = value.as_array()?;
            let is_whole = items.clone().count() as u64 == count;
            (is_whole && items.all(|item| item.as_str().is_some_and(is_valid))).then_some(())
        };
        reasons.must_be("an array of discrepancy_count strings, none blank", |reasons| {
            list(reasons, |reason| !is_blank(reason))
        })?;
        discrepancy_digests.must_be("an array of discrepancy_count digests", |digests| {
            list(digests, |digest| Digest::from_hex(digest).is_some())
        })?;
        custodian_snapshot_digest.digest()?;
        Ok(Self { id, invariant, epoch })
    }
}
