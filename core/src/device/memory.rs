//! A GPU's memory, and moving arrays to and from it.
#![cfg_attr(not(any(feature = "cuda", feature = "wgpu")), allow(dead_code))]

use super::{Array, Backend, Device, with_width};
use crate::Result;
use bytemuck::{cast_slice, cast_slice_mut};
use std::sync::{Arc, OnceLock};

/// One allocation, which goes back to its device when dropped.
pub(crate) struct Memory {
    pub(super) backend: &'static dyn Backend,
    /// It is 0 if nothing was allocated.
    pub(super) address: u64,
    pub(super) bytes: usize,
    /// Why this holds no values: there was no room for it, or for something that it is computed from.
    pub(super) lost: OnceLock<Arc<str>>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.address != 0 {
            self.backend.release(self.address, self.bytes);
        }
    }
}

impl Array {
    /// The same values on a device. A move to the CPU waits for them, and reports any fault on the way.
    #[inline]
    pub(crate) fn on(&self, device: Device) -> Result<Array> {
        if self.device() == device { Ok(self.clone()) } else { self.moved(device) }
    }

    /// A new array from the CPU, on the default device.
    #[inline]
    pub(crate) fn placed(self) -> Result<Array> {
        let device = Device::default();
        if device.is_cpu() { Ok(self) } else { self.moved(device) }
    }

    fn moved(&self, device: Device) -> Result<Array> {
        // What a view repeats crosses once.
        let (mut layout, dims) = (*self.layout(), *self.dims());
        for (size, _) in layout.dims.iter_mut().zip(layout.strides.iter()).filter(|(_, stride)| **stride == 0) {
            *size = (*size).min(1);
        }
        let source = self.view(layout).contiguous()?;
        let mut result = Array::stale_on(device, self.dtype(), layout.dims)?;
        with_width!(self.dtype(), T => match (self.device().0, device.0) {
            (Some(from), None) => from.download(&source, cast_slice_mut(result.values_mut::<T>()))?,
            (_, Some(to)) => to.upload(&result, cast_slice(source.on(Device::CPU)?.values::<T>())),
            (None, None) => unreachable!("the array is on another device"),
        });
        (if layout.dims == dims { result } else { result.expanded(dims) }).or_fault()
    }

    /// For a function that can return an error: the fault that has left this new array with no values, if any has.
    #[inline]
    pub(crate) fn or_fault(self) -> Result<Array> {
        if self.is_lost() { self.device().synchronize().map(|()| self) } else { Ok(self) }
    }

    /// Whether a fault has left this array with no values.
    pub(crate) fn is_lost(&self) -> bool {
        self.memory().is_some_and(|memory| memory.lost.get().is_some())
    }
}
