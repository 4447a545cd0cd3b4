//! How a model offers itself to `prove`: its constants, its configurations and its check.

use super::constants::{Constant, ConstantValue, Constants, find_named};
use crate::explore::{Budget, CheckResult, Stopped};

/// A model as the registry in `prove/` knows it. The model itself may live anywhere.
#[derive(Debug)]
pub struct ModelEntry {
    pub name: &'static str,
    /// The question that it answers.
    pub about: &'static str,
    /// The answer, as a plain sentence that is true of any instance whose properties all hold.
    pub shows: &'static str,
    /// In its stead, where one instance gives only a part of the answer.
    pub shows_in_part: Option<fn(&Constants) -> &'static str>,
    pub constants: &'static [Constant],
    /// The first is the default.
    pub configs: &'static [Config],
    /// A sweep has cases, but no states or actions.
    pub is_sweep: bool,
    pub check: fn(&Constants, Budget) -> Result<CheckResult, Stopped>,
}

/// A name, and the constants that differ from their defaults.
pub type Config = (&'static str, &'static [(&'static str, &'static str)]);

/// A model with a value in range for each of its constants.
#[derive(Clone, Debug)]
pub struct Instance {
    pub model: &'static ModelEntry,
    pub config: &'static str,
    pub constants: Constants,
}

impl ModelEntry {
    /// The error says what is wrong, and what would be right.
    pub fn instance(
        &'static self,
        config: Option<&str>,
        set: &[(&str, &str)],
    ) -> Result<Instance, String> {
        let &(config, changes) = match config {
            Some(name) => find_named(self.configs, |config| config.0, name, "configuration")?,
            None => &self.configs[0],
        };
        let constants = Constants::new(self.constants, changes, set)?;
        Ok(Instance { model: self, config, constants })
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        (self.model.name, &self.constants) == (other.model.name, &other.constants)
    }
}

impl Instance {
    /// The constants that differ from the configuration's.
    pub fn changes(&self) -> impl Iterator<Item = &(&'static str, ConstantValue)> {
        let plain = self.model.instance(Some(self.config), &[]).expect("a configuration");
        self.constants.0.iter().filter(move |constant| !plain.constants.0.contains(constant))
    }

    /// What is proved if every property of this instance holds.
    pub fn shows(&self) -> &'static str {
        self.model.shows_in_part.map_or(self.model.shows, |shows| shows(&self.constants))
    }

    pub fn check(&self, budget: Budget) -> Result<CheckResult, Stopped> {
        (self.model.check)(&self.constants, budget)
    }
}
