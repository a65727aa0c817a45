//! Parts of a tensor along one axis. Each shares its input's memory.

use super::Tensor;
use crate::device::Element;
use crate::graph::{Call, Origin};
use crate::rules::{self, Span};
use crate::shape::{Axis, Chunk, Const, Dim, Shape, Slice, check};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// `LEN` entries of axis `A`, from `START`.
    ///
    /// Shape: axis `A` becomes `LEN`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![3], i32> = Tensor::new([1, 2, 3, 4, 5]).narrow::<0, 1, 3>();
    /// assert_eq!(y.to_array(), [2, 3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the range ends past a run-time axis. `cargo build` checks a fixed one.
    #[primitive]
    pub fn narrow<const A: isize, const START: usize, const LEN: usize>(&self) -> Tensor<S::With<Const<LEN>>, E>
    where
        S: Axis<A>,
    {
        const { check::enforce(check::range(S::AXES, S::INDEX, START, LEN)) };
        rules::slice(&self.raw, Span::new(S::INDEX, START, LEN)).named("narrow")
    }

    /// [`narrow`](Self::narrow) from a run-time start, to an axis given as a value.
    ///
    /// Shape: axis `A` becomes `D`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Seq);
    /// let y: Tensor<shape![Seq], i32> = Tensor::new([1, 2, 3, 4, 5]).narrow_with::<0, _>(1, Seq(3));
    /// assert_eq!(y.to_vec(), [2, 3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the range ends past the axis.
    #[primitive]
    pub fn narrow_with<const A: isize, D: Dim>(&self, start: usize, len: D) -> Tensor<S::With<D>, E>
    where
        S: Axis<A>,
    {
        rules::slice(&self.raw, Span::new(S::INDEX, start, len.size())).named("narrow")
    }

    /// Every `STEP`th entry of `START..END` on axis `A`.
    ///
    /// Shape: axis `A` becomes `(END - START) / STEP`, rounded up.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![3], i32> = Tensor::new([1, 2, 3, 4, 5]).slice::<0, 0, 5, 2>();
    /// assert_eq!(y.to_array(), [1, 3, 5]);
    /// ```
    ///
    /// # Panics
    /// If the range ends past a run-time axis. `cargo build` checks a fixed one.
    #[primitive]
    pub fn slice<const A: isize, const START: usize, const END: usize, const STEP: usize>(
        &self,
    ) -> Tensor<<S as Slice<A, START, END, STEP>>::Out, E>
    where
        S: Slice<A, START, END, STEP>,
    {
        const { check::enforce(check::range(S::AXES, S::INDEX, START, END - START)) };
        let (axis, dims) = (S::INDEX, self.raw.dims());
        assert!(END <= dims[axis], "slice: the range {START}..{END} ends past axis {axis} of shape {dims:?}");
        rules::slice(&self.raw, Span { axis, start: START, len: (END - START).div_ceil(STEP), step: STEP })
    }

    /// One entry of axis `A`.
    ///
    /// Shape: axis `A` is removed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2], i32> = Tensor::new([[1, 2, 3], [4, 5, 6]]).select::<1>(2);
    /// assert_eq!(y.to_array(), [3, 6]);
    /// ```
    ///
    /// # Panics
    /// If the index is out of range.
    #[primitive]
    pub fn select<const A: isize>(&self, index: usize) -> Tensor<S::Rest, E>
    where
        S: Axis<A>,
    {
        let (axis, dims) = (S::INDEX, *self.raw.dims());
        assert!(index < dims[axis], "select: index {index} is out of range for axis {axis} of shape {dims:?}");
        Call::composed("select", [&self.raw], move |x| x[0].narrow(axis, index, 1).reshape(dims.removed(axis)))
    }

    /// Splits axis `A` into `N` equal parts.
    ///
    /// Shape: axis `A` is divided by `N`. An axis of 12 gives three of 4, and one of `3 * D` gives three of `D`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let [a, b]: [Tensor<shape![2], i32>; 2] = Tensor::new([1, 2, 3, 4]).chunk::<0, 2>();
    /// assert_eq!((a.to_array(), b.to_array()), ([1, 2], [3, 4]));
    /// ```
    ///
    /// # Panics
    /// If `N` does not divide a run-time axis.
    #[primitive]
    pub fn chunk<const A: isize, const N: usize>(&self) -> [Tensor<<S as Chunk<A, N>>::Out, E>; N]
    where
        S: Chunk<A, N>,
    {
        let (axis, dims) = (S::INDEX, self.raw.dims());
        let Some(len) = dims[axis].checked_div(N).filter(|len| len * N == dims[axis]) else {
            panic!("chunk: axis {axis} of shape {dims:?} does not split into {N} equal parts")
        };
        let part = |index| rules::slice(&self.raw, Span::new(axis, index * len, len));
        Origin::here("chunk").enclose(|| std::array::from_fn::<_, N, _>(part))
    }
}
