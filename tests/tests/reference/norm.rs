//! Softmax and the norms.

cases! {
    in every_float;
    softmax_axis0: |x: [2, 3, 5]| x.softmax::<0>();
    softmax_axis1: |x: [2, 3, 5]| x.softmax::<1>();
    softmax_axis2: |x: [2, 3, 5]| x.softmax::<2>();
    softmax_wide: |x: [3, 67]| x.softmax::<1>();
    log_softmax_axis0: |x: [2, 3, 5]| x.log_softmax::<0>();
    log_softmax_axis1: |x: [2, 3, 5]| x.log_softmax::<1>();
    log_softmax_axis2: |x: [2, 3, 5]| x.log_softmax::<2>();
    log_softmax_wide: |x: [3, 67]| x.log_softmax::<1>();
    // layer_norm: |x: [2, 3, 5], w: [5], b: [5]| F.layer_norm(x, [5], w, b, 1e-5);
    // rms_norm: |x: [2, 3, 5], w: [5]| F.rms_norm(x, [5], w, 1e-6);
    // layer_norm_wide: |x: [3, 67], w: [67], b: [67]| F.layer_norm(x, [67], w, b, 1e-5);
    // rms_norm_wide: |x: [3, 67], w: [67]| F.rms_norm(x, [67], w, 1e-6);
    // layer_norm_plain: |x: [2, 3, 5]| F.layer_norm(x, [5], eps=1e-5);
    // layer_norm_two_axes: |x: [2, 3, 5], w: [3, 5], b: [3, 5]| F.layer_norm(x, [3, 5], w, b, 1e-5);
    // group_norm_1: |x: [2, 4, 7, 6], w: [4], b: [4]| F.group_norm(x, 1, w, b, 1e-5);
    // group_norm_2: |x: [2, 4, 7, 6], w: [4], b: [4]| F.group_norm(x, 2, w, b, 1e-5);
    // group_norm_4: |x: [2, 4, 7, 6], w: [4], b: [4]| F.group_norm(x, 4, w, b, 1e-5);
    // batch_norm_train_flat: |x: [6, 4], w: [4], b: [4], mean: [4], var: [4]| batch_norm_train(x, w, b, mean, var, momentum=0.1);
    // batch_norm_eval_flat: |x: [6, 4], w: [4], b: [4], mean: [4], var: [4]| F.batch_norm(x, mean, var, w, b, False, eps=1e-5);
    // batch_norm_train_signal: |x: [2, 4, 9], w: [4], b: [4], mean: [4], var: [4]| batch_norm_train(x, w, b, mean, var, momentum=0.1);
    // batch_norm_eval_signal: |x: [2, 4, 9], w: [4], b: [4], mean: [4], var: [4]| F.batch_norm(x, mean, var, w, b, False, eps=1e-5);
    // batch_norm_train_image: |x: [2, 4, 7, 6], w: [4], b: [4], mean: [4], var: [4]| batch_norm_train(x, w, b, mean, var, momentum=0.1);
    // batch_norm_eval_image: |x: [2, 4, 7, 6], w: [4], b: [4], mean: [4], var: [4]| F.batch_norm(x, mean, var, w, b, False, eps=1e-5);
}
