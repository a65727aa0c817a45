//! One pass over a data set.

use super::rows::{Rows, pick};
use crate::Rng;
use std::ops::Range;

/// The batches of one pass over a [`Dataset`](super::Dataset).
#[derive(Clone, Debug)]
#[must_use = "this is an iterator"]
pub struct Batches<T> {
    rows: T,
    size: usize,
    /// With none, the examples come as they lie, and a batch is a view.
    order: Option<Vec<usize>>,
    /// The part of the order that is still to come.
    left: Range<usize>,
    drops_last: bool,
}

impl<T: Rows> Batches<T> {
    pub(super) fn new(rows: T, len: usize, size: usize) -> Self {
        Batches { rows, size, order: None, left: 0..len, drops_last: false }
    }

    /// Takes the examples in a random order. Each call draws a new one, so call it once for each epoch.
    pub fn shuffled(mut self, rng: &mut Rng) -> Self {
        let order = self.order.get_or_insert_with(|| (0..self.left.end).collect());
        rng.shuffle(&mut order[self.left.clone()]);
        self
    }

    /// Leaves out a last batch that is short.
    pub fn drop_last(self) -> Self {
        Batches { drops_last: true, ..self }
    }
}

impl<T: Rows> Iterator for Batches<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        if self.len() == 0 {
            return None;
        }
        let (start, len) = (self.left.start, self.size.min(self.left.len()));
        self.left.start += len;
        Some(match &self.order {
            Some(order) => pick(&self.rows, &order[start..][..len]).unwrap_or_else(|error| panic!("batches: {error}")),
            None => self.rows.map_rows(&|tensor| tensor.narrow(0, start, len)),
        })
    }

    /// Skips without copying, as a resumed epoch does.
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.left.start += skipped.saturating_mul(self.size).min(self.left.len());
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = if self.drops_last { self.left.len() / self.size } else { self.left.len().div_ceil(self.size) };
        (count, Some(count))
    }
}

impl<T: Rows> ExactSizeIterator for Batches<T> {}
