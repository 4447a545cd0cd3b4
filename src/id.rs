//! A string from the log that is kept: a seal's ref, an action, a debit's name.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::crypto::Digest;
use crate::json::quoted;

/// Holds a UUID, and makes the variant no larger than the others.
const SHORT: usize = 38;

/// The whole string, without an allocation in the usual cases.
/// Each string has exactly one form, so two ids are equal exactly when their strings are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(IdForm);

/// An id that many records repeat, such as an action. They can then share one copy of it.
pub type Name = Arc<Id>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum IdForm {
    Short(u8, [u8; SHORT]),
    Digest(Digest),
    /// Many findings may name one such id, so a copy shares its text.
    Long(Arc<str>),
}

impl Id {
    #[inline]
    pub fn new(text: &str) -> Self {
        if text.len() > SHORT {
            return Self(
                Digest::from_hex(text).map_or_else(|| IdForm::Long(text.into()), IdForm::Digest),
            );
        }
        let mut bytes = [0; SHORT];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self(IdForm::Short(text.len() as u8, bytes))
    }

    pub fn as_digest(&self) -> Option<Digest> {
        if let IdForm::Digest(digest) = self.0 { Some(digest) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.0, IdForm::Short(0, _))
    }

    /// Whether it is 32 lower-case hex digits, as the id that the gateway gives a debit is.
    pub fn has_form_of_debit(&self) -> bool {
        let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        matches!(&self.0, IdForm::Short(32, bytes) if bytes[..32].iter().all(is_digit))
    }

    /// Whether this is the string `text`.
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        match &self.0 {
            IdForm::Short(length, bytes) => bytes[..usize::from(*length)] == *text.as_bytes(),
            IdForm::Digest(digest) => Digest::from_hex(text) == Some(*digest),
            IdForm::Long(own) => **own == *text,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match &self.0 {
            IdForm::Short(length, bytes) => {
                str::from_utf8(&bytes[..usize::from(*length)]).expect("it was a string").into()
            }
            IdForm::Digest(digest) => digest.to_string().into(),
            IdForm::Long(text) => Cow::Borrowed(text),
        }
    }

    /// As a finding shows it. See [`shown`].
    pub fn shown(&self) -> Cow<'_, str> {
        match &self.0 {
            IdForm::Long(text) => shown(text),
            _ => self.text(),
        }
    }
}

/// `text`, or its first 1,024 bytes and `…`. Any number of findings can repeat what one entry said,
/// so without a limit a result could be quadratic in its log.
pub fn shown(text: &str) -> Cow<'_, str> {
    const MOST_SHOWN: usize = 1024;
    if text.len() <= MOST_SHOWN {
        return text.into();
    }
    let start = (0..=MOST_SHOWN).rev().find_map(|end| text.get(..end));
    format!("{}…", start.unwrap_or_default()).into()
}

impl From<Digest> for Id {
    fn from(digest: Digest) -> Self {
        Self(IdForm::Digest(digest))
    }
}

impl Hash for Id {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(match &self.0 {
            IdForm::Short(length, bytes) => &bytes[..usize::from(*length)],
            IdForm::Digest(digest) => &digest.0,
            IdForm::Long(text) => text.as_bytes(),
        });
    }
}

/// As a message shows it. A digest is shown whole, since two may differ only at the end.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            IdForm::Digest(digest) => digest.fmt(f),
            _ => f.write_str(&quoted(&self.text())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Id;

    #[test]
    fn an_id_keeps_its_whole_string() {
        let mut texts: Vec<_> =
            (0..70).flat_map(|length| ["a", "A", "\0"].map(|unit| unit.repeat(length))).collect();
        texts.extend(["a".repeat(63) + "b", "é".repeat(19), "é".repeat(32)]);
        for a in &texts {
            assert_eq!((Id::new(a).text(), Id::new(a).is_empty()), (a.into(), a.is_empty()));
            texts.iter().for_each(|b| assert_eq!(Id::new(a) == Id::new(b), a == b));
            texts.iter().for_each(|b| assert_eq!(Id::new(a).is(b), a == b));
        }
    }
}
