//! A model's constants as data: their ranges, and their values in one run.

use std::collections::BTreeSet;
use std::fmt;

use crate::json::quoted;

/// A name, a range, and a default as it would be typed.
pub type Constant = (&'static str, Domain, &'static str);

/// The values that a constant may have, both ends included. No state can overflow within them.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    Flag,
    Number(u32, u32),
    /// From a number to the value of an earlier constant.
    UpTo(u32, &'static str),
    /// One or more numbers from 0 to this.
    Set(u32),
    OneOf(&'static [&'static str]),
    /// One of too many words to list, with a description of them.
    Described(&'static [&'static str], &'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConstantValue {
    Flag(bool),
    Number(u32),
    Set(BTreeSet<u32>),
    /// With its place in the range.
    Word(usize, &'static str),
}

/// A value for each of a model's constants, in their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constants(pub Vec<(&'static str, ConstantValue)>);

impl Constants {
    /// `set` overrides `config`, which overrides the defaults.
    pub fn new(
        declared: &[Constant],
        config: &[(&str, &str)],
        set: &[(&str, &str)],
    ) -> Result<Self, String> {
        for (place, (given, _)) in set.iter().enumerate() {
            let (name, ..) = find_named(declared, |constant| constant.0, given, "constant")?;
            if set[..place].iter().any(|(earlier, _)| is_same_name(earlier, name)) {
                return Err(format!("{name} is set twice"));
            }
        }
        let mut constants = Self(Vec::new());
        for &(name, range, default) in declared {
            let given = set.iter().chain(config).find(|(given, _)| is_same_name(given, name));
            let text = given.map_or(default, |(_, text)| text);
            let whose = if given.is_some() { "" } else { "its default of " };
            let refusal = || format!("{name} must be {range}, not {whose}{}", quoted(text));
            constants.0.push((name, constants.parse(range, text.trim()).ok_or_else(refusal)?));
        }
        Ok(constants)
    }

    fn parse(&self, range: Domain, text: &str) -> Option<ConstantValue> {
        let number = |text: &str, min, max| text.parse().ok().filter(|n| (min..=max).contains(n));
        Some(match range {
            Domain::Flag => ConstantValue::Flag(text.to_ascii_lowercase().parse().ok()?),
            Domain::Number(min, max) => ConstantValue::Number(number(text, min, max)?),
            Domain::UpTo(min, other) => {
                ConstantValue::Number(number(text, min, self.number(other))?)
            }
            Domain::Set(max) => {
                let members = text.split(',').map(|member| number(member.trim(), 0, max));
                ConstantValue::Set(members.collect::<Option<_>>()?)
            }
            Domain::OneOf(words) | Domain::Described(words, _) => {
                let place = words.iter().position(|word| is_same_name(word, text))?;
                ConstantValue::Word(place, words[place])
            }
        })
    }

    // A model asks only for the constants that it declares, so a panic below is a bug in it.

    fn get(&self, name: &str) -> &ConstantValue {
        &self.0.iter().find(|(declared, _)| *declared == name).expect("a declared constant").1
    }

    pub fn flag(&self, name: &str) -> bool {
        let ConstantValue::Flag(flag) = self.get(name) else { panic!("{name} is not a flag") };
        *flag
    }

    pub fn number<T: TryFrom<u32>>(&self, name: &str) -> T {
        let ConstantValue::Number(number) = self.get(name) else {
            panic!("{name} is not a number")
        };
        T::try_from(*number).unwrap_or_else(|_| panic!("the range of {name} is too wide"))
    }

    pub fn set(&self, name: &str) -> &BTreeSet<u32> {
        let ConstantValue::Set(members) = self.get(name) else { panic!("{name} is not a set") };
        members
    }

    pub fn word(&self, name: &str) -> &'static str {
        let ConstantValue::Word(_, word) = self.get(name) else { panic!("{name} is not a word") };
        word
    }

    /// The place of the constant's value among the words of its range.
    pub fn choice(&self, name: &str) -> usize {
        let ConstantValue::Word(place, _) = self.get(name) else { panic!("{name} is not a word") };
        *place
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag => write!(f, "true or false"),
            Self::Number(min, max) => write!(f, "from {min} to {max}"),
            Self::UpTo(min, other) => write!(f, "from {min} to {other}"),
            Self::Set(max) => write!(f, "numbers from 0 to {max}, with commas between"),
            Self::OneOf(words) => write!(f, "one of {}", words.join(", ")),
            Self::Described(_, description) => f.write_str(description),
        }
    }
}

/// As it would be typed.
impl fmt::Display for ConstantValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Set(members) => {
                members.iter().map(u32::to_string).collect::<Vec<_>>().join(",").fmt(f)
            }
            Self::Word(_, word) => word.fmt(f),
        }
    }
}

/// Names match whatever their case, `-` or `_`.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    plain(a) == plain(b)
}

/// The item with this name. The error lists the names that there are.
pub fn find_named<'a, T>(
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
