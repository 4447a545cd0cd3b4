//! The benchmark: `cargo bench -- [WORD]... [FILE]... [scale=FACTOR]`.
//!
//! It runs the rows whose names hold every word or, if files are given, times those instead.
//! It needs `openssl` and `cat`, and GNU `time` for memory. A missed target is marked, but only
//! a run that ends with the wrong exit code makes the benchmark fail.
//!
//! `SEALCHECK_PEERS` may name a program that does the same work with other libraries:
//! `sonic-rs FILE` parses JSON Lines, and `stateright 5` searches DistributedCBF with N = 5.

#[path = "../../src/crypto/mod.rs"]
#[allow(dead_code, unused_imports, reason = "only hashing and the test signer are used")]
mod crypto;
mod gateway;
mod json;
mod measure;
mod request;
#[path = "../support/rng.rs"]
mod rng;
mod rows;
mod workload;

use std::error::Error;
use std::fs::File;
use std::path::Path;
use std::process::ExitCode;
use std::{env, io};

use rows::{Memory, Row};

type Outcome = Result<ExitCode, Box<dyn Error>>;

fn main() -> ExitCode {
    let args = Vec::from_iter(env::args().skip(1));
    let outcome = match &args[..] {
        [flag, threads, file] if flag == "--library" => library(threads, file),
        [args @ .., flag] if flag == "--bench" => select(args).and_then(|rows| table(&rows)),
        // `cargo test --all-targets` starts it too, with no `--bench`.
        _ => Ok(ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

/// A program that uses the library. It is a process of its own, so that its memory is its own.
fn library(threads: &str, file: &str) -> Outcome {
    let mut options = sealcheck::Options::default();
    options.threads = threads.parse()?;
    let audit = sealcheck::verify([sealcheck::Input::reader(file, File::open(file)?)], &options)?;
    Ok(audit.verdict().exit_code().into())
}

fn select(args: &[String]) -> Result<Vec<Row>, Box<dyn Error>> {
    let (mut scale, mut words, mut rows) = (1.0, Vec::new(), Vec::new());
    for arg in args {
        if let Some(factor) = arg.strip_prefix("scale=") {
            let factor =
                factor.parse().ok().filter(|&factor: &f64| factor.is_finite() && factor > 0.0);
            scale = factor.ok_or("scale= takes a number above 0")?;
        } else if Path::new(arg).is_file() {
            rows.extend(rows::given(arg));
        } else {
            words.push(arg.as_str());
        }
    }
    if rows.is_empty() {
        rows = rows::standard(scale);
    }
    rows.retain(|row| words.iter().all(|word| row.name.contains(word)));
    if rows.is_empty() {
        return Err(format!("no such file, and no row's name holds all of {words:?}").into());
    }
    Ok(rows)
}

fn table(rows: &[Row]) -> Outcome {
    workload::discard_stale()?;
    rows.iter().flat_map(|row| &row.needs).try_for_each(|workload| workload.make())?;

    let width = rows.iter().map(|row| row.name.chars().count()).fold(3, usize::max);
    let print = |name: &str, rest: &str| println!("{name:width$} {}", rest.trim_end());
    print("row", &columns(["ms", "against", "ms", "ratio", "target", "MiB", "target", ""]));
    let mut exit = ExitCode::SUCCESS;
    for row in rows {
        let figures = figures(row).unwrap_or_else(|error| {
            exit = ExitCode::FAILURE;
            format!("FAILED: {error}")
        });
        print(&row.name, &figures);
    }
    Ok(exit)
}

fn figures(row: &Row) -> io::Result<String> {
    row.setup.as_ref().map(|setup| setup.seconds()).transpose()?;
    let figures = measure::measure(&row.run, &row.baseline)?;
    let ratio = figures.seconds / figures.baseline_seconds;
    let memory_target = row.memory_target.and_then(|target| match target {
        Memory::Mebibytes(most) => Some(most),
        Memory::TimesBaseline(factor) => Some(factor * row.baseline.memory()?),
    });
    let pairs = [row.target.zip(Some(ratio)), memory_target.zip(figures.memory)];
    let missed = pairs.into_iter().flatten().any(|(most, found)| found > most);
    let show = |value: Option<f64>, digits| value.map_or("-".into(), |v| format!("{v:.digits$}"));
    Ok(columns([
        &show(Some(figures.seconds * 1e3), 1),
        row.baseline.name(),
        &show(Some(figures.baseline_seconds * 1e3), 1),
        &show(Some(ratio), 2),
        &show(row.target, 2),
        &show(figures.memory, 0),
        &show(memory_target, 0),
        if missed { "missed" } else { "" },
    ]))
}

fn columns([ms, against, their_ms, ratio, target, memory, most, note]: [&str; 8]) -> String {
    format!(
        "{ms:>8}  {against:10} {their_ms:>7} {ratio:>6} {target:>6} {memory:>5} {most:>6}  {note}"
    )
}
