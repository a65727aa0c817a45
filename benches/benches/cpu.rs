//! The CPU's kernels and a whole training step: `cargo bench`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use shapegrad::prelude::*;

fn random<S: Shape>() -> Tensor<S> {
    Tensor::randn(&mut Rng::new(0))
}

fn matmul(criterion: &mut Criterion) {
    dims!(M, K, N);
    let (mut group, mut rng) = (criterion.benchmark_group("matmul"), Rng::new(0));
    for (m, k, n) in [(16, 32, 32), (128, 256, 10), (128, 784, 512), (1024, 1024, 1024)] {
        let sizes = (M(m), K(k), N(n));
        let a = Tensor::<shape![M, K]>::randn_with(sizes, &mut rng).unwrap();
        let b = Tensor::<shape![K, N]>::randn_with(sizes, &mut rng).unwrap();
        let stored = Tensor::<shape![N, K]>::randn_with(sizes, &mut rng).unwrap();
        // Each element is one floating-point operation.
        group.throughput(Throughput::Elements((2 * m * k * n) as u64));
        group.bench_function(format!("{m}x{k}x{n}"), |bench| bench.iter(|| a.matmul(&b)));
        group.bench_function(format!("{m}x{k}x{n}_nt"), |bench| bench.iter(|| a.matmul(&stored.t())));
    }
}

/// A product of numbers below the normal range, against the same of ordinary ones.
fn denormals(criterion: &mut Criterion) {
    let (mut group, x) = (criterion.benchmark_group("denormals"), random::<shape![256, 256]>());
    for (name, scale) in [("none", 1.0), ("all", 1e-40)] {
        let scaled = &x * scale;
        group.bench_function(name, |bench| bench.iter(|| scaled.matmul(&x)));
    }
}

fn pointwise(criterion: &mut Criterion) {
    let (x, y, row) = (random::<shape![1024, 1024]>(), random::<shape![1024, 1024]>(), random::<shape![1024]>());
    let mut group = criterion.benchmark_group("pointwise");
    group.throughput(Throughput::Elements(x.numel() as u64));
    group.bench_function("add", |bench| bench.iter(|| &x + &y));
    group.bench_function("add_row", |bench| bench.iter(|| &x + &row));
    group.bench_function("add_transposed", |bench| bench.iter(|| &x + y.t()));
    group.bench_function("exp", |bench| bench.iter(|| x.exp()));
    group.bench_function("tanh", |bench| bench.iter(|| x.tanh()));
}

fn reductions(criterion: &mut Criterion) {
    let x = random::<shape![1024, 1024]>();
    let mut group = criterion.benchmark_group("reductions");
    group.throughput(Throughput::Elements(x.numel() as u64));
    group.bench_function("sum", |bench| bench.iter(|| x.sum()));
    group.bench_function("sum_axis_0", |bench| bench.iter(|| x.sum_axis::<0>()));
    group.bench_function("sum_axis_1", |bench| bench.iter(|| x.sum_axis::<1>()));
    group.bench_function("max_axis_1", |bench| bench.iter(|| x.max_axis::<1>()));
    group.bench_function("softmax", |bench| bench.iter(|| x.softmax::<1>()));
}

#[derive(Module)]
struct Mlp<const I: usize, const H: usize> {
    hidden: Linear<I, H>,
    output: Linear<H, 10>,
}

#[differentiable]
fn loss<const I: usize, const H: usize>(
    model: &Mlp<I, H>,
    x: &Tensor<shape![Dyn, { I }]>,
    y: &Tensor<shape![Dyn, 10]>,
) -> Scalar {
    model.output.forward(&model.hidden.forward(x).tanh()).mse(y)
}

fn step<const BATCH: usize, const I: usize, const H: usize>(criterion: &mut Criterion) {
    let (mut group, mut rng) = (criterion.benchmark_group(format!("step_{BATCH}x{I}x{H}")), Rng::new(0));
    let (x, y) = (Tensor::randn_with(Dyn(BATCH), &mut rng).unwrap(), Tensor::randn_with(Dyn(BATCH), &mut rng).unwrap());
    let (mut model, mut adam) = (Mlp::<I, H>::init(&mut rng), Adam::new(1e-3));
    group.bench_function("derived", |bench| {
        bench.iter(|| {
            let grads = loss::grad(&model, &x, &y);
            adam.step(&mut model, &grads);
        })
    });
    group.bench_function("tape", |bench| {
        bench.iter(|| {
            loss(&model, &x, &y).backward();
            let grads = model.take_grads();
            adam.step(&mut model, &grads);
        })
    });
}

criterion_group!(benches, matmul, denormals, pointwise, reductions, step::<16, 8, 32>, step::<128, 784, 512>);
criterion_main!(benches);
