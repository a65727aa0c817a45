//! Data sets and their batches.

mod batches;
mod loader;
mod rows;

pub use batches::Batches;
#[cfg(feature = "safetensors")]
pub(crate) use loader::Place;
pub use loader::{Examples, Loader};
pub use rows::Rows;

use crate::Result;
use crate::error::ensure;

/// Examples in memory: a tensor or a tuple of tensors, whose first axis is a named one that counts the examples.
///
/// A batch has the same type, with fewer entries along that axis.
///
/// ```
/// use shapegrad::prelude::*;
///
/// dims!(Batch);
/// let x = Tensor::<shape![Batch, 2]>::zeros_with(Batch(5))?;
/// let y = Tensor::<shape![Batch], u32>::from_vec(vec![0, 1, 1, 0, 1])?;
/// let data = Dataset::new((x, y))?;
/// let sizes: Vec<_> = data.batches(2).shuffled(&mut Rng::new(0)).map(|(x, _)| x.sizes()).collect();
/// assert_eq!(sizes, [[2, 2], [2, 2], [1, 2]]);
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset<T> {
    rows: T,
    len: usize,
}

impl<T: Rows> Dataset<T> {
    /// A data set of these tensors. It is an error if they differ in their number of examples.
    pub fn new(rows: T) -> Result<Self> {
        let lens = rows.lens();
        ensure!(
            lens.iter().all(|&len| len == lens[0]),
            "the tensors of a data set have {lens:?} examples, not one count"
        );
        Ok(Dataset { rows, len: lens[0] })
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no examples.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Every example, as one batch.
    pub fn all(&self) -> &T {
        &self.rows
    }

    /// The examples at these positions, as for a split into training and test sets. One out of range is an error.
    pub fn subset(&self, positions: impl IntoIterator<Item = usize>) -> Result<Self> {
        let checked = positions.into_iter().map(|position| {
            ensure!(position < self.len, "subset: there is no example {position} in a data set of {}", self.len);
            Ok(position)
        });
        let positions = checked.collect::<Result<Vec<_>>>()?;
        Ok(Dataset { rows: rows::pick(&self.rows, &positions)?, len: positions.len() })
    }

    /// One pass over the examples in order, `size` at a time. The last batch is shorter if `size` does not divide them.
    ///
    /// # Panics
    /// If `size` is 0.
    #[track_caller]
    pub fn batches(&self, size: usize) -> Batches<T> {
        assert!(size > 0, "batches: a batch needs at least 1 example");
        Batches::new(self.rows.clone(), self.len, size)
    }
}
