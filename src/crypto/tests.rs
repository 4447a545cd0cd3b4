use super::encoding::decode_base64;
use super::modular::{Modulus, from_be_bytes};
use super::testing::{OpenSsl, base64, base64url, be_bytes, hex, rsa_modulus, rsa_root};
use super::*;
use crate::rng::Rng;

#[test]
fn a_digest_is_read_from_lower_case_hex_alone() {
    let good = sha256(b"").to_string();
    for position in 0..64 {
        for digit in (0..128).map(char::from) {
            let text = format!("{}{digit}{}", &good[..position], &good[position + 1..]);
            let expected = "0123456789abcdef".contains(digit).then(|| text.clone());
            assert_eq!(Digest::from_hex(&text).map(|digest| digest.to_string()), expected);
        }
    }
    for text in ["", &good[1..], &format!("{good}0"), &"\u{7ff}".repeat(32)] {
        assert_eq!(Digest::from_hex(text), None);
    }
}

#[test]
fn encodings_read_back() {
    assert_eq!(decode_base64("Zm9vYg==").unwrap(), b"foob");
    assert_eq!(decode_base64url("-_8").unwrap(), [0xfb, 0xff]);
    for bytes in (0..100).map(|length| Rng(length as u64).bytes(length)) {
        assert_eq!(decode_hex(&hex(&bytes)).unwrap(), bytes);
        assert_eq!(decode_hex(&hex(&bytes).to_uppercase()).unwrap(), bytes);
        assert_eq!(decode_base64(&base64(&bytes)).unwrap(), bytes);
        assert_eq!(decode_base64url(&base64url(&bytes)).unwrap(), bytes);
    }
}

#[test]
fn a_value_has_one_spelling() {
    for text in ["0", "0g", "+1", " 00", "0x00", "é"] {
        assert_eq!(decode_hex(text), None, "{text}");
    }
    for text in ["Zg", "Zg=", "Zg===", "Zh==", "A===", "====", "Zg==Zg==", "-_8=", "Zm9 "] {
        assert_eq!(decode_base64(text), None, "{text}");
    }
    for text in ["Zg==", "Zh", "A", "Zm9vA", "+/8", "Zm9v\n"] {
        assert_eq!(decode_base64url(text), None, "{text}");
    }
}

/// Mostly limbs at which a carry starts or runs on.
fn awkward_number(rng: &mut Rng) -> u128 {
    let mut limb = || {
        let any = rng.next();
        u128::from(*rng.pick(&[0, 1, 1 << 63, u64::MAX - 1, u64::MAX, any]))
    };
    limb() << 64 | limb()
}

#[test]
fn modular_arithmetic_agrees_with_native_integers() {
    let mut rng = Rng(3);
    let limbs = |number: u128| from_be_bytes::<2>(&number.to_be_bytes()).unwrap();
    for _ in 0..5000 {
        let m = awkward_number(&mut rng).max(3) | 1;
        let add = |a: u128, b: u128| if a >= m - b { a - (m - b) } else { a + b };
        let mul = |a: u128, b: u128| {
            (0..128).rev().fold(0, |sum, bit| add(add(sum, sum), a * (b >> bit & 1)))
        };
        let (any, b) = (awkward_number(&mut rng), awkward_number(&mut rng) % m);
        let (a, modulus) = (any % m, Modulus::new(limbs(m)));
        let (x, y) = (modulus.reduce(limbs(any)), modulus.residue(limbs(b)).unwrap());

        assert_eq!(modulus.residue(limbs(any)).is_some(), any < m);
        for (found, expected) in [
            (x, a),
            (modulus.add(x, y), add(a, b)),
            (modulus.sub(x, y), add(a, (m - b) % m)),
            (modulus.mul(x, y), mul(a, b)),
            (modulus.pow(x, &[18]), (0..18).fold(1, |power, _| mul(power, a))),
        ] {
            assert_eq!(modulus.number(found), limbs(expected), "{any}, {b} modulo {m}");
            assert_eq!(Some(found), modulus.residue(limbs(expected)), "not fully reduced");
        }
    }
}

#[test]
fn unfit_rsa_keys_are_refused() {
    let fault = |modulus: &[u8], exponent: &[u8]| rsa::RsaKey::new(modulus, exponent).err();
    let ones = |top: &[u8], more| [top, &vec![0xff; more]].concat();
    assert_eq!(fault(&ones(&[0, 0, 0x80], 255), &[0, 3]), None);
    assert_eq!(fault(&ones(&[], 2048), &ones(&[0], 8)), None);
    for (modulus, exponent, expected) in [
        (vec![], vec![3], "fewer than 2048"),
        (ones(&[0, 0x7f], 255), vec![3], "fewer than 2048"),
        (ones(&[1], 2048), vec![3], "more than 16384"),
        (vec![0xfe; 256], vec![3], "even"),
        (ones(&[], 256), ones(&[1], 8), "more than 64"),
        (ones(&[], 256), vec![], "at least 3"),
        (ones(&[], 256), vec![1], "at least 3"),
        (ones(&[], 256), vec![1, 0, 0], "odd"),
    ] {
        assert!(fault(&modulus, &exponent).unwrap().contains(expected), "{expected}");
    }
}

#[test]
fn an_rsa_signature_has_one_length_one_value_and_one_block() {
    let prime = rsa_modulus();
    let (key, digest) = (rsa::RsaKey::new(&prime, &[5]).unwrap(), sha256(b"token"));
    let verifies = |signature| key.verifies(&digest, &be_bytes::<35>(signature)[4..]);

    let block = rsa::encode(&digest, prime.len());
    let signature = rsa_root(&block);
    assert!(verifies(signature));
    assert!(!key.verifies(&sha256(b"other"), &be_bytes(signature)[4..]));
    assert!(!key.verifies(&digest, &be_bytes(signature)[3..]));
    assert!(!verifies(modular::add(signature, &from_be_bytes(&prime).unwrap()).0));
    for position in [0, 1, 2, 100, 224, 225, 240, 275] {
        let mut damaged = block.clone();
        damaged[position] ^= 1;
        assert!(!verifies(rsa_root(&damaged)), "byte {position}");
    }
}

#[test]
#[ignore = "needs the openssl command"]
fn rsa_agrees_with_openssl() {
    let (openssl, mut rng) = (OpenSsl::new("rsa"), Rng(4));
    for (bits, exponent) in [(2048, 65537), (2050, 3), (3072, u64::MAX), (4096, 17), (4104, 65537)]
    {
        let options = format!("rsa_keygen_bits:{bits} -pkeyopt rsa_keygen_pubexp:{exponent}");
        openssl.text(&format!("genpkey -algorithm RSA -out key -pkeyopt {options}"));
        let modulus = openssl.text("rsa -in key -noout -modulus").replace("Modulus=", "");
        let modulus = decode_hex(&format!("{:0>1100}", modulus.trim())).unwrap();
        let key = rsa::RsaKey::new(&modulus, &exponent.to_be_bytes()).unwrap();
        for _ in 0..10 {
            let message = rng.bytes(40);
            openssl.write("message", &message);
            let mut signature = openssl.run("dgst -sha256 -sign key message").unwrap();
            assert!(key.verifies(&sha256(&message), &signature), "{bits} bits");
            let position = rng.below(signature.len());
            signature[position] ^= 1 << rng.below(8);
            assert!(!key.verifies(&sha256(&message), &signature), "{bits} bits");
        }
    }
}
