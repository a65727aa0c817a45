//! What the test suites share.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message that `body` panics with.
#[track_caller]
pub fn panic_message<R>(body: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(body)) else { panic!("expected a panic") };
    payload.downcast_ref::<String>().cloned().or(payload.downcast_ref::<&str>().map(|&text| text.to_owned())).unwrap()
}

/// Asserts that each value is within `tolerance * (1 + |expected|)` of the expected one. A NaN fails.
#[track_caller]
pub fn assert_close<T: Copy + Into<f64>>(found: &[T], expected: &[f64], tolerance: f64) {
    let found: Vec<f64> = found.iter().map(|&value| value.into()).collect();
    let near = |(&a, &b): (&f64, &f64)| a == b || (b.is_finite() && (a - b).abs() <= tolerance * (1.0 + b.abs()));
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(near), "found {found:?}, not {expected:?}");
}
