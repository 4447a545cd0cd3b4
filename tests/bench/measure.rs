//! Wall time and peak memory of a command, and of what it is compared with.

use std::fs::File;
use std::io;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

/// A row runs at least this often, and then on until it has taken this long and an odd number
/// of rounds.
const LEAST_ROUNDS: usize = 3;
const LEAST_SECONDS: f64 = 1.0;

/// Drops a folder's files from the page cache, which takes no privileges. Their names stay cached.
const DROP_CACHE: &str = "
import os, sys
os.sync()
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        file = os.open(os.path.join(folder, name), os.O_RDONLY)
        os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
        os.close(file)
";

/// Built without its kernels, sealcheck is compared with an OpenSSL that has no SHA instructions.
pub const HAS_KERNELS: bool = cfg!(feature = "kernels");
const NO_SHA: [(&str, &str); 2] = [("OPENSSL_ia32cap", ":~0x20000000"), ("OPENSSL_armcap", "1")];

#[derive(Clone)]
pub struct Run {
    pub command: Vec<String>,
    /// The exit codes that are right for it.
    pub exits: &'static [i32],
    /// A file that `cat` pipes in.
    pub piped: Option<String>,
    /// Where standard output goes, if it is kept.
    pub output: Option<String>,
    /// A folder whose files are dropped from the page cache before each run.
    pub cold: Option<String>,
}

impl Run {
    pub fn new(program: &str) -> Self {
        Self { command: vec![program.into()], exits: &[0], piped: None, output: None, cold: None }
    }

    /// Adds one argument, which may hold spaces.
    pub fn path(mut self, path: &str) -> Self {
        self.command.push(path.into());
        self
    }

    /// Splits at spaces.
    pub fn words(self, words: &str) -> Self {
        words.split_whitespace().fold(self, Self::path)
    }

    pub fn seconds(&self) -> io::Result<f64> {
        let output = self.output.as_ref().map(File::create).transpose()?;
        if let Some(folder) = &self.cold {
            Self::new("python3").path("-c").path(DROP_CACHE).path(folder).seconds()?;
        }
        let start = Instant::now();
        self.finish(&[], output.map_or(Stdio::null(), Stdio::from))?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// Peak resident memory in MiB, if GNU `time` is there to tell it.
    fn memory(&self) -> Option<f64> {
        let output = self.finish(&["time", "-f", "%M"], Stdio::null()).ok()?;
        let kib: f64 = String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()?;
        Some(kib / 1024.0)
    }

    fn finish(&self, prefix: &[&str], stdout: Stdio) -> io::Result<Output> {
        let words = Vec::from_iter(prefix.iter().copied().chain(self.command.iter().map(|w| &**w)));
        let cat = |file| Command::new("cat").arg(file).stdout(Stdio::piped()).spawn();
        let mut cat = self.piped.as_ref().map(cat).transpose()?;
        let stdin =
            cat.as_mut().and_then(|cat| cat.stdout.take()).map_or(Stdio::null(), Stdio::from);
        let mut command = Command::new(words[0]);
        command.envs(if HAS_KERNELS { &[][..] } else { &NO_SHA }.iter().copied());
        let output = command.args(&words[1..]).stdin(stdin).stdout(stdout).output();
        cat.map(|mut cat| cat.wait()).transpose()?;
        let output = output.map_err(|error| io::Error::other(format!("{}: {error}", words[0])))?;
        if output.status.code().is_some_and(|code| self.exits.contains(&code)) {
            return Ok(output);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.lines().next().unwrap_or_default();
        Err(io::Error::other(format!("{}, not {:?}. {said}", output.status, self.exits)))
    }
}

pub enum Baseline {
    /// A command, and its name in the table.
    Run(&'static str, Run),
    /// What OpenSSL needs for this many P-256 verifications.
    Signatures(usize),
    OneSecond,
}

impl Baseline {
    pub fn hashing(files: &[impl AsRef<str>]) -> Self {
        let openssl = Run::new("openssl").words("dgst -sha256");
        Self::Run("sha256", files.iter().map(AsRef::as_ref).fold(openssl, Run::path))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Run(name, _) => name,
            Self::Signatures(_) => "ecdsap256",
            Self::OneSecond => "1 s",
        }
    }

    pub fn memory(&self) -> Option<f64> {
        if let Self::Run(_, run) = self { run.memory() } else { None }
    }

    fn seconds(&self) -> io::Result<f64> {
        match self {
            Self::Run(_, run) => run.seconds(),
            Self::Signatures(count) => Ok(*count as f64 / verifications_a_second()?),
            Self::OneSecond => Ok(1.0),
        }
    }
}

fn verifications_a_second() -> io::Result<f64> {
    let speed = Run::new("openssl").words("speed -mr -elapsed -seconds 1 ecdsap256");
    let output = speed.finish(&[], Stdio::piped())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let rates = text.lines().find(|line| line.starts_with("+F4:"));
    let rate = rates.and_then(|line| line.rsplit(':').next()?.parse().ok());
    rate.ok_or_else(|| io::Error::other("openssl speed gave no rate"))
}

pub struct Figures {
    pub seconds: f64,
    pub baseline_seconds: f64,
    /// Of the earlier build, if it can do the same work.
    pub earlier_seconds: Option<f64>,
    pub memory: Option<f64>,
}

/// Runs them in turn, so that a busy spell slows all, and takes the medians.
pub fn measure(run: &Run, baseline: &Baseline, earlier: Option<&Run>) -> io::Result<Figures> {
    // One run is not timed: it brings the input into the page cache.
    let memory = run.memory();
    if memory.is_none() {
        run.seconds()?;
    }
    let earlier = earlier.filter(|earlier| earlier.seconds().is_ok());
    let (mut ours, mut theirs, mut earliers) = (Vec::new(), Vec::new(), Vec::new());
    let start = Instant::now();
    while ours.len() < LEAST_ROUNDS
        || ours.len() % 2 == 0
        || start.elapsed().as_secs_f64() < LEAST_SECONDS
    {
        ours.push(run.seconds()?);
        earliers.extend(earlier.map(Run::seconds).transpose()?);
        theirs.push(baseline.seconds()?);
    }
    let earlier_seconds = earlier.map(|_| median(earliers));
    Ok(Figures { seconds: median(ours), baseline_seconds: median(theirs), earlier_seconds, memory })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
