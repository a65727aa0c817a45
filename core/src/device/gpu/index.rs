//! Reading and adding at checked indices, as two kinds of launch.

use crate::Result;
use crate::device::{Array, Dims};

/// All arrays are contiguous.
pub(in crate::device) trait Indexes {
    fn pick(&self, at: &Addressing<'_>, whole: &Array, parts: &Array) -> Result<()>;
    fn add_parts(&self, at: &Addressing<'_>, parts: &Array, whole: &Array) -> Result<()>;
}

/// Where parts lie in a whole. They have its sizes, but for `len` entries along `axis`.
pub(in crate::device) struct Addressing<'a> {
    pub indices: &'a Array,
    /// Whether each part has its own index, or each entry of the axis has.
    pub per_element: bool,
    pub whole: Dims,
    pub axis: usize,
    pub len: usize,
}

impl Addressing<'_> {
    /// For sums that each belong to one thread: how many threads share the axis, which is a power of two, and how many
    /// that makes in all. Each reads every index, so there are no more than the `width` that run at once.
    pub fn owners(&self, width: usize) -> (usize, usize) {
        let (outer, size, inner) = self.whole.around(self.axis);
        let owners = (width / (outer * inner).max(1)).min(size).min(self.len).next_power_of_two();
        (owners, outer * owners * inner)
    }

    fn gather(&self, gpu: &impl Indexes, array: &Array) -> Result<Array> {
        let (array, parts) = (array.contiguous()?, array.fresh(array.dtype(), self.whole.with(self.axis, self.len))?);
        gpu.pick(self, &array, &parts).map(|()| parts)
    }

    fn scatter(&self, gpu: &impl Indexes, parts: &Array) -> Result<Array> {
        let (parts, whole) = (parts.contiguous()?, parts.filled(self.whole, 0.0)?);
        gpu.add_parts(self, &parts, &whole).map(|()| whole)
    }
}

fn per_entry(whole: Dims, axis: usize, indices: &Array) -> Addressing<'_> {
    Addressing { indices, per_element: false, whole, axis, len: indices.dims().count() }
}

fn per_element(size: usize, axis: usize, indices: &Array) -> Addressing<'_> {
    Addressing { indices, per_element: true, whole: indices.dims().with(axis, size), axis, len: indices.dims()[axis] }
}

pub(in crate::device) fn index_select(
    gpu: &impl Indexes,
    array: &Array,
    axis: usize,
    indices: &Array,
) -> Result<Array> {
    per_entry(*array.dims(), axis, indices).gather(gpu, array)
}

pub(in crate::device) fn index_add(
    gpu: &impl Indexes,
    parts: &Array,
    axis: usize,
    indices: &Array,
    dims: Dims,
) -> Result<Array> {
    per_entry(dims, axis, indices).scatter(gpu, parts)
}

pub(in crate::device) fn gather(gpu: &impl Indexes, array: &Array, axis: usize, indices: &Array) -> Result<Array> {
    per_element(array.dims()[axis], axis, indices).gather(gpu, array)
}

pub(in crate::device) fn scatter_add(
    gpu: &impl Indexes,
    parts: &Array,
    axis: usize,
    indices: &Array,
    size: usize,
) -> Result<Array> {
    per_element(size, axis, indices).scatter(gpu, parts)
}
