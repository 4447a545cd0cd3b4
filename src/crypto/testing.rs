//! Encoders, an RSA signer and outside oracles that only tests need.

use super::modular::{Limbs, Modulus, from_be_bytes};
use super::{rsa, sha256};
use std::path::PathBuf;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let group = (0..3).fold(0, |group, i| group << 8 | *chunk.get(i).unwrap_or(&0) as usize);
        let digit =
            |i: usize| if i > chunk.len() { b'=' } else { DIGITS[group >> (18 - 6 * i) & 63] };
        text.extend((0..4).map(digit).map(char::from));
    }
    text
}

pub fn base64url(bytes: &[u8]) -> String {
    base64(bytes).replace('+', "-").replace('/', "_").replace('=', "")
}

pub fn be_bytes<const N: usize>(number: Limbs<N>) -> Vec<u8> {
    number.iter().rev().flat_map(|limb| limb.to_be_bytes()).collect()
}

pub fn pem(label: &str, der: &[u8]) -> String {
    let lines: Vec<_> = der.chunks(48).map(base64).collect();
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", lines.join("\n"))
}

/// 2^2203 - 1, to go with the exponent 5. It is a prime p, so anyone can sign for it.
pub fn rsa_modulus() -> Vec<u8> {
    [&[0x07][..], &[0xff; 275]].concat()
}

/// The fifth root of `block` modulo [`rsa_modulus`]: for this d, 5 d = 1 modulo p - 1.
pub fn rsa_root(block: &[u8]) -> Limbs<35> {
    let d = from_be_bytes::<35>(&[&[0x06][..], &[0x66; 274], &[0x65]].concat()).unwrap();
    let modulus = Modulus::new(from_be_bytes(&rsa_modulus()).unwrap());
    modulus.number(modulus.pow(modulus.reduce(from_be_bytes(block).unwrap()), &d))
}

pub fn rsa_sign(message: &[u8]) -> Vec<u8> {
    be_bytes(rsa_root(&rsa::encode(&sha256(message), 276))).split_off(4)
}

/// A file of NIST's, from the folder that `SEALCHECK_SHARED` names.
pub fn nist_file(name: &str) -> String {
    let shared = std::env::var("SEALCHECK_SHARED").expect("SEALCHECK_SHARED is not set");
    std::fs::read_to_string(format!("{shared}/public/nist/{name}")).unwrap()
}

/// The `openssl` command, run in a scratch folder of its own.
pub struct OpenSsl(PathBuf);

impl OpenSsl {
    pub fn new(name: &str) -> Self {
        let folder = std::env::temp_dir().join(format!("sealcheck-{name}-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.join(name), bytes).unwrap();
    }

    /// Its standard output, if it succeeds.
    pub fn run(&self, arguments: &str) -> Option<Vec<u8>> {
        let mut command = std::process::Command::new("openssl");
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        output.status.success().then_some(output.stdout)
    }

    pub fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments).expect(arguments)).unwrap()
    }
}

impl Drop for OpenSsl {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
