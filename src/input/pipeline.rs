//! The one ordered parallel pipeline.
//!
//! Every thread runs the same loop on a job of its own: `take` the next piece of input, `work`
//! on it, wait for its turn, and `fold` it. Only `work` runs on several threads at once, and
//! folds happen in the order of the takes. So no result depends on the number of threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, Scope};

use crate::threads;
use crate::verdict::Error;

/// Runs until `take` says that its job is the last, or `fold` fails. 0 threads is one a core.
pub fn run<Job: Default>(
    threads: usize,
    take: impl FnMut(&mut Job) -> bool + Send,
    work: impl Fn(&mut Job) + Sync,
    fold: impl FnMut(&mut Job) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    run_with_turn(threads, take, |job, _| work(job), fold)
}

/// Like [`run`], for work that has one step of its own to do in order. Each job must take its turn.
pub fn run_with_turn<Job: Default>(
    threads: usize,
    mut take: impl FnMut(&mut Job) -> bool + Send,
    work: impl Fn(&mut Job, Turn) + Sync,
    mut fold: impl FnMut(&mut Job) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let pipeline = Pipeline {
        source: Mutex::new(JobSupply { take: &mut take, taken: 0, is_empty: false }),
        work: &work,
        fold: Mutex::new(&mut fold),
        within_work: Turnstile::default(),
        before_fold: Turnstile::default(),
        failure: OnceLock::new(),
        threads,
        most_threads: OnceLock::new(),
    };
    thread::scope(|scope| pipeline.worker(scope, 1));
    pipeline.failure.into_inner().map_or(Ok(()), Err)
}

struct Pipeline<'a, Job> {
    source: Mutex<JobSupply<'a, Job>>,
    work: &'a (dyn Fn(&mut Job, Turn) + Sync),
    fold: Mutex<&'a mut Fold<'a, Job>>,
    within_work: Turnstile,
    before_fold: Turnstile,
    failure: OnceLock<Error>,
    threads: usize,
    /// Found when a second is first wanted.
    most_threads: OnceLock<usize>,
}

type Fold<'a, Job> = dyn FnMut(&mut Job) -> Result<(), Error> + Send + 'a;

struct JobSupply<'a, Job> {
    take: &'a mut (dyn FnMut(&mut Job) -> bool + Send),
    taken: u64,
    is_empty: bool,
}

/// Lets jobs through one at a time, in the order of their tickets.
struct Turnstile {
    /// The ticket whose turn it is, until the run fails.
    next: Mutex<Option<u64>>,
    moved: Condvar,
}

/// One job's place at a turnstile.
pub struct Turn<'a> {
    turnstile: &'a Turnstile,
    ticket: u64,
}

impl Default for Turnstile {
    fn default() -> Self {
        Self { next: Mutex::new(Some(0)), moved: Condvar::new() }
    }
}

impl Turn<'_> {
    /// Does `step` after that of each earlier job, unless the run has failed.
    pub fn take<T>(self, step: impl FnOnce() -> T) -> Option<T> {
        let Turnstile { next, moved } = self.turnstile;
        let is_early = |next: &mut Option<u64>| next.is_some_and(|next| next != self.ticket);
        let mut next = moved.wait_while(lock(next), is_early).ok().filter(|it| it.is_some())?;
        let outcome = step();
        *next = Some(self.ticket + 1);
        drop(next);
        moved.notify_all();
        Some(outcome)
    }
}

impl<Job: Default> Pipeline<'_, Job> {
    /// Thread number `number`. Its failure, or a panic in it, stops the others.
    fn worker<'s>(&'s self, scope: &'s Scope<'s, '_>, number: usize) {
        if catch_unwind(AssertUnwindSafe(|| self.jobs(scope, number))).is_err() {
            _ = self.failure.set(Error::internal("a worker panicked"));
        }
        if self.failure.get().is_some() {
            for Turnstile { next, moved } in [&self.within_work, &self.before_fold] {
                *lock(next) = None;
                moved.notify_all();
            }
        }
    }

    fn jobs<'s>(&'s self, scope: &'s Scope<'s, '_>, number: usize) {
        let (mut job, mut is_newest) = (Job::default(), true);
        while self.failure.get().is_none() {
            let Ok(mut source) = self.source.lock() else { return };
            if source.is_empty {
                return;
            }
            let is_last = (source.take)(&mut job);
            let ticket = source.taken;
            (source.taken, source.is_empty) = (ticket + 1, is_last);
            drop(source);

            // Each thread starts the next, so a small input starts none.
            if !is_last && std::mem::take(&mut is_newest) && number < self.most_threads() {
                // If the system refuses a thread, those that run do its share.
                _ = thread::Builder::new()
                    .spawn_scoped(scope, move || self.worker(scope, number + 1));
            }
            (self.work)(&mut job, Turn { turnstile: &self.within_work, ticket });
            Turn { turnstile: &self.before_fold, ticket }.take(|| self.fold_in(&mut job));
        }
    }

    /// Nothing is folded after a failure.
    fn fold_in(&self, job: &mut Job) {
        if self.failure.get().is_none()
            && let Err(error) = lock(&self.fold)(job)
        {
            _ = self.failure.set(error);
        }
    }

    fn most_threads(&self) -> usize {
        *self.most_threads.get_or_init(|| threads::with_room(threads::count(self.threads)))
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
