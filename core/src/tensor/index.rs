//! Reading and writing at indices. An index counts from 0 and is never negative.

use super::Tensor;
use super::arithmetic::Mix;
use super::join::Part;
use crate::device::{Element, Integer, Numeric};
use crate::rules;
use crate::shape::{Aligned, Axis, Const, Dim, IndexList, Insert, Shape};
use shapegrad_macros::primitive;

/// The methods of a `Tensor<S, E>` that take an axis and a second tensor, a `Tensor<I, J>`.
///
/// They are in a trait so that a call names the axis and nothing else: `x.gather::<1>(&indices)`.
pub trait Indexing<S: Shape, E: Element, I: Shape, J: Element>: Part {
    /// One element for each index: along axis 1, `y[i][j] = self[i][indices[i][j]]`.
    ///
    /// Shape: along axis 1, `[B, N]` and indices `[B, K]` give `[B, K]`. Every axis but `A` must be equal.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 1], i32> = Tensor::new([[1, 2, 3], [4, 5, 6]]).gather::<1>(&Tensor::new([[2], [0]]));
    /// assert_eq!(y.to_array(), [[3], [4]]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range, or the run-time sizes of another axis differ.
    #[doc(alias = "take_along_dim")]
    #[primitive]
    fn gather<const A: isize>(&self, indices: &Tensor<I, J>) -> Tensor<I, E>
    where
        S: Aligned<I, A>,
        J: Integer,
    {
        rules::gather(self.raw(), S::INDEX, &indices.raw)
    }

    /// This tensor with each element of `source` added where [`gather`](Self::gather) would read it.
    ///
    /// Along axis 1, `y[i][indices[i][j]] += source[i][j]`. Repeated indices add up, and integers wrap.
    ///
    /// Shape: unchanged. The indices and the source have one shape, which is this tensor's on every axis but `A`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([10, 20, 30]).scatter_add::<0>(&Tensor::new([2, 2]), &Tensor::new([1, 4]));
    /// assert_eq!(y.to_array(), [10, 20, 35]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range, or run-time sizes differ.
    #[primitive]
    fn scatter_add<const A: isize>(&self, indices: &Tensor<I, J>, source: &Tensor<I, E>) -> Tensor<S, E>
    where
        S: Aligned<I, A>,
        E: Numeric,
        J: Integer,
    {
        rules::scatter_add(self.raw(), S::INDEX, &indices.raw, &source.raw)
    }

    /// The entries of axis `A` at a list of indices.
    ///
    /// Shape: along axis 1, `[B, N]` and indices `[K]` give `[B, K]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 2], i32> = Tensor::new([[1, 2, 3], [4, 5, 6]]).index_select::<1>(&Tensor::new([2, 0]));
    /// assert_eq!(y.to_array(), [[3, 1], [6, 4]]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range.
    #[primitive]
    fn index_select<const A: isize>(&self, indices: &Tensor<I, J>) -> Tensor<S::With<I::Len>, E>
    where
        S: Axis<A>,
        I: IndexList,
        J: Integer,
    {
        rules::index_select(self.raw(), S::INDEX, &indices.raw)
    }

    /// A copy of this tensor with `part` written along axis `A` from `start`, as by `y[:, start:start + len] = part`.
    ///
    /// Shape: unchanged. The part has this tensor's shape on every axis but `A`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([1, 2, 3, 4]).slice_scatter::<0>(1, &Tensor::new([8, 9]));
    /// assert_eq!(y.to_array(), [1, 8, 9, 4]);
    /// ```
    ///
    /// # Panics
    /// If the part ends past the axis, or the run-time sizes of another axis differ.
    #[doc(alias = "slice_assign")]
    #[primitive]
    fn slice_scatter<const A: isize>(&self, start: usize, part: &Tensor<I, J>) -> Tensor<S, E>
    where
        S: Aligned<I, A>,
        J: Mix<E>,
    {
        rules::slice_scatter("slice_scatter", self.raw(), S::INDEX, start, &part.raw)
    }
}

impl<S: Shape, E: Element, I: Shape, J: Element> Indexing<S, E, I, J> for Tensor<S, E> {}

impl<S: Shape, E: Element> Tensor<S, E> {
    /// A copy of this tensor with `entry` at one index of axis `A`, as by `y[:, index] = entry`.
    ///
    /// Shape: unchanged. The entry has this tensor's shape without axis `A`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::new([[1, 2], [3, 4]]).select_scatter::<1>(0, &Tensor::new([8, 9]));
    /// assert_eq!(y.to_array(), [[8, 2], [9, 4]]);
    /// ```
    ///
    /// # Panics
    /// If the index is out of range, or run-time sizes differ.
    #[primitive]
    pub fn select_scatter<const A: isize>(&self, index: usize, entry: &Tensor<S::Rest, E>) -> Self
    where
        S: Axis<A>,
    {
        rules::slice_scatter("select_scatter", &self.raw, S::INDEX, index, &entry.raw)
    }
}

impl<Rows: Dim, Width: Dim, E: Element> Tensor<(Rows, Width), E> {
    /// The rows of this table at indices of any shape.
    ///
    /// Shape: `[Rows, Width]` and indices `[..]` give `[.., Width]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let table = Tensor::new([[1.0, 2.0], [3.0, 4.0]]);
    /// let y: Tensor<shape![3, 2]> = table.embedding(&Tensor::new([1, 0, 1]));
    /// assert_eq!(y.to_array(), [[3.0, 4.0], [1.0, 2.0], [3.0, 4.0]]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range.
    #[primitive]
    pub fn embedding<I: Shape + Insert<-1>, J: Integer>(
        &self,
        indices: &Tensor<I, J>,
    ) -> Tensor<<I as Insert<-1>>::Out<Width>, E> {
        rules::embedding(&self.raw, &indices.raw, None)
    }

    /// [`embedding`](Self::embedding) in which the row `padding_index` gets no gradient.
    ///
    /// Shape: `[Rows, Width]` and indices `[..]` give `[.., Width]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let table = Tensor::<shape![2, 2]>::ones().requires_grad();
    /// table.embedding_padded(&Tensor::new([1, 0, 1]), 0).sum().backward();
    /// assert_eq!(table.grad().unwrap().to_array(), [[0.0, 0.0], [2.0, 2.0]]);
    /// ```
    ///
    /// # Panics
    /// If an index, or `padding_index`, is out of range.
    #[doc(alias = "padding_idx")]
    #[primitive]
    pub fn embedding_padded<I: Shape + Insert<-1>, J: Integer>(
        &self,
        indices: &Tensor<I, J>,
        padding_index: usize,
    ) -> Tensor<<I as Insert<-1>>::Out<Width>, E> {
        rules::embedding(&self.raw, &indices.raw, Some(padding_index))
    }
}

impl<S: Shape, E: Integer> Tensor<S, E> {
    /// A mask with a new last axis of `N` classes, set at each element's class.
    ///
    /// Shape: `[..]` gives `[.., N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 3], bool> = Tensor::new([2, 0]).one_hot::<3>();
    /// assert_eq!(y.to_array(), [[false, false, true], [true, false, false]]);
    /// ```
    ///
    /// # Panics
    /// If an element is not one of the classes.
    #[primitive]
    pub fn one_hot<const N: usize>(&self) -> Tensor<<S as Insert<-1>>::Out<Const<N>>, bool>
    where
        S: Insert<-1>,
    {
        rules::one_hot(&self.raw, N)
    }

    /// [`one_hot`](Self::one_hot) with the axis of classes given as a value, such as `Classes(10)`.
    ///
    /// Shape: `[..]` gives `[.., D]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// dims!(Classes);
    /// let y: Tensor<shape![1, Classes], bool> = Tensor::new([2]).one_hot_with(Classes(3));
    /// assert_eq!(y.to_vec(), [false, false, true]);
    /// ```
    ///
    /// # Panics
    /// If an element is not one of the classes.
    #[primitive]
    pub fn one_hot_with<D: Dim>(&self, classes: D) -> Tensor<<S as Insert<-1>>::Out<D>, bool>
    where
        S: Insert<-1>,
    {
        rules::one_hot(&self.raw, classes.size())
    }
}
