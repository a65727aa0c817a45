//! Elements in storage, seen through a layout. It knows nothing of gradients.

mod create;
mod header;
mod storage;
mod view;

use super::{DType, Device, Dims, Element, Layout, Memory, kernels};
use crate::Result;
use bytemuck::Pod;
pub(crate) use create::bytes_of;
use header::{Shared, Values};
pub(crate) use storage::Patch;
use storage::Storage;

/// A strided view of shared storage. Storage changes only while one array alone holds it.
///
/// It is one pointer, since a layout is large and a small op would spend most of its time moving it.
#[derive(Clone)]
pub struct Array(Shared);

impl Array {
    /// The part that [`deferred`](Self::deferred) was given, while this is the whole of that array, unread.
    pub(crate) fn patch(&self) -> Option<Patch> {
        self.shared().patch().filter(|patch| self.0.run == Some(patch.dims.count()))
    }

    pub(super) fn memory(&self) -> Option<&Memory> {
        if let Storage::Remote(memory) = self.shared() { Some(memory) } else { None }
    }

    #[inline]
    pub(super) fn constant_bits(&self) -> Option<u64> {
        if let Storage::Constant(bits) = *self.shared() { Some(bits) } else { None }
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
    /// Returns false only on a GPU with no room for the copy. The array then stays as it was, and the next read says so.
    #[inline]
    pub(crate) fn make_writable(&mut self) -> Result<bool> {
        if !self.is_writable() {
            let copy = kernels::copy(self)?;
            if copy.is_lost() {
                return Ok(false);
            }
            *self = copy;
        }
        Ok(true)
    }

    /// [`make_writable`](Self::make_writable) for a parameter and its optimiser's state.
    #[inline]
    pub(super) fn make_writable_with(&mut self, state: &mut [&mut Array]) -> Result<bool> {
        state.iter_mut().try_fold(self.make_writable()?, |all, array| Ok(all & array.make_writable()?))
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
