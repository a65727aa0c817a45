//! The processor's peak rate of fused multiply-adds in `f32`, on the widest vectors that it was built for.
//!
//! It answers a line of `NAME SECONDS` with `{"gflops": ..}`, the best of the trials that fit in that time.

use std::hint::black_box;
use std::time::Instant;
use vector::{LANES, multiply_add, splat};

/// Enough independent sums to hide an FMA's latency on every port, and few enough to stay in registers.
const SUMS: usize = if cfg!(any(target_feature = "avx512f", target_arch = "aarch64")) { 24 } else { 12 };
const PASSES: usize = 5_000_000;

#[cfg(target_feature = "fma")]
mod vector {
    #[cfg(not(target_feature = "avx512f"))]
    use std::arch::x86_64::{__m256 as Vector, _mm256_fmadd_ps as fmadd, _mm256_set1_ps as set1};
    #[cfg(target_feature = "avx512f")]
    use std::arch::x86_64::{__m512 as Vector, _mm512_fmadd_ps as fmadd, _mm512_set1_ps as set1};

    pub const LANES: usize = size_of::<Vector>() / size_of::<f32>();

    pub fn splat(value: f32) -> Vector {
        // SAFETY: the whole program is built for a processor with this instruction.
        unsafe { set1(value) }
    }

    pub fn multiply_add(a: Vector, b: Vector, c: Vector) -> Vector {
        // SAFETY: the whole program is built for a processor with this instruction.
        unsafe { fmadd(a, b, c) }
    }
}

/// On Arm, the compiler makes a NEON vector of each array.
#[cfg(not(target_feature = "fma"))]
mod vector {
    pub const LANES: usize = 4;

    pub fn splat(value: f32) -> [f32; LANES] {
        [value; LANES]
    }

    pub fn multiply_add(a: [f32; LANES], b: [f32; LANES], c: [f32; LANES]) -> [f32; LANES] {
        std::array::from_fn(|lane| a[lane].mul_add(b[lane], c[lane]))
    }
}

fn spin() {
    let (a, b, start) = black_box((splat(1e-3), splat(1e-3), [splat(1.0); SUMS]));
    black_box((0..PASSES).fold(start, |sums, _| sums.map(|sum| multiply_add(a, b, sum))));
}

fn trial(threads: usize) -> f64 {
    let clock = Instant::now();
    std::thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(spin);
        }
        spin();
    });
    (2 * LANES * SUMS * PASSES * threads) as f64 / clock.elapsed().as_secs_f64() / 1e9
}

fn main() {
    for (_, seconds) in peer_support::requests() {
        let (clock, mut best) = (Instant::now(), 0.0_f64);
        while best == 0.0 || clock.elapsed().as_secs_f64() < seconds {
            best = best.max(trial(peer_support::threads()));
        }
        println!(r#"{{"gflops":{best}}}"#);
    }
}
