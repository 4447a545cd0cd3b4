//! Values as the JSON of a checkpoint's rows, and back (SPEC.md, "The checkpoint file").
//!
//! A large audit has millions of rows, so they are written as text, with no tree between.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::hash::Hash;
use std::sync::Arc;

use crate::crypto::Digest;
use crate::evidence::{Ruling, Terms};
use crate::id::Id;
use crate::json::{Json, MAX_WHOLE, Value};
use crate::place::Place;
use crate::time::Time;

/// A value that survives being saved and loaded.
pub trait Saved: Sized {
    fn save(&self, out: &mut Saver);
    fn load(value: Value, loader: &mut Loader) -> Option<Self>;
}

#[derive(Default)]
pub struct Saver {
    pub text: String,
    names: Numbered<Id>,
    rulings: Numbered<Ruling>,
    terms: Numbered<Terms>,
}

/// The shared values that have been read, by their numbers.
#[derive(Default)]
pub struct Loader {
    names: Vec<Arc<Id>>,
    rulings: Vec<Arc<Ruling>>,
    terms: Vec<Arc<Terms>>,
}

/// The shared values that have been written.
struct Numbered<T> {
    /// Equal values have one number, so the file does not depend on which copies were shared.
    by_value: HashMap<Arc<T>, u64>,
    /// This spares most of the hashing. Each value lives as long as the state that is saved.
    by_address: HashMap<usize, u64>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { by_value: HashMap::new(), by_address: HashMap::new() }
    }
}

impl<T: Eq + Hash> Numbered<T> {
    /// The number of `value`, unless it is new. It then gets the next.
    fn known(&mut self, value: &Arc<T>) -> Option<u64> {
        let address = Arc::as_ptr(value).addr();
        if let Some(&number) = self.by_address.get(&address) {
            return Some(number);
        }
        let next = self.by_value.len() as u64;
        let number = *self.by_value.entry(value.clone()).or_insert(next);
        self.by_address.insert(address, number);
        (number != next).then_some(number)
    }
}

/// A shared value is written whole the first time, and as its number from then on.
macro_rules! saved_as_shared {
    ($($type:ty: $list:ident),+) => {$(
        impl Saved for Arc<$type> {
            fn save(&self, out: &mut Saver) {
                match out.$list.known(self) {
                    Some(number) => number.save(out),
                    None => <$type>::save(self, out),
                }
            }

            fn load(value: Value, loader: &mut Loader) -> Option<Self> {
                if let Some(number) = value.as_whole() {
                    return loader.$list.get(usize::try_from(number).ok()?).cloned();
                }
                let new = Arc::new(<$type>::load(value, loader)?);
                loader.$list.push(new.clone());
                Some(new)
            }
        }
    )+};
}
saved_as_shared!(Id: names, Ruling: rulings, Terms: terms);

/// Saves a struct as the array of its fields. Leaving one out does not compile.
macro_rules! saved_as_array {
    ($($type:ident { $($field:ident),+ })+) => {$(
        impl Saved for $type {
            fn save(&self, out: &mut Saver) {
                let mut before = '[';
                $(
                    out.text.push(std::mem::replace(&mut before, ','));
                    self.$field.save(out);
                )+
                out.text.push(']');
            }

            fn load(value: Value, loader: &mut Loader) -> Option<Self> {
                let mut fields = value.as_array()?;
                let loaded = Self { $($field: Saved::load(fields.next()?, loader)?),+ };
                fields.next().is_none().then_some(loaded)
            }
        }
    )+};
}
pub(super) use saved_as_array;

/// Saves a value as another, which it can be made from again.
macro_rules! saved_as {
    ($($type:ty as $other:ty: |$value:pat_param| $save:expr, |$saved:ident| $load:expr;)+) => {$(
        impl Saved for $type {
            fn save(&self, out: &mut Saver) {
                let $value = self;
                <$other>::save(&$save, out);
            }

            fn load(value: Value, loader: &mut Loader) -> Option<Self> {
                let $saved = <$other>::load(value, loader)?;
                $load
            }
        }
    )+};
}
pub(super) use saved_as;

/// Saves a value as its number in a list.
macro_rules! saved_as_choice {
    ($($type:ty: $list:expr;)+) => {$(
        saved_as! {
            $type as u64:
                |value| $list.iter().take_while(|other| *other != value).count() as u64,
                |number| $list.get(usize::try_from(number).ok()?).copied();
        }
    )+};
}
pub(super) use saved_as_choice;

saved_as_choice! {
    bool: [false, true];
}

saved_as! {
    u32 as u64: |&number| number.into(), |number| number.try_into().ok();
    Place as u64: |place| place.count_before(), |count| Some(Place::after(count));
    // A double cannot hold every count of microseconds.
    i64 as String: |number| number.to_string(), |text| text.parse().ok().filter(is_time);
    Time as i64: |time| time.micros(), |micros| Some(Time::from_micros(micros));
}

/// Two of these can be subtracted.
fn is_time(micros: &i64) -> bool {
    micros.unsigned_abs() < 1 << 62
}

impl Saved for u64 {
    fn save(&self, out: &mut Saver) {
        _ = write!(out.text, "{self}");
    }

    /// A span keeps its sequence plus 1, so the bound is 1 above that of a sequence.
    fn load(value: Value, _: &mut Loader) -> Option<Self> {
        Self::try_from(value.as_integer()?).ok().filter(|&number| number <= MAX_WHOLE + 1)
    }
}

impl Saved for f64 {
    fn save(&self, out: &mut Saver) {
        out.text += &Json::from(*self).compact();
    }

    fn load(value: Value, _: &mut Loader) -> Option<Self> {
        value.as_f64()
    }
}

impl Saved for String {
    fn save(&self, out: &mut Saver) {
        out.text += &Json::from(self.as_str()).compact();
    }

    fn load(value: Value, _: &mut Loader) -> Option<Self> {
        value.as_str().map(String::from)
    }
}

impl Saved for Digest {
    fn save(&self, out: &mut Saver) {
        _ = write!(out.text, "\"{self}\"");
    }

    fn load(value: Value, _: &mut Loader) -> Option<Self> {
        Digest::from_hex(value.as_str()?)
    }
}

impl Saved for Id {
    fn save(&self, out: &mut Saver) {
        match self.as_digest() {
            Some(digest) => digest.save(out),
            None => self.text().into_owned().save(out),
        }
    }

    fn load(value: Value, _: &mut Loader) -> Option<Self> {
        value.as_str().map(Id::new)
    }
}

impl<T: Saved> Saved for Option<T> {
    fn save(&self, out: &mut Saver) {
        match self {
            Some(value) => value.save(out),
            None => out.text += "null",
        }
    }

    fn load(value: Value, loader: &mut Loader) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::load(value, loader).map(Some) }
    }
}

pub fn save_pair(first: &impl Saved, second: &impl Saved, out: &mut Saver) {
    out.text.push('[');
    first.save(out);
    out.text.push(',');
    second.save(out);
    out.text.push(']');
}

impl<A: Saved, B: Saved> Saved for (A, B) {
    fn save(&self, out: &mut Saver) {
        save_pair(&self.0, &self.1, out);
    }

    fn load(value: Value, loader: &mut Loader) -> Option<Self> {
        let (first, second) = value.as_pair()?;
        Some((A::load(first, loader)?, B::load(second, loader)?))
    }
}

impl<T: Saved> Saved for Vec<T> {
    fn save(&self, out: &mut Saver) {
        out.text.push('[');
        for (at, item) in self.iter().enumerate() {
            out.text += if at > 0 { "," } else { "" };
            item.save(out);
        }
        out.text.push(']');
    }

    fn load(value: Value, loader: &mut Loader) -> Option<Self> {
        value.as_array()?.map(|item| T::load(item, loader)).collect()
    }
}
