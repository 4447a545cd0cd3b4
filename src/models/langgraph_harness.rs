//! A conversation with the advisor agent: its turns, its waits for a human, and their tickets.

use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use super::values::{Values, values};
use crate::explore::{Model, Property, Variables, check};

const MAX_TURNS: usize = 9;

pub const ENTRY: ModelEntry = ModelEntry {
    name: "LangGraphHarness",
    about: "Can the agent trade without authority, or use a ticket twice?",
    shows: "The agent never trades without authority, and never uses a ticket twice.",
    shows_in_part: None,
    constants: &[
        ("MaxTurns", Domain::Number(1, MAX_TURNS as u32), "3"),
        ("MaxLoopCount", Domain::Number(0, 255), "3"),
        ("HITLTimeoutTicks", Domain::Number(0, 255), "1"),
        ("MaxConsecutiveDenials", Domain::Number(1, 255), "2"),
        ("ResolveGuarded", Domain::Flag, "true"),
        ("ResumeTimerGuarded", Domain::Flag, "true"),
    ],
    configs: &[
        ("LangGraphHarness", &[]),
        ("LangGraphHarness_unguarded", &[("MaxTurns", "1"), ("ResolveGuarded", "false")]),
        ("LangGraphHarness_lateresume", &[("MaxTurns", "1"), ("ResumeTimerGuarded", "false")]),
    ],
    is_sweep: false,
    check: |constants, budget| check(&LangGraphHarness::new(constants), budget),
};

pub struct LangGraphHarness {
    max_turns: u8,
    max_plans: u8,
    timeout: u8,
    max_denials: u8,
    resolve_guarded: bool,
    resume_timer_guarded: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct State {
    phase: Phase,
    turn: u8,
    plans: u8,
    denials: u8,
    /// Turn 1 has the first.
    tickets: [Option<Ticket>; MAX_TURNS],
    // The rest belongs to the turn.
    ftra: Option<Ftra>,
    safety: Option<Safety>,
    decision: Option<GovernorAnswer>,
    timer: u8,
    input_blocked: bool,
    screened: bool,
    receipt: bool,
    sealed: bool,
    authorised: bool,
    traded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ticket {
    kind: TicketKind,
    status: TicketStatus,
    outcome: Option<Resolution>,
    resolutions: u8,
    uses: u8,
}

values! {
    Phase: Idle, Guardrail, Supervisor, Planning, FtraCheck, FtraHitl, SafetyCheck, DeferNode,
    Approval, Trader, TraderHitl, Explainer, Rail, Done
}
values! { Ftra: Clear, HitlRequired, Blocked }
values! { Safety: Approved, Skipped, Deferred, Blocked, Paused }
values! { GovernorAnswer: Allow, Narrow, RequireApproval, Deny }
values! { TicketKind: Defer, Ftra, Approval }
values! { TicketStatus: Parked, PartiallyApproved, Resolved, Consumed }
values! { Resolution: Escalated, Injected, Expired }
values! { Review: Accepted, Rejected }
values! { Parking: WithTicket, WithoutTicket }
values! { Ending: Abandoned, Refused, UsedInVain, Used }

#[derive(Clone, Copy, Debug)]
pub enum Action {
    StartTurn,
    GuardrailBlock,
    GuardrailPass,
    RouteToOutput,
    RouteToPlanner,
    Plan(Review),
    FTRAClear,
    FTRABlocked,
    FTRAHITLRequired(Parking),
    FTRAResume,
    FTRATimeout,
    SafetySkip(Phase),
    SafetyApprove(Phase),
    SafetyDefer,
    SafetyDeny,
    DeferNodeDone,
    ApprovalGranted,
    ApprovalRejected,
    TraderAllow(GovernorAnswer),
    TraderDeny,
    TraderRequireApproval,
    TraderNoToolCall,
    TraderResume(Ending),
    TraderHITLTimeout,
    HITLTick,
    ExplainerDone,
    OutputRail,
    // On the ticket of a turn, in any phase.
    ApproveFirst(u8),
    ApproveQuorum(u8),
    Inject(u8),
    Expire(u8),
}
use {Action::*, Phase::*, Resolution::*, TicketStatus::*};

impl Ticket {
    fn is_approved(self) -> bool {
        self.status == Resolved && self.outcome == Some(Escalated)
    }

    fn resolved(self, outcome: Resolution) -> Option<Self> {
        let (outcome, resolutions) = (Some(outcome), self.resolutions + 1);
        (self.resolutions < 2).then_some(Self { status: Resolved, outcome, resolutions, ..self })
    }
}

impl State {
    fn ticket(&self, turn: u8) -> Option<Ticket> {
        self.tickets[usize::from(turn.checked_sub(1)?)]
    }

    fn with_ticket(mut self, turn: u8, ticket: Ticket) -> Self {
        self.tickets[usize::from(turn) - 1] = Some(ticket);
        self
    }

    fn parked(self, kind: TicketKind) -> Self {
        let ticket = Ticket { kind, status: Parked, outcome: None, resolutions: 0, uses: 0 };
        self.with_ticket(self.turn, ticket)
    }

    fn with_trade(self) -> Self {
        Self { sealed: true, authorised: true, traded: true, receipt: true, ..self }
    }

    /// `TraderResume`.
    fn resumed(self, ending: Ending) -> Option<Self> {
        let ticket = self.ticket(self.turn)?;
        let spent = Ticket { status: Consumed, uses: ticket.uses + 1, ..ticket };
        let consumed = Self { receipt: true, ..self.with_ticket(self.turn, spent) };
        match (ending, ticket.is_approved()) {
            (Ending::Abandoned, _) => Some(self),
            (Ending::Refused, false) => Some(Self { receipt: true, ..self }),
            (Ending::UsedInVain, true) => Some(consumed),
            (Ending::Used, true) => Some(consumed.with_trade()),
            _ => None,
        }
    }

    fn is_denied(&self) -> bool {
        matches!(self.safety, Some(Safety::Blocked | Safety::Paused))
    }

    fn is_waiting(&self) -> bool {
        matches!(self.phase, FtraHitl | Approval | TraderHitl)
    }

    fn trades_or_may(&self) -> bool {
        self.traded || matches!(self.phase, Approval | Trader | TraderHitl)
    }

    fn decision_permits_trade(&self) -> bool {
        match self.decision {
            Some(GovernorAnswer::Allow | GovernorAnswer::Narrow) => true,
            Some(GovernorAnswer::RequireApproval) => self.ticket(self.turn).is_some_and(|it| {
                (it.kind, it.status, it.outcome, it.uses)
                    == (TicketKind::Approval, Consumed, Some(Escalated), 1)
            }),
            Some(GovernorAnswer::Deny) | None => false,
        }
    }

    fn counters_are_at_most(&self, most: u8) -> bool {
        self.tickets.iter().flatten().all(|ticket| ticket.resolutions.max(ticket.uses) <= most)
    }
}

impl LangGraphHarness {
    pub fn new(constants: &Constants) -> Self {
        Self {
            max_turns: constants.number("MaxTurns"),
            max_plans: constants.number("MaxLoopCount"),
            timeout: constants.number("HITLTimeoutTicks"),
            max_denials: constants.number("MaxConsecutiveDenials"),
            resolve_guarded: constants.flag("ResolveGuarded"),
            resume_timer_guarded: constants.flag("ResumeTimerGuarded"),
        }
    }

    fn turn_step(&self, s: &State, action: Action) -> Option<State> {
        let to = |phase| State { phase, ..*s };
        let with_ftra = |ftra, phase| State { ftra: Some(ftra), ..to(phase) };
        let with_safety = |safety, phase| State { safety: Some(safety), ..to(phase) };
        let with_decision = |decision, phase| State { decision: Some(decision), ..to(phase) };
        let plans = s.plans + u8::from(s.plans < self.max_plans);
        let in_time = s.timer > 0;
        Some(match (s.phase, action) {
            (Idle | Done, StartTurn) if s.turn < self.max_turns => {
                let State { plans, denials, tickets, .. } = *s;
                let (phase, turn, timer) = (Guardrail, s.turn + 1, self.timeout);
                State { phase, turn, plans, denials, tickets, timer, ..State::default() }
            }
            (Guardrail, GuardrailBlock) => State { input_blocked: true, ..to(Done) },
            (Guardrail, GuardrailPass) => to(Supervisor),
            (Supervisor, RouteToOutput) => to(Rail),
            (Supervisor, RouteToPlanner) => to(Planning),
            (Planning, Plan(Review::Accepted)) => State { plans, ..to(FtraCheck) },
            (Planning, Plan(_)) if plans == self.max_plans => State { plans, ..to(Explainer) },
            (Planning, Plan(_)) => State { plans, ..to(Planning) },
            (FtraCheck, FTRAClear) => with_ftra(Ftra::Clear, SafetyCheck),
            (FtraCheck, FTRABlocked) => with_ftra(Ftra::Blocked, Explainer),
            (FtraCheck, FTRAHITLRequired(Parking::WithTicket)) => {
                with_ftra(Ftra::HitlRequired, FtraHitl).parked(TicketKind::Ftra)
            }
            (FtraCheck, FTRAHITLRequired(_)) => with_ftra(Ftra::HitlRequired, FtraHitl),
            (FtraHitl, FTRAResume) if in_time => to(Explainer),
            (FtraHitl, FTRATimeout) if !in_time => to(Explainer),
            (SafetyCheck, SafetySkip(phase)) => with_safety(Safety::Skipped, phase),
            (SafetyCheck, SafetyApprove(phase)) => {
                State { denials: 0, ..with_safety(Safety::Approved, phase) }
            }
            (SafetyCheck, SafetyDefer) => {
                with_safety(Safety::Deferred, DeferNode).parked(TicketKind::Defer)
            }
            (SafetyCheck, SafetyDeny) => {
                let denials = s.denials + 1;
                let safety =
                    if denials >= self.max_denials { Safety::Paused } else { Safety::Blocked };
                State { denials, receipt: true, ..with_safety(safety, Explainer) }
            }
            (DeferNode, DeferNodeDone) => to(Explainer),
            (Approval, ApprovalGranted) if in_time => to(Trader),
            (Approval, ApprovalRejected) => to(Explainer),
            (Trader, TraderAllow(decision)) => with_decision(decision, Explainer).with_trade(),
            (Trader, TraderDeny) => {
                State { receipt: true, ..with_decision(GovernorAnswer::Deny, Explainer) }
            }
            (Trader, TraderRequireApproval) => {
                with_decision(GovernorAnswer::RequireApproval, TraderHitl)
                    .parked(TicketKind::Approval)
            }
            (Trader, TraderNoToolCall) => to(Explainer),
            (TraderHitl, TraderResume(ending)) if in_time || !self.resume_timer_guarded => {
                to(Explainer).resumed(ending)?
            }
            (TraderHitl, TraderHITLTimeout) if !in_time => to(Explainer),
            (_, HITLTick) if s.is_waiting() && in_time => State { timer: s.timer - 1, ..*s },
            (Explainer, ExplainerDone) => to(Rail),
            (Rail, OutputRail) => State { screened: true, ..to(Done) },
            _ => return None,
        })
    }

    fn ticket_step(&self, ticket: Ticket, action: Action) -> Option<Ticket> {
        let unguarded = !self.resolve_guarded;
        match (action, ticket.status) {
            (ApproveFirst(_), Parked) => Some(Ticket { status: PartiallyApproved, ..ticket }),
            (ApproveQuorum(_), PartiallyApproved) => ticket.resolved(Escalated),
            (Inject(_), _) if ticket.kind == TicketKind::Ftra => None,
            (Inject(_), Parked) => ticket.resolved(Injected),
            (Inject(_), Resolved | Consumed) if unguarded => ticket.resolved(Injected),
            (Expire(_), Parked | PartiallyApproved) => ticket.resolved(Expired),
            (Expire(_), _) if unguarded && ticket.is_approved() => ticket.resolved(Expired),
            _ => None,
        }
    }
}

impl Model for LangGraphHarness {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        vec![State { timer: self.timeout, ..State::default() }]
    }

    fn actions(&self) -> Vec<Action> {
        let mut all = vec![StartTurn, GuardrailBlock, GuardrailPass, RouteToOutput, RouteToPlanner];
        all.extend(Review::all().map(Plan));
        all.extend([FTRAClear, FTRABlocked, FTRAResume, FTRATimeout]);
        all.extend(Parking::all().map(FTRAHITLRequired));
        all.extend([Approval, Trader].map(SafetySkip));
        all.extend([Approval, Trader].map(SafetyApprove));
        all.extend([SafetyDefer, SafetyDeny, DeferNodeDone, ApprovalGranted, ApprovalRejected]);
        all.extend([GovernorAnswer::Allow, GovernorAnswer::Narrow].map(TraderAllow));
        all.extend([TraderDeny, TraderRequireApproval, TraderNoToolCall]);
        all.extend(Ending::all().map(TraderResume));
        all.extend([TraderHITLTimeout, HITLTick, ExplainerDone, OutputRail]);
        for turn in 1..=self.max_turns {
            all.extend([ApproveFirst(turn), ApproveQuorum(turn), Inject(turn), Expire(turn)]);
        }
        all
    }

    fn step(&self, s: &State, action: Action) -> Option<State> {
        match action {
            ApproveFirst(turn) | ApproveQuorum(turn) | Inject(turn) | Expire(turn) => {
                self.ticket_step(s.ticket(turn)?, action).map(|ticket| s.with_ticket(turn, ticket))
            }
            _ => self.turn_step(s, action),
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("TypeOK", "every field is in its domain", |m, s| {
                s.turn.max(s.denials) <= m.max_turns
                    && s.plans <= m.max_plans
                    && s.timer <= m.timeout
                    && s.counters_are_at_most(2)
            }),
            Property::<Self>::when(
                "NoDirectBind",
                "a trade is authorised",
                |_, s| s.traded,
                |_, s| s.authorised,
            ),
            Property::<Self>::when(
                "SealGateIntegrity",
                "a trade is sealed, and was allowed or used its approved ticket once",
                |_, s| s.traded,
                |_, s| s.sealed && s.decision_permits_trade(),
            ),
            Property::<Self>::when(
                "EvidenceChainIntegrity",
                "a trade or a denial leaves a receipt",
                |_, s| s.traded || s.decision == Some(GovernorAnswer::Deny) || s.is_denied(),
                |_, s| s.receipt,
            ),
            Property::<Self>::when(
                "HITLTimeoutSafety",
                "no trade while still in a wait that has run out (this cannot fail)",
                |_, s| s.timer == 0 && s.is_waiting(),
                |_, s| !s.traded,
            ),
            Property::<Self>::when(
                "OutputRailCoverage",
                "a finished turn was screened, unless its input was blocked",
                |_, s| s.phase == Done && !s.input_blocked,
                |_, s| s.screened,
            ),
            Property::<Self>::always(
                "SingleUseDeferralTicket",
                "no ticket is resolved or used twice",
                |_, s| s.counters_are_at_most(1),
            ),
            Property::<Self>::when(
                "BudgetNeverExceededWithoutPause",
                "a denial pauses exactly when the denials have reached their budget",
                |_, s| s.is_denied(),
                |m, s| (s.safety == Some(Safety::Paused)) == (s.denials >= m.max_denials),
            ),
            Property::<Self>::when(
                "RefusedTurnNeverTrades",
                "a denied or deferred turn never reaches the trader",
                |_, s| s.is_denied() || s.safety == Some(Safety::Deferred),
                |_, s| !s.trades_or_may(),
            ),
            Property::<Self>::when(
                "FtraHoldNeverTradesThisTurn",
                "a turn that FTRA held or blocked never reaches the safety check or the trader",
                |_, s| matches!(s.ftra, Some(Ftra::HitlRequired | Ftra::Blocked)),
                |_, s| !s.trades_or_may() && s.phase != SafetyCheck,
            ),
            Property::<Self>::when(
                "ExpiredHoldNeverTrades",
                "a turn whose timer has run out has no trade",
                |_, s| s.traded,
                |_, s| s.timer > 0,
            )
            .ours(),
        ]
    }

    fn variables(&self, s: &State) -> Variables {
        let shown = Variables::default()
            .with("phase", s.phase)
            .with("turn", s.turn)
            .with("plans", s.plans)
            .with("denials", s.denials)
            .with_option("ftra", s.ftra)
            .with_option("safety", s.safety)
            .with_option("decision", s.decision)
            .with("timer", s.timer)
            .with("input_blocked", s.input_blocked)
            .with("screened", s.screened)
            .with("receipt", s.receipt)
            .with("sealed", s.sealed)
            .with("authorised", s.authorised)
            .with("traded", s.traded);
        (1..=self.max_turns).fold(shown, |all, turn| {
            let (ticket, name) = (s.ticket(turn), |field| format!("ticket[{turn}].{field}"));
            all.with_option(name("kind"), ticket.map(|it| it.kind))
                .with_option(name("status"), ticket.map(|it| it.status))
                .with_option(name("outcome"), ticket.and_then(|it| it.outcome))
                .with(name("resolutions"), ticket.map_or(0, |it| it.resolutions))
                .with(name("uses"), ticket.map_or(0, |it| it.uses))
        })
    }
}
