//! The bundled models (SPEC.md, "Models"). A negative control is a setting of a model's constants.

/// Declares the values of one variable as an enum. The first is the default.
macro_rules! values {
    ($name:ident: $first:ident $(, $other:ident)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            #[default]
            $first,
            $($other,)*
        }

        impl $crate::models::Values for $name {
            const ALL: &[Self] = &[Self::$first $(, Self::$other)*];
        }
    };
}

mod ballot;
mod ballot_arithmetic;
mod bits;
mod constants;
mod distributed_cbf;
mod ftra_boundary;
pub mod governance;
mod heartbeat;
mod langgraph_harness;
mod pins;
mod topology;

#[cfg(test)]
mod tests;

use crate::explore::{Budget, Outcome};
use crate::json::quoted;
pub use constants::{Constant, Constants, Range, Value};
pub use pins::{Pin, pins};

pub const MODELS: [&Entry; 8] = [
    &governance::ENTRY,
    &distributed_cbf::ENTRY,
    &ftra_boundary::ENTRY,
    &langgraph_harness::ENTRY,
    &heartbeat::ENTRY,
    &ballot::ENTRY,
    &topology::ENTRY,
    &ballot_arithmetic::ENTRY,
];

/// What `values!` gives an enum.
trait Values: Copy + 'static {
    const ALL: &[Self];

    fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied()
    }
}

/// A model as the registry knows it.
#[derive(Debug)]
pub struct Entry {
    pub name: &'static str,
    /// The question that it answers.
    pub about: &'static str,
    pub constants: &'static [Constant],
    /// The first is the default.
    pub configs: &'static [Config],
    pub check: fn(&Constants, Budget) -> Outcome,
}

/// A name, and the constants that differ from their defaults.
pub type Config = (&'static str, &'static [(&'static str, &'static str)]);

/// A model with a value in range for each of its constants.
#[derive(Clone, Debug)]
pub struct Instance {
    pub model: &'static Entry,
    pub config: &'static str,
    pub constants: Constants,
}

impl Instance {
    /// The error says what is wrong, and what would be right.
    pub fn new(model: &str, config: Option<&str>, set: &[(&str, &str)]) -> Result<Self, String> {
        let model = *named(&MODELS, |model| model.name, model, "model")?;
        let &(config, changes) = match config {
            Some(name) => named(model.configs, |config| config.0, name, "configuration")?,
            None => &model.configs[0],
        };
        Ok(Self { model, config, constants: Constants::new(model.constants, changes, set)? })
    }

    /// A sweep has cases, but no states or actions.
    pub fn is_sweep(&self) -> bool {
        self.model.name == ballot_arithmetic::ENTRY.name
    }

    /// The constants that differ from the configuration's.
    pub fn changes(&self) -> impl Iterator<Item = &(&'static str, Value)> {
        let plain = Self::new(self.model.name, Some(self.config), &[]).expect("a configuration");
        self.constants.0.iter().filter(move |constant| !plain.constants.0.contains(constant))
    }

    pub fn check(&self, budget: Budget) -> Outcome {
        (self.model.check)(&self.constants, budget)
    }
}

/// Names match whatever their case, `-` or `_`.
fn is_same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    plain(a) == plain(b)
}

fn named<'a, T>(
    items: &'a [T],
    name_of: impl Fn(&T) -> &'static str,
    name: &str,
    noun: &str,
) -> Result<&'a T, String> {
    items.iter().find(|item| is_same_name(name_of(item), name)).ok_or_else(|| {
        let names: Vec<_> = items.iter().map(&name_of).collect();
        format!("there is no {noun} {}; choose from {}", quoted(name), names.join(", "))
    })
}
