//! Uploads through pinned memory, which the GPU reads while the host goes on.

use super::Outcome;
use super::driver::Explain;
use cudarc::driver::result;
use cudarc::driver::sys::{self, CUevent_flags};

const SEGMENT: usize = 2 << 20;
const SEGMENTS: usize = 4;

/// A ring of segments. One is written again only after the GPU has read it.
pub(super) struct Staging {
    memory: *mut u8,
    /// For each segment, the point in the stream after its last copy.
    read: Vec<sys::CUevent>,
    segment: usize,
    used: usize,
}

impl Staging {
    pub fn new() -> Outcome<Staging> {
        // SAFETY: the memory is written before it is read, and never freed.
        let memory = unsafe { result::malloc_host(SEGMENTS * SEGMENT, 0) }.during("to pin memory")?.cast();
        let read = (0..SEGMENTS).map(|_| result::event::create(CUevent_flags::CU_EVENT_DISABLE_TIMING));
        Ok(Staging { memory, read: read.collect::<Result<_, _>>().during("to make an event")?, segment: 0, used: 0 })
    }

    /// `address` has room for the bytes.
    pub fn upload(&mut self, stream: sys::CUstream, address: u64, bytes: &[u8]) -> Outcome {
        for (part, address) in bytes.chunks(SEGMENT).zip((address..).step_by(SEGMENT)) {
            if self.used + part.len() > SEGMENT {
                self.advance(stream)?;
            }
            // SAFETY: the range lies in the current segment, past all that is queued from it. Its copies of the last
            // time round have finished, and it is not written again until this one has.
            unsafe {
                let staged = self.memory.add(self.segment * SEGMENT + self.used);
                staged.copy_from_nonoverlapping(part.as_ptr(), part.len());
                sys::cuMemcpyHtoDAsync_v2(address, staged.cast(), part.len(), stream)
            }
            .during("to upload")?;
            self.used += part.len().next_multiple_of(256);
        }
        Ok(())
    }

    fn advance(&mut self, stream: sys::CUstream) -> Outcome {
        let next = (self.segment + 1) % SEGMENTS;
        // SAFETY: the events and the stream are never destroyed. Waiting for an event that was never recorded returns at once.
        unsafe {
            sys::cuEventRecord(self.read[self.segment], stream).during("to mark an upload")?;
            sys::cuEventSynchronize(self.read[next]).during("while running earlier work")?;
        }
        (self.segment, self.used) = (next, 0);
        Ok(())
    }
}
