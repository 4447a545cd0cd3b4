//! The payloads that a gateway writes for one synthetic request.

use crate::json::{Json, Members, members, sorted};
use crate::rng::Rng;

/// Stands for a member that is known only when the payload is written.
const LATER: &str = "";
const THRESHOLDS: &str = "7d0c5b1e9a3f48c2b6e1d4a7f0938c5e2b7a1d6f4c9e0835a2d7b1f6c4e9a083";
const SCOPE: &str = "CTRL_SCOPE_001";
const ACTIONS: [&str; 4] = ["wire_funds", "place_limit_order", "approve_refund", "adjust_dosage"];
const WORLDLY: [&str; 4] =
    ["virement_à_l’étranger", "注文を執行する", "одобрить_возврат", "pay_💶"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Trace,
    Stream,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Lines,
    Array,
    Redis,
    Indented,
    Shuffled,
    ExtraMembers,
    NonAsciiRaw,
    NonAsciiEscaped,
    NewPlans,
    Failing,
}

/// A payload's type, and its other members.
pub type Payload = (&'static str, Members);

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Allowed,
    Narrowed,
    Approved,
    Previewed,
    Deferred,
    Denied,
}

pub struct Request<'a> {
    rng: &'a mut Rng,
    fate: Fate,
    action: &'static str,
    governed: bool,
    plan: Vec<(String, usize)>,
    /// The tier that fails, if one does.
    failure: Option<usize>,
    params_hash: String,
    seal_ref: Option<String>,
    payloads: Vec<Payload>,
}

pub fn hex(rng: &mut Rng, digits: usize) -> String {
    (0..digits / 16).map(|_| format!("{:016x}", rng.next())).collect()
}

fn uuid(rng: &mut Rng) -> String {
    let digits = hex(rng, 32);
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-")
}

pub fn thresholds_loaded() -> Payload {
    let members = members! { controlId: "CM-6", schema_version: 1, thresholds_digest: THRESHOLDS };
    ("GOVERNANCE_THRESHOLDS_LOADED", members)
}

impl<'a> Request<'a> {
    pub fn payloads(rng: &'a mut Rng, shape: Shape) -> Vec<Payload> {
        let mut request = Self::new(rng, shape);
        match request.seal_ref.clone() {
            Some(seal_ref) => request.sealed(&seal_ref),
            None => request.unsealed(),
        }
        request.payloads
    }

    fn new(rng: &'a mut Rng, shape: Shape) -> Self {
        let fate = match rng.below(100) {
            _ if shape == Shape::Failing => Fate::Allowed,
            0..46 => Fate::Allowed,
            46..51 => Fate::Narrowed,
            51..55 => Fate::Approved,
            55..83 => Fate::Previewed,
            83..90 => Fate::Deferred,
            _ => Fate::Denied,
        };
        let worldly = matches!(shape, Shape::NonAsciiRaw | Shape::NonAsciiEscaped);
        let governed = fate != Fate::Allowed || shape == Shape::NewPlans || rng.below(4) > 0;
        let mut read_only = match fate {
            Fate::Approved => vec!["opa"],
            _ if governed => vec!["ftra", "stpa", "opa", "confidence"],
            _ => vec!["ftra", "stpa", "opa"],
        };
        if governed && fate != Fate::Approved {
            let plugins =
                if worldly { WORLDLY } else { ["warrant", "bounding", "consensus", "fria"] };
            read_only.extend(plugins.into_iter().filter(|_| rng.below(2) == 0));
        }
        let mut plan: Vec<_> = read_only.into_iter().map(|name| (name.to_owned(), 1)).collect();
        if governed {
            plan.extend(["cbf", "fiscal"][..1 + rng.below(2)].iter().map(|&name| (name.into(), 2)));
        }
        if shape == Shape::NewPlans {
            plan.push((format!("tier_{:x}", rng.next() >> 16), 2));
        }
        let fails = matches!(fate, Fate::Narrowed | Fate::Deferred | Fate::Denied);
        let seals = matches!(fate, Fate::Allowed | Fate::Narrowed | Fate::Approved);
        Self {
            action: rng.pick::<&str>(if worldly { &WORLDLY } else { &ACTIONS }),
            failure: (fails || shape == Shape::Failing).then(|| rng.below(plan.len())),
            params_hash: hex(rng, 64),
            seal_ref: seals.then(|| hex(rng, 64)),
            payloads: Vec::new(),
            rng,
            fate,
            governed,
            plan,
        }
    }

    fn sealed(&mut self, seal_ref: &str) {
        let debit = self.governed.then(|| self.commit());
        let mut decision = self.decision();
        decision.retain(|(name, _)| *name != "seal_ref");
        decision.extend(members! {
            controlId: SCOPE, schema_version: 2, timestamp_utc: LATER, seal_ttl_s: 60,
            params_hash: &self.params_hash, thresholds_digest: THRESHOLDS,
        });
        if self.fate == Fate::Narrowed {
            decision.extend(members! {
                clamped_governed: true, clamped_plan: self.plan(),
                clamped_outcomes: self.outcomes(None),
            });
        }
        self.payloads.push(("GOVERNANCE_DECISION", decision));
        self.trace(self.decision());

        let execution = members! { phase: "EXECUTED", seal_present: true, seal_ref: seal_ref };
        let bound = members! { action: self.action, params_hash: &self.params_hash };
        self.standard("GOVERNANCE_SEAL_CONSUMED", [bound, execution.clone()].concat());
        self.trace([members! { action: self.action, path: "actuation" }, execution].concat());

        let executed = self.rng.below(12) > 0;
        self.receipt(seal_ref, executed);
        let Some((debit_id, rollback)) = debit else { return };
        if !executed {
            self.standard("CBF_ROLLBACK", rollback);
        }
        let (mut tiers, mut tokens) = (vec![Json::from("cbf")], vec![Json::from(debit_id)]);
        if self.plan.iter().any(|(name, _)| name == "fiscal") {
            tiers.push("fiscal".into());
            tokens.push(format!("Reservation(id='{}')", uuid(self.rng)).into());
        }
        let settlement = members! {
            seal_ref: seal_ref, executed: executed, commit_count: tiers.len(),
            failures: Json::List(vec![]),
            status: if executed { "CONFIRMED" } else { "ROLLED_BACK" },
            debit_ids: tokens, tiers: tiers,
        };
        self.standard("GOVERNANCE_SETTLEMENT", settlement);
    }

    fn unsealed(&mut self) {
        self.trace(self.decision());
        let reason = "payee \"Müller & Söhne\" has not been cleared for this account";
        let state = members! { limit: 1000, requested: self.rng.below(900_000) as f64 / 100.0 };
        let failure = members! {
            control_id: "CBF_VIOLATED", governing_state: state.clone(), tier: "cbf",
            protected_consequence: "prevent_unauthorised_action", rule_description: reason,
        };
        let failures = Json::List(vec![failure.into()]);
        let mut body = members! {
            action: self.action, params_hash: &self.params_hash, thread_id: uuid(self.rng),
        };
        if self.fate == Fate::Deferred {
            body.extend(
                members! { defer_id: uuid(self.rng), required_quorum: 2, violations: failures },
            );
            self.standard("GOVERNANCE_DEFERRAL", body);
        } else if self.fate == Fate::Denied {
            body.extend(members! {
                proof_hash: hex(self.rng, 64), evaluated_stages: self.outcomes(self.failure),
                standing_at_refusal: members! { failures: failures.clone(), is_compliant: false },
                standing_snapshot: state, tier_failures: failures, violated_tier: "cbf",
                violated_rule: format!("[CBF_VIOLATED] {reason}"),
            });
            self.standard("GOVERNANCE_REFUSAL", members! { receipt: sorted(body.clone()) });
            self.standard("GOVERNANCE_REFUSAL_RECEIPT", body);
        }
    }

    /// Writes a commit. Gives its id, and the rollback that would undo it.
    fn commit(&mut self) -> (String, Members) {
        let (before, cost) =
            (200_000_000 + self.rng.below(100_000_000), 1 + self.rng.below(200_000));
        let (after, floor) = (before - cost, 1_000_000);
        let amount = |cents: usize| cents as f64 / 100.0;
        let id = hex(self.rng, 32);
        let debit =
            members! { debit_id: &id, invariant_id: "finance.cash_balance", fence_epoch: LATER };
        let commit = members! {
            action: self.action, mode: "reconciled", gamma: 0.5, threshold: amount(floor),
            state_before: amount(before), cost: amount(cost), state_after: amount(after),
            h_t: amount(before - floor), h_next: amount(after - floor),
        };
        let rollback = members! {
            status: "ROLLED_BACK",
            state_before: amount(after), restore: amount(cost), state_after: amount(before),
        };
        self.standard("CBF_COMMIT", [debit.clone(), commit].concat());
        (id, [debit, rollback].concat())
    }

    fn receipt(&mut self, seal_ref: &str, accepted: bool) {
        let session = uuid(self.rng);
        let receipt = members! {
            governance_decision_digest: seal_ref, action: self.action, accepted: accepted,
            outcome: if accepted { "ACCEPTED" } else { "REJECTED" }, verification: "UNVERIFIED",
            actuator_id: "ledger", executor_id: "ledger", operator_urn: "urn:example:agent:7",
            target: *self.rng.pick(&["Ørsted A/S", "ACME", "Initech"]),
            target_route: "local://default",
            correlation_id: &session, session_uuid: &session, thread_id: &session,
            receipt_id: hex(self.rng, 16), envelope_digest: hex(self.rng, 64), retryable: false,
            findings: Json::List(vec![]), finding_codes: Json::List(vec![]),
        };
        self.standard(
            if accepted { "ACTUATION_RECEIPT" } else { "ACTUATION_REFUSAL_RECEIPT" },
            receipt,
        );
    }

    fn decision(&self) -> Members {
        let (path, profile, verdict, phase) = match self.fate {
            Fate::Allowed => ("govern", "FULL", "ALLOW", "SEAL_ISSUED"),
            Fate::Narrowed => ("govern_narrow", "FULL", "NARROW", "NARROW"),
            Fate::Approved => ("revalidate_post_hitl", "POST_HITL", "ALLOW", "SEAL_ISSUED"),
            Fate::Previewed => ("validate_action", "DRY_RUN", "ALLOW", "CHECKING"),
            Fate::Deferred => ("validate_action", "DRY_RUN", "DEFER", "CHECKING"),
            Fate::Denied => ("govern", "FULL", "DENY", "DENIED"),
        };
        let narrowed = self.fate == Fate::Narrowed;
        members! {
            action: self.action, path: path, profile: profile, verdict: verdict, phase: phase,
            seal_present: self.seal_ref.is_some(), seal_ref: self.seal_ref.as_ref(),
            governed: self.governed, narrower_present: narrowed, clamped_params_valid: narrowed,
            plan: self.plan(), outcomes: self.outcomes(self.failure),
        }
    }

    fn plan(&self) -> Vec<Json> {
        self.plan
            .iter()
            .map(|(name, stage)| Json::List(vec![name.into(), (*stage).into()]))
            .collect()
    }

    fn outcomes(&self, failure: Option<usize>) -> Vec<Json> {
        let result = |i| if Some(i) == failure { "FAIL" } else { "PASS" };
        let tiers = self.plan.iter().enumerate();
        tiers.map(|(i, (name, _))| Json::List(vec![name.into(), result(i).into()])).collect()
    }

    fn trace(&mut self, mut members: Members) {
        members.insert(0, ("schema_version", 1.into()));
        self.payloads.push(("GOVERNANCE_TRACE", members));
    }

    fn standard(&mut self, kind: &'static str, mut members: Members) {
        members.extend(members! { controlId: SCOPE, schema_version: 1, timestamp_utc: LATER });
        self.payloads.push((kind, members));
    }
}
