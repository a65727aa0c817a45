//! Pooling and upsampling.

use shapegrad::Interpolation;
use shapegrad::prelude::*;
use shapegrad::shape::Window;

cases! {
    in every_float;
    max_pool1d: |x: [2, 4, 9]| x.max_pool1d_with(Window::<3, 2>);
    avg_pool1d: |x: [2, 4, 9]| x.avg_pool1d_with(Window::<3, 2>, true);
    max_pool2d: |x: [2, 4, 7, 6]| x.max_pool2d::<2>();
    max_pool2d_overlap: |x: [2, 4, 7, 6]| x.max_pool2d_with(Window::<3, 2, 1>);
    max_pool2d_per_axis: |x: [2, 4, 7, 6]| x.max_pool2d_with((Window::<3, 2>, Window::<2, 1>));
    max_pool2d_dilation: |x: [2, 4, 7, 6]| x.max_pool2d_with(Window::<2, 1, 0, 2>);
    max_pool2d_ceil: |x: [2, 4, 7, 6]| x.max_pool2d_with(Window::<2, 2>.ceil_mode());
    avg_pool2d: |x: [2, 4, 7, 6]| x.avg_pool2d::<2>();
    avg_pool2d_overlap: |x: [2, 4, 7, 6]| x.avg_pool2d_with(Window::<3, 2, 1>, true);
    avg_pool2d_exclude_pad: |x: [2, 4, 7, 6]| x.avg_pool2d_with(Window::<3, 2, 1>, false);
    adaptive_avg_pool2d_global: |x: [2, 4, 7, 6]| x.adaptive_avg_pool2d::<1, 1>();
    adaptive_avg_pool2d: |x: [2, 4, 7, 6]| x.adaptive_avg_pool2d::<3, 4>();
    adaptive_max_pool2d: |x: [2, 4, 7, 6]| x.adaptive_max_pool2d::<3, 4>();
    upsample_nearest: |x: [2, 4, 7, 6]| x.upsample::<2>(Interpolation::Nearest);
    upsample_nearest_uneven: |x: [2, 4, 7, 6]| x.interpolate(Const::<9>, Const::<8>, Interpolation::Nearest);
    upsample_bilinear: |x: [2, 4, 7, 6]| x.upsample::<2>(Interpolation::Bilinear);
    upsample_bilinear_corners: |x: [2, 4, 7, 6]| x.interpolate(Const::<9>, Const::<8>, Interpolation::BilinearAlignCorners);
}
