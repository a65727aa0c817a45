//! The problems of `scientific.md`.

use shapegrad::prelude::*;
use std::f64::consts::{PI, SQRT_2};

cases! {
    in f32_and_f64;
    lse_5: |x: [5]| lse(x);
    lse_67: |x: [67]| lse(x);
    llsq_m5_n9: |x: [5]| llsq(x, 9);
    llsq_m67_n32: |x: [67]| llsq(x, 32);
    ode_n5_s3: |x: [5]| ode(x, 3);
    ode_n7_s20: |x: [7]| ode(x, 20);
    gmm_d2_k5_n30: |alpha: [5], mu: [5, 2], q: [5, 2], l: [5, 1], x: [30, 2]| gmm(alpha, mu, q, l, x, 0, 1.0);
    gmm_d4_k3_n7: |alpha: [3], mu: [3, 4], q: [3, 4], l: [3, 6], x: [7, 4]| gmm(alpha, mu, q, l, x, 2, 1.5);
    gmm_d10_k5_n100: |alpha: [5], mu: [5, 10], q: [5, 10], l: [5, 45], x: [100, 10]| gmm(alpha, mu, q, l, x, 0, 1.0);
}

fn lse<N: Dim, E: Float>(x: &Tensor<(N,), E>) -> Scalar<E> {
    let top = x.max();
    (x - &top).exp().sum().log() + top
}

fn llsq<M: Dim, E: Float>(x: &Tensor<(M,), E>, points: usize) -> Scalar<E> {
    let t = (Tensor::<(Dyn,), E>::arange_with(Dyn(points)).unwrap() * 2.0 - (points - 1)) / (points - 1);
    let degrees = Tensor::<(M,), E>::arange_with(x.dim::<0>()).unwrap();
    let powers = t.unsqueeze::<1>().expand_with::<(Dyn, M)>(x.dim::<0>()).pow(degrees);
    (t.sign() - powers.matmul(x)).square().sum() / 2.0
}

fn ode<N: Dim, E: Float>(x: &Tensor<(N,), E>, steps: usize) -> Scalar<E> {
    let (h, last) = (2.0 / steps as f64, x.numel() - 1);
    let slope = |u: &Tensor<(N,), E>| x * x.ones_like().slice_scatter::<0>(1, &u.narrow_with::<0, Dyn>(0, Dyn(last)));
    let mut u = x.zeros_like();
    for _ in 0..steps {
        let k1 = slope(&u);
        let k2 = slope(&(&u + &k1 * (h / 2.0)));
        let k3 = slope(&(&u + &k2 * (h / 2.0)));
        let k4 = slope(&(&u + &k3 * h));
        u += (k1 + k2 * 2.0 + k3 * 2.0 + k4) * (h / 6.0);
    }
    u.select::<0>(last)
}

/// The logarithm of the gamma function at `halves / 2`.
fn log_gamma(halves: usize) -> f64 {
    match halves {
        1 => PI.ln() / 2.0,
        2 => 0.0,
        _ => (halves as f64 / 2.0 - 1.0).ln() + log_gamma(halves - 2),
    }
}

fn gmm<K: Dim, D: Dim, L: Dim, N: Dim, E: Float>(
    alpha: &Tensor<(K,), E>,
    mu: &Tensor<(K, D), E>,
    q: &Tensor<(K, D), E>,
    l: &Tensor<(K, L), E>,
    x: &Tensor<(N, D), E>,
    m: usize,
    gamma: f64,
) -> Scalar<E> {
    let ([parts, width], points) = (mu.sizes(), x.size::<0>());
    let below = (0..width).flat_map(|column| (column + 1..width).map(move |row| (row * width + column) as u32));
    let places = Tensor::<(L,), u32>::from_vec_with(l.dim::<1>(), below.collect()).unwrap();
    let lower = l.matmul(&places.one_hot_with(Dyn(width * width)).cast::<E>());
    let factor = q.exp().diag_embed() + lower.reshape_with::<(K, D, D)>(mu.dim::<1>());

    let offsets = x.expand_with::<(K, N, D)>(mu.dim::<0>()) - mu.unsqueeze::<1>();
    let distances = offsets.matmul(&factor.t()).square().sum_axis::<2>().t();
    let scores = distances * -0.5 + (alpha.log_softmax::<0>() + q.sum_axis::<1>());
    let likelihood = scores.logsumexp_axis::<1>().sum() - (points * width) as f64 * (2.0 * PI).ln() / 2.0;

    let freedom = width + m + 1;
    let normaliser =
        (width * (width - 1)) as f64 * PI.ln() / 4.0 + (0..width).map(|j| log_gamma(freedom - j)).sum::<f64>();
    let constant = parts as f64 * ((freedom * width) as f64 * (gamma / SQRT_2).ln() - normaliser);
    likelihood + constant + q.sum() * m - factor.square().sum() * (gamma * gamma / 2.0)
}
