//! Losses.

use shapegrad::losses::{LabelOptions, Mean, Sum, Unreduced};
use shapegrad::prelude::*;
use shapegrad_tests::{assert_near, panic_line, panic_message};

fn labels(values: [i64; 3]) -> Tensor<shape![3], i64> {
    Tensor::new(values)
}

fn ignoring() -> LabelOptions {
    LabelOptions::new().ignore_index(-100)
}

check_op!(mse, |x: [3, 5], t: [3, 5]| -> [] { x.mse(t) });
check_op!(mse_unreduced, |x: [3, 5], t: [3, 5]| -> [3, 5] { x.mse_with(t, Unreduced) });
check_op!(l1, |x: [3, 5], t: [3, 5]| -> [] { x.l1_with(t, Sum) });
check_op!(huber, |x: [3, 5], t: [3, 5]| -> [] { x.huber(t, 0.75) });
check_op!(smooth_l1, |x: [3, 5], t: [3, 5]| -> [3, 5] { x.smooth_l1_with(t, 0.75, Unreduced) });
check_op!(bce, |x: [3, 5] probability, t: [3, 5] probability| -> [] { x.bce(t) });
check_op!(bce_logits, |x: [3, 5], t: [3, 5] probability| -> [] { x.bce_logits(t) });
check_op!(weighted_bce_logits, |x: [3, 5], t: [3, 5] probability, w: [5] positive| -> [3, 5] {
    x.weighted_bce_logits(t, w, Unreduced)
});
check_op!(soft_cross_entropy, |x: [2, 3, 5], t: [2, 3, 5] probability| -> [2, 3] {
    x.soft_cross_entropy_with(t, Unreduced)
});
check_op!(kl_div, |x: [3, 5], t: [3, 5] probability| -> [] { x.kl_div(t) });
check_op!(kl_div_log, |x: [3, 5], t: [3, 5]| -> [3] { x.kl_div_log_with(t, Unreduced) });
check_op!(cross_entropy, |x: [3, 5]| -> [] { x.cross_entropy(&labels([4, 0, 4])) });
check_op!(cross_entropy_unreduced, |x: [3, 5]| -> [3] { x.cross_entropy_with(&labels([4, 0, 4]), Unreduced) });
check_op!(weighted_cross_entropy, |x: [3, 5], w: [5] positive| -> [] {
    x.weighted_cross_entropy(&labels([4, -100, 1]), w, ignoring().label_smoothing(0.25))
});
check_op!(nll, |x: [3, 5]| -> [] { x.nll(&labels([4, 0, 4])) });
check_op!(weighted_nll, |x: [3, 5], w: [5] positive| -> [] { x.weighted_nll(&labels([4, 0, 4]), w, Mean) });

#[test]
fn weights_smoothing_and_an_ignored_label_combine_as_in_pytorch() {
    let x = Tensor::new([[1.0_f32, 2.0], [0.5, 0.0], [-1.0, 3.0]]);
    let (labels, weights) = (labels([0, -100, 1]), Tensor::new([2.0_f32, 0.5]));
    let options = ignoring().label_smoothing(0.25);
    assert_near(&x.weighted_cross_entropy(&labels, &weights, options), &[1.3321060]);
    assert_near(
        &x.weighted_cross_entropy(&labels, &weights, options.reduction(Unreduced)),
        &[2.3177868, 0.0, 1.0124781],
    );
}

#[test]
fn with_every_label_ignored_the_mean_is_nan_and_the_gradient_zero() {
    let x = Tensor::<shape![3, 2]>::arange().requires_grad();
    let loss = x.cross_entropy_with(&labels([-100; 3]), ignoring());
    assert!(loss.item().is_nan());
    loss.backward();
    assert_near(&x.grad().unwrap(), &[0.0; 6]);
}

#[test]
fn an_ignored_row_may_hold_masked_logits() {
    let x = Tensor::new([[f32::NEG_INFINITY, 0.0], [0.0, 0.0], [0.0, f32::NEG_INFINITY]]).requires_grad();
    let loss = x.cross_entropy_with(&labels([-100, 1, 0]), ignoring().reduction(Sum));
    assert_near(&loss, &[std::f64::consts::LN_2]);
    loss.backward();
    assert_near(&x.grad().unwrap(), &[0.0, 0.0, 0.5, -0.5, 0.0, 0.0]);
}

#[test]
fn a_label_out_of_range_is_named_with_its_position() {
    let x = Tensor::<shape![3, 5]>::zeros();
    for (values, cause) in [([0, 5, 1], "label 5 at position [1]"), ([0, 1, -1], "label -1 at position [2]")] {
        let expected = format!("cross_entropy: {cause} is out of range for an axis of size 5");
        assert_eq!(panic_message(|| x.cross_entropy(&labels(values))), expected);
        assert_eq!(panic_message(|| x.cross_entropy_with(&labels(values), ignoring())), expected);
        assert_eq!(panic_line(|| x.cross_entropy(&labels(values))), (file!().to_owned(), line!()));
        assert_eq!(panic_line(|| x.nll(&labels(values))), (file!().to_owned(), line!()));
    }
}

#[test]
fn run_time_sizes_must_match_without_broadcasting() {
    let [one, four] = [1, 4].map(|size| Tensor::<shape![Dyn]>::ones_with(Dyn(size)).unwrap());
    assert_eq!(panic_message(|| four.l1(&one)), "l1: the prediction has shape [4], but the target has shape [1]");
    assert_eq!(
        panic_message(|| four.weighted_nll(&Tensor::new(0_u8), &one, Sum)),
        "nll: class weights of shape [1] do not fit scores of shape [4]"
    );
    assert_eq!(
        panic_message(|| one.weighted_bce_logits(&one, &four, Sum)),
        "bce_logits: weights of shape [4] do not fit logits of shape [1]"
    );
}

#[test]
fn an_option_out_of_range_is_refused() {
    let x = Tensor::new([1.0_f32]);
    assert!(panic_message(|| x.huber(&x, 0.0)).contains("delta"));
    assert!(panic_message(|| x.smooth_l1(&x, f64::NAN)).contains("beta"));
    assert!(panic_message(|| LabelOptions::new().label_smoothing(1.5)).contains("from 0 to 1"));
}

#[test]
fn an_empty_batch_sums_to_zero_and_has_no_mean() {
    let (x, labels) = (Tensor::<shape![0, 3]>::zeros().requires_grad(), Tensor::<shape![0], u32>::zeros());
    let sums =
        [x.mse_with(&x, Sum), x.bce_logits_with(&x, Sum), x.kl_div_with(&x, Sum), x.cross_entropy_with(&labels, Sum)];
    let means = [x.mse(&x), x.huber(&x, 1.0), x.soft_cross_entropy(&x), x.cross_entropy(&labels), x.nll(&labels)];
    assert!(sums.iter().all(|sum| sum.item() == 0.0) && means.iter().all(|mean| mean.item().is_nan()));
    for loss in sums.iter().chain(&means) {
        loss.backward();
        assert_eq!(x.grad().unwrap().sizes(), [0, 3]);
        x.zero_grad();
    }
}

#[test]
fn smooth_l1_with_no_curve_is_l1() {
    assert_near(&Tensor::new([0.0_f32, -3.0]).smooth_l1(&Tensor::new([0.0, 1.0]), 0.0), &[2.0]);
}

#[test]
fn bce_is_finite_at_certainty() {
    let (p, target) = (Tensor::new([0.0_f32, 1.0, 0.0, 0.25]).requires_grad(), Tensor::new([0.0, 1.0, 1.0, 1.0]));
    assert_near(&p.bce_with(&target, Unreduced), &[0.0, 0.0, 100.0, 4.0_f64.ln()]);
    p.bce_with(&target, Sum).backward();
    assert_near(&p.grad().unwrap(), &[1.0, -1.0, 0.0, -4.0]);
}
