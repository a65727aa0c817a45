//! Norms and dropout.

use shapegrad::prelude::*;
use shapegrad::{bf16, f16};
use shapegrad_tests::{assert_near, panic_line, panic_message};

dims!(Batch, Width);

check_op!(layer_norm, |x: [2, 3, 5], w: [5], b: [5]| -> [2, 3, 5] { x.layer_norm(Some(w), Some(b), 1e-5) });
check_op!(layer_norm_of_two_axes, |x: [2, 3, 5], b: [3, 5]| -> [2, 3, 5] { x.layer_norm(None, Some(b), 1e-5) });
check_op!(rms_norm, |x: [3, 5], w: [5]| -> [3, 5] { x.rms_norm(Some(w), 1e-5) });
check_op!(group_norm, |x: [2, 4, 3], w: [4], b: [4]| -> [2, 4, 3] { x.group_norm::<2>(Some(w), Some(b), 1e-5) });
check_op!(batch_norm, |x: [3, 4, 2], mean: [4], variance: [4] positive, w: [4], b: [4]| -> [3, 4, 2] {
    x.batch_norm(mean, variance, Some(w), Some(b), 1e-5)
});
check_op!(batch_norm_train, |x: [3, 4, 2], w: [4], b: [4]| -> [3, 4, 2] {
    x.batch_norm_train(&mut Tensor::zeros(), &mut Tensor::ones(), Some(w), Some(b), 0.1, 1e-5)
});
check_op!(dropout, |x: [3, 5]| -> [3, 5] { x.dropout(0.4, &mut Rng::new(3)) });

#[test]
fn layer_norm_passes_a_gradient_even_on_a_constant_row() {
    let x = Tensor::new([[1.0_f32, 2.0, 3.0, 4.0], [5.0; 4]]).requires_grad();
    let y = x.layer_norm::<shape![4]>(Some(&Tensor::ones()), Some(&Tensor::zeros()), 1e-5);
    y.select::<1>(0).sum().backward();
    assert_near(&y, &[-1.341635, -0.4472118, 0.4472118, 1.341635, 0.0, 0.0, 0.0, 0.0]);
    let expected = [0.2683303, -0.3577684, -0.08944343, 0.1788815, 237.1708, -79.05694, -79.05694, -79.05694];
    assert_near(&x.grad().unwrap(), &expected);
}

#[test]
fn batch_norm_refuses_one_value_per_channel_and_keeps_its_running_values() {
    let (mut mean, mut variance) = (Tensor::zeros(), Tensor::ones());
    let message = panic_message(|| {
        Tensor::new([[3.0_f32, -1.0]]).batch_norm_train(&mut mean, &mut variance, None, None, 0.1, 1e-5)
    });
    assert!(message.starts_with("batch_norm: shape [1, 2] has one value per channel"), "{message}");
    assert_eq!((mean.to_vec(), variance.to_vec()), (vec![0.0; 2], vec![1.0; 2]));
}

#[test]
fn batch_norm_takes_one_item_that_has_several_values_per_channel() {
    let (mut mean, mut variance) = (Tensor::zeros(), Tensor::ones());
    let y =
        Tensor::new([[[1.0_f32, 3.0], [0.0, 8.0]]]).batch_norm_train(&mut mean, &mut variance, None, None, 0.1, 1e-5);
    assert_near(&y, &[-0.999995, 0.999995, -0.9999997, 0.9999997]);
    assert_near(&mean, &[0.2, 0.4]);
    assert_near(&variance, &[1.1, 4.1]);
}

#[test]
fn a_large_offset_costs_no_digits() {
    // The mean, 2^23 + 1.5, is not an `f32`.
    let x = Tensor::<shape![1, 1, 4]>::arange() + 8_388_608.0;
    let expected = [-1.341641, -0.4472136, 0.4472136, 1.341641];
    assert_near(&x.layer_norm::<shape![4]>(None, None, 0.0), &expected);
    assert_near(&x.group_norm::<1>(None, None, 0.0), &expected);
    assert_near(&x.batch_norm_train(&mut Tensor::zeros(), &mut Tensor::ones(), None, None, 0.1, 0.0), &expected);
}

#[test]
fn half_floats_are_normalised_in_f32() {
    // The squares overflow an `f16`.
    let x = Tensor::new([[-400.0_f32], [400.0]]);
    assert_near(&x.cast::<f16>().rms_norm::<shape![2, 1]>(None, 1e-5), &[-1.0, 1.0]);
    let (mut mean, mut variance) = (Tensor::zeros(), Tensor::ones());
    assert_near(&x.cast::<f16>().batch_norm_train(&mut mean, &mut variance, None, None, 0.125, 1e-5), &[-1.0, 1.0]);
    assert_near(&variance, &[40_000.0]);
}

#[test]
fn an_empty_batch_gives_zero_gradients_and_leaves_the_running_values() {
    let (x, weight) = (Tensor::<shape![0, 4]>::zeros().requires_grad(), Tensor::<shape![4]>::ones().requires_grad());
    let (mut mean, mut variance) = (Tensor::zeros(), Tensor::ones());
    let y = x.layer_norm(Some(&weight), None, 1e-5).rms_norm(Some(&weight), 1e-5).group_norm::<2>(
        Some(&weight),
        None,
        1e-5,
    );
    let y = y.batch_norm_train(&mut mean, &mut variance, Some(&weight), None, 0.1, 1e-5);
    y.dropout(0.5, &mut Rng::new(0)).sum().backward();
    assert_eq!((weight.grad().unwrap(), x.grad().unwrap().sizes()), (Tensor::zeros(), [0, 4]));
    assert_eq!((mean, variance), (Tensor::zeros(), Tensor::ones()));
}

#[test]
fn run_time_mistakes_name_the_sizes_at_the_callers_line() {
    let x = Tensor::<shape![Batch, Width]>::ones_with((Batch(2), Width(6))).unwrap();
    let short = Tensor::<shape![Width]>::ones_with(Width(5)).unwrap();
    let line = line!() + 2;
    let mistakes: [(&dyn Fn() -> Tensor<shape![Batch, Width]>, &str); 7] = [
        (&|| x.layer_norm(None, Some(&short), 1e-5), "shape [2, 6] needs a bias of shape [6], not [5]"),
        (&|| x.rms_norm(Some(&short), 1e-5), "shape [2, 6] needs a weight of shape [6], not [5]"),
        (&|| x.rms_norm::<shape![Width]>(None, -1.0), "eps must be 0 or more, not -1"),
        (&|| x.group_norm::<4>(None, None, 1e-5), "6 channels of shape [2, 6] do not split into 4"),
        (&|| x.group_norm_with(0, None, None, 1e-5), "do not split into 0"),
        (&|| x.batch_norm(&short, &short, None, None, 1e-5), "needs a mean of shape [6], not [5]"),
        (&|| x.dropout(f64::NAN, &mut Rng::new(0)), "the probability must be from 0 to 1, not NaN"),
    ];
    for (line, (mistake, expected)) in (line..).zip(mistakes) {
        assert!(panic_message(mistake).contains(expected), "{}", panic_message(mistake));
        assert_eq!(panic_line(mistake), (file!().to_owned(), line));
    }
}

#[test]
fn dropout_keeps_the_mean_and_gives_its_gradient_the_same_mask() {
    let (x, rng) = (Tensor::<shape![100_000]>::ones().requires_grad(), &mut Rng::new(0));
    let y = x.dropout(0.75, rng);
    y.sum().backward();
    assert!(y.to_vec().iter().all(|&value| value == 0.0 || value == 4.0));
    // The standard deviation of this mean is 0.0055.
    assert!((y.mean().item() - 1.0).abs() < 0.02);
    assert_eq!(x.grad().unwrap(), y);
    assert_ne!(x.dropout(0.75, rng), y);
    assert_eq!(x.cast::<bf16>().dropout(0.75, &mut Rng::new(0)).cast::<f32>(), y);
    assert_eq!((x.dropout(0.0, rng), x.dropout(1.0, rng)), (Tensor::ones(), Tensor::zeros()));
}
