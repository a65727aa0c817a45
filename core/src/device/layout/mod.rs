//! Sizes and strides: how a tensor's elements lie in its storage.

mod dims;

pub use dims::Dims;
pub(crate) use dims::MAX_RANK;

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
