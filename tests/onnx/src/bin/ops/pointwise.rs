//! Pointwise ops, masks and element types.

use super::*;
use shapegrad::{bf16, f16};

#[differentiable(pointwise)]
fn bump(x: f32) -> f32 {
    if x > 0.5 && x != 2.0 { x.ln() } else { x * x - 0.25 }
}

/// The entries of the table that are no method of a tensor.
#[differentiable(pointwise)]
fn rest_of_the_table(x: f32, y: f32) -> f32 {
    let rounded = (x * 2.0).round() + x.fract() + x.signum() + x.copysign(y) + x.rem_euclid(y);
    let scaled = x.mul_add(y, 0.5) + x.to_degrees() * 0.01 + y.to_radians() + x.cbrt() + x.abs().log(3.0);
    rounded + scaled + x.max(y) + x.min(y) * 0.5 + x.clamp(-y.abs(), y.abs()) + bump(x)
}

#[differentiable(pointwise)]
fn first(x: f32, _other: f32) -> f32 {
    x * 2.0
}

#[differentiable(pointwise)]
fn larger(x: f32, y: f32) -> f32 {
    x.max(y)
}

#[rustfmt::skip]
pub fn write(folder: &Path) -> Result<()> {
    case!(folder / unary, |x: normal[Batch, 5], p: share[Batch, 5]|
        x.abs(), x.sign(), x.square(), p.reciprocal(), p.sqrt(), p.rsqrt(), x.exp(), x.exp2(), x.expm1(), p.log(),
        p.log1p(), p.log2(), p.log10(), x.sin(), x.cos(), p.tan(), p.asin(), p.acos(), x.atan(), x.sinh(), x.cosh(),
        x.tanh(), x.asinh(), (p + 1.0).acosh(), p.atanh(), x.erf(), x.relu(), x.sigmoid(), x.silu(), x.softplus(),
        x.gelu(), x.gelu_tanh(), x.floor(), x.ceil(), x.trunc(), x.round(), -x, x.leaky_relu(0.125), x.elu(0.5),
        x.clamp(-0.5, 0.75), x.powi(5), x.powi(0), p.powi(-2), p.pow(1.75),
        (p * 1e-9).expm1() * 1e9, (p * 1e-9).log1p() * 1e9,
    );
    case!(folder / binary, |a: normal[Batch, 1, 5], b: normal[Seq, 1], p: share[5]|
        a + b, a - b, a * b, a / p, a % p, p.pow(b), a.atan2(b), a.hypot(b), a.maximum(b), a.minimum(b), 1.0 - a * 2.0,
    );
    case!(folder / formulas, |x: normal[Batch, 5], y: normal[5]|
        x.map::<bump>(), (x, y).map::<rest_of_the_table>(), (y, x).map::<first>(),
    );
    case!(folder / extremes, |x: awkward[Batch, 64], y: awkward[Batch, 64]|
        x.expm1(), x.log1p(), x.softplus(), x.sigmoid(), x.tanh(), x.trunc(), x.round(), x.elu(0.5), x.atan2(y),
        x.maximum(y), x.minimum(y), (x, y).map::<larger>(), x.isnan(), x.isinf(), x.isfinite(), x.ne(y), x.le(y),
        x.cast::<u8>(), x.cast::<i32>(), x.cast::<u32>(), x.cast::<i64>(), x.cast::<bool>(),
    );
    case!(folder / masks, |x: normal[Batch, Seq], y: normal[Seq], m: flag[Batch, Seq], n: flag[Seq]|
        x.eq(y), x.ne(x), x.lt(y), x.le(0.5), x.gt(y), x.ge(y), m & n, m | n, m ^ n, !m, m.eq(n), m.cast::<f32>(),
        x.where_(m, y), x.masked_fill(n, -2.0), m.where_(n, &x.gt(0.0)), x.tril(1), x.triu(-1), m.tril(0),
    );
    case!(folder / integers, |i: label[Batch, 5], x: normal[Batch, 5]|
        i + 1, i - 2, i * i, (i + 7) / (i + 1), (i + 7) % (i + 1), i.maximum(2), i.minimum(2), i.lt(2), i.cast::<f32>(),
        i.cast::<u8>() * 100, (i - 2).cast::<i32>().abs(), -i.cast::<i64>(), (x * 9.0).cast::<i32>() / 4,
        (x * 9.0).cast::<i64>() % 4, i.sum(), i.max_axis::<1>(), i.cumsum::<0>(), i.argmax::<1>(), i.sort::<1>().1,
    );
    case!(folder / other_floats, |x: normal[Batch, 5], w: normal[5, 3]|
        x.cast::<f16>(), x.cast::<f16>() * 3.0, (x.cast::<bf16>() + 0.1).cast::<f32>(),
        x.cast::<f64>().matmul(&w.cast()).tanh().softmax::<1>().mean(),
    );
    Ok(())
}
