//! One member of a JSON object, read as the type that a schema demands (SPEC.md, "Terms").

use std::fmt;

use crate::crypto::Digest;
use crate::id::Id;
use crate::json::{Document, Kind, Value};
use crate::terms::is_blank;

/// A member that a rule names, whether or not the object has it.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: &'static str,
    pub value: Option<Value<'a>>,
}

/// A member that is not what its schema demands. It is boxed so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Misfit(pub Box<MisfitDetail>);

#[derive(Clone, Debug, PartialEq)]
pub struct MisfitDetail {
    pub member: &'static str,
    /// Its element, if the member is an array and only that is wrong.
    pub element: Option<usize>,
    pub wanted: Wanted,
    /// The value as it may be shown, unless the member is missing.
    pub found: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    /// In the words of the specification, such as `a number`.
    Term(&'static str),
    OneOf(Vec<&'static str>),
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
        let [$($name),+] = $crate::member::members($object, [$(stringify!($name)),+]);
    };
}
pub(crate) use let_members;

impl<'a> Member<'a> {
    /// What `read` makes of the value. `wanted` says what it accepts.
    #[inline(always)]
    pub fn must_be<T>(
        self,
        wanted: &'static str,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Result<T, Misfit> {
        self.value.and_then(read).ok_or_else(|| self.misfit(Wanted::Term(wanted), Value::describe))
    }

    /// What `read` makes of the member, unless it is absent.
    #[inline(always)]
    pub fn if_present<T>(
        self,
        read: impl FnOnce(Self) -> Result<T, Misfit>,
    ) -> Result<Option<T>, Misfit> {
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
    pub fn boolean(self) -> Result<bool, Misfit> {
        self.must_be("true or false", Value::as_bool)
    }

    #[inline]
    pub fn boolean_or(self, if_absent: bool) -> Result<bool, Misfit> {
        Ok(self.if_present(Self::boolean)?.unwrap_or(if_absent))
    }

    #[inline]
    pub fn number(self) -> Result<f64, Misfit> {
        self.must_be("a number", Value::as_f64)
    }

    #[inline]
    pub fn count(self) -> Result<u64, Misfit> {
        self.must_be("a whole number from 1 to 2^53 - 1", |v| v.as_whole().filter(|&n| n > 0))
    }

    #[inline]
    pub fn string(self) -> Result<&'a str, Misfit> {
        self.must_be("a string", Value::as_str)
    }

    #[inline]
    pub fn text(self) -> Result<&'a str, Misfit> {
        self.must_be("a string that is not empty", |v| v.as_str().filter(|text| !text.is_empty()))
    }

    #[inline]
    pub fn not_blank(self) -> Result<&'a str, Misfit> {
        self.must_be("a string that is not blank", |v| v.as_str().filter(|text| !is_blank(text)))
    }

    /// The one of `options` whose `name` the value is.
    #[inline(always)]
    pub fn one_of<T: Copy>(
        self,
        options: &[T],
        name: impl Fn(T) -> &'static str,
    ) -> Result<T, Misfit> {
        let found =
            self.value.and_then(|value| options.iter().find(|&&option| value.is(name(option))));
        found.copied().ok_or_else(|| {
            let names = options.iter().map(|&option| name(option)).collect();
            self.misfit(Wanted::OneOf(names), Value::describe)
        })
    }

    #[inline(always)]
    pub fn exactly(self, constant: &'static str) -> Result<&'static str, Misfit> {
        self.one_of(&[constant], |name| name)
    }

    /// The object whose JSON text this string holds, parsed into `scratch`.
    pub fn object_in_string(self, scratch: &mut Document) -> Result<Value<'_>, Misfit> {
        let misfit = |found| Misfit::new(self.name, "the text of one strict JSON object", found);
        let parsed = scratch.parse(self.string()?);
        let value = parsed.map_err(|error| misfit(format!("that {error}")))?;
        value.as_object().ok_or_else(|| misfit(without_content(value)))
    }

    /// What stands in a digest's place may be a credential, so the misfit never holds it.
    #[inline]
    pub fn digest(self) -> Result<Digest, Misfit> {
        let digest = self.as_str().and_then(Digest::from_hex);
        digest.ok_or_else(|| self.misfit(Wanted::Term("64 lower-case hex digits"), without_content))
    }

    #[cold]
    fn misfit(self, wanted: Wanted, describe: fn(Value<'a>) -> String) -> Misfit {
        let found = self.value.map(describe);
        Misfit(Box::new(MisfitDetail { member: self.name, element: None, wanted, found }))
    }
}

impl Misfit {
    #[cold]
    pub fn new(member: &'static str, wanted: &'static str, found: String) -> Self {
        let wanted = Wanted::Term(wanted);
        Self(Box::new(MisfitDetail { member, element: None, wanted, found: Some(found) }))
    }

    pub fn of_element(mut self, element: usize) -> Self {
        self.0.element = Some(element);
        self
    }

    /// The member's name, with its element's number if it has one.
    pub fn path(&self) -> String {
        let member = self.0.member;
        self.0.element.map_or(member.into(), |element| format!("{member}[{element}]"))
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

/// Like an error of the parser, a misfit is also the cause of a refusal, so it has its own words.
impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0.wanted {
            Wanted::Term(term) => write!(f, "{} must be {term}", self.path())?,
            Wanted::OneOf(names) => write!(f, "{} must be {}", self.path(), names.join(" or "))?,
        }
        match &self.0.found {
            Some(found) => write!(f, ", found {found}"),
            None => write!(f, ", but is missing"),
        }
    }
}

impl From<Misfit> for String {
    fn from(misfit: Misfit) -> Self {
        misfit.to_string()
    }
}
