//! State as rows of JSON (SPEC.md, "The checkpoint file").

use std::hash::Hash;
use std::io;

use super::{Id, Table};
use crate::crypto::Digest;
use crate::json::{Json, Value};

/// A value that survives being saved and loaded.
pub trait Saved: Sized {
    fn save(&self) -> Json;
    fn load(value: Value) -> Option<Self>;
}

/// A piece of state that is saved as rows: one for a plain value, one a key for a table.
pub trait Part {
    fn save_rows(&self, write: &mut dyn FnMut(Json) -> io::Result<()>) -> io::Result<()>;
    fn load_row(&mut self, row: Value) -> Option<()>;
}

/// All the state of a checker, by name. One list serves both saving and loading.
pub type Parts<'a> = Vec<(&'static str, &'a mut dyn Part)>;

impl<T: Saved> Part for T {
    fn save_rows(&self, write: &mut dyn FnMut(Json) -> io::Result<()>) -> io::Result<()> {
        write(self.save())
    }

    fn load_row(&mut self, row: Value) -> Option<()> {
        T::load(row).map(|value| *self = value)
    }
}

impl<K: Saved + Hash + Eq + Clone, V: Saved + Default> Part for Table<K, V> {
    fn save_rows(&self, write: &mut dyn FnMut(Json) -> io::Result<()>) -> io::Result<()> {
        self.rows().iter().try_for_each(|row| write(row.save()))
    }

    fn load_row(&mut self, row: Value) -> Option<()> {
        <(K, V)>::load(row).map(|(key, value)| *self.entry(&key) = value)
    }
}

/// Saves a struct as the array of its fields. Leaving one out does not compile.
macro_rules! saved_as_array {
    ($type:ident { $($field:ident),+ }) => {
        impl $crate::state::Saved for $type {
            fn save(&self) -> $crate::json::Json {
                $crate::json::Json::Array(vec![$($crate::state::Saved::save(&self.$field)),+])
            }

            fn load(value: $crate::json::Value) -> Option<Self> {
                let mut fields = value.as_array()?;
                let loaded = Self { $($field: $crate::state::Saved::load(fields.next()?)?),+ };
                fields.next().is_none().then_some(loaded)
            }
        }
    };
}
pub(crate) use saved_as_array;

macro_rules! saved_as_scalar {
    ($($type:ty: $save:expr, $load:expr;)+) => {$(
        impl Saved for $type {
            fn save(&self) -> Json {
                ($save as fn(&Self) -> Json)(self)
            }

            fn load(value: Value) -> Option<Self> {
                ($load as fn(Value) -> Option<Self>)(value)
            }
        }
    )+};
}

saved_as_scalar! {
    (): |_| Json::Null, |value| value.is_null().then_some(());
    bool: |&flag| flag.into(), |value| value.as_bool();
    u32: |&number| u64::from(number).into(), |value| value.as_whole()?.try_into().ok();
    u64: |&number| number.into(), |value| value.as_whole();
    f64: |&number| number.into(), |value| value.as_f64();
    String: |text| text.as_str().into(), |value| value.as_str().map(String::from);
    Id: |id| (*id.text()).into(), |value| value.as_str().map(Id::new);
    Digest: |digest| digest.to_string().into(), |value| Digest::from_hex(value.as_str()?);
}

impl<T: Saved> Saved for Option<T> {
    fn save(&self) -> Json {
        self.as_ref().map(T::save).into()
    }

    fn load(value: Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::load(value).map(Some) }
    }
}

impl<A: Saved, B: Saved> Saved for (A, B) {
    fn save(&self) -> Json {
        Json::Array(vec![self.0.save(), self.1.save()])
    }

    fn load(value: Value) -> Option<Self> {
        let (a, b) = value.as_pair()?;
        A::load(a).zip(B::load(b))
    }
}

impl<T: Saved> Saved for Vec<T> {
    fn save(&self) -> Json {
        Json::array(self.iter().map(T::save))
    }

    fn load(value: Value) -> Option<Self> {
        value.as_array()?.map(T::load).collect()
    }
}
