//! What the test suites share.

use shapegrad::shape::Shape;
use shapegrad::{Device, Element, Tensor};
use std::cell::Cell;
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::sync::Once;

/// Makes the device that `SHAPEGRAD_DEVICE` names the default one before any test starts, so each suite serves all.
#[ctor::ctor]
fn choose_device() {
    let Some(name) = std::env::var_os("SHAPEGRAD_DEVICE") else { return };
    match name.to_string_lossy().parse::<Device>() {
        Ok(device) => device.set_default(),
        Err(error) => {
            eprintln!("SHAPEGRAD_DEVICE: {error}");
            std::process::exit(1)
        }
    }
}

/// Makes this the default device until the result is dropped. On a GPU, tests run one at a time.
#[must_use]
pub fn default_device(device: Device) -> impl Drop {
    struct Restore(Device);
    impl Drop for Restore {
        fn drop(&mut self) {
            self.0.set_default();
        }
    }
    let restore = Restore(Device::default());
    device.set_default();
    restore
}

/// Runs the calling test again in a process with these variables, and `body` there alone.
pub fn in_own_process(variables: impl IntoIterator<Item = (String, OsString)>, body: impl FnOnce()) {
    if std::env::var_os("IS_CHILD").is_some() {
        return body();
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env("IS_CHILD", "1")
        .envs(variables)
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
}

thread_local! {
    /// The file and the line of the last fault.
    static LAST: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

/// Panics as the CPU would have, if a GPU has a fault to report: `cuda:0: op at file:line:column: cause`.
fn raise_late_fault() {
    let Err(error) = Device::default().synchronize() else { return };
    let text = error.to_string();
    let [_, origin, cause] = text.splitn(3, ": ").collect::<Vec<_>>()[..] else { panic!("{text}") };
    let (op, place) = origin.split_once(" at ").unwrap();
    let [_, line, file] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else { panic!("{text}") };
    LAST.set(Some((file.to_owned(), line.parse().unwrap())));
    std::panic::resume_unwind(Box::new(format!("{op}: {cause}")));
}

/// What `body` returns, or the message that it panics with.
pub fn attempt<R>(body: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(body)).map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap().to_string(),
    })
}

/// The message that `body` panics with, or that a GPU then reports.
#[track_caller]
pub fn panic_message<R>(body: impl FnOnce() -> R) -> String {
    let Err(message) = attempt(|| (body(), raise_late_fault())) else { panic!("expected a panic") };
    message
}

/// Asserts that each value is within `tolerance * (1 + |expected|)` of the expected one. A NaN fails.
#[track_caller]
pub fn assert_close<T: Copy + Into<f64>>(found: &[T], expected: &[f64], tolerance: f64) {
    let found: Vec<f64> = found.iter().map(|&value| value.into()).collect();
    let near = |(&a, &b): (&f64, &f64)| a == b || (b.is_finite() && (a - b).abs() <= tolerance * (1.0 + b.abs()));
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(near), "found {found:?}, not {expected:?}");
}

/// Asserts that each element is within `1e-6 + 1e-5 * |expected|` of the expected one. A NaN fails.
#[track_caller]
pub fn assert_near<S: Shape, E: Element>(found: &Tensor<S, E>, expected: &[f64]) {
    let found = found.cast::<f64>().to_vec();
    let near = |(&a, &b): (&f64, &f64)| a == b || (b.is_finite() && (a - b).abs() <= 1e-6 + 1e-5 * b.abs());
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(near), "found {found:?}, not {expected:?}");
}

/// The message, file and line of the panic that `body` raises. A fault that a GPU reports later does not count.
#[track_caller]
pub fn caught<R>(body: impl FnOnce() -> R) -> (String, String, u32) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            LAST.set(info.location().map(|location| (location.file().to_owned(), location.line())));
            previous(info);
        }));
    });
    let Err(message) = attempt(body) else { panic!("expected a panic") };
    let (file, line) = LAST.take().unwrap();
    (message, file, line)
}

/// The file and the line that `body`'s panic, or a GPU's later fault, is reported at.
#[track_caller]
pub fn panic_line<R>(body: impl FnOnce() -> R) -> (String, u32) {
    let (_, file, line) = caught(|| (body(), raise_late_fault()));
    (file, line)
}

/// The manual's code, as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/devices.md")]
    struct Devices;
    #[doc = include_str!("../../docs/gradients.md")]
    struct Gradients;
    #[doc = include_str!("../../docs/macro.md")]
    struct Macro;
    #[doc = include_str!("../../docs/platforms.md")]
    struct Platforms;
    #[doc = include_str!("../../docs/shapes.md")]
    struct Shapes;
    #[doc = include_str!("../../docs/training.md")]
    struct Training;
}

/// The examples in the macros' rustdoc, as doctests.
#[cfg(doctest)]
mod macros {
    #[doc = include_str!("../../macros/docs/annotated.md")]
    struct Annotated;
    #[doc = include_str!("../../macros/docs/derive_differentiable.md")]
    struct DeriveDifferentiable;
    #[doc = include_str!("../../macros/docs/derive_module.md")]
    struct DeriveModule;
    #[doc = include_str!("../../macros/docs/differentiable.md")]
    struct Differentiable;
}
