//! The records of a sealed request, as typed values: from its decision to its settlement.
//!
//! A member that is an `Option` here may be missing or of another type. The clauses that read it
//! then do not judge the record.

use std::sync::Arc;

use super::pool::{Pool, Slots};
use super::ruling::{Flags, Ruling};
use crate::crypto::Digest;
use crate::fault::{Breaches, Fault};
use crate::id::{Id, Name};
use crate::json::{Kind, Value};
use crate::member::{Misfit, let_members};
use crate::models::governance::{GatewayVerdict, Phase, Profile, Stage};
use crate::named::named;
use crate::terms::words;

/// What a decision says of its request, and what a sealed trace event repeats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terms {
    pub action: Option<Name>,
    pub path: Option<Name>,
    pub ruling: Arc<Ruling>,
    /// Of a narrow decision: its `clamped_` members, read as a plain sealed decision.
    pub rerun: Option<Arc<Ruling>>,
}

/// A `GOVERNANCE_DECISION`.
#[derive(Clone, Debug)]
pub enum Decision {
    OfOlderRelease,
    /// It breaks `decision_schema`.
    Malformed {
        thresholds: Option<Digest>,
    },
    Sealing {
        thresholds: Option<Digest>,
        sealing: Sealing,
    },
}

#[derive(Clone, Debug)]
pub struct Sealing {
    pub terms: Arc<Terms>,
    pub params_hash: Digest,
    pub seal_ttl_s: Option<f64>,
}

/// A sealed trace event.
#[derive(Clone, Debug)]
pub struct Issuance {
    pub seal: Id,
    pub terms: Arc<Terms>,
}

/// A `GOVERNANCE_SEAL_CONSUMED`.
#[derive(Clone, Debug)]
pub struct Consumption {
    pub seal: Id,
    pub decision: Option<Digest>,
    pub action: Option<Name>,
    pub params_hash: Option<Digest>,
    /// The first of those three that is not what it must be.
    pub misfit: Option<Misfit>,
}

#[derive(Clone, Debug)]
pub struct Receipt {
    pub seal: Id,
    pub kind: ReceiptType,
    pub action: Result<Name, Misfit>,
    pub accepted: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReceiptType {
    Accepted,
    Indeterminate,
    Refused,
}

/// A `GOVERNANCE_SETTLEMENT`.
#[derive(Clone, Debug)]
pub struct Settlement {
    pub seal: Id,
    /// Unless the settlement is ill-formed.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub executed: bool,
    pub status: SettlementStatus,
    pub has_failures: bool,
    /// The length of `debit_ids`.
    pub entries: u64,
    /// The debits that those entries list, each once.
    pub debits: Vec<Id>,
    pub commit_count: Option<u64>,
    pub tiers: Option<Vec<Id>>,
}

named! {
    pub enum SettlementStatus {
        Confirmed = "CONFIRMED",
        RolledBack = "ROLLED_BACK",
        Failed = "FAILED",
    }
}

impl Terms {
    /// The tiers that may hold something for the request. A narrow one's are those of its re-run.
    pub fn stage_two(&self) -> impl DoubleEndedIterator<Item = &Id> {
        self.rerun.as_ref().unwrap_or(&self.ruling).tiers_of(Stage::Mutating)
    }
}

/// As [`Pool`] does for their parts, this keeps one copy of the terms that many requests have.
#[derive(Default)]
pub struct TermsPool(Slots<Arc<Terms>>);

impl TermsPool {
    pub fn share(
        &mut self,
        pool: &mut Pool,
        action: Option<&str>,
        path: Option<&str>,
        ruling: Arc<Ruling>,
        rerun: Option<Arc<Ruling>>,
    ) -> Arc<Terms> {
        fn address<T>(part: Option<&Arc<T>>) -> u64 {
            part.map_or(0, |part| Arc::as_ptr(part).addr() as u64)
        }
        let [action, path] = [action, path].map(|text| text.map(|text| pool.name(text)));
        let hash = address(action.as_ref())
            ^ address(path.as_ref()).rotate_left(11)
            ^ address(Some(&ruling)).rotate_left(22)
            ^ address(rerun.as_ref()).rotate_left(33);
        let terms = Terms { action, path, ruling, rerun };
        self.0.get_or(hash, |known| **known == terms, || Arc::new(terms.clone())).clone()
    }
}

impl Decision {
    pub(super) fn read(
        payload: Value,
        pool: &mut Pool,
        terms: &mut TermsPool,
        out: &mut Breaches,
    ) -> Self {
        let_members!(payload => schema_version, plan, thresholds_digest);
        let is_first_schema = schema_version.value.is_none_or(|it| it.as_f64() == Some(1.0));
        if is_first_schema && plan.value.is_none() {
            return Self::OfOlderRelease;
        }
        let sealing = Sealing::read(payload, pool, terms);
        let sealing = out.fit(sealing, |member| Fault::DecisionMisfit { member });
        let thresholds =
            out.fit(thresholds_digest.digest(), |member| Fault::ThresholdsMisfit { member });
        match sealing {
            Some(sealing) => Self::Sealing { thresholds, sealing },
            None => Self::Malformed { thresholds },
        }
    }
}

impl Sealing {
    /// SPEC.md, "The members of a decision".
    fn read(payload: Value, pool: &mut Pool, terms: &mut TermsPool) -> Result<Self, Misfit> {
        let_members!(payload =>
            schema_version, action, path, params_hash, profile, verdict, phase, seal_present,
            governed, narrower_present, clamped_params_valid, plan, outcomes, seal_ttl_s,
            clamped_governed, clamped_plan, clamped_outcomes
        );
        schema_version.must_be("the number 2", |value| value.as_f64().filter(|&n| n == 2.0))?;
        let (action, params_hash) = (action.text()?, params_hash.digest()?);
        let flags = Flags {
            profile: profile.one_of(Profile::ALL, Profile::name)?,
            verdict: verdict
                .one_of(&[GatewayVerdict::Allow, GatewayVerdict::Narrow], GatewayVerdict::name)?,
            phase: phase.one_of(&[Phase::SealIssued, Phase::Narrow], Phase::name)?,
            seal_present: seal_present.boolean()?,
            narrower_present: narrower_present.boolean()?,
            clamped_params_valid: clamped_params_valid.boolean()?,
            governed: governed.boolean()?,
        };
        let ruling = pool.ruling(flags, plan, outcomes)?;
        let mut rerun = None;
        if flags.verdict == GatewayVerdict::Narrow || flags.phase == Phase::Narrow {
            let plain = Flags {
                profile: flags.profile,
                verdict: GatewayVerdict::Allow,
                phase: Phase::SealIssued,
                seal_present: true,
                narrower_present: false,
                clamped_params_valid: false,
                governed: clamped_governed.boolean()?,
            };
            rerun = Some(pool.ruling(plain, clamped_plan, clamped_outcomes)?);
        }
        Ok(Self {
            terms: terms.share(pool, Some(action), path.as_str(), ruling, rerun),
            params_hash,
            seal_ttl_s: seal_ttl_s.value.and_then(Value::as_f64),
        })
    }
}

impl Consumption {
    pub(super) fn read(payload: Value, pool: &mut Pool, out: &mut Breaches) -> Option<Self> {
        let_members!(payload => seal_ref, decision_record_hash, action, params_hash);
        let seal = out.fit(seal_ref.digest(), |member| Fault::ConsumptionMisfit { member })?;
        let (decision, params_hash) = (decision_record_hash.digest(), params_hash.digest());
        Some(Self {
            seal: seal.into(),
            decision: decision.as_ref().ok().copied(),
            action: action.as_str().map(|action| pool.name(action)),
            params_hash: params_hash.as_ref().ok().copied(),
            misfit: decision.and(action.text()).and(params_hash).err(),
        })
    }
}

impl Receipt {
    pub(super) fn read(
        payload: Value,
        kind: ReceiptType,
        pool: &mut Pool,
        out: &mut Breaches,
    ) -> Option<Self> {
        let_members!(payload => governance_decision_digest, action, accepted);
        let misfit = |member| Fault::ReceiptMisfit { member };
        Some(Self {
            seal: out.fit(governance_decision_digest.digest(), misfit)?.into(),
            kind,
            action: action.string().map(|action| pool.name(action)),
            accepted: accepted.value.and_then(Value::as_bool),
        })
    }
}

impl ReceiptType {
    /// An action whose outcome is unknown is paid for as one that ran.
    pub fn ran(self) -> bool {
        self != Self::Refused
    }
}

impl Settlement {
    pub(super) fn read(payload: Value, out: &mut Breaches) -> Option<Self> {
        let_members!(payload =>
            seal_ref, executed, status, debit_ids, failures, commit_count, tiers
        );
        let misfit = |member| Fault::SettlementMisfit { member };
        let seal = out.fit(seal_ref.digest(), misfit)?.into();
        let outcome = || {
            let executed = executed.boolean()?;
            let status = status.one_of(SettlementStatus::ALL, SettlementStatus::name)?;
            let (entries, debits) = debit_ids.must_be("an array of ids", listed_debits)?;
            let is_empty_array = |value: Value| value.kind() == Kind::Array && value.is_empty();
            let names = |tiers: Value| {
                tiers.as_array()?.map(|tier| tier.as_str().map(Id::new)).collect::<Option<_>>()
            };
            Ok(Outcome {
                executed,
                status,
                has_failures: !failures.unless_null().value.is_none_or(is_empty_array),
                entries,
                debits,
                commit_count: commit_count.value.and_then(Value::as_whole),
                tiers: tiers.value.and_then(names),
            })
        };
        Some(Self { seal, outcome: out.fit(outcome(), misfit) })
    }
}

/// The number of entries in `debit_ids`, and the debits that they list: each entry's own name,
/// and every word in it of the form that the gateway gives a debit's id.
fn listed_debits(debit_ids: Value) -> Option<(u64, Vec<Id>)> {
    let (mut entries, mut debits) = (0, Vec::new());
    for entry in debit_ids.as_array()? {
        let entry = entry.as_str().filter(|text| !text.is_empty())?;
        entries += 1;
        debits.push(Id::new(entry));
        if entry.len() > 32 {
            debits.extend(words(entry).map(Id::new).filter(Id::has_form_of_debit));
        }
    }
    debits.sort_unstable();
    debits.dedup();
    Some((entries, debits))
}
