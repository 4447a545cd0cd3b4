//! P-256 public keys (RFC 5480) in DER or in PEM text (RFC 7468), and why a file holds none.

use super::encoding::decode_base64;
use std::fmt;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";

/// DER has one encoding of a value, so every such key is these bytes and then x and y.
#[rustfmt::skip]
pub const KEY_PREFIX: &[u8] = &[
    0x30, 0x59, 0x30, 0x13,                                     // SEQUENCE { SEQUENCE {
    0x06, 0x07, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x02, 0x01,       // id-ecPublicKey,
    0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07, // secp256r1 },
    0x03, 0x42, 0x00, 0x04,                                     // BIT STRING, uncompressed
];

/// Bytes by which other keys are recognised. They only choose the wording of the refusal.
const OTHER_KEYS: [(&[u8], &str); 5] = [
    (b"\x06\x05\x2b\x81\x04\x00\x22", "a P-384 key"),
    (b"\x06\x05\x2b\x81\x04\x00\x23", "a P-521 key"),
    (b"\x06\x03\x2b\x65\x70", "an Ed25519 key"),
    (b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01", "an RSA key"),
    (b"\x3d\x03\x01\x07\x03\x22\x00", "a key with a compressed point"),
];

/// Why a text gave no public keys. It quotes nothing from the text, which may be a secret.
#[derive(Debug, PartialEq, Eq)]
pub struct KeyError {
    /// Counted from 1.
    line: usize,
    flaw: KeyFlaw,
}

/// What is wrong with one key.
#[derive(Debug, PartialEq, Eq)]
pub enum KeyFlaw {
    NoKey,
    NoBegin,
    NoEnd,
    PrivateKey,
    Certificate,
    OtherBlock,
    NotBase64,
    NotImplemented(&'static str),
    OffCurve,
}

/// Every key in `text`. `on_curve` makes one from the 64 bytes of x and y.
///
/// Text between blocks is comment, and white space inside a block is ignored.
pub fn public_keys<K>(
    text: &str,
    on_curve: impl Fn(&[u8; 64]) -> Option<K>,
) -> Result<Vec<K>, KeyError> {
    let error = |offset: usize, flaw| KeyError { line: text[..offset].split('\n').count(), flaw };
    let (mut keys, mut offset) = (Vec::new(), 0);
    loop {
        let rest = &text[offset..];
        let (begin, end) = match (rest.find(BEGIN), rest.find(END)) {
            (None, None) if keys.is_empty() => return Err(error(0, KeyFlaw::NoKey)),
            (None, None) => return Ok(keys),
            (Some(begin), Some(end)) if begin < end => (offset + begin, offset + end),
            (_, Some(end)) => return Err(error(offset + end, KeyFlaw::NoBegin)),
            (Some(begin), None) => return Err(error(offset + begin, KeyFlaw::NoEnd)),
        };
        let key = der_in(&text[begin + BEGIN.len()..end]).and_then(|der| der_key(&der, &on_curve));
        keys.push(key.map_err(|flaw| error(begin, flaw))?);
        let after = text[end..].strip_prefix("-----END PUBLIC KEY-----");
        offset = text.len() - after.ok_or_else(|| error(begin, KeyFlaw::NoEnd))?.len();
    }
}

/// The content of one block, given from its label to the start of its last line.
fn der_in(block: &str) -> Result<Vec<u8>, KeyFlaw> {
    let body = match block.split_once("-----") {
        Some(("PUBLIC KEY", body)) if body.contains(BEGIN) => return Err(KeyFlaw::NoEnd),
        Some(("PUBLIC KEY", body)) => body,
        Some(("RSA PUBLIC KEY", _)) => return Err(KeyFlaw::NotImplemented("an RSA key")),
        Some(("CERTIFICATE", _)) => return Err(KeyFlaw::Certificate),
        Some((label, _)) if label.ends_with("PRIVATE KEY") => return Err(KeyFlaw::PrivateKey),
        _ => return Err(KeyFlaw::OtherBlock),
    };
    unwrap_base64(body).ok_or(KeyFlaw::NotBase64)
}

/// Line ends may be escaped, as in an environment variable. No base64 digit is a backslash.
fn unwrap_base64(text: &str) -> Option<Vec<u8>> {
    let text = text.replace("\\r", "").replace("\\n", "");
    decode_base64(&String::from_iter(text.split_whitespace()))
}

/// The DER of which all of `text` is the base64, with or without quotes around it.
pub fn bare_der(text: &str) -> Option<Vec<u8>> {
    unwrap_base64(text.trim().trim_matches('"')).filter(|bytes| is_der(bytes))
}

/// Whether `bytes` start as a DER key or certificate does, and no text does.
pub fn is_der(bytes: &[u8]) -> bool {
    matches!(bytes, [0x30, 0x81 | 0x82, ..] | [0x30, _, 0x02, 0x01, ..] | [0x30, _, 0x30, _, 6, ..])
}

/// The key whose DER form is `der`. `on_curve` makes it from the 64 bytes of x and y.
pub fn der_key<K>(der: &[u8], on_curve: impl Fn(&[u8; 64]) -> Option<K>) -> Result<K, KeyFlaw> {
    if let Some(point) = der.strip_prefix(KEY_PREFIX).and_then(|point| point.try_into().ok()) {
        return on_curve(point).ok_or(KeyFlaw::OffCurve);
    }
    Err(match der {
        // A private key starts with its version, and a certificate with a long sequence.
        [0x30, _, 0x02, 0x01, ..] | [0x30, 0x81, _, 0x02, 0x01, ..] => KeyFlaw::PrivateKey,
        [0x30, 0x82, _, _, 0x30, 0x81 | 0x82, ..] => KeyFlaw::Certificate,
        _ => {
            let holds = |mark: &[u8]| der.windows(mark.len()).any(|window| window == mark);
            let known = OTHER_KEYS.iter().find(|(mark, _)| holds(mark));
            KeyFlaw::NotImplemented(
                known.map_or("a damaged key or one of another type", |key| key.1),
            )
        }
    })
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.flaw)
    }
}

impl fmt::Display for KeyFlaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            KeyFlaw::NoKey => "no key: expected a block that starts -----BEGIN PUBLIC KEY-----",
            KeyFlaw::NoBegin => "this END line has no BEGIN line before it",
            KeyFlaw::NoEnd => "the block that starts here has no matching END line",
            KeyFlaw::PrivateKey => {
                "this is a private key; give its public half (openssl pkey -in FILE -pubout)"
            }
            KeyFlaw::Certificate => {
                "this is a certificate; give the key in it (openssl x509 -in FILE -pubkey -noout)"
            }
            KeyFlaw::OtherBlock => "this block is not a PUBLIC KEY",
            KeyFlaw::NotBase64 => "the key is not valid base64",
            KeyFlaw::NotImplemented(what) => {
                return write!(f, "this is {what}; only uncompressed P-256 keys are implemented");
            }
            KeyFlaw::OffCurve => "the key's point is not on the P-256 curve",
        })
    }
}

impl std::error::Error for KeyError {}
