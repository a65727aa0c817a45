//! Joining tensors. These are methods of a pair or an array, so that a call names the axis and nothing else.

use super::Tensor;
use super::create::or_fail;
use super::view::ensure_fits;
use crate::adjoint::Differentiable;
use crate::device::Element;
use crate::graph::AnyTensor;
use crate::rules;
use crate::shape::{Axis, Concat, ConcatAs, Const, Dim, Insert, Shape, check};
use shapegrad_macros::primitive;

/// A tensor, or a reference to one.
pub trait Part: Differentiable {
    type Shape: Shape;
    type Element: Element;
    fn raw(&self) -> &AnyTensor;
}

impl<S: Shape, E: Element> Part for Tensor<S, E> {
    type Shape = S;
    type Element = E;
    fn raw(&self) -> &AnyTensor {
        &self.raw
    }
}

impl<T: Part> Part for &T {
    type Shape = T::Shape;
    type Element = T::Element;
    fn raw(&self) -> &AnyTensor {
        T::raw(self)
    }
}

/// Hands over the `N` tensors to join, and seals the traits below.
pub trait Parts<const N: usize>: Differentiable {
    fn parts(&self) -> [&AnyTensor; N];
}

impl<L: Part, R: Part> Parts<2> for (L, R) {
    fn parts(&self) -> [&AnyTensor; 2] {
        [self.0.raw(), self.1.raw()]
    }
}

impl<T: Part, const N: usize> Parts<N> for [T; N] {
    fn parts(&self) -> [&AnyTensor; N] {
        self.each_ref().map(T::raw)
    }
}

/// Two tensors, or references to them, with shapes `L` and `R`: `(&a, &b).concat::<1>()`.
pub trait TensorPair<L: Shape, R: Shape, E: Element>: Parts<2> {
    /// Joins the two along axis `A`.
    ///
    /// Shape: along axis 1, `[B, M]` and `[B, N]` give `[B, M + N]`. Fixed sizes add up. A named axis keeps its name,
    /// so a growing cache keeps its type. The other axes must be equal.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (a, b) = (Tensor::new([[1], [2]]), Tensor::new([[3, 4], [5, 6]]));
    /// let y: Tensor<shape![2, 3], i32> = (&a, &b).concat::<1>();
    /// assert_eq!(y.to_array(), [[1, 3, 4], [2, 5, 6]]);
    /// ```
    ///
    /// # Panics
    /// If the run-time sizes of another axis differ.
    #[doc(alias("cat", "concatenate"))]
    #[primitive]
    fn concat<const A: isize>(&self) -> Tensor<<L as Concat<R, A>>::Out, E>
    where
        L: ConcatAs<R, A> + Concat<R, A>,
    {
        rules::concat(&self.parts(), L::INDEX)
    }

    /// [`concat`](Self::concat) with the joined axis named as `D`, such as `axis![P + 1]` for a generic size.
    ///
    /// Shape: axis `A` becomes `D`. The other axes must be equal.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Seq);
    /// let y: Tensor<shape![Seq], i32> = (Tensor::new([1]), Tensor::new([2, 3])).concat_as::<0, Seq>();
    /// assert_eq!(y.to_vec(), [1, 2, 3]);
    /// ```
    ///
    /// # Panics
    /// If the run-time sizes of another axis differ, or the joined size does not fit `D`. `cargo build` checks fixed
    /// sizes.
    #[primitive]
    fn concat_as<const A: isize, D: Dim>(&self) -> Tensor<L::With<D>, E>
    where
        L: ConcatAs<R, A> + Axis<A>,
    {
        const { check::enforce(check::sum(L::AXES, R::AXES, <L as Axis<A>>::INDEX, &D::FORMULA)) };
        let (axis, [left, right]) = (<L as Axis<A>>::INDEX, self.parts());
        let joined = left.dims().with(axis, left.dims()[axis] + right.dims()[axis]);
        or_fail("concat", ensure_fits::<L::With<D>>(&joined));
        rules::concat(&[left, right], axis)
    }
}

impl<L: Part, R: Part<Element = L::Element>> TensorPair<L::Shape, R::Shape, L::Element> for (L, R) {}

/// An array of `N` tensors of shape `S`, or of references to them: `[&a, &b, &c].stack::<0>()`.
pub trait TensorArray<S: Shape, E: Element, const N: usize>: Parts<N> {
    /// Joins them along a new axis of size `N`, which becomes axis `A`.
    ///
    /// Shape: along axis 0, `N` tensors of `[..]` give `[N, ..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![3, 2], i32> = [Tensor::new([1, 2, 3]), Tensor::new([4, 5, 6])].stack::<1>();
    /// assert_eq!(y.to_array(), [[1, 4], [2, 5], [3, 6]]);
    /// ```
    ///
    /// # Panics
    /// If their run-time sizes differ, or the array is empty.
    #[primitive]
    fn stack<const A: isize>(&self) -> Tensor<<S as Insert<A>>::Out<Const<N>>, E>
    where
        S: Insert<A>,
    {
        rules::stack(&self.parts(), S::INDEX)
    }
}

impl<T: Part, const N: usize> TensorArray<T::Shape, T::Element, N> for [T; N] {}
