//! Reading JSON of a fixed shape. An error is the words of a refusal, less the file's name.

use crate::json::{Value, quoted};
use crate::member::{Member, members};

/// The members `names` of an object that has no others.
pub fn exactly<'a, const N: usize>(
    member: Member<'a>,
    names: [&'static str; N],
) -> Result<[Member<'a>; N], String> {
    let object = member.must_be("an object", Value::as_object)?;
    match object.members().find(|(name, _)| !names.contains(name)) {
        Some((name, _)) => Err(format!("{} has the unknown field {}", member.name, quoted(name))),
        None => Ok(members(object, names)),
    }
}

/// A value that is no object's member, under the name by which refusals call it.
pub fn named<'a>(name: &'static str, value: Value<'a>) -> Member<'a> {
    Member { name, value: Some(value) }
}

/// What `read` makes of each element of an array. A refusal says which element it is about.
pub fn elements<'a, T>(
    array: Member<'a>,
    mut read: impl FnMut(Member<'a>) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let read_at = |(i, element)| {
        read(named("it", element)).map_err(|cause| format!("{}[{i}]: {cause}", array.name))
    };
    array.must_be("an array", Value::as_array)?.enumerate().map(read_at).collect()
}

/// Binds a variable to each member of the same name, and refuses an object that has any other.
macro_rules! let_exactly {
    ($member:expr => $($name:ident),+) => {
        let [$($name),+] = $crate::conformance::shape::exactly($member, [$(stringify!($name)),+])?;
    };
}
pub(super) use let_exactly;

/// `Ok` if the condition holds, else the words of a refusal.
pub fn require(holds: bool, refusal: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(refusal()) }
}

/// As [`Member::must_be`], where what is `wanted` depends on the rest of the report.
pub fn must_hold(
    member: Member,
    wanted: &str,
    holds: impl Fn(Value) -> bool,
) -> Result<(), String> {
    require(member.value.is_some_and(holds), || {
        let found = member.value.map(|value| format!("found {}", value.describe()));
        format!("{} must be {wanted}, {}", member.name, found.unwrap_or("but is missing".into()))
    })
}
