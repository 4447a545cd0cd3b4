//! SPEC.md, "Refusals", "Outages" and "Fences".

use super::payload::*;
use super::{PASS, of_stream};

fn flat_refusal(members: &str) -> Payload {
    Payload::of_type("GOVERNANCE_REFUSAL_RECEIPT").set("receipt_digest", "<r>").with(members)
}

#[test]
fn refusal_evidence_1_refusal_misfit() {
    assert_eq!(of_stream(&[refusal("no"), flat_refusal(r#""proof_hash":"""#)]), PASS);
    for refusal in [
        refusal("no").without("receipt"),
        refusal("no").with(r#""receipt":{"receipt_digest":"<r>"}"#),
        flat_refusal(r#""proof_hash":"x""#),
    ] {
        assert_eq!(of_stream(&[refusal]), "0 refusal_evidence.1 firm");
    }
}

#[test]
fn refusal_evidence_2_outage_as_refusal() {
    assert_eq!(of_stream(&["éOPA_ERROR", "OPA_ERRORS", "opa_error"].map(refusal)), PASS);
    assert_eq!(of_stream(&[refusal("OPA_ERROR: down")]), "0 refusal_evidence.2 undecided");
    let flat = flat_refusal(r#""refusal_reason":"[TIER_EXCEPTION]""#);
    assert_eq!(of_stream(&[flat]), "0 refusal_evidence.2 undecided");
}

#[test]
fn refusal_evidence_3_quarantine_lacks_refusal() {
    let quarantine =
        || Payload::of_type("WORKLOAD_QUARANTINE_RECEIPT").set("refusal_proof_hash", "<r>");
    assert_eq!(of_stream(&[refusal("no"), quarantine()]), PASS);
    assert_eq!(of_stream(&[quarantine(), refusal("no")]), "0 refusal_evidence.3 undecided");
}

fn block() -> Payload {
    Payload::of_type("GOVERNANCE_INFRASTRUCTURE_BLOCK")
        .with(r#""dependency":"opa","failure_code":"OPA_ERROR","params_hash":"<p>""#)
}

#[test]
fn infrastructure_block_1_block_misfit() {
    assert_eq!(of_stream(&[block()]), PASS);
    for member in ["dependency", "failure_code", "params_hash"] {
        assert_eq!(of_stream(&[block().set(member, " ")]), "0 infrastructure_block.1 firm");
    }
}

#[test]
fn infrastructure_block_2_block_poses_as_refusal() {
    assert_eq!(of_stream(&[block().with(r#""attempted_params":{},"proof_hash":null"#)]), PASS);
    for member in ["proof_hash", "kms_signature", "attempted_params"] {
        assert_eq!(of_stream(&[block().set(member, "00")]), "0 infrastructure_block.2 firm");
    }
}

#[test]
fn reconciliation_fence_1_fence_misfit() {
    assert_eq!(of_stream(&[fence(1).with(r#""controlId":"","control_id":"CA-7""#)]), PASS);
    for member in [
        r#""controlId":"CA-8""#,
        r#""fence_epoch":0"#,
        r#""reasons":["\u001c "]"#,
        r#""discrepancy_count":2"#,
        r#""discrepancy_digests":["<d>","<e>"]"#,
        r#""custodian_snapshot_digest":null"#,
    ] {
        assert_eq!(of_stream(&[fence(1).with(member)]), "0 reconciliation_fence.1 firm");
    }
}

#[test]
fn reconciliation_fence_2_fence_raised_again() {
    assert_eq!(of_stream(&[fence(1), fence(2)]), PASS);
    for again in [fence(1), fence(2).set("fence_id", "cash:1")] {
        assert_eq!(of_stream(&[fence(1), again]), "1 reconciliation_fence.2 undecided");
    }
}

#[test]
fn reconciliation_fence_3_epoch_does_not_rise() {
    assert_eq!(of_stream(&[fence(2), fence(1).set("invariant_id", "dose")]), PASS);
    for stale in [fence(1), fence(2).set("fence_id", "new")] {
        assert_eq!(of_stream(&[fence(2), stale]), "1 reconciliation_fence.3 undecided");
    }
}

fn citing(words: &str) -> String {
    of_stream(&[fence(1), refusal(&format!("RECONCILIATION_FENCE_ACTIVE ({words})"))])
}

fn standing(members: &str) -> String {
    let state = format!(r#""standing_snapshot":{{"reconciliation_fenced":true,{members}}}"#);
    of_stream(&[fence(1), flat_refusal(&state)])
}

#[test]
fn reconciliation_fence_4_cites_unknown_fence() {
    assert_eq!([citing("fence_id=cash:1"), standing(r#""fence_id":null"#)], [PASS; 2]);
    assert_eq!(of_stream(&[refusal("with no marker, fence_id=cash:2")]), PASS);
    assert_eq!(citing("fence_id=cash:2"), "1 reconciliation_fence.4 undecided");
    let failure = r#""tier_failures":[{"rule_description":"below barrier floor","governing_state":{"fence_id":"x"}}]"#;
    assert_eq!(of_stream(&[fence(1), flat_refusal(failure)]), "1 reconciliation_fence.4 undecided");
}

#[test]
fn reconciliation_fence_5_cites_unknown_epoch() {
    for words in
        ["fence_epoch=1", "fence_epoch=2x", "my_fence_epoch=2", "FENCE_ADVANCED:expected0,got1"]
    {
        assert_eq!(citing(words), PASS);
    }
    for words in ["fence_epoch=2", "fence_epoch=-1", "FENCE_ADVANCED: expected 1, got 2"] {
        assert_eq!(citing(words), "1 reconciliation_fence.5 undecided");
    }
    assert_eq!(standing(r#""fence_epoch":1.0"#), PASS);
    assert_eq!(standing(r#""fence_epoch":"1""#), "1 reconciliation_fence.5 undecided");
}

#[test]
fn reconciliation_fence_6_cites_before_any_fence() {
    let cites = || refusal("Discrepancy spike detected");
    assert_eq!(of_stream(&[fence(1), cites()]), PASS);
    assert_eq!(of_stream(&[cites(), fence(1)]), "0 reconciliation_fence.6 undecided");
    // A fence that breaks a clause is no cause.
    let both = "0 reconciliation_fence.1 firm, 1 reconciliation_fence.6 undecided";
    assert_eq!(of_stream(&[fence(0), cites()]), both);
}
