//! SPEC.md, "Why each clause is there".

use std::collections::BTreeSet;

use super::scribe::Scribe;
use super::*;
use crate::explore::{Counterexample, Model, reachable};
use crate::fault::{Class, Classes};
use crate::prove::lifecycle::checker::RaisedClauses;

/// Each clause that the promise needs, a part that shows so, and the length of its shortest log.
fn needed() -> Vec<(String, String, usize)> {
    let mut all = Vec::new();
    for row in table("| Part | Clauses that it needs") {
        for (clause, length) in row[1].split(", ").map(|it| it.split_once(' ').unwrap()) {
            all.push((clause.into(), row[0].clone(), length.parse().unwrap()));
        }
    }
    all
}

fn kept() -> Vec<String> {
    let rows = table("| Kept because |");
    rows.iter().flat_map(|row| row[1].split(", ")).map(String::from).collect()
}

/// The search is breadth-first, so a limit that is high enough to find one finds a shortest.
fn counterexample(part: &str, without: &str) -> Option<Counterexample> {
    let mut max_states = 100;
    loop {
        let result = search_with(&[("Search", part), ("Without", without)], Some(max_states));
        let never_passes = result.properties[0].counterexample.clone();
        if never_passes.is_some() || !result.hit_limit {
            return never_passes;
        }
        max_states *= 4;
    }
}

#[test]
fn each_clause_of_the_joins_is_needed_or_has_a_reason() {
    let mut listed: Vec<_> = needed().into_iter().map(|it| it.0).chain(kept()).collect();
    let mut of_joins = WITHOUT[1..].to_vec();
    listed.sort();
    of_joins.sort();
    assert_eq!(listed, of_joins);
    assert!(of_joins.iter().all(|id| Clause::ALL.iter().any(|it| it.to_string() == *id)));
}

#[test]
fn without_a_needed_clause_a_log_breaks_the_promise_and_verify_finds_only_that_clause() {
    for (clause, part, length) in needed() {
        let run = counterexample(&part, &clause).unwrap_or_else(|| panic!("{clause}"));
        assert_eq!(run.steps.len(), length, "{clause}");

        let letters = select(ALPHABETS, &part)[0].1.letters();
        let mut scribe = Scribe::new(false, usize::MAX);
        for step in &run.steps {
            scribe.write(*letters.iter().find(|it| it.to_string() == step.action).unwrap());
        }
        let found: BTreeSet<_> = scribe.findings().iter().map(|it| it.2.to_string()).collect();
        assert_eq!(found, BTreeSet::from([clause]));
    }
}

#[test]
#[ignore = "needs a release build"]
fn no_clause_that_is_only_kept_has_a_counterexample() {
    for clause in kept() {
        assert_eq!(search_with(&[("Without", &clause)], None).violated().len(), 0, "{clause}");
    }
}

/// So the model's faults do happen, and each of these clauses would accuse if it were firm.
#[test]
#[ignore = "needs a release build"]
fn an_honest_fault_breaks_each_clause_of_the_joins_that_can_be_undecided() {
    let model = Honest::new(&select(DEPLOYMENTS, "faults"), None, false);
    let (actions, mut broken) = (model.actions(), BTreeSet::new());
    for state in reachable(&model) {
        for &action in &actions {
            let mut raised = RaisedClauses::new();
            model.take(&state, action, &mut raised);
            broken.extend(raised.iter().filter(|it| it.1 == Class::Undecided).map(|it| it.0));
        }
    }
    let clauses = Clause::ALL.iter().zip(Clause::FAULTS);
    let unbroken = clauses.filter(|(it, fault)| fault.1 != Classes::Firm && !broken.contains(it));
    let mut unbroken: Vec<_> = unbroken.map(|(clause, _)| clause.to_string()).collect();
    unbroken.retain(|id| WITHOUT.contains(&&**id));
    unbroken.sort();
    let mut specified: Vec<_> = table("| Undecided because |")
        .iter()
        .flat_map(|row| row[1].split(", ").map(String::from))
        .collect();
    specified.sort();
    assert_eq!(unbroken, specified);
}
