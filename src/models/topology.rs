//! Each module elects the nearest modules that it knows. A crash is permanent.

use super::bits::Bits;
use super::constants::{Constants, Domain};
use super::entry::ModelEntry;
use crate::explore::{Model, Property, Variables, check};

pub const ENTRY: ModelEntry = ModelEntry {
    name: "topology",
    about: "Does each module end up electing its nearest live neighbours?",
    shows: "Each module ends up electing its nearest live neighbours.",
    shows_in_part: None,
    constants: &[
        ("Modules", Domain::Number(2, 64), "4"),
        ("K", Domain::Number(1, 65535), "2"),
        ("MaxLosses", Domain::UpTo(0, "Modules"), "2"),
        ("ForgetUnelected", Domain::Flag, "true"),
        ("SkipSelf", Domain::Flag, "true"),
    ],
    configs: &[
        ("default", &[]),
        ("stale-known", &[("ForgetUnelected", "false")]),
        ("hears-self", &[("SkipSelf", "false")]),
    ],
    is_sweep: false,
    check: |constants, budget| check(&Topology::new(constants), budget),
};

struct Topology {
    modules: usize,
    k: usize,
    max_losses: usize,
    forget_unelected: bool,
    skip_self: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    live: Bits,
    views: Vec<Beliefs>,
}

/// What one module believes about the others.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Beliefs {
    known: Bits,
    /// Those whose loss is still to be reported to it.
    watched: Bits,
    elected: Bits,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Discover(usize, usize),
    Crash(usize),
    Lose(usize, usize),
}
use Action::*;

impl Topology {
    fn new(constants: &Constants) -> Self {
        Self {
            modules: constants.number("Modules"),
            k: constants.number("K"),
            max_losses: constants.number("MaxLosses"),
            forget_unelected: constants.flag("ForgetUnelected"),
            skip_self: constants.flag("SkipSelf"),
        }
    }

    /// The first K of `among` by distance from `m`, the lower first on a tie.
    fn nearest(&self, m: usize, among: Bits) -> Bits {
        let mut nearest = Bits::default();
        for distance in 0..self.modules {
            for p in [m.wrapping_sub(distance), m + distance] {
                if p < self.modules && among.has(p) && nearest.count() < self.k {
                    nearest = nearest.with(p);
                }
            }
        }
        nearest
    }

    fn reelected(&self, m: usize, known: Bits, watched: Bits) -> Beliefs {
        Beliefs { known, watched, elected: self.nearest(m, known) }
    }

    fn has_ideal(&self, s: &State, m: usize) -> bool {
        s.views[m].elected == self.nearest(m, s.live.without(m))
    }

    /// The live modules that have heard of every other module's arrival and loss.
    fn informed(&self, s: &State) -> impl Iterator<Item = usize> {
        (0..self.modules)
            .filter(|&m| s.live.has(m) && s.views[m].watched.without(m) == s.live.without(m))
    }
}

impl Model for Topology {
    type State = State;
    type Action = Action;

    fn initial(&self) -> Vec<State> {
        vec![State {
            live: (0..self.modules).collect(),
            views: vec![Beliefs::default(); self.modules],
        }]
    }

    fn actions(&self) -> Vec<Action> {
        let pairs = (0..self.modules).flat_map(|m| (0..self.modules).map(move |p| (m, p)));
        let news = pairs.flat_map(|(m, p)| [Discover(m, p), Lose(m, p)]);
        news.chain((0..self.modules).map(Crash)).collect()
    }

    fn step(&self, s: &State, action: Action) -> Option<State> {
        let (Discover(m, _) | Crash(m) | Lose(m, _)) = action;
        let (live, Beliefs { known, watched, elected }) = (s.live, s.views[m]);
        let (live, view) = match action {
            _ if !live.has(m) => return None,
            Discover(_, p) if live.has(p) && !watched.has(p) && !(self.skip_self && p == m) => {
                (live, self.reelected(m, known.with(p), watched.with(p)))
            }
            Crash(_) if self.modules - live.count() < self.max_losses => {
                (live.without(m), Beliefs::default())
            }
            Lose(_, p) if !live.has(p) && watched.has(p) => {
                if self.forget_unelected || elected.has(p) {
                    (live, self.reelected(m, known.without(p), watched.without(p)))
                } else {
                    (live, Beliefs { known, watched: watched.without(p), elected })
                }
            }
            _ => return None,
        };
        let mut views = s.views.clone();
        views[m] = view;
        Some(State { live, views })
    }

    /// `Discover(m, p)` and `Lose(m, p)` are each fair by themselves.
    fn fairness(&self, action: Action) -> Option<usize> {
        match action {
            Discover(m, p) => Some(2 * (m * self.modules + p)),
            Lose(m, p) => Some(2 * (m * self.modules + p) + 1),
            Crash(_) => None,
        }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("AtMostK", "no module elects more than K", |model, s| {
                s.views.iter().all(|view| view.elected.count() <= model.k)
            }),
            Property::<Self>::always("NeverSelf", "no module elects itself", |_, s| {
                s.views.iter().enumerate().all(|(m, view)| !view.elected.has(m))
            }),
            Property::<Self>::when(
                "BoundedReelection",
                "a module that knows who is live has elected the nearest of them",
                |model, s| model.informed(s).next().is_some(),
                |model, s| model.informed(s).all(|m| model.has_ideal(s, m)),
            ),
            Property::<Self>::leads_to(
                "Reelection",
                "a module that stays live elects its nearest live neighbours in the end",
                self.modules,
                |_, s, m| s.live.has(m),
                |model, s, m| !s.live.has(m) || model.has_ideal(s, m),
            ),
        ]
    }

    fn variables(&self, s: &State) -> Variables {
        Variables::default()
            .with("live", s.live)
            .with_each("known", s.views.iter().map(|view| view.known))
            .with_each("watched", s.views.iter().map(|view| view.watched))
            .with_each("elected", s.views.iter().map(|view| view.elected))
    }

    fn heap_bytes(&self, _: &State) -> usize {
        self.modules * size_of::<Beliefs>()
    }
}
