//! What a record says and the new run does not: all are counted, and the first are kept.

use std::fmt::Display;

use crate::json::{Value, quoted};

const MOST_LISTED: usize = 100;

#[derive(Debug, Default)]
pub struct Differences {
    pub listed: Vec<String>,
    pub count: u64,
}

impl Differences {
    /// `describe` is called only if there is room in the list.
    pub fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(describe());
        }
    }

    /// Adds a difference unless the two are equal.
    pub fn compare<T: PartialEq + Display>(&mut self, what: &str, saved: T, now: T) {
        if saved != now {
            self.add(|| sentence(what, saved, now));
        }
    }

    pub fn append(&mut self, later: Self) {
        self.count += later.count;
        self.listed.extend(later.listed);
        self.listed.truncate(MOST_LISTED);
    }
}

pub fn sentence(what: &str, saved: impl Display, now: impl Display) -> String {
    format!("{what}: the record has {saved}, the new run has {now}")
}

/// A member that may be absent, in a few words.
pub fn shown(value: Option<Value>) -> String {
    value.map_or("nothing".into(), Value::describe)
}

/// A name from the record: bare if it is one short word, so that it cannot pose as our own text.
pub fn shown_name(name: &str) -> String {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    if is_word && (1..=64).contains(&name.len()) { name.into() } else { quoted(name) }
}
