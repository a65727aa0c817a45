//! Convolutions.

use shapegrad::prelude::*;
use shapegrad::shape::Window;

cases! {
    in every_float;
    conv1d_plain: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| x.conv1d(w, Some(b), Window::<3, 1>);
    conv1d_stride: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| x.conv1d(w, Some(b), Window::<3, 2>);
    conv1d_padding: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| x.conv1d(w, Some(b), Window::<3, 1, 2>);
    conv1d_dilation: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| x.conv1d(w, Some(b), Window::<3, 1, 0, 2>);
    conv1d_groups: |x: [2, 4, 9], w: [6, 2, 3], b: [6]| x.grouped_conv1d(w, Some(b), Window::<3, 1>, Const::<2>);
    conv1d_depthwise: |x: [2, 4, 9], w: [4, 1, 3], b: [4]| x.grouped_conv1d(w, Some(b), Window::<3, 1>, Const::<4>);
    conv1d_all: |x: [2, 4, 9], w: [6, 2, 3], b: [6]| x.grouped_conv1d(w, Some(b), Window::<3, 2, 1, 2>, Const::<2>);
    conv2d_plain: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| x.conv2d(w, Some(b), (Window::<3, 1>, Window::<2, 1>));
    conv2d_stride: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| x.conv2d(w, Some(b), (Window::<3, 2>, Window::<2, 2>));
    conv2d_padding: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| x.conv2d(w, Some(b), (Window::<3, 1, 2>, Window::<2, 1, 2>));
    conv2d_dilation: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| x.conv2d(w, Some(b), (Window::<3, 1, 0, 2>, Window::<2, 1, 0, 2>));
    conv2d_groups: |x: [2, 4, 7, 6], w: [6, 2, 3, 2], b: [6]| x.grouped_conv2d(w, Some(b), (Window::<3, 1>, Window::<2, 1>), Const::<2>);
    conv2d_depthwise: |x: [2, 4, 7, 6], w: [4, 1, 3, 2], b: [4]| x.grouped_conv2d(w, Some(b), (Window::<3, 1>, Window::<2, 1>), Const::<4>);
    conv2d_all: |x: [2, 4, 7, 6], w: [6, 2, 3, 2], b: [6]| x.grouped_conv2d(w, Some(b), (Window::<3, 2, 1, 2>, Window::<2, 2, 1, 2>), Const::<2>);
    conv2d_per_axis: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| x.conv2d(w, Some(b), (Window::<3, 2, 1>, Window::<2, 1, 0, 2>));
    conv2d_1x1: |x: [2, 4, 7, 6], w: [6, 4, 1, 1], b: [6]| x.conv2d(w, Some(b), Window::<1, 1>);
    conv2d_3x3: |x: [2, 4, 7, 6], w: [6, 4, 3, 3], b: [6]| x.conv2d(w, Some(b), Window::<3, 1, 1>);
    conv2d_no_bias: |x: [2, 4, 7, 6], w: [6, 4, 3, 2]| x.conv2d(w, None, (Window::<3, 1>, Window::<2, 1>));
    conv_transpose2d_plain: |x: [2, 4, 7, 6], w: [4, 3, 3, 2], b: [3]| x.conv_transpose2d(w, Some(b), (Window::<3, 1>, Window::<2, 1>));
    conv_transpose2d_stride: |x: [2, 4, 7, 6], w: [4, 3, 3, 2], b: [3]| x.conv_transpose2d(w, Some(b), (Window::<3, 2, 1>, Window::<2, 2, 1>));
    conv_transpose2d_all: |x: [2, 4, 7, 6], w: [4, 3, 3, 2], b: [6]| {
        let window = (Window::<3, 2, 1, 2>.output_padding::<1>(), Window::<2, 2, 1, 2>.output_padding::<1>());
        x.grouped_conv_transpose2d(w, Some(b), window, Const::<2>)
    };
    conv_transpose1d_stride: |x: [2, 4, 9], w: [4, 6, 3], b: [6]| x.conv_transpose1d(w, Some(b), Window::<3, 2, 1>);
}
