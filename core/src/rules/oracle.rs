//! Tests fused kernels against their plain definitions, on each vector path and at sizes past one block.

use super::*;
use crate::Rng;
use crate::device::cpu::{self, simd};
use crate::device::{Array, DType};
use crate::graph::{AnyTensor, Call, Recording, Wanted, scoped};
use std::cell::Cell;

thread_local! {
    /// Whether `fused` runs the definition in place of the kernel.
    pub static PLAIN: Cell<bool> = const { Cell::new(false) };
}

/// Normal values that are exact in `f32`.
fn normal(dims: &[usize], rng: &mut Rng) -> AnyTensor {
    Array::from_fn(dims.into(), |_| f64::from(rng.normal() as f32)).unwrap().into()
}

/// The op's value, and then its gradients.
fn results(op: &dyn Fn(&[AnyTensor]) -> Call, inputs: &[AnyTensor], dtype: DType) -> Vec<Vec<f64>> {
    let inputs: Vec<_> = inputs.iter().map(|x| if x.dtype().is_float() { x.cast(dtype) } else { x.clone() }).collect();
    let (recording, tracked) = Recording::start(&inputs);
    let mut output = [op(&tracked).run()];
    let recording = recording.finish(&mut output);
    let cotangent = normal(output[0].dims(), &mut Rng::new(1)).cast(dtype);
    let gradients = recording.pull([Some(cotangent)], Wanted::ALL).into_iter().zip(&inputs);
    let all = output.into_iter().chain(gradients.map(|(part, input)| part.unwrap_or_else(|| input.zeros_like())));
    all.map(|tensor| cpu::to_vec(tensor.cast(DType::F64).array())).collect()
}

#[track_caller]
fn check(inputs: &[AnyTensor], op: impl Fn(&[AnyTensor]) -> Call) {
    let expected = scoped(&PLAIN, true, || results(&op, inputs, DType::F64));
    simd::for_each_path(|| {
        for (dtype, tolerance) in [(DType::F64, 1e-11), (DType::F32, 1e-5)] {
            for (index, (found, expected)) in results(&op, inputs, dtype).iter().zip(&expected).enumerate() {
                let limit = tolerance * expected.iter().fold(1.0, |top: f64, value| top.max(value.abs()));
                let is_near =
                    found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= limit);
                assert!(
                    is_near,
                    "{dtype} result {index} for {:?}",
                    inputs.iter().map(AnyTensor::dims).collect::<Vec<_>>()
                );
            }
        }
    });
}

#[test]
fn row_norms_match_their_definitions() {
    let rng = &mut Rng::new(0);
    for [rows, width] in [[1, 1], [300, 37], [2, 4200], [0, 5], [5, 0]] {
        let x = (normal(&[rows, width], rng) + 1000.0).cast(DType::F32).cast(DType::F64);
        let inputs = [x, normal(&[width], rng), normal(&[width], rng)];
        check(&inputs, |x| layer_norm(&x[0], 1, [Some(&x[1]), Some(&x[2])], 1e-5));
        check(&inputs, |x| layer_norm(&x[0], 1, [None, Some(&x[2])], 1e-5));
        check(&inputs, |x| rms_norm(&x[0], 1, Some(&x[1]), 1e-5));
    }
}

#[test]
fn batch_norm_matches_its_definition() {
    let rng = &mut Rng::new(0);
    for dims in [&[9, 3][..], &[3, 4, 5, 15], &[2, 2, 4200], &[0, 3, 4], &[2, 3, 0], &[2, 0, 4]] {
        let x = (normal(dims, rng) + 1000.0).cast(DType::F32).cast(DType::F64);
        let [mean, root, weight, bias] = [(); 4].map(|()| normal(&dims[1..2], rng));
        let inputs = [x, mean, root.abs().ceil(), weight, bias];
        check(&inputs, |x| batch_norm(&x[0], [&x[1], &x[2]], [Some(&x[3]), Some(&x[4])], 1e-5));
        check(&inputs, |x| batch_norm_train(&x[0], [&x[1], &x[2]], [Some(&x[3]), Some(&x[4])], 0.1, 1e-5).0);
        check(&inputs, |x| batch_norm_train(&x[0], [&x[1], &x[2]], [None, None], 0.1, 1e-5).0);
    }
}

#[test]
fn attention_matches_its_definition() {
    let rng = &mut Rng::new(0);
    // Batch, query heads, key heads, queries, keys, key features, value features.
    let cases = [
        [2, 2, 1, 35, 40, 16, 3],
        [1, 4, 2, 70, 9, 5, 8],
        [1, 2, 2, 1, 50, 8, 8],
        [1, 1, 1, 515, 3, 2, 2],
        [0, 2, 1, 3, 4, 5, 6],
        [2, 0, 1, 3, 4, 5, 6],
        [1, 2, 1, 0, 4, 5, 6],
        [1, 2, 1, 3, 0, 5, 6],
        [1, 2, 1, 3, 4, 0, 6],
        [1, 2, 1, 3, 4, 5, 0],
    ];
    for (index, [batch, heads, key_heads, queries, keys, key_width, value_width]) in cases.into_iter().enumerate() {
        let bias = normal(&[heads, queries, keys], rng);
        let inputs = [
            normal(&[batch, queries, heads, key_width], rng),
            normal(&[batch, key_heads, key_width, keys], rng),
            normal(&[batch, key_heads, keys, value_width], rng),
            bias.relu().cast(DType::Bool),
            bias,
        ];
        let lower_right = Some(Causal::LowerRight);
        for (causal, mask) in [(None, Some(3)), (Some(Causal::UpperLeft), None), (lower_right, Some(4))] {
            check(&inputs, |x| {
                let keys = if index % 2 == 0 { x[1].t() } else { contiguous(&x[1].t()).run() };
                attention([&x[0].transpose(1, 2), &keys, &x[2]], mask.map(|mask| &x[mask]), causal, None)
            });
        }
    }
}
