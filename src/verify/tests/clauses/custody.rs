//! SPEC.md, "The folder" and "Each batch".

use std::fs;

use super::payload::other;
use super::{PASS, hashed, of_archive, outcome};
use crate::crypto::p256::testing::SigningKey;
use crate::json::Json;
use crate::verify::tests::archives::check_folder;
use crate::verify::tests::gateway::{Batch, digest, field};
use crate::verify::tests::{Scratch, check, options};
use crate::{Input, Mode, Options, verify};

const DATA: &str = "evidence-stream/2026/main/000000000000-000000000002.ndjson";
const SIGNED: &str = "evidence-stream/2026/main/000000000000-000000000002.attestation.json";
const GZIP: &[u8] = &[0x1f, 0x8b, 8, 0];

fn records() -> Vec<String> {
    hashed(&[other(), other(), other()])
}

fn batch() -> Batch {
    Batch::of(&records())
}

/// The archive of that one batch, with each of these files written over it or, if `None`, removed.
fn with_files(files: &[(&str, Option<&[u8]>)]) -> String {
    let scratch = Scratch::new();
    batch().store(&scratch, "archive");
    for (name, content) in files {
        match content {
            Some(content) => _ = scratch.write(&format!("archive/{name}"), content),
            None => fs::remove_file(scratch.0.join("archive").join(name)).unwrap(),
        }
    }
    outcome(&check_folder(&scratch, "archive", options(Mode::Stream)))
}

fn with_file(name: &str, content: impl AsRef<[u8]>) -> String {
    with_files(&[(name, Some(content.as_ref()))])
}

/// The attestation is changed, and then signed.
#[track_caller]
fn attesting(old: &str, new: &str) -> String {
    of_archive(&[batch().attesting(old, new)])
}

/// The attestation is signed, and then changed.
#[track_caller]
fn after_signing(old: &str, new: &str) -> String {
    assert!(batch().signed().contains(old));
    with_file(SIGNED, batch().signed().replace(old, new))
}

/// The batch file is changed, and its new digest is signed.
#[track_caller]
fn holding(old: &str, new: &str) -> String {
    let data = batch().data.replacen(old, new, 1);
    assert_ne!(data, batch().data);
    of_archive(&[
        Batch { data: data.clone(), ..batch() }.attesting(&digest(&batch().data), &digest(&data))
    ])
}

fn with_keys(keys: String) -> String {
    let scratch = Scratch::new();
    batch().store(&scratch, "archive");
    let options = Options { custody_key_bytes: Some(keys.into()), ..options(Mode::Stream) };
    outcome(&verify([Input::path(scratch.0.join("archive"))], &options).unwrap())
}

fn pem(seed: u64) -> String {
    SigningKey::from_seed(seed).pem()
}

#[test]
fn custody_signature_1_attestation_missing() {
    assert_eq!(with_files(&[]), PASS);
    assert_eq!(with_files(&[(SIGNED, None)]), "-1 custody_signature.1 firm");
}

#[test]
fn custody_signature_2_attestation_unreadable() {
    assert_eq!(with_file(SIGNED, format!("\u{feff}{}\r\n", batch().signed())), PASS);
    assert_eq!(with_file(SIGNED, "Access denied"), "-1 custody_signature.2 firm");
    assert_eq!(attesting(r#""detected":false"#, ""), "-1 custody_signature.2 firm");
    assert_eq!(attesting(r#"count":3"#, r#"count":"3""#), "-1 custody_signature.2 firm");
    let keyed = |length| attesting(r#":"evidence""#, &format!(r#":"{}""#, "k".repeat(length)));
    assert_eq!([keyed(1024), keyed(1025)], [PASS, "-1 custody_signature.2 firm"]);
}

#[test]
fn custody_signature_3_batch_unsigned() {
    let (name, signed) = (SIGNED.replace(".json", ".unsigned.json"), batch().signed());
    let unsigned = (&*name, Some(signed.as_bytes()));
    assert_eq!(with_files(&[unsigned]), PASS);
    assert_eq!(with_files(&[unsigned, (SIGNED, None)]), "-1 custody_signature.3 firm");
}

#[test]
fn custody_signature_4_attestation_misfit() {
    let first_schema = batch().attesting("batch/2", "batch/1").attesting("deployment_posture", "x");
    assert_eq!(of_archive(&[first_schema]), PASS);
    for (old, new) in [
        ("batch/2", "batch/1"),
        ("batch/2", "batch/3"),
        ("deployment_posture", "x"),
        ("production", "development"),
        (r#""SIGNED"#, r#""UNSIGNED"#),
        (r#""evidentiary":true"#, r#""evidentiary":1"#),
    ] {
        assert_eq!(attesting(old, new), "-1 custody_signature.4 firm");
    }
    assert_eq!(after_signing(r#""key_id":"k""#, r#""key_id":"""#), "-1 custody_signature.4 firm");
}

#[test]
fn custody_signature_5_development_signer() {
    assert_eq!(after_signing("AWS_KMS", "KMS_ASYMMETRIC"), PASS);
    for algorithm in ["SOFTWARE_ED25519", "HS256", "HMAC_SHA256"] {
        assert_eq!(after_signing("AWS_KMS", algorithm), "-1 custody_signature.5 firm");
    }
}

#[test]
fn custody_signature_6_signature_malformed() {
    assert_eq!(after_signing(r#""value":"30"#, r#""value": "30"#), PASS);
    for start in [r#""value":"zz"#, r#""value":"31"#] {
        assert_eq!(after_signing(r#""value":"30"#, start), "-1 custody_signature.6 firm");
    }
}

#[test]
fn custody_signature_7_key_unknown() {
    let named = |key_id: &'static str| with_keys(Json::object([(key_id, pem(1).into())]).compact());
    assert_eq!(named("k"), PASS);
    assert_eq!(named("another"), "-1 custody_signature.7 firm");
}

#[test]
fn custody_signature_8_signature_wrong() {
    assert_eq!(with_keys(pem(2) + &pem(1)), PASS);
    assert_eq!(with_keys(pem(2)), "-1 custody_signature.8 firm");
    assert_eq!(after_signing("production", "staging"), "-1 custody_signature.8 firm");
    let swapped = Json::object([("k", pem(2).into()), ("another", pem(1).into())]);
    assert_eq!(with_keys(swapped.compact()), "-1 custody_signature.8 firm");
}

#[test]
fn custody_signature_9_plain_file_unsigned() {
    let plain = |custody_key_bytes| {
        outcome(&check(&records(), &Options { custody_key_bytes, ..options(Mode::Stream) }))
    };
    assert_eq!(plain(None), PASS);
    assert_eq!(plain(Some(pem(1).into())), "-1 custody_signature.9 firm");
}

#[test]
fn custody_signature_10_attestation_cut_short() {
    let signed = batch().signed();
    assert_eq!(with_file(SIGNED, &signed), PASS);
    for length in [0, 1, signed.len() / 2, signed.len() - 1] {
        assert_eq!(with_file(SIGNED, &signed[..length]), "-1 custody_signature.10 firm");
    }
}

#[test]
fn custody_signature_11_attestation_repackaged() {
    assert_eq!(with_file(SIGNED, batch().signed()), PASS);
    let utf16 = Vec::from_iter(batch().signed().encode_utf16().flat_map(u16::to_le_bytes));
    for content in [GZIP, &utf16] {
        assert_eq!(with_file(SIGNED, content), "-1 custody_signature.11 firm");
    }
}

#[test]
fn custody_signature_12_signature_in_other_encoding() {
    assert_eq!(after_signing("AWS_KMS", "GCP_KMS"), PASS);
    assert_eq!(after_signing("AWS_KMS", "AZURE_KEYVAULT_HSM"), "-1 custody_signature.12 firm");
    let raw = format!(r#""value":"{}","was":""#, "01".repeat(64));
    assert_eq!(after_signing(r#""value":""#, &raw), "-1 custody_signature.12 firm");
}

#[test]
fn custody_digest_1_stray_file() {
    for name in ["evidence-stream/2026/Thumbs.db", "evidence-stream/.notes", "notes.txt"] {
        assert_eq!(with_file(name, ""), PASS);
    }
    assert_eq!(with_file("evidence-stream/2026/notes.txt", ""), "-1 custody_digest.1 undecided");
}

#[test]
fn custody_digest_2_batch_file_missing() {
    assert_eq!(with_files(&[]), PASS);
    assert_eq!(with_files(&[(DATA, None)]), "-1 custody_digest.2 firm");
}

#[test]
fn custody_digest_3_content_differs() {
    assert_eq!(holding("\n", " \n"), PASS);
    assert_eq!(with_file(DATA, batch().data + " "), "-1 custody_digest.3 firm");
    assert_eq!(with_file(DATA, batch().data.replace('\n', " \r\n")), "-1 custody_digest.3 firm");
}

#[test]
fn custody_digest_4_saved_as_text() {
    assert_eq!(holding("\n", "\r\n"), PASS);
    for data in [batch().data.replace('\n', "\r\n"), format!("\u{feff}{}", batch().data)] {
        assert_eq!(with_file(DATA, data), "-1 custody_digest.4 firm");
    }
}

#[test]
fn custody_digest_5_data_key_wrong() {
    assert_eq!(attesting("evidence-stream/", "any/prefix/"), PASS);
    for (old, new) in [("/main/", "/side/"), ("0002.ndjson", "0003.ndjson"), ("/00000", "/")] {
        assert_eq!(attesting(old, new), "-1 custody_digest.5 firm");
    }
}

#[test]
fn custody_digest_6_batch_moved() {
    let filed =
        |folder| of_archive(&[Batch { stem: batch().stem.replace("2026/", folder), ..batch() }]);
    assert_eq!(filed(""), PASS);
    assert_eq!(filed("2027/"), "-1 custody_digest.6 firm");
}

#[test]
fn custody_digest_7_counts_disagree() {
    assert_eq!(holding("\n", "\n\n"), PASS);
    assert_eq!(attesting(r#"count":3"#, r#"count":4"#), "-1 custody_digest.7 firm");
    assert_eq!(holding(&records()[2], ""), "-1 custody_digest.7 firm");
    assert_eq!(attesting(r#"last_sequence":2"#, r#"last_sequence":3"#), "-1 custody_digest.7 firm");
}

#[test]
fn custody_digest_8_record_not_attested() {
    // Only the ids at a batch's two ends are attested one by one.
    assert_eq!(holding(r#""4-1""#, r#""4-01""#), PASS);
    let head = field(&records()[2], "record_hash");
    for (old, new) in [("4-0", "3-0"), ("4-2", "4-3"), (&*head, &*digest("another"))] {
        assert_eq!(attesting(old, new), "-1 custody_digest.8 firm");
    }
    assert_eq!(holding(r#""sequence":"1""#, r#""sequence":1"#), "-1 custody_digest.8 firm");
    assert!(holding("main", "side").starts_with("-1 custody_digest.8 firm"));
}

#[test]
fn custody_digest_9_line_is_no_record() {
    assert_eq!(holding("\n", "\n \n"), PASS);
    for line in ["\n5\n", "\n{\n"] {
        assert_eq!(holding("\n", line), "-1 custody_digest.9 firm");
    }
}

#[test]
fn custody_digest_10_batch_misplaced() {
    assert_eq!(with_file("2026-07.ndjson", ""), PASS);
    for folder in ["evidence-stream (1)/", "evidence-stream/.old/"] {
        let name = DATA.replace("evidence-stream/", folder);
        assert_eq!(with_file(&name, batch().data), "-1 custody_digest.10 undecided");
    }
}

#[test]
fn custody_digest_11_batch_repackaged() {
    assert_eq!(with_file(DATA, batch().data), PASS);
    let utf16 = Vec::from_iter(batch().data.encode_utf16().flat_map(u16::to_be_bytes));
    for content in [GZIP, &utf16] {
        assert_eq!(with_file(DATA, content), "-1 custody_digest.11 firm");
    }
}
