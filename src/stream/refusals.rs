//! Refusals and outages: `refusal_evidence` and `infrastructure_block`.

use crate::crypto::Digest;
use crate::finding::{Breach, Breaches};
use crate::json::Value;
use crate::rule::Rule;
use crate::state::Table;
use crate::terms::{is_word_character, let_members, members, require};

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

pub struct Refusal<'a> {
    pub proof: Option<Digest>,
    pub reasons: [Option<&'a str>; 2],
    pub standing_snapshot: Option<Value<'a>>,
    pub tier_failures: Option<Value<'a>>,
}

/// The proofs that have been observed.
#[derive(Default)]
pub struct Refusals(pub Table<Digest, ()>);

impl<'a> Refusal<'a> {
    /// SPEC.md, `refusal_evidence`. A `GOVERNANCE_REFUSAL` is `nested`: its body is its `receipt`.
    pub fn read(payload: Value<'a>, nested: bool, out: &mut Breaches) -> Self {
        let Some(body) = (if nested { payload.get("receipt") } else { Some(payload) }) else {
            out.add(Rule::RefusalEvidence.broken("the refusal has no receipt"));
            return Self {
                proof: None,
                reasons: [None; 2],
                standing_snapshot: None,
                tier_failures: None,
            };
        };
        let_members!(body =>
            proof_hash, receipt_digest, violated_rule, refusal_reason, standing_snapshot,
            tier_failures
        );
        let proof = if !nested && proof_hash.is_empty() { receipt_digest } else { proof_hash };
        let reasons = [violated_rule.as_str(), refusal_reason.as_str().filter(|_| !nested)];
        let mut words =
            reasons.iter().flatten().flat_map(|reason| reason.split(|c| !is_word_character(c)));
        if let Some(code) = words.find(|word| OUTAGE_CODES.contains(word)) {
            out.add(
                Rule::RefusalEvidence.broken(format!("the outage {code} is logged as a refusal")),
            );
        }
        Self {
            proof: out.check(Rule::RefusalEvidence, proof.digest()),
            reasons,
            standing_snapshot: standing_snapshot.value,
            tier_failures: tier_failures.value,
        }
    }
}

/// The refusal that a `WORKLOAD_QUARANTINE_RECEIPT` rests on.
pub fn quarantined_for(payload: Value) -> Option<Digest> {
    Digest::from_hex(payload.get("refusal_proof_hash")?.as_str()?)
}

/// SPEC.md, `infrastructure_block`.
pub fn infrastructure_block(payload: Value) -> Result<(), String> {
    let_members!(payload => dependency, failure_code, params_hash);
    dependency.not_blank()?;
    failure_code.not_blank()?;
    params_hash.digest()?;
    members(payload, ["proof_hash", "kms_signature", "attempted_params"]).iter().try_for_each(
        |member| {
            require(member.is_empty(), || {
                format!("an outage is no refusal, so it must have no {}", member.name)
            })
        },
    )
}

impl Refusals {
    pub fn observe(&mut self, proof: Option<Digest>) {
        if let Some(proof) = proof {
            self.0.entry(&proof);
        }
    }

    pub fn quarantine(&self, proof: Digest) -> Result<(), Breach> {
        require(self.0.contains(&proof), || {
            format!("the quarantine cites {proof}, which no earlier refusal has")
        })
        .map_err(|message| Rule::RefusalEvidence.broken(message).for_lack_of_cause())
    }
}
