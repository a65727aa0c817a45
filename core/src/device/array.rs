//! Elements in storage, seen through a layout. It knows nothing of gradients.

use super::cpu::Buffer;
use super::header::{Header, Shared, Values};
use super::storage::Storage;
use super::{DType, Device, Dims, Element, Layout, Memory, Patch, Stored, kernels, with_element};
use crate::{Error, Result};
use bytemuck::Pod;

/// A strided view of shared storage. Storage changes only while one array alone holds it.
///
/// It is one pointer, since a layout is large and a small op would spend most of its time moving it.
#[derive(Clone)]
pub struct Array(Shared);

#[inline]
fn bytes_of(dtype: DType, dims: Dims) -> Result<usize> {
    let bytes = dims.checked_count().and_then(|count| count.checked_mul(dtype.size()));
    bytes.ok_or_else(|| Error::Allocation { sizes: dims.to_vec(), cause: "its size overflows" })
}

impl Array {
    /// A row-major array of arbitrary values on the CPU, for a kernel to overwrite.
    pub(crate) fn stale(dtype: DType, dims: Dims) -> Result<Array> {
        let bytes = bytes_of(dtype, dims)?;
        let Some(mut shared) = Shared::recycled(bytes) else { return Array::allocate(dtype, dims, Storage::Ready) };
        let header = shared.get_mut().expect("nothing else holds an idle array");
        header.layout.set_row_major(&dims);
        (header.dtype, header.run) = (dtype, Some(bytes >> dtype.size().trailing_zeros()));
        Ok(Array(shared))
    }

    /// The same on any device. A GPU that has no room says so at the next read.
    #[inline]
    pub(crate) fn stale_on(device: Device, dtype: DType, dims: Dims) -> Result<Array> {
        let Some(backend) = device.0 else { return Array::stale(dtype, dims) };
        let run = bytes_of(dtype, dims).map(|_| Some(dims.count()))?;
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

    /// Zeros around a part, on the CPU. They are written only if something reads them.
    pub(crate) fn deferred(patch: Patch) -> Result<Array> {
        Array::allocate(patch.part.dtype(), patch.dims, |buffer| Storage::zeros_around(buffer, patch))
    }

    /// The part that [`deferred`](Self::deferred) was given, while this is the whole of that array, unread.
    pub(crate) fn patch(&self) -> Option<Patch> {
        self.shared().patch().filter(|patch| self.0.run == Some(patch.dims.count()))
    }

    #[inline(never)]
    fn allocate(dtype: DType, dims: Dims, storage: impl FnOnce(Buffer) -> Storage) -> Result<Array> {
        let buffer = indirect!(Buffer::new, bytes_of(dtype, dims)?);
        let buffer = buffer.ok_or_else(|| Error::Allocation { sizes: dims.to_vec(), cause: "out of memory" })?;
        let (layout, values) = (Layout::row_major(dims), Values::Own(storage(buffer)));
        Ok(Array(Shared::new(Header { layout, dtype, device: Device::CPU, run: Some(dims.count()), values })))
    }

    pub(super) fn memory(&self) -> Option<&Memory> {
        if let Storage::Remote(memory) = self.shared() { Some(memory) } else { None }
    }

    #[inline]
    pub(super) fn constant_bits(&self) -> Option<u64> {
        if let Storage::Constant(bits) = *self.shared() { Some(bits) } else { None }
    }

    #[inline]
    fn run_through(&self, layout: &Layout) -> Option<usize> {
        let is_in_memory = self.device().is_cpu() || self.constant_bits().is_none();
        (is_in_memory && layout.is_contiguous()).then(|| layout.dims.count())
    }

    #[inline]
    fn shared(&self) -> &Storage {
        let mut array = self;
        loop {
            match &array.0.values {
                Values::Own(storage) => return storage,
                Values::Viewed(owner) => array = owner,
            }
        }
    }

    #[inline]
    fn owner(&self) -> &Array {
        if let Values::Viewed(owner) = &self.0.values { owner } else { self }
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

    #[inline]
    pub(crate) fn dtype(&self) -> DType {
        self.0.dtype
    }

    #[inline]
    pub(crate) fn device(&self) -> Device {
        self.0.device
    }

    #[inline]
    pub(crate) fn dims(&self) -> &Dims {
        &self.0.layout.dims
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    #[inline]
    pub(crate) fn is_contiguous(&self) -> bool {
        self.0.run.is_some()
    }

    /// The same storage through another layout. Kernels check bounds, so a wrong layout panics at worst.
    pub(crate) fn view(&self, layout: Layout) -> Array {
        let values = Values::Viewed(self.owner().clone());
        Array(Shared::new(Header {
            run: self.run_through(&layout),
            layout,
            dtype: self.dtype(),
            device: self.device(),
            values,
        }))
    }

    /// As [`view`](Self::view), with no allocation if nothing else holds this array.
    fn into_view(mut self, layout: Layout) -> Array {
        let run = self.run_through(&layout);
        let Some(header) = self.0.get_mut() else { return self.view(layout) };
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
        if self.is_contiguous() {
            let offset = self.layout().offset;
            if let Some(header) = self.0.get_mut() {
                header.layout.set_row_major(&dims);
                header.layout.offset = offset;
                return Ok(self);
            }
            return Ok(self.view(Layout { offset, ..Layout::row_major(dims) }));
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

    #[inline]
    pub(crate) fn contiguous(&self) -> Result<Array> {
        if self.is_contiguous() { Ok(self.clone()) } else { kernels::copy(self) }
    }

    /// The whole storage, which the layout indexes.
    #[inline]
    pub(crate) fn storage<T: Pod>(&self) -> &[T] {
        debug_assert_eq!(size_of::<T>(), self.dtype().size());
        self.shared().buffer().values()
    }

    /// The elements in row-major order, if they lie that way.
    #[inline]
    pub(crate) fn as_slice<T: Pod>(&self) -> Option<&[T]> {
        self.0.run.map(|count| if count == 0 { &[] } else { &self.storage()[self.layout().offset..][..count] })
    }

    /// The elements of an array that is known to be contiguous.
    #[inline]
    pub(crate) fn values<T: Pod>(&self) -> &[T] {
        self.as_slice().expect("the array was made contiguous")
    }

    /// Whether [`values_mut`](Self::values_mut) may be called.
    #[inline]
    pub(crate) fn is_writable(&self) -> bool {
        self.0.is_unique() && self.owner().0.is_unique() && self.is_contiguous()
    }

    /// Moves to storage of its own unless it has that already, so a value that another tensor saved never changes.
    #[inline]
    pub(crate) fn make_writable(&mut self) -> Result<()> {
        if !self.is_writable() {
            // A GPU with no room must not cost this array its values.
            let copy = kernels::copy(self)?;
            if !copy.is_lost() {
                *self = copy;
            }
        }
        Ok(())
    }

    /// The elements of an array that is new or was made writable.
    #[inline]
    pub(crate) fn values_mut<T: Pod>(&mut self) -> &mut [T] {
        debug_assert_eq!(size_of::<T>(), self.dtype().size());
        let (offset, count) = (self.layout().offset, self.0.run.expect("a writable array is contiguous"));
        let mut array = self;
        let storage = loop {
            match &mut array.0.get_mut().expect("the array was made writable").values {
                Values::Own(storage) => break storage,
                Values::Viewed(owner) => array = owner,
            }
        };
        if count == 0 { &mut [] } else { &mut storage.buffer_mut().values_mut()[offset..][..count] }
    }

    /// Whether this is a float array of the CPU that repeats one 1 by its strides.
    pub(crate) fn is_ones(&self) -> bool {
        let Layout { dims, strides, offset } = self.layout();
        let repeats = dims.iter().zip(strides.iter()).all(|(&size, &stride)| size == 1 || (size > 1 && stride == 0));
        let is_one = || match self.dtype() {
            DType::F32 => self.storage::<f32>()[*offset] == 1.0,
            DType::F64 => self.storage::<f64>()[*offset] == 1.0,
            _ => false,
        };
        repeats && self.device().is_cpu() && is_one()
    }

    /// The element at an index that the caller has checked.
    pub(crate) fn element<E: Element>(&self, index: &[usize]) -> E {
        E::from_bits(self.storage()[self.layout().position(index)])
    }
}
