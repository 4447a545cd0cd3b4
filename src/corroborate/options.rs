//! What to corroborate, and whom to trust.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::terms::{SigningKey, micros, principal};
use crate::input::Input;
use crate::json::Json;
use crate::period::Period;
use crate::verdict::Error;

/// The two sides of a corroboration. Each field is the flag of its name.
#[derive(Default)]
#[non_exhaustive]
pub struct CorroborateInputs<'a> {
    /// The export of the audit log, as files or the folder of a sink. It is required.
    pub audit_logs: Vec<Input<'a>>,
    /// Attestations of batches, or the folders of archives.
    pub evidence: Vec<Input<'a>>,
    /// Seals.
    pub seals: Vec<Input<'a>>,
    /// The reconciler's snapshots and fences.
    pub snapshots: Vec<Input<'a>>,
}

/// The other flags of `verify-audit-corroboration`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CorroborateOptions {
    /// The keys to pair. With none, they are those that have inputs.
    pub key_families: Vec<SigningKey>,
    /// The project of the accounts that sign. With none, that of the first signing call is assumed.
    pub project_id: Option<String>,
    /// Other callers than CAGE's own accounts. One that ends in `@` admits any domain.
    pub expected_callers: BTreeMap<SigningKey, String>,
    /// Who may change the deployment.
    pub trusted_deployers: Vec<String>,
    /// How far a call may be from its document's time. It is 300 by default.
    pub max_skew_seconds: f64,
    /// Says that every document signed in these days was asked for.
    pub period: Option<Period>,
    /// 0 is one a core. It never changes the result.
    pub threads: usize,
}

impl Default for CorroborateOptions {
    fn default() -> Self {
        Self {
            key_families: Vec::new(),
            project_id: None,
            expected_callers: BTreeMap::new(),
            trusted_deployers: Vec::new(),
            max_skew_seconds: 300.0,
            period: None,
            threads: 0,
        }
    }
}

impl CorroborateOptions {
    pub(super) fn validate(&self, inputs: &CorroborateInputs) -> Result<(), Error> {
        let refusal = if inputs.audit_logs.is_empty() {
            "--audit-logs is required: give the export of the audit log"
        } else if !(self.max_skew_seconds.is_finite() && self.max_skew_seconds >= 0.0) {
            "--max-skew-seconds takes a number of 0 or more"
        } else if self.project_id.as_ref().is_some_and(|id| id.trim().is_empty()) {
            "--project-id is empty"
        } else if self.expected_callers.values().any(|caller| caller.trim().is_empty()) {
            "--expected-caller names no principal"
        } else {
            return Ok(());
        };
        Err(Error::usage(refusal))
    }

    pub(super) fn paired_keys(&self, inputs: &CorroborateInputs) -> Vec<SigningKey> {
        let given = [&inputs.evidence, &inputs.seals, &inputs.snapshots];
        let is_paired = |key: &SigningKey| match self.key_families[..] {
            [] => !given[*key as usize].is_empty(),
            _ => self.key_families.contains(key),
        };
        SigningKey::ALL.iter().copied().filter(is_paired).collect()
    }

    /// In microseconds.
    pub(super) fn skew(&self) -> u64 {
        micros(self.max_skew_seconds).map_or(u64::MAX, i64::unsigned_abs)
    }

    /// An empty one, as an unset shell variable gives, must not trust a change with no principal.
    pub(super) fn deployers(&self) -> BTreeSet<&str> {
        let deployers = self.trusted_deployers.iter().map(|deployer| principal(deployer));
        deployers.filter(|deployer| !deployer.is_empty()).collect()
    }

    pub(super) fn evidence(&self, paired_keys: &[SigningKey]) -> Json {
        let callers = self.expected_callers.iter();
        let days = |period: Period| {
            Json::array([period.first(), period.last()].map(|day| day.to_string()))
        };
        Json::object([
            ("key_family", Json::array(paired_keys.iter().map(|key| key.name()))),
            ("project_id", self.project_id.as_deref().into()),
            (
                "expected_caller",
                Json::object(callers.map(|(key, caller)| (key.name(), caller.as_str().into()))),
            ),
            ("trusted_deployer", Json::array(self.deployers())),
            ("max_skew_seconds", self.max_skew_seconds.into()),
            ("period", self.period.map(days).into()),
        ])
    }
}

/// Who may sign with each key.
pub struct Callers {
    by_key: [Caller; 3],
    /// Set if some key's caller rests on it.
    pub assumed_project: Option<String>,
}

pub struct Caller {
    pub principal: Arc<str>,
    /// Whether its project was taken from the export.
    pub is_assumed: bool,
}

impl Callers {
    pub fn new(options: &CorroborateOptions, first_project: Option<&str>) -> Self {
        let project = options.project_id.as_deref().or(first_project).unwrap_or_default();
        let by_key = SigningKey::ALL.map(|key| match options.expected_callers.get(&key) {
            Some(caller) => Caller { principal: caller.as_str().into(), is_assumed: false },
            None => Caller {
                principal: account_of(key, project),
                is_assumed: options.project_id.is_none(),
            },
        });
        let is_assumed = by_key.iter().any(|caller| caller.is_assumed);
        Self { by_key, assumed_project: first_project.filter(|_| is_assumed).map(String::from) }
    }

    pub fn of(&self, key: SigningKey) -> &Caller {
        &self.by_key[key as usize]
    }
}

/// CAGE's own account for `key`.
pub fn account_of(key: SigningKey, project: &str) -> Arc<str> {
    let account = match key {
        SigningKey::Evidence => "cage-compliance-bridge",
        SigningKey::Seal => "cage-gateway",
        SigningKey::Snapshot => "cage-reconciler",
    };
    format!("{account}@{project}.iam.gserviceaccount.com").into()
}

impl Caller {
    pub fn admits(&self, principal: &str) -> bool {
        let is_of_any_domain = self.principal.ends_with('@');
        *principal == *self.principal || is_of_any_domain && principal.starts_with(&*self.principal)
    }
}
