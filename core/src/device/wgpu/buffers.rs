//! The cache of buffers. A tensor has one of its own, as wgpu lets no kernel read and write the same buffer.

use super::adapter::{Abilities, guarded};
use super::queue::Queue;
use crate::device::gpu::Outcome;
use crate::device::gpu::cache::{Cache, block_size, mebibytes};
use std::collections::HashMap;
use wgpu::{Buffer, BufferUsages};

/// A GPU that shares the host's memory swaps long before it says that it is full. So the cache is emptied when it
/// would grow while it has this much more than tensors have ever held.
const MOST_EXCESS: usize = 512 << 20;

pub(super) struct Buffers {
    device: wgpu::Device,
    /// By number. None is given twice, and none is 0.
    all: HashMap<u64, Buffer>,
    last_number: u64,
    pub cache: Cache,
    largest: usize,
    peak: usize,
}

pub(super) fn create(device: &wgpu::Device, bytes: usize, usage: BufferUsages) -> Outcome<Buffer> {
    let wanted = wgpu::BufferDescriptor { label: None, size: bytes as u64, usage, mapped_at_creation: false };
    guarded(device, || device.create_buffer(&wanted))
}

/// For what kernels read and write.
pub(super) const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// The buffer that fills a kernel's binding when it has no array there.
pub(super) fn spare(binding: usize) -> u64 {
    binding as u64 + 1
}

impl Buffers {
    pub fn new(device: &wgpu::Device, abilities: &Abilities) -> Outcome<Buffers> {
        let spares = (0..abilities.most_arrays).map(|binding| Ok((spare(binding), create(device, 64, STORAGE)?)));
        let all: HashMap<_, _> = spares.collect::<Outcome<_>>()?;
        let (last_number, largest) = (all.len() as u64, abilities.largest_buffer);
        Ok(Buffers { device: device.clone(), all, last_number, cache: Cache::default(), largest, peak: 0 })
    }

    pub fn get(&self, number: u64) -> &Buffer {
        &self.all[&number]
    }

    fn block_size(&self, bytes: usize) -> usize {
        block_size(bytes).min(self.largest)
    }

    pub fn take(&mut self, bytes: usize, queue: &mut Queue) -> Outcome<u64> {
        if bytes > self.largest {
            let [bytes, largest] = [bytes, self.largest].map(mebibytes);
            return Err(format!("out of memory: it needs {bytes}, and the adapter allows {largest} for one tensor"));
        }
        let size = self.block_size(bytes);
        let number = self.cache.take(size).map_or_else(|| self.grow(size, queue), Ok)?;
        self.peak = self.peak.max(self.cache.in_use);
        Ok(number)
    }

    fn grow(&mut self, size: usize, queue: &mut Queue) -> Outcome<u64> {
        if self.cache.cached > self.peak.saturating_add(MOST_EXCESS) {
            self.free_all(queue);
        }
        let buffer = create(&self.device, size, STORAGE).or_else(|_| {
            self.free_all(queue);
            create(&self.device, size, STORAGE)
        });
        let buffer = buffer.map_err(|cause| format!("{}, and wgpu says: {cause}", self.cache.shortage(size)))?;
        self.last_number += 1;
        self.all.insert(self.last_number, buffer);
        self.cache.in_use += size;
        Ok(self.last_number)
    }

    pub fn give_back(&mut self, number: u64, bytes: usize) {
        self.cache.give_back(number, self.block_size(bytes));
    }

    fn free_all(&mut self, queue: &mut Queue) {
        queue.let_go_of_buffers();
        self.cache.drain().filter_map(|number| self.all.remove(&number)).for_each(|buffer| buffer.destroy());
    }
}
