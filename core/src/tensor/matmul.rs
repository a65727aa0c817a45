//! Matrix products.

use super::Tensor;
use crate::device::Float;
use crate::rules;
use crate::shape::{Dim, Ends, MatMul, Shape, WithLast};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The matrix product.
    ///
    /// Shape: `[.., M, K]` and `[.., K, N]` give `[.., M, N]`. As in NumPy, leading axes broadcast, and a vector on
    /// either side loses its axis.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let a = Tensor::new([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    /// let y: Tensor<shape![2, 1]> = a.matmul(&Tensor::new([[1.0], [0.0], [2.0]]));
    /// assert_eq!(y.to_array(), [[7.0], [16.0]]);
    /// ```
    ///
    /// # Panics
    /// If the run-time sizes of `K` differ, or those of the leading axes do not broadcast.
    #[doc(alias("mm", "bmm", "mv", "dot"))]
    #[primitive]
    pub fn matmul<R: Shape>(&self, right: &Tensor<R, E>) -> Tensor<<S as MatMul<R>>::Out, E>
    where
        S: MatMul<R>,
    {
        rules::matmul(&self.raw, &right.raw)
    }

    /// `self @ weight.t() + bias` in one kernel.
    ///
    /// Shape: `[.., I]`, a weight `[O, I]` and a bias `[O]` give `[.., O]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (weight, bias) = (Tensor::new([[1.0, 0.0, 2.0], [0.0, 1.0, 0.0]]), Tensor::new([0.5, 0.0]));
    /// let y: Tensor<shape![1, 2]> = Tensor::new([[1.0, 2.0, 3.0]]).linear(&weight, Some(&bias));
    /// assert_eq!(y.to_array(), [[7.5, 2.0]]);
    /// ```
    ///
    /// # Panics
    /// If run-time sizes differ.
    #[doc(alias = "addmm")]
    #[primitive]
    pub fn linear<I: Dim, O: Dim>(
        &self,
        weight: &Tensor<(O, I), E>,
        bias: Option<&Tensor<(O,), E>>,
    ) -> Tensor<WithLast<S, O>, E>
    where
        S: Ends<I>,
    {
        rules::affine(&self.raw, &weight.raw, bias.map(|bias| &bias.raw))
    }
}
