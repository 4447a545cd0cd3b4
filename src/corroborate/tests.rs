//! Made-up documents and exports, in which times are seconds from the start of 14 October 2026.

use std::collections::BTreeSet;

use super::*;
use crate::crypto::sha256;
use crate::input::Input;
use crate::rng::Rng;
use crate::time::Time;

const MIDNIGHT: i64 = 1_791_936_000;
const DAY: i64 = 86_400;
const VERSION: &str =
    "projects/p/locations/l/keyRings/r/cryptoKeys/compliance-evidence/cryptoKeyVersions/";

fn time(seconds: i64) -> Time {
    Time::from_micros((MIDNIGHT + seconds) * 1_000_000)
}

fn signed_bytes(batch: i64) -> String {
    format!(
        r#"{{"created_at_utc":"{}","data_key":"b{batch}","schema":"cage-evidence-batch/2"}}"#,
        time(batch)
    )
}

/// The attestation of the batch that is signed at this second.
fn document(batch: i64) -> String {
    signed_bytes(batch).replacen('{', &format!(r#"{{"signature":{{"key_id":"{VERSION}1"}},"#), 1)
}

fn entry(
    at: i64,
    service: &str,
    method: &str,
    resource: &str,
    principal: &str,
    more: &str,
) -> String {
    format!(
        r#"{{"timestamp":"{}","protoPayload":{{"serviceName":"{service}","methodName":"{method}","resourceName":"{resource}","authenticationInfo":{{"principalEmail":"{principal}"}}{more}}}}}"#,
        time(at)
    )
}

fn call_at(at: i64, batch: i64) -> String {
    let digest = sha256(signed_bytes(batch).as_bytes());
    let request = format!(r#","request":{{"digest":{{"sha256":"{digest}"}}}}"#);
    let caller = "cage-compliance-bridge@p.iam.gserviceaccount.com";
    entry(at, "cloudkms.googleapis.com", "AsymmetricSign", &format!("{VERSION}1"), caller, &request)
}

fn call(batch: i64) -> String {
    call_at(batch + 1, batch)
}

fn other_entry(at: i64) -> String {
    entry(at, "cloudkms.googleapis.com", "GetPublicKey", "", "", "")
}

fn try_run(
    log: &[String],
    documents: &[String],
    options: &CorroborateOptions,
) -> Result<Corroboration, Error> {
    let input =
        |name, lines: &[String]| vec![Input::reader(name, std::io::Cursor::new(lines.join("\n")))];
    let (audit_logs, evidence) = (input("log", log), input("documents", documents));
    corroborate(CorroborateInputs { audit_logs, evidence, ..Default::default() }, options)
}

fn run(log: &[String], documents: &[String]) -> Corroboration {
    try_run(log, documents, &CorroborateOptions::default()).unwrap()
}

fn run_for_the_day(log: &[String], documents: &[String]) -> Corroboration {
    let period = Period::new(time(0).day(), time(0).day());
    try_run(log, documents, &CorroborateOptions { period, ..Default::default() }).unwrap()
}

fn clauses(run: &Corroboration) -> Vec<String> {
    run.findings().map(|finding| format!("{}.{}", finding.rule, finding.clause)).collect()
}

#[test]
fn each_clause_is_raised_and_has_its_row_in_the_specification() {
    let calls = [call(10), call(30)];
    let documents = [document(10), document(30)];
    let with_entry = |entry: String| run(&[&calls[..], &[entry]].concat(), &documents);
    let with_document = |document: String| run(&calls, &[&documents[..], &[document]].concat());
    let seal_calls = [
        other_entry(-1),
        other_entry(DAY),
        call(20)
            .replace("compliance-evidence", "gateway-seal")
            .replace("compliance-bridge", "gateway"),
    ];
    let of_seals = CorroborateOptions {
        key_families: vec![SigningKey::Seal],
        period: "2026-10-14..2026-10-14".parse().ok(),
        ..Default::default()
    };
    let runs = [
        (
            "failed_kms_sign_event.1",
            with_entry(call(20).replace(r#""request""#, r#""status":{"code":7},"request""#)),
        ),
        ("unexpected_signer_principal.1", with_entry(call(20).replace("@p.", "@q."))),
        ("unverifiable_artifact.1", with_document(document(20).replace("batch/2", "batch/3"))),
        ("unverifiable_artifact.2", with_document(document(20).replace("20Z", "20"))),
        ("missing_kms_sign_event.1", with_document(document(20))),
        ("missing_kms_sign_event.2", with_document(document(30))),
        ("missing_kms_sign_event.3", with_document(document(40))),
        ("unmatched_kms_sign_event.1", with_entry(call(20))),
        ("unmatched_kms_sign_event.2", try_run(&seal_calls, &[], &of_seals).unwrap()),
        ("unmatched_kms_sign_event.3", with_entry(call(20).replace("sha256", "sha384"))),
        ("unmatched_kms_sign_event.4", with_entry(call_at(50, 30))),
        ("unmatched_kms_sign_event.5", with_entry(call(40))),
        (
            "unauthorized_control_plane_mutation.1",
            with_entry(entry(20, "storage.googleapis.com", "storage.buckets.update", "b", "x", "")),
        ),
        (
            "export_ends_early.1",
            run_for_the_day(&[other_entry(-1), call(10), other_entry(DAY - 1)], &[document(10)]),
        ),
        (
            "export_starts_late.1",
            run_for_the_day(&[other_entry(0), call(10), other_entry(DAY)], &[document(10)]),
        ),
    ];
    let mut raised = BTreeSet::new();
    for (clause, run) in &runs {
        assert_eq!(clauses(run), [*clause]);
        let class = if run.verdict().reason() == Reason::Undecided { "undecided" } else { "firm" };
        raised.insert(format!("| `{clause}` | {class} "));
    }
    let rows = include_str!("../../SPEC.md").lines().filter(|line| {
        Code::ALL.iter().any(|code| line.starts_with(&format!("| `{}.", code.name())))
    });
    let specified = rows.map(|row| row.split('|').take(3).collect::<Vec<_>>().join("|"));
    assert_eq!(specified.collect::<BTreeSet<_>>(), raised);
}

#[test]
fn no_cut_of_an_honest_export_or_archive_accuses_anyone() {
    let batches = [1000, 2000, 3000, 4000, 5000];
    let (calls, documents) = (batches.map(call), batches.map(document));
    let cuts = Vec::from_iter((0..=5).flat_map(|end| (0..=end).map(move |start| start..end)));
    for log_cut in &cuts {
        let newest_first = Vec::from_iter(calls[log_cut.clone()].iter().rev().cloned());
        for archive_cut in &cuts {
            let run = run(&newest_first, &documents[archive_cut.clone()]);
            assert!(run.findings().all(|finding| finding.undecided), "{log_cut:?} {archive_cut:?}");
            assert_eq!(run.verdict().is_verified(), log_cut == archive_cut && !log_cut.is_empty());
            let counted: u64 = run.findings().map(|finding| finding.count).sum();
            assert_eq!(counted + 2 * run.pairs(), (log_cut.len() + archive_cut.len()) as u64);
        }
        assert_eq!(
            run_for_the_day(&newest_first, &documents).verdict().reason(),
            Reason::Undecided
        );
    }
}

#[test]
fn with_a_period_every_choice_of_withheld_batches_is_counted() {
    let batches = [-1000, 1000, 2000, 3000, DAY + 1000];
    for withheld in 0..32_u32 {
        let kept = (0..5).filter(|batch| withheld >> batch & 1 == 0);
        let documents = Vec::from_iter(kept.map(|batch| document(batches[batch])));
        let run = run_for_the_day(&batches.map(call), &documents);
        let in_period = u64::from((withheld & 0b01110).count_ones());
        assert_eq!((run.withheld_batches(), run.checked()), (in_period, 3 - in_period));
        assert_eq!(run.verdict().is_verified(), in_period == 0);
    }
}

#[test]
fn loose_ones_on_both_sides_of_one_end_are_firm() {
    let both = ["missing_kms_sign_event.1", "unmatched_kms_sign_event.1"];
    assert_eq!(clauses(&run(&[call(10), call(9000)], &[document(10), document(20)])), both);
    assert_eq!(clauses(&run(&[call(309)], &[document(10)])), both);
    assert_eq!(run(&[call(310)], &[document(10)]).verdict().reason(), Reason::Undecided);
}

#[test]
fn pairing_agrees_with_a_search_of_every_call() {
    let mut rng = Rng(16);
    for _ in 0..300 {
        let mut draw = |below: usize| rng.below(below) as i64;
        // Each is a batch and a key version, where 0 is none that Cloud KMS knows.
        let documents = Vec::from_iter((0..8).map(|_| (draw(2), draw(3))));
        let calls = Vec::from_iter((0..8).map(|_| (draw(2), 1 + draw(2), draw(9) - 4)));
        let versioned = |text: String, version| match version {
            0 => text.replace("cryptoKeyVersions", "other"),
            _ => text.replace("Versions/1", &format!("Versions/{version}")),
        };
        let log = Vec::from_iter(
            calls.iter().map(|&(batch, version, at)| versioned(call_at(at, batch), version)),
        );
        let given = Vec::from_iter(
            documents.iter().map(|&(batch, version)| versioned(document(batch), version)),
        );

        let mut unused = Vec::from_iter(0..calls.len());
        for &(batch, version) in &documents {
            let distance = |call: &usize| (calls[*call].2 - batch).abs();
            let fits = |call: &usize| {
                calls[*call].0 == batch
                    && [0, calls[*call].1].contains(&version)
                    && distance(call) <= 3
            };
            let taken = unused.iter().copied().filter(fits).min_by_key(distance);
            unused.retain(|&call| Some(call) != taken);
        }
        let options = CorroborateOptions { max_skew_seconds: 3.0, ..Default::default() };
        let run = try_run(&log, &given, &options).unwrap();
        let left =
            run.findings.iter().filter(|finding| finding.fault.clause().0 == Code::UnmatchedCall);
        assert_eq!(
            Vec::from_iter(left.map(|finding| finding.place.unwrap().line.unwrap() as usize - 1)),
            unused
        );
    }
}

#[test]
fn an_entry_counts_once_however_its_time_is_spelt() {
    let first = call(10).replacen('{', r#"{"insertId":"a","#, 1);
    let again = first.replace("11Z", "11.000+00:00");
    assert!(run(&[first.clone(), again], &[document(10)]).verdict().is_verified());
    for other in
        [first.replace("11Z", "12Z"), first.replacen('{', r#"{"logName":"x","#, 1), call(10)]
    {
        assert_eq!(
            clauses(&run(&[first.clone(), other], &[document(10)])),
            ["unmatched_kms_sign_event.4"]
        );
    }
}

#[test]
fn a_call_inside_a_wrapper_is_not_passed_over() {
    for inner in [format!("[{}]", call(20)), format!("{:?}", call(20))] {
        let log = [call(10), format!(r#"{{"entries":{inner}}}"#)];
        let error = try_run(&log, &[document(10)], &CorroborateOptions::default()).err().unwrap();
        assert!(error.to_string().starts_with("log:2: audit log entries are wrapped"), "{error}");
    }
    assert_eq!(
        run(&[call(10), r#"{"textPayload":"x"}"#.into()], &[document(10)]).counts.foreign,
        1
    );
}

#[test]
fn an_empty_deployer_trusts_no_one() {
    let log = [entry(0, "iam.googleapis.com", "SetIamPolicy", "r", "", "")];
    let options = CorroborateOptions {
        trusted_deployers: vec![" ".into(), "user:".into()],
        ..Default::default()
    };
    assert_eq!(
        clauses(&try_run(&log, &[], &options).unwrap()),
        ["unauthorized_control_plane_mutation.1"]
    );
}

#[test]
fn kubernetes_targets_are_read_by_position() {
    for (resource, verb, principal, is_change) in [
        ("core/v1/namespaces/governance-stack", "delete", "x", true),
        ("core/v1/namespaces/governance-stack/finalize", "update", "x", true),
        ("core/v1/namespaces/governance-stack/status", "update", "x", false),
        ("core/v1/namespaces/Governance-Stack/pods/p/exec", "CREATE", "x", true),
        ("core/v1/namespaces/governance-stack/pods", "deletecollection", "x", true),
        ("core/v1/namespaces/governance-stack/pods/status", "patch", "x", true),
        ("core/v1/namespaces/governance-stack/pods/p/status", "patch", "x", false),
        ("core/v1/namespaces/governance-stack/pods/p", "get", "x", false),
        ("core/v1/namespaces/governance-stack/pods/p", "patch", "system:node:n", false),
        ("core/v1/namespaces/governance-stack/pods/p", "patch", "system:apiserver2", true),
        ("core/v1/namespaces/governance-stack/events/e", "create", "x", false),
        ("core/v1/namespaces/other/clusterroles/governance-stack", "create", "x", false),
        ("rbac/v1/clusterroles/namespaces", "escalate", "x", true),
        ("", "create", "x", false),
    ] {
        let log = [entry(0, "k8s.io", &format!("io.k8s.x.{verb}"), resource, principal, "")];
        assert_eq!(run(&log, &[]).counts.changes, u64::from(is_change), "{verb} {resource}");
    }
}

#[test]
fn seals_snapshots_and_fences_have_their_signed_bytes() {
    let (seal, snapshot) = (SigningKey::Seal, SigningKey::Snapshot);
    // The token's segments are {"alg":"x"} and {"iat":1.5,"nonce":"n"}.
    let token = "eyJhbGciOiJ4In0.eyJpYXQiOjEuNSwibm9uY2UiOiJuIn0";
    for (key, text, signed, subject) in [
        (seal, &*format!(r#"{{"routing_seal":"x","seal":" {token}.AA "}}"#), token, "n"),
        (
            seal,
            r#"{"payload":{"z":1.0,"evidence_id":"e"},"signature":"0","signed_at":1.5}"#,
            r#"{"evidence_id":"e","z":1}"#,
            "e",
        ),
        (
            snapshot,
            r#"{"source":"s","state_scalar":"2.50","verified_at":1.5,"sequence":4,"x":0,"signature":"0"}"#,
            r#"{"sequence":4,"settled_through":null,"source":"s","state_scalar":2.5,"verified_at":1.5}"#,
            "s:4",
        ),
        (
            snapshot,
            r#"{"type":"RECONCILIATION_DISCREPANCY_FENCE","fence_id":"f","signed_at":1.5000009,"signature":"0","kms_key_id":"k"}"#,
            r#"{"fence_id":"f","signed_at":1.5000009,"type":"RECONCILIATION_DISCREPANCY_FENCE"}"#,
            "f",
        ),
    ] {
        let parsed = crate::json::Document::from_file(text.as_bytes()).unwrap();
        let read = document::SignedDocument::read(
            key,
            parsed.root(),
            Default::default(),
            &mut Default::default(),
        )
        .unwrap();
        assert_eq!(read.digest, Some(sha256(signed.as_bytes())), "{text}");
        assert_eq!(
            (read.subject.as_deref(), read.time),
            (Some(subject), Some(Time::from_micros(1_500_000)))
        );
    }
}

#[test]
fn the_evidence_binds_each_input_to_its_flag_and_every_option() {
    let changes: [fn(&mut CorroborateOptions); 7] = [
        |_| (),
        |options| options.key_families = SigningKey::ALL.to_vec(),
        |options| options.project_id = Some("p".into()),
        |options| _ = options.expected_callers.insert(SigningKey::Seal, "x@".into()),
        |options| options.trusted_deployers.push("x".into()),
        |options| options.max_skew_seconds = 1.5,
        |options| options.period = "2026-10".parse().ok(),
    ];
    let evidence = changes.map(|change| {
        let mut options = CorroborateOptions::default();
        change(&mut options);
        try_run(&[call(10)], &[document(10)], &options).unwrap().evidence()
    });
    assert_eq!(BTreeSet::from_iter(&evidence).len(), changes.len());
    let [log, documents] = [call(10), document(10)].map(|text| sha256(text.as_bytes()));
    assert!(
        evidence[0].contains(&format!(r#"{{"audit_logs":["{log}"],"evidence":["{documents}"]}}"#))
    );
}

#[test]
fn leftover_calls_of_several_keys_keep_the_order_of_one_line() {
    let seal = call(20)
        .replace("compliance-evidence", "gateway-seal")
        .replace("compliance-bridge", "gateway");
    let options =
        CorroborateOptions { key_families: SigningKey::ALL.to_vec(), ..Default::default() };
    let run = try_run(&[format!("[{seal},{}]", call(10))], &[], &options).unwrap();
    assert_eq!(
        Vec::from_iter(run.findings().map(|found| found.time)),
        [time(21), time(11)].map(Some)
    );
}

#[test]
fn a_document_signed_in_the_same_instant_as_the_first_or_last_pair_is_at_the_edge() {
    let with = |more| clauses(&run(&[call(10), call(30)], &[document(10), document(30), more]));
    assert_ne!(with(document(5)), with(document(20)));
    assert_eq!(with(document(10).replace("b10", "another")), with(document(5)));
    assert_eq!(with(document(30).replace("b30", "another")), with(document(35)));
}

#[test]
fn a_document_outside_the_period_needs_no_call() {
    let log = [other_entry(-1), call(10), other_entry(DAY)];
    let run = run_for_the_day(&log, &[document(10), document(DAY + 5)]);
    assert_eq!(clauses(&run), [""; 0]);
}

#[test]
fn an_entry_that_outlives_signing_calls_does_not_show_that_none_has_expired() {
    let starts_late = ["export_starts_late.1"];
    for (log, due) in
        [("data_access", &[][..]), ("activity", &starts_late), ("system_event", &starts_late)]
    {
        let name = format!(r#"{{"logName":"projects/p/logs/cloudaudit.googleapis.com%2F{log}","#);
        let entries = [other_entry(-1).replacen('{', &name, 1), call(10), other_entry(DAY)];
        assert_eq!(clauses(&run_for_the_day(&entries, &[document(10)])), due, "{log}");
    }
}

#[test]
fn an_assumed_project_admits_its_account_to_its_own_keys_alone() {
    let outsider = |call: String| call.replace("@p.", "@q.");
    let decoy = outsider(call(5)).replace("projects/p/", "projects/q/");
    let log = [decoy, outsider(call(10))];
    let found = clauses(&run(&log, &[document(10)]));
    assert!(found.contains(&"unexpected_signer_principal.1".into()), "{found:?}");

    let told = CorroborateOptions { project_id: Some("q".into()), ..Default::default() };
    assert!(try_run(&log[1..], &[document(10)], &told).unwrap().verdict().is_verified());
}
