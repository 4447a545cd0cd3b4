//! Decisions: `decision_schema`, `narrow_reverified`, and the trace's rules called again.

use crate::crypto::Digest;
use crate::finding::{Breach, Breaches, Place};
use crate::json::Value;
use crate::models::governance::{Phase, Profile, Verdict};
use crate::rule::Rule;
use crate::state::{Id, Table, saved_as_array};
use crate::terms::{let_members, require};
use crate::trace::event::{Decision, Event, Run, Tiers};
use crate::trace::{self, Summary};

/// What a sound decision allows.
pub struct Grant {
    action: Id,
    params_hash: Digest,
}
saved_as_array!(Grant { action, params_hash });

/// By `record_hash`.
#[derive(Default)]
pub struct Decisions(pub Table<Digest, Marks>);

#[derive(Default)]
pub struct Marks {
    decided: Option<Place>,
    grant: Option<Grant>,
    spent: Option<Place>,
}
saved_as_array!(Marks { decided, grant, spent });

/// A `GOVERNANCE_DECISION` that keeps `decision_schema`.
struct Sealing<'a> {
    grant: Grant,
    decision: Decision,
    run: Run<'a>,
    /// Of a narrow decision, with whether it was governed.
    rerun: Option<(bool, Run<'a>)>,
}

/// Examines a `GOVERNANCE_DECISION`. It has a grant if it is sound.
pub fn read(payload: Value, out: &mut Breaches, summary: &mut Option<Summary>) -> Option<Grant> {
    let Sealing { grant, decision, run, rerun } =
        out.check(Rule::DecisionSchema, decision_schema(payload))?;
    let mut own = Breaches::default();
    *summary = Some(trace::hold_to_model(&decision, &run, &mut own));
    own.check(Rule::Seal, trace::seal::of_decision(&decision));
    if let Some((governed, rerun)) = rerun {
        own.check(Rule::NarrowReverified, narrow_reverified(&decision, governed, &rerun));
    }
    let is_sound = own.0.is_empty();
    own.0.into_iter().for_each(|breach| out.add(breach));
    is_sound.then_some(grant)
}

/// SPEC.md, `decision_schema`.
fn decision_schema(payload: Value<'_>) -> Result<Sealing<'_>, String> {
    let_members!(payload =>
        schema_version, action, params_hash, profile, verdict, phase, seal_present, governed,
        narrower_present, clamped_params_valid, plan, outcomes,
        clamped_governed, clamped_plan, clamped_outcomes
    );
    schema_version.must_be("the number 2", |value| value.as_f64().filter(|&n| n == 2.0))?;
    let grant = Grant { action: Id::new(action.text()?), params_hash: params_hash.digest()? };
    let decision = Decision {
        profile: profile.one_of(&Profile::ALL, Profile::name)?,
        verdict: verdict.one_of(&[Verdict::Allow, Verdict::Narrow], Verdict::name)?,
        phase: phase.one_of(&[Phase::SealIssued, Phase::Narrow], Phase::name)?,
        seal_present: seal_present.boolean()?,
        narrower_present: narrower_present.boolean()?,
        clamped_params_valid: clamped_params_valid.boolean()?,
        governed: governed.boolean()?,
    };
    let run = Run::read(Tiers { plan, outcomes })?;
    let is_narrow = decision.verdict == Verdict::Narrow || decision.phase == Phase::Narrow;
    let clamped = Tiers { plan: clamped_plan, outcomes: clamped_outcomes };
    let rerun =
        if is_narrow { Some((clamped_governed.boolean()?, Run::read(clamped)?)) } else { None };
    Ok(Sealing { grant, decision, run, rerun })
}

/// SPEC.md, `narrow_reverified`.
fn narrow_reverified(decision: &Decision, governed: bool, run: &Run) -> Result<(), String> {
    require(decision.narrower_present, || "narrowed, but narrower_present is false".into())?;
    require(decision.clamped_params_valid, || {
        "narrowed, but clamped_params_valid is false".into()
    })?;
    let rerun = Decision {
        profile: decision.profile,
        verdict: Verdict::Allow,
        phase: Phase::SealIssued,
        seal_present: true,
        narrower_present: false,
        clamped_params_valid: false,
        governed,
    };
    let mut own = Breaches::default();
    trace::hold_to_model(&rerun, run, &mut own);
    own.0.first().map_or(Ok(()), |Breach { rule, message, .. }| {
        Err(format!("the re-run on the clamped parameters breaks {}: {message}", rule.name()))
    })
}

/// Examines a `GOVERNANCE_TRACE`, and gives its `seal_ref` if it is an execution.
pub fn read_trace(payload: Value, out: &mut Breaches, summary: &mut Option<Summary>) -> Option<Id> {
    let event = out.check(Rule::DecisionSchema, Event::read(payload))?;
    if let Event::Decision { decision, tiers, .. } = event {
        let run = out.check(Rule::DecisionSchema, Run::read(tiers))?;
        *summary = Some(trace::project(&decision, &run, out)).filter(|_| !decision.is_sealing());
    }
    out.check(Rule::Seal, trace::seal::of_event(&event));
    if let Event::Execution { seal_ref, .. } = event { Some(Id::new(seal_ref)) } else { None }
}

impl Decisions {
    pub fn record(&mut self, record_hash: Option<Digest>, grant: Option<Grant>, place: Place) {
        if let Some(record_hash) = record_hash {
            let marks = self.0.entry(&record_hash);
            (marks.decided, marks.grant) = (Some(place), grant);
        }
    }

    /// Rows 4 and 5 of a consumption.
    pub fn spend(
        &mut self,
        record_hash: Digest,
        action: Option<&Id>,
        params_hash: Option<Digest>,
        place: Place,
    ) -> Result<(), Breach> {
        let marks = self.0.entry(&record_hash);
        if marks.spent.is_some() {
            let message = format!("decision {record_hash} already backed another seal");
            return Err(Rule::SingleUse.broken(message).against(marks.spent));
        }
        marks.spent = Some(place);
        let unbound = |message| Rule::NoDirectBind.broken(message).against(marks.decided);
        let (Some(action), Some(params_hash)) = (action.filter(|id| !id.is_empty()), params_hash)
        else {
            return Err(unbound(
                "the seal was consumed without a valid action and params_hash".into(),
            ));
        };
        Err(match (marks.decided, &marks.grant) {
            (None, _) => unbound(format!("no earlier decision has the hash {record_hash}"))
                .for_lack_of_cause(),
            (_, None) => unbound("the decision behind this seal breaks a rule".into()),
            (_, Some(grant)) if grant.action != *action => unbound(format!(
                "the decision is for {}, but its seal was consumed for {action}",
                grant.action
            )),
            (_, Some(grant)) if grant.params_hash != params_hash => unbound(format!(
                "params_hash is {params_hash}, but the decision is for {}",
                grant.params_hash
            )),
            _ => return Ok(()),
        })
    }
}
