//! The cache of device memory. Asking the driver waits for the GPU, so a steady step must never ask.

use super::driver::{self, Explain};
use super::{Outcome, Queue};
use crate::device::gpu::cache::{Cache, block_size, mebibytes};
use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};

pub(super) struct Allocator {
    pub cache: Cache,
    /// Off, each tensor has a block of exactly its size until it is dropped, so that a sanitiser sees every stray access.
    is_on: bool,
}

impl Allocator {
    pub fn new() -> Allocator {
        let is_on = std::env::var_os("SHAPEGRAD_CUDA_NO_CACHE").is_none_or(|value| value.is_empty() || value == "0");
        Allocator { cache: Cache::default(), is_on }
    }

    fn block_size(&self, bytes: usize) -> usize {
        if self.is_on { block_size(bytes) } else { bytes }
    }

    pub fn take(&mut self, bytes: usize, queue: &mut Queue) -> Outcome<u64> {
        let size = self.block_size(bytes);
        self.cache.take(size).map_or_else(|| self.grow(size, queue).inspect(|_| self.cache.in_use += size), Ok)
    }

    fn grow(&mut self, size: usize, queue: &mut Queue) -> Outcome<u64> {
        const FULL: Result<u64, DriverError> = Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY));
        let mut block = driver::allocate(size);
        if block == FULL && self.cache.cached > 0 {
            self.free_all(queue)?;
            block = driver::allocate(size);
        }
        if block == FULL {
            let (free, total) = result::mem_get_info().during("to measure its memory")?;
            return Err(format!(
                "{}, and {} of {} are free",
                self.cache.shortage(size),
                mebibytes(free),
                mebibytes(total)
            ));
        }
        block.during("to allocate")
    }

    pub fn give_back(&mut self, address: u64, bytes: usize, queue: &mut Queue) -> Outcome {
        self.cache.give_back(address, self.block_size(bytes));
        // Freeing would split a captured step.
        if queue.captures > 0 { Ok(()) } else { self.free_pending(queue) }
    }

    /// With the cache off, frees what has been given back.
    pub fn free_pending(&mut self, queue: &mut Queue) -> Outcome {
        if self.is_on { Ok(()) } else { self.free_all(queue) }
    }

    pub fn free_all(&mut self, queue: &mut Queue) -> Outcome {
        queue.flush()?;
        queue.forget_graphs()?;
        for address in self.cache.drain() {
            // SAFETY: no tensor holds the block, no graph names it, and the stream has finished with it.
            unsafe { sys::cuMemFree_v2(address) }.during("to free memory")?;
        }
        Ok(())
    }
}
