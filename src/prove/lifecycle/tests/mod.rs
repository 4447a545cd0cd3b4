//! The searches against SPEC.md, and the models' logs as real bytes.

mod bytes;
mod clauses;
mod scribe;
mod walks;

use super::*;
use crate::report::spec::SPEC;

fn search_with(set: &[(&str, &str)], max_states: Option<u64>) -> CheckResult {
    let budget = Budget { max_states, threads: 1, draw: false };
    ENTRY.instance(None, set).unwrap().check(budget).unwrap()
}

/// The cells of each row of the tables in SPEC.md whose header starts so, with no backticks.
fn table(header: &str) -> Vec<Vec<String>> {
    let tables = SPEC.split("\n\n").filter(|paragraph| paragraph.starts_with(header));
    let cells = |row: &str| {
        row.trim_matches('|').split('|').map(|cell| cell.trim().replace('`', "")).collect()
    };
    tables.flat_map(|table| table.lines().skip(2)).map(cells).collect()
}

/// The search, name and number of states of each part, by SPEC.md.
fn specified_parts() -> Vec<(String, String, u64)> {
    let rows = table("| Search | Part |").into_iter();
    rows.map(|row| (row[0].clone(), row[1].clone(), row[3].replace(',', "").parse().unwrap()))
        .collect()
}

#[test]
fn spec_names_every_part_and_their_states_add_up_to_the_pins() {
    let parts = specified_parts();
    let names: Vec<_> = parts.iter().flat_map(|(search, part, _)| [search, part]).collect();
    assert_eq!(names, parts::NAMES);
    for of_search in parts.chunk_by(|a, b| a.0 == b.0) {
        let instance = ENTRY.instance(Some(&of_search[0].0), &[]).unwrap();
        let pin = crate::prove::pins::pins().find(|pin| pin.instance == instance).unwrap();
        assert_eq!(of_search.iter().map(|part| part.2).sum::<u64>(), pin.states());
    }
}

#[test]
#[ignore = "needs a release build"]
fn each_quick_part_has_the_states_that_spec_says() {
    for (_, part, states) in specified_parts().iter().filter(|it| !it.0.ends_with("large")) {
        assert_eq!(search_with(&[("Search", part)], None).states, *states, "{part}");
    }
}

/// The numbers that the checker gives to what the rules remember depend on the threads.
#[test]
fn threads_change_no_result() {
    let instance = ENTRY.instance(Some("reused-seal"), &[]).unwrap();
    let [one, four] = [1, 4].map(|threads| Budget { max_states: None, threads, draw: false });
    assert_eq!(instance.check(one), instance.check(four));
}
