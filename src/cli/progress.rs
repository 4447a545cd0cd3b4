//! A line on standard error that says how far a long run has come.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::report::wording::grouped;

const WIDTH: usize = 40;

/// When the line is next due, and whether it is on the screen.
static LINE: Mutex<Option<(Instant, bool)>> = Mutex::new(None);

/// Lets [`show`] write once `run` has taken a second, and wipes its line afterwards.
pub fn showing<T>(run: impl FnOnce() -> T) -> T {
    let set = |state| LINE.lock().ok().and_then(|mut line| std::mem::replace(&mut *line, state));
    set(Some((Instant::now() + Duration::from_secs(1), false)));
    let outcome = run();
    if let Some((_, true)) = set(None) {
        _ = write!(io::stderr(), "\r{:WIDTH$}\r", "");
    }
    outcome
}

pub fn show(bytes: u64) {
    let now = Instant::now();
    if let Ok(mut line) = LINE.lock()
        && line.is_some_and(|(due, _)| due <= now)
    {
        *line = Some((now + Duration::from_millis(200), true));
        _ = write!(
            io::stderr(),
            "\r{:WIDTH$}",
            format!("checked {} MB", grouped(bytes / 1_000_000))
        );
    }
}
