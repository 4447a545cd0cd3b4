//! SPEC.md, "Format 1": the checkpoints of the first release, and what follows them today.

use super::archives::check_batches;
use super::clauses::payload::*;
use super::clauses::{PASS, outcome, texts};
use super::gateway::{Batch, chain, continued, digest, stories, stream, with_digests};
use super::{check, options, saved, try_lines};
use crate::json::Json;
use crate::{Audit, Format, Mode, Options};

/// What `stream.checkpoint` holds after its 20 records. The last is a decision that is not spent.
const CHAIN: &str = "9b08923d-10c6-4fd9-94b2-b8fda02f34a6";
const HEAD: &str = "134c74e41cb65835d58832fb1cfb23f9d34fcdcb539d135617338267aa8d5ac8";
const ITS_PARAMS: &str = "e62f48a6e77ab4b2a475d618154c121a880ec999c55c6c52ee6efbf203e17055";
const SPENT_DECISION: &str = "9906393d3b58e21bb21f8502140562dd6c025102d3e3c8c7d9aa53aaa98ff9a9";
const SPENT_SEAL: &str = "f7743c4b8c29596d968bcfc4d75e4a6ae1a86ddf0b5c711e3f0a500bbf85e09a";
const CONFIRMED_DEBIT: &str = "3a04d3922aad5f44edf8f24825f6da1f";
const OPEN_DEBITS: [&str; 2] =
    ["8edfd81ad3b5b3c54c7e24d0df4ee406", "fb56c6cd25f7f54485201b3dd2cfe953"];

/// The chain of `archive.checkpoint`, which ends at sequence 4, and a binding to that end.
const ARCHIVED: &str = "80e6b5d0-a9d9-4650-8c6b-df0d7796668d";
const ARCHIVED_HEAD: &str = "fb7a77cbac191b5a55b88dc0267f37bb7227d71d8a54fee9decc5c5f9809bb85";
const BINDING: [(&str, &str); 2] = [
    ("previous_chain_head_hash", ARCHIVED_HEAD),
    (
        "previous_batch_attestation_digest",
        "fa503b20419b4c0679bc09d723d9058fc3f8fad2301be0c9e3423807f4840161",
    ),
];

fn frozen(name: &str) -> String {
    std::fs::read_to_string(format!("fixtures/saved/1/{name}.checkpoint")).unwrap()
}

/// All of a frozen checkpoint but its checksum.
fn rows_of(name: &str) -> String {
    frozen(name).replace("\r\n", "\n").split(r#"{"sha256""#).next().unwrap().into()
}

/// These rows, with the checksum that the first release would give them.
fn with_checksum(rows: &str) -> String {
    format!("{rows}{{\"sha256\":\"{}\"}}\n", digest(rows))
}

/// `stream.checkpoint` with a change.
#[track_caller]
fn edited(old: &str, new: &str) -> String {
    let rows = rows_of("stream");
    assert!(rows.contains(old));
    with_checksum(&rows.replace(old, new))
}

fn from(checkpoint: impl Into<Vec<u8>>) -> Options {
    Options { checkpoint_bytes: Some(checkpoint.into()), ..options(Mode::Stream) }
}

fn following(payloads: &[Payload]) -> Vec<String> {
    continued(CHAIN, (20, HEAD), &texts(payloads), &[])
}

fn resumed(payloads: &[Payload]) -> Audit {
    check(&following(payloads), &from(frozen("stream")))
}

/// The outcome of what follows, which is the same if a checkpoint of format 2 comes between.
fn after(payloads: &[Payload]) -> String {
    let carried = check(&following(payloads), &from(saved(&mut resumed(&[]))));
    assert_eq!(outcome(&carried), outcome(&resumed(payloads)));
    outcome(&carried)
}

fn of_archived_stream(batch: Batch) -> Batch {
    batch.attesting(r#":"evidence""#, r#":"cage:evidence:stream""#)
}

fn after_archive(rows: &str, batch: Batch) -> String {
    outcome(&check_batches(&[of_archived_stream(batch)], from(with_checksum(rows))))
}

fn going_on(payloads: &[Payload]) -> Batch {
    Batch::of(&continued(ARCHIVED, (5, ARCHIVED_HEAD), &texts(payloads), &[]))
}

/// The consumption that the last decision waits for.
fn awaited() -> Payload {
    let named = consumption().set("decision_record_hash", HEAD).set("params_hash", ITS_PARAMS);
    named.set("action", "rebalance_portfolio")
}

#[test]
fn what_was_spent_before_the_upgrade_stays_spent() {
    assert_eq!(after(&[awaited()]), PASS);
    for (payload, clause) in [
        (awaited().set("seal_ref", SPENT_SEAL), "single_use.3"),
        (awaited().set("decision_record_hash", SPENT_DECISION), "single_use.4"),
        (execution().set("seal_ref", SPENT_SEAL), "single_use.1"),
        (receipt().set("governance_decision_digest", SPENT_SEAL), "single_use.5"),
        (settlement().set("seal_ref", SPENT_SEAL), "settlement.2"),
        (commit('a').set("debit_id", CONFIRMED_DEBIT), "cbf_barrier.7"),
        (refund('a').set("debit_id", CONFIRMED_DEBIT), "cbf_rollback.4"),
    ] {
        assert_eq!(after(&[payload]), format!("20 {clause} firm"));
    }
    let replayed = resumed(&[awaited().set("seal_ref", SPENT_SEAL)]);
    assert_eq!(replayed.findings().next().unwrap().related.unwrap().to_string(), "first.jsonl:12");
}

#[test]
fn a_seal_that_was_spent_before_the_upgrade_is_caught_after_a_restart() {
    let consuming = |seal: &str| {
        let payloads = [loading(), free_decision(), consumption().set("seal_ref", seal)];
        after_archive(&rows_of("archive"), Batch::of(&chain("next", &texts(&payloads), &BINDING)))
    };
    assert_eq!(consuming("<new>"), PASS);
    let spent = "d6fc1b6c4a0851354a251a1034931e6e4e39bc77faefe54dc61935362b555d1c";
    assert_eq!(consuming(spent), "2 single_use.3 firm");
}

#[test]
fn an_open_debit_keeps_its_cost_and_its_invariant() {
    let refunding = |restore: f64, invariant: &str| {
        let refund = refund('a').set("debit_id", OPEN_DEBITS[0]).set("invariant_id", invariant);
        after(&[refund.set("restore", restore).set("state_after", 90.0 + restore)])
    };
    assert_eq!(refunding(134.3, "finance.cash_balance"), PASS);
    assert_eq!(refunding(591.82, "finance.cash_balance"), "20 cbf_rollback.6 firm");
    assert_eq!(refunding(134.3, "dose"), "20 cbf_rollback.7 firm");
}

#[test]
fn an_open_debit_is_in_flight_for_an_hour_from_the_first_time_after_the_upgrade() {
    assert_eq!(resumed(&[other()]).coverage.debits_in_flight, 2);
    let until = |seconds| after(&[other().at(0.0), other().at(seconds)]);
    assert_eq!(until(HOUR), PASS);
    assert_eq!(until(HOUR + INSTANT), "21 settlement.18 undecided, 21 settlement.18 undecided");
}

#[test]
fn an_unspent_decision_is_held_to_what_was_kept_of_it_and_to_no_more() {
    assert_eq!(after(&[awaited().set("action", "steal")]), "20 no_direct_bind.7 firm");
    assert_eq!(after(&[awaited().set("params_hash", "<more>")]), "20 no_direct_bind.8 firm");

    // Its lifetime and its tiers were not kept, nor the action of a debit.
    let debits = Json::array(OPEN_DEBITS);
    let settled = settlement().set("debit_ids", debits).with(r#""commit_count":2,"tiers":["any"]"#);
    let log = [other().at(0.0), awaited().at(HOUR), settled, other().at(9.0 * HOUR)];
    assert_eq!(after(&log), PASS);
    let late = after(&[other().at(0.0), awaited().at(HOUR + INSTANT)]);
    assert!(late.starts_with("21 no_direct_bind.11 undecided"), "{late}");
}

#[test]
fn each_later_result_counts_the_requests_that_were_migrated() {
    let carried = saved(&mut resumed(&[]));
    assert!(carried.starts_with(br#"{"schema":"sealcheck-checkpoint/2","ruleset":2"#));
    for checkpoint in [frozen("stream").into(), carried] {
        let mut json = Vec::new();
        check(&following(&[other()]), &from(checkpoint)).write(Format::Json, &mut json).unwrap();
        assert!(String::from_utf8(json).unwrap().contains(r#""migrated_requests": 3"#));
    }
    assert_eq!(check(&stream(&stories(1)), &options(Mode::Stream)).coverage.migrated_requests, 0);
}

#[test]
fn the_checkpoint_is_a_cut_only_if_its_chain_had_one() {
    let orphan = following(&[receipt()]);
    let of = |checkpoint: String| outcome(&check(&orphan, &from(checkpoint)));
    assert_eq!(of(frozen("stream")), "20 no_direct_bind.13 firm");
    for (old, new) in [("[1,1]],0,", "[1,1]],5,"), ("[],0,null", "[[3,4]],1,null")] {
        assert_eq!(of(edited(old, new)), "20 no_direct_bind.13 undecided");
    }
}

#[test]
fn its_findings_count_as_firm_until_they_are_accepted() {
    let mut options = from(edited(r#""findings":0"#, r#""findings":2"#));
    let audit = check(&following(&[other()]), &options);
    assert_eq!((audit.outstanding.firm, &*outcome(&audit)), (2, "EarlierFindings"));
    options.accept_earlier_findings = Some(2);
    assert_eq!(outcome(&check(&following(&[other()]), &options)), PASS);
}

#[test]
fn one_that_lost_or_changed_a_row_is_refused() {
    let text = frozen("stream");
    let is_refused = |text: String| try_lines(&following(&[other()]), &from(text)).is_err();
    assert!(!is_refused(text.clone()));
    assert!(is_refused(text.replace("134.3", "134.4")));
    for row in text.split_inclusive('\n') {
        assert!(is_refused(text.replace(row, "")), "{row}");
    }
}

/// The file holds the state after one whole story, so it has every kind of row of a chain.
#[test]
fn every_row_keeps_its_meaning() {
    let fresh = saved(&mut check(&stream(&stories(1)), &options(Mode::Stream)));
    let again = stream(&[stories(1), stories(1)[1..].into()].concat());
    let [migrated, fresh] =
        [frozen("story").into(), fresh].map(|checkpoint| check(&again[20..], &from(checkpoint)));
    assert_eq!(outcome(&migrated), outcome(&fresh));
    assert_eq!(migrated.findings().count(), 11);
}

#[test]
fn thresholds_refusals_and_fences_outlast_the_upgrade() {
    let after_story = |payloads: &[Payload]| {
        let mut options = from(frozen("story"));
        options.expected.thresholds_loaded = true;
        outcome(&check(&stream(&[stories(1), texts(payloads)].concat())[20..], &options))
    };
    let quarantine = Payload::of_type("WORKLOAD_QUARANTINE_RECEIPT");
    assert_eq!(after_story(&[free_decision(), quarantine.set("refusal_proof_hash", "<r1>")]), PASS);
    let unloaded = free_decision().set("thresholds_digest", "<new>");
    assert_eq!(after_story(&[unloaded]), "20 thresholds.3 undecided");
    let again = fence(1).set("fence_id", "another");
    assert_eq!(after_story(&[again]), "20 reconciliation_fence.3 undecided");

    let lower = commit('d').with(r#""threshold":10,"h_t":90,"h_next":80"#);
    assert_eq!(
        after_story(&[commit('c'), loading().set("thresholds_digest", "<new>"), lower]),
        PASS
    );
}

#[test]
fn an_unsound_decision_and_an_unnamed_hole_outlast_the_upgrade() {
    let unsound = edited(&format!(r#"["rebalance_portfolio","{ITS_PARAMS}"]"#), "null");
    let consumed = check(&following(&[awaited()]), &from(unsound));
    assert_eq!(outcome(&consumed), "20 no_direct_bind.6 firm");

    let log = std::fs::read_to_string("fixtures/stream/conformant.jsonl").unwrap();
    let overlap = Vec::from_iter(log.lines().skip(19).take(2).map(String::from));
    assert_eq!(outcome(&check(&overlap, &from(frozen("stream")))), PASS);
    let with_hole = from(edited("[],0,null", "[],1,null"));
    assert_eq!(outcome(&check(&overlap, &with_hole)), "20 chain_continuity.12 undecided");
}

#[test]
fn the_original_chain_and_the_posture_outlast_the_upgrade() {
    let (rows, next) = (rows_of("archive"), going_on(&[other()]));
    assert_eq!(after_archive(&rows, next.clone()), PASS);
    let staging = next.attesting("production", "staging");
    assert_eq!(after_archive(&rows, staging), "-1 custody_continuity.10 firm");
    let unbound = Batch::of(&chain("next", &texts(&[other()]), &[]));
    assert_eq!(after_archive(&rows, unbound), "-1 custody_continuity.9 firm");
}

#[test]
fn the_chains_of_one_stream_are_merged_in_whatever_order_they_were_saved() {
    let key = r#"["cage:evidence:stream","old"]"#;
    let common = format!(
        "[\"last_batch\",[{key},[0,\"<h>\",\"<a>\"]]]\n[\"successor\",[{key},\"{ARCHIVED}\"]]\n"
    );
    let old = r#"{"section":"old"}
        ["thresholds",[true,["<old>",[1,1]]]]
        ["debit",["d",[[1,1],null,null,10,"cash"]]]
    "#;
    let old = String::from_iter(old.trim().lines().map(|line| format!("{}\n", line.trim())));
    let rows = rows_of("archive") + "[\"debit\",[\"d\",[null,null,[2,1],null,null]]]\n";
    let (head, own) = rows.split_at(rows.find(r#"{"section":"80e6"#).unwrap());
    let loaded = "cd62c6945fb3dcd8326edb3191758be847b21af784c90a8aa6b789ec6a1bd25b";

    for sections in [[&*old, own], [own, &*old]] {
        let rows = with_digests(&format!("{head}{common}{}", sections.concat()));
        let after = |payloads: &[Payload]| after_archive(&rows, going_on(payloads));
        let decided = free_decision().set("thresholds_digest", loaded).at(0.0);
        assert_eq!(after(&[decided.clone(), other().at(2.0 * HOUR)]), PASS);
        // The start of the successor is a cut, and its predecessor has ended.
        assert_eq!(after(&[receipt()]), "5 no_direct_bind.13 undecided");
        let late = Batch::of(&continued("old", (1, &digest("h")), &texts(&[other()]), &[]));
        assert_eq!(after_archive(&rows, late), "-1 custody_continuity.7 firm");

        // If the successor has loaded nothing, its predecessor's loading still counts.
        let own_loading =
            rows.lines().find(|row| row.contains("thresholds") && row.contains(loaded));
        let rows = rows.replace(own_loading.unwrap(), r#"["thresholds",[false,null]]"#);
        assert_eq!(after_archive(&rows, going_on(&[decided])), "5 thresholds.3 undecided");
    }
}

/// It kept no Redis id, so only the period can say which batches are too new for it.
#[test]
fn it_covers_no_batch_that_is_filed_in_the_period() {
    let forked = Batch::of(&continued(ARCHIVED, (4, &digest("h")), &texts(&[other()]), &[]));
    let is_read = |folder: &str| {
        let stem = forked.stem.replace("2026/", folder);
        let batch = of_archived_stream(Batch { stem, ..forked.clone().attesting("2026/", folder) });
        let options = Options { period: "2026-11".parse().ok(), ..from(frozen("archive")) };
        outcome(&check_batches(&[batch], options)).contains("chain_continuity.4 firm")
    };
    assert_eq!([is_read("2026/10/31/"), is_read("2026/11/01/")], [false, true]);
}
