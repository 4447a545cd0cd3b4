//! Whom the relying party pins as author and counterparty, and the posture that follows.

use std::collections::BTreeMap;

use super::report::{Posture, ReportMode};
use super::shape::{elements, let_exactly, named};
use super::token::is_repository;
use crate::json::{Value, quoted};
use crate::member::Member;

const SCHEMA: &str = "cage-conformance-parties/1";
const DEFAULT_AUTHOR: &str = "github:google/cybernetic-agent-governance-engine";

/// The parties to each contract profile.
pub struct Pins(BTreeMap<String, Parties>);

/// An empty list means that the party exists, but is not pinned.
struct Parties {
    author: Vec<String>,
    /// `None` means that there is no counterparty.
    counterparty: Option<Vec<String>>,
}

impl Pins {
    pub fn read(document: Value) -> Result<Self, String> {
        let_exactly!(named("the file of pins", document) => schema_version, profiles);
        schema_version.exactly(SCHEMA)?;
        let mut pins = BTreeMap::new();
        for (profile, value) in profiles.must_be("an object", Value::as_object)?.members() {
            let located = |cause| format!("profile {}: {cause}", quoted(profile));
            pins.insert(profile.into(), parties(named("it", value)).map_err(located)?);
        }
        Ok(Self(pins))
    }

    /// The posture that a signer earns. The first arm that fits decides.
    pub fn posture(&self, profile: &str, principal: &str) -> Result<Posture, String> {
        let Some(Parties { author, counterparty }) = self.0.get(profile) else {
            return Err(format!("the profile {profile} has no pins"));
        };
        let is_in = |pins: &[String]| pins.iter().any(|pin| pin == principal);
        let unpinned = |party| {
            format!(
                "{principal} is not pinned, and could be the {party}, whom {profile} leaves open"
            )
        };
        match counterparty {
            _ if is_in(author) => Ok(Posture::AuthorSelfTest),
            Some(pins) if is_in(pins) => Ok(Posture::CounterpartyVerified),
            _ if author.is_empty() => Err(unpinned("author")),
            Some(pins) if pins.is_empty() => Err(unpinned("counterparty")),
            _ => Ok(Posture::IndependentPartyVerified),
        }
    }
}

/// The reference verifier's: CAGE is the author of every profile, and no counterparty is pinned.
impl Default for Pins {
    fn default() -> Self {
        let parties =
            || Parties { author: vec![DEFAULT_AUTHOR.into()], counterparty: Some(vec![]) };
        let profiles = ReportMode::ALL.into_iter().flat_map(ReportMode::profiles);
        Self(profiles.map(|&profile| (profile.into(), parties())).collect())
    }
}

fn parties(profile: Member) -> Result<Parties, String> {
    let_exactly!(profile => author, counterparty);
    let counterparty = match counterparty.value {
        Some(value) if value.is_null() => None,
        _ => Some(elements(counterparty, pin)?),
    };
    Ok(Parties { author: elements(author, pin)?, counterparty })
}

/// A pin that no token can match would make the party it means look independent.
fn pin(entry: Member) -> Result<String, String> {
    let wanted = "github:OWNER/REPOSITORY with no host and no .git, or google:NAME@DOMAIN";
    let pin = entry.must_be(wanted, |value| {
        let pin = value.as_str()?.to_lowercase();
        let can_match = match pin.split_once(':')? {
            ("github", repository) => can_be_on_github(repository),
            ("google", email) => is_plain_address(email),
            _ => false,
        };
        can_match.then_some(pin)
    });
    Ok(pin?)
}

/// GitHub allows no dot in an owner's name, so one there is part of a host's.
fn can_be_on_github(repository: &str) -> bool {
    let (owner, name) = repository.split_once('/').unwrap_or_default();
    let is_reserved = [".", ".."].contains(&name) || name.ends_with(".git");
    is_repository(repository) && !owner.contains('.') && !is_reserved
}

/// One address and nothing else: no wildcard, list, brackets or prefix such as `serviceAccount:`.
fn is_plain_address(email: &str) -> bool {
    let is_dotted = |text: &str, marks: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
        text.split('.').all(|word| !word.is_empty() && word.chars().all(is_allowed))
    };
    email
        .split_once('@')
        .is_some_and(|(name, host)| is_dotted(name, "_-+'") && is_dotted(host, "-"))
}
