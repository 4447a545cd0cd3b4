//! The rows of SPEC.md, the variants of `Fault`, their code, wording and tests are one list.

use std::collections::BTreeSet;
use std::path::Path;

use super::{PASS, of_entries, of_records};
use crate::Clause;
use crate::fault::Classes;
use crate::report::spec::{SPEC, causes, rows};
use crate::terms::words;
use crate::verify::tests::gateway::{digest, field};

/// Each clause with the name of its fault, and its classes.
fn clauses() -> impl Iterator<Item = (Clause, &'static str, Classes)> {
    let all = Clause::ALL.iter().zip(Clause::FAULTS);
    all.map(|(&clause, &(fault, classes))| (clause, fault, classes))
}

/// The text of the file `path`, or of all that are below it, less what is named `tests`.
fn source(path: impl AsRef<Path>) -> String {
    let Ok(entries) = std::fs::read_dir(&path) else {
        return std::fs::read_to_string(path).unwrap();
    };
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_stem().is_some_and(|it| it != "tests")).map(source).collect()
}

fn snake_case(name: &str) -> String {
    let lower = |letter: char| match letter.is_ascii_uppercase() {
        true => format!("_{}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    };
    name.chars().map(lower).collect::<String>().trim_start_matches('_').into()
}

#[test]
fn the_rows_of_the_specification_are_the_faults() {
    let mut specified: Vec<_> =
        rows().map(|row| format!("{} {} {}", row.id, row.class, row.fault)).collect();
    for (clause, fault, classes) in clauses() {
        let row = format!("{clause} {} {fault}", format!("{classes:?}").to_lowercase());
        let at = specified.iter().position(|it| *it == row);
        specified.swap_remove(at.unwrap_or_else(|| panic!("SPEC.md has no row {row}")));
    }
    assert_eq!(specified, [""; 0], "these rows are repeated, or have no fault");
}

#[test]
fn each_fault_is_raised_and_worded() {
    let raising = ["src/evidence", "src/rules"].map(source).concat();
    let wording = source("src/report/sentence.rs");
    let [raised, worded] = [&raising, &wording].map(|text| BTreeSet::from_iter(words(text)));
    for (clause, fault, _) in clauses() {
        assert!(raised.contains(fault), "nothing raises {clause}, {fault}");
        assert!(worded.contains(fault), "nothing words {clause}, {fault}");
    }
}

#[test]
fn each_clause_has_a_test_with_a_control_and_each_of_its_classes() {
    let tests = source("src/verify/tests");
    for (clause, fault, classes) in clauses() {
        let name = format!("{}_{}_{}", clause.rule().name(), clause.number(), snake_case(fault));
        let mut bodies = tests.split("#[test]").map(str::trim_start);
        let test = bodies.find(|test| test.starts_with(&format!("fn {name}()")));
        let test = test.unwrap_or_else(|| panic!("there is no test {name}"));
        let body = test.split("\n}").next().unwrap();

        assert!(words(body).any(|word| word == "PASS"), "{name} has no control");
        let expects = |class| body.contains(&format!("{clause} {class}"));
        let due = (classes != Classes::Undecided, classes != Classes::Firm);
        assert_eq!((expects("firm"), expects("undecided")), due, "the classes in {name}");
    }
}

#[test]
fn whatever_can_be_undecided_has_an_honest_cause() {
    let explained = BTreeSet::from_iter(causes().flat_map(|cause| cause.clause_ids()));
    for (clause, _, classes) in clauses() {
        assert!(classes == Classes::Firm || explained.contains(&*clause.to_string()), "{clause}");
    }
}

#[test]
fn the_specification_cites_only_clauses_that_exist() {
    for cited in SPEC.split('`') {
        let Some((rule, number)) = cited.split_once('.') else { continue };
        let is_rule = Clause::ALL.iter().any(|clause| clause.rule().name() == rule);
        if is_rule && number.parse::<u8>().is_ok() {
            assert!(Clause::ALL.iter().any(|clause| clause.to_string() == cited), "{cited}");
        }
    }
}

/// Whether SPEC.md has a heading, or a paragraph that opens in bold, with this title.
fn has_section(title: &str) -> bool {
    let is_heading =
        |line: &str| line.starts_with('#') && line.trim_start_matches(['#', ' ']) == title;
    let is_in_bold = |line: &str| {
        let bold = line.strip_prefix("**").and_then(|rest| rest.split("**").next());
        bold.is_some_and(|bold| bold.trim_end_matches('.') == title)
    };
    SPEC.lines().any(|line| is_heading(line) || is_in_bold(line))
}

#[test]
fn the_code_cites_only_sections_that_exist() {
    let code = source("src") + &source("src/verify/tests");
    let comments = code.lines().filter(|line| line.trim_start().starts_with("//"));
    let mut titles = BTreeSet::new();
    for (_, mut rest) in comments.filter_map(|line| line.split_once("SPEC.md")) {
        let next = |rest| [", \"", " and \""].iter().find_map(|it| str::strip_prefix(rest, it));
        while let Some((title, after)) = next(rest).and_then(|rest| rest.split_once('"')) {
            titles.insert(title);
            rest = after;
        }
    }
    assert!(titles.contains("Repeats") && titles.contains("Outages"));
    titles.retain(|title| !has_section(title));
    assert_eq!(titles, BTreeSet::new());
}

#[test]
fn each_link_within_the_specification_leads_to_a_heading() {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        title.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let anchors = BTreeSet::from_iter(SPEC.lines().filter(|it| it.starts_with('#')).map(anchor));
    for link in SPEC.split("](#").skip(1).filter_map(|rest| rest.split(')').next()) {
        assert!(anchors.contains(link), "{link}");
    }
}

/// The lines of the first block of code under `heading`.
fn sample(heading: &str) -> Vec<&'static str> {
    let lines = SPEC.lines().skip_while(|line| line.trim_start_matches("### ") != heading);
    let block = lines.skip_while(|line| !line.starts_with("```")).skip(1);
    block.take_while(|line| *line != "```").collect()
}

#[test]
fn the_samples_pass_and_the_worked_hash_is_right() {
    assert_eq!(of_entries(&[sample("A sample event").join("\n")]), PASS);
    let (record, parts) = (sample("A sample record").join("\n"), sample("A worked hash"));
    assert_eq!(digest(&parts.concat()), field(&record, "record_hash"));
    assert_eq!(of_records(&[record]), PASS);
}
