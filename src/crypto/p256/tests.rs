use super::curve::{Affine, Jacobian, N, sum, sum_each, to_affine};
use super::ecdsa::ORDER;
use super::field::{Element, FIELD, P, U256};
use super::multiply::{Base, USES_BEFORE_TABLE, bit_by_bit, combine_each};
use super::testing::{SigningKey, der, scalar, times_generator};
use super::*;
use crate::crypto::modular::Residue;
use crate::crypto::testing::{OpenSsl, be_bytes, hex, nist_file, pem};
use crate::crypto::{Digest, decode_hex, pem::KEY_PREFIX, sha256};
use crate::rng::Rng;

fn key_at(x: &str, y: &str) -> Option<PublicKey> {
    PublicKey::from_coordinates(&decode_hex(&format!("{x:0>64}{y:0>64}"))?.try_into().ok()?)
}

/// The verdict, which must be the same before and after the key earns its table, and in a crowd.
fn verdict(key: &PublicKey, digest: &Digest, signature: &Signature) -> bool {
    let first = key.verifies(digest, signature);
    (0..USES_BEFORE_TABLE).for_each(|_| assert_eq!(key.verifies(digest, signature), first));
    let keys = std::slice::from_ref(key);
    let item = SignedDigest { digest: *digest, signature: *signature, keys, likely_key: 0 };
    assert_eq!(find_signers(&[item; 64]), [first.then_some(0); 64]);
    first
}

fn affine(point: Jacobian) -> Option<Affine> {
    (!point.is_infinity()).then(|| to_affine(&[point])[0])
}

/// Mostly limbs at which a carry starts or runs on.
fn awkward_number(rng: &mut Rng) -> U256 {
    [0, 1, 2, 3].map(|place| {
        let any = rng.next();
        *rng.pick(&[0, 1, 1 << 32, 1 << 63, u64::MAX, P[place], P[place].wrapping_sub(1), any])
    })
}

#[test]
fn the_fast_product_equals_its_twin() {
    let mut rng = Rng(6);
    // The limbs are the residue itself, since it is they that the carries depend on.
    let mut residue = || loop {
        let limbs = awkward_number(&mut rng);
        if FIELD.residue(limbs).is_some() {
            return Residue(limbs);
        }
    };
    for _ in 0..300_000 {
        let (a, b) = (residue(), residue());
        assert_eq!((Element(a) * Element(b)).0, FIELD.mul(a, b), "{a:x?} {b:x?}");
    }
}

#[test]
fn sums_in_pairs_equal_their_twin() {
    let mut rng = Rng(7);
    let point = |k| affine(bit_by_bit(&[k, 0, 0, 0], &[0; 4], &Affine::generator())).unwrap();
    // Small multiples soon meet equal and opposite ones, at any depth. Large ones never do.
    for most in [3, 300, 3000, u64::MAX] {
        let pool: Vec<_> = (0..100).map(|_| point(1 + rng.next() % most)).collect();
        let pool = [pool.clone(), pool.iter().map(|point| point.negated()).collect()].concat();
        for _ in 0..20 {
            let mut list = |length| -> Vec<_> {
                let start = rng.below(pool.len());
                pool.iter().cycle().skip(start).take(length).copied().collect()
            };
            let lists: Vec<_> = (0..40).map(&mut list).collect();
            let expected: Vec<_> = lists.iter().map(|list| affine(sum(list))).collect();
            assert_eq!(Vec::from_iter(sum_each(lists).into_iter().map(affine)), expected);
        }
    }
}

#[test]
fn tables_equal_their_twin_for_every_digit() {
    let mut rng = Rng(8);
    let q = affine(bit_by_bit(&[7; 4], &[0; 4], &Affine::generator())).unwrap();
    let base = Base::new(q);
    let each_digit = (0..1024).map(|digit| [digit, digit << 56, digit >> 8, digit << 54]);
    let scalars = each_digit.chain([[u64::MAX; 4]]);
    let terms: Vec<_> = scalars.map(|u| (u, awkward_number(&mut rng), &base)).collect();
    for terms in terms.chunks(100) {
        for ((u, v, _), point) in terms.iter().zip(combine_each(terms)) {
            assert_eq!(affine(point), affine(bit_by_bit(u, v, &q)), "{u:x?} {v:x?}");
        }
    }
}

#[test]
fn each_signature_of_many_gets_its_own_signer_or_none() {
    let mut rng = Rng(9);
    let signers = [0, 1, 2, 3].map(SigningKey::from_seed);
    let keys = signers.each_ref().map(SigningKey::public_key);
    let (mut items, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..300 {
        let (signer, given, is_altered) = (rng.below(4), rng.below(5), rng.below(5) == 0);
        let mut digest = sha256(&rng.bytes(8));
        let signature = Signature::from_raw(&signers[signer].sign_raw(&digest)).unwrap();
        digest.0[rng.below(32)] ^= u8::from(is_altered);
        let likely_key = *rng.pick(&[0, 1, 2, 3, usize::MAX]);
        items.push(SignedDigest { digest, signature, keys: &keys[..given], likely_key });
        expected.push((signer < given && !is_altered).then_some(signer));
    }
    assert_eq!(find_signers(&items), expected);
    assert_eq!(find_signers(&[]), []);
}

/// RFC 6979, A.2.5, the message "sample". Its s is in the upper half of the range.
#[test]
fn a_published_signature_verifies() {
    let x = "60FED4BA255A9D31C961EB74C6356D68C049B8923B61FA6CE669622E60F29FB6";
    let y = "7903FE1008B8BC99A41AE9E95628BC64F2F1B20C2D7E9F5177A3C294D4462299";
    let r = "EFD48B2AACB6A8FD1140DD9CD45E81D69D2C877B56AAF991C34D0EA84EAF3716";
    let s = "F7CB1C942D657C41D436C7A1B6E29F65F3E900DBB9AFF4064DC4AB2F843ACDA8";
    let signature = Signature::from_raw(&decode_hex(&[r, s].concat()).unwrap()).unwrap();
    assert!(verdict(&key_at(x, y).unwrap(), &sha256(b"sample"), &signature));
    assert!(!verdict(&key_at(x, y).unwrap(), &sha256(b"test"), &signature));
}

#[test]
fn no_damaged_signature_verifies() {
    let (signer, digest) = (SigningKey::from_seed(1), sha256(b"batch"));
    let verifies = |key: &PublicKey, der: &[u8]| {
        Signature::from_der(der).is_some_and(|signature| key.verifies(&digest, &signature))
    };
    let (key, good) = (signer.public_key(), decode_hex(&signer.sign_hex(&digest)).unwrap());
    for bit in 0..8 * good.len() {
        let mut damaged = good.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(!verifies(&key, &damaged), "bit {bit}");
        assert!(!verifies(&key, &good[..bit / 8]));
    }
    assert!(verifies(&key, &good));
    assert!(!verifies(&SigningKey::from_seed(2).public_key(), &good));
}

/// With Q = G or -G and small or equal scalars, sums meet equal points, opposite ones and infinity.
#[test]
fn both_ways_to_multiply_agree_with_scalar_arithmetic() {
    let (one, any) = (ORDER.one(), scalar(&sha256(b"any")));
    let minus = |x| ORDER.sub(Residue::ZERO, x);
    let scalars = [Residue::ZERO, one, ORDER.reduce([256, 0, 0, 0]), minus(one), any, minus(any)];
    for secret in [one, minus(one), any] {
        let q = affine(bit_by_bit(&ORDER.number(secret), &[0; 4], &Affine::generator())).unwrap();
        let base = Base::new(q);
        (0..USES_BEFORE_TABLE)
            .for_each(|_| assert!(combine_each(&[(N, N, &base)])[0].is_infinity()));
        for (u, v) in scalars.iter().flat_map(|&u| scalars.map(|v| (u, v))) {
            let total = ORDER.add(u, ORDER.mul(v, secret));
            let expected = (!total.is_zero()).then(|| times_generator(total));
            let (u, v) = (ORDER.number(u), ORDER.number(v));
            for point in [bit_by_bit(&u, &v, &q), combine_each(&[(u, v, &base)])[0]] {
                assert_eq!(affine(point).map(|point| point.coordinates()), expected);
            }
        }
    }
}

#[test]
fn a_sum_at_infinity_is_no_signature() {
    // With Q = G and e = -r, the sum is (e + r) / s times G.
    let digest = Digest(be_bytes([N[0] - 1, N[1], N[2], N[3]]).try_into().unwrap());
    let signature = Signature { r: ORDER.one(), s: ORDER.one() };
    assert!(!verdict(&SigningKey(ORDER.one()).public_key(), &digest, &signature));
}

/// With e = 0 and s = r the sum is the key itself, so its x can be chosen.
#[test]
fn x_is_compared_modulo_the_order_and_nothing_else() {
    let accepts = |x, y, r: U256| {
        let signature = Signature::from_raw(&be_bytes(r).repeat(2)).unwrap();
        verdict(&key_at(x, y).unwrap(), &Digest([0; 32]), &signature)
    };
    let n_plus_3 = "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632554";
    assert!(accepts(
        n_plus_3,
        "484f0c0fda434ef0a808458914f328715d7a545e198ac7eee31dffe861b5d23f",
        [3, 0, 0, 0]
    ));

    let y = "459243b9aa581806fe913bce99817ade11ca503c64d9a3c533415c083248fbcc";
    assert!(accepts("5", y, [5, 0, 0, 0]));
    // For these r, r + n is 5 modulo p, and 5 modulo 2^256.
    assert!(!accepts("5", y, [0xc46353d039cdab3, 0x4319055358e8617b, 0x0, 0x0]));
    assert!(!accepts("5", y, [0xc46353d039cdab4, 0x4319055258e8617b, 0x0, 0xffffffff]));
    // The same point with p added to its x.
    assert!(
        key_at("ffffffff00000001000000000000000000000001000000000000000000000004", y).is_none()
    );
}

#[test]
fn only_minimal_der_with_numbers_in_range_is_read() {
    let read = |text: &str| Signature::from_der(&decode_hex(&text.replace(' ', "")).unwrap());
    assert!(read("3006 020101 020101").is_some() && read("3007 02020080 020101").is_some());
    for bad in [
        "3006 020100 020101",
        "3006 020101 020100",
        "3006 020181 020101",
        "3007 02020001 020101",
        "3005 0200 020101",
        "308106 020101 020101",
        "3007 02810101 020101",
        "3080 020101 020101 0000",
        "3006 020101 020101 00",
        "3007 020101 020101 00",
        "3009 020101 020101 020101",
        &format!("3026 022100{} 020101", hex(&be_bytes(N))),
        &format!("3026 020101 022100{}", hex(&be_bytes(N))),
        &format!("3026 022101{:064} 020101", 1),
    ] {
        assert_eq!(read(bad), None, "{bad}");
    }
    for bad in [&[0; 64][..], &[0xff; 64], &[1; 63], &[1; 65], &[1; 96]] {
        assert_eq!(Signature::from_raw(bad), None);
    }
}

#[test]
fn key_files_are_read_as_people_save_them() {
    let (first, second) = (SigningKey::from_seed(1).pem(), SigningKey::from_seed(2));
    let clean = format!("{first}{}", second.pem());
    let signature = Signature::from_der(&second.sign_der(&sha256(b""))).unwrap();
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', " \n\n  "),
        clean.replace('\n', ""),
        format!("\u{feff}{clean}"),
        format!("# until March\n{first}# from März\n{}", second.pem()),
    ] {
        let keys = PublicKey::all_from_pem(&text).unwrap();
        let verdicts =
            Vec::from_iter(keys.iter().map(|key| key.verifies(&sha256(b""), &signature)));
        assert_eq!(verdicts, [false, true]);
    }
}

fn refusal(text: &str) -> String {
    PublicKey::all_from_pem(text).err().expect(text).to_string()
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    assert!(refusal("").starts_with("line 1: no key"));
    let good = SigningKey::from_seed(1).pem();
    let unended = good.replace("-----END PUBLIC KEY-----", "");
    for (block, expected) in [
        (pem("EC PRIVATE KEY", b"secret"), "line 5: this is a private key"),
        (pem("CERTIFICATE", b"x"), "line 5: this is a certificate"),
        (pem("RSA PUBLIC KEY", b"x"), "line 5: this is an RSA key"),
        (pem("X509 CRL", b"x"), "line 5: this block is not a PUBLIC KEY"),
        (pem("PUBLIC KEY", &[KEY_PREFIX, &[0; 64]].concat()), "line 5: the key's point is not on"),
        (pem("PUBLIC KEY", &[KEY_PREFIX, &[0; 65]].concat()), "line 5: this is a damaged key"),
        (good.replace("MFkw", "MF*w"), "line 5: the key is not valid base64"),
        (good.replace("END PUBLIC", "END PRIVATE"), "line 5: the block that starts here"),
        (format!("{unended}{good}"), "line 5: the block that starts here"),
        (unended, "line 5: the block that starts here"),
        (good.replace("-----BEGIN", "—BEGIN") + &good, "line 8: this END line has no BEGIN"),
        (good.replace("-----BEGIN", "—BEGIN"), "line 8: this END line has no BEGIN"),
    ] {
        let message = refusal(&format!("{good}{block}"));
        assert!(message.starts_with(expected), "{message}");
    }
    assert!(refusal("-----BEGIN -----END ").contains("not a PUBLIC KEY"));
}

#[test]
#[ignore = "needs NIST's files in SEALCHECK_SHARED"]
fn passes_the_nist_file() {
    let text = nist_file("p256-sha256-sigver.jsonl");
    assert!(text.contains("true") && text.contains("false"));
    for line in text.lines() {
        let field = |name| line.split('"').skip_while(|&word| word != name).nth(2).unwrap();
        let raw = decode_hex(&[field("r"), field("s")].concat()).unwrap();
        let digest = Digest::from_hex(field("digest")).unwrap();
        let valid = key_at(field("x"), field("y"))
            .zip(Signature::from_raw(&raw))
            .is_some_and(|(key, signature)| verdict(&key, &digest, &signature));
        assert_eq!(valid, line.contains("true"), "{line}");
        assert_eq!(Signature::from_der(&der(&raw)), Signature::from_raw(&raw));
    }
}

#[test]
#[ignore = "needs the openssl command"]
fn agrees_with_openssl_on_fresh_signatures() {
    let (openssl, mut rng) = (OpenSsl::new("p256"), Rng(5));
    for _ in 0..3 {
        openssl.text("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key");
        let public = openssl.text("pkey -in key -pubout");
        let key = PublicKey::all_from_pem(&public).unwrap().remove(0);
        for _ in 0..USES_BEFORE_TABLE {
            let message = rng.bytes(40);
            openssl.write("message", &message);
            let good = openssl.run("dgst -sha256 -sign key message").unwrap();
            let mut damaged = good.clone();
            damaged[rng.below(good.len())] ^= 1 << rng.below(8);
            for der in [good, damaged] {
                openssl.write("signature", &der);
                let theirs = openssl.run("dgst -sha256 -prverify key -signature signature message");
                let ours = Signature::from_der(&der).filter(|s| key.verifies(&sha256(&message), s));
                assert_eq!(ours.is_some(), theirs.is_some(), "{public}{}", hex(&der));
            }
        }
    }
}

#[test]
#[ignore = "needs the openssl command"]
fn other_kinds_of_key_are_named() {
    let openssl = OpenSsl::new("kinds");
    for (algorithm, form, expected) in [
        ("EC -pkeyopt ec_paramgen_curve:P-384", "", "a P-384 key"),
        ("EC -pkeyopt ec_paramgen_curve:P-521", "", "a P-521 key"),
        ("EC -pkeyopt ec_paramgen_curve:secp256k1", "", "another type"),
        ("EC -pkeyopt ec_paramgen_curve:P-256", " -ec_conv_form compressed", "compressed point"),
        ("ED25519", "", "an Ed25519 key"),
        ("RSA", "", "an RSA key"),
    ] {
        openssl.text(&format!("genpkey -algorithm {algorithm} -out key"));
        assert!(refusal(&openssl.text("pkey -in key")).contains("a private key"));
        let message = refusal(&openssl.text(&format!("pkey -in key -pubout{form}")));
        assert!(message.contains(expected), "{message}");
    }
}
