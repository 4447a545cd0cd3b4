//! The terms in which the rules are written (SPEC.md, "Terms"), as readers of one member.
//!
//! A reader's error is the message of a finding: what was expected, and what was found.

use std::str::FromStr;

use crate::crypto::Digest;
use crate::json::{Document, Kind, Value};
use crate::state::Id;

/// A member that a rule names, whether or not the object has it.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'static str,
    pub value: Option<Value<'a>>,
}

/// The members `names` of `object`, found in one pass.
#[inline(always)]
pub fn members<'a, const N: usize>(object: Value<'a>, names: [&'static str; N]) -> [Member<'a>; N] {
    let values = object.pick(names);
    std::array::from_fn(|i| Member { name: names[i], value: values[i] })
}

/// Binds a variable to each member of the same name: `let_members!(event => phase, seal_ref)`.
macro_rules! let_members {
    ($object:expr => $($name:ident),+) => {
        let [$($name),+] = $crate::terms::members($object, [$(stringify!($name)),+]);
    };
}
pub(crate) use let_members;

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1c}'..='\u{1f}')
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

pub fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

/// A number in ASCII digits alone: no sign and no spaces.
pub fn decimal<T: FromStr>(text: &str) -> Option<T> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

/// `Ok` if the condition holds, else the message.
#[inline]
pub fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message()) }
}

impl<'a> Member<'a> {
    /// What `read` makes of the value. `wanted` says what it accepts.
    #[inline(always)]
    pub fn must_be<T>(
        self,
        wanted: &str,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Result<T, String> {
        self.value.and_then(read).ok_or_else(|| self.refusal(wanted, Value::describe))
    }

    /// What `read` makes of the member, unless it is absent.
    #[inline(always)]
    pub fn if_present<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        self.value.map(|_| read(self)).transpose()
    }

    /// The member with `null` taken as absence.
    #[inline]
    pub fn unless_null(self) -> Self {
        Self { value: self.value.filter(|value| !value.is_null()), ..self }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.value.is_none_or(Value::is_empty)
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        self.value?.as_str()
    }

    /// The value, if it is a string, in the form in which it is compared with later ones.
    #[inline]
    pub fn as_id(self) -> Option<Id> {
        self.as_str().map(Id::new)
    }

    #[inline]
    pub fn boolean(self) -> Result<bool, String> {
        self.must_be("true or false", Value::as_bool)
    }

    #[inline]
    pub fn boolean_or(self, if_absent: bool) -> Result<bool, String> {
        Ok(self.if_present(Self::boolean)?.unwrap_or(if_absent))
    }

    #[inline]
    pub fn number(self) -> Result<f64, String> {
        self.must_be("a number", Value::as_f64)
    }

    #[inline]
    pub fn count(self) -> Result<u64, String> {
        self.must_be("a whole number from 1 to 2^53 - 1", |v| v.as_whole().filter(|&n| n > 0))
    }

    #[inline]
    pub fn string(self) -> Result<&'a str, String> {
        self.must_be("a string", Value::as_str)
    }

    #[inline]
    pub fn text(self) -> Result<&'a str, String> {
        self.must_be("a string that is not empty", |v| v.as_str().filter(|text| !text.is_empty()))
    }

    #[inline]
    pub fn not_blank(self) -> Result<&'a str, String> {
        self.must_be("a string that is not blank", |v| v.as_str().filter(|text| !is_blank(text)))
    }

    /// The one of `options` whose `name` the value is.
    #[inline(always)]
    pub fn one_of<T: Copy>(
        self,
        options: &[T],
        name: impl Fn(T) -> &'static str,
    ) -> Result<T, String> {
        let found =
            self.value.and_then(|value| options.iter().find(|&&option| value.is(name(option))));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|&option| name(option)).collect();
            self.refusal(&names.join(" or "), Value::describe)
        })
    }

    #[inline(always)]
    pub fn exactly(self, constant: &'static str) -> Result<&'static str, String> {
        self.one_of(&[constant], |name| name)
    }

    /// The object whose JSON text this string holds, parsed into `scratch`.
    pub fn object_in_string(self, scratch: &mut Document) -> Result<Value<'_>, String> {
        let not_object = |found| format!("{} must hold one JSON object: {found}", self.name);
        let value = scratch.parse(self.string()?).map_err(|error| not_object(error.to_string()))?;
        value.as_object().ok_or_else(|| not_object(format!("found {}", without_content(value))))
    }

    /// What stands in a digest's place may be a credential, so the error never shows it.
    #[inline]
    pub fn digest(self) -> Result<Digest, String> {
        let digest = self.as_str().and_then(Digest::from_hex);
        digest.ok_or_else(|| self.refusal("64 lower-case hex digits", without_content))
    }

    #[cold]
    fn refusal(self, wanted: &str, describe: fn(Value<'a>) -> String) -> String {
        match self.value.map(describe) {
            Some(found) => [self.name, " must be ", wanted, ", found ", &found].concat(),
            None => [self.name, " must be ", wanted, ", but is missing"].concat(),
        }
    }
}

/// The kind of a value, for a message that must not show it.
pub fn without_content(value: Value) -> String {
    match value.kind() {
        Kind::String => format!("a string of {} bytes", value.as_str().map_or(0, str::len)),
        Kind::Number => "a number".into(),
        _ => value.describe(),
    }
}
