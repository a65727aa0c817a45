//! Nesting levels, and which of them this thread records.

use super::AnyTensor;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::LocalKey;

/// A transform that starts later, and so further in, has a higher level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Level(u64);

static NEXT: AtomicU64 = AtomicU64::new(2);

thread_local! {
    /// This thread treats the levels below this one as constants.
    static LOWEST_LIVE: Cell<Level> = const { Cell::new(Level::TAPE) };
}

impl Level {
    /// The level of `requires_grad` and of parameters.
    pub const TAPE: Level = Level(0);

    /// No tensor has this level. As the lowest live one, it turns the tape alone off.
    const ABOVE_TAPE: Level = Level(1);

    pub fn fresh() -> Level {
        Level(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    #[inline]
    pub fn is_live(self) -> bool {
        self >= LOWEST_LIVE.get()
    }
}

/// Runs `body` with a thread's setting changed, and restores it even after a panic.
pub(crate) fn scoped<T: Copy, R>(setting: &'static LocalKey<Cell<T>>, value: T, body: impl FnOnce() -> R) -> R {
    struct Restore<T: Copy + 'static>(&'static LocalKey<Cell<T>>, T);
    impl<T: Copy> Drop for Restore<T> {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let _restore = Restore(setting, setting.replace(value));
    body()
}

/// Runs `body` without tracking: what it computes is a constant, and it saves nothing for a backward pass.
///
/// It holds for this thread alone, and can be nested. A `grad` that starts inside it still works.
///
/// ```
/// # use shapegrad::prelude::*;
/// let w = Tensor::new([1.0_f32, 2.0]).requires_grad();
/// assert!(!no_grad(|| &w * 2.0).is_tracked());
/// ```
pub fn no_grad<R>(body: impl FnOnce() -> R) -> R {
    scoped(&LOWEST_LIVE, Level::fresh(), body)
}

/// Whether an op's result will depend on the tape's leaves through something that the tape did not record.
#[inline]
pub(super) fn leaves_tape<'a>(mut inputs: impl Iterator<Item = &'a AnyTensor>) -> bool {
    match LOWEST_LIVE.get() {
        Level::TAPE => inputs.any(AnyTensor::is_off_tape),
        Level::ABOVE_TAPE => inputs.any(|input| input.is_off_tape() || input.node(Level::TAPE).is_some()),
        _ => false,
    }
}

/// Runs `body` with the eager tape off and every transform left on. Unlike under `no_grad`, its results are not meant
/// as constants, so `backward` refuses them.
pub(crate) fn without_tape<R>(body: impl FnOnce() -> R) -> R {
    scoped(&LOWEST_LIVE, LOWEST_LIVE.get().max(Level::ABOVE_TAPE), body)
}
