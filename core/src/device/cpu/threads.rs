//! The one thread pool, and the ways to split work across it.
//!
//! Any thread may run any task, and the caller may run them all, so a result must depend on the task's index alone.

mod pool;
#[cfg(test)]
mod tests;

use std::num::NonZero;
use std::sync::OnceLock;

const VARIABLE: &str = "SHAPEGRAD_THREADS";
const MAX_THREADS: usize = 1024;
/// WebAssembly can neither start a thread nor read the clock that an idle one needs.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");

static COUNT: OnceLock<usize> = OnceLock::new();
/// How many processes divide this one's cores, unless a count of threads is given.
static SHARERS: OnceLock<usize> = OnceLock::new();

/// Sets how many threads share the work on the CPU, in place of `SHAPEGRAD_THREADS`. Call it before any tensor op.
///
/// ```
/// shapegrad::set_threads(1)?;
/// assert!(shapegrad::set_threads(2).is_err());
/// # Ok::<(), shapegrad::Error>(())
/// ```
///
/// # Errors
/// If the count is not from 1 to 1024, or if another is already in use. WebAssembly has only one thread.
pub fn set_threads(count: usize) -> crate::Result<()> {
    crate::error::ensure!(HAS_THREADS || count == 1, "the thread count must be 1 on WebAssembly, not {count}");
    crate::error::ensure!(
        (1..=MAX_THREADS).contains(&count),
        "the thread count must be from 1 to {MAX_THREADS}, not {count}"
    );
    let fixed = *COUNT.get_or_init(|| count);
    crate::error::ensure!(fixed == count, "the thread count is already {fixed}; set it before any tensor op");
    Ok(())
}

/// Leaves other processes their part of the cores. Returns false if this one has taken them all already.
#[cfg(feature = "mpi")]
pub(crate) fn share_cores(processes: usize) -> bool {
    *SHARERS.get_or_init(|| processes) == processes
}

/// How many threads share the work, the caller included.
///
/// # Panics
/// If `SHAPEGRAD_THREADS` is set to anything but a count from 1 to 1024.
#[inline]
pub(crate) fn count() -> usize {
    if !HAS_THREADS {
        return 1;
    }
    *COUNT.get_or_init(|| match std::env::var_os(VARIABLE) {
        Some(text) => parse_count(&text.to_string_lossy()).unwrap_or_else(|message| panic!("{message}")),
        None => {
            let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
            (cores / SHARERS.get_or_init(|| 1)).clamp(1, MAX_THREADS)
        }
    })
}

fn parse_count(text: &str) -> Result<usize, String> {
    text.trim().parse().ok().filter(|count| (1..=MAX_THREADS).contains(count)).ok_or_else(|| {
        format!("{VARIABLE} must be a whole number from 1 to {MAX_THREADS}, not {text:?}; unset it to use every core")
    })
}

/// Calls `task` once with each index below `tasks`, and returns when all are done. A task's panic resumes here.
///
/// The caller runs them all itself if the pool is taken, whether by an enclosing call or by another thread.
pub(crate) fn for_each(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    #[cfg(test)]
    let task = &super::simd::forcing::inherit(task);
    static POOL: pool::Pool = pool::Pool::new();
    if tasks <= 1 || count() == 1 || !indirect!(pool::Pool::try_run, &POOL, count() - 1, tasks, task) {
        (0..tasks).for_each(task);
    }
}

/// Calls `task` with the index and the contents of each chunk of `data`. The last chunk may be shorter.
#[inline]
pub(crate) fn for_each_chunk<T: Send>(data: &mut [T], chunk_len: usize, task: impl Fn(usize, &mut [T]) + Sync) {
    each_chunk(data, chunk_len, &task);
}

/// Out of line, so that each task is compiled once and this only once for each type.
#[inline(never)]
fn each_chunk<T: Send>(data: &mut [T], chunk_len: usize, task: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let len = data.len();
    if len == 0 {
        return;
    }
    if len <= chunk_len {
        return task(0, data);
    }
    assert!(chunk_len > 0, "cannot split {len} values into empty chunks");
    let first = SharedSlice(data.as_mut_ptr());
    for_each(len.div_ceil(chunk_len), &|index| {
        let start = index * chunk_len;
        // SAFETY: the chunk lies inside `data`, which is borrowed until every task is done. Each index comes once,
        // so no two chunks overlap.
        task(index, unsafe { std::slice::from_raw_parts_mut(first.get().add(start), chunk_len.min(len - start)) });
    });
}

/// Calls `task` with each item, for work that splits several slices at once.
pub(crate) fn for_each_item<I: Send>(items: Vec<I>, task: impl Fn(I) + Sync) {
    let mut slots: Vec<_> = items.into_iter().map(Some).collect();
    for_each_chunk(&mut slots, 1, |_, slot| task(slot[0].take().expect("each index comes once")));
}

/// The start of a slice whose disjoint parts go to different threads.
struct SharedSlice<T>(*mut T);

// SAFETY: each value is reached by one thread only, which amounts to sending it there.
unsafe impl<T: Send> Sync for SharedSlice<T> {}

impl<T> SharedSlice<T> {
    // A closure that named the field would capture the bare pointer, which is not `Sync`.
    fn get(&self) -> *mut T {
        self.0
    }
}
