use super::Occasion::{Attesting, Verifying};
use super::*;
use crate::crypto::testing::{base64url, rsa_modulus, rsa_sign};

const NOW: i64 = WRITTEN + 1000;
const HEADER: &str = r#"{"alg":"RS256","kid":"k","typ":"JWT"}"#;
const KEY: &str = r#"{"kty":"RSA","kid":"k","n":"MODULUS","e":"BQ"}"#;
const GITHUB: &str = r#""iss":"https://token.actions.githubusercontent.com","repository":"A/b""#;
const GOOGLE: &str = r#""iss":"accounts.google.com","email":"Ci@x.test","email_verified":true"#;

fn read_keys(document: Value) -> Result<KeySet, String> {
    KeySet::read(document, crate::crypto::sha256(b""))
}

fn key_set(entries: &str) -> Result<KeySet, String> {
    let entries = entries.replace("MODULUS", &base64url(&rsa_modulus()));
    read(&format!(r#"{{"keys":[{entries}]}}"#), read_keys)
}

fn claims(who: &str) -> String {
    format!(r#"{{{who},"aud":"AUDIENCE","iat":{NOW},"exp":{NOW}}}"#)
}

fn token(header: &str, claims: &str) -> String {
    let claims = claims.replace("AUDIENCE", &report().audience());
    let signed = [header, &claims].map(|part| base64url(part.as_bytes())).join(".");
    format!("{signed}.{}", base64url(&rsa_sign(signed.as_bytes())))
}

fn check(token: &str, occasion: Occasion) -> Result<String, String> {
    Ok(check_token(token, &report(), &key_set(KEY)?, occasion, NOW)?.principal)
}

#[test]
fn each_issuer_names_its_own_principal() {
    let principal = |claims: &str| check(&token(HEADER, claims), Attesting).unwrap();
    assert_eq!(principal(&claims(&format!(r#"{GITHUB},"email":"a@b""#))), "github:a/b");
    assert_eq!(principal(&claims(&format!(r#"{GOOGLE},"repository":"a/b""#))), "google:ci@x.test");
    assert_eq!(
        principal(&claims(GITHUB).replace(r#""AUDIENCE""#, r#"["AUDIENCE"]"#)),
        "github:a/b"
    );
}

#[test]
fn a_signed_token_must_still_meet_every_rule() {
    for (who, old, new, expected) in [
        (GITHUB, "RS256", "none", "alg must be RS256"),
        (GITHUB, r#""k""#, r#""""#, "kid must be"),
        (GITHUB, r#""k""#, r#""K""#, "no RS256 signing key"),
        (GITHUB, HEADER, "[]", "header is not a JSON object"),
        (GITHUB, "typ", "alg", "repeated"),
        (GITHUB, "repository", "iss", "repeated"),
        (GITHUB, ".com", ".com/", "iss must be"),
        (GITHUB, ".com", ".com/example", "enterprise"),
        (GITHUB, "githubusercontent.com", "example.ghe.com", "enterprise"),
        (GITHUB, ".com", ".com.example.test/example", "iss must be"),
        (GITHUB, "AUDIENCE", "AUDIENCE ", "aud must be"),
        (GITHUB, r#""AUDIENCE""#, "[]", "aud must be"),
        (GITHUB, r#""AUDIENCE""#, r#"["AUDIENCE","AUDIENCE"]"#, "aud must be"),
        (GITHUB, r#","exp""#, r#".0,"exp""#, "iat must be an integer"),
        (GITHUB, "exp", "other", "exp must be an integer"),
        (GITHUB, "A/b", "A/b/c", "repository must be"),
        (GITHUB, "A/b", "A/", "repository must be"),
        (GITHUB, "A/b", r"A/b\n", "repository must be"),
        (GOOGLE, "true", r#""true""#, "email_verified must be"),
        (GOOGLE, "true", "false", "email_verified must be"),
        (GOOGLE, "@", ".", "email must be"),
    ] {
        let edited = token(&HEADER.replace(old, new), &claims(who).replace(old, new));
        assert_refused(check(&edited, Verifying), expected);
    }
    for name in ["jwk", "jku", "x5c", "x5u", "crit"] {
        let header = HEADER.replace(r#""typ":"JWT""#, &format!(r#""{name}":null"#));
        assert_refused(check(&token(&header, &claims(GITHUB)), Verifying), name);
    }
}

#[test]
fn the_signature_covers_both_segments_and_is_checked_before_any_claim() {
    let good = token(HEADER, &claims(GITHUB));
    let other = token(&HEADER.replace("JWT", "jwt"), &claims(GITHUB).replace("AUDIENCE", "x"));
    for (i, segment) in other.split('.').enumerate() {
        let mut mixed = Vec::from_iter(good.split('.'));
        mixed[i] = segment;
        assert_refused(check(&mixed.join("."), Verifying), "signature was not made");
    }
    assert_refused(check(&format!("{good}."), Verifying), "three segments");
    assert_refused(check(&format!("{good}="), Verifying), "not base64url");
    assert!(check(&format!(" {good}\r\n"), Verifying).is_ok());
}

#[test]
fn times_are_held_to_the_second_and_only_attesting_minds_expiry() {
    let (now, written, far) = (NOW, WRITTEN, i64::MAX);
    for (iat, exp, nbf, expected) in [
        (now + 60, far, now + 60, [true, true]),
        (written - 60, now - 60, -far, [true, true]),
        (now + 61, far, 0, [false, false]),
        (written - 61, now, 0, [false, false]),
        (-far, now, 0, [false, false]),
        (now, now - 1, 0, [false, false]),
        (written, now - 61, 0, [false, true]),
        (now, now, now + 61, [false, true]),
    ] {
        let claims =
            format!(r#"{{{GITHUB},"aud":"AUDIENCE","iat":{iat},"exp":{exp},"nbf":{nbf}}}"#);
        let token = token(HEADER, &claims);
        assert_eq!(
            [Attesting, Verifying].map(|on| check(&token, on).is_ok()),
            expected,
            "{claims}"
        );
    }
}

#[test]
fn a_key_set_yields_only_its_usable_keys() {
    let with = |field: &str| KEY.replace('}', &format!(",{field}}}"));
    let unusable = [with(r#""use":"enc""#), with(r#""alg":null"#), KEY.replace("RSA", "EC")];
    let others = format!("{},7", unusable.join(","));
    assert_refused(key_set(&others).unwrap().key("k"), "no RS256 signing key");

    let weak = KEY.replace("MODULUS", "BQ").replace(r#""k""#, r#""weak""#);
    let keys = key_set(&format!("{others},{weak},{}", with(r#""use":"sig","x5c":[]"#))).unwrap();
    assert!(keys.key("k").is_ok());
    assert_refused(keys.key("weak"), "fewer than 2048 bits");

    assert_refused(key_set(&format!("{KEY},{KEY}")), "keys[1]: an earlier key has the kid");
    let keys = key_set(&format!("{KEY},{}", weak.replace("BQ", "BQ=="))).unwrap();
    assert!(keys.key("k").is_ok());
    assert_refused(keys.key("weak"), "n must be");
    assert_refused(read("[]", read_keys), "keys must be an array");
}

fn pins(parties: &str) -> Result<Pins, String> {
    let schema = r#""schema_version":"cage-conformance-parties/1""#;
    read(&format!(r#"{{{schema},"profiles":{{"p":{{{parties}}}}}}}"#), Pins::read)
}

#[test]
fn pins_decide_the_posture() {
    use Posture::*;
    let (signer, other) = (r#"["google:a@b","GitHub:A/b"]"#, r#"["github:a/bc"]"#);
    for (author, counterparty, expected) in [
        (signer, signer, Some(AuthorSelfTest)),
        (signer, "[]", Some(AuthorSelfTest)),
        ("[]", signer, Some(CounterpartyVerified)),
        ("[]", other, None),
        ("[]", "null", None),
        (other, "[]", None),
        (other, other, Some(IndependentPartyVerified)),
        (other, "null", Some(IndependentPartyVerified)),
    ] {
        let pins = pins(&format!(r#""author":{author},"counterparty":{counterparty}"#)).unwrap();
        assert_eq!(pins.posture("p", "github:a/b").ok(), expected, "{author} {counterparty}");
        assert_refused(pins.posture("q", "github:a/b"), "no pins");
    }
    let cage = "github:google/cybernetic-agent-governance-engine";
    assert_eq!(Pins::default().posture("stream-v1", cage), Ok(AuthorSelfTest));
    assert_refused(Pins::default().posture("stream-v1", "github:a/b"), "could be the counterparty");
}

#[test]
fn a_pin_that_no_token_can_match_is_refused() {
    let github = ["a", "a/*", "a/b ", "a/b.git", "a/b.GIT", "github.com/a", "a/..", "a/b@main"];
    let google =
        ["a", "a @b", "*@b", "@b", "a@", "a@b.", "<a@b>", "user:a@b", "a@b,c@d", "a\u{200b}@b"];
    let github = github.map(|name| format!("github:{name}"));
    let google = google.map(|name| format!("google:{name}"));
    for good in ["github:a_b-c/.github", "github:a/b.github.io", "google:o'a.b+c@d-1.e.test"] {
        assert!(pins(&format!(r#""author":[],"counterparty":["{good}"]"#)).is_ok(), "{good}");
    }
    for pin in github.into_iter().chain(google).chain(["x:a@b".into(), "a/b".into()]) {
        assert_refused(
            pins(&format!(r#""author":[],"counterparty":["{pin}"]"#)),
            "counterparty[0]",
        );
    }
    assert_refused(pins(r#""author":[]"#), "counterparty must be an array");
    assert_refused(pins(r#""author":null,"counterparty":null"#), "author must be an array");
    assert_refused(pins(r#""author":[],"counterparty":[],"x":1"#), "unknown field");
}

#[test]
fn a_token_may_come_inside_the_reply_that_brought_it() {
    for text in
        ["a.b.c\n", r#"{"value":"a.b.c"}"#, "\u{feff} {\"count\":5,\"value\":\"a.b.c\"}\r\n"]
    {
        assert_eq!(bare_token(text.as_bytes()).unwrap(), "a.b.c");
    }
    assert_refused(bare_token(br#"{"message":"Forbidden"}"#), "nor GitHub's reply: value must be");
    assert_refused(bare_token(b"{"), "nor GitHub's reply");
}
