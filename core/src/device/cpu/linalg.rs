//! Factorisations of stacks of square matrices, by faer. They run in `f64`, so that faer is compiled for one type.

use super::cast;
use crate::Result;
use crate::device::{Array, DType, Dims, Layout};
use crate::error::ensure;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::lu::partial_pivoting::{factor as lu, solve as lu_solve};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::perm::PermRef;
use faer::{MatMut, MatRef, Par};

/// The half of a matrix that is read, with its diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Triangle {
    /// What lies on and below the diagonal.
    Lower,
    /// What lies on and above the diagonal.
    Upper,
}

/// A copy of a stack of matrices, in `f64` and column by column, as faer likes them.
struct Stack {
    values: Array,
    batch: Dims,
    rows: usize,
    columns: usize,
}

impl Stack {
    fn new(matrices: &Array) -> Result<Stack> {
        let (batch, &[rows, columns]) = matrices.dims().split_last_chunk().expect("a matrix has two axes");
        let mut values = cast(&matrices.clone().transposed(), DType::F64)?;
        values.make_writable()?;
        Ok(Stack { values, batch: batch.into(), rows, columns })
    }

    /// How many matrices have elements, and their rows. With none, the other sizes can be vast.
    fn to_visit(&self) -> (usize, usize) {
        if self.values.dims().count() == 0 { (0, 0) } else { (self.batch.count(), self.rows) }
    }

    fn matrix(&self, index: usize) -> MatRef<'_, f64> {
        let len = self.rows * self.columns;
        MatRef::from_column_major_slice(&self.values.values()[index * len..][..len], self.rows, self.columns)
    }

    fn matrix_mut(&mut self, index: usize) -> MatMut<'_, f64> {
        let len = self.rows * self.columns;
        MatMut::from_column_major_slice_mut(
            &mut self.values.values_mut()[index * len..][..len],
            self.rows,
            self.columns,
        )
    }

    fn finish(self, dtype: DType) -> Result<Array> {
        cast(&self.values.transposed(), dtype)?.contiguous()
    }

    fn describe(&self, index: usize) -> String {
        match self.batch.len() {
            0 => "the matrix".to_owned(),
            _ => format!("the matrix at {:?}", Layout::row_major(self.batch).unravel(index)),
        }
    }
}

/// The lower Cholesky factor of each matrix, from its lower triangle.
pub(crate) fn cholesky(matrices: &Array) -> Result<Array> {
    let mut stack = Stack::new(matrices)?;
    let (count, size) = stack.to_visit();
    let mut scratch = MemBuffer::new(llt::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
    for index in 0..count {
        let (mut matrix, scratch) = (stack.matrix_mut(index), MemStack::new(&mut scratch));
        match llt::cholesky_in_place(matrix.as_mut(), Default::default(), Par::Seq, scratch, Default::default()) {
            Ok(_) => (0..size).for_each(|column| (0..column).for_each(|row| matrix[(row, column)] = 0.0)),
            Err(llt::LltError::NonPositivePivot { index: pivot }) => {
                ensure!(
                    false,
                    "{} is not positive definite: pivot {pivot} is not a positive number",
                    stack.describe(index)
                );
            }
        }
    }
    stack.finish(matrices.dtype())
}

/// Square matrices in a form that solves systems: triangular as given, or else factored as `PA = LU`.
pub(crate) struct Factors {
    stack: Stack,
    pub triangle: Option<Triangle>,
    pivots: Vec<Pivots>,
}

struct Pivots {
    forward: Vec<usize>,
    inverse: Vec<usize>,
    swaps: usize,
}

impl Factors {
    pub fn new(matrices: &Array, triangle: Option<Triangle>) -> Result<Factors> {
        let mut stack = Stack::new(matrices)?;
        let (count, size) = stack.to_visit();
        let mut scratch =
            MemBuffer::new(lu::lu_in_place_scratch::<usize, f64>(size, size, Par::Seq, Default::default()));
        let to_factor = if triangle.is_some() { 0 } else { count };
        let factor = |index| {
            let (mut forward, mut inverse, scratch) = (vec![0; size], vec![0; size], MemStack::new(&mut scratch));
            let matrix = stack.matrix_mut(index);
            let (info, _) = lu::lu_in_place(matrix, &mut forward, &mut inverse, Par::Seq, scratch, Default::default());
            Pivots { forward, inverse, swaps: info.transposition_count }
        };
        let pivots = (0..to_factor).map(factor).collect();
        Ok(Factors { stack, triangle, pivots })
    }

    fn diagonal(&self, index: usize) -> impl Iterator<Item = f64> {
        let matrix = self.stack.matrix(index);
        (0..self.stack.rows).map(move |i| matrix[(i, i)])
    }

    fn zero_pivot(&self, index: usize) -> Option<usize> {
        self.diagonal(index).position(|pivot| pivot == 0.0)
    }

    pub fn ensure_regular(&self) -> Result<()> {
        for index in 0..self.stack.to_visit().0 {
            if let Some(pivot) = self.zero_pivot(index) {
                ensure!(false, "{} is singular: pivot {pivot} is 0", self.stack.describe(index));
            }
        }
        Ok(())
    }

    /// The solution of each system `AX = B`, or of its transpose. `right` has the matrices' leading axes.
    pub fn solve(&self, right: &Array, transposed: bool) -> Result<Array> {
        let mut solutions = Stack::new(right)?;
        let ((systems, size), count) = (solutions.to_visit(), solutions.columns);
        let plain = lu_solve::solve_in_place_scratch::<usize, f64>(size, count, Par::Seq);
        let flipped = lu_solve::solve_transpose_in_place_scratch::<usize, f64>(size, count, Par::Seq);
        let mut scratch = MemBuffer::new(plain.or(flipped));
        for index in 0..systems {
            let (a, b) = (self.stack.matrix(index), solutions.matrix_mut(index));
            let Some(triangle) = self.triangle else {
                let rows = PermRef::new_checked(&self.pivots[index].forward, &self.pivots[index].inverse, size);
                let solve = if transposed { lu_solve::solve_transpose_in_place } else { lu_solve::solve_in_place };
                solve(a, a, rows, b, Par::Seq, MemStack::new(&mut scratch));
                continue;
            };
            let a = if transposed { a.transpose() } else { a };
            if (triangle == Triangle::Lower) != transposed {
                solve_lower_triangular_in_place(a, b, Par::Seq);
            } else {
                solve_upper_triangular_in_place(a, b, Par::Seq);
            }
        }
        solutions.finish(right.dtype())
    }

    /// One number for each factored matrix, from its pivots and the sign of its row swaps. A singular matrix has the
    /// one pivot 0, since faer leaves NaN after that.
    pub fn summarize(&self, dtype: DType, of: fn(&[f64], f64) -> f64) -> Result<Array> {
        let summary = |index: usize| match self.zero_pivot(index) {
            Some(_) => of(&[0.0], 1.0),
            None => of(
                &self.diagonal(index).collect::<Vec<_>>(),
                [1.0, -1.0][self.pivots.get(index).map_or(0, |pivots| pivots.swaps % 2)],
            ),
        };
        cast(&Array::from_fn(self.stack.batch, summary)?, dtype)
    }
}
