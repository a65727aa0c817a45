//! Host memory for tensors, recycled so that a steady training step asks the system for none.

use super::memcheck;
use bytemuck::Pod;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

type Block = Box<[u64]>;

/// In bytes.
pub(super) const CACHE_LINE: usize = 64;

/// Blocks up to this many bytes are recycled with their arrays, by each thread and with no lock.
const SMALL: usize = 16 << 10;

static LARGE_BLOCKS: Mutex<LargeBlocks> = Mutex::new(LargeBlocks::new());

/// Bytes aligned to a cache line. They start as stale values of an earlier tensor, never as uninitialised memory.
pub(crate) struct Buffer {
    block: Block,
    /// In words, the first aligned one.
    start: usize,
    bytes: usize,
}

impl Buffer {
    /// How many capacities the small buffers have.
    pub const SMALL_SIZES: usize = (SMALL / CACHE_LINE).ilog2() as usize + 1;

    /// The number of the capacity that holds this many bytes, if it is a small one.
    #[inline]
    pub fn small_size(bytes: usize) -> Option<usize> {
        (bytes <= SMALL).then(|| (usize::BITS - (bytes.saturating_sub(1) / CACHE_LINE).leading_zeros()) as usize)
    }

    /// `None` when the system has no such memory.
    pub fn new(bytes: usize) -> Option<Buffer> {
        let capacity = capacity_for(bytes)?;
        let block = if capacity <= SMALL { allocate(capacity) } else { large_blocks().take(capacity) }?;
        let start = block.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<u64>();
        let mut buffer = Buffer { block, start, bytes: 0 };
        buffer.resize(bytes);
        Some(buffer)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        size_of_val(&*self.block) - CACHE_LINE
    }

    /// The values are stale afterwards. Panics past the capacity.
    #[inline]
    pub fn resize(&mut self, bytes: usize) {
        assert!(bytes <= self.capacity());
        self.bytes = bytes;
        let first = self.start * size_of::<u64>();
        memcheck::lend(&self.block, first..first + bytes);
    }

    #[inline]
    pub fn values<T: Pod>(&self) -> &[T] {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        // SAFETY: `start` is a word within the block's spare cache line, and `bytes` is within the capacity. The block
        // was allocated as zeros, and any bytes are a `T`.
        unsafe { std::slice::from_raw_parts(self.block.as_ptr().add(self.start).cast(), self.bytes / size_of::<T>()) }
    }

    #[inline]
    pub fn values_mut<T: Pod>(&mut self) -> &mut [T] {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        // SAFETY: as in `values`.
        unsafe {
            std::slice::from_raw_parts_mut(self.block.as_mut_ptr().add(self.start).cast(), self.bytes / size_of::<T>())
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let capacity = self.capacity();
        if capacity > SMALL {
            large_blocks().put(capacity, std::mem::take(&mut self.block));
        }
    }
}

/// Rounds up, so that near sizes share blocks: to a power of two when small, and by under an eighth otherwise.
fn capacity_for(bytes: usize) -> Option<usize> {
    if bytes <= SMALL {
        return Some(bytes.next_power_of_two().max(CACHE_LINE));
    }
    bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 3)).filter(|&capacity| capacity < usize::MAX / 2)
}

fn allocate(capacity: usize) -> Option<Block> {
    let mut block = bytemuck::allocation::try_zeroed_slice_box((capacity + CACHE_LINE) / size_of::<u64>()).ok()?;
    prefer_huge_pages(&mut block);
    Some(block)
}

/// They take far fewer faults when first touched, and fewer misses of the TLB ever after.
fn prefer_huge_pages(_block: &mut Block) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = _block.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        let bytes = size_of_val(&**_block).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the pages lie inside the block, and this advice changes no contents. A refusal is harmless.
            unsafe { libc::madvise(_block.as_mut_ptr().byte_add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
}

fn large_blocks() -> MutexGuard<'static, LargeBlocks> {
    LARGE_BLOCKS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Idle blocks by capacity. Idle and live bytes together stay within twice the most that was ever live.
struct LargeBlocks {
    idle: BTreeMap<usize, Vec<(u64, Block)>>,
    idle_bytes: usize,
    live_bytes: usize,
    peak_bytes: usize,
    clock: u64,
}

impl LargeBlocks {
    const fn new() -> Self {
        LargeBlocks { idle: BTreeMap::new(), idle_bytes: 0, live_bytes: 0, peak_bytes: 0, clock: 0 }
    }

    fn take(&mut self, capacity: usize) -> Option<Block> {
        let live = self.live_bytes.checked_add(capacity)?;
        let block = match self.idle.get_mut(&capacity).and_then(Vec::pop) {
            Some((_, block)) => {
                self.idle_bytes -= capacity;
                block
            }
            None => {
                self.trim(self.peak_bytes.max(live).saturating_mul(2) - live);
                allocate(capacity).or_else(|| {
                    self.trim(0);
                    allocate(capacity)
                })?
            }
        };
        (self.live_bytes, self.peak_bytes) = (live, self.peak_bytes.max(live));
        Some(block)
    }

    fn put(&mut self, capacity: usize, block: Block) {
        self.clock += 1;
        self.live_bytes -= capacity;
        self.idle_bytes += capacity;
        self.idle.entry(capacity).or_default().push((self.clock, block));
    }

    /// Frees the blocks that have been idle longest.
    fn trim(&mut self, idle_limit: usize) {
        while self.idle_bytes > idle_limit {
            let stocked = self.idle.iter_mut().filter(|(_, blocks)| !blocks.is_empty());
            let Some((capacity, blocks)) = stocked.min_by_key(|(_, blocks)| blocks[0].0) else { return };
            blocks.remove(0);
            self.idle_bytes -= capacity;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_are_aligned_and_sized() {
        for bytes in [0, 4, 64, 100, SMALL, SMALL + 4, 1 << 20] {
            let buffer = Buffer::new(bytes).unwrap();
            assert_eq!(buffer.values::<u8>().len(), bytes);
            assert_eq!(buffer.values::<u8>().as_ptr().addr() % CACHE_LINE, 0);
        }
        assert!(Buffer::new(usize::MAX).is_none());
        for bytes in 0..=SMALL {
            assert_eq!(Buffer::small_size(bytes).map(|size| CACHE_LINE << size), capacity_for(bytes));
        }
    }

    /// As a small array is when it is recycled.
    fn shrunk() -> Buffer {
        let mut buffer = Buffer::new(8).unwrap();
        buffer.values_mut::<u8>().fill(1);
        buffer.resize(4);
        buffer
    }

    #[test]
    #[ignore = "tests/valgrind checks that this is reported"]
    fn planted_read_of_a_stale_value() {
        assert_eq!(shrunk().values::<u8>()[0], 1);
    }

    #[test]
    #[ignore = "tests/valgrind checks that this is reported"]
    fn planted_read_past_the_end() {
        let buffer = shrunk();
        assert_eq!(bytemuck::cast_slice::<_, u8>(&buffer.block[buffer.start..])[buffer.len()], 1);
    }

    #[test]
    fn a_freed_block_is_reused() {
        let mut blocks = LargeBlocks::new();
        let block = blocks.take(1 << 16).unwrap();
        let address = block.as_ptr();
        blocks.put(1 << 16, block);
        let again = blocks.take(1 << 16).unwrap();
        assert_eq!((again.as_ptr(), blocks.idle_bytes), (address, 0));
    }

    #[test]
    fn idle_blocks_stay_bounded_when_sizes_vary() {
        let mut blocks = LargeBlocks::new();
        for step in 1..200 {
            let capacity = capacity_for(SMALL + step * 9973).unwrap();
            let block = blocks.take(capacity).unwrap();
            blocks.put(capacity, block);
            assert!(blocks.idle_bytes <= 2 * capacity);
        }
    }
}
