//! Whole runs over evidence that a small synthetic gateway writes.

pub mod archives;
mod buckets;
mod chains;
mod clauses;
pub mod gateway;
mod incidents;
mod invariants;
mod migration;
mod overlap;
mod periods;
mod rare_archives;
mod rare_logs;
mod show;
mod totals;
mod traces;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Audit, Error, Input, Mode, Options, verify};

pub fn options(mode: Mode) -> Options {
    Options { mode: Some(mode), max_findings: usize::MAX, ..Options::default() }
}

fn try_lines(lines: &[String], options: &Options) -> Result<Audit, Error> {
    verify([Input::reader("log", lines.join("\n").as_bytes())], options)
}

pub fn check(lines: &[String], options: &Options) -> Audit {
    try_lines(lines, options).unwrap()
}

/// The findings as `index rule`, sorted, with `?` after an undecided one.
fn found(audit: &Audit) -> String {
    let mut findings: Vec<_> =
        audit.findings().map(|f| (f.index, f.rule.name(), f.undecided)).collect();
    findings.sort();
    let show = |(index, rule, undecided): (Option<u64>, _, _)| {
        format!(
            "{} {rule}{}",
            index.map_or(-1, |index| index as i64),
            if undecided { "?" } else { "" }
        )
    };
    findings.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// The checkpoint that `audit` leaves.
pub fn saved(audit: &mut Audit) -> Vec<u8> {
    let mut bytes = Vec::new();
    audit.write_checkpoint(&mut bytes).unwrap();
    bytes
}

/// A new folder, removed with the value.
pub struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name =
            format!("sealcheck-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let scratch = Self(std::env::temp_dir().join(name));
        std::fs::create_dir(&scratch.0).unwrap();
        scratch
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    fn checkpoint(&self, audit: &mut Audit) -> Option<PathBuf> {
        Some(self.write("checkpoint", saved(audit)))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0);
    }
}
