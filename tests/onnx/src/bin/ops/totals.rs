//! Reductions, products, losses and derivatives.

use super::*;
use shapegrad::losses::{LabelOptions, Mean, Sum, Unreduced};
use shapegrad::shape::Window;
use shapegrad::{Attend, grad, jvp};

#[differentiable]
fn energy(x: &Tensor<shape![Batch, 4]>, w: &Tensor<shape![4, 4]>) -> Scalar {
    (x.matmul(w).tanh().softmax::<1>() * x).mean()
}

#[rustfmt::skip]
pub fn write(folder: &Path) -> Result<()> {
    case!(folder / reductions, |x: normal[Batch, Seq, 3], m: flag[Batch, Seq]|
        x.sum(), x.sum_axis::<1>(), x.mean(), x.mean_keepdim::<0>(), x.mean_axes::<axes![0, 1]>(), x.max(),
        x.max_axis::<1>(), x.min_axes_keepdim::<axes![0, 2]>(), x.prod_axis::<1>(), x.var(1.0), x.std_axis::<1>(0.0),
        x.norm_axis::<0>(), x.logsumexp_axis::<1>(), x.sum().sum(), m.any_axis::<0>(), m.all_axis::<0>(),
        m.count_nonzero(), x.cumsum::<1>(), x.softmax::<1>(), x.log_softmax::<-1>(),
    );
    case!(folder / order, |x: normal[Batch, Seq]|
        x.argmax::<1>(), x.argmin::<0>(), x.round().argmax::<1>(), x.max_with_indices::<1>().0,
        x.min_with_indices::<1>().1, x.topk::<1, 2>().0, x.topk::<1, 2>().1, x.sort::<1>().0, x.round().sort::<1>().1,
        x.round().sort_descending::<1>().1,
    );
    case!(folder / products, |x: normal[Batch, Seq, 4], m: normal[Batch, 4], w: normal[3, 4], b: normal[3], v: normal[4]|
        m.matmul(&w.t()), m.linear(w, Some(b)), m.linear(w, None), x.linear(w, Some(b)), v.linear(w, None), v.matmul(v),
        x.matmul(v), v.matmul(&x.t()), x.matmul(&x.t()), x.narrow::<1, 0, 4>().det(),
    );
    case!(folder / losses, |x: normal[Batch, 4], p: share[Batch, 4], t: share[Batch, 4], w: share[4], i: label[Batch]|
        x.mse(t), x.mse_with(t, Unreduced), x.l1_with(t, Sum), x.huber(t, 0.75), x.smooth_l1(t, 0.75), p.bce(t),
        x.bce_logits(t), x.weighted_bce_logits(t, w, Mean), x.soft_cross_entropy(t), x.kl_div(t), x.kl_div_log(x),
        x.cross_entropy(i), x.cross_entropy_with(i, Unreduced), x.nll(i), x.weighted_nll(i, w, Mean),
        x.weighted_cross_entropy(i, w, LabelOptions::new().ignore_index(1).label_smoothing(0.25)),
    );
    case!(folder / derivatives, |x: normal[Batch, 4], w: normal[4, 4], i: label[Batch], s: normal[Batch, 2, 6]|
        energy::grad(x, w), grad(|w| energy(x, w), w), jvp(|x| energy(x, w), x, x).1,
        grad(|x| grad(|x| x.sin().sum(), x).square().sum(), x), grad(|x| x.cross_entropy(i), x),
        grad(|v| (x + v).max_axis::<1>().sum(), &w.select::<0>(0)),
        grad(|x| x.cumsum::<0>().slice::<1, 0, 4, 3>().square().sum(), x),
        grad(|w| w.tril(0).prod_axis::<1>().sum(), w),
        grad(|s| s.attention(s, s, Attend::CAUSAL).rms_norm::<shape![6]>(None, 0.1).sin().sum(), s),
        grad(|s| s.conv1d(&w.reshape::<shape![4, 2, 2]>(), None, Window::<2, 3>).square().sum(), s),
    );
    Ok(())
}
