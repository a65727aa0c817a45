//! Workers that spin while work keeps coming and sleep when it stops.
//!
//! A training step is a chain of parallel calls that last microseconds each, which is less than it takes to wake a
//! sleeping thread. The caller waits only for tasks that a worker has begun, so a worker without a core costs nothing.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// How often a waiting thread polls between offers of its core to other threads.
const SPINS: usize = 128;
/// How long a thread polls before it sleeps.
const PATIENCE: Duration = Duration::from_micros(500);
/// How long the caller sleeps between looks at a long task.
const NAP: Duration = Duration::from_micros(50);

/// One parallel call. It lives on the caller's stack.
struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    /// Never unwinds: the caller must not leave while workers still use its stack.
    fn run(&self, index: usize) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (self.task)(index))) {
            let mut first = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
            match *first {
                None => *first = Some(payload),
                // Dropping a payload runs foreign code, which might panic in turn.
                Some(_) => std::mem::forget(payload),
            }
        }
    }
}

// The fields that change with each job share one cache line.
#[repr(C, align(64))]
pub(super) struct Pool {
    /// The range of tasks that nobody has claimed: its start in the high half and its end in the low half.
    unclaimed: AtomicU64,
    job: AtomicPtr<Job<'static>>,
    finished_by_workers: AtomicUsize,
    sleepers: AtomicUsize,
    taken: AtomicBool,
    bed: Mutex<()>,
    alarm: Condvar,
    started: Once,
}

impl Pool {
    pub(super) const fn new() -> Self {
        Self {
            unclaimed: AtomicU64::new(0),
            job: AtomicPtr::new(std::ptr::null_mut()),
            finished_by_workers: AtomicUsize::new(0),
            sleepers: AtomicUsize::new(0),
            taken: AtomicBool::new(false),
            bed: Mutex::new(()),
            alarm: Condvar::new(),
            started: Once::new(),
        }
    }

    /// Runs every task, or none if the pool cannot take them. The first call starts `workers` threads.
    pub(super) fn try_run(&'static self, workers: usize, tasks: usize, task: &(dyn Fn(usize) + Sync)) -> bool {
        let Ok(end @ 1..) = u32::try_from(tasks) else { return false };
        if self.taken.load(Relaxed) || self.taken.swap(true, Acquire) {
            return false;
        }
        self.started.call_once(|| self.start(workers));

        let job = Job { task, panic: Mutex::new(None) };
        self.job.store((&raw const job).cast_mut().cast(), Relaxed);
        self.finished_by_workers.store(0, Relaxed);
        // Task 0 is the caller's from the start.
        self.unclaimed.store(pack(1, end), SeqCst);
        self.wake();

        job.run(0);
        let mut finished = 1;
        while let Some(index) = self.claim_first() {
            job.run(index);
            finished += 1;
        }
        let all_finished = || finished + self.finished_by_workers.load(Acquire) >= tasks;
        if !poll(all_finished) {
            while !all_finished() {
                thread::sleep(NAP);
            }
        }

        self.taken.store(false, Release);
        if let Some(payload) = job.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
            panic::resume_unwind(payload);
        }
        true
    }

    fn start(&'static self, workers: usize) {
        for index in 1..=workers {
            // If the system refuses a thread, those that exist take its share.
            if thread::Builder::new().name(format!("shapegrad-{index}")).spawn(|| self.work()).is_err() {
                break;
            }
        }
    }

    fn work(&self) {
        loop {
            while let Some(index) = self.claim_last() {
                // SAFETY: the claim synchronises with the store that published its job, and the caller keeps that job
                // alive and in place until the claimed task is counted as finished.
                unsafe { &*self.job.load(Relaxed) }.run(index);
                self.finished_by_workers.fetch_add(1, Release);
            }
            if !poll(|| self.has_work()) {
                self.sleep();
            }
        }
    }

    // The caller claims from the front and workers from the back, so that from one call to the next the same data
    // tends to stay in the same core's cache.
    fn claim_first(&self) -> Option<usize> {
        self.claim(|start, end| pack(start + 1, end)).map(|(start, _)| start as usize)
    }

    fn claim_last(&self) -> Option<usize> {
        self.claim(|start, end| pack(start, end - 1)).map(|(_, end)| end as usize - 1)
    }

    /// Shrinks the unclaimed range unless it is empty, and returns what it was.
    fn claim(&self, shrink: impl Fn(u32, u32) -> u64) -> Option<(u32, u32)> {
        let shrunk = |range| {
            let (start, end) = unpack(range);
            (start < end).then(|| shrink(start, end))
        };
        self.unclaimed.fetch_update(Acquire, Relaxed, shrunk).ok().map(unpack)
    }

    fn has_work(&self) -> bool {
        let (start, end) = unpack(self.unclaimed.load(SeqCst));
        start < end
    }

    // A sleeper signs in and then looks for work; the caller publishes work and then looks for sleepers. All four
    // steps are `SeqCst`, so at least one of the two sees the other.
    fn sleep(&self) {
        let bed = self.bed.lock().unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_add(1, SeqCst);
        if !self.has_work() {
            // Go back to polling even if the job that rang is over by now: more tend to follow.
            drop(self.alarm.wait(bed));
        }
    }

    fn wake(&self) {
        // The count is cleared here, so that a worker that is slow to rise is rung only once.
        if self.sleepers.load(SeqCst) > 0 {
            let bed = self.bed.lock();
            self.sleepers.store(0, SeqCst);
            drop(bed);
            self.alarm.notify_all();
        }
    }
}

fn pack(start: u32, end: u32) -> u64 {
    u64::from(start) << 32 | u64::from(end)
}

fn unpack(range: u64) -> (u32, u32) {
    ((range >> 32) as u32, range as u32)
}

/// Waits for `ready` without sleeping. Returns false if that takes too long.
fn poll(ready: impl Fn() -> bool) -> bool {
    let mut since = None;
    loop {
        for _ in 0..SPINS {
            if ready() {
                return true;
            }
            std::hint::spin_loop();
        }
        if since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return false;
        }
        thread::yield_now();
    }
}
