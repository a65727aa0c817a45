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
    /// Puts a constant before and after the entries of axis `A`: `pad::<1, 1, 2>(0.0)` takes `[B, 5]` to `[B, 8]`.
    ///
    /// A named axis keeps its name.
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

    /// [`pad`](Self::pad) with run-time margins. The axis becomes [`Dyn`], which `fit` can rename.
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
        /// [`pad`](Self::pad) with a mirror image that leaves out the edge: `abc` by 2 and 1 gives `cbabcb`.
        ///
        /// # Panics
        /// If a margin is as long as the axis.
        pad_reflect Reflect;
        /// [`pad`](Self::pad) with copies of the edge: `abc` by 2 and 1 gives `aaabcc`.
        ///
        /// # Panics
        /// If the axis is empty.
        pad_replicate Replicate;
        /// [`pad`](Self::pad) with the other end of the axis: `abc` by 2 and 1 gives `bcabca`.
        ///
        /// # Panics
        /// If a margin is longer than the axis.
        pad_circular Circular;
    }

    /// Reverses axis `A`. The shape stays.
    #[primitive]
    pub fn flip<const A: isize>(&self) -> Self
    where
        S: Axis<A>,
    {
        rules::flip(&self.raw, S::INDEX)
    }

    /// Moves the entries of axis `A` on by `shift`, around the end: `abc` by 1 gives `cab`. The shape stays.
    #[primitive]
    pub fn roll<const A: isize>(&self, shift: isize) -> Self
    where
        S: Axis<A>,
    {
        rules::roll(&self.raw, S::INDEX, shift)
    }

    /// Axis `A` as a whole, `N` times over, so that it is `N` times as long: `abc` twice gives `abcabc`.
    #[primitive]
    pub fn repeat<const A: isize, const N: usize>(&self) -> Tensor<<S as Repeat<A, N>>::Out, E>
    where
        S: Repeat<A, N>,
    {
        rules::repeat(&self.raw, S::INDEX, N)
    }

    /// Each entry of axis `A`, `N` times in a row, so that it is `N` times as long: `abc` twice gives `aabbcc`.
    #[primitive]
    pub fn repeat_interleave<const A: isize, const N: usize>(&self) -> Tensor<<S as Repeat<A, N>>::Out, E>
    where
        S: Repeat<A, N>,
    {
        rules::repeat_interleave(&self.raw, S::INDEX, N)
    }
}
