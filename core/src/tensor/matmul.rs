//! Matrix products.

use super::Tensor;
use crate::device::Float;
use crate::rules;
use crate::shape::{Dim, Ends, MatMul, Shape, WithLast};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// The matrix product `[.., M, K]` by `[.., K, N]`, which is `[.., M, N]`.
    ///
    /// As in NumPy, leading axes broadcast, and a vector on either side loses its axis.
    #[primitive]
    pub fn matmul<R: Shape>(&self, right: &Tensor<R, E>) -> Tensor<<S as MatMul<R>>::Out, E>
    where
        S: MatMul<R>,
    {
        rules::matmul(&self.raw, &right.raw)
    }

    /// `self @ weight.t() + bias` in one kernel, from `[.., I]` to `[.., O]`.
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
