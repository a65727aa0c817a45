//! Padding, reversing and repeating one axis. For several axes, chain the calls.

use super::Tensor;
use super::arithmetic::Suits;
use crate::device::Element;
use crate::rules::{self, Border, Margins};
use crate::shape::{Axis, Dyn, Pad, Repeat, Shape};
use shapegrad_macros::primitive;

macro_rules! borders {
    ($($(#[$doc:meta])* $name:ident $border:ident;)*) => {$(
        $(#[$doc])*
        #[primitive]
        pub fn $name<const A: isize, const BEFORE: usize, const AFTER: usize>(
            &self,
        ) -> Tensor<<S as Pad<A, BEFORE, AFTER>>::Out, E>
        where
            S: Pad<A, BEFORE, AFTER>,
        {
            rules::pad_from(&self.raw, Margins { axis: S::INDEX, before: BEFORE, after: AFTER }, Border::$border)
        }
    )*};
}

impl<S: Shape, E: Element> Tensor<S, E> {
    /// Puts a constant before and after the entries of axis `A`.
    ///
    /// Shape: axis `A` grows by `BEFORE + AFTER`. A named axis keeps its name.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![5], i32> = Tensor::new([1, 2]).pad::<0, 1, 2>(0);
    /// assert_eq!(y.to_array(), [0, 1, 2, 0, 0]);
    /// ```
    ///
    /// # Panics
    /// If the element type is an integer that cannot hold `value`.
    #[primitive]
    pub fn pad<const A: isize, const BEFORE: usize, const AFTER: usize>(
        &self,
        #[constant] value: impl Suits<E>,
    ) -> Tensor<<S as Pad<A, BEFORE, AFTER>>::Out, E>
    where
        S: Pad<A, BEFORE, AFTER>,
    {
        rules::pad(
            &self.raw,
            Margins { axis: S::INDEX, before: BEFORE, after: AFTER },
            value.scalar(E::DTYPE, self.raw.device()),
        )
    }

    /// [`pad`](Self::pad) with run-time margins.
    ///
    /// Shape: axis `A` becomes [`Dyn`], which [`fit`](Self::fit) can rename.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![Dyn], i32> = Tensor::new([1, 2]).pad_with::<0>(1, 2, 0);
    /// assert_eq!(y.to_vec(), [0, 1, 2, 0, 0]);
    /// ```
    ///
    /// # Panics
    /// If the element type is an integer that cannot hold `value`, or the result is too large to allocate.
    #[primitive]
    pub fn pad_with<const A: isize>(
        &self,
        before: usize,
        after: usize,
        #[constant] value: impl Suits<E>,
    ) -> Tensor<S::With<Dyn>, E>
    where
        S: Axis<A>,
    {
        rules::pad(&self.raw, Margins { axis: S::INDEX, before, after }, value.scalar(E::DTYPE, self.raw.device()))
    }

    borders! {
        /// [`pad`](Self::pad) with a mirror image that leaves out the edge.
        ///
        /// Shape: axis `A` grows by `BEFORE + AFTER`. A named axis keeps its name.
        ///
        /// ```
        /// # use shapegrad::prelude::*;
        /// let y: Tensor<shape![6], i32> = Tensor::new([1, 2, 3]).pad_reflect::<0, 2, 1>();
        /// assert_eq!(y.to_array(), [3, 2, 1, 2, 3, 2]);
        /// ```
        ///
        /// # Panics
        /// If a margin is as long as the axis.
        pad_reflect Reflect;
        /// [`pad`](Self::pad) with copies of the edge.
        ///
        /// Shape: axis `A` grows by `BEFORE + AFTER`. A named axis keeps its name.
        ///
        /// ```
        /// # use shapegrad::prelude::*;
        /// let y: Tensor<shape![6], i32> = Tensor::new([1, 2, 3]).pad_replicate::<0, 2, 1>();
        /// assert_eq!(y.to_array(), [1, 1, 1, 2, 3, 3]);
        /// ```
        ///
        /// # Panics
        /// If the axis is empty.
        pad_replicate Replicate;
        /// [`pad`](Self::pad) with the other end of the axis.
        ///
        /// Shape: axis `A` grows by `BEFORE + AFTER`. A named axis keeps its name.
        ///
        /// ```
        /// # use shapegrad::prelude::*;
        /// let y: Tensor<shape![6], i32> = Tensor::new([1, 2, 3]).pad_circular::<0, 2, 1>();
        /// assert_eq!(y.to_array(), [2, 3, 1, 2, 3, 1]);
        /// ```
        ///
        /// # Panics
        /// If a margin is longer than the axis.
        pad_circular Circular;
    }

    /// Reverses axis `A`.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2], [3, 4]]).flip::<1>().to_array(), [[2, 1], [4, 3]]);
    /// ```
    #[doc(alias = "reverse")]
    #[primitive]
    pub fn flip<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::flip(&self.raw, S::INDEX)
    }

    /// Moves the entries of axis `A` on by `shift`, around the end.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([1, 2, 3]).roll::<0>(1).to_array(), [3, 1, 2]);
    /// ```
    #[primitive]
    pub fn roll<const A: isize>(&self, shift: isize) -> Self
    where
        S: Axis<A>,
    {
        rules::roll(&self.raw, S::INDEX, shift)
    }

    /// Axis `A` as a whole, `N` times over.
    ///
    /// Shape: axis `A` becomes `N` times as long.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![6], i32> = Tensor::new([1, 2, 3]).repeat::<0, 2>();
    /// assert_eq!(y.to_array(), [1, 2, 3, 1, 2, 3]);
    /// ```
    #[doc(alias = "tile")]
    #[primitive]
    pub fn repeat<const A: isize, const N: usize>(&self) -> Tensor<<S as Repeat<A, N>>::Out, E>
    where
        S: Repeat<A, N>,
    {
        rules::repeat(&self.raw, S::INDEX, N)
    }

    /// Each entry of axis `A`, `N` times in a row.
    ///
    /// Shape: axis `A` becomes `N` times as long.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![6], i32> = Tensor::new([1, 2, 3]).repeat_interleave::<0, 2>();
    /// assert_eq!(y.to_array(), [1, 1, 2, 2, 3, 3]);
    /// ```
    #[primitive]
    pub fn repeat_interleave<const A: isize, const N: usize>(&self) -> Tensor<<S as Repeat<A, N>>::Out, E>
    where
        S: Repeat<A, N>,
    {
        rules::repeat_interleave(&self.raw, S::INDEX, N)
    }
}
