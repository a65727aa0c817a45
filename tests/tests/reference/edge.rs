//! Inputs that overflow or cancel in a naive formula.

use shapegrad::prelude::*;

cases! {
    in f32_and_f64;
    sigmoid_extreme: |x: [5]| x.sigmoid();
    tanh_extreme: |x: [5]| x.tanh();
    softplus_extreme: |x: [5]| x.softplus();
    silu_extreme: |x: [5]| x.silu();
    gelu_extreme: |x: [5]| x.gelu();
    elu_extreme: |x: [5]| x.elu(1.0);
    gelu_tanh_extreme: |x: [5]| x.gelu_tanh();
    bce_logits_extreme: |x: [5], t: [5]| x.bce_logits(t);
    log1p_tiny: |x: [5]| x.log1p() * 2.0_f64.powi(40);
    expm1_tiny: |x: [5]| x.expm1() * 2.0_f64.powi(40);
    softmax_large: |x: [3, 5]| x.softmax::<1>();
    softmax_neg_inf: |x: [3, 5]| x.softmax::<1>();
    log_softmax_large: |x: [3, 5]| x.log_softmax::<1>();
    log_softmax_neg_inf: |x: [3, 5]| x.log_softmax::<1>();
    logsumexp_large: |x: [3, 5]| x.logsumexp_axis::<1>();
    logsumexp_neg_inf: |x: [3, 5]| x.logsumexp_axis::<1>();
    cross_entropy_large: |x: [3, 5], t: [3] i64| x.cross_entropy(t);
    var_offset: |x: [3, 67]| x.var_axis::<1>(1.0);
    prod_zeros: |x: [3, 5]| x.prod_axis::<1>();
    layer_norm_offset: |x: [3, 67]| x.layer_norm::<shape![67]>(None, None, 1e-5);
    layer_norm_constant_row: |x: [3, 5]| x.layer_norm::<shape![5]>(None, None, 1e-5);
    kl_zero_target: |x: [3, 5], t: [3, 5]| x.log_softmax::<1>().kl_div(t);
    powi_at_zero: |x: [5]| x.powi(2);
}
