//! What arrays share: their values, or the promise of them.
//!
//! The gradient of a slice is zeros around one part. Most are only added to a sum, which needs the part alone, so the
//! zeros are not written until they are read. The gradients of `T` slices then cost one pass over the tensor, not `T`.

use crate::device::{Array, Buffer, Dims, Memory};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub(super) enum Storage {
    Ready(Buffer),
    Deferred(Box<Deferred>),
    Remote(Box<Memory>),
    /// The bits of one element of a GPU's array. They travel with each kernel that reads them.
    #[cfg_attr(not(any(feature = "cuda", feature = "wgpu")), allow(dead_code))]
    Constant(u64),
}

pub(super) struct Deferred {
    /// The memory is taken at the start, so that reading cannot fail.
    unwritten: Mutex<Option<(Buffer, Patch)>>,
    written: OnceLock<Buffer>,
    write: Writer,
}

/// The kernel that fills a buffer with a patch and the zeros around it.
pub(super) type Writer = fn(&mut Buffer, &Patch);

/// The entries `start`, `start + step`, .. of an axis of a row-major array of sizes `dims`.
#[derive(Clone)]
pub(crate) struct Patch {
    pub part: Array,
    pub dims: Dims,
    pub axis: usize,
    pub start: usize,
    pub step: usize,
}

impl Deferred {
    fn unwritten(&self) -> MutexGuard<'_, Option<(Buffer, Patch)>> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    fn buffer(&self) -> &Buffer {
        self.written.get_or_init(|| {
            let (mut buffer, patch) = self.unwritten().take().expect("the values are written once");
            (self.write)(&mut buffer, &patch);
            buffer
        })
    }
}

#[cold]
fn not_on_host() -> ! {
    unreachable!("the CPU reads a GPU's array only after a download")
}

impl Storage {
    pub fn zeros_around(buffer: Buffer, patch: Patch, write: Writer) -> Storage {
        let unwritten = Mutex::new(Some((buffer, patch)));
        Storage::Deferred(Box::new(Deferred { unwritten, written: OnceLock::new(), write }))
    }

    /// The one part that is not zero, if the values have not been written yet.
    pub fn patch(&self) -> Option<Patch> {
        match self {
            Storage::Deferred(deferred) => deferred.unwritten().as_ref().map(|(_, patch)| patch.clone()),
            _ => None,
        }
    }

    #[inline]
    pub fn buffer(&self) -> &Buffer {
        match self {
            Storage::Ready(buffer) => buffer,
            Storage::Deferred(deferred) => indirect!(Deferred::buffer, &**deferred),
            _ => not_on_host(),
        }
    }

    #[inline]
    pub fn buffer_mut(&mut self) -> &mut Buffer {
        match self {
            Storage::Ready(buffer) => buffer,
            Storage::Deferred(deferred) => {
                indirect!(Deferred::buffer, &**deferred);
                deferred.written.get_mut().expect("the values were just written")
            }
            _ => not_on_host(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::{DType, cpu, kernels};

    #[test]
    fn adding_a_patch_does_not_write_its_zeros() {
        for dtype in [DType::F32, DType::BF16] {
            let values = |array: &Array| cpu::to_vec::<f64>(&cpu::cast(array, DType::F64).unwrap());
            let (part, dims) = (Array::full(dtype, [1, 2].into(), 2.0).unwrap(), [1, 5].into());
            let padded = kernels::zeros_around(Patch { part, dims, axis: 1, start: 1, step: 2 }).unwrap();
            let mut sum = Array::full(dtype, dims, 1.0).unwrap();
            cpu::add_assign(&mut sum, &padded).unwrap();
            assert_eq!(values(&sum), [1.0, 3.0, 1.0, 3.0, 1.0]);
            assert!(padded.patch().is_some());
            assert!(padded.view(padded.layout().sliced(1, 0, 4, 1)).patch().is_none());
            assert_eq!(values(&padded), [0.0, 2.0, 0.0, 2.0, 0.0]);
            assert!(padded.patch().is_none());
            // With no patch left, half floats are refused, and the caller widens them.
            let (is_added, expected) = (dtype == DType::F32, if dtype == DType::F32 { 5.0 } else { 3.0 });
            assert_eq!((cpu::add_assign(&mut sum, &padded).is_ok(), values(&sum)[1]), (is_added, expected));
        }
    }
}
