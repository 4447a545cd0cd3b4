//! One run of `prove`: one configuration against its properties, or all against their pins.

pub mod lifecycle;
pub mod pins;
pub mod registry;

use crate::explore::{Budget, CheckResult, Counterexample, MOST_STATES, Stopped, map_in_parallel};
use crate::json::{self, Json};
use crate::models::constants::{ConstantValue, Constants};
use crate::models::entry::Instance;
use crate::threads;
use crate::verdict::{Error, ErrorKind, RULESET, Reason, Verdict};
use pins::{Pin, pins};
use registry::instance_of;

#[cfg(test)]
mod tests;

/// A graph with more states is too large to read.
const MOST_DRAWN_STATES: u64 = 500;

/// What to prove. The default checks every quick bundled configuration against its pins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProveOptions {
    /// The one model to check, such as `governance`.
    pub model: Option<String>,
    /// The model's configuration, if not its first.
    pub config: Option<String>,
    /// Constants of the model, as names and values: `("N", "3")`.
    pub set: Vec<(String, String)>,
    /// The most states that one search may store, if not the default.
    pub max_states: Option<u64>,
    /// 0 is one thread a core. It never changes the result.
    pub threads: usize,
}

/// What [`prove`] found.
#[derive(Clone, Debug)]
pub struct Proof {
    verdict: Verdict,
    pub(crate) evidence: Json,
    runs: Vec<Run>,
}

/// The check of one configuration.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) instance: Instance,
    pub(crate) result: CheckResult,
    /// How it differs from its pin, if it finished and was compared with one.
    pub(crate) differences: Option<Vec<String>>,
}

/// Checks models by exhaustive search. A pass speaks for the model, not for a running system.
///
/// # Errors
///
/// If a name is unknown, or a value is outside its range, or a search needs more memory than
/// there is.
pub fn prove(options: &ProveOptions) -> Result<Proof, Error> {
    let budget = options.budget()?;
    match options.instance()? {
        Some(instance) => Proof::of_one(instance, budget),
        None => Proof::of_pins(&pins().filter(Pin::is_quick).collect::<Vec<_>>(), budget),
    }
}

/// As [`prove`] for one model, whose run then has a drawing of its state graph.
pub fn draw(options: &ProveOptions) -> Result<Proof, Error> {
    let instance = options.instance()?.filter(|instance| !instance.model.is_sweep);
    let instance =
        instance.ok_or_else(|| Error::usage("a drawing needs a model that has states"))?;
    let budget = options.budget()?;
    let max_states = budget.max_states.unwrap_or(MOST_STATES).min(MOST_DRAWN_STATES);
    let proof =
        Proof::of_one(instance, Budget { max_states: Some(max_states), draw: true, ..budget })?;
    if proof.verdict.reason() == Reason::ModelLimit && max_states == MOST_DRAWN_STATES {
        let cause = format!("the graph has over {max_states} states, which is too large to read");
        return Err(Error::usage(cause).and("choose smaller constants with --set"));
    }
    Ok(proof)
}

fn check(instance: &Instance, budget: Budget) -> Result<CheckResult, Error> {
    instance.check(budget).map_err(|Stopped { states }| {
        let model = instance.model.name;
        let cause = format!("out of memory: the search of {model} stopped at {states} states");
        Error::new(ErrorKind::Exhausted, cause).and("it needs more memory, or smaller constants")
    })
}

impl ProveOptions {
    fn budget(&self) -> Result<Budget, Error> {
        if self.max_states == Some(0) {
            return Err(Error::usage("--max-states must be 1 or more"));
        }
        Ok(Budget {
            max_states: self.max_states.map(|states| states.min(MOST_STATES)),
            threads: threads::count(self.threads),
            draw: false,
        })
    }

    fn instance(&self) -> Result<Option<Instance>, Error> {
        let set: Vec<_> = self.set.iter().map(|(name, value)| (&**name, &**value)).collect();
        match &self.model {
            Some(model) => {
                instance_of(model, self.config.as_deref(), &set).map(Some).map_err(Error::usage)
            }
            None if self.config.is_none() && set.is_empty() => Ok(None),
            None => {
                Err(Error::usage("--config and --set need a model; see sealcheck prove --list"))
            }
        }
    }

    /// The options that gave a saved result, from its `evidence`.
    pub(crate) fn from_evidence(evidence: json::Value) -> Result<Self, Error> {
        let malformed =
            |what: &str| Error::usage(format!("the record's {what} is not one of prove"));
        let typed = |value: json::Value| match value.as_str() {
            Some(word) => word.into(),
            None => Json::from(value).compact().trim_matches(['[', ']']).into(),
        };
        let saved = evidence.get("options").and_then(json::Value::as_object);
        let mut options = Self::default();
        for (name, value) in saved.ok_or_else(|| malformed("evidence"))?.members() {
            match (name, value.as_str(), value.as_whole(), value.as_object()) {
                ("model", Some(model), ..) => options.model = Some(model.into()),
                ("config", Some(config), ..) => options.config = Some(config.into()),
                ("max_states", _, Some(states), _) => options.max_states = Some(states),
                ("constants", .., Some(set)) => {
                    options.set =
                        set.members().map(|(name, it)| (name.into(), typed(it))).collect();
                }
                _ => return Err(malformed(&format!("option {}", json::quoted(name)))),
            }
        }
        Ok(options)
    }
}

impl Proof {
    fn of_one(instance: Instance, budget: Budget) -> Result<Self, Error> {
        let result = check(&instance, budget)?;
        let reason = match result.violated().is_empty() {
            _ if result.hit_limit => Reason::ModelLimit,
            true => Reason::ModelHolds,
            false => Reason::ModelViolated,
        };
        let options = identity(&instance);
        Ok(Self::new(reason, options, budget, vec![Run { instance, result, differences: None }]))
    }

    fn of_pins(pins: &[Pin], budget: Budget) -> Result<Self, Error> {
        let runs = map_in_parallel(pins, budget.threads, |pin| {
            let result = check(&pin.instance, Budget { threads: 1, ..budget })?;
            let differences = (!result.hit_limit).then(|| pin.differences(&result));
            Ok(Run { instance: pin.instance.clone(), result, differences })
        });
        let runs = runs.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let reason = if runs.iter().any(|run| run.result.hit_limit) {
            Reason::ModelLimit
        } else if runs.iter().all(Run::matches_pin) {
            Reason::ModelHolds
        } else {
            Reason::ModelViolated
        };
        Ok(Self::new(reason, Vec::new(), budget, runs))
    }

    fn new(reason: Reason, mut options: Vec<(&str, Json)>, budget: Budget, runs: Vec<Run>) -> Self {
        options.extend(budget.max_states.map(|states| ("max_states", states.into())));
        let evidence = Json::object([
            ("claim", "model".into()),
            ("ruleset", RULESET.into()),
            ("options", Json::object(options)),
        ]);
        Self { verdict: Verdict::new(reason, &evidence), evidence, runs }
    }

    /// Verified if every property holds or, with no model named, if every pin is reproduced.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// One for each configuration that was checked.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }
}

impl Run {
    /// The model's name.
    pub fn model(&self) -> &str {
        self.instance.model.name
    }

    /// The configuration's name.
    pub fn config(&self) -> &str {
        self.instance.config
    }

    /// The number of states found, or of a sweep's cases.
    pub fn states(&self) -> u64 {
        self.result.states
    }

    /// The names of the properties found violated, sorted.
    pub fn violated(&self) -> Vec<&str> {
        self.result.violated().iter().map(|(property, _)| property.name).collect()
    }

    /// Whether it is a negative control: a configuration with a safeguard removed on purpose.
    pub fn is_control(&self) -> bool {
        pins().any(|pin| pin.instance == self.instance && pin.is_control())
    }

    /// The run that breaks `property`, if it is one of [`Self::violated`].
    pub fn counterexample(&self, property: &str) -> Option<&Counterexample> {
        let mut violated = self.result.violated().into_iter();
        violated.find(|(judged, _)| judged.name == property).map(|(_, run)| run)
    }

    pub(crate) fn matches_pin(&self) -> bool {
        self.differences.as_ref().is_some_and(Vec::is_empty)
    }
}

/// What was checked. Every constant is named, so that the spelling of a command changes nothing.
pub(crate) fn identity(instance: &Instance) -> Vec<(&'static str, Json)> {
    let Constants(constants) = &instance.constants;
    let number = |&number: &u32| Json::from(u64::from(number));
    let constants = constants.iter().map(|(name, value)| match value {
        ConstantValue::Flag(flag) => (*name, Json::from(*flag)),
        ConstantValue::Number(value) => (*name, number(value)),
        ConstantValue::Set(members) => (*name, Json::array(members.iter().map(number))),
        ConstantValue::Word(_, word) => (*name, Json::from(*word)),
    });
    vec![
        ("model", instance.model.name.into()),
        ("config", instance.config.into()),
        ("constants", Json::object(constants)),
    ]
}
