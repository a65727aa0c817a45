//! Pointwise functions of one tensor.

cases! {
    in every_float;
    neg: |x: [3, 67]| -x;
    abs: |x: [3, 67]| x.abs();
    exp: |x: [3, 67]| x.exp();
    expm1: |x: [3, 67]| x.expm1();
    square: |x: [3, 67]| x.square();
    sin: |x: [3, 67]| x.sin();
    cos: |x: [3, 67]| x.cos();
    tanh: |x: [3, 67]| x.tanh();
    sigmoid: |x: [3, 67]| x.sigmoid();
    relu: |x: [3, 67]| x.relu();
    erf: |x: [3, 67]| x.erf();
    log: |x: [3, 67]| x.log();
    sqrt: |x: [3, 67]| x.sqrt();
    rsqrt: |x: [3, 67]| x.rsqrt();
    log1p: |x: [3, 67]| x.log1p();
    recip: |x: [3, 67]| x.reciprocal();
    tan: |x: [3, 67]| x.tan();
    powf: |x: [3, 67]| x.pow(1.75);
    powi: |x: [3, 67]| x.powi(3);
    powi_negative: |x: [3, 67]| x.powi(-2);
    leaky_relu: |x: [3, 67]| x.leaky_relu(0.125);
    elu: |x: [3, 67]| x.elu(1.0);
    elu_alpha: |x: [3, 67]| x.elu(0.5);
    gelu: |x: [3, 67]| x.gelu();
    gelu_tanh: |x: [3, 67]| x.gelu_tanh();
    silu: |x: [3, 67]| x.silu();
    softplus: |x: [3, 67]| x.softplus();
    clamp: |x: [3, 67]| x.clamp(-0.5, 1.25);
}
