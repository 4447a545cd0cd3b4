//! Which findings make one incident, and what is told of each.

use std::collections::BTreeSet;

use super::archives::{check_batches, check_folder};
use super::clauses::payload::*;
use super::clauses::{hashed, texts};
use super::gateway::{batches, digest, successor, with_digests};
use super::{Scratch, check, options, saved};
use crate::rng::Rng;
use crate::{Audit, Finding, Format, Mode, Options, Start};

/// The seven records of a payment that runs, a second apart from `start`.
pub fn payment(number: usize, cost: f64, start: f64) -> Vec<Payload> {
    let (seal, debit) = (format!("<s{number}>"), format!("{number:032x}"));
    let commit = commit('a').set("debit_id", &*debit).set("cost", cost);
    let commit = commit.set("state_after", 100.0 - cost).set("h_next", 80.0 - cost);
    let payloads = [
        commit,
        decision(),
        issuance().set("seal_ref", &*seal),
        consumption().set("seal_ref", &*seal),
        execution().set("seal_ref", &*seal),
        receipt().set("governance_decision_digest", &*seal),
        settlement().set("seal_ref", &*seal).with(&format!(r#""debit_ids":["{debit}"]"#)),
    ];
    (0..).zip(payloads).map(|(step, payload)| payload.at(start + f64::from(step))).collect()
}

fn changed(mut payloads: Vec<Payload>, at: usize, members: &str) -> Vec<Payload> {
    payloads[at] = payloads[at].clone().with(members);
    payloads
}

fn of_stream(payloads: &[Payload]) -> Audit {
    check(&hashed(payloads), &options(Mode::Stream))
}

/// Each finding as `incident clause amount`.
fn told(audit: &Audit) -> Vec<String> {
    let told = |it: Finding| {
        let amount = it.amount.map_or("-".into(), |amount| amount.to_string());
        format!("{} {} {amount}", it.incident, it.clause)
    };
    audit.findings().map(told).collect()
}

/// Each cause as `clause incidents amount`, in the order of the table.
fn causes(audit: &Audit) -> Vec<String> {
    let rows = audit.causes().into_iter().map(|it| {
        let amount = it.amounts.iter().fold(0.0, |sum, (_, total)| sum + total.amount());
        format!("{} {} {amount}", it.clause, it.incidents)
    });
    rows.collect()
}

fn written(audit: &Audit, format: Format) -> String {
    let mut bytes = Vec::new();
    audit.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

const FAILED_TIER: &str = r#""outcomes":[["ftra","FAIL"]]"#;

#[test]
fn a_replayed_seal_is_one_incident_whose_settlement_gives_its_amount() {
    let mut payloads = payment(1, 12.5, 0.0);
    payloads.splice(6..6, payloads[3..6].to_vec());
    let audit = of_stream(&payloads);
    assert_eq!(told(&audit), ["1 single_use.3 12.5", "1 single_use.1 12.5", "1 single_use.5 12.5"]);
    assert_eq!((audit.incidents(), causes(&audit)), (1, vec!["single_use.3 1 12.5".into()]));

    let first = audit.findings().next().unwrap();
    assert_eq!(first.time.unwrap().to_string(), "2027-01-15T08:00:03Z");
    let texts = [first.trace_id(), first.action(), first.seal(), first.debit()].map(Option::unwrap);
    assert_eq!(texts, ["7", "pay", &digest("s1"), &format!("{:032x}", 1)]);
    assert_eq!(first.values(), format!(r#"{{"seal":"{}"}}"#, digest("s1")));
}

#[test]
fn a_consumption_links_a_decision_to_its_seal_and_a_trace_id_links_nothing() {
    let unsound = |number, cost, start| {
        changed(changed(payment(number, cost, start), 1, FAILED_TIER), 2, FAILED_TIER)
    };
    let audit = of_stream(&[unsound(1, 5.0, 0.0), unsound(2, 7.0, 10.0)].concat());
    let incidents = Vec::from_iter(audit.findings().map(|it| (it.incident, it.amount.unwrap())));
    assert_eq!(incidents, [[(1, 5.0); 3], [(2, 7.0); 3]].concat());
    assert_eq!(causes(&audit), ["reachable.4 2 12"]);
}

#[test]
fn the_cause_is_the_first_firm_finding() {
    let mut payloads = payment(1, 9.0, 0.0);
    payloads.splice(3.., payment(1, 9.0, 72.0 * HOUR).split_off(3));
    let audit = of_stream(&payloads);
    assert_eq!(told(&audit), ["1 settlement.18 9", "1 no_direct_bind.9 9"]);
    assert_eq!(causes(&audit), ["no_direct_bind.9 1 9"]);
    let days = Vec::from_iter(audit.findings().map(|it| it.time.unwrap().day().to_string()));
    assert_eq!(days, ["2027-01-15", "2027-01-18"]);
}

#[test]
fn what_is_overdue_keeps_its_own_date_and_amount_across_a_checkpoint() {
    let log = hashed(&[&payment(1, 3.0, 0.0)[..6], &payment(2, 4.0, 48.0 * HOUR)].concat());
    let whole = check(&log, &options(Mode::Stream));
    assert_eq!(told(&whole), ["1 settlement.18 3", "2 settlement.19 -"]);
    let times = |audit: &Audit| Vec::from_iter(audit.findings().map(|it| it.time.unwrap()));
    assert_eq!(times(&whole)[1].to_string(), "2027-01-15T08:00:03Z");

    let checkpoint_bytes = Some(saved(&mut check(&log[..6], &options(Mode::Stream))));
    let later = check(&log[6..], &Options { checkpoint_bytes, ..options(Mode::Stream) });
    assert_eq!((told(&later), times(&later)), (told(&whole), times(&whole)));
}

#[test]
fn a_hole_is_one_incident_with_what_it_cuts_but_hides_no_firm_finding() {
    let overdraft = payment(3, 95.0, 20.0);
    let mut log = hashed(&[payment(1, 1.0, 0.0), payment(2, 2.0, 10.0), overdraft].concat());
    log.drain(6..11);
    let audit = check(&log, &options(Mode::Stream));
    assert_eq!(causes(&audit), ["chain_continuity.5 1 0", "cbf_barrier.4 1 95"]);
    assert_eq!(audit.findings().filter(|it| it.incident == 1).count(), 4);
}

#[test]
fn a_missing_batch_and_an_edited_one_are_an_incident_each() {
    let payloads = [1, 2, 3].map(|number| payment(number, number as f64, 10.0 * number as f64));
    let mut batches = batches(&hashed(&payloads.concat()), 3);
    batches[1].data = batches[1].data.replace(r#"accepted\":true"#, r#"accepted\": true"#);
    batches.remove(5);
    let audit = check_batches(&batches, options(Mode::Stream));
    assert_eq!(causes(&audit), ["custody_digest.3 1 1", "custody_continuity.1 1 0"]);
    let of_batches = audit.findings().filter(|it| it.index.is_none());
    assert_eq!(Vec::from_iter(of_batches.map(|it| it.time.is_some())), [true; 2]);
    assert_eq!(audit.findings().count(), 7);
    assert_eq!(audit.causes()[0].example.action.as_deref(), Some("pay"));
}

#[test]
fn an_entry_that_no_rule_joins_still_tells_its_action() {
    let payloads = [preview().passing("opa"), issuance().set("governed", "yes"), execution()];
    let events = Vec::from_iter(texts(&payloads).iter().map(|event| with_digests(event)));
    let trace = check(&events, &options(Mode::Trace));
    assert_eq!(told(&trace), ["1 coverage.3 -", "2 schema.7 -", "2 no_direct_bind.1 -"]);
    for audit in [trace, of_stream(&payloads)] {
        assert!(audit.findings().all(|it| it.action().is_some_and(|action| action == "pay")));
    }
}

/// Sixty slips in a sum, then one overdraft, and then one debit that is never settled.
fn noisy() -> Vec<String> {
    let slip = |number| changed(payment(number, 1.0, 10.0 * number as f64), 0, r#""h_next":79.5"#);
    let mut payloads = Vec::from_iter((1..=60).flat_map(slip));
    payloads.extend(payment(61, 250_100.0, 700.0));
    payloads.extend([commit('b').at(800.0), decision().at(3.0 * HOUR)]);
    hashed(&payloads)
}

#[test]
fn the_rare_cause_is_on_top_and_in_every_format_whatever_the_limit() {
    let all = check(&noisy(), &options(Mode::Stream));
    let few = check(&noisy(), &Options { max_findings: 1, ..options(Mode::Stream) });
    let due = ["cbf_barrier.4 1 250100", "cbf_barrier.6 60 60", "settlement.18 1 10"];
    assert_eq!(causes(&all), due);
    assert_eq!((few.causes(), few.incidents()), (all.causes(), 62));
    assert_eq!(told(&few), ["1 cbf_barrier.6 1", "61 cbf_barrier.4 250100", "62 settlement.18 10"]);

    let counts = few.clauses().map(|it| (it.clause.to_string(), it.findings, it.undecided));
    let due = [("cbf_barrier.4", 1, 0), ("cbf_barrier.6", 60, 0), ("settlement.18", 1, 1)];
    assert_eq!(Vec::from_iter(counts), due.map(|(id, all, undecided)| (id.into(), all, undecided)));
    let slips = few.clauses().nth(1).unwrap().dates;
    let dates = [slips.first(), slips.last()].map(|time| time.unwrap().to_string());
    assert_eq!(dates, ["2027-01-15T08:00:10Z", "2027-01-15T08:10:00Z"]);

    for format in [Format::Text, Format::Json, Format::Html, Format::Oscal] {
        let output = written(&few, format);
        assert!(output.contains("250,000") && output.contains("neither confirmed"));
    }
    let text = written(&few, Format::Text);
    assert!(text.lines().nth(4).unwrap().ends_with("2027-01-15  250,100.00 cash"), "{text}");
    assert_eq!(written(&all, Format::Csv).lines().count(), 63);
    assert!(few.write(Format::Csv, &mut Vec::new()).is_err());
}

#[test]
fn incidents_are_counted_exactly_beyond_those_that_stay_open() {
    let event = |number: usize| execution().set("seal_ref", format!("s{}", number / 2)).text();
    let events = Vec::from_iter((0..80_000).map(event));
    let audit = check(&events, &Options { max_findings: 4, ..options(Mode::Trace) });
    assert_eq!(causes(&audit), ["no_direct_bind.1 40000 0"]);
    assert_eq!(Vec::from_iter(audit.findings().map(|it| it.incident)), [1, 1, 2, 2]);
    assert!(audit.findings.kept().len() <= 100);
}

#[test]
fn the_start_that_a_slice_is_advised_is_the_least_that_passes() {
    let log = hashed(&[payment(1, 1.0, 0.0), payment(2, 2.0, 10.0)].concat());
    for (cut, is_archive) in (1..7).flat_map(|cut| [(cut, false), (cut, true)]) {
        let run = |start: Option<u64>| {
            let chain_id = is_archive.then(|| "main".into());
            let from_sequence = Vec::from_iter(start.map(|sequence| Start { chain_id, sequence }));
            let options = Options { from_sequence, ..options(Mode::Stream) };
            match is_archive {
                true => check_batches(&batches(&log[cut..], 3), options),
                false => check(&log[cut..], &options),
            }
        };
        let audit = run(None);
        let Some(start) = audit.chains()[0].clean_start else {
            assert!(audit.verdict().is_verified());
            continue;
        };
        let flag = format!("--from-sequence {}{start} ", if is_archive { "main=" } else { "" });
        assert!(written(&audit, Format::Text).replace('\n', " ").contains(&flag));
        assert!(run(Some(start)).verdict().is_verified(), "{cut}");
        assert!(!run(Some(start - 1)).verdict().is_verified(), "{cut}");
    }
}

#[test]
fn no_start_is_advised_that_would_pass_over_a_hole() {
    let first = batches(&hashed(&payment(1, 1.0, 0.0)), 4);
    let beheaded = &successor("next", &first[1])[1..];
    let checkpoint_bytes = Some(saved(&mut check_batches(&first, options(Mode::Stream))));
    for audit in [
        check_batches(&[&first, beheaded].concat(), options(Mode::Stream)),
        check_batches(beheaded, Options { checkpoint_bytes, ..options(Mode::Stream) }),
    ] {
        let text = written(&audit, Format::Text);
        assert!(text.contains("0 to 1 are missing") && !text.contains("--from-seq"), "{text}");
    }
}

#[test]
fn every_finding_of_a_jumbled_log_is_in_one_incident_whatever_the_limit() {
    let mut rng = Rng(21);
    for round in 0..120 {
        let start = |number| 0.4 * HOUR * number as f64;
        let mut payloads = Vec::from_iter((0..6).flat_map(|it| payment(it, 2.0, start(it))));
        for _ in 0..rng.below(8) {
            payloads.insert(rng.below(payloads.len()), rng.pick(&payloads).clone());
        }
        let mut log = hashed(&payloads);
        for _ in 0..rng.below(5) {
            let at = rng.below(log.len());
            match rng.below(3) {
                0 => _ = log.remove(at),
                1 => log[at] = log[at].replace("pay\\", "give\\"),
                _ => log.insert(rng.below(log.len()), log[at].clone()),
            }
        }
        let archive = (round % 6 == 0).then(Scratch::new);
        if let Some(scratch) = &archive {
            batches(&log, 9).iter().for_each(|batch| batch.store(scratch, "archive"));
        }
        let [all, few] = [usize::MAX, 0].map(|max_findings| {
            let mut options = Options { max_findings, ..options(Mode::Stream) };
            options.expected.settled = true;
            match &archive {
                Some(scratch) => check_folder(scratch, "archive", options),
                None => check(&log, &options),
            }
        });
        let numbers = BTreeSet::from_iter(all.findings().map(|it| it.incident));
        assert_eq!(numbers, (1..=all.incidents()).collect());
        assert_eq!(all.causes().iter().map(|it| it.incidents).sum::<u64>(), all.incidents());
        assert_eq!(few.causes(), all.causes());
        assert!(few.findings().all(|listed| all.findings().any(|it| it == listed)));
        assert!(written(&few, Format::Text).lines().count() > 3);
    }
}
