//! The sizes of a tensor, or any other list with a number for each axis.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

/// Typed tensors stop at rank 6. Rules may split axes up to this.
pub(crate) const MAX_RANK: usize = 8;

/// One number per axis, held inline.
#[derive(Clone, Copy, Default)]
pub struct Dims {
    pub(super) rank: usize,
    pub(super) values: [usize; MAX_RANK],
}

impl Dims {
    pub(crate) fn filled(rank: usize, value: usize) -> Dims {
        assert!(rank <= MAX_RANK, "a tensor has at most {MAX_RANK} axes, not {rank}");
        Dims { rank, values: [value; MAX_RANK] }
    }

    pub(crate) fn push(&mut self, value: usize) {
        assert!(self.rank < MAX_RANK, "a tensor has at most {MAX_RANK} axes");
        self.values[self.rank] = value;
        self.rank += 1;
    }

    pub(crate) fn with(mut self, axis: usize, value: usize) -> Dims {
        self[axis] = value;
        self
    }

    pub(crate) fn inserted(mut self, axis: usize, value: usize) -> Dims {
        self.push(value);
        self[axis..].rotate_right(1);
        self
    }

    pub(crate) fn removed(mut self, axis: usize) -> Dims {
        self[axis..].rotate_left(1);
        self.rank -= 1;
        self
    }

    /// The number of elements.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        // A loop of unknown length is vectorised, and its prologue costs more than the few products.
        (0..MAX_RANK).take_while(|&axis| axis < self.rank).map(|axis| self.values[axis]).product()
    }

    /// The number of elements, if the sizes other than zero have a product that an `isize` holds.
    /// Every tensor passes this test, so no product of some of its sizes can overflow.
    #[inline]
    pub(crate) fn checked_count(&self) -> Option<usize> {
        let (mut bound, mut count) = (1_usize, 1);
        for &size in self.iter() {
            bound = bound.checked_mul(size.max(1))?;
            count *= size;
        }
        isize::try_from(bound).is_ok().then_some(count)
    }

    /// The elements before an axis, along it and after it.
    pub(crate) fn around(&self, axis: usize) -> (usize, usize, usize) {
        (self[..axis].iter().product(), self[axis], self[axis + 1..].iter().product())
    }

    /// NumPy's rule: counted from the right, each pair of sizes is equal or includes a 1.
    pub(crate) fn broadcast(left: &[usize], right: &[usize]) -> Option<Dims> {
        let (long, short) = if left.len() >= right.len() { (left, right) } else { (right, left) };
        let mut result = Dims::from(long);
        for (size, &other) in result.iter_mut().rev().zip(short.iter().rev()) {
            if *size == 1 {
                *size = other;
            } else if other != 1 && other != *size {
                return None;
            }
        }
        Some(result)
    }
}

impl Deref for Dims {
    type Target = [usize];
    #[inline]
    fn deref(&self) -> &[usize] {
        &self.values[..self.rank]
    }
}

impl DerefMut for Dims {
    #[inline]
    fn deref_mut(&mut self) -> &mut [usize] {
        &mut self.values[..self.rank]
    }
}

impl PartialEq for Dims {
    #[inline]
    fn eq(&self, other: &Dims) -> bool {
        self.rank == other.rank
            && (0..MAX_RANK).take_while(|&axis| axis < self.rank).all(|i| self.values[i] == other.values[i])
    }
}

impl Eq for Dims {}

impl Hash for Dims {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}

impl From<&[usize]> for Dims {
    fn from(values: &[usize]) -> Dims {
        values.iter().copied().collect()
    }
}

impl<const N: usize> From<[usize; N]> for Dims {
    #[inline]
    fn from(values: [usize; N]) -> Dims {
        const { assert!(N <= MAX_RANK) };
        Dims { rank: N, values: std::array::from_fn(|axis| if axis < N { values[axis] } else { 0 }) }
    }
}

impl FromIterator<usize> for Dims {
    fn from_iter<I: IntoIterator<Item = usize>>(values: I) -> Dims {
        let mut dims = Dims::default();
        values.into_iter().for_each(|value| dims.push(value));
        dims
    }
}

impl fmt::Debug for Dims {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", &**self)
    }
}
