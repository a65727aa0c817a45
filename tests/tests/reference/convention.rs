//! PyTorch's choices at ties and kinks.

use shapegrad::Attend;

cases! {
    in f32_and_f64;
    relu_at_zero: |x: [5]| x.relu();
    abs_at_zero: |x: [5]| x.abs();
    leaky_relu_at_zero: |x: [5]| x.leaky_relu(0.125);
    clamp_at_bounds: |x: [5]| x.clamp(-0.5, 1.25);
    maximum_tie: |a: [5], b: [5]| a.maximum(b);
    max_tie: |x: [3, 5]| x.max_axis::<1>();
    argmax_tie: |x: [3, 5]| x.argmax::<1>();
    max_pool2d_tie: |x: [2, 4, 7, 6]| x.max_pool2d::<2>();
    pow_zero_base: |a: [5], b: [5]| a.pow(b);
    attention_row_all_masked: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [5, 7] bool|
        q.masked_attention(k, v, m, Attend::ALL);
    attention_causal_cross: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6]| q.attention(k, v, Attend::CAUSAL);
}
