//! One request on its way past the in-graph check and the gateway's controller.

use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use super::values::{Values, values};
use crate::explore::{Model, Property, Variables, check};

pub const ENTRY: ModelEntry = ModelEntry {
    name: "FtraBoundary",
    about: "Can something irreversible be executed without review?",
    shows: "A dangerous operation is executed only if it was approved, or cleared within set limits.",
    shows_in_part: None,
    constants: &[
        ("CONFIDENCE_DEFER_FLOOR", Domain::Number(0, 1000), "70"),
        ("CONFIDENCE_ALLOW_FLOOR", Domain::Number(0, 1000), "95"),
        ("Confidences", Domain::Set(100), "50,70,80,95,99"),
        ("NetworkPolicyApplied", Domain::Flag, "true"),
        ("ControllerBoundaryEnabled", Domain::Flag, "true"),
        ("LivenessChecked", Domain::Flag, "true"),
    ],
    configs: &[
        ("FtraBoundary", &[]),
        (
            "FtraBoundary_nonetpol",
            &[("NetworkPolicyApplied", "false"), ("LivenessChecked", "false")],
        ),
        (
            "FtraBoundary_noboundary",
            &[("ControllerBoundaryEnabled", "false"), ("LivenessChecked", "false")],
        ),
    ],
    is_sweep: false,
    check: |constants, budget| check(&FtraBoundary::new(constants), budget),
};

pub struct FtraBoundary {
    defer_floor: u32,
    allow_floor: u32,
    confidences: Vec<u32>,
    network_policy_applied: bool,
    controller_enabled: bool,
    liveness_checked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    // The request, which never changes.
    source: Caller,
    operation: Operation,
    confidence: u32,
    within_envelope: bool,
    graph_registry_up: bool,
    controller_registry_up: bool,
    // Its progress.
    phase: Phase,
    graph: Option<GraphRecord>,
    controller: Option<ControllerRecord>,
    graph_approved: bool,
    governor_approved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct GraphRecord {
    parse: Parse,
    class: Option<Reversibility>,
    verdict: FtraVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ControllerRecord {
    class: Reversibility,
    verdict: FtraVerdict,
    auto_cleared: bool,
}

values! { Caller: GfaPod, ComplianceBridge, IngressController, GovernanceValidated, DirectHttp }
values! { Operation: ExecuteTrade, ExecuteTradeBounded, CheckBalance, UnknownAction }
values! { Reversibility: Irreversible, ExternallyReversible, ReadOnly }
values! { FtraVerdict: Clear, HitlRequired, Blocked }
values! {
    Parse: Success, TokenizerArtifact, EmptySteps, JsonDecodeError, SchemaValidationError,
    TruncatedPlan, PlanMissing
}
values! {
    Phase: Pending, InGraphHitl, AtGateway, Tiers, AwaitingHuman, Sealed,
    Dropped, Refused, Denied, Executed
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    NetworkPolicyBlock,
    ReachGatewayDirect,
    InGraphFtraNode(Parse),
    InGraphHumanApprove,
    InGraphHumanReject,
    ControllerBoundaryCheck,
    OtherTiersSeal,
    OtherTiersRequireApproval,
    OtherTiersDeny,
    HumanApprove,
    HumanReject,
    Execute,
}
use {Action::*, FtraVerdict::*, Operation::*, Parse::*, Phase::*, Reversibility::*};

impl Operation {
    fn class_seen(self, registry_up: bool) -> Reversibility {
        match self {
            ExecuteTradeBounded if registry_up => ExternallyReversible,
            CheckBalance if registry_up => ReadOnly,
            _ => Irreversible,
        }
    }

    /// Only a registered operation has one.
    fn has_envelope(self) -> bool {
        matches!(self, ExecuteTrade | ExecuteTradeBounded)
    }

    fn is_dangerous(self) -> bool {
        self != CheckBalance
    }
}

impl State {
    fn is_governed(&self) -> bool {
        matches!(self.phase, Tiers | AwaitingHuman | Sealed | Executed)
    }

    fn is_auto_cleared(&self) -> bool {
        self.controller.is_some_and(|record| record.auto_cleared)
    }

    fn is_past_graph_hold(&self) -> bool {
        self.graph.is_some_and(|record| record.verdict == HitlRequired)
            && !matches!(self.phase, InGraphHitl | Refused)
    }

    fn is_past_controller_hold(&self) -> bool {
        self.controller.is_some_and(|record| record.verdict == HitlRequired)
            && matches!(self.phase, Sealed | Executed)
    }

    fn classes(&self) -> Option<(Reversibility, Reversibility)> {
        Some((self.graph?.class?, self.controller?.class))
    }

    fn treats_as_unknown(&self) -> bool {
        let graph = |record: GraphRecord| {
            matches!(record.class, None | Some(Irreversible))
                && (record.verdict != Clear || record.parse == EmptySteps)
        };
        let controller = |record: ControllerRecord| {
            record.class == Irreversible && record.verdict != Clear && !record.auto_cleared
        };
        self.graph.is_none_or(graph) && self.controller.is_none_or(controller)
    }
}

impl FtraBoundary {
    pub fn new(constants: &Constants) -> Self {
        Self {
            defer_floor: constants.number("CONFIDENCE_DEFER_FLOOR"),
            allow_floor: constants.number("CONFIDENCE_ALLOW_FLOOR"),
            confidences: constants.set("Confidences").iter().copied().collect(),
            network_policy_applied: constants.flag("NetworkPolicyApplied"),
            controller_enabled: constants.flag("ControllerBoundaryEnabled"),
            liveness_checked: constants.flag("LivenessChecked"),
        }
    }

    fn is_shut_out(&self, s: &State) -> bool {
        self.network_policy_applied && s.source == Caller::DirectHttp
    }

    fn is_inside_envelope(&self, s: &State) -> bool {
        s.operation.has_envelope() && s.within_envelope && s.confidence >= self.allow_floor
    }

    fn graph_record(&self, s: &State, parse: Parse) -> GraphRecord {
        let seen = s.operation.class_seen(s.graph_registry_up);
        let (class, if_confident, if_not) = match (parse, seen) {
            (Success | TokenizerArtifact, Irreversible) => (Some(seen), HitlRequired, Blocked),
            (Success | TokenizerArtifact, ExternallyReversible) => {
                (Some(seen), HitlRequired, HitlRequired)
            }
            (Success | TokenizerArtifact, ReadOnly) => (Some(seen), Clear, Clear),
            (EmptySteps, _) => (None, Clear, HitlRequired),
            (JsonDecodeError | SchemaValidationError | TruncatedPlan, _) => {
                (None, HitlRequired, HitlRequired)
            }
            (PlanMissing, _) => (None, Blocked, Blocked),
        };
        let verdict = if s.confidence >= self.defer_floor { if_confident } else { if_not };
        GraphRecord { parse, class, verdict }
    }

    fn controller_record(&self, s: &State) -> ControllerRecord {
        let (verdict, auto_cleared) = match s.operation {
            _ if !s.controller_registry_up => (Blocked, false),
            _ if self.is_inside_envelope(s) => (Clear, true),
            operation if operation.is_dangerous() => (HitlRequired, false),
            _ => (Clear, false),
        };
        let class = s.operation.class_seen(s.controller_registry_up);
        ControllerRecord { class, verdict, auto_cleared }
    }
}

impl Model for FtraBoundary {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        let mut states = Vec::new();
        for source in Caller::all() {
            for operation in Operation::all() {
                for &confidence in &self.confidences {
                    states.extend((0..8).map(|down| State {
                        source,
                        operation,
                        confidence,
                        within_envelope: down & 4 == 0,
                        graph_registry_up: down & 2 == 0,
                        controller_registry_up: down & 1 == 0,
                        phase: Pending,
                        graph: None,
                        controller: None,
                        graph_approved: false,
                        governor_approved: false,
                    }));
                }
            }
        }
        states
    }

    fn actions(&self) -> Vec<Action> {
        let mut actions = vec![NetworkPolicyBlock, ReachGatewayDirect];
        actions.extend(Parse::all().map(InGraphFtraNode));
        actions.extend([InGraphHumanApprove, InGraphHumanReject, ControllerBoundaryCheck]);
        actions.extend([OtherTiersSeal, OtherTiersRequireApproval, OtherTiersDeny]);
        actions.extend([HumanApprove, HumanReject, Execute]);
        actions
    }

    fn step(&self, s: &State, action: Action) -> Option<State> {
        let from_advisor = s.source == Caller::GfaPod;
        let mut next = *s;
        next.phase = match (s.phase, action) {
            (Pending, NetworkPolicyBlock) if self.is_shut_out(s) => Dropped,
            (Pending, ReachGatewayDirect) if !self.is_shut_out(s) && !from_advisor => AtGateway,
            (Pending, InGraphFtraNode(parse)) if from_advisor => {
                match next.graph.insert(self.graph_record(s, parse)).verdict {
                    Clear => AtGateway,
                    HitlRequired => InGraphHitl,
                    Blocked => Refused,
                }
            }
            (InGraphHitl, InGraphHumanApprove) => {
                next.graph_approved = true;
                AtGateway
            }
            (InGraphHitl, InGraphHumanReject) => Refused,
            (AtGateway, ControllerBoundaryCheck) if self.controller_enabled => {
                match next.controller.insert(self.controller_record(s)).verdict {
                    Clear => Tiers,
                    HitlRequired => AwaitingHuman,
                    Blocked => Denied,
                }
            }
            (AtGateway, ControllerBoundaryCheck) => Tiers,
            (Tiers, OtherTiersSeal) => Sealed,
            (Tiers, OtherTiersRequireApproval) => AwaitingHuman,
            (Tiers, OtherTiersDeny) => Denied,
            (AwaitingHuman, HumanApprove) => {
                next.governor_approved = true;
                Sealed
            }
            (AwaitingHuman, HumanReject) => Denied,
            (Sealed, Execute) => Executed,
            _ => return None,
        };
        Some(next)
    }

    fn fairness(&self, _: Action) -> Option<usize> {
        Some(0)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let mut properties = vec![
            // The types of the other fields admit only their listed values.
            Property::<Self>::always("TypeOK", "every field has one of its values", |m, s| {
                m.confidences.contains(&s.confidence)
            }),
            Property::<Self>::when(
                "ControllerBoundaryCoversInGraphBypass",
                "the controller saw a governed request that skipped the graph",
                |_, s| s.is_governed() && s.graph.is_none(),
                |_, s| s.controller.is_some(),
            ),
            Property::<Self>::when(
                "ControllerBoundaryUnconditional",
                "the controller saw every governed request",
                |_, s| s.is_governed(),
                |_, s| s.controller.is_some(),
            ),
            Property::<Self>::when(
                "NoUnreviewedIrreversibleExecution",
                "a dangerous operation is executed only if approved or auto-cleared",
                |_, s| s.phase == Executed && s.operation.is_dangerous(),
                |_, s| s.graph_approved || s.governor_approved || s.is_auto_cleared(),
            ),
            Property::<Self>::when(
                "FailClosedOnUnknownAction",
                "an unknown operation counts as irreversible, and only an empty plan clears it",
                |_, s| s.operation == UnknownAction,
                |_, s| s.treats_as_unknown(),
            ),
            Property::<Self>::when(
                "RegistryUnavailableFailsClosed",
                "a controller without its registry blocks and denies",
                |_, s| s.controller.is_some() && !s.controller_registry_up,
                |_, s| s.controller.is_some_and(|it| it.verdict == Blocked) && s.phase == Denied,
            ),
            Property::<Self>::when(
                "AutoClearOnlyInsideEnvelope",
                "only a confident request inside its envelope is auto-cleared",
                |_, s| s.is_auto_cleared(),
                |m, s| s.controller_registry_up && m.is_inside_envelope(s),
            ),
            Property::<Self>::when(
                "NetworkPolicyEnforced",
                "a request that is shut out is dropped",
                |m, s| m.is_shut_out(s) && s.phase != Pending,
                |_, s| s.phase == Dropped,
            ),
            Property::<Self>::when(
                "ConsistentClassification",
                "both checks see one class when their registries are both up or both down",
                |_, s| s.classes().is_some() && s.graph_registry_up == s.controller_registry_up,
                |_, s| s.classes().is_some_and(|(graph, controller)| graph == controller),
            ),
            Property::<Self>::when(
                "HITLRequiredPropagates",
                "a request passes a hold only with that hold's approval",
                |_, s| s.is_past_graph_hold() || s.is_past_controller_hold(),
                |_, s| {
                    (!s.is_past_graph_hold() || s.graph_approved)
                        && (!s.is_past_controller_hold() || s.governor_approved)
                },
            ),
            Property::<Self>::when(
                "ParseErrorsPreventClear",
                "the graph never clears a plan that it could not read",
                |_, s| {
                    let errors =
                        [JsonDecodeError, SchemaValidationError, TruncatedPlan, PlanMissing];
                    s.graph.is_some_and(|record| errors.contains(&record.parse))
                },
                |_, s| s.graph.is_some_and(|record| record.verdict != Clear),
            ),
        ];
        if self.liveness_checked {
            properties.push(Property::<Self>::leads_to(
                "EveryRequestTerminates",
                "every fair run reaches a final phase",
                1,
                |_, s, _| s.phase == Pending,
                |_, s, _| matches!(s.phase, Dropped | Refused | Denied | Executed),
            ));
        }
        properties
    }

    fn variables(&self, s: &State) -> Variables {
        Variables::default()
            .with("phase", s.phase)
            .with("source", s.source)
            .with("operation", s.operation)
            .with("confidence", s.confidence)
            .with("within_envelope", s.within_envelope)
            .with("graph_registry_up", s.graph_registry_up)
            .with("controller_registry_up", s.controller_registry_up)
            .with_option("graph.parse", s.graph.map(|record| record.parse))
            .with_option("graph.class", s.graph.and_then(|record| record.class))
            .with_option("graph.verdict", s.graph.map(|record| record.verdict))
            .with_option("controller.class", s.controller.map(|record| record.class))
            .with_option("controller.verdict", s.controller.map(|record| record.verdict))
            .with("auto_cleared", s.is_auto_cleared())
            .with("graph_approved", s.graph_approved)
            .with("governor_approved", s.governor_approved)
    }
}
