//! Linear algebra on the square matrices in the last two axes.

use super::Tensor;
use super::create::or_fail;
use crate::Result;
use crate::adjoint::{Differentiable, Inert, Rebuild, Rebuilder, TensorsOnly, inert};
use crate::device::Float;
use crate::device::cpu::linalg::Triangle;
use crate::rules::linalg;
use crate::shape::{Shape, Solve, Square};
use shapegrad_macros::primitive;

inert!(Triangle);

/// Linear algebra on each matrix of `[.., N, N]`, with the cargo feature `linalg`. Factorisations run in `f64`.
///
/// A matrix is singular when a pivot is exactly 0. One that is nearly so gives large values, as in PyTorch. Every
/// method without `try_` panics if run-time sizes do not fit.
impl<S: Shape, E: Float> Tensor<S, E> {
    /// The lower triangular `L` for which `L @ L.t()` is the matrix's symmetric part.
    ///
    /// Shape: `[.., N, N]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let factor = Tensor::new([[4.0, 2.0], [2.0, 10.0]]).cholesky();
    /// assert_eq!(factor.to_array(), [[2.0, 0.0], [1.0, 3.0]]);
    /// ```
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
    ///
    /// Shape: `[.., N, N]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[9.0]]).try_cholesky()?.to_array(), [[3.0]]);
    /// assert!(Tensor::new([[-1.0]]).try_cholesky().is_err());
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a matrix is not positive definite, or run-time sizes do not fit.
    #[doc(alias = "cholesky_ex")]
    #[primitive]
    pub fn try_cholesky(&self) -> Result<Self>
    where
        S: Square,
    {
        linalg::cholesky(&self.raw)
    }

    /// The `x` for which `self @ x` is `right`.
    ///
    /// Shape: `[.., N, N]` and a right side of `[.., N]` or `[.., N, K]` give the shape of the right side.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x: Tensor<shape![2]> = Tensor::new([[2.0, 1.0], [1.0, 1.0]]).solve(&Tensor::new([4.0, 3.0]));
    /// assert_eq!(x.to_array(), [1.0, 2.0]);
    /// ```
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
    ///
    /// Shape: `[.., N, N]` and a right side of `[.., N]` or `[.., N, K]` give the shape of the right side.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[2.0]]).try_solve(&Tensor::new([6.0]))?.to_array(), [3.0]);
    /// assert!(Tensor::new([[0.0]]).try_solve(&Tensor::new([6.0])).is_err());
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a matrix is singular, or run-time sizes do not fit.
    #[doc(alias = "solve_ex")]
    #[primitive]
    pub fn try_solve<R: Shape>(&self, right: &Tensor<R, E>) -> Result<Tensor<R, E>>
    where
        S: Solve<R>,
    {
        linalg::solve(&self.raw, &right.raw, None)
    }

    /// [`solve`](Self::solve) for a triangular matrix.
    ///
    /// The other triangle is not read.
    ///
    /// Shape: `[.., N, N]` and a right side of `[.., N]` or `[.., N, K]` give the shape of the right side.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// use shapegrad::Triangle;
    /// let matrix = Tensor::new([[2.0, 9.0], [1.0, 1.0]]);
    /// let x: Tensor<shape![2]> = matrix.solve_triangular(&Tensor::new([2.0, 3.0]), Triangle::Lower);
    /// assert_eq!(x.to_array(), [1.0, 2.0]);
    /// ```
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

    /// The `x` for which `factor @ factor.t() @ x` is `self`, given a [`cholesky`](Self::cholesky) factor.
    ///
    /// As in PyTorch, this is a method of the right side.
    ///
    /// Shape: `[.., N]` or `[.., N, K]`, unchanged. The factor is `[.., N, N]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let factor = Tensor::new([[2.0, 0.0], [1.0, 2.0]]);
    /// assert_eq!(Tensor::new([8.0, 12.0]).cholesky_solve(&factor).to_array(), [1.0, 2.0]);
    /// ```
    ///
    /// # Panics
    /// If the factor's diagonal holds a 0.
    #[primitive]
    pub fn cholesky_solve<F: Shape + Solve<S>>(&self, factor: &Tensor<F, E>) -> Self {
        or_fail("cholesky_solve", linalg::cholesky_solve(&self.raw, &factor.raw))
    }

    /// The inverse of each matrix.
    ///
    /// Shape: `[.., N, N]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[2.0, 1.0], [1.0, 1.0]]).inverse().to_array(), [[1.0, -1.0], [-1.0, 2.0]]);
    /// ```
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
    ///
    /// Shape: `[.., N, N]`, unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// assert_eq!(Tensor::new([[4.0]]).try_inverse()?.to_array(), [[0.25]]);
    /// assert!(Tensor::new([[1.0, 2.0], [2.0, 4.0]]).try_inverse().is_err());
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a matrix is singular, or run-time sizes do not fit.
    #[doc(alias = "inv_ex")]
    #[primitive]
    pub fn try_inverse(&self) -> Result<Self>
    where
        S: Square,
    {
        linalg::inverse(&self.raw)
    }

    /// The determinant of each matrix.
    ///
    /// The gradient is exact at a singular matrix too, but takes `N⁴` memory there.
    ///
    /// Shape: `[.., N, N]` gives `[..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Scalar = Tensor::new([[4.0, 1.0], [2.0, 3.0]]).det();
    /// assert_eq!(format!("{y:.4}"), "10.0000");
    /// ```
    ///
    /// # Panics
    /// If the two run-time sizes differ.
    // Naming the result's shape keeps a mistake from being reported as a missing method.
    #[primitive]
    pub fn det<Batch: Shape>(&self) -> Tensor<Batch, E>
    where
        S: Square<Batch = Batch>,
    {
        or_fail("det", linalg::det(&self.raw))
    }

    /// The logarithm of each determinant, without its overflow.
    ///
    /// A negative determinant gives NaN.
    ///
    /// Shape: `[.., N, N]` gives `[..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y: Scalar = Tensor::new([[4.0, 1.0], [2.0, 3.0]]).logdet();
    /// assert_eq!(format!("{y:.4}"), "2.3026");
    /// ```
    ///
    /// # Panics
    /// If the two run-time sizes differ.
    #[primitive]
    pub fn logdet<Batch: Shape>(&self) -> Tensor<Batch, E>
    where
        S: Square<Batch = Batch>,
    {
        or_fail("logdet", linalg::logdet(&self.raw))
    }

    /// The sign of each determinant, and the logarithm of its absolute value.
    ///
    /// A singular matrix gives 0 and minus infinity.
    ///
    /// Shape: `[.., N, N]` gives two of `[..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let (sign, log): (Scalar, Scalar) = Tensor::new([[0.0, 1.0], [1.0, 0.0]]).slogdet();
    /// assert_eq!((sign.item(), log.item()), (-1.0, 0.0));
    /// ```
    ///
    /// # Panics
    /// If the two run-time sizes differ.
    #[primitive]
    pub fn slogdet<Batch: Shape>(&self) -> (Tensor<Batch, E>, Tensor<Batch, E>)
    where
        S: Square<Batch = Batch>,
    {
        or_fail("slogdet", linalg::slogdet(&self.raw))
    }
}
