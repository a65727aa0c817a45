//! Triangles, diagonals and outer products.

use super::Tensor;
use crate::device::{Element, Numeric};
use crate::graph::Call;
use crate::rules;
use crate::shape::{Axis, Diagonal, Dim, Insert, Shape};
use shapegrad_macros::primitive;

impl<S: Shape, E: Element> Tensor<S, E> {
    /// Zeroes what lies above a diagonal of each matrix in the last two axes.
    ///
    /// Diagonal 0 is the main one, 1 the next above it, and -1 the next below.
    ///
    /// Shape: `[.., M, N]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2], [3, 4]]).tril(0).to_array(), [[1, 0], [3, 4]]);
    /// ```
    #[primitive]
    pub fn tril(&self, diagonal: isize) -> Self
    where
        S: Axis<-2>,
    {
        rules::tril(&self.raw, diagonal)
    }

    /// Zeroes what lies below a diagonal, which counts as for [`tril`](Self::tril).
    ///
    /// Shape: `[.., M, N]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[1, 2], [3, 4]]).triu(1).to_array(), [[0, 2], [0, 0]]);
    /// ```
    #[primitive]
    pub fn triu(&self, diagonal: isize) -> Self
    where
        S: Axis<-2>,
    {
        rules::triu(&self.raw, diagonal)
    }

    /// The main diagonal of each square matrix.
    ///
    /// Shape: `[.., N, N]` gives `[.., N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2], i32> = Tensor::new([[1, 2], [3, 4]]).diagonal();
    /// assert_eq!(y.to_array(), [1, 4]);
    /// ```
    ///
    /// # Panics
    /// If the two run-time sizes differ.
    #[doc(alias = "diag")]
    #[primitive]
    pub fn diagonal(&self) -> Tensor<<S as Axis<-1>>::Rest, E>
    where
        S: Diagonal,
    {
        rules::diagonal(&self.raw)
    }

    /// Matrices of zeros with the last axis as their diagonal.
    ///
    /// Shape: `[.., N]` gives `[.., N, N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 2], i32> = Tensor::new([1, 2]).diag_embed();
    /// assert_eq!(y.to_array(), [[1, 0], [0, 2]]);
    /// ```
    #[doc(alias = "diag")]
    #[primitive]
    pub fn diag_embed(&self) -> Tensor<<S as Insert<-1>>::Out<<S as Axis<-1>>::Size>, E>
    where
        S: Axis<-1> + Insert<-1>,
    {
        rules::diag_embed(&self.raw)
    }
}

impl<M: Dim, E: Numeric> Tensor<(M,), E> {
    /// The product of each element with each of another vector's.
    ///
    /// Shape: `[M]` and `[N]` give `[M, N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Tensor<shape![2, 3], i32> = Tensor::new([1, 2]).outer(&Tensor::new([3, 4, 5]));
    /// assert_eq!(y.to_array(), [[3, 4, 5], [6, 8, 10]]);
    /// ```
    #[primitive]
    pub fn outer<N: Dim>(&self, other: &Tensor<(N,), E>) -> Tensor<(M, N), E> {
        Call::composed("outer", [&self.raw, &other.raw], |x| x[0].reshape([x[0].dims().count(), 1]) * &x[1])
    }
}
