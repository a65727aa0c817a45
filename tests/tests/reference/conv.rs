//! Convolutions.

cases! {
    in every_float;
    // conv1d_plain: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| F.conv1d(x, w, b);
    // conv1d_stride: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| F.conv1d(x, w, b, stride=2);
    // conv1d_padding: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| F.conv1d(x, w, b, padding=2);
    // conv1d_dilation: |x: [2, 4, 9], w: [6, 4, 3], b: [6]| F.conv1d(x, w, b, dilation=2);
    // conv1d_groups: |x: [2, 4, 9], w: [6, 2, 3], b: [6]| F.conv1d(x, w, b, groups=2);
    // conv1d_depthwise: |x: [2, 4, 9], w: [4, 1, 3], b: [4]| F.conv1d(x, w, b, groups=4);
    // conv1d_all: |x: [2, 4, 9], w: [6, 2, 3], b: [6]| F.conv1d(x, w, b, stride=2, padding=1, dilation=2, groups=2);
    // conv2d_plain: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| F.conv2d(x, w, b);
    // conv2d_stride: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| F.conv2d(x, w, b, stride=2);
    // conv2d_padding: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| F.conv2d(x, w, b, padding=2);
    // conv2d_dilation: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| F.conv2d(x, w, b, dilation=2);
    // conv2d_groups: |x: [2, 4, 7, 6], w: [6, 2, 3, 2], b: [6]| F.conv2d(x, w, b, groups=2);
    // conv2d_depthwise: |x: [2, 4, 7, 6], w: [4, 1, 3, 2], b: [4]| F.conv2d(x, w, b, groups=4);
    // conv2d_all: |x: [2, 4, 7, 6], w: [6, 2, 3, 2], b: [6]| F.conv2d(x, w, b, stride=2, padding=1, dilation=2, groups=2);
    // conv2d_per_axis: |x: [2, 4, 7, 6], w: [6, 4, 3, 2], b: [6]| F.conv2d(x, w, b, stride=(2, 1), padding=(1, 0), dilation=(1, 2));
    // conv2d_1x1: |x: [2, 4, 7, 6], w: [6, 4, 1, 1], b: [6]| F.conv2d(x, w, b);
    // conv2d_3x3: |x: [2, 4, 7, 6], w: [6, 4, 3, 3], b: [6]| F.conv2d(x, w, b, padding=1);
    // conv2d_no_bias: |x: [2, 4, 7, 6], w: [6, 4, 3, 2]| F.conv2d(x, w);
    // conv_transpose2d_plain: |x: [2, 4, 7, 6], w: [4, 3, 3, 2], b: [3]| F.conv_transpose2d(x, w, b);
    // conv_transpose2d_stride: |x: [2, 4, 7, 6], w: [4, 3, 3, 2], b: [3]| F.conv_transpose2d(x, w, b, stride=2, padding=1);
    // conv_transpose2d_all: |x: [2, 4, 7, 6], w: [4, 3, 3, 2], b: [6]| F.conv_transpose2d(x, w, b, stride=2, padding=1, output_padding=1, dilation=2, groups=2);
    // conv_transpose1d_stride: |x: [2, 4, 9], w: [4, 6, 3], b: [6]| F.conv_transpose1d(x, w, b, stride=2, padding=1);
}
