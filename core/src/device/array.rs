//! Elements in storage, seen through a layout. It knows nothing of gradients.

use super::cpu::{self, Buffer};
use super::storage::Storage;
use super::{DType, Dims, Element, Layout, Patch, Stored, with_element};
use crate::{Error, Result};
use bytemuck::Pod;
use std::sync::Arc;

/// A strided view of shared storage. Storage changes only while one array alone holds it.
#[derive(Clone)]
pub struct Array {
    shared: Arc<Storage>,
    layout: Layout,
    dtype: DType,
}

impl Array {
    /// A row-major array of arbitrary values, for a kernel to overwrite.
    pub(crate) fn stale(dtype: DType, dims: Dims) -> Result<Array> {
        Array::allocate(dtype, dims, Storage::Ready)
    }

    /// Zeros around a part. They are written only if something reads them.
    pub(crate) fn zeros_around(patch: Patch) -> Result<Array> {
        Array::allocate(patch.part.dtype, patch.dims, |buffer| Storage::zeros_around(buffer, patch))
    }

    /// The part that [`zeros_around`](Self::zeros_around) was given, while this is the whole of that array, unread.
    pub(crate) fn patch(&self) -> Option<Patch> {
        self.shared.patch().filter(|patch| patch.dims.count() == self.dims().count() && self.layout.is_contiguous())
    }

    #[inline]
    fn allocate(dtype: DType, dims: Dims, storage: impl FnOnce(Buffer) -> Storage) -> Result<Array> {
        let refuse = |cause| Error::Allocation { sizes: dims.to_vec(), cause };
        let bytes = dims.checked_count().and_then(|count| count.checked_mul(dtype.size()));
        let bytes = bytes.ok_or_else(|| refuse("its size overflows"))?;
        let buffer = Buffer::new(bytes).ok_or_else(|| refuse("out of memory"))?;
        Ok(Array { shared: Arc::new(storage(buffer)), layout: Layout::row_major(dims), dtype })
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
        self.dtype
    }

    #[inline]
    pub(crate) fn dims(&self) -> &Dims {
        &self.layout.dims
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The same storage through another layout. Kernels check bounds, so a wrong layout panics at worst.
    pub(crate) fn view(&self, layout: Layout) -> Array {
        Array { shared: self.shared.clone(), layout, dtype: self.dtype }
    }

    /// A view where strides allow one, and a copy otherwise.
    pub(crate) fn reshaped(&self, dims: Dims) -> Result<Array> {
        self.clone().into_reshaped(dims)
    }

    pub(crate) fn into_reshaped(self, dims: Dims) -> Result<Array> {
        if dims == self.layout.dims {
            return Ok(self);
        }
        match self.layout.reshaped(dims) {
            Some(layout) => Ok(Array { layout, ..self }),
            None => Ok(Array { layout: Layout::row_major(dims), ..cpu::copy(&self)? }),
        }
    }

    /// Swaps the last two axes.
    pub(crate) fn transposed(mut self) -> Array {
        let last = self.layout.dims.len() - 1;
        self.layout.dims.swap(last - 1, last);
        self.layout.strides.swap(last - 1, last);
        self
    }

    pub(crate) fn contiguous(&self) -> Result<Array> {
        if self.layout.is_contiguous() { Ok(self.clone()) } else { cpu::copy(self) }
    }

    /// The whole storage, which the layout indexes.
    #[inline]
    pub(crate) fn storage<T: Pod>(&self) -> &[T] {
        debug_assert_eq!(size_of::<T>(), self.dtype.size());
        self.shared.buffer().values()
    }

    /// The elements in row-major order, if they lie that way.
    #[inline]
    pub(crate) fn as_slice<T: Pod>(&self) -> Option<&[T]> {
        match self.dims().count() {
            0 => Some(&[]),
            count => self.layout.is_contiguous().then(|| &self.storage()[self.layout.offset..][..count]),
        }
    }

    /// The elements of an array that is known to be contiguous.
    #[inline]
    pub(crate) fn values<T: Pod>(&self) -> &[T] {
        self.as_slice().expect("the array was made contiguous")
    }

    /// Whether [`values_mut`](Self::values_mut) may be called.
    pub(crate) fn is_writable(&self) -> bool {
        Arc::strong_count(&self.shared) == 1 && self.layout.is_contiguous()
    }

    /// Moves to storage of its own unless it has that already, so a value that another tensor saved never changes.
    pub(crate) fn make_writable(&mut self) -> Result<()> {
        if !self.is_writable() {
            *self = cpu::copy(self)?;
        }
        Ok(())
    }

    /// The elements of an array that is new or was made writable.
    #[inline]
    pub(crate) fn values_mut<T: Pod>(&mut self) -> &mut [T] {
        debug_assert!(size_of::<T>() == self.dtype.size() && self.layout.is_contiguous());
        let count = self.dims().count();
        let buffer = Arc::get_mut(&mut self.shared).expect("the array was made writable").buffer_mut();
        if count == 0 { &mut [] } else { &mut buffer.values_mut()[self.layout.offset..][..count] }
    }

    /// The element at an index that the caller has checked.
    pub(crate) fn element<E: Element>(&self, index: &[usize]) -> E {
        E::from_bits(self.storage()[self.layout.position(index)])
    }
}
