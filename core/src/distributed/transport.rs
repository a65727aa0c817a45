//! Moving values between ranks: by NCCL for CUDA's arrays, and by MPI, through the host, for all else.
//!
//! Every rank makes the same calls with the same sizes. MPI itself ends the job if it fails.

use crate::Result;
#[cfg(feature = "cuda")]
use crate::device::cuda::nccl::{self, Nccl};
use crate::device::{Array, Device, with_float, with_width};
use crate::error::ensure;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use std::cell::OnceCell;

/// MPI counts a message's elements in an `i32`.
const LONGEST_MESSAGE: usize = 1 << 27;

pub(super) struct Transport {
    world: SimpleCommunicator,
    pub rank: usize,
    pub size: usize,
    /// The one GPU whose arrays have been sent.
    gpu: OnceCell<Device>,
    #[cfg(feature = "cuda")]
    nccl: OnceCell<Nccl>,
}

impl Transport {
    pub fn new() -> Transport {
        let world = SimpleCommunicator::world();
        Transport {
            rank: world.rank() as usize,
            size: world.size() as usize,
            world,
            gpu: OnceCell::new(),
            #[cfg(feature = "cuda")]
            nccl: OnceCell::new(),
        }
    }

    /// The words of each rank.
    pub fn gather<const N: usize>(&self, own: [u64; N]) -> Vec<[u64; N]> {
        let mut all = vec![[0; N]; self.size];
        self.world.all_gather_into(&own[..], all.as_flattened_mut());
        all
    }

    /// The largest value that any rank has at each position.
    pub fn maximum(&self, own: &[u64]) -> Vec<u64> {
        let mut most = vec![0; own.len()];
        self.world.all_reduce_into(own, &mut most[..], SystemOperation::max());
        most
    }

    /// Replaces these bytes with the root's.
    pub fn overwrite(&self, root: usize, bytes: &mut [u8]) {
        let root = self.world.process_at_rank(root as i32);
        bytes.chunks_mut(LONGEST_MESSAGE).for_each(|message| root.broadcast_into(message));
    }

    /// The root's text.
    pub fn text_of(&self, root: usize, own: &str) -> String {
        let (mut len, mut bytes) = ((own.len() as u64).to_le_bytes(), own.as_bytes().to_vec());
        self.overwrite(root, &mut len);
        bytes.resize(u64::from_le_bytes(len) as usize, 0);
        self.overwrite(root, &mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The root's values of a contiguous array.
    pub fn copy_from(&self, root: usize, array: Array) -> Result<Array> {
        let device = self.admit(&array)?;
        #[cfg(feature = "cuda")]
        if let Some(nccl) = self.nccl_for(device)? {
            return nccl.copy_from(root, array);
        }
        let mut host = if device.is_cpu() { array } else { array.on(Device::CPU)? };
        host.make_writable()?;
        with_width!(host.dtype(), T => self.overwrite(root, bytemuck::cast_slice_mut(host.values_mut::<T>())));
        host.on(device)
    }

    /// The sum over the ranks of a contiguous array of `f32` or `f64`.
    pub fn sum(&self, array: Array) -> Result<Array> {
        let device = self.admit(&array)?;
        #[cfg(feature = "cuda")]
        if let Some(nccl) = self.nccl_for(device)? {
            return nccl.sum(array);
        }
        let (own, mut sum) = (array.on(Device::CPU)?, Array::stale(array.dtype(), *array.dims())?);
        with_float!(own.dtype(), T => {
            let messages = own.values::<T>().chunks(LONGEST_MESSAGE);
            for (own, sum) in messages.zip(sum.values_mut::<T>().chunks_mut(LONGEST_MESSAGE)) {
                self.world.all_reduce_into(own, sum, SystemOperation::sum());
            }
        });
        sum.on(device)
    }

    /// The device of an array that is about to be sent.
    fn admit(&self, array: &Array) -> Result<Device> {
        let device = array.device();
        if !device.is_cpu() {
            let first = *self.gpu.get_or_init(|| device);
            ensure!(first == device, "a rank can use one GPU, but this one has tensors on {first} and on {device}");
        }
        Ok(device)
    }

    /// The ranks connect when they first send a CUDA array.
    #[cfg(feature = "cuda")]
    fn nccl_for(&self, device: Device) -> Result<Option<&Nccl>> {
        if self.size == 1 || !nccl::serves(device) {
            return Ok(None);
        }
        if self.nccl.get().is_none() {
            let nccl = Nccl::connect(device, self.rank, self.size, |id| self.overwrite(0, id))?;
            self.nccl.get_or_init(|| nccl);
        }
        Ok(self.nccl.get())
    }

    /// Waits for the GPU, if one is in use, and reports its faults.
    pub fn synchronize(&self) -> Result<()> {
        self.gpu.get().map_or(Ok(()), Device::synchronize)
    }

    /// For a job that has ended well. After a failure, closing NCCL might wait for a rank that is gone.
    pub fn close(self) -> Result<()> {
        #[cfg(feature = "cuda")]
        self.nccl.into_inner().map(Nccl::close).transpose()?;
        Ok(())
    }
}
