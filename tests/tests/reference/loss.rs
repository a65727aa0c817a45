//! Losses.

use shapegrad::losses::{LabelOptions, Mean, Sum, Unreduced};

cases! {
    in every_float;
    mse_mean: |x: [3, 5], t: [3, 5]| x.mse(t);
    mse_sum: |x: [3, 5], t: [3, 5]| x.mse_with(t, Sum);
    mse_none: |x: [3, 5], t: [3, 5]| x.mse_with(t, Unreduced);
    l1_mean: |x: [3, 5], t: [3, 5]| x.l1(t);
    l1_sum: |x: [3, 5], t: [3, 5]| x.l1_with(t, Sum);
    l1_none: |x: [3, 5], t: [3, 5]| x.l1_with(t, Unreduced);
    huber_mean: |x: [3, 5], t: [3, 5]| x.huber(t, 1.5);
    huber_sum: |x: [3, 5], t: [3, 5]| x.huber_with(t, 1.5, Sum);
    huber_none: |x: [3, 5], t: [3, 5]| x.huber_with(t, 1.5, Unreduced);
    cross_entropy_mean: |x: [3, 5], t: [3] i64| x.cross_entropy(t);
    cross_entropy_sum: |x: [3, 5], t: [3] i64| x.cross_entropy_with(t, Sum);
    cross_entropy_none: |x: [3, 5], t: [3] i64| x.cross_entropy_with(t, Unreduced);
    bce_logits_mean: |x: [3, 5], t: [3, 5]| x.bce_logits(t);
    bce_logits_sum: |x: [3, 5], t: [3, 5]| x.bce_logits_with(t, Sum);
    bce_logits_none: |x: [3, 5], t: [3, 5]| x.bce_logits_with(t, Unreduced);
    smooth_l1: |x: [3, 5], t: [3, 5]| x.smooth_l1(t, 1.5);
    nll: |x: [3, 5], t: [3] i64| x.nll(t);
    cross_entropy_wide: |x: [3, 67], t: [3] i64| x.cross_entropy(t);
    cross_entropy_soft: |x: [3, 5], t: [3, 5]| x.soft_cross_entropy(t);
    cross_entropy_ignore: |x: [3, 5], t: [3] i64| x.cross_entropy_with(t, LabelOptions::new().ignore_index(-100));
    cross_entropy_smoothing: |x: [3, 5], t: [3] i64| x.cross_entropy_with(t, LabelOptions::new().label_smoothing(0.125));
    cross_entropy_ignore_smoothing: |x: [3, 5], t: [3] i64| {
        x.cross_entropy_with(t, LabelOptions::new().ignore_index(-100).label_smoothing(0.125))
    };
    cross_entropy_weights: |x: [3, 5], t: [3] i64, w: [5]| x.weighted_cross_entropy(t, w, Mean);
    cross_entropy_tokens: |x: [2, 3, 5], t: [2, 3] i64| x.cross_entropy(t);
    bce_logits_pos_weight: |x: [3, 5], t: [3, 5], w: [5]| x.weighted_bce_logits(t, w, Mean);
    kl: |x: [3, 5], t: [3, 5]| x.log_softmax::<1>().kl_div(t);
    kl_log_target: |x: [3, 5], t: [3, 5]| x.log_softmax::<1>().kl_div_log(&t.log_softmax::<1>());
}
