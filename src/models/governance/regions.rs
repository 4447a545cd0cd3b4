//! The tiers that each region runs.

use super::transitions::{Governance, Tier};
use super::vocabulary::Stage::{self, Mutating, ReadOnly};
use super::vocabulary::{Profile, Region, Variant, runs_under_profile};

const UNIVERSAL_TIERS: [(&str, Stage); 7] = [
    ("ftra", ReadOnly),
    ("stpa", ReadOnly),
    ("opa", ReadOnly),
    ("confidence", ReadOnly),
    ("consensus", ReadOnly),
    ("cbf", Mutating),
    ("fiscal", Mutating),
];

impl Region {
    pub(super) fn extra_tiers(self) -> &'static [(&'static str, Stage)] {
        match self {
            Self::Universal | Self::UsFed | Self::ApacMas => &[],
            Self::EuEcb => &[("fria", ReadOnly)],
        }
    }

    /// In the order of evaluation: by stage, and within one the universal tiers first.
    pub(super) fn tiers(self) -> Vec<(&'static str, Stage)> {
        let mut tiers = [&UNIVERSAL_TIERS, self.extra_tiers()].concat();
        tiers.sort_by_key(|&(_, stage)| stage);
        tiers
    }
}

impl Governance {
    /// Over a region's tiers, of which those that run under the profile are required.
    pub(super) fn regional(variant: Variant, region: Region, profile: Profile) -> Self {
        let tier = |(name, stage): (&str, _)| Tier {
            name: name.into(),
            required: runs_under_profile(|other| other == name, stage, profile),
        };
        Self { variant, profile, tiers: region.tiers().into_iter().map(tier).collect() }
    }
}
