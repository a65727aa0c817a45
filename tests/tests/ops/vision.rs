//! Convolution, pooling and interpolation.

use shapegrad::Interpolation;
use shapegrad::prelude::*;
use shapegrad::shape::Window;
use shapegrad_tests::assert_near;

dims!(Batch, Channels);

check_op!(conv1d, |x: [2, 3, 7], w: [2, 3, 3], b: [2]| -> [2, 2, 3] { x.conv1d(w, Some(b), Window::<3, 2, 1, 2>) });
check_op!(conv2d, |x: [2, 2, 5, 4], w: [3, 2, 3, 2], b: [3]| -> [2, 3, 3, 3] {
    x.conv2d(w, Some(b), (Window::<3, 2, 1>, Window::<2, 1>))
});
check_op!(grouped_conv1d, |x: [2, 4, 5], w: [6, 2, 2]| -> [2, 6, 4] { x.grouped_conv1d(w, None, Window::<2, 1>, Const::<2>) });
check_op!(grouped_conv2d, |x: [1, 3, 4, 3], w: [3, 1, 3, 3]| -> [1, 3, 4, 3] {
    x.grouped_conv2d(w, None, Window::<3, 1, 1>, Const::<3>)
});
check_op!(conv_transpose1d, |x: [2, 3, 4], w: [3, 2, 3], b: [2]| -> [2, 2, 8] {
    x.conv_transpose1d(w, Some(b), Window::<3, 2, 1>.output_padding::<1>())
});
check_op!(conv_transpose2d, |x: [1, 2, 2, 3], w: [2, 3, 2, 2], b: [3]| -> [1, 3, 5, 8] {
    x.conv_transpose2d(w, Some(b), Window::<2, 3>)
});
check_op!(grouped_conv_transpose1d, |x: [1, 4, 3], w: [4, 3, 2], b: [6]| -> [1, 6, 5] {
    x.grouped_conv_transpose1d(w, Some(b), Window::<2, 1, 0, 2>, Const::<2>)
});
check_op!(grouped_conv_transpose2d, |x: [1, 2, 2, 3], w: [2, 1, 2, 2]| -> [1, 2, 4, 6] {
    x.grouped_conv_transpose2d(w, None, Window::<2, 2>, Const::<2>)
});
check_op!(max_pool1d, |x: [2, 3, 7]| -> [2, 3, 2] { x.max_pool1d::<3>() });
check_op!(max_pool1d_with, |x: [2, 3, 7]| -> [2, 3, 5] { x.max_pool1d_with(Window::<2, 1, 0, 2>) });
check_op!(max_pool2d, |x: [1, 2, 5, 4]| -> [1, 2, 2, 2] { x.max_pool2d::<2>() });
check_op!(max_pool2d_with, |x: [1, 2, 5, 4]| -> [1, 2, 3, 3] { x.max_pool2d_with(Window::<3, 2, 1>.ceil_mode()) });
check_op!(avg_pool1d, |x: [2, 3, 7]| -> [2, 3, 2] { x.avg_pool1d::<3>() });
check_op!(avg_pool1d_with, |x: [2, 3, 7]| -> [2, 3, 4] { x.avg_pool1d_with(Window::<3, 2, 1>, true) });
check_op!(avg_pool2d, |x: [1, 2, 5, 4]| -> [1, 2, 2, 2] { x.avg_pool2d::<2>() });
check_op!(avg_pool2d_with, |x: [1, 2, 5, 4]| -> [1, 2, 3, 2] { x.avg_pool2d_with(Window::<3, 2, 1>, false) });
check_op!(adaptive_max_pool1d, |x: [2, 3, 7]| -> [2, 3, 4] { x.adaptive_max_pool1d::<4>() });
check_op!(adaptive_max_pool2d, |x: [1, 2, 5, 3]| -> [1, 2, 2, 4] { x.adaptive_max_pool2d::<2, 4>() });
check_op!(adaptive_avg_pool1d, |x: [2, 3, 7]| -> [2, 3, 4] { x.adaptive_avg_pool1d::<4>() });
check_op!(adaptive_avg_pool2d, |x: [1, 2, 5, 3]| -> [1, 2, 2, 4] { x.adaptive_avg_pool2d::<2, 4>() });
check_op!(upsample, |x: [1, 2, 2, 3]| -> [1, 2, 4, 6] { x.upsample::<2>(Interpolation::Nearest) });
check_op!(interpolate, |x: [1, 2, 7, 3]| -> [1, 2, 2, 5] { x.interpolate(Const::<2>, Const::<5>, Interpolation::Bilinear) });

#[test]
fn inputs_that_a_stride_leaves_unused_get_a_zero_gradient() {
    let x = Tensor::new([[[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]]]).requires_grad();
    let w = Tensor::new([[[2.0_f32, -1.0]]]).requires_grad();
    let y = x.conv1d(&w, None, Window::<2, 3>);
    (&y * Tensor::new([1.0_f32, 10.0])).sum().backward();
    assert_near(&y, &[0.0, 3.0]);
    assert_near(&x.grad().unwrap(), &[2.0, -1.0, 0.0, 20.0, -10.0, 0.0, 0.0]);
    assert_near(&w.grad().unwrap(), &[41.0, 52.0]);
}

#[test]
fn a_nan_that_no_window_reads_reaches_nothing() {
    let x = Tensor::new([[[[1.0_f32, 2.0, f32::NAN], [3.0, 4.0, f32::NAN], [f32::NAN; 3]]]]).requires_grad();
    let w = Tensor::<shape![3, 1, 2, 2]>::ones().requires_grad();
    let y = x.conv2d(&w, None, Window::<2, 2>) + x.max_pool2d::<2>() + x.avg_pool2d::<2>();
    y.sum().backward();
    assert_near(&y, &[16.5; 3]);
    assert_near(&w.grad().unwrap(), &[1.0, 2.0, 3.0, 4.0].repeat(3));
}

#[test]
fn max_pooling_takes_the_first_tie_and_the_last_nan() {
    let low = f32::NEG_INFINITY;
    let x = Tensor::new([[[1.0, 5.0, 5.0, f32::NAN, 9.0, f32::NAN, low, low, low]]]).requires_grad();
    let y = x.max_pool1d::<3>();
    y.sum().backward();
    assert_eq!(format!("{:?}", y.to_vec()), "[5.0, NaN, -inf]");
    assert_near(&x.grad().unwrap(), &[0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn padding_never_wins_a_maximum() {
    assert_near(&Tensor::new([[[-3.0_f32, -4.0, -5.0]]]).max_pool1d_with(Window::<2, 2, 1>), &[-3.0, -4.0]);
}

#[test]
fn an_average_in_ceil_mode_counts_the_padding_but_not_the_overhang() {
    let (x, window) = (Tensor::new([[[3.0_f32, 6.0, 9.0, 12.0]]]), Window::<3, 2, 1>.ceil_mode());
    assert_near(&x.avg_pool1d_with(window, true), &[3.0, 9.0, 6.0]);
    assert_near(&x.avg_pool1d_with(window, false), &[4.5, 9.0, 12.0]);
}

#[test]
fn a_long_average_keeps_its_digits() {
    assert_near(&Tensor::<shape![1, 1, 300_000]>::full(0.1).adaptive_avg_pool1d::<1>(), &[0.1]);
}

#[test]
fn views_give_what_their_copies_give() {
    type Inputs = (Tensor<shape![2, 3, 5, 4]>, Tensor<shape![3, 3, 2, 2]>, Tensor<shape![3]>);
    fn results((x, w, b): Inputs) -> [Vec<f32>; 4] {
        let (x, w, b) = (x.requires_grad(), w.requires_grad(), b.requires_grad());
        let pooled = x.max_pool2d::<2>() + x.avg_pool2d::<2>() + x.conv2d(&w, Some(&b), Window::<2, 2>);
        let y = pooled.conv_transpose2d(&w, Some(&b), Window::<2, 2>)
            + x.conv_transpose2d(&w, None, Window::<2, 1>).adaptive_max_pool2d::<4, 4>();
        y.transpose::<2, 3>().square().sum().backward();
        [y.to_vec(), x.grad().unwrap().to_vec(), w.grad().unwrap().to_vec(), b.grad().unwrap().to_vec()]
    }
    let rng = &mut Rng::new(0);
    let permuted: Inputs = (
        Tensor::<shape![2, 3, 4, 5]>::randn(rng).transpose::<2, 3>(),
        Tensor::<shape![3, 1, 2, 2]>::randn(rng).expand(),
        Tensor::<shape![7]>::randn(rng).slice::<0, 1, 7, 2>(),
    );
    let offset: Inputs = (
        Tensor::<shape![3, 3, 5, 4]>::randn(rng).narrow::<0, 1, 2>(),
        Tensor::<shape![5, 3, 2, 2]>::randn(rng).narrow::<0, 2, 3>(),
        Tensor::<shape![4]>::randn(rng).narrow::<0, 1, 3>(),
    );
    fn copy<S: Shape>(view: &Tensor<S>) -> Tensor<S> {
        Tensor::from_vec(view.to_vec()).unwrap()
    }
    for (x, w, b) in [permuted, offset] {
        assert_eq!(results((copy(&x), copy(&w), copy(&b))), results((x, w, b)));
    }
}

#[test]
fn an_empty_batch_gives_zero_gradients() {
    let x = Tensor::<shape![Batch, 2, 6, 6]>::zeros_with(Batch(0)).unwrap().requires_grad();
    let (w, b) = (Tensor::<shape![2, 2, 3, 3]>::ones().requires_grad(), Tensor::<shape![2]>::ones().requires_grad());
    let h = x.conv2d(&w, Some(&b), Window::<3, 1>).max_pool2d::<2>().upsample::<3>(Interpolation::Bilinear);
    let y = h.conv_transpose2d(&w, Some(&b), Window::<3, 1>).avg_pool2d::<2>();
    y.sum().backward();
    assert_eq!((y.sizes(), x.grad().unwrap().sizes()), ([0, 2, 4, 4], [0, 2, 6, 6]));
    assert_near(&w.grad().unwrap(), &[0.0; 36]);
    assert_near(&b.grad().unwrap(), &[0.0; 2]);
}

#[test]
fn no_input_channels_leave_the_bias() {
    let x = Tensor::<shape![1, Channels, 3]>::zeros_with(Channels(0)).unwrap();
    let w = Tensor::<shape![2, Channels, 2]>::zeros_with(Channels(0)).unwrap();
    assert_near(&x.conv1d(&w, Some(&Tensor::new([1.0, 2.0])), Window::<2, 1>), &[1.0, 1.0, 2.0, 2.0]);
    assert_eq!(x.max_pool1d::<2>().sizes(), [1, 0, 1]);
}

#[test]
fn gradients_are_the_same_bit_for_bit_on_every_run() {
    let rng = &mut Rng::new(0);
    let (x, w) = (Tensor::<shape![9, 6, 14, 14]>::randn(rng), Tensor::<shape![20, 6, 3, 3]>::randn(rng));
    let run = || {
        let (x, w) = (x.detach().requires_grad(), w.detach().requires_grad());
        x.conv2d(&w, None, Window::<3, 1, 1>).max_pool2d::<2>().square().sum().backward();
        (x.grad().unwrap().to_vec(), w.grad().unwrap().to_vec())
    };
    let first = run();
    assert!((0..4).all(|_| run() == first));
}

#[test]
fn nearest_interpolation_rounds_its_scale_as_pytorch_does() {
    let y = Tensor::<shape![1, 1, 1, 26]>::arange().interpolate(Const::<1>, Const::<22>, Interpolation::Nearest);
    // Exact arithmetic would pick pixel 13.
    assert_eq!(y.at([0, 0, 0, 11]), 12.0);
}
