//! Inputs that overflow or cancel in a naive formula.

use shapegrad::prelude::*;

cases! {
    in f32_and_f64;
    // sigmoid_extreme: |x: [5]| torch.sigmoid(x);
    // tanh_extreme: |x: [5]| torch.tanh(x);
    // softplus_extreme: |x: [5]| F.softplus(x);
    // silu_extreme: |x: [5]| F.silu(x);
    // gelu_extreme: |x: [5]| F.gelu(x);
    // elu_extreme: |x: [5]| F.elu(x);
    // gelu_tanh_extreme: |x: [5]| F.gelu(x, approximate='tanh');
    // bce_logits_extreme: |x: [5], t: [5]| F.binary_cross_entropy_with_logits(x, t);
    // log1p_tiny: |x: [5]| torch.log1p(x) * 2.0 ** 40;
    // expm1_tiny: |x: [5]| torch.expm1(x) * 2.0 ** 40;
    // softmax_large: |x: [3, 5]| x.softmax(1);
    // softmax_neg_inf: |x: [3, 5]| x.softmax(1);
    // log_softmax_large: |x: [3, 5]| x.log_softmax(1);
    // log_softmax_neg_inf: |x: [3, 5]| x.log_softmax(1);
    logsumexp_large: |x: [3, 5]| x.logsumexp_axis::<1>();
    logsumexp_neg_inf: |x: [3, 5]| x.logsumexp_axis::<1>();
    // cross_entropy_large: |x: [3, 5], t: [3] i64| F.cross_entropy(x, t);
    var_offset: |x: [3, 67]| x.var_axis::<1>(1.0);
    prod_zeros: |x: [3, 5]| x.prod_axis::<1>();
    layer_norm_offset: |x: [3, 67]| x.layer_norm::<shape![67]>(None, None, 1e-5);
    layer_norm_constant_row: |x: [3, 5]| x.layer_norm::<shape![5]>(None, None, 1e-5);
    // kl_zero_target: |x: [3, 5], t: [3, 5]| F.kl_div(x.log_softmax(1), t, reduction='batchmean');
    // powi_at_zero: |x: [5]| x ** 2;
}
