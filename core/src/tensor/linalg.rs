//! Linear algebra on the square matrices in the last two axes.

use super::Tensor;
use super::create::or_fail;
use crate::Result;
use crate::device::Float;
use crate::device::cpu::linalg::Triangle;
use crate::rules::linalg;
use crate::shape::{Shape, Solve, Square};
use shapegrad_macros::primitive;

/// Linear algebra on each matrix of `[.., N, N]`, with the cargo feature `linalg`. Factorisations run in `f64`.
///
/// A matrix is singular when a pivot is exactly 0. One that is nearly so gives large values, as in PyTorch. Every
/// method without `try_` panics if run-time sizes do not fit.
impl<S: Shape, E: Float> Tensor<S, E> {
    /// The lower triangular `L` for which `L @ L.t()` is the matrix's symmetric part. The shape stays.
    ///
    /// # Panics
    /// If that is not positive definite.
    #[primitive]
    pub fn cholesky(&self) -> Self
    where
        S: Square,
    {
        or_fail("cholesky", linalg::cholesky(&self.raw))
    }

    /// [`cholesky`](Self::cholesky), with an error in place of its panic.
    #[primitive]
    pub fn try_cholesky(&self) -> Result<Self>
    where
        S: Square,
    {
        linalg::cholesky(&self.raw)
    }

    /// The `x` for which `self @ x` is `right`, which is `[.., N]` or `[.., N, K]`. It has that shape too.
    ///
    /// # Panics
    /// If a matrix is singular.
    #[primitive]
    pub fn solve<R: Shape>(&self, right: &Tensor<R, E>) -> Tensor<R, E>
    where
        S: Solve<R>,
    {
        or_fail("solve", linalg::solve(&self.raw, &right.raw, None))
    }

    /// [`solve`](Self::solve), with an error in place of its panic.
    #[primitive]
    pub fn try_solve<R: Shape>(&self, right: &Tensor<R, E>) -> Result<Tensor<R, E>>
    where
        S: Solve<R>,
    {
        linalg::solve(&self.raw, &right.raw, None)
    }

    /// [`solve`](Self::solve) for a triangular matrix. The other triangle is not read.
    ///
    /// # Panics
    /// If the diagonal holds a 0.
    #[primitive]
    pub fn solve_triangular<R: Shape>(&self, right: &Tensor<R, E>, #[constant] triangle: Triangle) -> Tensor<R, E>
    where
        S: Solve<R>,
    {
        or_fail("solve_triangular", linalg::solve(&self.raw, &right.raw, Some(triangle)))
    }

    /// The `x` for which `factor @ factor.t() @ x` is `self`, given a [`cholesky`](Self::cholesky) factor. The shape
    /// stays. As in PyTorch, this is a method of the right side.
    ///
    /// # Panics
    /// If the factor's diagonal holds a 0.
    #[primitive]
    pub fn cholesky_solve<F: Shape + Solve<S>>(&self, factor: &Tensor<F, E>) -> Self {
        or_fail("cholesky_solve", linalg::cholesky_solve(&self.raw, &factor.raw))
    }

    /// The inverse of each matrix. The shape stays.
    ///
    /// # Panics
    /// If a matrix is singular.
    #[doc(alias = "inv")]
    #[primitive]
    pub fn inverse(&self) -> Self
    where
        S: Square,
    {
        or_fail("inverse", linalg::inverse(&self.raw))
    }

    /// [`inverse`](Self::inverse), with an error in place of its panic.
    #[primitive]
    pub fn try_inverse(&self) -> Result<Self>
    where
        S: Square,
    {
        linalg::inverse(&self.raw)
    }

    /// The determinants, `[..]`. The gradient is exact at a singular matrix too, but takes `N⁴` memory there.
    // Naming the result's shape keeps a mistake from being reported as a missing method.
    #[primitive]
    pub fn det<Batch: Shape>(&self) -> Tensor<Batch, E>
    where
        S: Square<Batch = Batch>,
    {
        or_fail("det", linalg::det(&self.raw))
    }

    /// The logarithms of the determinants, `[..]`, without their overflow. A negative determinant gives NaN.
    #[primitive]
    pub fn logdet<Batch: Shape>(&self) -> Tensor<Batch, E>
    where
        S: Square<Batch = Batch>,
    {
        or_fail("logdet", linalg::logdet(&self.raw))
    }

    /// The signs of the determinants and the logarithms of their absolute values, each `[..]`. A singular matrix
    /// gives 0 and minus infinity.
    #[primitive]
    pub fn slogdet<Batch: Shape>(&self) -> (Tensor<Batch, E>, Tensor<Batch, E>)
    where
        S: Square<Batch = Batch>,
    {
        or_fail("slogdet", linalg::slogdet(&self.raw))
    }
}
