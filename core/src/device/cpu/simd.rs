//! Run-time choice of vector instructions, so that a plain release build is fast.
//!
//! A kernel is a scalar loop that is inlined into one `#[target_feature]` function per path, where LLVM vectorises
//! it. That takes three small functions, so a SIMD crate would only add build time.

/// A set of vector instructions. Only the one that [`path`] returns is known to be on this CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Path {
    /// What the build's target guarantees: SSE2, NEON, or wasm's SIMD if it was enabled.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Whether the baseline has a fused multiply-add. Without one, `mul_add` is a slow library call.
pub(super) const BASELINE_FMA: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

/// The widest path of this CPU.
#[inline]
pub(super) fn path() -> Path {
    #[cfg(test)]
    if let Some(path) = forcing::FORCED.get() {
        return path;
    }
    static DETECTED: std::sync::LazyLock<Path> = std::sync::LazyLock::new(detect);
    *DETECTED
}

fn detect() -> Path {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        let avx512 = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        return if avx512 { Path::Avx512 } else { Path::Avx2 };
    }
    Path::Baseline
}

/// The widest vectors that a loop gains from. Each further path is one more copy to compile.
#[derive(Clone, Copy)]
pub(crate) enum Width {
    /// The baseline's, for a loop that calls a function for each element.
    Narrow,
    /// AVX2's, for a loop that waits for memory.
    Medium,
    Wide,
}

/// A loop that is compiled once per path.
pub(crate) trait Vectorized {
    type Output;
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    const WIDEST: Width = Width::Wide;

    /// Must be `#[inline(always)]`, as must all that its loop calls: what is not inlined runs on the baseline.
    /// `FMA` tells whether the path has a fused multiply-add.
    fn run<const FMA: bool>(self) -> Self::Output;
}

/// Runs `kernel` with the widest vectors that this CPU has and the kernel wants.
#[inline]
pub(crate) fn dispatch<K: Vectorized>(kernel: K) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if const { !matches!(K::WIDEST, Width::Narrow) } {
        let path = path();
        if const { matches!(K::WIDEST, Width::Wide) } && path == Path::Avx512 {
            // SAFETY: `detect` found every feature that the function enables.
            return unsafe { run_avx512(kernel) };
        }
        if path >= Path::Avx2 {
            // SAFETY: as above.
            return unsafe { run_avx2(kernel) };
        }
    }
    run_baseline(kernel)
}

/// Out of line where it is only a fallback, so that it does not crowd the caller.
#[cfg_attr(target_arch = "x86_64", inline(never))]
fn run_baseline<K: Vectorized>(kernel: K) -> K::Output {
    kernel.run::<BASELINE_FMA>()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn run_avx2<K: Vectorized>(kernel: K) -> K::Output {
    kernel.run::<true>()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")]
fn run_avx512<K: Vectorized>(kernel: K) -> K::Output {
    kernel.run::<true>()
}

/// [`dispatch`] for an `#[inline(always)]` closure that waits for memory, and has no use for the `FMA` flag.
#[inline]
pub(crate) fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    struct Body<F>(F);

    impl<R, F: FnOnce() -> R> Vectorized for Body<F> {
        type Output = R;
        const WIDEST: Width = Width::Medium;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> R {
            (self.0)()
        }
    }

    dispatch(Body(body))
}

/// Runs `test` once on each path that this CPU has. The choice holds for this thread and the tasks that it gives to
/// the pool, so tests that run side by side do not disturb each other.
#[cfg(test)]
pub(crate) fn for_each_path(test: impl Fn()) {
    #[cfg(target_arch = "x86_64")]
    let paths = [Path::Baseline, Path::Avx2, Path::Avx512];
    #[cfg(not(target_arch = "x86_64"))]
    let paths = [Path::Baseline];
    for path in paths.into_iter().filter(|&path| path <= detect()) {
        forcing::with(path, &test);
    }
}

#[cfg(test)]
pub(super) mod forcing {
    use super::Path;
    use std::cell::Cell;

    thread_local!(pub(super) static FORCED: Cell<Option<Path>> = const { Cell::new(None) });

    pub(super) fn with(path: Path, body: impl FnOnce()) {
        struct Restore(Option<Path>);

        impl Drop for Restore {
            fn drop(&mut self) {
                FORCED.set(self.0);
            }
        }

        let _restore = Restore(FORCED.replace(Some(path)));
        body();
    }

    /// Makes `task` take this thread's path wherever it runs.
    pub(in super::super) fn inherit(task: &(dyn Fn(usize) + Sync)) -> impl Fn(usize) + Sync {
        let path = super::path();
        move |index| with(path, || task(index))
    }
}

#[cfg(test)]
mod tests {
    use super::super::threads;
    use super::*;
    use std::cell::RefCell;

    #[test]
    fn each_path_is_forced_in_turn_on_pool_threads_too() {
        let seen = RefCell::new(Vec::new());
        for_each_path(|| {
            let forced = path();
            threads::for_each(10_000, &|_| assert_eq!(path(), forced));
            assert_eq!(vectorized(path), forced);
            seen.borrow_mut().push(forced);
        });
        let seen = seen.into_inner();
        assert_eq!((seen.first(), seen.last()), (Some(&Path::Baseline), Some(&detect())));
        assert_eq!(path(), detect());
    }
}
