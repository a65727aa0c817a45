//! Counts bytes. The allocator and the library's caches are global, so each test runs in a process of its own.

mod checkpoint;
mod leaks;
mod scalars;
mod steady;

use cap::Cap;
use std::alloc::System;
use std::process::Command;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// Runs the body of the calling test in a new process.
fn alone(body: impl FnOnce()) {
    const MARK: &str = "SHAPEGRAD_TEST_IS_ALONE";
    if std::env::var_os(MARK).is_some() {
        // The harness's own thread allocates a little as it starts to wait for this one.
        std::thread::sleep(std::time::Duration::from_millis(250));
        return body();
    }
    let test = std::thread::current().name().expect("the harness names a test's thread").to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let child = command.args([&test, "--exact", "--nocapture", "--test-threads=1"]).env(MARK, "1").output().unwrap();
    let report = String::from_utf8_lossy(&[child.stdout, child.stderr].concat()).into_owned();
    print!("{report}");
    assert!(child.status.success() && report.contains(" 1 passed"), "`{test}` did not pass in its own process");
}

/// The result, and the most bytes that the process has ever held beyond those that it held before this call.
///
/// An earlier, higher peak would count too, so measure the smaller thing first.
fn with_peak<R>(body: impl FnOnce() -> R) -> (R, usize) {
    let before = ALLOCATOR.allocated();
    (body(), ALLOCATOR.max_allocated() - before)
}
