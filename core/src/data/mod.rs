//! Data sets and their batches.
//!
//! A [`Dataset`] holds tensors in memory, and [`Examples`] is for a source of your own. A [`Loader`] draws batches from
//! either.

mod loader;
mod rows;

#[cfg(feature = "safetensors")]
pub(crate) use loader::Place;
pub use loader::{Examples, Loader};
pub use rows::Rows;

use crate::device::Array;
use crate::error::ensure;
use crate::graph::AnyTensor;
use crate::{Error, Result, rules};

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
    /// A data set of these tensors.
    ///
    /// # Errors
    /// If they differ in their number of examples.
    pub fn new(rows: T) -> Result<Self> {
        let lens = rows.lens();
        ensure!(
            sizes: lens.iter().all(|&len| len == lens[0]),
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

    /// The examples at these positions, as for a split into training and test sets.
    ///
    /// # Errors
    /// If a position is out of range.
    pub fn subset(&self, positions: impl IntoIterator<Item = usize>) -> Result<Self> {
        let checked = positions.into_iter().map(|position| self.check(position).map(|()| position));
        let positions =
            checked.collect::<Result<Vec<_>>>().map_err(|error| Error::Invalid(format!("subset: {error}")))?;
        Ok(Dataset { rows: self.pick(&positions)?, len: positions.len() })
    }

    fn check(&self, position: usize) -> Result<()> {
        ensure!(position < self.len, "there is no example {position} in a data set of {}", self.len);
        Ok(())
    }

    fn pick(&self, positions: &[usize]) -> Result<T> {
        positions.iter().try_for_each(|&position| self.check(position))?;
        if let Some(&first) = positions.first()
            && positions.iter().copied().eq(first..first + positions.len())
        {
            return Ok(self.rows.map_rows(&|tensor| tensor.narrow(0, first, positions.len())));
        }
        let indices = AnyTensor::from(Array::from_fn([positions.len()].into(), |i| positions[i] as i64)?);
        Ok(self.rows.map_rows(&|tensor| rules::index_select(tensor, 0, &indices.on(tensor.device())).run()))
    }

    /// A [`Loader`] of these examples, `size` at a time. A `for` loop over it is one epoch, whose last batch is shorter
    /// if `size` does not divide them.
    ///
    /// # Panics
    /// If `size` is 0.
    #[track_caller]
    pub fn batches(&self, size: usize) -> Loader<Self> {
        Loader::new(self.clone(), size)
    }
}
