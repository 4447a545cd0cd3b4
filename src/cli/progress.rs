//! A line on standard error that says how far a long run has come.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::Options;

const WIDTH: usize = 40;

struct ProgressLine {
    due: Instant,
    is_on_screen: bool,
}

/// Calls `run` with options that show progress on a terminal, once it has taken a second.
pub fn showing<T>(mut options: Options, run: impl FnOnce(&Options) -> T) -> T {
    if !io::stderr().is_terminal() {
        return run(&options);
    }
    let due = Instant::now() + Duration::from_secs(1);
    let line = Arc::new(Mutex::new(ProgressLine { due, is_on_screen: false }));
    let shared = Arc::clone(&line);
    options.on_progress(move |bytes| _ = shared.lock().map(|mut line| line.show(bytes)));
    let outcome = run(&options);
    if line.lock().is_ok_and(|line| line.is_on_screen) {
        _ = write!(io::stderr(), "\r{:WIDTH$}\r", "");
    }
    outcome
}

impl ProgressLine {
    fn show(&mut self, bytes: u64) {
        let now = Instant::now();
        if self.due <= now {
            *self = Self { due: now + Duration::from_millis(200), is_on_screen: true };
            _ = write!(io::stderr(), "\r{:WIDTH$}", format!("checked {} MB", bytes / 1_000_000));
        }
    }
}
