//! The kernels that are written in vectors, against plain loops. Small integers make every sum exact in any order.

use shapegrad::prelude::*;
use shapegrad::shape::{Sizes, Window};
use wasm_bindgen::prelude::*;

dims!(Rows, Depth, Columns, Inputs, Outputs);

fn integers<S: Shape, E: Float>(sizes: impl Sizes, rng: &mut Rng) -> Tensor<S, E> {
    (Tensor::<S>::randn_with(sizes, rng).unwrap() * 3.0).cast::<i32>().cast()
}

fn numbers<S: Shape, E: Float>(tensor: &Tensor<S, E>) -> Vec<f64> {
    tensor.cast::<f64>().to_vec()
}

/// Each operand is stored by rows and by columns in turn.
fn check_product<E: Float>([m, k, n]: [usize; 3], rng: &mut Rng) {
    let left = integers::<shape![Rows, Depth], E>((Rows(m), Depth(k)), rng);
    let right = integers::<shape![Depth, Columns], E>((Depth(k), Columns(n)), rng);
    let (a, b) = (numbers(&left), numbers(&right));
    let cell = |index: usize| (0..k).map(|term| a[index / n * k + term] * b[term * n + index % n]).sum();
    let expected: Vec<f64> = (0..m * n).map(cell).collect();
    for left in [&left, &left.transpose::<0, 1>().contiguous().transpose::<0, 1>()] {
        for right in [&right, &right.transpose::<0, 1>().contiguous().transpose::<0, 1>()] {
            assert!(numbers(&left.matmul(right)) == expected, "{m}x{k}x{n} in {}", left.dtype());
        }
    }
}

/// The value and both gradients, for a kernel of 3 on a picture of 7 by 9.
fn check_convolution<E: Float>(inputs: usize, outputs: usize, rng: &mut Rng) {
    let image = integers::<shape![1, Inputs, 7, 9], E>(Inputs(inputs), rng).requires_grad();
    let weight = integers::<shape![Outputs, Inputs, 3, 3], E>((Outputs(outputs), Inputs(inputs)), rng).requires_grad();
    let seed = integers::<shape![1, Outputs, 5, 7], E>(Outputs(outputs), rng);
    let maps = image.conv2d(&weight, None, Window::<3, 1, 0>);
    (&maps * &seed).sum().backward();

    let (x, w, g) = (numbers(&image), numbers(&weight), numbers(&seed));
    let [mut y, mut dx, mut dw] = [g.len(), x.len(), w.len()].map(|len| vec![0.0; len]);
    for cell in 0..g.len() {
        for tap in 0..inputs * 9 {
            let pixel = tap / 9 * 63 + (cell / 7 % 5 + tap / 3 % 3) * 9 + cell % 7 + tap % 3;
            let factor = cell / 35 * inputs * 9 + tap;
            y[cell] += x[pixel] * w[factor];
            dx[pixel] += g[cell] * w[factor];
            dw[factor] += g[cell] * x[pixel];
        }
    }
    let found = [numbers(&maps), numbers(&image.grad().unwrap()), numbers(&weight.grad().unwrap())];
    assert!(found == [y, dx, dw], "{inputs} to {outputs} channels in {}", image.dtype());
}

#[wasm_bindgen]
pub fn has_simd() -> bool {
    cfg!(target_feature = "simd128")
}

/// Every remainder of rows and columns, dot products, and sizes that need several blocks.
#[wasm_bindgen]
pub fn check_products() {
    let rng = &mut Rng::new(0);
    let small = (1..=14).flat_map(|m| (1..=19).map(move |n| [m, 1 + (m + n) % 6, n]));
    let narrow = (64..72).flat_map(|k| [[9, k, 1], [1, k, 7], [6, k, 3]]);
    for size in small.chain(narrow).chain([[150, 530, 141], [3, 300, 90]]) {
        check_product::<f32>(size, rng);
        check_product::<f64>(size, rng);
    }
}

#[wasm_bindgen]
pub fn check_convolutions() {
    let rng = &mut Rng::new(0);
    for outputs in 1..=13 {
        check_convolution::<f32>(1 + outputs % 5, outputs, rng);
        check_convolution::<f64>(1 + outputs % 5, outputs, rng);
    }
}
