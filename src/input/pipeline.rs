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
    mut take: impl FnMut(&mut Job) -> bool + Send,
    work: impl Fn(&mut Job) + Sync,
    mut fold: impl FnMut(&mut Job) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let pipeline = Pipeline {
        source: Mutex::new(JobSupply { take: &mut take, taken: 0, is_empty: false }),
        work: &work,
        sink: Mutex::new(Sink { fold: &mut fold, folded: 0, failure: None }),
        turn: Condvar::new(),
        threads,
        most_threads: OnceLock::new(),
    };
    thread::scope(|scope| pipeline.worker(scope, 1));
    lock(&pipeline.sink).failure.take().map_or(Ok(()), Err)
}

struct Pipeline<'a, Job> {
    source: Mutex<JobSupply<'a, Job>>,
    work: &'a (dyn Fn(&mut Job) + Sync),
    sink: Mutex<Sink<'a, Job>>,
    turn: Condvar,
    threads: usize,
    /// Found when a second is first wanted.
    most_threads: OnceLock<usize>,
}

struct JobSupply<'a, Job> {
    take: &'a mut (dyn FnMut(&mut Job) -> bool + Send),
    taken: u64,
    is_empty: bool,
}

struct Sink<'a, Job> {
    fold: &'a mut (dyn FnMut(&mut Job) -> Result<(), Error> + Send),
    folded: u64,
    failure: Option<Error>,
}

impl<Job: Default> Pipeline<'_, Job> {
    /// Thread number `number`. A panic in it stops the others and becomes an error.
    fn worker<'s>(&'s self, scope: &'s Scope<'s, '_>, number: usize) {
        if catch_unwind(AssertUnwindSafe(|| self.jobs(scope, number))).is_err() {
            lock(&self.sink).failure = Some(Error::internal("a worker panicked"));
            self.turn.notify_all();
        }
    }

    fn jobs<'s>(&'s self, scope: &'s Scope<'s, '_>, number: usize) {
        let (mut job, mut is_newest) = (Job::default(), true);
        loop {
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
            (self.work)(&mut job);

            let is_early = |sink: &mut Sink<Job>| sink.failure.is_none() && sink.folded != ticket;
            let Ok(mut sink) = self.turn.wait_while(lock(&self.sink), is_early) else { return };
            if sink.failure.is_none() {
                sink.failure = (sink.fold)(&mut job).err();
            }
            sink.folded += 1;
            self.turn.notify_all();
            if sink.failure.is_some() {
                return;
            }
        }
    }

    fn most_threads(&self) -> usize {
        *self.most_threads.get_or_init(|| threads::with_room(threads::count(self.threads)))
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
