mod models;

use super::*;
use crate::json::Document;
use crate::report::prove::fields;

fn options(model: &str, set: &[(&str, &str)]) -> ProveOptions {
    let set = set.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    ProveOptions { model: Some(model.into()), set, ..ProveOptions::default() }
}

fn from_text(evidence: &str) -> Result<ProveOptions, Error> {
    ProveOptions::from_evidence(Document::default().parse(evidence).unwrap())
}

#[test]
fn evidence_gives_options_that_reproduce_the_result() {
    let cases = [
        ProveOptions { config: Some("eu-ecb/dry-run".into()), ..options("governance", &[]) },
        options("FtraBoundary", &[("Confidences", "99,3"), ("NetworkPolicyApplied", "FALSE")]),
        ProveOptions { max_states: Some(9), ..options("ballot", &[("Voters", "3")]) },
        ProveOptions { max_states: Some(u64::MAX), ..options("heartbeat", &[("Neighbors", "1")]) },
    ];
    for options in cases {
        let first = prove(&options).unwrap();
        let second = prove(&from_text(&first.evidence.compact()).unwrap()).unwrap();
        assert_eq!((first.verdict(), fields(&first)), (second.verdict(), fields(&second)));
    }
    assert_eq!(from_text(r#"{"options":{}}"#), Ok(ProveOptions::default()));
}

#[test]
fn evidence_that_prove_did_not_write_is_refused() {
    let saved = [
        "null",
        r#"{"threads":2}"#,
        r#"{"model":7}"#,
        r#"{"max_states":-1}"#,
        r#"{"model":"ballot","constants":[]}"#,
        r#"{"model":"ballot","constants":{"Voters":2.5}}"#,
        r#"{"model":"ballot","constants":{"Voters":null}}"#,
    ];
    for saved in saved {
        let options = from_text(&format!(r#"{{"options":{saved}}}"#));
        assert!(options.and_then(|options| prove(&options)).is_err(), "{saved}");
    }
}

#[test]
fn the_proof_ref_follows_the_constants_and_not_their_spelling() {
    let proof_ref = |options| prove(&options).unwrap().verdict().proof_ref().unwrap().to_owned();
    let plain = proof_ref(options("DistributedCBF", &[]));
    assert_eq!(plain, proof_ref(options("distributed-cbf", &[("n", "02")])));
    assert_eq!(plain, proof_ref(ProveOptions { threads: 3, ..options("DistributedCBF", &[]) }));
    assert_ne!(plain, proof_ref(options("DistributedCBF", &[("N", "1")])));
}

#[test]
fn a_search_that_differs_from_its_pin_is_no_pass() {
    let budget = ProveOptions::default().budget().unwrap();
    let mut two: Vec<_> = pins().take(2).collect();
    assert_eq!(Proof::of_pins(&two, budget).unwrap().verdict().reason(), Reason::ModelHolds);
    let limited = Proof::of_pins(&two, Budget { max_states: Some(33), ..budget }).unwrap();
    assert_eq!(limited.verdict().reason(), Reason::ModelLimit);

    two[1].instance = instance_of("governance", Some("ungated"), &[]).unwrap();
    let proof = Proof::of_pins(&two, budget).unwrap();
    assert_eq!(proof.verdict().reason(), Reason::ModelViolated);
    let differences = proof.runs()[1].differences.iter().flatten();
    let what: Vec<_> = differences.map(|line| line.split(':').next().unwrap()).collect();
    assert_eq!(what, ["states", "transitions", "properties", "violated"]);
}
