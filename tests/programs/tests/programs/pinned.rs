//! Keeps differences from crossing a kink: the runs near a point all decide as the run at that point did.

use std::cell::RefCell;

/// Far more than the step of a difference can move a value.
const DRIFT: f64 = 1e-3;

#[derive(Default)]
struct Notes {
    values: Vec<f64>,
    /// How many have been read, once the first run is over. Every run reads them all.
    read: Option<usize>,
}

thread_local!(static NOTES: RefCell<Notes> = RefCell::default());

/// Runs a program at the point that it will be checked at.
pub fn first_run<R>(run: impl FnOnce() -> R) {
    NOTES.take();
    run();
    NOTES.with_borrow_mut(|notes| notes.read = Some(0));
}

/// What this value was in the first run.
pub fn pinned(value: f64) -> f64 {
    NOTES.with_borrow_mut(|Notes { values, read }| {
        let Some(read) = read else {
            values.push(value);
            return value;
        };
        let first = values[*read % values.len()];
        assert!((value - first).abs() < DRIFT, "a value that was {first} is now {value}");
        *read += 1;
        first
    })
}
