//! A string from the log that is kept: a seal's ref, an action, a debit's name.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::crypto::Digest;
use crate::json::quoted;

/// Holds a UUID, and makes the variant no larger than the others.
const SHORT: usize = 38;

/// The whole string, without an allocation in the usual cases.
/// Each string has exactly one form, so two ids are equal exactly when their strings are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id(Form);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Form {
    Short(u8, [u8; SHORT]),
    Digest(Digest),
    Long(Box<str>),
}

impl Id {
    #[inline]
    pub fn new(text: &str) -> Self {
        if text.len() > SHORT {
            return Self(
                Digest::from_hex(text).map_or_else(|| Form::Long(text.into()), Form::Digest),
            );
        }
        let mut bytes = [0; SHORT];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self(Form::Short(text.len() as u8, bytes))
    }

    pub fn as_digest(&self) -> Option<Digest> {
        if let Form::Digest(digest) = self.0 { Some(digest) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.0, Form::Short(0, _))
    }

    pub fn text(&self) -> Cow<'_, str> {
        match &self.0 {
            Form::Short(length, bytes) => String::from_utf8_lossy(&bytes[..usize::from(*length)]),
            Form::Digest(digest) => digest.to_string().into(),
            Form::Long(text) => Cow::Borrowed(text),
        }
    }
}

impl From<Digest> for Id {
    fn from(digest: Digest) -> Self {
        Self(Form::Digest(digest))
    }
}

impl Hash for Id {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(match &self.0 {
            Form::Short(length, bytes) => &bytes[..usize::from(*length)],
            Form::Digest(digest) => &digest.0,
            Form::Long(text) => text.as_bytes(),
        });
    }
}

/// As a message shows it. A digest is shown whole, since two may differ only at the end.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Form::Digest(digest) => digest.fmt(f),
            _ => f.write_str(&quoted(&self.text())),
        }
    }
}
