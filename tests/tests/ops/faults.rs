//! Faults that other tensor libraries have shipped. The values are PyTorch's unless a comment says otherwise.

use shapegrad::prelude::*;
use shapegrad_tests::assert_near;

fn tracked<const N: usize>(values: [f32; N]) -> Tensor<shape![{ N }]> {
    Tensor::new(values).requires_grad()
}

#[track_caller]
fn assert_gradient<S: Shape>(leaf: &Tensor<S>, expected: &[f64]) {
    assert_near(&leaf.grad().unwrap(), expected);
    leaf.zero_grad();
}

#[test]
fn activations_have_finite_gradients_at_zero_and_far_out() {
    let x = tracked([-200.0, 0.0, 1.0, 200.0]);
    assert_near(&x.sigmoid(), &[0.0, 0.5, 0.7310586, 1.0]);
    x.sigmoid().sum().backward();
    assert_gradient(&x, &[0.0, 0.25, 0.1966119, 0.0]);
    assert_near(&x.silu(), &[0.0, 0.0, 0.7310586, 200.0]);
    x.silu().sum().backward();
    assert_gradient(&x, &[0.0, 0.5, 0.9276705, 1.0]);
}

#[test]
fn a_power_has_a_gradient_at_base_zero() {
    let base = tracked([0.0, 0.0, 0.0, -3.0]);
    let power = base.pow(Tensor::new([0.0_f32, 1.0, 2.0, 2.0]));
    assert_near(&power, &[1.0, 0.0, 0.0, 9.0]);
    power.sum().backward();
    assert_gradient(&base, &[0.0, 1.0, 0.0, -6.0]);

    let exponent = tracked([2.0, 2.0]);
    Tensor::new([0.0_f32, 3.0]).pow(&exponent).sum().backward();
    assert_gradient(&exponent, &[0.0, 9.887511]);
}

#[test]
fn cross_entropy_takes_masked_and_huge_logits() {
    let check = |logits: &Tensor<shape![3]>, loss: Scalar, value: f64, gradient: [f64; 3]| {
        assert_near(&loss, &[value]);
        loss.backward();
        assert_gradient(logits, &gradient);
    };
    let (masked, huge) = (tracked([2.0, f32::NEG_INFINITY, 0.0]), tracked([1000.0, -1000.0, 999.0]));
    check(&masked, masked.cross_entropy(&Tensor::new(2_u32)), 2.126928, [0.8807971, 0.0, -0.8807971]);
    check(&huge, huge.cross_entropy(&Tensor::new(1_u32)), 2000.313, [0.7310586, -1.0, 0.2689414]);
    // Here 0 times log 0 is 0, where PyTorch gives NaN.
    let soft = masked.soft_cross_entropy(&Tensor::new([0.25, 0.0, 0.75]));
    check(&masked, soft, 1.626928, [0.6307971, 0.0, -0.6307971]);
}

#[test]
fn tied_maxima_share_the_gradient() {
    let x = Tensor::new([[5.0_f32, 1.0, 5.0, 5.0], [2.0, 7.0, 0.0, 7.0]]).requires_grad();
    let maxima = x.max_axis::<1>();
    assert_near(&maxima, &[5.0, 7.0]);
    maxima.sum().backward();
    assert_gradient(&x, &[1.0 / 3.0, 0.0, 1.0 / 3.0, 1.0 / 3.0, 0.0, 0.5, 0.0, 0.5]);
    assert_eq!(x.argmax::<1>().to_vec(), [0, 1]);
}

#[test]
fn a_gradient_is_summed_over_broadcast_axes() {
    let a = Tensor::new([[1.0_f32], [2.0]]).requires_grad();
    let (b, scale) = (tracked([10.0, 20.0, 30.0]), Tensor::new(0.5_f32).requires_grad());
    let loss = (&a * &b * &scale).sum();
    assert_near(&loss, &[90.0]);
    loss.backward();
    assert_gradient(&a, &[30.0, 30.0]);
    assert_gradient(&b, &[1.5, 1.5, 1.5]);
    assert_gradient(&scale, &[180.0]);
}

#[test]
fn a_reduction_follows_the_strides_and_offset_of_a_view() {
    let x = (Tensor::<shape![3, 5]>::arange() + 1.0).requires_grad();
    let view = x.t().narrow::<0, 1, 2>();
    assert_near(&view.sum_axis::<0>(), &[5.0, 15.0, 25.0]);
    assert_near(&view.sum_axis::<1>(), &[21.0, 24.0]);
    (view.sum_axis::<0>() * Tensor::new([1.0_f32, 2.0, 3.0])).sum().backward();
    assert_gradient(&x, &[1.0, 2.0, 3.0].map(|weight| [0.0, weight, weight, 0.0, 0.0]).concat());
}

#[test]
fn a_tensor_used_twice_gets_both_paths_in_either_order() {
    let x = tracked([2.0, -1.0]);
    for swapped in [false, true] {
        let square = &x * &x;
        let (p, q) = ((3.0 * &square).sum(), (&square * &x).sum());
        let loss = if swapped { q + p } else { p + q };
        assert_near(&loss, &[22.0]);
        loss.backward();
        assert_gradient(&x, &[24.0, -3.0]);
    }
}

#[test]
fn an_empty_batch_gives_zero_gradients() {
    let (weight, bias) = (Tensor::<shape![3, 2]>::ones().requires_grad(), tracked([1.0, 2.0]));
    let x = Tensor::<shape![Dyn, 3]>::zeros_with(Dyn(0)).unwrap();
    for y in [x.matmul(&weight) + &bias, x.linear(&weight.t(), Some(&bias))] {
        assert_eq!(y.sizes(), [0, 2]);
        assert_near(&y.sum(), &[0.0]);
        y.sum().backward();
        assert_gradient(&weight, &[0.0; 6]);
        assert_gradient(&bias, &[0.0; 2]);
    }
    assert_near(&Tensor::<shape![2, 0]>::ones().matmul(&Tensor::<shape![0, 2]>::ones()), &[0.0; 4]);
}

#[test]
fn a_deep_graph_needs_no_deep_stack() {
    let chain = |x: &Scalar| (0..200_000).fold(x.clone(), |y, _| y + 1.0);
    let body = move || {
        let x = Tensor::new(1.0_f32).requires_grad();
        let y = chain(&x);
        assert_eq!(y.item(), 200_001.0);
        y.backward();
        drop(y);
        assert_eq!(x.grad().unwrap().item(), 1.0);
        drop(chain(&x));
        // Each link of this one also saves the link before.
        drop((0..50_000).fold(x.clone(), |y, _| y * &x));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(body).unwrap().join().unwrap();
}
