//! The table of learned vectors.

use super::{Fill, Init, Layer, Module, Param, Setup};
use crate::device::{Float, Integer, kernels};
use crate::graph::Origin;
use crate::shape::{Const, Dim, Insert, Shape};
use crate::{Result, Tensor};
use shapegrad_macros::differentiable;

/// A table of `ROWS` vectors of `WIDTH` features, from indices `[..]` to `[.., WIDTH]`. See [`EmbeddingOf`].
///
/// ```
/// # use shapegrad::prelude::*;
/// let table = nn::Embedding::<2, 2>::from_tensor(Tensor::new([[1.0, 2.0], [3.0, 4.0]]));
/// let rows: Tensor<shape![3, 2]> = table.forward(&Tensor::new([1_u32, 0, 1]));
/// assert_eq!(rows.to_vec(), [3.0, 4.0, 1.0, 2.0, 3.0, 4.0]);
/// ```
pub type Embedding<const ROWS: usize, const WIDTH: usize, E = f32> = EmbeddingOf<Const<ROWS>, Const<WIDTH>, E>;

/// Looks up a vector for each index, from `[..]` to `[.., Width]`. As in PyTorch, the table starts standard normal.
#[derive(Clone, Debug, Module)]
#[module(custom_init)]
#[non_exhaustive]
pub struct EmbeddingOf<Rows: Dim, Width: Dim, E: Float = f32> {
    /// One row for each index.
    pub weight: Param<(Rows, Width), E>,
    /// The row that gets no gradient, if any.
    pub padding_idx: Option<usize>,
}

impl<Rows: Dim, Width: Dim, E: Float> EmbeddingOf<Rows, Width, E> {
    /// A layer with this table.
    pub fn from_tensor(weight: Tensor<(Rows, Width), E>) -> Self {
        EmbeddingOf { weight: Param::new(weight), padding_idx: None }
    }

    /// The same layer with one row set to zeros, where it stays since it gets no gradient.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    #[track_caller]
    pub fn padding_idx(mut self, row: usize) -> Self {
        let rows = self.weight.size::<0>();
        assert!(row < rows, "padding_idx: index {row} is out of range for a table of {rows} rows");
        let mut table = match kernels::copy(self.weight.raw.array()) {
            Ok(table) => table,
            Err(error) => Origin::here("padding_idx").fail(error),
        };
        kernels::write_slice(&mut table, self.weight.raw.detach().narrow(0, row, 1).zeros_like().array(), 0, row, 1);
        self.weight.set(&Tensor::from_raw(table.into()));
        EmbeddingOf { padding_idx: Some(row), ..self }
    }
}

#[differentiable]
impl<Rows: Dim, Width: Dim, E: Float> EmbeddingOf<Rows, Width, E> {
    /// The row for each index.
    ///
    /// # Panics
    /// If an index is out of range.
    #[track_caller]
    pub fn forward<S: Shape + Insert<-1>, I: Integer>(
        &self,
        indices: &Tensor<S, I>,
    ) -> Tensor<<S as Insert<-1>>::Out<Width>, E> {
        match self.padding_idx {
            Some(row) => self.weight.embedding_padded(indices, row),
            None => self.weight.embedding(indices),
        }
    }
}

#[differentiable]
impl<Rows: Dim, Width: Dim, S: Shape + Insert<-1>, I: Integer, E: Float> Layer<Tensor<S, I>>
    for EmbeddingOf<Rows, Width, E>
{
    type Output = Tensor<<S as Insert<-1>>::Out<Width>, E>;

    #[track_caller]
    fn forward(&self, x: &Tensor<S, I>) -> Self::Output {
        EmbeddingOf::forward(self, x)
    }
}

#[diagnostic::do_not_recommend]
impl<Rows: Dim, Width: Dim, E: Float> Init for EmbeddingOf<Rows, Width, E> {
    fn build(setup: &mut Setup<'_>) -> Result<Self> {
        setup.tensor(Fill::Normal(1.0)).map(Self::from_tensor)
    }
}
