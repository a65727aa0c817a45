//! Making arrays. Each has sizes that pass [`Dims::checked_count`], as this is where they are checked.

use super::Array;
use super::header::{Header, Shared, Values};
use super::storage::{Patch, Storage, Writer};
use crate::device::{Buffer, DType, Device, Dims, Element, Layout, Stored, kernels, with_element};
use crate::{Error, Result};

/// The bytes of an array of these sizes, unless they overflow.
#[inline(always)]
pub(crate) fn bytes_of(dtype: DType, dims: &Dims) -> Result<usize> {
    #[cold]
    fn overflow(dims: &Dims) -> Error {
        Error::Allocation { sizes: dims.to_vec(), cause: "its size overflows".into() }
    }
    dims.checked_count().and_then(|count| count.checked_mul(dtype.size())).ok_or_else(|| overflow(dims))
}

impl Array {
    /// A row-major array of arbitrary values on the CPU, for a kernel to overwrite.
    pub(crate) fn stale(dtype: DType, dims: Dims) -> Result<Array> {
        let bytes = bytes_of(dtype, &dims)?;
        let Some(mut shared) = Shared::recycled(bytes) else {
            return Array::allocate(dtype, dims, bytes, Storage::Ready);
        };
        let header = shared.get_mut().expect("nothing else holds an idle array");
        header.layout.set_row_major(&dims);
        (header.dtype, header.run) = (dtype, Some(bytes >> dtype.size().trailing_zeros()));
        Ok(Array(shared))
    }

    /// The same on any device. A GPU that has no room says so at the next read.
    #[inline]
    pub(crate) fn stale_on(device: Device, dtype: DType, dims: Dims) -> Result<Array> {
        let Some(backend) = device.0 else { return Array::stale(dtype, dims) };
        let run = bytes_of(dtype, &dims).map(|_| Some(dims.count()))?;
        let values = Values::Own(Storage::Remote(Box::new(backend.allocate(dtype, dims))));
        Ok(Array(Shared::new(Header { layout: Layout::row_major(dims), dtype, device, run, values })))
    }

    /// The same on this array's device.
    #[inline]
    pub(crate) fn fresh(&self, dtype: DType, dims: Dims) -> Result<Array> {
        Array::stale_on(self.device(), dtype, dims)
    }

    /// The same with this array's sizes and element type.
    #[cfg(any(feature = "cuda", feature = "wgpu"))]
    pub(crate) fn fresh_like(&self) -> Result<Array> {
        self.fresh(self.dtype(), *self.dims())
    }

    /// One element, with no axes. It takes no memory on a GPU.
    pub(crate) fn scalar<E: Element>(device: Device, element: E) -> Array {
        if device.is_cpu() {
            return Array::from_fn(Dims::default(), |_| element).expect("one element can be allocated");
        }
        let mut bits = [0; 8];
        bits[..size_of::<E::Bits>()].copy_from_slice(bytemuck::bytes_of(&element.to_bits()));
        let (layout, values) =
            (Layout::row_major(Dims::default()), Values::Own(Storage::Constant(u64::from_le_bytes(bits))));
        Array(Shared::new(Header { layout, dtype: E::DTYPE, device, run: None, values }))
    }

    /// [`scalar`](Self::scalar), converted as `as` does.
    pub(crate) fn constant(device: Device, dtype: DType, value: f64) -> Array {
        with_element!(dtype, E => Array::scalar(device, E::from_float(value)))
    }

    /// A row-major array of one value, with this one's device and element type.
    pub(crate) fn filled(&self, dims: Dims, value: f64) -> Result<Array> {
        with_element!(self.dtype(), E => kernels::full(self.device(), dims, E::from_float(value)))
    }

    /// Zeros around a part, on the CPU. `write` fills them in only if something reads them.
    pub(crate) fn deferred(patch: Patch, write: Writer) -> Result<Array> {
        let (dtype, dims) = (patch.part.dtype(), patch.dims);
        // The part is written now if it is deferred too, as reading or dropping a long chain would overflow the stack.
        patch.part.shared().buffer();
        Array::allocate(dtype, dims, bytes_of(dtype, &dims)?, |buffer| Storage::zeros_around(buffer, patch, write))
    }

    #[inline(never)]
    fn allocate(dtype: DType, dims: Dims, bytes: usize, storage: impl FnOnce(Buffer) -> Storage) -> Result<Array> {
        let buffer = indirect!(Buffer::new, bytes);
        let buffer = buffer.ok_or_else(|| Error::Allocation { sizes: dims.to_vec(), cause: "out of memory".into() })?;
        let (layout, values) = (Layout::row_major(dims), Values::Own(storage(buffer)));
        Ok(Array(Shared::new(Header { layout, dtype, device: Device::CPU, run: Some(dims.count()), values })))
    }

    /// Element `i`, in row-major order, is `element(i)`. They are made in that order.
    pub(crate) fn from_fn<E: Element>(dims: Dims, mut element: impl FnMut(usize) -> E) -> Result<Array> {
        let mut array = Array::stale(E::DTYPE, dims)?;
        array.values_mut::<E::Bits>().iter_mut().enumerate().for_each(|(i, slot)| *slot = element(i).to_bits());
        Ok(array)
    }

    pub(crate) fn full(dtype: DType, dims: Dims, value: f64) -> Result<Array> {
        with_element!(dtype, E => {
            let value = E::from_float(value);
            Array::from_fn(dims, |_| value)
        })
    }
}
