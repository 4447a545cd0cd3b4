//! The OpenID Connect ID token that says who attested a report.

use super::keys::KeySet;
use super::report::Report;
use super::shape::{must_hold, require};
use crate::crypto::{Digest, decode_base64url, sha256};
use crate::json::{Document, Value, quoted, without_mark};
use crate::member::{Member, Misfit, let_members};
use crate::terms::is_space;

/// The seconds by which two clocks may differ.
const SKEW: i64 = 60;

/// Header fields by which a token would bring its own key, or demand rules of its own.
const FORBIDDEN: [&str; 5] = ["jwk", "jku", "x5c", "x5u", "crit"];

const GITHUB: &str = "https://token.actions.githubusercontent.com";
const GITHUB_KEYS: &str = "https://token.actions.githubusercontent.com/.well-known/jwks";
const GOOGLE_KEYS: &str = "https://www.googleapis.com/oauth2/v3/certs";
const ISSUERS: [Issuer; 3] = [
    Issuer { iss: GITHUB, keys: GITHUB_KEYS, who: github },
    Issuer { iss: "https://accounts.google.com", keys: GOOGLE_KEYS, who: google },
    Issuer { iss: "accounts.google.com", keys: GOOGLE_KEYS, who: google },
];

#[derive(Clone, Copy)]
struct Issuer {
    iss: &'static str,
    /// Where it publishes its keys. The address is only ever shown.
    keys: &'static str,
    /// The principal that its claims name.
    who: fn(Value) -> Result<String, String>,
}

/// Why a token is being checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// It is about to be attached, so it must be valid now.
    Attesting,
    /// It was attached earlier, and has most likely expired since.
    Verifying,
}

/// What a good token shows, if the key set really is the one at `keys_address`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signer {
    /// `github:OWNER/REPOSITORY` or `google:ADDRESS`. It is text from outside.
    pub principal: String,
    /// The token's `iss`.
    pub issuer: &'static str,
    /// Where that issuer publishes its keys.
    pub keys_address: &'static str,
    /// The name of the key that signed. It is text from outside.
    pub kid: String,
    /// The SHA-256 of the key set's file.
    pub keys_digest: Digest,
}

/// The token in a file or variable: the text itself, or the `value` of GitHub's whole reply.
pub fn bare_token(bytes: &[u8]) -> Result<String, String> {
    let text = str::from_utf8(without_mark(bytes)).map_err(|_| "the token is not UTF-8")?;
    let text = text.trim_matches(is_space);
    if !text.starts_with('{') {
        require(!text.is_empty(), || "the token is blank".into())?;
        return Ok(text.into());
    }
    let refuse = |cause: String| format!("it is neither a token nor GitHub's reply: {cause}");
    let mut document = Document::default();
    let reply = document.parse(text).map_err(|error| refuse(error.to_string()))?;
    let_members!(reply => value);
    Ok(value.not_blank().map_err(|misfit| refuse(misfit.into()))?.trim_matches(is_space).into())
}

/// Who attested `report` with `token`. `now` is in seconds since 1970.
pub fn check_token(
    token: &str,
    report: &Report,
    keys: &KeySet,
    occasion: Occasion,
    now: i64,
) -> Result<Signer, String> {
    let segments = Vec::from_iter(token.trim_matches(is_space).splitn(4, '.'));
    let [header, payload, signature] = segments[..] else {
        return Err("it must be three segments of base64url with a dot between them".into());
    };
    let signed = sha256([header, payload].join(".").as_bytes());
    let (header, payload) = (object("header", header)?, object("payload", payload)?);
    let (kid, claims) = (chosen_key(header.root())?, payload.root());
    let_members!(claims => iss, aud);
    require(!iss.as_str().is_some_and(is_enterprise_issuer), || {
        "its iss is the issuer of one GitHub enterprise, which this format does not take; \
         attest from a repository that uses GitHub's common issuer"
            .into()
    })?;
    let issuer = iss.one_of(&ISSUERS, |issuer| issuer.iss)?;

    let key = keys.key(kid).map_err(|cause| format!("{cause}; see {}", issuer.keys))?;
    require(key.verifies(&signed, &decode("signature", signature)?), || {
        format!("its signature was not made by the key {}", quoted(kid))
    })?;

    // No claim but `iss` has been used before this line.
    audience(aud, &report.audience())?;
    times(claims, report.time()?, occasion, now)?;
    let principal = (issuer.who)(claims)?.to_lowercase();
    let (kid, keys_digest) = (kid.into(), keys.digest);
    Ok(Signer { principal, issuer: issuer.iss, keys_address: issuer.keys, kid, keys_digest })
}

/// The forms of an enterprise's slug, of its own domain at GitHub, and of its own server.
fn is_enterprise_issuer(iss: &str) -> bool {
    let has_slug =
        iss.strip_prefix(GITHUB).is_some_and(|rest| rest.starts_with('/') && rest != "/");
    has_slug || iss.ends_with(".ghe.com") || iss.ends_with("/_services/token")
}

fn decode(part: &str, segment: &str) -> Result<Vec<u8>, String> {
    decode_base64url(segment).ok_or_else(|| format!("its {part} is not base64url with no padding"))
}

fn object(part: &str, segment: &str) -> Result<Document, String> {
    let mut document = Document::default();
    match document.parse_bytes(&decode(part, segment)?).map(Value::as_object) {
        Ok(Some(_)) => Ok(document),
        Ok(None) => Err(format!("its {part} is not a JSON object")),
        Err(error) => Err(format!("its {part} is not JSON: {error}")),
    }
}

/// The `kid` of a header that chooses nothing else.
fn chosen_key(header: Value<'_>) -> Result<&str, String> {
    let_members!(header => alg, kid);
    alg.exactly("RS256")?;
    match FORBIDDEN.iter().find(|name| header.get(name).is_some()) {
        Some(name) => Err(format!("its header may not have the field {name}")),
        None => Ok(kid.text()?),
    }
}

fn audience(aud: Member, expected: &str) -> Result<(), String> {
    must_hold(aud, &format!("this report's audience {expected} alone"), |value| {
        let audiences = value.as_array().map_or(vec![value], Vec::from_iter);
        matches!(audiences[..], [only] if only.as_str() == Some(expected))
    })
}

fn times(claims: Value, written: i64, occasion: Occasion, now: i64) -> Result<(), String> {
    let_members!(claims => iat, exp, nbf);
    let (issued, expires) = (seconds(iat)?, seconds(exp)?);
    let rule = |holds, fault: &str| require(holds, || fault.into());
    rule(expires >= issued, "it expires before it was issued (exp, iat)")?;
    rule(issued <= now + SKEW, "it was issued in the future (iat); is this clock right?")?;
    rule(issued >= written - SKEW, "it was issued before the report was written (iat)")?;
    if occasion == Occasion::Attesting {
        rule(expires >= now - SKEW, "it has expired (exp); ask the issuer for a new one")?;
        let starts = nbf.if_present(seconds)?;
        rule(starts.is_none_or(|starts| starts <= now + SKEW), "it is not valid yet (nbf)")?;
    }
    Ok(())
}

fn seconds(claim: Member) -> Result<i64, Misfit> {
    claim.must_be("an integer of 64 bits with no fraction or exponent", Value::as_integer)
}

fn github(claims: Value) -> Result<String, String> {
    let_members!(claims => repository);
    let name = repository.must_be("owner/name", |v| v.as_str().filter(|v| is_repository(v)))?;
    Ok(format!("github:{name}"))
}

fn google(claims: Value) -> Result<String, String> {
    let_members!(claims => email, email_verified);
    email_verified.must_be("true", |value| value.as_bool().filter(|&verified| verified))?;
    let address = email.must_be("an address with @", |v| v.as_str().filter(|v| v.contains('@')))?;
    Ok(format!("google:{address}"))
}

pub(super) fn is_repository(text: &str) -> bool {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}
