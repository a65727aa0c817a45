//! Describing arrays of any layout to a kernel.

use super::launch::Launch;
use crate::device::gpu::broadcast;
use crate::device::{Array, DType, Dims, Layout, MAX_RANK};
use smallvec::SmallVec;

/// The elements that one thread of a pointwise kernel takes at a time.
pub(super) fn lanes(dtype: DType) -> usize {
    16 / dtype.computed_as().size()
}

/// Whether a pack of an array's elements can be read at once.
pub(super) fn is_aligned(array: &Array) -> bool {
    array.layout().offset.is_multiple_of(lanes(array.dtype()))
}

impl Launch<'_> {
    fn padded(self, values: &[usize]) -> Self {
        self.sizes(values.iter().copied().chain([0; MAX_RANK]).take(MAX_RANK))
    }

    /// An `Extent`, then `between`, then an `Operand` for each array, seen through a layout of the sizes `dims`.
    pub fn strided(self, dims: Dims, between: Option<u64>, operands: &[(&Array, Layout)]) -> Self {
        let mut layouts: SmallVec<[Layout; 4]> = operands.iter().map(|(_, layout)| *layout).collect();
        let extent = Layout::coalesce_together(dims, &mut layouts);
        let launch = between.into_iter().fold(self.sizes([dims.count(), extent.len()]).padded(&extent), Launch::word);
        operands.iter().zip(&layouts).fold(launch, |launch, ((array, _), layout)| launch.operand(array, layout))
    }

    /// [`strided`](Self::strided), for arrays that broadcast to `dims`.
    pub fn broadcast(self, dims: Dims, between: Option<u64>, arrays: &[&Array]) -> Self {
        self.strided(dims, between, &broadcast(dims, arrays))
    }

    fn operand(mut self, array: &Array, layout: &Layout) -> Self {
        enum Access {
            Dense,
            Rows,
            Uniform,
            Repeats,
            Strided,
        }
        let (lanes, last) = (lanes(array.dtype()), layout.dims.len() - 1);
        let whole_rows = layout.dims[last].is_multiple_of(lanes);
        let rows_align = is_aligned(array) && layout.strides[..last].iter().all(|stride| stride.is_multiple_of(lanes));
        let access = match layout.strides[last] {
            _ if layout.strides.iter().all(|&stride| stride == 0) => Access::Uniform,
            _ if layout.is_contiguous() && is_aligned(array) => Access::Dense,
            1 if whole_rows && rows_align => Access::Rows,
            0 if whole_rows => Access::Repeats,
            _ => Access::Strided,
        };
        let launch = match array.constant_bits() {
            Some(bits) => self.varying(bits),
            None => {
                let address = self.arrays.read(array);
                self.word(address).word(0)
            }
        };
        launch.word(array.dtype() as u64).word(access as u64).padded(&layout.strides)
    }
}
