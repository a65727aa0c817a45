//! Sizes and strides: how a tensor's elements lie in its storage.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

/// Typed tensors stop at rank 6. Rules may split axes up to this.
pub(crate) const MAX_RANK: usize = 8;

/// One number per axis, held inline.
#[derive(Clone, Copy, Default)]
pub struct Dims {
    rank: usize,
    values: [usize; MAX_RANK],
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

/// The element at `index` lies at `offset + sum(index[i] * strides[i])`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub dims: Dims,
    pub strides: Dims,
    pub offset: usize,
}

impl Layout {
    #[inline]
    pub fn row_major(dims: Dims) -> Layout {
        let mut layout = Layout { dims, strides: dims, offset: 0 };
        layout.set_row_major(&dims);
        layout
    }

    /// The same in place, which touches only the axes that there are.
    #[inline]
    pub fn set_row_major(&mut self, dims: &Dims) {
        (self.dims.rank, self.strides.rank, self.offset) = (dims.rank, dims.rank, 0);
        let mut step = 1;
        for (axis, &size) in dims.iter().enumerate().rev() {
            (self.dims.values[axis], self.strides.values[axis]) = (size, step);
            step *= size.max(1);
        }
    }

    pub fn is_contiguous(&self) -> bool {
        let mut step = 1;
        for (&size, &stride) in self.dims.iter().zip(self.strides.iter()).rev() {
            if size != 1 && stride != step {
                return self.dims.contains(&0);
            }
            step *= size;
        }
        true
    }

    pub fn position(&self, index: &[usize]) -> usize {
        self.offset + index.iter().zip(self.strides.iter()).map(|(i, stride)| i * stride).sum::<usize>()
    }

    /// The index of the element that comes `flat`-th in row-major order.
    pub fn unravel(&self, mut flat: usize) -> Dims {
        let mut index = self.dims;
        for size in index.iter_mut().rev() {
            (*size, flat) = (flat % *size, flat / *size);
        }
        index
    }

    pub fn permuted(&self, axes: &[usize]) -> Layout {
        let pick = |values: &Dims| axes.iter().map(|&axis| values[axis]).collect();
        Layout { dims: pick(&self.dims), strides: pick(&self.strides), offset: self.offset }
    }

    /// `len` entries of an axis, `step` apart. The caller has checked the range.
    pub fn sliced(mut self, axis: usize, start: usize, len: usize, step: usize) -> Layout {
        if len > 0 {
            self.offset += start * self.strides[axis];
        }
        if len > 1 {
            self.strides[axis] *= step;
        }
        self.dims[axis] = len;
        self
    }

    /// Repeats axes of size 1, and adds leading ones, with a stride of 0.
    pub fn expanded(&self, dims: Dims) -> Layout {
        let mut strides = Dims::filled(dims.len(), 0);
        for (stride, (&size, &old)) in strides.iter_mut().rev().zip(self.dims.iter().zip(self.strides.iter()).rev()) {
            *stride = if size == 1 { 0 } else { old };
        }
        Layout { dims, strides, offset: self.offset }
    }

    /// The same elements in the same order, on as few axes as possible and at least one.
    pub fn coalesced(&self) -> Layout {
        let mut merged = Layout { dims: Dims::default(), strides: Dims::default(), offset: self.offset };
        for (&size, &stride) in self.dims.iter().zip(self.strides.iter()).filter(|(size, _)| **size != 1) {
            match (merged.dims.last_mut(), merged.strides.last_mut()) {
                (Some(outer), Some(outer_stride)) if *outer_stride == size * stride => {
                    (*outer, *outer_stride) = (*outer * size, stride);
                }
                _ => {
                    merged.dims.push(size);
                    merged.strides.push(stride);
                }
            }
        }
        if merged.dims.is_empty() { Layout { offset: self.offset, ..Layout::row_major([1].into()) } } else { merged }
    }

    /// [`coalesced`](Self::coalesced) for several layouts of the sizes `dims`, which end up with the same axes. Returns those.
    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    pub fn coalesce_together(mut dims: Dims, layouts: &mut [Layout]) -> Dims {
        for axis in (0..dims.len()).rev() {
            let continues = |Layout { strides, .. }: &Layout| strides[axis] == dims[axis + 1] * strides[axis + 1];
            if dims[axis] == 1 || (axis + 1 < dims.len() && layouts.iter().all(continues)) {
                let size = dims[axis];
                dims = dims.removed(axis);
                dims.get_mut(axis).into_iter().for_each(|inner| *inner *= size);
                layouts.iter_mut().for_each(|layout| layout.strides = layout.strides.removed(axis));
            }
        }
        if dims.is_empty() {
            dims.push(1);
            layouts.iter_mut().for_each(|layout| layout.strides.push(0));
        }
        layouts.iter_mut().for_each(|layout| layout.dims = dims);
        dims
    }

    /// The same elements under other sizes, if strides can express that.
    pub fn reshaped(&self, dims: Dims) -> Option<Layout> {
        let mut result = Layout { offset: self.offset, ..Layout::row_major(dims) };
        if self.is_contiguous() {
            return Some(result);
        }
        // Each run of evenly spaced elements must split into whole axes of the result.
        let runs = self.coalesced();
        let mut axes = dims.iter().zip(result.strides.iter_mut()).rev();
        for (&run, &stride) in runs.dims.iter().zip(runs.strides.iter()).rev() {
            let mut covered = 1;
            while covered < run {
                let (size, slot) = axes.next()?;
                *slot = stride * covered;
                covered *= size;
            }
            if covered != run {
                return None;
            }
        }
        Some(result)
    }
}
