//! Scalar functions mapped over tensors.

use shapegrad::gradcheck;
use shapegrad::prelude::*;
use shapegrad_tests::assert_close;

const SHARPNESS: f32 = 1.5;

#[differentiable(pointwise)]
fn bump(x: f32) -> f32 {
    (x * x * -0.5).exp() * (SHARPNESS * x).tanh() / std::f32::consts::PI
}

#[differentiable(pointwise)]
fn smooth_step(x: f64) -> f64 {
    let inside = x > 0.0 && !(x >= 1.0 || x == 7.0);
    if inside {
        x.powi(2) * (3.0 - 2.0 * x)
    } else if x <= 0.0 {
        0.0
    } else {
        f64::sqrt(x)
    }
}

#[differentiable(pointwise)]
fn blend<R: Real>(a: R, b: R, weight: R) -> R {
    let mut sum = weight * a;
    for _ in 0..2 {
        sum += (R::of(1.0) - weight) * b.max(a);
    }
    sum
}

#[differentiable(pointwise)]
fn layered(x: f64, y: f64) -> f64 {
    blend(smooth_step(x), y, 0.25)
}

#[differentiable]
fn mapped(a: &Tensor<shape![3, 1], f64>, b: &Tensor<shape![5], f64>, w: &Scalar<f64>) -> Tensor<shape![3, 5], f64> {
    (a, &b.map::<bump>(), w).map::<blend>() + (b, a).map::<layered>()
}

#[test]
fn a_mapped_function_equals_the_scalar_one() {
    let values: Vec<f64> = (-40..60).map(|i| f64::from(i) / 30.0).collect();
    let x = Tensor::<shape![Dyn], f64>::from_slice(&values).unwrap().requires_grad();
    let y = x.map::<smooth_step>();
    y.sum().backward();
    let (plain, slopes): (Vec<_>, Vec<_>) = values.iter().map(|&x| smooth_step::value_and_grad(x)).unzip();
    assert_close(&y.to_vec(), &plain, 1e-14);
    assert_close(&x.grad().unwrap().to_vec(), &slopes, 1e-14);
    let single: Vec<f64> = values.iter().map(|&x| bump(x as f32).into()).collect();
    assert_close(&x.cast::<f32>().map::<bump>().to_vec(), &single, 1e-6);
    assert!(format!("{y:?}").contains("smooth_step"));
}

#[test]
fn a_costly_formula_that_saves_its_slope_has_the_same_gradient() {
    let values: Vec<f32> = (-300..400).map(|i| i as f32 / 100.0).collect();
    let slopes: Vec<f64> = values.iter().map(|&x| (bump::grad(x) * x).into()).collect();
    let x = Tensor::<shape![Dyn]>::from_slice(&values).unwrap().requires_grad();
    x.map::<bump>().backward_with(&x.detach());
    assert_close(&x.grad().unwrap().to_vec(), &slopes, 1e-6);
}

#[test]
fn several_inputs_broadcast_in_every_mode_and_order() {
    let rng = &mut Rng::new(5);
    let (a, b, w) = (Tensor::randn(rng), Tensor::randn(rng), Tensor::randn(rng));
    mapped::gradcheck(&a, &b, &w).unwrap();
    gradcheck(|(a, b, w)| mapped(a, b, w), (&a, &b, &w)).unwrap();
}

/// Where `x` is not positive, the slopes of the root and of the logarithm are infinite or NaN, and unused.
#[differentiable(pointwise)]
fn guarded(x: f64, y: f64) -> f64 {
    y * x.relu().sqrt() + if x > 0.0 { x.ln() } else { y }
}

#[differentiable(pointwise)]
fn guarded_alone(x: f64) -> f64 {
    guarded(x, 2.0).tanh().exp().sin().abs()
}

#[test]
fn an_unused_slope_makes_no_nan_in_any_part_of_a_long_tensor() {
    // The first elements need no guard, and the last do not fill a tile.
    let values: Vec<f64> = (0..1100).map(|i| if i < 600 { 0.5 + f64::from(i) } else { f64::from(i % 7 - 3) }).collect();
    let tracked = || Tensor::<shape![Dyn], f64>::from_slice(&values).unwrap().requires_grad();
    for factor in [1.0, -3.0] {
        let (x, y, alone) = (tracked(), tracked(), tracked());
        (((&x, &y).map::<guarded>().sum() + alone.map::<guarded_alone>().sum()) * factor).backward();
        let expected = |slope: fn(f64) -> f64| values.iter().map(|&x| factor * slope(x)).collect::<Vec<_>>();
        assert!(expected(guarded_alone::grad).iter().all(|slope| slope.is_finite()));
        assert_close(&x.grad().unwrap().to_vec(), &expected(|x| guarded::grad(x, x)), 1e-12);
        assert_close(&y.grad().unwrap().to_vec(), &expected(|x| if x > 0.0 { x.sqrt() } else { 1.0 }), 1e-12);
        assert_close(&alone.grad().unwrap().to_vec(), &expected(guarded_alone::grad), 1e-12);
    }
}

#[differentiable(pointwise)]
fn by_paths(x: f64) -> f64 {
    Real::erf(x) + <f64 as Real>::sigmoid(x) * <f64>::exp(x) + f64::powi(x, 3) * f64::from(2) + <f64 as Real>::of(0.5)
}

#[test]
fn a_method_can_be_called_by_its_path() {
    let x = Tensor::new([0.0, 0.7]).requires_grad();
    let y = x.map::<by_paths>();
    y.sum().backward();
    assert_close(&y.to_vec(), &[1.0, by_paths(0.7)], 1e-14);
    assert_close(&x.grad().unwrap().to_vec(), &[std::f64::consts::FRAC_2_SQRT_PI + 0.75, by_paths::grad(0.7)], 1e-14);
}
