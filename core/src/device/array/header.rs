//! What an array points to. Small ones are kept for reuse with their values, so a small op does not allocate.

use super::storage::Storage;
use crate::device::{Array, Buffer, DType, Device, Layout};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{Ordering, fence};

pub(super) struct Header {
    pub layout: Layout,
    pub dtype: DType,
    pub device: Device,
    /// The number of elements, if they lie in memory in row-major order.
    pub run: Option<usize>,
    pub values: Values,
}

pub(super) enum Values {
    Own(Storage),
    /// Those of an array that has its own.
    Viewed(Array),
}

/// The bytes that a thread keeps of each small size.
const SHELF_BYTES: usize = 256 << 10;

thread_local! {
    static SHELVES: RefCell<[Vec<Arc<Header>>; Buffer::SMALL_SIZES]> =
        const { RefCell::new([const { Vec::new() }; Buffer::SMALL_SIZES]) };
}

/// A counted reference to a header. No weak one is ever made.
#[derive(Clone)]
pub(super) struct Shared(ManuallyDrop<Arc<Header>>);

impl Shared {
    #[inline]
    pub fn new(header: Header) -> Shared {
        Shared(ManuallyDrop::new(Arc::new(header)))
    }

    /// An idle array of the CPU with a buffer of this many bytes. The rest of its header is stale.
    #[inline]
    pub fn recycled(bytes: usize) -> Option<Shared> {
        let size = Buffer::small_size(bytes)?;
        let mut shared = Shared(ManuallyDrop::new(SHELVES.try_with(|shelves| shelves.borrow_mut()[size].pop()).ok()??));
        let Values::Own(Storage::Ready(buffer)) = &mut shared.get_mut()?.values else { return None };
        buffer.resize(bytes);
        Some(shared)
    }

    #[inline]
    pub fn is_unique(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// [`Arc::get_mut`] without its atomic write, which only guards against weak references.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut Header> {
        if !self.is_unique() {
            return None;
        }
        fence(Ordering::Acquire);
        // SAFETY: this is the only reference, and it is borrowed exclusively. The fence pairs with the release by which
        // any other was dropped.
        Some(unsafe { &mut *Arc::as_ptr(&self.0).cast_mut() })
    }
}

impl Deref for Shared {
    type Target = Header;
    #[inline]
    fn deref(&self) -> &Header {
        &self.0
    }
}

impl Drop for Shared {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        release(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

#[inline(never)]
fn release(header: Arc<Header>) {
    if Arc::strong_count(&header) == 1
        && let Values::Own(Storage::Ready(buffer)) = &header.values
        && let Some(size) = Buffer::small_size(buffer.len())
    {
        let bytes = buffer.capacity() + size_of::<Header>();
        // While a thread ends its shelves may be gone, and the array is simply freed.
        _ = SHELVES.try_with(|shelves| {
            let shelf = &mut shelves.borrow_mut()[size];
            if shelf.len() * bytes < SHELF_BYTES {
                shelf.push(header);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_array_is_reused_under_other_sizes_once_nothing_holds_it() {
        let first = Array::full(DType::F32, [5, 6].into(), 1.0).unwrap();
        let (address, view) = (first.values::<f32>().as_ptr().addr(), first.expanded([2, 5, 6].into()));
        drop(first);
        let second = Array::full(DType::F64, [13].into(), 2.0).unwrap();
        assert_ne!(second.values::<f64>().as_ptr().addr(), address);
        assert_eq!(view.element::<f32>(&[1, 4, 5]), 1.0);
        drop(view);
        let third = Array::full(DType::F64, [13].into(), 3.0).unwrap();
        assert_eq!((third.values::<f64>().as_ptr().addr(), third.storage::<f64>()), (address, &[3.0; 13][..]));
    }

    #[test]
    fn a_thread_keeps_a_bounded_number() {
        drop(Vec::from_iter((0..5000).map(|_| Array::stale(DType::F32, [1].into()))));
        assert!(SHELVES.with_borrow(|shelves| (1..SHELF_BYTES / size_of::<Header>()).contains(&shelves[0].len())));
    }
}
