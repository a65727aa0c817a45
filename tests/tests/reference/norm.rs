//! Softmax and the norms.

use crate::case::Outputs;
use shapegrad::prelude::*;
use shapegrad::shape::Channels;

type Four<E> = Tensor<shape![4], E>;

fn train<S, E: Float>(x: &Tensor<S, E>, w: &Four<E>, b: &Four<E>, mean: &Four<E>, var: &Four<E>) -> Outputs
where
    S: Channels<Const<4>>,
{
    let (mut running_mean, mut running_var) = (mean.clone(), var.clone());
    let y = x.batch_norm_train(&mut running_mean, &mut running_var, Some(w), Some(b), 0.1, 1e-5);
    outputs![y, running_mean, running_var]
}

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
    layer_norm: |x: [2, 3, 5], w: [5], b: [5]| x.layer_norm(Some(w), Some(b), 1e-5);
    rms_norm: |x: [2, 3, 5], w: [5]| x.rms_norm(Some(w), 1e-6);
    layer_norm_wide: |x: [3, 67], w: [67], b: [67]| x.layer_norm(Some(w), Some(b), 1e-5);
    rms_norm_wide: |x: [3, 67], w: [67]| x.rms_norm(Some(w), 1e-6);
    layer_norm_plain: |x: [2, 3, 5]| x.layer_norm::<shape![5]>(None, None, 1e-5);
    layer_norm_two_axes: |x: [2, 3, 5], w: [3, 5], b: [3, 5]| x.layer_norm(Some(w), Some(b), 1e-5);
    group_norm_1: |x: [2, 4, 7, 6], w: [4], b: [4]| x.group_norm::<1>(Some(w), Some(b), 1e-5);
    group_norm_2: |x: [2, 4, 7, 6], w: [4], b: [4]| x.group_norm::<2>(Some(w), Some(b), 1e-5);
    group_norm_4: |x: [2, 4, 7, 6], w: [4], b: [4]| x.group_norm::<4>(Some(w), Some(b), 1e-5);
    batch_norm_train_flat: |x: [6, 4], w: [4], b: [4], mean: [4], var: [4]| train(x, w, b, mean, var);
    batch_norm_eval_flat: |x: [6, 4], w: [4], b: [4], mean: [4], var: [4]|
        x.batch_norm(mean, var, Some(w), Some(b), 1e-5);
    batch_norm_train_signal: |x: [2, 4, 9], w: [4], b: [4], mean: [4], var: [4]| train(x, w, b, mean, var);
    batch_norm_eval_signal: |x: [2, 4, 9], w: [4], b: [4], mean: [4], var: [4]|
        x.batch_norm(mean, var, Some(w), Some(b), 1e-5);
    batch_norm_train_image: |x: [2, 4, 7, 6], w: [4], b: [4], mean: [4], var: [4]| train(x, w, b, mean, var);
    batch_norm_eval_image: |x: [2, 4, 7, 6], w: [4], b: [4], mean: [4], var: [4]|
        x.batch_norm(mean, var, Some(w), Some(b), 1e-5);
}
