//! Pooling and upsampling.

cases! {
    in every_float;
    // max_pool1d: |x: [2, 4, 9]| F.max_pool1d(x, 3, 2);
    // avg_pool1d: |x: [2, 4, 9]| F.avg_pool1d(x, 3, 2);
    // max_pool2d: |x: [2, 4, 7, 6]| F.max_pool2d(x, 2);
    // max_pool2d_overlap: |x: [2, 4, 7, 6]| F.max_pool2d(x, 3, stride=2, padding=1);
    // max_pool2d_per_axis: |x: [2, 4, 7, 6]| F.max_pool2d(x, (3, 2), stride=(2, 1));
    // max_pool2d_dilation: |x: [2, 4, 7, 6]| F.max_pool2d(x, 2, stride=1, dilation=2);
    // max_pool2d_ceil: |x: [2, 4, 7, 6]| F.max_pool2d(x, 2, ceil_mode=True);
    // avg_pool2d: |x: [2, 4, 7, 6]| F.avg_pool2d(x, 2);
    // avg_pool2d_overlap: |x: [2, 4, 7, 6]| F.avg_pool2d(x, 3, stride=2, padding=1, count_include_pad=True);
    // avg_pool2d_exclude_pad: |x: [2, 4, 7, 6]| F.avg_pool2d(x, 3, stride=2, padding=1, count_include_pad=False);
    // adaptive_avg_pool2d_global: |x: [2, 4, 7, 6]| F.adaptive_avg_pool2d(x, 1);
    // adaptive_avg_pool2d: |x: [2, 4, 7, 6]| F.adaptive_avg_pool2d(x, (3, 4));
    // adaptive_max_pool2d: |x: [2, 4, 7, 6]| F.adaptive_max_pool2d(x, (3, 4));
    // upsample_nearest: |x: [2, 4, 7, 6]| F.interpolate(x, (14, 12), mode='nearest');
    // upsample_nearest_uneven: |x: [2, 4, 7, 6]| F.interpolate(x, (9, 8), mode='nearest');
    // upsample_bilinear: |x: [2, 4, 7, 6]| F.interpolate(x, (14, 12), mode='bilinear', align_corners=False);
    // upsample_bilinear_corners: |x: [2, 4, 7, 6]| F.interpolate(x, (9, 8), mode='bilinear', align_corners=True);
}
