//! What a check found, as plain data that no longer needs the model.

use std::fmt::Debug;

use crate::named::named;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckResult {
    /// For a sweep, its cases.
    pub states: u64,
    /// Distinct pairs of a state and a successor.
    pub transitions: u64,
    /// The most steps that any state lies from the nearest initial state.
    pub diameter: u64,
    /// States with no successor.
    pub ends: u64,
    /// If so, the counts are lower bounds and no property is proved.
    pub hit_limit: bool,
    pub properties: Vec<Judgement>,
    pub never_enabled: Vec<String>,
    /// Counts that show that a sweep ran.
    pub tallies: Vec<(&'static str, u64)>,
    pub drawing: Option<Drawing>,
}

/// How one property fared.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub name: &'static str,
    pub says: &'static str,
    pub kind: PropertyKind,
    pub is_ours: bool,
    /// The states that meet its condition, if it has one; for [`PropertyKind::Cases`], the cases.
    pub applies: Option<u64>,
    /// The states, transitions or cases that break it. Runs are not counted.
    pub violations: Option<u64>,
    /// Set exactly when the property is violated.
    pub counterexample: Option<Counterexample>,
}

named! {
    pub enum PropertyKind {
        Invariant = "invariant",
        Step = "step",
        Liveness = "liveness",
        /// A statement about every case of a finite list.
        Cases = "cases",
    }
}

/// A shortest run of a model that breaks a property.
#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    /// The first state, or the failing case.
    pub initial: Variables,
    /// What happens from there, in order.
    pub steps: Vec<Step>,
    /// For liveness, the steps that then repeat for ever. With none, the run idles.
    pub cycle: Option<Vec<Step>>,
}

/// One move of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The action, with its parameters.
    pub action: String,
    /// Only the variables that the action changed, with their new values.
    pub changes: Variables,
}

/// A whole state graph. States are named by their places in `states`.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    pub states: Vec<Variables>,
    /// How many of the first states are initial.
    pub initial: usize,
    /// From, action, to.
    pub edges: Vec<(usize, String, usize)>,
}

/// Names with their values, as they are shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables(pub Vec<(String, String)>);

impl Variables {
    pub(crate) fn with(mut self, name: impl Into<String>, value: impl Debug) -> Self {
        self.0.push((name.into(), format!("{value:?}")));
        self
    }

    pub(crate) fn with_word(self, name: impl Into<String>, word: &str) -> Self {
        self.with(name, format_args!("{word}"))
    }

    pub(crate) fn with_option(self, name: impl Into<String>, value: Option<impl Debug>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self.with_word(name, "none"),
        }
    }

    /// Adds `name[0]`, `name[1]` and so on.
    pub(crate) fn with_each(self, name: &str, values: impl IntoIterator<Item: Debug>) -> Self {
        let values = values.into_iter().enumerate();
        values.fold(self, |all, (i, value)| all.with(format!("{name}[{i}]"), value))
    }

    pub(crate) fn changed_since(&self, before: &Self) -> Self {
        let changed = self.0.iter().zip(&before.0).filter(|(new, old)| new != old);
        Self(changed.map(|(new, _)| new.clone()).collect())
    }
}

impl CheckResult {
    /// Each violated property with its counterexample, sorted by name.
    pub fn violated(&self) -> Vec<(&Judgement, &Counterexample)> {
        let all = self.properties.iter();
        let mut violated: Vec<_> =
            all.filter_map(|one| Some((one, one.counterexample.as_ref()?))).collect();
        violated.sort_by_key(|(property, _)| property.name);
        violated
    }

    /// The properties that hold only because their condition is never met.
    pub fn vacuous(&self) -> impl Iterator<Item = &'static str> {
        let is_vacuous = |property: &&Judgement| !self.hit_limit && property.applies == Some(0);
        self.properties.iter().filter(is_vacuous).map(|property| property.name)
    }
}

impl Judgement {
    /// A claim about `cases` cases, of which `violations` fail and `first` is the first that does.
    pub fn of_cases(
        (name, says): (&'static str, &'static str),
        cases: u64,
        violations: u64,
        first: Option<Variables>,
    ) -> Self {
        let counterexample =
            first.map(|initial| Counterexample { initial, steps: Vec::new(), cycle: None });
        let (applies, violations) = (Some(cases), Some(violations));
        Self {
            name,
            says,
            kind: PropertyKind::Cases,
            is_ours: false,
            applies,
            violations,
            counterexample,
        }
    }

    /// Tries every case.
    pub fn for_all<C>(
        claim: (&'static str, &'static str),
        cases: impl IntoIterator<Item = C>,
        holds: impl Fn(&C) -> bool,
        show: impl Fn(&C) -> Variables,
    ) -> Self {
        let (mut count, mut violations, mut first) = (0, 0, None);
        for case in cases {
            count += 1;
            if !holds(&case) {
                violations += 1;
                first.get_or_insert_with(|| show(&case));
            }
        }
        Self::of_cases(claim, count, violations, first)
    }
}
