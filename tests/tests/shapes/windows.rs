//! Sizes after convolution, pooling and upsampling: inferred, generic and named.

use shapegrad::Interpolation;
use shapegrad::prelude::*;
use shapegrad::shape::{Pooled, Scaled, Slide, Window};

use crate::{Batch, Hidden};

dims!(Height, Width);

fn ones<S: Shape>() -> Tensor<S> {
    Tensor::ones_with((Batch(2), Hidden(4), Height(9), Width(6))).unwrap()
}

#[test]
fn convolution_sizes_are_inferred() {
    let (x, weight) = (ones::<shape![Batch, 3, 32, 21]>(), ones::<shape![5, 3, 3, 3]>());
    assert_shape!(x.conv2d(&weight, None, Window::<3, 1>), [Batch, 5, 30, 19], [2, 5, 30, 19]);
    assert_shape!(x.conv2d(&weight, None, Window::<3, 1, 1>), [Batch, 5, 32, 21], [2, 5, 32, 21]);
    assert_shape!(x.conv2d(&weight, None, Window::<3, 2, 1>), [Batch, 5, 16, 11], [2, 5, 16, 11]);
    assert_shape!(x.conv2d(&weight, None, Window::<3, 3>), [Batch, 5, 10, 7], [2, 5, 10, 7]);
    assert_shape!(x.conv2d(&weight, None, Window::<3, 2, 5, 4>), [Batch, 5, 17, 12], [2, 5, 17, 12]);
    assert_shape!(x.conv2d(&weight, None, (Window::<3, 1>, Window::<3, 4, 2>)), [Batch, 5, 30, 6], [2, 5, 30, 6]);
    let signal = ones::<shape![1, 6, 1000]>();
    assert_shape!(
        signal.grouped_conv1d(&ones::<shape![3, 2, 7]>(), None, Window::<7, 5>, Const::<3>),
        [1, 3, 199],
        [1, 3, 199]
    );
}

#[test]
fn transposed_sizes_are_inferred() {
    let (x, weight) = (ones::<shape![Batch, 4, 7, 1]>(), ones::<shape![4, 5, 3, 3]>());
    assert_shape!(x.conv_transpose2d(&weight, None, Window::<3, 1>), [Batch, 5, 9, 3], [2, 5, 9, 3]);
    assert_shape!(x.conv_transpose2d(&weight, None, Window::<3, 1, 1>), [Batch, 5, 7, 1], [2, 5, 7, 1]);
    assert_shape!(x.conv_transpose2d(&weight, None, Window::<3, 2, 1>), [Batch, 5, 13, 1], [2, 5, 13, 1]);
    let doubling = Window::<3, 2, 1>.output_padding::<1>();
    assert_shape!(x.grouped_conv_transpose2d(&weight, None, doubling, Const::<2>), [Batch, 10, 14, 2], [2, 10, 14, 2]);
}

#[test]
fn pooling_sizes_are_inferred() {
    let x = ones::<shape![Batch, 3, 7, 5]>();
    assert_shape!(x.max_pool2d::<2>(), [Batch, 3, 3, 2], [2, 3, 3, 2]);
    assert_shape!(x.max_pool2d_with(Window::<2, 2>.ceil_mode()), [Batch, 3, 4, 3], [2, 3, 4, 3]);
    // A last window that would start in the padding is dropped, and one may be wider than the axis.
    assert_shape!(x.max_pool2d_with(Window::<2, 2, 1>.ceil_mode()), [Batch, 3, 4, 3], [2, 3, 4, 3]);
    assert_shape!(x.avg_pool2d_with(Window::<6, 2>.ceil_mode(), true), [Batch, 3, 2, 1], [2, 3, 2, 1]);
    assert_shape!(x.adaptive_avg_pool2d::<1, 9>(), [Batch, 3, 1, 9], [2, 3, 1, 9]);
    assert_shape!(x.upsample::<3>(Interpolation::Nearest), [Batch, 3, 21, 15], [2, 3, 21, 15]);
    assert_shape!(x.interpolate(Height(4), Const::<2>, Interpolation::Bilinear), [Batch, 3, Height, 2], [2, 3, 4, 2]);
    assert_shape!(ones::<shape![1, 1, 1080, 1920]>().max_pool2d::<8>(), [1, 1, 135, 240], [1, 1, 135, 240]);
}

#[test]
fn a_named_axis_keeps_its_name() {
    let x = ones::<shape![Batch, Hidden, Height, Width]>();
    let y = x.conv2d(&ones::<shape![5, Hidden, 3, 3]>(), None, Window::<3, 2>);
    assert_shape!(&y, [Batch, 5, Height, Width], [2, 5, 4, 2]);
    assert_shape!(y.upsample::<2>(Interpolation::Nearest).max_pool2d::<3>(), [Batch, 5, Height, Width], [2, 5, 2, 1]);
    assert_shape!(ones::<shape![1, 1, 2 * Width]>().avg_pool1d::<5>(), [1, 1, Dyn], [1, 1, 2]);
}

#[test]
fn a_size_outside_the_table_works_under_a_name() {
    let audio = ones::<shape![1, 1, 16001]>().fit::<shape![1, 1, Dyn]>();
    assert_shape!(audio.max_pool1d::<3>().fit::<shape![1, 1, 5333]>(), [1, 1, 5333], [1, 1, 5333]);
}

#[test]
fn run_time_sizes_that_do_not_fit_are_refused() {
    let (x, weight) = (ones::<shape![Batch, Hidden, Height, Width]>(), ones::<shape![5, Hidden, 7, 7]>());
    assert_panics!(x.conv2d(&weight, None, Window::<7, 1>), "conv2d: a window of 7", "axis 3 of shape [2, 4, 9, 6]");
    assert_panics!(x.max_pool2d::<10>(), "max_pool2d: a window of 10", "axis 2");
    assert_panics!(x.interpolate(Height(0), Width(3), Interpolation::Nearest), "[2, 4, 9, 6] to [0, 3]");
    let narrow = Tensor::<shape![5, Hidden, 1, 1]>::ones_with(Hidden(3)).unwrap();
    assert_panics!(x.conv2d(&narrow, None, Window::<1, 1>), "[2, 4, 9, 6]", "[5, 3, 1, 1]");
    assert_panics!(x.grouped_conv2d(&narrow, None, Window::<1, 1>, Dyn(0)), "in 0 groups");
    let square = ones::<shape![Hidden, Hidden, 1, 1]>();
    assert_panics!(x.conv_transpose2d(&square, None, Window::<1, 1, 3>), "leaves no output from axis 3");
    let bias = Tensor::<shape![Hidden]>::ones_with(Hidden(3)).unwrap();
    assert_panics!(x.conv2d(&square, Some(&bias), Window::<1, 1>), "bias of shape [3]");
    let huge = Height(usize::MAX);
    assert_panics!(x.interpolate(huge, Width(3), Interpolation::Nearest), "cannot allocate");
}

#[test]
fn each_usual_window_takes_a_generic_axis_with_one_bound() {
    fn keep<L: Dim>(x: &Tensor<shape![1, 1, L]>) -> Tensor<shape![1, 1, L]> {
        x.conv1d(&ones::<shape![1, 1, 3]>(), None, Window::<3, 1, 2, 2>).avg_pool1d_with(Window::<1, 1>, true)
    }
    fn third<L: Pooled<3>>(x: &Tensor<shape![1, 1, L]>) -> Tensor<shape![1, 1, L::Out]> {
        x.max_pool1d::<3>() + x.avg_pool1d::<3>()
    }
    fn double<L: Scaled<2>>(x: &Tensor<shape![1, 1, L]>) -> Tensor<shape![1, 1, L::Out]> {
        x.conv_transpose1d(&ones::<shape![1, 1, 4]>(), None, Window::<4, 2, 1>)
    }
    fn trim<L: Slide<Window<3, 1>>>(x: &Tensor<shape![1, 1, L]>) -> Tensor<shape![1, 1, L::Out]> {
        x.max_pool1d_with(Window::<3, 1>)
    }
    let x = Tensor::new([[[1.0_f32, 2.0, 3.0, 4.0]]]);
    assert_eq!(keep(&x).to_array(), [[[4.0, 6.0, 4.0, 6.0]]]);
    assert_eq!(third(&x).to_array(), [[[5.0]]]);
    assert_eq!(double(&x).to_array(), [[[1.0, 3.0, 3.0, 5.0, 5.0, 7.0, 7.0, 4.0]]]);
    assert_eq!(trim(&x).to_array(), [[[3.0, 4.0]]]);
}
