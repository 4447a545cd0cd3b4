//! What is told of a run whatever its verdict: money, actions, chains and the sample.

use super::archives::{check_batches, honest};
use super::clauses::hashed;
use super::clauses::payload::*;
use super::gateway::{batches, digest, successor};
use super::incidents::payment;
use super::{check, options, saved};
use crate::report::summary::{headline, not_checked};
use crate::{Audit, Mode, Options, Sampling, Start};

/// The counts and amounts that are committed, confirmed, refunded and open.
fn ledger(audit: &Audit) -> [(u64, f64); 4] {
    let [account] = &audit.ledger()[..] else { panic!("{:?}", audit.ledger()) };
    let totals = [account.committed, account.confirmed, account.refunded, account.open];
    totals.map(|total| (total.count(), total.amount()))
}

fn after(earlier: &mut Audit) -> Options {
    Options { checkpoint_bytes: Some(saved(earlier)), ..options(Mode::Stream) }
}

/// Two payments, a refund that is tried twice, an unledgered one, and a debit that stays open.
fn day_of_trade() -> Vec<String> {
    let endings = [commit('b'), refund('b'), noop('b'), commit('c'), unledgered('c'), commit('d')];
    hashed(&[payment(1, 0.1, 0.0), payment(2, 0.2, 10.0), endings.into()].concat())
}

#[test]
fn the_ledger_ends_each_debit_once() {
    let audit = check(&day_of_trade(), &options(Mode::Stream));
    assert!(audit.verdict().is_verified());
    assert_eq!(ledger(&audit), [(5, 30.3), (2, 0.3), (2, 20.0), (1, 10.0)]);
    let account = &audit.ledger()[0];
    let floors = Vec::from_iter(account.floors.iter().map(|it| (it.threshold, it.gamma, it.count)));
    assert_eq!((account.invariant.as_deref(), floors), (Some("cash"), vec![(20.0, 0.5, 5)]));

    let settled_again = consumed(&[settlement(), commit('b'), settlement().listing("b")]);
    let audit = check(&hashed(&settled_again), &options(Mode::Stream));
    assert_eq!(ledger(&audit), [(2, 20.0), (1, 10.0), (0, 0.0), (1, 10.0)]);
}

#[test]
fn a_period_counts_its_own_records_and_all_that_is_open() {
    let log = day_of_trade();
    let whole = ledger(&check(&log, &options(Mode::Stream)));
    for cut in 1..log.len() {
        let mut first = check(&log[..cut], &options(Mode::Stream));
        let resumed = after(&mut first);
        let (first, second) = (ledger(&first), ledger(&check(&log[cut..], &resumed)));
        for column in 0..3 {
            assert_eq!(first[column].0 + second[column].0, whole[column].0, "{cut}");
            assert!((first[column].1 + second[column].1 - whole[column].1).abs() < 1e-9, "{cut}");
        }
        assert_eq!(second[3], whole[3]);

        // Neither a repeat nor context is counted.
        assert_eq!(ledger(&check(&log, &resumed)), second, "{cut}");
        let from_sequence = vec![Start { chain_id: None, sequence: cut as u64 }];
        assert_eq!(
            ledger(&check(&log, &Options { from_sequence, ..options(Mode::Stream) })),
            second
        );
    }
}

#[test]
fn only_a_receipt_says_that_an_action_ran() {
    let ungoverned = decision().passing("ftra stpa opa").set("governed", false);
    let mut payloads = payment(1, 1.0, 0.0);
    for (seal, ending) in
        ["a", "b", "c"].into_iter().zip([refusal_receipt(), indeterminate_receipt(), other()])
    {
        let seal = format!("<{seal}>");
        let ending = ending.set("governance_decision_digest", &*seal);
        payloads.extend([ungoverned.clone(), consumption().set("seal_ref", seal), ending]);
    }
    let audit = check(&hashed(&payloads), &options(Mode::Stream));
    let [pay] = &audit.actions()[..] else { panic!() };
    assert_eq!((pay.governed, pay.ungoverned, pay.consumed), (1, 3, 4));
    assert_eq!((pay.accepted, pay.indeterminate, pay.refused), (1, 1, 1));
}

#[test]
fn the_sample_is_the_smallest_hashes_of_the_seals_that_this_run_saw_consumed() {
    let mut payloads = Vec::from_iter((0..30).flat_map(|it| payment(it, 1.0, 10.0 * it as f64)));
    payloads.extend(payloads.clone().into_iter().skip(3).step_by(7));
    let log = hashed(&payloads);
    for (size, seed) in [(5, "one"), (5, "two"), (99, "é")] {
        let sample = Some(Sampling { size, seed: seed.into() });
        let audit = check(&log, &Options { sample, ..options(Mode::Stream) });
        let mut due = Vec::from_iter((0..30).map(|it| (digest(&format!("s{it}")), 7 * it + 4)));
        due.sort_by_key(|(seal, _)| digest(&format!("{seed}:{seal}")));
        due.truncate(size);
        assert_eq!(Vec::from_iter(audit.sample().map(|it| (it.seal, it.site.line.unwrap()))), due);
    }
}

#[test]
fn a_chain_tells_its_stream_successor_keys_and_own_records() {
    let first = batches(&hashed(&payment(1, 1.0, 0.0)), 4);
    let all = [first.clone(), successor("next", &first[1])].concat();
    let audit = check_batches(&all, options(Mode::Stream));
    let [main, next] = audit.chains() else { panic!() };
    assert_eq!(
        (main.stream.as_deref(), main.successor.as_deref()),
        (Some("evidence"), Some("next"))
    );
    assert_eq!((main.records, next.records, &next.successor), (7, 4, &None));
    let names_restart = |audit| not_checked(audit).iter().any(|it| it.0 == "lost_at_restart");
    let unbroken = check_batches(&first, options(Mode::Stream));
    assert!(names_restart(&audit) && !names_restart(&unbroken));
    assert_eq!([&main.stated_key_ids, &next.stated_key_ids], [&["k"]; 2]);
    let dates = [main.first_time, main.last_time].map(|time| time.unwrap().to_string());
    assert_eq!(dates, ["2027-01-15T08:00:00Z", "2027-01-15T08:00:06Z"]);
    assert_eq!((audit.dates().first(), audit.dates().last()), (main.first_time, main.last_time));
}

#[test]
fn a_known_chain_with_no_record_and_no_successor_is_named_beside_the_verdict() {
    let (first, next) = (honest(), successor("next", &honest()[3]));
    let mut earlier = check_batches(&[&first[..], &next[..1]].concat(), options(Mode::Stream));
    let heard = check_batches(&next[1..], after(&mut earlier));
    assert_eq!(headline(&heard), "CONFORMANT (posture production)");
    assert_eq!(Vec::from_iter(heard.chains().iter().map(|chain| chain.records)), [0, 2]);
    let silent = headline(&check_batches(&first[3..], after(&mut earlier)));
    assert!(silent.contains("chain next was silent") && !silent.contains("main"), "{silent}");
}

#[test]
fn only_batches_that_all_state_a_posture_are_headed_with_it_alone() {
    for (older, due) in [
        (0, "CONFORMANT (posture production)"),
        (3, "CONFORMANT (posture production, but unstated in 3 batches)"),
        (4, "CONFORMANT (no posture stated)"),
    ] {
        let mut batches = honest();
        for batch in &mut batches[..older] {
            let first_schema = batch.attestation.replace("batch/2", "batch/1");
            batch.attestation = first_schema.replace(r#""deployment_posture":"production","#, "");
        }
        assert_eq!(headline(&check_batches(&batches, options(Mode::Stream))), due);
    }
}
