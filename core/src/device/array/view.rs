//! The same storage through other layouts.

use super::Array;
use super::header::{Header, Shared, Values};
use crate::Result;
use crate::device::{Dims, Layout, kernels};

impl Array {
    #[inline]
    fn run_through(&self, layout: &Layout) -> Option<usize> {
        let is_in_memory = self.device().is_cpu() || self.constant_bits().is_none();
        (is_in_memory && layout.is_contiguous()).then(|| layout.dims.count())
    }

    /// The same storage through another layout. Kernels check bounds, so a wrong layout panics at worst.
    pub(crate) fn view(&self, layout: Layout) -> Array {
        self.view_with_run(layout, self.run_through(&layout))
    }

    #[inline]
    fn view_with_run(&self, layout: Layout, run: Option<usize>) -> Array {
        let values = Values::Viewed(self.owner().clone());
        Array(Shared::new(Header { run, layout, dtype: self.dtype(), device: self.device(), values }))
    }

    /// A header that no other array holds, over the same storage. It allocates only if this one is shared.
    #[inline]
    fn own_header(&mut self) -> &mut Header {
        if !self.0.is_unique() {
            *self = self.view_with_run(*self.layout(), self.0.run);
        }
        self.0.get_mut().expect("nothing else holds the header")
    }

    fn into_view(mut self, layout: Layout) -> Array {
        let run = self.run_through(&layout);
        let header = self.own_header();
        (header.run, header.layout) = (run, layout);
        self
    }

    /// A view where strides allow one, and a copy otherwise.
    pub(crate) fn reshaped(&self, dims: Dims) -> Result<Array> {
        self.clone().into_reshaped(dims)
    }

    pub(crate) fn into_reshaped(mut self, dims: Dims) -> Result<Array> {
        if dims == *self.dims() {
            return Ok(self);
        }
        // Equal counts say nothing of the sizes beside a zero, so those are checked as a new array's are.
        if self.0.run == Some(0) {
            return self.fresh(self.dtype(), dims);
        }
        if self.is_contiguous() {
            let (offset, layout) = (self.layout().offset, &mut self.own_header().layout);
            layout.set_row_major(&dims);
            layout.offset = offset;
            return Ok(self);
        }
        match self.layout().reshaped(dims) {
            Some(layout) => Ok(self.into_view(layout)),
            None => Ok(kernels::copy(&self)?.into_view(Layout::row_major(dims))),
        }
    }

    /// Repeats axes of size 1, and adds leading ones.
    pub(crate) fn expanded(&self, dims: Dims) -> Array {
        self.view(self.layout().expanded(dims))
    }

    /// Swaps an axis with the last one. Doing so twice undoes it.
    pub(crate) fn with_last(&self, axis: usize) -> Array {
        let mut axes: Dims = (0..self.dims().len()).collect();
        axes.swap(axis, self.dims().len() - 1);
        self.view(self.layout().permuted(&axes))
    }

    /// Swaps the last two axes.
    pub(crate) fn transposed(self) -> Array {
        let (mut layout, last) = (*self.layout(), self.dims().len() - 1);
        layout.dims.swap(last - 1, last);
        layout.strides.swap(last - 1, last);
        self.into_view(layout)
    }
}
