//! What is timed, against what, and the targets.

use std::env;

use crate::clock::Moment;
use crate::measure::{Baseline, HAS_KERNELS, Run};
use crate::request::{Kind, Shape};
use crate::workload::{Workload, record_hash, scratch};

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
    /// The least speed-up over the first release.
    pub speed_up: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Memory {
    Mebibytes(f64),
    TimesBaseline(f64),
}

impl Row {
    fn new(name: &str, run: Run, baseline: Baseline, target: Option<f64>) -> Self {
        let name = name.into();
        Self {
            name,
            needs: vec![],
            setup: None,
            run,
            baseline,
            target,
            memory_target: None,
            speed_up: None,
        }
    }

    /// Against hashing `log`.
    fn on(log: &Workload, name: &str, run: Run, target: Option<f64>) -> Self {
        let baseline = Baseline::hashing(&[log.path()]);
        Self { needs: vec![log.clone()], ..Self::new(name, run, baseline, target) }
    }
}

/// A `sealcheck` command. Each build reads only the checkpoints and results that it wrote.
pub struct Build<'a> {
    pub name: &'a str,
    pub program: &'a str,
}

impl Build<'_> {
    fn run(&self, words: &str) -> Run {
        Run::new(self.program).words(words)
    }

    fn scratch(&self, name: &str) -> String {
        scratch(&format!("{}-{name}", self.name))
    }
}

fn library(threads: usize) -> Run {
    let this = env::current_exe().expect("the benchmark's own path");
    Run::new(&this.to_string_lossy()).words(&format!("--library {threads}"))
}

fn peers(words: &str) -> Option<Run> {
    Some(Run::new(&env::var("SEALCHECK_PEERS").ok()?).words(words))
}

pub fn given(build: &Build, file: &str) -> Vec<Row> {
    let run = |threads| Run {
        exits: &[0, 1],
        ..build.run(&format!("verify --threads {threads}")).path(file)
    };
    let row = |name: &str, threads| Row::new(name, run(threads), Baseline::hashing(&[file]), None);
    vec![row(file, 2), row(&format!("{file} one-thread"), 1)]
}

pub fn standard(build: &Build, scale: f64) -> Vec<Row> {
    let scaled = |count: f64| (count * scale).ceil() as usize;
    let mut rows = logs(build, Kind::Trace, scaled(1e6));
    rows.extend(logs(build, Kind::Stream, scaled(5e5)));
    rows.extend(archives(build, scaled));
    rows.extend(proofs(build));
    rows.extend(fixtures(build));
    rows
}

fn logs(build: &Build, kind: Kind, count: usize) -> Vec<Row> {
    // `usual` is the target for JSON Lines in a file, `other` for anything else on two threads.
    let (usual, speed_up, other) = match (kind, HAS_KERNELS) {
        (Kind::Trace, true) => (1.2, Some(1.15), 3.0),
        (Kind::Trace, false) => (1.5, Some(1.3), 3.0),
        (Kind::Stream, true) => (1.5, Some(1.2), 4.0),
        (Kind::Stream, false) => (2.25, None, 4.0),
    };
    let mode = format!("{kind:?}").to_lowercase();
    let log = |shape, count: usize| Workload::Log(kind, shape, 0..count.max(1));
    let command = |threads: usize| build.run(&format!("verify --threads {threads} --{mode}"));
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
    rows[0].speed_up = speed_up;
    if let Some(row) = rows.iter_mut().find(|row| row.name == "failing" && kind == Kind::Trace) {
        (row.target, row.speed_up) = (Some(1.5), Some(1.5));
    }

    // A format costs next to nothing until there are findings to write.
    let failing = log(Shape::Failing, count / 4);
    for format in ["json", "html", "oscal"] {
        let run = verify(&failing, 2).words("--format").words(format);
        rows.push(Row::on(&failing, &format!("failing {format}"), run, other));
    }
    for format in ["json", "csv"] {
        let run = verify(&failing, 2).words("--max-findings all --format").words(format);
        rows.push(Row::on(&failing, &format!("failing {format} all-findings"), run, None));
    }

    let next = Workload::Log(kind, Shape::Lines, count..2 * count);
    let saved = build.scratch("checkpoint");
    let save = verify(&full, 2).words("--checkpoint-out").path(&saved);
    let resume = verify(&next, 2).words("--checkpoint").path(&saved);
    let resume = Row::on(&next, "checkpoint-in", resume, other);
    rows.push(Row::on(&full, "checkpoint-out", save.clone(), other));
    rows.push(Row { needs: vec![full.clone(), next], setup: Some(save), ..resume });

    for (name, log, options) in
        [("replay", &full, ""), ("replay all-findings", &failing, "--max-findings all")]
    {
        let result = build.scratch("result.json");
        let save = verify(log, 2).words("--format json").words(options);
        let replay = Run { exits: save.exits, ..build.run("replay --threads 2").path(&result) };
        let row =
            Row::on(log, name, replay.path(&log.path()), other.filter(|_| options.is_empty()));
        rows.push(Row { setup: Some(Run { output: Some(result), ..save }), ..row });
    }
    if kind == Kind::Stream {
        // Each dump repeats the later half of the one before.
        let dumps = [0, 1, 2]
            .map(|i| Workload::Log(kind, Shape::Redis, i * count / 8..(i + 2) * count / 8 + 1));
        let paths = dumps.each_ref().map(Workload::path);
        let run = paths.iter().fold(command(2), |run, path| run.path(path));
        let row = Row::new("overlapping-dumps", run, Baseline::hashing(&paths), other);
        rows.push(Row { needs: dumps.into(), ..row });

        let against_text = |name: &str, run, target| Row {
            baseline: Baseline::Run("text", verify(&full, 2)),
            ..Row::on(&full, name, run, Some(target))
        };
        let show = build.run("show --threads 2").path(&record_hash(count / 100));
        rows.push(against_text("show", show.path(&full.path()), 2.0));
        for format in ["json", "csv", "html", "oscal"] {
            let run = verify(&full, 2).words("--format").words(format);
            rows.push(against_text(&format!("format {format}"), run, 1.1));
        }
    }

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
    let hash = if HAS_KERNELS { "" } else { " no-sha" };
    rows.into_iter().map(|row| Row { name: format!("{mode} {}{hash}", row.name), ..row }).collect()
}

fn archives(build: &Build, scaled: impl Fn(f64) -> usize) -> [Row; 6] {
    let row = |name: &str, batches, records, keys, target| {
        let archive = Workload::Archive { batches, records, keys };
        let key = format!("{}/key.pem", archive.path());
        // By default an archive is read on more threads than there are cores.
        let run = build.run("verify --custody-key").path(&key).path(&archive.path());
        let name = format!("archive {batches} {name}");
        Row { needs: vec![archive], ..Row::new(&name, run, Baseline::Signatures(batches), target) }
    };
    let usual = |name| Row { speed_up: Some(1.6), ..row(name, scaled(2e4), 4, 1, Some(0.35)) };

    let mut cold = usual("cold");
    (cold.baseline, cold.target) = (Baseline::Run("warm", cold.run.clone()), Some(1.3));
    cold.run.cold = Some(cold.needs[0].path());

    // These have few signatures, so they are compared with hashing as many records in one file.
    let mut large = row("batches-of-5000", scaled(100.0), 5000, 1, Some(2.0));
    let records = Workload::Log(Kind::Stream, Shape::Lines, 0..5000 * scaled(100.0));
    large.baseline = Baseline::hashing(&[records.path()]);
    large.needs.push(records);

    let eight_keys = row("eight-keys", scaled(2e4), 4, 8, Some(1.0));
    let quarter = || row("quarter", scaled(13e4), 4, 1, Some(0.35));

    // A custodian signs a batch a minute. This is the last day that has a witness.
    let (mut last_day, saved) = (quarter(), build.scratch("checkpoint"));
    let day = (scaled(13e4) as u64 / 1440).max(2) - 1;
    let date = |day: u64| Moment(day * 1440 * 60_000).date();
    let period = |first, last| format!("--period {}..{}", date(first), date(last));
    let before = last_day.run.clone().words(&period(0, day - 1));
    last_day.setup = Some(before.words("--checkpoint-out").path(&saved));
    last_day.baseline = Baseline::Run("all days", last_day.run.clone());
    last_day.run = last_day.run.words(&period(day, day)).words("--checkpoint").path(&saved);
    (last_day.name, last_day.target) = (last_day.name + " last-day", None);

    [usual("warm"), cold, eight_keys, large, quarter(), last_day]
}

fn proofs(build: &Build) -> [Row; 2] {
    let (name, run) = ("prove DistributedCBF N=5", build.run("prove DistributedCBF --set N=5"));
    let large = match peers("stateright 5") {
        Some(peer) => Row {
            memory_target: Some(Memory::TimesBaseline(0.5)),
            ..Row::new(name, run, Baseline::Run("stateright", peer), Some(0.1))
        },
        None => Row::new(name, run, Baseline::OneSecond, None),
    };
    let large = Row { speed_up: Some(1.5), ..large };
    [Row::new("prove all", build.run("prove"), Baseline::OneSecond, Some(1.0)), large]
}

/// Cargo starts a benchmark in the package's folder.
fn fixtures(build: &Build) -> [Row; 4] {
    let row = |name, run, file| Row::new(name, run, Baseline::hashing(&[file]), Some(SMALL));
    let (log, report) = ("fixtures/stream/conformant.jsonl", "fixtures/report/attested.json");
    let result = build.scratch("result.json");
    let save = Run { output: Some(result.clone()), ..build.run("verify --format json").path(log) };
    let trust = "--jwks fixtures/report/jwks.json --parties fixtures/report/parties.json";
    [
        Row {
            setup: Some(save),
            ..row("small replay", build.run("replay").path(&result).path(log), log)
        },
        row("small canonical", build.run("canonical").path(report), report),
        row("small explain", build.run("explain single_use"), report),
        row("small verify-report", build.run("verify-report").path(report).words(trust), report),
    ]
}
