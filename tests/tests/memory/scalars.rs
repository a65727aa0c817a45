//! What the gradient of scalar code saves.

use crate::{ALLOCATOR, alone, with_peak};
use shapegrad::prelude::*;
use shapegrad_tests::assert_close;
use std::hint::black_box;

#[differentiable]
fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}

#[differentiable]
fn well<R: Real>(r: R) -> R {
    r.powi(-12) - r.powi(-6)
}

#[differentiable]
fn energy(point: [f64; 2], depth: f64) -> f64 {
    let r = length(point);
    depth * well(r) + point[0].sin() * well(2.0 * r)
}

#[test]
fn a_short_function_allocates_nothing() {
    alone(|| {
        let before = ALLOCATOR.total_allocated();
        let gradient = black_box(energy::grad(black_box([0.0, 1.0]), 2.0));
        assert_eq!(ALLOCATOR.total_allocated(), before);
        assert_eq!(gradient, [well(2.0), -12.0]);
    });
}

#[differentiable]
fn drift(k: f64, steps: usize) -> f64 {
    let mut z = 1.0;
    for _ in 0..steps {
        z += 0.001 * (k * z).sin();
    }
    z
}

fn drift_gradient_by_hand(k: f64, steps: usize) -> f64 {
    let (mut z, mut saved) = (1.0, Vec::with_capacity(steps));
    for _ in 0..steps {
        saved.push(z);
        z += 0.001 * (k * z).sin();
    }
    let (mut by_z, mut by_k) = (1.0, 0.0);
    for z in saved.into_iter().rev() {
        let by_angle = by_z * 0.001 * (k * z).cos();
        by_k += by_angle * z;
        by_z += by_angle * k;
    }
    by_k
}

#[test]
fn a_long_loop_peaks_within_twice_a_hand_written_adjoint() {
    alone(|| {
        let (by_hand, least) = with_peak(|| drift_gradient_by_hand(0.7, 1_000_000));
        let (derived, peak) = with_peak(|| drift::grad(0.7, 1_000_000));
        println!("the peak is {peak} bytes in derived code, and {least} by hand");
        assert_close(&[derived], &[by_hand], 1e-12);
        assert!(peak <= 2 * least);
    });
}
