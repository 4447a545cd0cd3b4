//! One ballot. Each voter votes once, and each tallier counts the votes in its own order.

use super::bits::Bits;
use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use super::values::{Values, values};
use crate::explore::{Model, Property, Variables, check};

pub const ENTRY: ModelEntry = ModelEntry {
    name: "ballot",
    about: "Do talliers agree, and approve only what enough voters want?",
    shows: "Talliers agree, and approve only what enough voters want.",
    shows_in_part: None,
    constants: &[
        ("Voters", Domain::Number(1, 64), "4"),
        ("Talliers", Domain::UpTo(1, "Voters"), "2"),
        ("Threshold", Domain::Number(0, 65536), "43908"),
        ("DeadlineRejects", Domain::Flag, "false"),
        ("RecountAbstain", Domain::Flag, "false"),
        ("ShareOfReceived", Domain::Flag, "false"),
        ("FairCount", Domain::Flag, "true"),
    ],
    configs: &[
        ("default", &[]),
        ("deadline", &[("DeadlineRejects", "true")]),
        ("recount", &[("RecountAbstain", "true")]),
        ("received", &[("ShareOfReceived", "true")]),
        ("unfair", &[("FairCount", "false")]),
    ],
    is_sweep: false,
    check: |constants, budget| check(&Ballot::new(constants), budget),
};

struct Ballot {
    voters: usize,
    talliers: usize,
    /// In 65536ths.
    threshold: usize,
    deadline_rejects: bool,
    recount_abstain: bool,
    share_of_received: bool,
    fair_count: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// For each [`Choice`], the voters who made it.
    votes: [Bits; 3],
    tallies: Vec<VoteCount>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct VoteCount {
    counted: Bits,
    /// At most `Voters`, since a tally of that many is decided.
    total: u8,
    result: BallotResult,
}

values! { Choice: Yes, No, Abstain }
values! { BallotResult: Pending, Approved, Rejected }

#[derive(Clone, Copy, Debug)]
enum Action {
    Cast(usize, Choice),
    /// A tallier and a voter.
    Count(usize, usize),
    Expire(usize),
}
use {Action::*, BallotResult::*, Choice::*};

impl State {
    fn vote(&self, v: usize) -> Option<Choice> {
        Choice::all().find(|&choice| self.votes[choice as usize].has(v))
    }

    fn yes(&self) -> Bits {
        self.votes[Yes as usize]
    }

    fn has(&self, result: BallotResult) -> bool {
        self.tallies.iter().any(|tally| tally.result == result)
    }

    fn with_tally(&self, t: usize, tally: VoteCount) -> Self {
        let mut next = self.clone();
        next.tallies[t] = tally;
        next
    }
}

impl Ballot {
    fn new(constants: &Constants) -> Self {
        Self {
            voters: constants.number("Voters"),
            talliers: constants.number("Talliers"),
            threshold: constants.number("Threshold"),
            deadline_rejects: constants.flag("DeadlineRejects"),
            recount_abstain: constants.flag("RecountAbstain"),
            share_of_received: constants.flag("ShareOfReceived"),
            fair_count: constants.flag("FairCount"),
        }
    }

    fn meets(&self, part: usize, whole: usize) -> bool {
        part * 65536 >= whole * self.threshold
    }

    fn decide(&self, yes: usize, total: usize) -> BallotResult {
        if !self.meets(yes + self.voters - total, self.voters) {
            Rejected
        } else if self.meets(yes, if self.share_of_received { total } else { self.voters }) {
            Approved
        } else {
            Pending
        }
    }

    fn yet_to_vote(&self, s: &State) -> usize {
        self.voters - s.votes.iter().map(|voters| voters.count()).sum::<usize>()
    }
}

impl Model for Ballot {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        vec![State {
            votes: Default::default(),
            tallies: vec![VoteCount::default(); self.talliers],
        }]
    }

    fn actions(&self) -> Vec<Action> {
        let casts = (0..self.voters).flat_map(|v| Choice::all().map(move |choice| Cast(v, choice)));
        let counts = (0..self.talliers).flat_map(|t| (0..self.voters).map(move |v| Count(t, v)));
        casts.chain(counts).chain((0..self.talliers).map(Expire)).collect()
    }

    fn step(&self, s: &State, action: Action) -> Option<State> {
        let is_pending = |t: usize| s.tallies[t].result == Pending;
        match action {
            Cast(v, choice) if s.vote(v).is_none() => {
                let mut next = s.clone();
                next.votes[choice as usize] = s.votes[choice as usize].with(v);
                Some(next)
            }
            Count(t, v) if is_pending(t) && !s.tallies[t].counted.has(v) => {
                let VoteCount { counted, total, .. } = s.tallies[t];
                let is_forgotten = s.vote(v)? == Abstain && self.recount_abstain;
                let (counted, total) =
                    (if is_forgotten { counted } else { counted.with(v) }, total + 1);
                let result = self.decide(counted.and(s.yes()).count(), total.into());
                Some(s.with_tally(t, VoteCount { counted, total, result }))
            }
            Expire(t) if self.deadline_rejects && is_pending(t) => {
                Some(s.with_tally(t, VoteCount { result: Rejected, ..s.tallies[t] }))
            }
            _ => None,
        }
    }

    fn fairness(&self, action: Action) -> Option<usize> {
        match action {
            Count(t, v) if self.fair_count => Some(t * self.voters + v),
            _ => None,
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always(
                "Agreement",
                "no tallier approves while another rejects",
                |_, s| !(s.has(Approved) && s.has(Rejected)),
            ),
            Property::<Self>::when(
                "Validity",
                "a tallier approves only when enough of the electorate voted Yes",
                |_, s| s.has(Approved),
                |m, s| m.meets(s.yes().count(), m.voters),
            ),
            Property::<Self>::when(
                "EarlyRejection",
                "a tallier rejects only when the ballot can no longer pass",
                |_, s| s.has(Rejected),
                |m, s| !m.meets(s.yes().count() + m.yet_to_vote(s), m.voters),
            ),
            Property::<Self>::leads_to(
                "Termination",
                "once all have voted, every tallier decides in the end",
                1,
                |m, s, _| m.yet_to_vote(s) == 0,
                |_, s, _| !s.has(Pending),
            ),
        ]
    }

    fn variables(&self, s: &State) -> Variables {
        (0..self.voters)
            .fold(Variables::default(), |all, v| all.with_option(format!("vote[{v}]"), s.vote(v)))
            .with_each("counted", s.tallies.iter().map(|tally| tally.counted))
            .with_each("total", s.tallies.iter().map(|tally| tally.total))
            .with_each("result", s.tallies.iter().map(|tally| tally.result))
    }

    fn heap_bytes(&self, _: &State) -> usize {
        self.talliers * size_of::<VoteCount>()
    }
}
