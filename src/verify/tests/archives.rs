//! Archives as a whole: how batches are found, named and counted. `clauses` has the custody rules.

use super::gateway::{Batch, batches, chain, digest, stories, stream, successor};
use super::{Scratch, found, options};
use crate::crypto::p256::testing::SigningKey;
use crate::{Audit, Input, Mode, Options, Reason, Start, verify};

pub fn check_folder(scratch: &Scratch, folder: &str, options: Options) -> Audit {
    let custody_key = Some(scratch.write("key.pem", SigningKey::from_seed(1).pem()));
    verify([Input::path(scratch.0.join(folder))], &Options { custody_key, ..options }).unwrap()
}

pub fn check_batches(batches: &[Batch], options: Options) -> Audit {
    let scratch = Scratch::new();
    scratch.write("archive/.hidden", "");
    batches.iter().for_each(|batch| batch.store(&scratch, "archive"));
    check_folder(&scratch, "archive", options)
}

pub fn honest() -> Vec<Batch> {
    batches(&stream(&stories(1)[..8]), 2)
}

fn messages(audit: &Audit) -> String {
    audit
        .findings()
        .map(|finding| format!("{}: {}\n", finding.rule.name(), finding.message))
        .collect()
}

#[test]
fn a_signed_batch_of_no_records_is_no_batch() {
    let mut batches = honest();
    let mut empty = batches.pop().unwrap();
    for (old, new) in [
        ("last_sequence\":7", "last_sequence\":5"),
        ("count\":2", "count\":0"),
        ("0007.nd", "0005.nd"),
        (&*digest(&empty.data), &*digest("")),
    ] {
        empty.attestation = empty.attestation.replace(old, new);
    }
    batches.push(Batch { stem: empty.stem.replace("0007", "0005"), data: String::new(), ..empty });
    assert_eq!(found(&check_batches(&batches, options(Mode::Stream))), "-1 custody_digest");
}

#[test]
fn a_batch_belongs_to_its_folder_and_is_checked_whatever_its_name_promises() {
    let mut batches = batches(&stream(&stories(14)), 260);
    for (at, batch) in batches.iter_mut().enumerate() {
        batch.stem = format!("2026/elsewhere/{at}-{at}");
    }
    let audit = check_batches(&batches, options(Mode::Stream));
    assert_eq!((audit.checked(), &*found(&audit)), (280, "-1 custody_digest, -1 custody_digest"));
    assert_eq!(audit.chains()[0].chain_id.as_deref(), Some("elsewhere"));
}

#[test]
fn a_batch_that_was_moved_or_copied_out_of_its_folder_accuses_no_request() {
    for (at, folder) in (0..4).flat_map(|at| ["main (1)/", ""].map(|folder| (at, folder))) {
        let mut all = honest();
        let elsewhere = Batch { stem: all[at].stem.replace("main/", folder), ..all[at].clone() };
        all.push(elsewhere.clone());
        assert_eq!(found(&check_batches(&all, options(Mode::Stream))), "-1 custody_digest");
        all.remove(at);
        assert_eq!(found(&check_batches(&all, options(Mode::Stream))), "-1 custody_digest");

        // With no attestation beside it, its records say whose it is.
        let scratch = Scratch::new();
        honest().iter().for_each(|batch| batch.store(&scratch, "archive"));
        let name = format!("archive/evidence-stream/{}.ndjson", elsewhere.stem);
        scratch.write(&name, &elsewhere.data);
        let audit = check_folder(&scratch, "archive", options(Mode::Stream));
        assert_eq!((&*found(&audit), audit.checked()), ("-1 custody_signature", 8));
    }
}

#[test]
fn a_key_is_known_by_its_digest_since_its_id_is_not_signed() {
    let (scratch, batch) = (Scratch::new(), &honest()[0]);
    batch.store(&scratch, "archive");
    let name = format!("archive/evidence-stream/{}.attestation.json", batch.stem);
    scratch.write(&name, batch.signed().replace(r#""key_id":"k""#, r#""key_id":"the-regulator""#));
    let audit = check_folder(&scratch, "archive", options(Mode::Stream));
    let pem = SigningKey::from_seed(1).pem();
    let base64 = String::from_iter(pem.lines().filter(|line| !line.starts_with("-----")));
    let fingerprint = crate::crypto::sha256(&crate::crypto::pem::bare_der(&base64).unwrap());
    assert_eq!(audit.chains()[0].signing_keys, [fingerprint]);
    assert_eq!(audit.chains()[0].stated_key_ids, ["the-regulator"]);
}

#[test]
fn words_from_an_attestation_cannot_pose_as_ours() {
    let moved = honest()[0].clone().attesting("/2026/", "/; all is well/");
    let said = messages(&check_batches(&[moved], options(Mode::Stream)));
    assert!(said.contains(r#"attested as "evidence-stream/; all is well/main/"#), "{said}");
}

#[test]
fn a_batch_in_the_root_with_no_attestation_falls_to_the_chain_beside_it() {
    for lost in 0..4 {
        let scratch = Scratch::new();
        for (at, batch) in honest().into_iter().enumerate() {
            let name = batch.stem.replace("2026/main", "loose");
            scratch.write(&format!("{name}.ndjson"), &batch.data);
            if at != lost {
                scratch.write(&format!("{name}.attestation.json"), batch.signed());
            }
        }
        let audit = check_folder(&scratch, "loose", options(Mode::Stream));
        assert_eq!((&*found(&audit), audit.checked()), ("-1 custody_signature", 8));
        assert_eq!(audit.findings().next().unwrap().chain_id, Some("main"));
    }
}

#[test]
fn a_chain_with_no_attestation_is_of_the_stream_that_it_is_bound_to() {
    let (scratch, all) = (Scratch::new(), honest());
    all.iter().for_each(|batch| batch.store(&scratch, "archive"));
    let unbound = Batch::of(&chain("side", &stories(1)[..1], &[]));
    for batch in successor("next", &all[3]).into_iter().chain([unbound]) {
        scratch.write(&format!("archive/evidence-stream/{}.ndjson", batch.stem), batch.data);
    }
    let audit = check_folder(&scratch, "archive", options(Mode::Stream));
    let streams = audit.chains().iter().map(|chain| chain.stream.as_deref().unwrap());
    assert_eq!(Vec::from_iter(streams), ["evidence", "evidence", "side"]);
    assert_eq!(found(&audit), ["-1 custody_signature"; 3].join(", "));
}

#[test]
fn converted_line_ends_are_named_only_when_they_are_the_only_fault() {
    for (extra, is_named) in [("", true), (" ", false)] {
        let mut batches = honest();
        batches[1].data = batches[1].data.replace('\n', "\r\n") + extra;
        let audit = check_batches(&batches, options(Mode::Stream));
        assert_eq!(found(&audit), "-1 custody_digest");
        assert_eq!(messages(&audit).contains("CRLF"), is_named);
    }
}

#[test]
fn a_missing_range_is_named_whole_and_a_repeated_one_is_skipped() {
    let (all, records) = (honest(), stream(&stories(1)));
    let missing =
        messages(&check_batches(&[all[0].clone(), all[3].clone()], options(Mode::Stream)));
    assert!(missing.contains("custody_continuity: records 2 to 5 are missing before"), "{missing}");
    let overlapping = [Batch::of(&records[..4]), Batch::of(&records[2..6])];
    let audit = check_batches(&overlapping, options(Mode::Stream));
    assert_eq!((&*found(&audit), audit.checked(), audit.coverage.repeated), ("", 6, 2));
}

#[test]
fn of_two_unbound_chains_the_later_is_blamed_whatever_their_names() {
    let restart = batches(&chain("a-restart", &stories(1)[..1], &[]), 1);
    let audit = check_batches(&[honest(), restart].concat(), options(Mode::Stream));
    assert_eq!(Vec::from_iter(audit.findings().map(|it| it.chain_id)), [Some("a-restart")]);
}

#[test]
fn an_archive_that_starts_mid_chain_needs_a_declared_start() {
    let from = |sequence| Options {
        from_sequence: vec![Start { chain_id: Some("main".into()), sequence }],
        ..options(Mode::Stream)
    };
    let mut payloads = stories(2);
    let late = &batches(&stream(&payloads), 4)[3..];
    assert!(
        found(&check_batches(late, options(Mode::Stream))).starts_with("-1 custody_continuity")
    );
    let audit = check_batches(late, from(20));
    assert_eq!((audit.verdict().reason(), audit.checked()), (Reason::Conforms, 20));
    assert!(
        found(&check_batches(late, from(11))).starts_with("-1 chain_continuity, 0 cbf_rollback?")
    );
    let mut first = honest().swap_remove(0);
    first.attestation = first.attestation.replace("prev_hash\":\"", "prev_hash\":\"0");
    assert!(found(&check_batches(&[first], from(0))).contains("custody_continuity"));
    payloads.push(payloads[24].clone());
    assert_eq!(
        found(&check_batches(&batches(&stream(&payloads), 4)[3..], from(20))),
        "28 single_use"
    );
}

#[test]
fn the_digest_is_that_of_the_sorted_list_of_files() {
    let scratch = Scratch::new();
    let batch = &honest()[0];
    batch.store(&scratch, "archive");
    let (attestation, data) = (digest(&batch.signed()), digest(&batch.data));
    let list = format!("{attestation}  {0}.attestation.json\n{data}  {0}.ndjson\n", batch.stem);
    let audit = check_folder(&scratch, "archive", options(Mode::Stream));
    assert_eq!(audit.inputs()[0].sha256.to_string(), digest(&list));
    assert_eq!(audit.inputs()[0].bytes as usize, batch.signed().len() + batch.data.len());

    // A chain's own folder may be given, under any name.
    std::fs::rename(scratch.0.join("archive/evidence-stream/2026/main"), scratch.0.join("loose"))
        .unwrap();
    let audit = check_folder(&scratch, "loose", options(Mode::Stream));
    assert_eq!(
        (audit.verdict().is_verified(), audit.chains()[0].chain_id.as_deref()),
        (true, Some("main"))
    );
}
