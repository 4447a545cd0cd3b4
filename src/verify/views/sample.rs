//! A sample of seals that anyone can draw again, and that the audited party cannot foresee.

use std::collections::BTreeMap;

use crate::crypto::{Digest, sha256};
use crate::id::{Id, Name};
use crate::place::Place;
use crate::time::Time;
use crate::verify::options::Sampling;

pub struct Sampler {
    pub asked: Sampling,
    /// By the SHA-256 of `SEED:seal_ref`.
    pub drawn: BTreeMap<Digest, Drawn>,
}

/// A seal's first consumption in this run.
pub struct Drawn {
    pub seal: Id,
    pub action: Option<Name>,
    pub time: Option<Time>,
    pub place: Place,
}

impl Sampler {
    pub fn new(asked: &Sampling) -> Self {
        Self { asked: asked.clone(), drawn: BTreeMap::new() }
    }

    pub fn offer(&mut self, seal: &Id, action: Option<&Name>, time: Option<Time>, place: Place) {
        let lot = sha256([&self.asked.seed, ":", &seal.text()].concat().as_bytes());
        let is_full = self.drawn.len() >= self.asked.size;
        if is_full && self.drawn.last_key_value().is_none_or(|(last, _)| lot >= *last) {
            return;
        }
        let new = || Drawn { seal: seal.clone(), action: action.cloned(), time, place };
        self.drawn.entry(lot).or_insert_with(new);
        if self.drawn.len() > self.asked.size {
            self.drawn.pop_last();
        }
    }
}
