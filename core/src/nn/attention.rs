//! Multi-head attention.

use super::{Fill, Init, KvCache, Layer, LinearOf, Module, Param, Setup};
use crate::device::Float;
use crate::error::ensure;
use crate::graph::{Call, trace};
use crate::shape::check::enforce;
use crate::shape::{Const, Dim, Dyn, Masks, Per, Times, splits};
use crate::{Attend, MaskElement, Result, Tensor, constant};
use shapegrad_macros::{differentiable, primitive};

/// Attention over `WIDTH` features in `HEADS` heads, from `[batch, time, WIDTH]` to the same shape. See
/// [`MultiheadAttentionOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let attention = nn::MultiheadAttention::<16, 4>::init(&mut Rng::new(0)).causal();
/// let y = attention.forward(&Tensor::<shape![2, 5, 16]>::ones());
/// assert_eq!(y.sizes(), [2, 5, 16]);
/// ```
pub type MultiheadAttention<const WIDTH: usize, const HEADS: usize, E = f32> =
    MultiheadAttentionOf<Const<WIDTH>, Const<HEADS>, E>;

type Sequence<B, T, D, E> = Tensor<(B, T, D), E>;
type Heads<B, H, T, D, E> = Tensor<(B, H, T, Per<D, H>), E>;

/// Attention over sequences `[batch, time, D]`, in `H` heads, between a projection in and a projection out.
///
/// `H` must divide `D`. `cargo build` checks that for fixed sizes, and `init_with` for named ones. For a causal layer
/// in a derived model, mark the field `#[module(adjust = nn::MultiheadAttention::causal)]`.
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
#[non_exhaustive]
pub struct MultiheadAttentionOf<D: Dim, H: Dim, E: Float = f32> {
    /// The rows that make the queries, then the keys, then the values, each head by head. It starts Xavier uniform.
    pub in_proj_weight: Param<(Times<Const<3>, D>, D), E>,
    /// Their bias, which starts at 0.
    pub in_proj_bias: Option<Param<(Times<Const<3>, D>,), E>>,
    /// Mixes the heads. Its bias starts at 0.
    pub out_proj: LinearOf<D, D, E>,
    /// Whether each position attends only to itself and to those before it. It starts false.
    pub is_causal: bool,
    heads: H,
}

impl<D: Dim, H: Dim, E: Float> MultiheadAttentionOf<D, H, E> {
    /// The same layer, with each position attending only to itself and to those before it.
    #[must_use]
    pub fn causal(self) -> Self {
        MultiheadAttentionOf { is_causal: true, ..self }
    }

    /// The same layer with no bias in either projection.
    #[must_use]
    pub fn without_bias(self) -> Self {
        MultiheadAttentionOf { in_proj_bias: None, out_proj: self.out_proj.without_bias(), ..self }
    }

    /// [`forward`](Self::forward) for the positions that follow those in the cache, to which it adds them.
    ///
    /// # Panics
    /// If the layer is not causal, since later positions would then change the results for earlier ones.
    #[track_caller]
    pub fn forward_cached<B: Dim, T: Dim>(
        &self,
        x: &Sequence<B, T, D, E>,
        cache: &mut KvCache<(B, Dyn, D), E>,
    ) -> Sequence<B, T, D, E> {
        assert!(self.is_causal, "forward_cached: only causal attention can use a cache; make the layer `causal()`");
        let [queries, keys, values] = self.project_all(x);
        let (keys, values) = cache.append(&keys, &values);
        let (keys, values) = (self.split(&keys), self.split(&values));
        self.join(&self.split(&queries).attention(&keys, &values, Attend::CAUSAL_LOWER_RIGHT))
    }

    fn attend(&self) -> Attend {
        if self.is_causal { Attend::CAUSAL } else { Attend::ALL }
    }
}

#[differentiable]
impl<D: Dim, H: Dim, E: Float> MultiheadAttentionOf<D, H, E> {
    /// Self-attention.
    #[track_caller]
    pub fn forward<B: Dim, T: Dim>(&self, x: &Sequence<B, T, D, E>) -> Sequence<B, T, D, E> {
        let [queries, keys, values] = self.project_all(x);
        self.join(&self.split(&queries).attention(&self.split(&keys), &self.split(&values), constant!(self.attend())))
    }

    /// Self-attention under a mask that broadcasts to `[B, H, T, T]`: of `bool`, true where a key is attended to, or
    /// of floats to add to the scores.
    #[track_caller]
    pub fn forward_masked<B: Dim, T: Dim, M: Masks<(B, H, T, T)>, F: MaskElement<E>>(
        &self,
        x: &Sequence<B, T, D, E>,
        mask: &Tensor<M, F>,
    ) -> Sequence<B, T, D, E> {
        let [queries, keys, values] = self.project_all(x);
        let (keys, values) = (self.split(&keys), self.split(&values));
        self.join(&self.split(&queries).masked_attention(&keys, &values, mask, constant!(self.attend())))
    }

    /// Cross-attention: the queries come from `x`, and the keys and values from `memory`.
    #[track_caller]
    pub fn cross<B: Dim, T: Dim, S: Dim>(
        &self,
        x: &Sequence<B, T, D, E>,
        memory: &Sequence<B, S, D, E>,
    ) -> Sequence<B, T, D, E> {
        let (keys, values) = (self.project(memory, 1), self.project(memory, 2));
        self.join(&self.project(x, 0).attention(&keys, &values, constant!(self.attend())))
    }

    /// [`cross`](Self::cross) under a mask that broadcasts to `[B, H, T, S]`, as for
    /// [`forward_masked`](Self::forward_masked).
    #[track_caller]
    pub fn cross_masked<B: Dim, T: Dim, S: Dim, M: Masks<(B, H, T, S)>, F: MaskElement<E>>(
        &self,
        x: &Sequence<B, T, D, E>,
        memory: &Sequence<B, S, D, E>,
        mask: &Tensor<M, F>,
    ) -> Sequence<B, T, D, E> {
        let (keys, values) = (self.project(memory, 1), self.project(memory, 2));
        self.join(&self.project(x, 0).masked_attention(&keys, &values, mask, constant!(self.attend())))
    }

    #[track_caller]
    fn project_all<B: Dim, T: Dim>(&self, x: &Sequence<B, T, D, E>) -> [Sequence<B, T, D, E>; 3] {
        x.linear(&self.in_proj_weight, self.in_proj_bias.as_deref()).chunk::<2, 3>()
    }

    /// The queries, the keys or the values alone, for a `part` of 0, 1 or 2.
    #[track_caller]
    fn project<B: Dim, T: Dim>(&self, x: &Sequence<B, T, D, E>, part: usize) -> Heads<B, H, T, D, E> {
        let width = self.in_proj_weight.dim::<1>();
        let weight = self.in_proj_weight.narrow_with::<0, D>(part * width.size(), width);
        let projected = match &self.in_proj_bias {
            Some(bias) => x.linear(&weight, Some(&bias.narrow_with::<0, D>(part * width.size(), width))),
            None => x.linear(&weight, None),
        };
        self.split(&projected)
    }

    #[track_caller]
    fn split<B: Dim, T: Dim>(&self, x: &Sequence<B, T, D, E>) -> Heads<B, H, T, D, E> {
        x.split_heads(constant!(self.heads))
    }

    #[track_caller]
    fn join<B: Dim, T: Dim>(&self, heads: &Heads<B, H, T, D, E>) -> Sequence<B, T, D, E> {
        self.out_proj.forward(&heads.join_heads())
    }
}

#[differentiable]
impl<B: Dim, T: Dim, D: Dim, H: Dim, E: Float> Layer<Sequence<B, T, D, E>> for MultiheadAttentionOf<D, H, E> {
    type Output = Sequence<B, T, D, E>;

    #[track_caller]
    fn forward(&self, x: &Sequence<B, T, D, E>) -> Self::Output {
        MultiheadAttentionOf::forward(self, x)
    }
}

// These two go by position, as `reshape` goes by name and the batch and the time may both be `Dyn`.
impl<B: Dim, T: Dim, D: Dim, E: Float> Sequence<B, T, D, E> {
    #[primitive]
    fn split_heads<H: Dim>(&self, heads: H) -> Heads<B, H, T, D, E> {
        let [batch, time, width] = trace::for_ops(|| self.sizes());
        let apart = [batch, time, heads.size(), width / heads.size()];
        Call::composed("attention", [&self.raw], move |x| x[0].reshape(apart).transpose(1, 2))
    }
}

impl<B: Dim, H: Dim, T: Dim, D: Dim, E: Float> Heads<B, H, T, D, E> {
    #[primitive]
    fn join_heads(&self) -> Sequence<B, T, D, E> {
        let [batch, heads, time, width] = trace::for_ops(|| self.sizes());
        Call::composed("attention", [&self.raw], move |x| x[0].transpose(1, 2).reshape([batch, time, heads * width]))
    }
}

#[diagnostic::do_not_recommend]
impl<D: Dim, H: Dim, E: Float> Init for MultiheadAttentionOf<D, H, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        const { enforce(splits(&D::FORMULA, "features", &H::FORMULA, "heads")) };
        let heads = setup.axis::<H>()?;
        let (width, count) = (setup.axis::<D>()?.size(), heads.size());
        ensure!(count > 0 && width.is_multiple_of(count), "cannot split {width} features into {count} equal heads");
        // Xavier's bound is `sqrt(6 / (fan_in + fan_out))`.
        let in_proj_weight = setup.param(Fill::Uniform((6.0 / (4.0 * width.max(1) as f64)).sqrt()))?;
        let in_proj_bias = Some(setup.param(Fill::Zeros)?);
        let out_proj = LinearOf { weight: setup.param(Fill::fan_in(width))?, bias: Some(setup.param(Fill::Zeros)?) };
        Ok(MultiheadAttentionOf { in_proj_weight, in_proj_bias, out_proj, is_causal: false, heads })
    }
}
