//! Batches over many epochs, from a position that a checkpoint can hold.

use super::{Dataset, Rows};
use crate::Rng;

/// A data set that a [`Loader`] can draw batches from. Implement it for examples that are read or made on demand.
///
/// ```
/// use shapegrad::data::{Examples, Loader};
/// use shapegrad::prelude::*;
///
/// dims!(Batch);
/// struct Squares(usize);
///
/// impl Examples for Squares {
///     type Batch = shapegrad::Result<Tensor<shape![Batch]>>;
///     fn count(&self) -> usize {
///         self.0
///     }
///     fn batch(&self, positions: &[usize]) -> Self::Batch {
///         Tensor::from_vec(positions.iter().map(|&i| (i * i) as f32).collect())
///     }
/// }
/// let mut loader = Loader::new(Squares(5), 3);
/// assert_eq!(loader.next().unwrap()?.to_vec(), [0.0, 1.0, 4.0]);
/// assert_eq!(loader.next().unwrap()?.to_vec(), [9.0, 16.0]);
/// # Ok::<(), shapegrad::Error>(())
/// ```
pub trait Examples {
    /// Some examples together. Make it a `Result` if reading them can fail.
    type Batch;

    /// The number of examples, which must not change.
    fn count(&self) -> usize;

    /// The examples at these positions. There is at least one, and each is below the count.
    fn batch(&self, positions: &[usize]) -> Self::Batch;
}

impl<T: Rows> Examples for Dataset<T> {
    type Batch = T;

    fn count(&self) -> usize {
        self.len()
    }

    /// Examples that lie side by side are a view, and others are copied.
    ///
    /// # Panics
    /// If a position is out of range.
    #[track_caller]
    fn batch(&self, positions: &[usize]) -> T {
        match self.pick(positions) {
            Ok(rows) => rows,
            Err(error) => panic!("batch: {error}"),
        }
    }
}

impl<D: Examples + ?Sized> Examples for &D {
    type Batch = D::Batch;

    fn count(&self) -> usize {
        D::count(self)
    }

    fn batch(&self, positions: &[usize]) -> D::Batch {
        D::batch(self, positions)
    }
}

/// Batches of a data set, epoch after epoch. A checkpoint keeps its place.
///
/// As an iterator it gives the rest of this epoch, then `None` once, and then the next epoch.
/// [`Dataset::batches`] makes one for tensors in memory, and [`new`](Self::new) for your own [`Examples`].
///
/// ```
/// # use shapegrad::prelude::*;
/// # dims!(Batch);
/// let data = Dataset::new(Tensor::<shape![Batch, 2]>::zeros_with(Batch(5))?)?;
/// let mut loader = data.batches(2).shuffled(&mut Rng::new(0));
/// while loader.epoch() < 3 {
///     let sizes: Vec<_> = loader.by_ref().map(|x| x.sizes()[0]).collect();
///     assert_eq!(sizes, [2, 2, 1]);
/// }
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "this is an iterator"]
pub struct Loader<D> {
    examples: D,
    pub(crate) size: usize,
    pub(crate) place: Place,
    drops_last: bool,
    /// This epoch's order, which follows from the place. It is empty until it is needed.
    order: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Place {
    /// With none, the examples come as they lie.
    pub seed: Option<u64>,
    pub epoch: usize,
    /// The batches of this epoch that have been given.
    pub taken: usize,
}

impl<D: Examples> Loader<D> {
    /// Takes the examples in order, `size` at a time. An epoch's last batch is shorter if `size` does not divide them.
    ///
    /// # Panics
    /// If `size` is 0.
    #[track_caller]
    pub fn new(examples: D, size: usize) -> Self {
        assert!(size > 0, "a batch needs at least 1 example");
        Loader { examples, size, place: Place::default(), drops_last: false, order: Vec::new() }
    }

    /// Gives each epoch a random order of its own. They all follow from what this takes from `rng` now.
    pub fn shuffled(mut self, rng: &mut Rng) -> Self {
        self.go_to(Place { seed: Some(rng.bits()), ..self.place });
        self
    }

    /// Leaves out each epoch's last batch if it is short.
    pub fn drop_last(self) -> Self {
        Loader { drops_last: true, ..self }
    }

    /// The number of epochs that have ended.
    pub fn epoch(&self) -> usize {
        self.place.epoch
    }

    /// The number of batches in a whole epoch.
    pub fn batches_per_epoch(&self) -> usize {
        let count = self.examples.count();
        if self.drops_last { count / self.size } else { count.div_ceil(self.size) }
    }

    /// The data set.
    pub fn examples(&self) -> &D {
        &self.examples
    }

    pub(crate) fn go_to(&mut self, place: Place) {
        self.place = place;
        self.order.clear();
    }

    /// Moves on by one batch, and gives the data set with the positions of that batch in it.
    pub(crate) fn advance(&mut self) -> Option<(&D, &[usize])> {
        let Place { seed, epoch, taken } = self.place;
        if taken >= self.batches_per_epoch() {
            self.go_to(Place { seed, epoch: epoch.saturating_add(1), taken: 0 });
            return None;
        }
        if self.order.is_empty() {
            self.order.extend(0..self.examples.count());
            if let Some(seed) = seed {
                Rng::new(seed.wrapping_add(epoch as u64)).shuffle(&mut self.order);
            }
        }
        self.place.taken += 1;
        self.order.chunks(self.size).nth(taken).map(|positions| (&self.examples, positions))
    }
}

impl<D: Examples> Iterator for Loader<D> {
    type Item = D::Batch;

    fn next(&mut self) -> Option<D::Batch> {
        self.advance().map(|(examples, positions)| examples.batch(positions))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.batches_per_epoch().saturating_sub(self.place.taken);
        (left, Some(left))
    }
}

impl<D: Examples> ExactSizeIterator for Loader<D> {}
