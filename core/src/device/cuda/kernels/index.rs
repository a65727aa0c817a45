//! Reading and adding at checked indices.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::Launch;
use crate::device::{Array, Dims};

/// Up to this many entries along the axis, sums are made in a fixed order. Each thread reads every index for that, so
/// past it they are made by atomic additions, whose order varies.
const MOST_IN_ORDER: usize = 1 << 16;

/// The `Addressing` of `index.cu`.
struct Addressing<'a> {
    indices: &'a Array,
    per_element: bool,
    whole: Dims,
    axis: usize,
    len: usize,
}

impl Addressing<'_> {
    fn start<'a>(&self, launch: Launch<'a>) -> Launch<'a> {
        let (outer, size, inner) = self.whole.around(self.axis);
        launch.read(self.indices).flag(self.per_element).sizes([outer, self.len, size, inner])
    }

    fn gather(&self, cuda: &Cuda, array: &Array) -> Result<Array> {
        let (array, parts) = (array.contiguous()?, array.fresh(array.dtype(), self.whole.with(self.axis, self.len))?);
        let launch = self.start(cuda.launch("index", "gather")).read(&array).write(&parts);
        launch.word(array.dtype() as u64).over(parts.dims().count());
        Ok(parts)
    }

    fn scatter(&self, cuda: &Cuda, parts: &Array) -> Result<Array> {
        let (parts, whole) = (parts.contiguous()?, parts.filled(self.whole, 0.0)?);
        let (outer, size, inner) = self.whole.around(self.axis);
        let owners = (cuda.width() / (outer * inner).max(1)).min(size).min(self.len).next_power_of_two();
        let (kernel, tasks) = match self.len {
            1..=MOST_IN_ORDER => ("scatter_ordered", outer * owners * inner),
            _ => ("scatter_unordered", parts.dims().count()),
        };
        self.start(cuda.launch_for(&parts, "index", kernel)).read(&parts).write(&whole).size(owners).over(tasks);
        Ok(whole)
    }
}

fn per_entry(whole: Dims, axis: usize, indices: &Array) -> Addressing<'_> {
    Addressing { indices, per_element: false, whole, axis, len: indices.dims().count() }
}

fn per_element(size: usize, axis: usize, indices: &Array) -> Addressing<'_> {
    Addressing { indices, per_element: true, whole: indices.dims().with(axis, size), axis, len: indices.dims()[axis] }
}

pub(super) fn index_select(cuda: &Cuda, array: &Array, axis: usize, indices: &Array) -> Result<Array> {
    per_entry(*array.dims(), axis, indices).gather(cuda, array)
}

pub(super) fn index_add(cuda: &Cuda, parts: &Array, axis: usize, indices: &Array, dims: Dims) -> Result<Array> {
    per_entry(dims, axis, indices).scatter(cuda, parts)
}

pub(super) fn gather(cuda: &Cuda, array: &Array, axis: usize, indices: &Array) -> Result<Array> {
    per_element(array.dims()[axis], axis, indices).gather(cuda, array)
}

pub(super) fn scatter_add(cuda: &Cuda, parts: &Array, axis: usize, indices: &Array, size: usize) -> Result<Array> {
    per_element(size, axis, indices).scatter(cuda, parts)
}
