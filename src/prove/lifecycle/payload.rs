//! A letter as the payload that a gateway would write, with all its members.

use super::letter::{Deed, Form, Ground, Letter, Plan, Tiers};
use crate::crypto::{Digest, sha256};
use crate::evidence::{ReceiptType, RollbackStatus};
use crate::json::Json;
use crate::models::governance::KERNEL_TIERS;
use crate::time::Time;

/// In microseconds, as all times are.
const MINUTE: i64 = 60_000_000;

/// A balance and a cost for which Redis's 14 digits make every sum miss by a little.
const BALANCE: f64 = 1e9;
const COST: f64 = 100.0 / 3.0;
const ROUNDED_COST: f64 = 33.333_333_333_333;
const ROUNDED_REST: f64 = 999_999_966.666_67;

/// What the numbers in a letter stand for, and what time it is.
#[derive(Clone, Copy)]
pub struct Legend {
    pub now: Time,
    /// Whether the records of request 1 come from a replica whose clock is five minutes behind.
    pub has_slow_replica: bool,
    /// How many earlier requests have had each number. Each has a new seal, debit and epoch.
    pub rounds: [u64; 2],
    pub decisions: [Digest; 2],
}

type Members = Vec<(&'static str, Json)>;

impl Legend {
    /// The first day of 2026.
    pub const START: Time = Time::from_micros(20_454 * 24 * 60 * MINUTE);

    pub fn new(has_slow_replica: bool) -> Self {
        let decisions = [0, 1].map(|number| digest("decision", number));
        Self { now: Self::START, has_slow_replica, rounds: [0; 2], decisions }
    }

    pub fn seal(&self, number: usize) -> Digest {
        digest("seal", self.serial(number))
    }

    pub fn debit(&self, number: usize) -> String {
        format!("{:032x}", self.serial(number))
    }

    /// It is also the epoch of the debit, unless that is stale.
    pub fn serial(&self, number: usize) -> u64 {
        1 + 2 * self.rounds[number] + number as u64
    }

    /// The record's `event_type`, and its payload.
    pub fn spell(&self, letter: Letter) -> (&'static str, String) {
        let (event_type, mut members) = self.members(letter);
        let lag = match letter {
            Letter::Commit { debit: 1, .. }
            | Letter::Decision { decision: 1, .. }
            | Letter::Consumption { seal: 1, .. }
            | Letter::Rollback { debit: 1, .. }
            | Letter::Settlement { seal: 1, .. } => i64::from(self.has_slow_replica) * 5 * MINUTE,
            _ => 0,
        };
        let is_untimed = matches!(event_type, "GOVERNANCE_TRACE" | "GOVERNANCE_REFUSAL")
            || matches!(letter, Letter::Slice | Letter::Hole | Letter::Restart);
        if !is_untimed {
            let time = Time::from_micros(self.now.micros() + duration(letter) - lag);
            members.push(("timestamp_utc", time.to_string().into()));
        }
        members.insert(0, ("type", event_type.into()));
        (event_type, Json::object(members).compact())
    }

    fn members(&self, letter: Letter) -> (&'static str, Members) {
        let seal_ref = |seal| ("seal_ref", hex(self.seal(seal)));
        let params_hash = |params| ("params_hash", hex(digest("params", params as u64)));
        let thresholds_digest = |it| ("thresholds_digest", hex(digest("thresholds", it as u64)));
        let proof = || hex(digest("refusal", 0));
        match letter {
            Letter::Loading { thresholds } => {
                ("GOVERNANCE_THRESHOLDS_LOADED", vec![thresholds_digest(thresholds)])
            }
            Letter::Commit { debit, action, floor, gamma, is_stale } => {
                let (threshold, gamma) = ([0.0, 1000.0][floor], [0.5, 0.25][gamma]);
                let mut members = self.of_debit(debit, "cash", BALANCE, ROUNDED_REST);
                members.extend([
                    named(action),
                    ("fence_epoch", if is_stale { 0 } else { self.serial(debit) }.into()),
                    ("cost", COST.into()),
                    ("threshold", threshold.into()),
                    ("gamma", gamma.into()),
                    ("h_t", (BALANCE - threshold).into()),
                    ("h_next", (ROUNDED_REST - threshold).into()),
                ]);
                ("CBF_COMMIT", members)
            }
            Letter::Decision { action, params, plan: Plan(Form::OlderRelease, _), .. } => {
                ("GOVERNANCE_DECISION", vec![named(action), params_hash(params)])
            }
            Letter::Decision {
                action, params, plan: plan @ Plan(form, tiers), thresholds, ..
            } => {
                let mut members = ruling(2, action, plan);
                let seal_ttl_s = if form == Form::Everlasting { 1e12 } else { 30.0 };
                members.extend([params_hash(params), thresholds_digest(thresholds)]);
                members.push(("seal_ttl_s", seal_ttl_s.into()));
                if form == Form::Narrowed {
                    let (plan, outcomes) = run(&KERNEL_TIERS, tiers, false);
                    members.extend([("clamped_plan", plan), ("clamped_outcomes", outcomes)]);
                    members.push(("clamped_governed", true.into()));
                }
                ("GOVERNANCE_DECISION", members)
            }
            Letter::Issuance { seal, action, plan } => {
                let mut members = ruling(1, action, plan);
                members.push(seal_ref(seal));
                ("GOVERNANCE_TRACE", members)
            }
            Letter::Consumption { seal, decision, action, params } => {
                let decision = ("decision_record_hash", hex(self.decisions[decision]));
                let members = vec![seal_ref(seal), decision, named(action), params_hash(params)];
                ("GOVERNANCE_SEAL_CONSUMED", members)
            }
            Letter::Execution { seal, action } => {
                let mut members = vec![seal_ref(seal), named(action)];
                members.extend([("schema_version", 1_u64.into()), ("phase", "EXECUTED".into())]);
                ("GOVERNANCE_TRACE", members)
            }
            Letter::Receipt { seal, action, kind } => {
                let event_type = match kind {
                    ReceiptType::Accepted => "ACTUATION_RECEIPT",
                    ReceiptType::Indeterminate => "ACTUATION_INDETERMINATE_RECEIPT",
                    ReceiptType::Refused => "ACTUATION_REFUSAL_RECEIPT",
                };
                let seal = ("governance_decision_digest", hex(self.seal(seal)));
                let accepted = ("accepted", (kind == ReceiptType::Accepted).into());
                (event_type, vec![seal, named(action), accepted])
            }
            Letter::Rollback { debit, status } => {
                let is_refund = status == RollbackStatus::Refunded;
                let (restore, after) =
                    if is_refund { (ROUNDED_COST, BALANCE) } else { (0.0, ROUNDED_REST) };
                let mut members = self.of_debit(debit, "cash", ROUNDED_REST, after);
                members.extend([("status", status.name().into()), ("restore", restore.into())]);
                ("CBF_ROLLBACK", members)
            }
            Letter::Misrefund { debit, is_of_other_amount } => {
                let (invariant, restore) =
                    if is_of_other_amount { ("cash", 1.0) } else { ("credit", ROUNDED_COST) };
                let mut members = self.of_debit(debit, invariant, 0.0, restore);
                let status = RollbackStatus::Refunded.name();
                members.extend([("status", status.into()), ("restore", restore.into())]);
                ("CBF_ROLLBACK", members)
            }
            Letter::Settlement { seal, executed, tiers, lists, has_failed } => {
                let due = if executed { "CONFIRMED" } else { "ROLLED_BACK" };
                let listed = (0..2).filter(|&debit| lists[debit]).map(|debit| self.debit(debit));
                let mut tokens: Vec<_> = listed.collect();
                // A tier with several barriers prints one token for all of them.
                if tokens.len() > 1 {
                    tokens = vec![format!("('{}')", tokens.join("', '"))];
                }
                if Tiers::Fiscal.is_within(tiers) {
                    tokens.push("Reservation(amount=33.3)".into());
                }
                let members = vec![
                    seal_ref(seal),
                    ("executed", executed.into()),
                    ("status", if has_failed { "FAILED" } else { due }.into()),
                    ("failures", Json::array(has_failed.then_some("timeout"))),
                    ("commit_count", tokens.len().max(names(tiers).len()).into()),
                    ("debit_ids", Json::array(tokens)),
                    ("tiers", Json::array(names(tiers).iter().copied())),
                ];
                ("GOVERNANCE_SETTLEMENT", members)
            }
            Letter::Fence { epoch } => ("RECONCILIATION_DISCREPANCY_FENCE", fence(epoch)),
            Letter::Refusal { cites } => {
                let receipt = [("proof_hash", proof()), ("violated_rule", reason(cites).into())];
                ("GOVERNANCE_REFUSAL", vec![("receipt", Json::object(receipt))])
            }
            Letter::Quarantine => {
                ("WORKLOAD_QUARANTINE_RECEIPT", vec![("refusal_proof_hash", proof())])
            }
            Letter::HalfHour
            | Letter::Hour
            | Letter::Slice
            | Letter::Hole
            | Letter::Restart
            | Letter::OtherStream => ("GOVERNANCE_DEFERRAL", Vec::new()),
        }
    }

    fn of_debit(&self, debit: usize, invariant: &str, before: f64, after: f64) -> Members {
        vec![
            ("debit_id", self.debit(debit).into()),
            ("invariant_id", invariant.into()),
            ("state_before", before.into()),
            ("state_after", after.into()),
        ]
    }
}

/// How much time passes with a letter.
pub fn duration(letter: Letter) -> i64 {
    match letter {
        Letter::HalfHour => 31 * MINUTE,
        Letter::Hour => 62 * MINUTE,
        _ => 0,
    }
}

/// What a decision and its sealed trace event both say.
fn ruling(schema_version: u64, action: Deed, Plan(form, tiers): Plan) -> Members {
    let (profile, (plan, outcomes)) = match form {
        Form::Approved => ("POST_HITL", run(&["opa"], tiers, false)),
        Form::PluginRerun => ("POST_HITL", run(&["opa", "plugin"], tiers, false)),
        Form::Narrowed => ("FULL", run(&KERNEL_TIERS, Tiers::Neither, true)),
        _ => ("FULL", run(&KERNEL_TIERS, tiers, form == Form::Unsound)),
    };
    let is_narrow = form == Form::Narrowed;
    vec![
        ("schema_version", schema_version.into()),
        named(action),
        ("path", "govern".into()),
        ("profile", profile.into()),
        ("verdict", if is_narrow { "NARROW" } else { "ALLOW" }.into()),
        ("phase", if is_narrow { "NARROW" } else { "SEAL_ISSUED" }.into()),
        ("seal_present", true.into()),
        ("governed", true.into()),
        ("narrower_present", is_narrow.into()),
        ("clamped_params_valid", is_narrow.into()),
        ("plan", plan),
        ("outcomes", outcomes),
    ]
}

/// A plan and its outcomes.
fn run(read_only: &[&str], mutating: Tiers, last_fails: bool) -> (Json, Json) {
    let stage = |tiers: &[&str], stage: u64| -> Vec<Json> {
        tiers.iter().map(|&tier| Json::array([Json::from(tier), stage.into()])).collect()
    };
    let all = [read_only, names(mutating)].concat();
    let outcomes = all.iter().map(|&tier| {
        let fails = last_fails && all.last() == Some(&tier);
        Json::array([tier, if fails { "FAIL" } else { "PASS" }])
    });
    let plan = stage(read_only, 1).into_iter().chain(stage(names(mutating), 2));
    (Json::array(plan), Json::array(outcomes))
}

fn names(tiers: Tiers) -> &'static [&'static str] {
    match tiers {
        Tiers::Neither => &[],
        Tiers::Cbf => &["cbf"],
        Tiers::Fiscal => &["fiscal"],
        Tiers::Both => &["cbf", "fiscal"],
    }
}

fn fence(epoch: u8) -> Members {
    vec![
        ("controlId", "CA-7".into()),
        ("fence_id", format!("cash:epoch:{epoch}").into()),
        ("fence_epoch", u64::from(epoch).into()),
        ("invariant_id", "cash".into()),
        ("discrepancy_count", 1_u64.into()),
        ("reasons", Json::array(["drift"])),
        ("discrepancy_digests", Json::array([hex(digest("discrepancy", 0))])),
        ("custodian_snapshot_digest", hex(digest("snapshot", 0))),
    ]
}

fn reason(ground: Ground) -> String {
    match ground {
        Ground::Policy => "OPA_DENY".into(),
        Ground::Outage => "OPA_UNAVAILABLE".into(),
        Ground::Fence(epoch) => {
            format!(
                "RECONCILIATION_FENCE_ACTIVE (fence_id=cash:epoch:{epoch}, fence_epoch={epoch})"
            )
        }
        Ground::SomeFence => "RECONCILIATION_FENCE_ACTIVE".into(),
        Ground::RedactedFence => {
            "RECONCILIATION_FENCE_ACTIVE (fence_id=cash:epoch:[REDACTED])".into()
        }
    }
}

fn named(action: Deed) -> (&'static str, Json) {
    ("action", if action == Deed::Pay { "transfer_funds" } else { "get_quote" }.into())
}

fn digest(what: &str, number: u64) -> Digest {
    sha256(format!("{what} {number}").as_bytes())
}

fn hex(digest: Digest) -> Json {
    digest.to_string().into()
}
