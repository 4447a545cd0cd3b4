//! The benchmark: `cargo bench -- [WORD]... [FILE]... [scale=FACTOR] [earlier=PROGRAM]`.
//!
//! It runs the rows whose names hold every word or, if files are given, times those instead.
//! It needs `openssl` and `cat`, GNU `time` for memory, and `python3` for a cold cache. A missed
//! target is marked, but only a run that ends with the wrong exit code makes the benchmark fail.
//!
//! `earlier=` names another build of the command, which is timed in the same rounds. The table then
//! has the speed-up over it, and the least that is wanted over the first release.
//!
//! `cargo bench --no-default-features` stands for a processor with no SHA instructions: OpenSSL
//! then does without them too. Build the earlier program in the same way.
//!
//! `SEALCHECK_PEERS` may name a program that does the same work with other libraries:
//! `sonic-rs FILE` parses JSON Lines, and `stateright 5` searches DistributedCBF with N = 5.

mod clock;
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

use measure::Run;
use rows::{Build, Memory, Row};

const PROGRAM: &str = env!("CARGO_BIN_EXE_sealcheck");

/// A row, and the same row for the earlier build.
type Pair = (Row, Option<Row>);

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

fn select(args: &[String]) -> Result<Vec<Pair>, Box<dyn Error>> {
    let (mut scale, mut earlier, mut words, mut files) = (1.0, None, Vec::new(), Vec::new());
    for arg in args {
        if let Some(factor) = arg.strip_prefix("scale=") {
            let factor =
                factor.parse().ok().filter(|&factor: &f64| factor.is_finite() && factor > 0.0);
            scale = factor.ok_or("scale= takes a number above 0")?;
        } else if let Some(program) = arg.strip_prefix("earlier=") {
            Run::new(program).words("--version").seconds()?;
            earlier = Some(Build { name: "earlier", program });
        } else if Path::new(arg).is_file() {
            files.push(arg.as_str());
        } else {
            words.push(arg.as_str());
        }
    }
    let rows_of = |build: Build| match files[..] {
        [] => rows::standard(&build, scale),
        _ => files.iter().flat_map(|file| rows::given(&build, file)).collect(),
    };
    let mut earlier = earlier.map(rows_of).unwrap_or_default().into_iter();
    let rows = rows_of(Build { name: "this", program: PROGRAM }).into_iter();
    // The library's rows run this program, whatever the build.
    let pair = |row: Row| {
        let earlier = earlier.next().filter(|_| row.run.command[0] == PROGRAM);
        (row, earlier)
    };
    let mut pairs = Vec::from_iter(rows.map(pair));
    pairs.retain(|(row, _)| words.iter().all(|word| row.name.contains(word)));
    if pairs.is_empty() {
        return Err(format!("no such file, and no row's name holds all of {words:?}").into());
    }
    Ok(pairs)
}

fn table(pairs: &[Pair]) -> Outcome {
    workload::discard_stale()?;
    pairs.iter().flat_map(|(row, _)| &row.needs).try_for_each(|workload| workload.make())?;

    let width = pairs.iter().map(|(row, _)| row.name.chars().count()).fold(3, usize::max);
    let print = |name: &str, rest: &str| println!("{name:width$} {}", rest.trim_end());
    let headings =
        ["ms", "against", "ms", "ratio", "target", "MiB", "target", "speed-up", "target", ""];
    print("row", &columns(headings));
    let mut exit = ExitCode::SUCCESS;
    for (row, earlier) in pairs {
        let figures = figures(row, earlier.as_ref()).unwrap_or_else(|error| {
            exit = ExitCode::FAILURE;
            format!("FAILED: {error}")
        });
        print(&row.name, &figures);
    }
    Ok(exit)
}

fn figures(row: &Row, earlier: Option<&Row>) -> io::Result<String> {
    let set_up = |row: &Row| row.setup.as_ref().map(Run::seconds).transpose();
    set_up(row)?;
    let earlier = earlier.filter(|earlier| set_up(earlier).is_ok()).map(|earlier| &earlier.run);
    let figures = measure::measure(&row.run, &row.baseline, earlier)?;
    let ratio = figures.seconds / figures.baseline_seconds;
    let speed_up = figures.earlier_seconds.map(|seconds| seconds / figures.seconds);
    let memory_target = row.memory_target.and_then(|target| match target {
        Memory::Mebibytes(most) => Some(most),
        Memory::TimesBaseline(factor) => Some(factor * row.baseline.memory()?),
    });
    let pairs = [
        row.target.zip(Some(ratio)),
        memory_target.zip(figures.memory),
        speed_up.zip(row.speed_up),
    ];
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
        &show(speed_up, 2),
        &show(speed_up.and(row.speed_up), 2),
        if missed { "missed" } else { "" },
    ]))
}

fn columns(cells: [&str; 10]) -> String {
    let [ms, against, their_ms, ratio, target, memory, most, speed_up, least, note] = cells;
    let time = format!("{ms:>8}  {against:10} {their_ms:>7} {ratio:>6} {target:>6}");
    format!("{time} {memory:>5} {most:>6} {speed_up:>8} {least:>6}  {note}")
}
