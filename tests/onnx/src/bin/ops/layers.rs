//! Norms, images, sequences and layers.

use super::*;
use shapegrad::Interpolation::{Bilinear, BilinearAlignCorners, Nearest};
use shapegrad::nn::{BatchNorm, Dropout, Embedding, Gru, KvCache, Lstm, MultiheadAttention};
use shapegrad::shape::Window;
use shapegrad::{Attend, Rotary};

#[derive(Module)]
struct Layers {
    words: Embedding<4, 64>,
    #[module(adjust = MultiheadAttention::causal)]
    attention: MultiheadAttention<64, 2>,
    lstm: Lstm<64, 3>,
    gru: Gru<64, 3>,
    #[module(adjust = Lstm::without_bias)]
    unbiased: Lstm<64, 3>,
    norm: BatchNorm<64>,
    dropout: Dropout,
}

/// Attends from the new positions to the past ones and to themselves.
fn cached(layers: &Layers, past: &Tensor<shape![Batch, Side, 64]>, new: &Tensor<shape![Batch, Seq, 64]>) -> AnyTensor {
    let mut cache = KvCache::new();
    layers.attention.forward_cached(past, &mut cache);
    layers.attention.forward_cached(new, &mut cache).into()
}

#[rustfmt::skip]
pub fn write(folder: &Path) -> Result<()> {
    case!(folder / norms, |x: normal[Batch, 4, Seq], y: normal[Batch, 3, 4], w: normal[4], b: normal[4], p: share[4]|
        y.layer_norm(Some(w), Some(b), 1e-5), y.layer_norm(None, Some(b), 0.1), x.layer_norm::<shape![4, Seq]>(None, None, 1e-5),
        y.rms_norm(Some(w), 0.1), x.group_norm::<2>(Some(w), Some(b), 1e-5), x.batch_norm(b, p, Some(w), Some(b), 0.1),
        x.batch_norm(b, p, None, None, 1e-5), x.dropout(0.0, &mut Rng::new(0)),
    );
    case!(folder / signals, |x: normal[Batch, 4, Side], w: normal[4, 4, 3], g: normal[4, 2, 2], b: normal[4]|
        x.conv1d(w, Some(b), Window::<3, 2, 1, 2>), x.grouped_conv1d(g, None, Window::<2, 1>, Const::<2>),
        x.conv_transpose1d(w, Some(b), Window::<3, 2, 1>.output_padding::<1>()),
        x.grouped_conv_transpose1d(g, None, Window::<2, 1, 0, 2>, Const::<2>), x.max_pool1d::<3>(),
        x.max_pool1d_with(Window::<2, 1, 0, 2>), x.max_pool1d_with(Window::<2, 3, 1>.ceil_mode()), x.avg_pool1d::<3>(),
        x.avg_pool1d_with(Window::<3, 2, 1>, true), x.avg_pool1d_with(Window::<2, 3, 1>.ceil_mode(), true),
        x.adaptive_max_pool1d::<4>(), x.adaptive_avg_pool1d::<3>(), x.max_pool1d::<2>().flatten::<1>(),
    );
    case!(folder / images, |x: normal[Batch, 2, Seq, Side], w: normal[2, 2, 3, 2], g: normal[2, 1, 3, 3], b: normal[2]|
        x.conv2d(w, Some(b), (Window::<3, 2, 1>, Window::<2, 1>)), x.grouped_conv2d(g, None, Window::<3, 1, 1>, Const::<2>),
        x.conv_transpose2d(w, Some(b), (Window::<3, 2>, Window::<2, 3>)),
        x.grouped_conv_transpose2d(g, None, Window::<3, 2>, Const::<2>), x.max_pool2d::<2>(),
        x.max_pool2d_with(Window::<3, 2, 1>.ceil_mode()), x.avg_pool2d::<2>(), x.avg_pool2d_with(Window::<3, 2, 1>, false),
        x.avg_pool2d_with(Window::<3, 2, 1>.ceil_mode(), true), x.adaptive_max_pool2d::<1, 1>(),
        x.adaptive_max_pool2d::<2, 4>(), x.adaptive_avg_pool2d::<1, 1>(), x.adaptive_avg_pool2d::<2, 3>(),
        x.upsample::<3>(Nearest), x.upsample::<2>(Bilinear), x.interpolate(Const::<10>, Const::<22>, Nearest),
        x.interpolate(Const::<1>, Const::<11>, Bilinear), x.interpolate(Const::<4>, Const::<11>, BilinearAlignCorners),
        x.mean_axes::<axes![2, 3]>(), x.max_pool2d::<2>().var_axes::<axes![2, 3]>(1.0), x.avg_pool2d::<2>().flatten::<2>().unsqueeze::<0>(),
    );
    case!(folder / attention, |q: normal[Batch, 4, Seq, 6], k: normal[Batch, 2, Side, 6], m: flag[Seq, Side], b: normal[Side]|
        q.attention(q, q, Attend::ALL), q.attention(q, q, Attend::CAUSAL), q.attention(k, k, Attend::CAUSAL),
        q.attention(k, k, Attend::CAUSAL_LOWER_RIGHT), q.masked_attention(k, k, m, Attend::CAUSAL),
        k.attention(&q.narrow::<1, 0, 2>(), &q.narrow::<1, 2, 2>(), Attend::CAUSAL_LOWER_RIGHT),
        q.select::<1>(0).masked_attention(&k.select::<1>(0), &k.select::<1>(1), b, Attend::ALL.scale(0.75)),
        q.rotary(Rotary::HALVES, 100_000), q.rotary(Rotary::INTERLEAVED.base(50.0), 0),
    );

    let mut layers = Layers::init(&mut Rng::new(0));
    layers.norm.forward(&normal::<shape![Batch, 64]>(SIZES[3], &mut Rng::new(0)));
    layers.eval();
    let export = Export::of(&layers).separate_weights();
    case!(folder / layers (export), |i: label[Batch, Seq], x: normal[Batch, Seq, 64], past: normal[Batch, Side, 64]|
        layers.dropout.forward(&layers.words.forward(i)), layers.attention.forward(x), layers.attention.cross(x, past),
        cached(&layers, past, x), layers.lstm.forward(x).0, layers.lstm.forward(x).1.0, layers.lstm.forward(x).1.1,
        layers.unbiased.forward(x).0,
        layers.gru.forward(x).0, layers.gru.forward_from(x, &past.select::<1>(0).narrow::<1, 0, 3>()).1,
        layers.norm.forward(&x.select::<1>(0)),
    );
    Ok(())
}
