//! Host memory for tensors, recycled so that a steady training step asks the system for none.

use bytemuck::Pod;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

type Block = Box<[u64]>;

const CACHE_LINE: usize = 64;
/// Blocks up to this many bytes are cached per thread, with no lock.
const SMALL: usize = 16 << 10;
/// The bytes that a thread keeps of each small size.
const SMALL_SHELF: usize = 256 << 10;
const SMALL_SIZES: usize = (SMALL / CACHE_LINE).ilog2() as usize + 1;

thread_local! {
    static SMALL_BLOCKS: RefCell<[Vec<Block>; SMALL_SIZES]> = const { RefCell::new([const { Vec::new() }; SMALL_SIZES]) };
}
static LARGE_BLOCKS: Mutex<LargeBlocks> = Mutex::new(LargeBlocks::new());

/// Bytes aligned to a cache line. They start as stale values of an earlier tensor, never as uninitialised memory.
pub(crate) struct Buffer {
    block: Block,
    /// In words, the first aligned one.
    start: usize,
    bytes: usize,
}

impl Buffer {
    /// `None` when the system has no such memory.
    pub fn new(bytes: usize) -> Option<Buffer> {
        let capacity = capacity_for(bytes)?;
        let block = if capacity <= SMALL {
            let cached = SMALL_BLOCKS.try_with(|shelves| shelves.borrow_mut()[shelf(capacity)].pop());
            cached.ok().flatten().or_else(|| allocate(capacity))?
        } else {
            large_blocks().take(capacity)?
        };
        let start = block.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<u64>();
        Some(Buffer { block, start, bytes })
    }

    #[inline]
    pub fn values<T: Pod>(&self) -> &[T] {
        &bytemuck::cast_slice(&self.block[self.start..])[..self.bytes / size_of::<T>()]
    }

    #[inline]
    pub fn values_mut<T: Pod>(&mut self) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.block[self.start..])[..self.bytes / size_of::<T>()]
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let block = std::mem::take(&mut self.block);
        let capacity = size_of_val(&*block) - CACHE_LINE;
        if capacity > SMALL {
            return large_blocks().put(capacity, block);
        }
        // While a thread ends its shelves may be gone, and the block is simply freed.
        let _ = SMALL_BLOCKS.try_with(|shelves| {
            let blocks = &mut shelves.borrow_mut()[shelf(capacity)];
            if blocks.len() * capacity < SMALL_SHELF {
                blocks.push(block);
            }
        });
    }
}

/// Rounds up, so that near sizes share blocks: to a power of two when small, and by under an eighth otherwise.
fn capacity_for(bytes: usize) -> Option<usize> {
    if bytes <= SMALL {
        return Some(bytes.next_power_of_two().max(CACHE_LINE));
    }
    bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 3)).filter(|&capacity| capacity < usize::MAX / 2)
}

fn shelf(capacity: usize) -> usize {
    (capacity / CACHE_LINE).ilog2() as usize
}

fn allocate(capacity: usize) -> Option<Block> {
    bytemuck::allocation::try_zeroed_slice_box((capacity + CACHE_LINE) / size_of::<u64>()).ok()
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
