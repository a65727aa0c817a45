//! The cache of device memory. Asking the driver waits for the GPU, so a steady step must never ask.

use super::driver::{self, Explain};
use super::{Outcome, Queue};
use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

pub(super) struct Allocator {
    /// The free blocks of each size. The lowest goes first, so that a repeated step gets the same addresses again.
    free: BTreeMap<usize, BinaryHeap<Reverse<u64>>>,
    /// Off, each tensor has a block of exactly its size until it is dropped, so that a sanitiser sees every stray access.
    is_on: bool,
    pub in_use: usize,
    pub cached: usize,
}

impl Allocator {
    pub fn new() -> Allocator {
        let is_on = std::env::var_os("SHAPEGRAD_CUDA_NO_CACHE").is_none_or(|value| value.is_empty() || value == "0");
        Allocator { free: BTreeMap::new(), is_on, in_use: 0, cached: 0 }
    }

    /// Eight sizes to each doubling, so that sizes which vary share blocks and waste an eighth at most.
    fn block_size(&self, bytes: usize) -> usize {
        if !self.is_on {
            return bytes;
        }
        bytes.checked_next_multiple_of((1 << bytes.ilog2() >> 3).max(512)).unwrap_or(bytes)
    }

    pub fn take(&mut self, bytes: usize, queue: &mut Queue) -> Outcome<u64> {
        if bytes == 0 {
            return Ok(0);
        }
        let size = self.block_size(bytes);
        let address = match self.free.get_mut(&size).and_then(BinaryHeap::pop) {
            Some(Reverse(address)) => {
                self.cached -= size;
                address
            }
            None => self.grow(size, queue)?,
        };
        self.in_use += size;
        Ok(address)
    }

    fn grow(&mut self, size: usize, queue: &mut Queue) -> Outcome<u64> {
        const FULL: Result<u64, DriverError> = Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY));
        let mut block = driver::allocate(size);
        if block == FULL && self.cached > 0 {
            self.free_all(queue)?;
            block = driver::allocate(size);
        }
        if block == FULL {
            let (free, total) = result::mem_get_info().during("to measure its memory")?;
            let [size, held, free, total] =
                [size, self.in_use, free, total].map(|bytes| bytes as f64 / f64::from(1 << 20));
            return Err(format!(
                "out of memory: it needs {size:.1} MiB, tensors hold {held:.1} MiB, and {free:.1} of {total:.1} MiB are free"
            ));
        }
        block.during("to allocate")
    }

    pub fn give_back(&mut self, address: u64, bytes: usize, queue: &mut Queue) -> Outcome {
        let size = self.block_size(bytes);
        self.free.entry(size).or_default().push(Reverse(address));
        (self.in_use, self.cached) = (self.in_use - size, self.cached + size);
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
        self.cached = 0;
        for Reverse(address) in std::mem::take(&mut self.free).into_values().flatten() {
            // SAFETY: no tensor holds the block, no graph names it, and the stream has finished with it.
            unsafe { sys::cuMemFree_v2(address) }.during("to free memory")?;
        }
        Ok(())
    }
}
