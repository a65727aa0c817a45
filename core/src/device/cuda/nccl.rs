//! Sums and broadcasts between the GPUs of several processes, by NCCL. They join the device's one stream, so the host
//! does not wait for them.

use super::{Cuda, Outcome};
use crate::device::gpu::address_of;
use crate::device::{Array, DType, Device};
use crate::{Error, Result};
use cudarc::nccl::sys::{self, ncclDataType_t as DataType, ncclResult_t as Status};
use std::any::Any;
use std::ffi::c_void;
use std::ptr::{null_mut, without_provenance_mut};

/// cudarc does not try the name `libnccl.so.2`.
const MISSING: &str = "training on several GPUs needs NCCL, but the system cannot load libnccl.so; install NVIDIA's \
                       libnccl-dev, or put a link of that name to libnccl.so.2 on the library path";

/// One GPU's end of a communicator.
pub(crate) struct Nccl {
    cuda: &'static Cuda,
    communicator: sys::ncclComm_t,
}

fn cuda_of(device: Device) -> Option<&'static Cuda> {
    (device.0? as &dyn Any).downcast_ref()
}

/// Whether this is a CUDA device.
pub(crate) fn serves(device: Device) -> bool {
    cuda_of(device).is_some()
}

fn explain(status: Status, action: &str) -> Outcome {
    match status {
        Status::ncclSuccess => Ok(()),
        _ => Err(format!("NCCL failed {action}: {status:?}; set NCCL_DEBUG=WARN for its own account")),
    }
}

impl Cuda {
    /// Gives the stream all that is held back, and then makes a call to NCCL with the context current.
    fn call_nccl(&self, action: &str, call: impl FnOnce(sys::cudaStream_t) -> Status) -> Result<()> {
        let queue = &mut self.lock().queue;
        let outcome = queue.flush().and_then(|()| explain(call(queue.stream.cast()), action));
        outcome.map_err(|cause| Error::Device { device: self.name.clone(), cause })
    }
}

impl Nccl {
    /// Every rank calls this with a device that NCCL [`serves`]. `share` replaces bytes with those of rank 0.
    pub fn connect(device: Device, rank: usize, size: usize, share: impl FnOnce(&mut [u8])) -> Result<Nccl> {
        let cuda = cuda_of(device).expect("the device is a CUDA one");
        // SAFETY: this opens NVIDIA's library, whose initialisers have no preconditions.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::Device { device: cuda.name.clone(), cause: MISSING.to_owned() });
        }
        let (mut id, mut communicator) = (sys::ncclUniqueId { internal: [0; 128] }, null_mut());
        if rank == 0 {
            // SAFETY: the pointer is to a live id. Every NCCL 2 has the symbols that this file uses.
            cuda.call_nccl("to start", |_| unsafe { sys::ncclGetUniqueId(&raw mut id) })?;
        }
        share(bytemuck::cast_slice_mut(&mut id.internal));
        // SAFETY: the pointer is to a live handle, and the id is one that NCCL made.
        let init = |_| unsafe { sys::ncclCommInitRank(&raw mut communicator, size as i32, id, rank as i32) };
        cuda.call_nccl("to connect the ranks, of which each needs a GPU of its own", init)?;
        Ok(Nccl { cuda, communicator })
    }

    /// The sum over the ranks of an array of `f32` or `f64`.
    pub fn sum(&self, array: Array) -> Result<Array> {
        let data = match array.dtype() {
            DType::F32 => DataType::ncclFloat32,
            DType::F64 => DataType::ncclFloat64,
            other => unreachable!("{other} is widened before it is added"),
        };
        let (count, sum) = (array.dims().count(), sys::ncclRedOp_t::ncclSum);
        // SAFETY: the address is of `count` such elements. See `in_place` for the rest.
        self.in_place("to add gradients", array, |values, stream| unsafe {
            sys::ncclAllReduce(values, values, count, data, sum, self.communicator, stream)
        })
    }

    /// The root's values of an array.
    pub fn copy_from(&self, root: usize, array: Array) -> Result<Array> {
        let bytes = array.dims().count() * array.dtype().size();
        // SAFETY: the address is of that many bytes. See `in_place` for the rest.
        self.in_place("to broadcast", array, |values, stream| unsafe {
            sys::ncclBroadcast(values, values, bytes, DataType::ncclUint8, root as i32, self.communicator, stream)
        })
    }

    /// `call` gets the address of contiguous device memory that no other array sees. Should the array be dropped, only
    /// later work on the same stream can have that memory.
    fn in_place(
        &self,
        action: &str,
        mut array: Array,
        call: impl FnOnce(*mut c_void, sys::cudaStream_t) -> Status,
    ) -> Result<Array> {
        array.make_writable()?;
        // After a fault the array may have no memory, and its values must not reach the other ranks.
        if array.is_lost() || array.device().has_fault() {
            array.device().synchronize()?;
        }
        assert!(array.is_writable() && !array.is_lost(), "only a fault leaves an array without memory of its own");
        let values = without_provenance_mut(address_of(&array) as usize);
        self.cuda.call_nccl(action, |stream| call(values, stream)).map(|()| array)
    }

    /// The stream is idle.
    pub fn close(self) -> Result<()> {
        // SAFETY: this takes the one handle of the communicator.
        self.cuda.call_nccl("to close", |_| unsafe { sys::ncclCommDestroy(self.communicator) })
    }
}
