//! Ops that pick entries of an axis: by their rank, or by chance. Of equal elements the first wins, and NaN is largest.

use super::Tensor;
use crate::Rng;
use crate::device::{Element, Float, Order, Reduction, Scale};
use crate::graph::Call;
use crate::rules;
use crate::shape::{Axis, Const, Dyn, Shape, check};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The position of the first largest element along axis `A`, which the result lacks.
    #[primitive]
    pub fn argmax<const A: isize>(&self) -> Tensor<S::Rest, u32>
    where
        S: Axis<A>,
    {
        rules::position_of(&self.raw, S::INDEX, Reduction::Max)
    }

    /// The position of the first smallest element along axis `A`, which the result lacks.
    #[primitive]
    pub fn argmin<const A: isize>(&self) -> Tensor<S::Rest, u32>
    where
        S: Axis<A>,
    {
        rules::position_of(&self.raw, S::INDEX, Reduction::Min)
    }

    /// The maximum along axis `A`, which the results lack, and its position. That one element gets the whole gradient.
    #[primitive]
    pub fn max_with_indices<const A: isize>(&self) -> (Tensor<S::Rest, E>, Tensor<S::Rest, u32>)
    where
        S: Axis<A>,
    {
        let find = rules::position_of(&self.raw, S::INDEX, Reduction::Max);
        rules::with_positions("max_with_indices", &self.raw, S::INDEX, find)
    }

    /// The minimum along axis `A`, which the results lack, and its position. That one element gets the whole gradient.
    #[primitive]
    pub fn min_with_indices<const A: isize>(&self) -> (Tensor<S::Rest, E>, Tensor<S::Rest, u32>)
    where
        S: Axis<A>,
    {
        let find = rules::position_of(&self.raw, S::INDEX, Reduction::Min);
        rules::with_positions("min_with_indices", &self.raw, S::INDEX, find)
    }

    /// The `K` largest elements along axis `A`, largest first, and their positions: `[B, 10]` gives two of `[B, K]`.
    ///
    /// # Panics
    /// If a run-time axis is shorter than `K`. `cargo build` checks a fixed one.
    #[primitive]
    #[allow(clippy::type_complexity)]
    pub fn topk<const A: isize, const K: usize>(&self) -> (Tensor<S::With<Const<K>>, E>, Tensor<S::With<Const<K>>, u32>)
    where
        S: Axis<A>,
    {
        const { check::enforce(check::topk(S::AXES, S::INDEX, K)) };
        self.ranked("topk", S::INDEX, K, Order::Descending)
    }

    /// [`topk`](Self::topk) for a run-time count. The axis becomes [`Dyn`].
    #[primitive]
    #[allow(clippy::type_complexity)]
    pub fn topk_with<const A: isize>(&self, count: usize) -> (Tensor<S::With<Dyn>, E>, Tensor<S::With<Dyn>, u32>)
    where
        S: Axis<A>,
    {
        self.ranked("topk", S::INDEX, count, Order::Descending)
    }

    /// The elements along axis `A`, smallest first, and the positions that they came from. The shape stays.
    ///
    /// Equal elements keep their order, and NaN is the largest.
    #[doc(alias = "argsort")]
    #[primitive]
    pub fn sort<const A: isize>(&self) -> (Self, Tensor<S, u32>)
    where
        S: Axis<A>,
    {
        self.ranked("sort", S::INDEX, self.raw.dims()[S::INDEX], Order::Ascending)
    }

    /// [`sort`](Self::sort) with the largest first.
    #[primitive]
    pub fn sort_descending<const A: isize>(&self) -> (Self, Tensor<S, u32>)
    where
        S: Axis<A>,
    {
        self.ranked("sort", S::INDEX, self.raw.dims()[S::INDEX], Order::Descending)
    }

    #[track_caller]
    fn ranked(&self, name: &'static str, axis: usize, count: usize, order: Order) -> (Call, Call) {
        rules::with_positions(name, &self.raw, axis, rules::ranking(&self.raw, axis, count, order))
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Draws a class from the softmax of each row of logits: `[.., Classes]` gives `[..]`.
    ///
    /// A logit of `-inf` is never drawn. No gradient passes through the draw.
    ///
    /// # Panics
    /// If a row holds NaN or `inf`, or nothing but `-inf`.
    #[primitive]
    pub fn categorical(&self, rng: &mut Rng) -> Tensor<<S as Axis<-1>>::Rest, u32>
    where
        S: Axis<-1>,
    {
        rules::sample("categorical", &self.raw, Scale::Logarithm, rng)
    }

    /// [`categorical`](Self::categorical) for probabilities, which need not sum to 1.
    ///
    /// # Panics
    /// If a row holds a weight that is negative or not finite, or nothing but zeros.
    #[primitive]
    pub fn multinomial(&self, rng: &mut Rng) -> Tensor<<S as Axis<-1>>::Rest, u32>
    where
        S: Axis<-1>,
    {
        rules::sample("multinomial", &self.raw, Scale::Probability, rng)
    }
}
