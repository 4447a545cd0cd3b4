//! The rule `thresholds`: every decision is made under the thresholds that were loaded.

use super::Expectations;
use crate::crypto::Digest;
use crate::finding::{Breach, Breaches, Place};
use crate::json::Value;
use crate::rule::Rule;
use crate::state::saved_as_array;
use crate::terms::let_members;

#[derive(Default)]
pub struct Thresholds {
    /// Whether any `GOVERNANCE_THRESHOLDS_LOADED` occurred, valid or not.
    pub were_loaded: bool,
    active: Option<(Digest, Place)>,
}
saved_as_array!(Thresholds { were_loaded, active });

pub fn read(payload: Value, out: &mut Breaches) -> Option<Digest> {
    let_members!(payload => thresholds_digest);
    out.check(Rule::Thresholds, thresholds_digest.digest())
}

impl Thresholds {
    pub fn load(
        &mut self,
        digest: Option<Digest>,
        place: Place,
        expected: &Expectations,
    ) -> Result<(), Breach> {
        self.were_loaded = true;
        self.active = digest.map(|digest| (digest, place)).or(self.active);
        agrees(digest, expected.thresholds_digest, "expected")
    }

    pub fn decided_under(
        &self,
        digest: Option<Digest>,
        expected: &Expectations,
    ) -> Result<(), Breach> {
        agrees(digest, expected.thresholds_digest, "expected")?;
        let (active, loaded_at) = self.active.unzip();
        agrees(digest, active, "loaded").map_err(|breach| breach.against(loaded_at))
    }
}

fn agrees(found: Option<Digest>, wanted: Option<Digest>, how: &str) -> Result<(), Breach> {
    match found.zip(wanted) {
        Some((found, wanted)) if found != wanted => Err(Rule::Thresholds
            .broken(format!("thresholds_digest is {found}, but {wanted} was {how}"))),
        _ => Ok(()),
    }
}
