//! Linear systems and determinants. A matrix is factored once, and every derivative reuses the factors.
//!
//! The factors are always on the CPU: a GPU's operands go there, and the results come back.

use super::composed;
use crate::Result;
use crate::device::cpu::linalg::{self, Factors, Triangle};
use crate::device::{Array, Device, Dims};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Form, Op, Origin, Parts, Saved, Wanted};
use std::sync::Arc;

/// The leading axes and the size of a stack of square matrices.
fn square(dims: &Dims) -> Result<(Dims, usize)> {
    let (batch, &[rows, columns]) = dims.split_last_chunk().expect("a matrix has two axes");
    ensure!(rows == columns, "the last two axes of shape {dims:?} differ");
    Ok((batch.into(), rows))
}

fn factored(matrix: &AnyTensor, triangle: Option<Triangle>) -> Result<Arc<Factors>> {
    square(matrix.dims())?;
    Ok(Arc::new(Factors::new(&matrix.array().on(Device::CPU)?, triangle)?))
}

/// For a step of a derivative, which has no way to return an error.
#[track_caller]
fn or_fail<T>(name: &'static str, result: Result<T>) -> T {
    result.unwrap_or_else(|error| Origin::here(name).fail(error))
}

/// Solves for its second input. The factors are those of its first.
#[derive(Clone)]
struct Solve {
    factors: Arc<Factors>,
    transposed: bool,
}

impl Solve {
    /// Checks that the system has one solution.
    fn new(matrix: &AnyTensor, right: &Dims, triangle: Option<Triangle>) -> Result<Solve> {
        let dims = matrix.dims();
        let fits = right.starts_with(&dims[..dims.len() - 1]);
        ensure!(fits, "a right side of shape {right:?} does not fit a matrix of shape {dims:?}");
        let factors = factored(matrix, triangle)?;
        factors.ensure_regular()?;
        Ok(Solve { factors, transposed: false })
    }

    fn flipped(&self) -> Solve {
        Solve { factors: self.factors.clone(), transposed: !self.transposed }
    }

    #[track_caller]
    fn of(&self, matrix: &AnyTensor, right: &AnyTensor) -> AnyTensor {
        Call::new("solve", self.clone(), [matrix, right]).run()
    }

    fn of_identity(&self, matrix: &AnyTensor) -> AnyTensor {
        let size = matrix.dims()[matrix.rank() - 1];
        self.of(matrix, &identity(size, matrix).expand(*matrix.dims()))
    }
}

fn identity(size: usize, like: &AnyTensor) -> AnyTensor {
    like.constant_like([size, size].into(), 1.0).tril(0).t().tril(0)
}

/// The sizes of a right side as matrices: a vector is one column.
fn as_columns(right: &Dims, matrix: &Dims) -> Dims {
    if right.len() < matrix.len() { right.inserted(right.len(), 1) } else { *right }
}

impl Op for Solve {
    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let right = inputs[1].on(Device::CPU)?.into_reshaped(as_columns(inputs[1].dims(), inputs[0].dims()))?;
        self.factors.solve(&right, self.transposed)?.into_reshaped(*inputs[1].dims())?.on(inputs[1].device())
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let matrix = saved.input(0);
        let of_right = self.flipped().of(matrix, &cotangent);
        wanted.each(2, |input| {
            if input == 1 {
                return of_right.clone();
            }
            let columns = as_columns(of_right.dims(), matrix.dims());
            let product = -of_right.reshape(columns).matmul(&saved.output().reshape(columns).t());
            let whole = if self.transposed { product.t() } else { product };
            match self.factors.triangle {
                None => whole,
                Some(Triangle::Lower) => whole.tril(0),
                Some(Triangle::Upper) => whole.t().tril(0).t(),
            }
        })
    }
}

#[track_caller]
pub(crate) fn solve(matrix: &AnyTensor, right: &AnyTensor, triangle: Option<Triangle>) -> Result<Call> {
    let name = if triangle.is_some() { "solve_triangular" } else { "solve" };
    Ok(Call::new(name, Solve::new(matrix, right.dims(), triangle)?, [matrix, right]))
}

#[track_caller]
pub(crate) fn inverse(matrix: &AnyTensor) -> Result<Call> {
    let solve = Solve::new(matrix, matrix.dims(), None)?;
    Ok(composed("inverse", [matrix], move |inputs| solve.of_identity(&inputs[0])))
}

#[track_caller]
pub(crate) fn cholesky_solve(right: &AnyTensor, factor: &AnyTensor) -> Result<Call> {
    let solve = Solve::new(factor, right.dims(), Some(Triangle::Lower))?;
    Ok(composed("cholesky_solve", [right, factor], move |inputs| {
        solve.flipped().of(&inputs[1], &solve.of(&inputs[1], &inputs[0]))
    }))
}

/// The factor of the matrix's symmetric part, whose true gradient is the symmetric one that PyTorch gives.
#[track_caller]
pub(crate) fn cholesky(matrix: &AnyTensor) -> Result<Call> {
    struct Cholesky(Array);
    impl Op for Cholesky {
        fn run(&self, _: &[&Array]) -> Result<Array> {
            Ok(self.0.clone())
        }
        fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
            let factor = saved.output();
            let solve =
                Solve { factors: or_fail("cholesky", factored(factor, Some(Triangle::Lower))), transposed: true };
            let product = factor.t().matmul(&cotangent);
            let symmetric = (product.tril(0) + product.tril(-1).t()) * 0.5;
            wanted.each(1, |_| solve.of(factor, &solve.of(factor, &symmetric).t()))
        }
    }
    square(matrix.dims())?;
    let half = matrix.detach().cast(matrix.dtype().computed_as()) * 0.5;
    let factor = linalg::cholesky(&(&half + half.t()).array().on(Device::CPU)?)?;
    Ok(Call::new("cholesky", Cholesky(factor.on(matrix.device())?), [matrix]))
}

/// What is asked of a determinant.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Value,
    Logarithm,
    LogOfSize,
}

struct Determinant(Arc<Factors>, Part);

fn sign(pivots: &[f64], swaps: f64) -> f64 {
    pivots.iter().fold(swaps, |sign, &pivot| if pivot == 0.0 { 0.0 } else { sign * pivot.signum() })
}

fn log_of_size(pivots: &[f64], _: f64) -> f64 {
    pivots.iter().fold(0.0, |sum, pivot| sum + pivot.abs().ln())
}

impl Op for Determinant {
    fn form(&self) -> Form {
        if self.1 == Part::Value { Form::Determinant } else { Form::Opaque }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        self.0
            .summarize(
                inputs[0].dtype(),
                match self.1 {
                    Part::Value => |pivots, swaps| swaps * pivots.iter().product::<f64>(),
                    Part::Logarithm => |pivots, swaps| sign(pivots, swaps).ln() + log_of_size(pivots, swaps),
                    Part::LogOfSize => log_of_size,
                },
            )?
            .on(inputs[0].device())
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let (matrix, rank) = (saved.input(0), cotangent.rank());
        let per_matrix = |x: &AnyTensor| x.reshape(x.dims().inserted(rank, 1).inserted(rank, 1));
        let inverse = || Solve { factors: self.0.clone(), transposed: true }.of_identity(matrix);
        wanted.each(1, |_| match self.1 {
            Part::Value if self.0.ensure_regular().is_err() => cofactors(matrix) * per_matrix(&cotangent),
            Part::Value => inverse() * per_matrix(saved.output()) * per_matrix(&cotangent),
            _ => inverse() * per_matrix(&cotangent),
        })
    }
}

/// The gradient of the determinant where there is no inverse. Entry `(i, j)` is the determinant of the matrix with
/// row `i` replaced by unit vector `j`.
fn cofactors(matrix: &AnyTensor) -> AnyTensor {
    let (batch, size) = or_fail("det", square(matrix.dims()));
    let units = identity(size, matrix);
    let is_replaced = units.reshape([size, 1, size, 1]);
    let kept = matrix.reshape([batch.count(), 1, 1, size, size]) * (1.0 - &is_replaced);
    or_fail("det", det(&(kept + is_replaced * units.reshape([size, 1, size])))).run().reshape(*matrix.dims())
}

#[track_caller]
pub(crate) fn det(matrix: &AnyTensor) -> Result<Call> {
    Ok(Call::new("det", Determinant(factored(matrix, None)?, Part::Value), [matrix]))
}

#[track_caller]
pub(crate) fn logdet(matrix: &AnyTensor) -> Result<Call> {
    Ok(Call::new("logdet", Determinant(factored(matrix, None)?, Part::Logarithm), [matrix]))
}

#[track_caller]
pub(crate) fn slogdet(matrix: &AnyTensor) -> Result<(Call, Call)> {
    let factors = factored(matrix, None)?;
    let signs = AnyTensor::from(factors.summarize(matrix.dtype(), sign)?.on(matrix.device())?);
    Ok((
        Call::composed("slogdet", [matrix], |_| signs).described(|| Form::Opaque),
        Call::new("slogdet", Determinant(factors, Part::LogOfSize), [matrix]),
    ))
}
