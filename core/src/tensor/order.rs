//! Ops that pick entries of an axis by their rank. Of equal elements the first wins, and NaN is largest.

use super::Tensor;
use crate::device::{Element, Order, Reduction};
use crate::graph::Call;
use crate::rules;
use crate::shape::{Axis, Const, Dim, Shape, check};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// The position of the first largest element along axis `A`.
    ///
    /// Shape: axis `A` is removed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2], u32> = Tensor::new([[1, 9, 9], [7, 2, 3]]).argmax::<1>();
    /// assert_eq!(y.to_array(), [1, 0]);
    /// ```
    ///
    /// # Panics
    /// If the axis is empty.
    #[primitive]
    pub fn argmax<const A: isize>(&self) -> Tensor<S::Rest, u32>
    where
        S: Axis<A>,
    {
        rules::position_of(&self.raw, S::INDEX, Reduction::Max)
    }

    /// The position of the first smallest element along axis `A`.
    ///
    /// Shape: axis `A` is removed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2], u32> = Tensor::new([[1, 9, 9], [7, 2, 3]]).argmin::<1>();
    /// assert_eq!(y.to_array(), [0, 1]);
    /// ```
    ///
    /// # Panics
    /// If the axis is empty.
    #[primitive]
    pub fn argmin<const A: isize>(&self) -> Tensor<S::Rest, u32>
    where
        S: Axis<A>,
    {
        rules::position_of(&self.raw, S::INDEX, Reduction::Min)
    }

    /// The maximum along axis `A`, and its position.
    ///
    /// That one element gets the whole gradient.
    ///
    /// Shape: axis `A` is removed from both results.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (values, at): (Tensor<shape![2], i32>, _) = Tensor::new([[1, 9, 9], [7, 2, 3]]).max_with_indices::<1>();
    /// assert_eq!((values.to_array(), at.to_array()), ([9, 7], [1, 0]));
    /// ```
    ///
    /// # Panics
    /// If the axis is empty.
    #[primitive]
    pub fn max_with_indices<const A: isize>(&self) -> (Tensor<S::Rest, E>, Tensor<S::Rest, u32>)
    where
        S: Axis<A>,
    {
        let find = rules::position_of(&self.raw, S::INDEX, Reduction::Max);
        rules::with_positions("max_with_indices", &self.raw, S::INDEX, find)
    }

    /// The minimum along axis `A`, and its position.
    ///
    /// That one element gets the whole gradient.
    ///
    /// Shape: axis `A` is removed from both results.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (values, at): (Tensor<shape![2], i32>, _) = Tensor::new([[1, 9, 9], [7, 2, 3]]).min_with_indices::<1>();
    /// assert_eq!((values.to_array(), at.to_array()), ([1, 2], [0, 1]));
    /// ```
    ///
    /// # Panics
    /// If the axis is empty.
    #[primitive]
    pub fn min_with_indices<const A: isize>(&self) -> (Tensor<S::Rest, E>, Tensor<S::Rest, u32>)
    where
        S: Axis<A>,
    {
        let find = rules::position_of(&self.raw, S::INDEX, Reduction::Min);
        rules::with_positions("min_with_indices", &self.raw, S::INDEX, find)
    }

    /// The `K` largest elements along axis `A`, largest first, and their positions.
    ///
    /// Shape: axis `A` becomes `K` in both results.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (values, at): (Tensor<shape![2], i32>, _) = Tensor::new([5, 1, 9, 3]).topk::<0, 2>();
    /// assert_eq!((values.to_array(), at.to_array()), ([9, 5], [2, 0]));
    /// ```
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

    /// [`topk`](Self::topk) for a run-time count.
    ///
    /// Shape: axis `A` becomes `K` in both results.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (values, at): (Tensor<shape![Dyn], i32>, _) = Tensor::new([5, 1, 9, 3]).topk_with::<0, _>(Dyn(2));
    /// assert_eq!((values.to_vec(), at.to_vec()), (vec![9, 5], vec![2, 0]));
    /// ```
    ///
    /// # Panics
    /// If the axis is shorter than `count`.
    #[primitive]
    #[allow(clippy::type_complexity)]
    pub fn topk_with<const A: isize, K: Dim>(&self, count: K) -> (Tensor<S::With<K>, E>, Tensor<S::With<K>, u32>)
    where
        S: Axis<A>,
    {
        self.ranked("topk", S::INDEX, count.size(), Order::Descending)
    }

    /// The elements along axis `A`, smallest first, and the positions that they came from.
    ///
    /// Equal elements keep their order, and NaN is the largest.
    ///
    /// Shape: unchanged in both results.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (values, at) = Tensor::new([5, 1, 9]).sort::<0>();
    /// assert_eq!((values.to_array(), at.to_array()), ([1, 5, 9], [1, 0, 2]));
    /// ```
    #[doc(alias = "argsort")]
    #[primitive]
    pub fn sort<const A: isize>(&self) -> (Self, Tensor<S, u32>)
    where
        S: Axis<A>,
    {
        self.ranked("sort", S::INDEX, self.raw.dims()[S::INDEX], Order::Ascending)
    }

    /// [`sort`](Self::sort) with the largest first.
    ///
    /// Shape: unchanged in both results.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (values, at) = Tensor::new([5, 1, 9]).sort_descending::<0>();
    /// assert_eq!((values.to_array(), at.to_array()), ([9, 5, 1], [2, 0, 1]));
    /// ```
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
