//! What is timed, against what, and the targets.

use std::env;

use crate::measure::{Baseline, Run};
use crate::workload::{Kind, Shape, Workload, scratch};

const SHAPES: [(&str, Shape); 9] = [
    ("array", Shape::Array),
    ("redis", Shape::Redis),
    ("indented", Shape::Indented),
    ("shuffled", Shape::Shuffled),
    ("extra-members", Shape::ExtraMembers),
    ("non-ascii-raw", Shape::NonAsciiRaw),
    ("non-ascii-escaped", Shape::NonAsciiEscaped),
    ("new-plans", Shape::NewPlans),
    ("failing", Shape::Failing),
];
/// The most that a small input may take, as a multiple of hashing it.
const SMALL: f64 = 2.0;

pub struct Row {
    pub name: String,
    pub needs: Vec<Workload>,
    /// Makes a file that `run` reads. It is not timed.
    pub setup: Option<Run>,
    pub run: Run,
    pub baseline: Baseline,
    /// The most time, as a multiple of the baseline's.
    pub target: Option<f64>,
    pub memory_target: Option<Memory>,
}

#[derive(Clone, Copy)]
pub enum Memory {
    Mebibytes(f64),
    TimesBaseline(f64),
}

impl Row {
    fn new(name: &str, run: Run, baseline: Baseline, target: Option<f64>) -> Self {
        let name = name.into();
        Self { name, needs: vec![], setup: None, run, baseline, target, memory_target: None }
    }

    /// Against hashing `log`.
    fn on(log: &Workload, name: &str, run: Run, target: Option<f64>) -> Self {
        let baseline = Baseline::hashing(&log.path());
        Self { needs: vec![log.clone()], ..Self::new(name, run, baseline, target) }
    }
}

fn sealcheck(words: &str) -> Run {
    Run::new(env!("CARGO_BIN_EXE_sealcheck")).words(words)
}

fn library(threads: usize) -> Run {
    let this = env::current_exe().expect("the benchmark's own path");
    Run::new(&this.to_string_lossy()).words(&format!("--library {threads}"))
}

fn peers(words: &str) -> Option<Run> {
    Some(Run::new(&env::var("SEALCHECK_PEERS").ok()?).words(words))
}

pub fn given(file: &str) -> Vec<Row> {
    let run = |threads| Run {
        exits: &[0, 1],
        ..sealcheck(&format!("verify --threads {threads}")).path(file)
    };
    let row = |name: &str, threads| Row::new(name, run(threads), Baseline::hashing(file), None);
    vec![row(file, 2), row(&format!("{file} one-thread"), 1)]
}

pub fn standard(scale: f64) -> Vec<Row> {
    let scaled = |count: f64| (count * scale).ceil() as usize;
    let mut rows = logs(Kind::Trace, scaled(1e6), 1.5, 3.0);
    rows.extend(logs(Kind::Stream, scaled(5e5), 2.25, 4.0));
    rows.extend([archive(scaled(2e4)), archive(scaled(13e4))]);
    rows.extend(proofs());
    rows.extend(fixtures());
    rows
}

/// `usual` is the target for JSON Lines in a file, `other` for anything else on two threads.
fn logs(kind: Kind, count: usize, usual: f64, other: f64) -> Vec<Row> {
    let mode = format!("{kind:?}").to_lowercase();
    let log = |shape, count: usize| Workload::Log(kind, shape, 0..count.max(1));
    let command = |threads: usize| sealcheck(&format!("verify --threads {threads} --{mode}"));
    let verify = |log: &Workload, threads| {
        let fails = matches!(log, Workload::Log(_, Shape::Failing, _));
        Run { exits: if fails { &[1] } else { &[0] }, ..command(threads).path(&log.path()) }
    };
    let (full, other) = (log(Shape::Lines, count), Some(other));
    let mut rows = Vec::new();

    for (threads, suffix, target) in [(2, "", other), (1, " one-thread", None)] {
        let mut add =
            |log, name, run| rows.push(Row::on(log, &format!("{name}{suffix}"), run, target));
        add(&full, "file", verify(&full, threads));
        add(&full, "pipe", Run { piped: Some(full.path()), ..command(threads).path("-") });
        add(&full, "library", library(threads).path(&full.path()));
        for (name, shape) in SHAPES {
            let log = log(shape, count / 4);
            rows.push(Row::on(&log, &format!("{name}{suffix}"), verify(&log, threads), target));
        }
    }
    (rows[0].target, rows[0].memory_target) = (Some(usual), Some(Memory::Mebibytes(64.0)));

    // A format costs next to nothing until there are findings to write.
    let failing = log(Shape::Failing, count / 4);
    for format in ["json", "html", "oscal"] {
        let run = verify(&failing, 2).words("--format").words(format);
        rows.push(Row::on(&failing, &format!("failing {format}"), run, other));
    }
    let run = verify(&failing, 2).words("--format json --max-findings all");
    rows.push(Row::on(&failing, "failing json all-findings", run, None));

    let next = Workload::Log(kind, Shape::Lines, count..2 * count);
    let saved = scratch("checkpoint");
    let save = verify(&full, 2).words("--checkpoint-out").path(&saved);
    let resume = verify(&next, 2).words("--checkpoint").path(&saved);
    let resume = Row::on(&next, "checkpoint-in", resume, other);
    rows.push(Row::on(&full, "checkpoint-out", save.clone(), other));
    rows.push(Row { needs: vec![full.clone(), next], setup: Some(save), ..resume });

    for count in [10, 1000] {
        let small = log(Shape::Lines, count);
        rows.push(Row::on(&small, &format!("small {count}"), verify(&small, 2), Some(SMALL)));
    }
    let tenth = log(Shape::Lines, count / 10);
    rows.push(Row {
        baseline: Baseline::Run("a tenth", verify(&tenth, 2)),
        memory_target: Some(Memory::TimesBaseline(10.0)),
        needs: vec![full.clone(), tenth],
        ..Row::on(&full, "tenfold", verify(&full, 2), Some(12.0))
    });
    rows.extend(peers("sonic-rs").map(|parse| Row {
        baseline: Baseline::Run("sonic-rs", parse.path(&full.path())),
        ..Row::on(&full, "peer", verify(&full, 2), None)
    }));
    rows.into_iter().map(|row| Row { name: format!("{mode} {}", row.name), ..row }).collect()
}

fn archive(batches: usize) -> Row {
    let archive = Workload::Archive(batches);
    let key = format!("{}/key.pem", archive.path());
    let run = sealcheck("verify --threads 2 --custody-key").path(&key).path(&archive.path());
    let row =
        Row::new(&format!("archive {batches}"), run, Baseline::Signatures(batches), Some(1.0));
    Row { needs: vec![archive], ..row }
}

fn proofs() -> [Row; 2] {
    let (name, run) = ("prove DistributedCBF N=5", sealcheck("prove DistributedCBF --set N=5"));
    let large = match peers("stateright 5") {
        Some(peer) => Row {
            memory_target: Some(Memory::TimesBaseline(0.5)),
            ..Row::new(name, run, Baseline::Run("stateright", peer), Some(0.25))
        },
        None => Row::new(name, run, Baseline::OneSecond, None),
    };
    [Row::new("prove all", sealcheck("prove"), Baseline::OneSecond, Some(1.0)), large]
}

/// Cargo starts a benchmark in the package's folder.
fn fixtures() -> [Row; 4] {
    let row = |name, run, file| Row::new(name, run, Baseline::hashing(file), Some(SMALL));
    let (log, report) = ("fixtures/stream/conformant.jsonl", "fixtures/report/attested.json");
    let result = scratch("result.json");
    let save = Run { output: Some(result.clone()), ..sealcheck("verify --format json").path(log) };
    let trust = "--jwks fixtures/report/jwks.json --parties fixtures/report/parties.json";
    [
        Row {
            setup: Some(save),
            ..row("small replay", sealcheck("replay").path(&result).path(log), log)
        },
        row("small canonical", sealcheck("canonical").path(report), report),
        row("small explain", sealcheck("explain single_use"), report),
        row("small verify-report", sealcheck("verify-report").path(report).words(trust), report),
    ]
}
