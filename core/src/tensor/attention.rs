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

/// [`Attend::ALL`].
impl Default for Attend {
    fn default() -> Attend {
        Attend::ALL
    }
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
    pub const fn scale(self, scale: f64) -> Attend {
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
    pub const fn base(self, base: f64) -> Rotary {
        Rotary { base, ..self }
    }
}

inert!(Attend, Rotary);

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Scaled dot-product attention of these queries to keys and values.
    ///
    /// The scores are never stored whole, and a query that sees no key gives zeros.
    ///
    /// Shape: queries `[.., T, F]`, keys `[.., S, F]` and values `[.., S, G]` give `[.., T, G]`. The leading axes are
    /// none, `[batch]` or `[batch, heads]`. If the keys and values have fewer heads, each serves an equal run of the
    /// queries' heads.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::Attend;
    /// let (x, values) = (Tensor::<shape![2, 4]>::zeros(), Tensor::new([[2.0], [4.0]]));
    /// let y: Tensor<shape![2, 1]> = x.attention(&x, &values, Attend::CAUSAL);
    /// assert_eq!(y.to_array(), [[2.0], [3.0]]); // The first position sees itself alone.
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ, or the key heads do not divide the query heads.
    #[doc(alias("scaled_dot_product_attention", "sdpa"))]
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

    /// [`attention`](Self::attention) with a mask.
    ///
    /// A mask of `bool` is true where a key is attended to. A mask of floats is added to the scaled scores; its
    /// gradient, if that is asked for, takes as much memory as all the scores.
    ///
    /// Shape: queries `[.., T, F]`, keys `[.., S, F]` and values `[.., S, G]` give `[.., T, G]`. The mask broadcasts to
    /// the scores, `[.., T, S]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::Attend;
    /// let (x, values) = (Tensor::<shape![2, 4]>::zeros(), Tensor::new([[2.0], [4.0]]));
    /// let y: Tensor<shape![2, 1]> = x.masked_attention(&x, &values, &Tensor::new([false, true]), Attend::ALL);
    /// assert_eq!(y.to_array(), [[4.0], [4.0]]);
    /// ```
    ///
    /// # Panics
    /// As [`attention`](Self::attention) does, and if the mask's run-time sizes do not broadcast.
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

    /// Rotary position embedding of a sequence whose first row is at position `offset`.
    ///
    /// Shape: `[.., time, features]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::Rotary;
    /// let y = Tensor::new([[1.0, 0.0]]).rotary(Rotary::HALVES, 1);
    /// assert_eq!(format!("{y:.3}"), "[[0.540 0.841]]"); // It has turned by 1 radian.
    /// ```
    ///
    /// # Panics
    /// If the base is not positive, or a run-time number of features is odd. `cargo build` checks a fixed one.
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
