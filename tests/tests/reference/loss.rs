//! Losses.

cases! {
    in every_float;
    // mse_mean: |x: [3, 5], t: [3, 5]| F.mse_loss(x, t, reduction='mean');
    // mse_sum: |x: [3, 5], t: [3, 5]| F.mse_loss(x, t, reduction='sum');
    // mse_none: |x: [3, 5], t: [3, 5]| F.mse_loss(x, t, reduction='none');
    // l1_mean: |x: [3, 5], t: [3, 5]| F.l1_loss(x, t, reduction='mean');
    // l1_sum: |x: [3, 5], t: [3, 5]| F.l1_loss(x, t, reduction='sum');
    // l1_none: |x: [3, 5], t: [3, 5]| F.l1_loss(x, t, reduction='none');
    // huber_mean: |x: [3, 5], t: [3, 5]| F.huber_loss(x, t, delta=1.5, reduction='mean');
    // huber_sum: |x: [3, 5], t: [3, 5]| F.huber_loss(x, t, delta=1.5, reduction='sum');
    // huber_none: |x: [3, 5], t: [3, 5]| F.huber_loss(x, t, delta=1.5, reduction='none');
    // cross_entropy_mean: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t, reduction='mean');
    // cross_entropy_sum: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t, reduction='sum');
    // cross_entropy_none: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t, reduction='none');
    // bce_logits_mean: |x: [3, 5], t: [3, 5]| F.binary_cross_entropy_with_logits(x, t, reduction='mean');
    // bce_logits_sum: |x: [3, 5], t: [3, 5]| F.binary_cross_entropy_with_logits(x, t, reduction='sum');
    // bce_logits_none: |x: [3, 5], t: [3, 5]| F.binary_cross_entropy_with_logits(x, t, reduction='none');
    // smooth_l1: |x: [3, 5], t: [3, 5]| F.smooth_l1_loss(x, t, beta=1.5);
    // nll: |x: [3, 5], t: [3] i64| F.nll_loss(x, t);
    // cross_entropy_wide: |x: [3, 67], t: [3] i64| F.cross_entropy(x, t);
    // cross_entropy_soft: |x: [3, 5], t: [3, 5]| F.cross_entropy(x, t);
    // cross_entropy_ignore: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t, ignore_index=-100);
    // cross_entropy_smoothing: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t, label_smoothing=0.125);
    // cross_entropy_ignore_smoothing: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t, ignore_index=-100, label_smoothing=0.125);
    // cross_entropy_weights: |x: [3, 5], t: [3] i64, w: [5]| F.cross_entropy(x, t, weight=w);
    // cross_entropy_tokens: |x: [2, 3, 5], t: [2, 3] i64| F.cross_entropy(x.flatten(0, 1), t.flatten());
    // bce_logits_pos_weight: |x: [3, 5], t: [3, 5], w: [5]| F.binary_cross_entropy_with_logits(x, t, pos_weight=w);
    // kl: |x: [3, 5], t: [3, 5]| F.kl_div(x.log_softmax(1), t, reduction='batchmean');
    // kl_log_target: |x: [3, 5], t: [3, 5]| F.kl_div(x.log_softmax(1), t.log_softmax(1), reduction='batchmean', log_target=True);
}
