//! The books of a cache of device memory. Asking a driver is slow, so a steady step must never ask.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

#[derive(Default)]
pub(in crate::device) struct Cache {
    /// The free blocks of each size. The lowest goes first, so that a repeated step gets the same addresses again.
    free: BTreeMap<usize, BinaryHeap<Reverse<u64>>>,
    pub in_use: usize,
    pub cached: usize,
}

/// Eight sizes to each doubling, so that sizes which vary share blocks and waste an eighth at most.
pub(in crate::device) fn block_size(bytes: usize) -> usize {
    bytes.checked_next_multiple_of((1 << bytes.ilog2() >> 3).max(512)).unwrap_or(bytes)
}

pub(in crate::device) fn mebibytes(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

impl Cache {
    /// A free block of this size, which is then in use.
    pub fn take(&mut self, size: usize) -> Option<u64> {
        let Reverse(address) = self.free.get_mut(&size)?.pop()?;
        (self.in_use, self.cached) = (self.in_use + size, self.cached - size);
        Some(address)
    }

    pub fn give_back(&mut self, address: u64, size: usize) {
        self.free.entry(size).or_default().push(Reverse(address));
        (self.in_use, self.cached) = (self.in_use - size, self.cached + size);
    }

    /// Every free block, for the driver to have back.
    pub fn drain(&mut self) -> impl Iterator<Item = u64> {
        self.cached = 0;
        std::mem::take(&mut self.free).into_values().flatten().map(|Reverse(address)| address)
    }

    /// The start of the message for a block that cannot be had.
    pub fn shortage(&self, size: usize) -> String {
        format!("out of memory: it needs {}, tensors hold {}", mebibytes(size), mebibytes(self.in_use))
    }
}
