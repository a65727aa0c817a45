//! Attention and rotary position embedding.

use super::Tensor;
use crate::adjoint::{Differentiable, Inert, Rebuild, Rebuilder, TensorsOnly, inert};
use crate::device::{Element, Float, Rotation};
use crate::rules::{self, Causal};
use crate::shape::check::enforce;
use crate::shape::{Attends, Axis, Const, Dim, Masks, Shape, splits};
use shapegrad_macros::primitive;

/// Which keys each query attends to, and the scale of the scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attend {
    causal: Option<Causal>,
    scale: Option<f64>,
}

impl Attend {
    /// Every query sees every key.
    pub const ALL: Attend = Attend { causal: None, scale: None };
    /// Query `i` sees keys 0 to `i`, as with PyTorch's `is_causal`.
    pub const CAUSAL: Attend = Attend { causal: Some(Causal::UpperLeft), scale: None };
    /// The queries are the last positions of the keys, and each sees the keys up to its own. Keys that come from a
    /// cache need this. With as many queries as keys it is [`CAUSAL`](Self::CAUSAL).
    pub const CAUSAL_LOWER_RIGHT: Attend = Attend { causal: Some(Causal::LowerRight), scale: None };

    /// Multiplies the products of queries and keys by `scale`, in place of `1 / sqrt(features)`.
    #[must_use]
    pub const fn with_scale(self, scale: f64) -> Attend {
        Attend { scale: Some(scale), ..self }
    }
}

/// The element types of a mask for attention over `E`: `bool`, and `E` itself.
#[diagnostic::on_unimplemented(
    message = "attention over `{E}` cannot take a mask of `{Self}`",
    note = "a mask holds `bool`, true where a key is attended to, or `{E}` to add to the scores"
)]
pub trait MaskElement<E: Float>: Element + Sealed<E> {}

pub trait Sealed<E> {}

impl<E: Float> Sealed<E> for E {}
impl<E: Float> Sealed<E> for bool {}

#[diagnostic::do_not_recommend]
impl<E: Float, M: Element + Sealed<E>> MaskElement<E> for M {}

/// Which features a rotary embedding turns together, and how fast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotary {
    interleaved: bool,
    base: f64,
}

impl Rotary {
    /// Feature `i` pairs with feature `i + features / 2`, as in GPT-NeoX and Hugging Face's Llama.
    pub const HALVES: Rotary = Rotary { interleaved: false, base: 10_000.0 };
    /// Feature `2 * i` pairs with feature `2 * i + 1`, as in RoFormer and GPT-J.
    pub const INTERLEAVED: Rotary = Rotary { interleaved: true, base: 10_000.0 };

    /// Pair `i` turns by `base^(-2 * i / features)` radians per position. The default is 10,000.
    #[must_use]
    pub const fn with_base(self, base: f64) -> Rotary {
        Rotary { base, ..self }
    }
}

inert!(Attend, Rotary);

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Scaled dot-product attention of these queries `[.., T, F]` to keys `[.., S, F]` and values `[.., S, G]`, which
    /// gives `[.., T, G]`.
    ///
    /// The leading axes are none, `[batch]` or `[batch, heads]`. If the keys and values have fewer heads, each serves
    /// an equal run of the queries' heads. The scores are never stored whole, and a query that sees no key gives zeros.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![2, 4, 10, 16]>::randn(&mut Rng::new(0));
    /// let mixed = x.attention(&x, &x, Attend::CAUSAL);
    /// assert_eq!(mixed.at([0, 0, 0, 0]), x.at([0, 0, 0, 0])); // The first position sees itself alone.
    /// ```
    #[doc(alias = "scaled_dot_product_attention")]
    #[primitive]
    pub fn attention<K: Shape, V: Shape>(
        &self,
        keys: &Tensor<K, E>,
        values: &Tensor<V, E>,
        #[constant] attend: Attend,
    ) -> Tensor<<S as Attends<K, V>>::Out, E>
    where
        S: Attends<K, V>,
    {
        const { enforce(splits(&S::Heads::FORMULA, "query heads", &S::KeyHeads::FORMULA, "groups, one per key head")) };
        rules::attention([&self.raw, &keys.raw, &values.raw], None, attend.causal, attend.scale)
    }

    /// [`attention`](Self::attention) with a mask that broadcasts to the scores `[.., T, S]`.
    ///
    /// A mask of `bool` is true where a key is attended to. A mask of floats is added to the scaled scores; its
    /// gradient, if that is asked for, takes as much memory as all the scores.
    #[doc(alias = "attn_mask")]
    #[primitive]
    pub fn masked_attention<K: Shape, V: Shape, M: Masks<S::Scores>, F: MaskElement<E>>(
        &self,
        keys: &Tensor<K, E>,
        values: &Tensor<V, E>,
        mask: &Tensor<M, F>,
        #[constant] attend: Attend,
    ) -> Tensor<<S as Attends<K, V>>::Out, E>
    where
        S: Attends<K, V>,
    {
        const { enforce(splits(&S::Heads::FORMULA, "query heads", &S::KeyHeads::FORMULA, "groups, one per key head")) };
        rules::attention([&self.raw, &keys.raw, &values.raw], Some(&mask.raw), attend.causal, attend.scale)
    }

    /// Rotary position embedding of `[.., time, features]`, whose first row is at position `offset`. The shape stays.
    ///
    /// The number of features must be even, which `cargo build` checks if it is fixed.
    #[doc(alias = "rope")]
    #[primitive]
    pub fn rotary(&self, #[constant] layout: Rotary, offset: usize) -> Self
    where
        S: Axis<-2>,
    {
        const { enforce(splits(&S::AXES[S::RANK - 1], "features", &Const::<2>::FORMULA, "sets, to turn in pairs")) };
        let Rotary { interleaved, base } = layout;
        rules::rotary(&self.raw, Rotation { interleaved, base, first_position: offset, direction: 1.0 })
    }
}
