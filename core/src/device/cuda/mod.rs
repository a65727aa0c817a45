//! The CUDA back end.
//!
//! A device has one stream, and one lock over it and its memory. So work runs in the order in which any thread gave
//! it, and a block that a tensor lets go can serve the next kernel at once.

mod allocator;
mod blas;
mod driver;
mod kernels;
mod launch;
mod modules;
#[cfg(feature = "mpi")]
pub(crate) mod nccl;
mod operands;
mod queue;
pub(crate) mod source;
mod staging;

use super::gpu::faults::{Faults, Record};
use super::gpu::tables::Tables;
use super::gpu::{Outcome, address_of};
use super::{Array, Backend, DType, Device, DeviceUsage, Dims, Expression, Memory};
use crate::Result;
use allocator::Allocator;
use driver::{Context, Explain};
use modules::Modules;
use queue::Queue;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Cuda {
    name: String,
    context: Context,
    has_blas: bool,
    allows_tf32: AtomicBool,
    tables: Tables,
    state: Mutex<State>,
}

struct State {
    queue: Queue,
    allocator: Allocator,
    modules: Modules,
    faults: Faults,
    /// The address of the [`Record`].
    record: u64,
    usage: DeviceUsage,
}

impl AsMut<Faults> for State {
    fn as_mut(&mut self) -> &mut Faults {
        &mut self.faults
    }
}

/// A device is opened once, and stays open for the life of the process.
pub(super) fn open(index: usize) -> Outcome<Device> {
    static OPEN: Mutex<BTreeMap<usize, &'static Cuda>> = Mutex::new(BTreeMap::new());
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&cuda) = open.get(&index) {
        return Ok(Device(Some(cuda)));
    }
    let context = Context::open(index)?;
    let (queue, allocator) = (Queue::new()?, Allocator::new());
    let record = driver::allocate(size_of::<Record>()).during("to allocate")?;
    queue.zero(record, size_of::<Record>())?;
    let cuda = Box::leak(Box::new(Cuda {
        name: format!("cuda:{index}"),
        context,
        has_blas: queue.has_blas(),
        allows_tf32: AtomicBool::new(false),
        tables: Tables::default(),
        state: Mutex::new(State {
            faults: Faults::default(),
            record,
            queue,
            allocator,
            modules: Modules::default(),
            usage: DeviceUsage::default(),
        }),
    }));
    open.insert(index, cuda);
    Ok(Device(Some(cuda)))
}

impl Cuda {
    /// Takes the device for this thread.
    fn lock(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let bound = self.context.bind();
        state.faults.note(bound);
        state
    }

    /// Runs what is queued and then `read`, waits, and reports the first fault since the last time.
    fn finish(&self, read: impl FnOnce(&mut State) -> Outcome) -> Result<()> {
        let state = &mut *self.lock();
        let outcome = state.queue.flush().and_then(|()| read(state)).and_then(|()| state.queue.wait());
        state.faults.note(outcome);
        state.faults.report(&self.name, || {
            let mut record = Record::default();
            state.queue.download(state.record, bytemuck::bytes_of_mut(&mut record))?;
            if record != Record::default() {
                state.queue.zero(state.record, size_of::<Record>())?;
            }
            Ok(record)
        })
    }
}

/// The bytes that the driver may copy to or from an array. It cannot tell where one ends within a block.
fn byte_len(array: &Array) -> usize {
    assert!(array.is_contiguous(), "the driver copies a contiguous array");
    array.dims().count() * array.dtype().size()
}

impl Backend for Cuda {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> String {
        let with = |is_there| if is_there { "with" } else { "without" };
        format!("{}, {} cuBLAS, {} NVRTC", self.context.model, with(self.has_blas), with(modules::has_nvrtc()))
    }

    fn usage(&self) -> DeviceUsage {
        let State { queue, allocator, usage, .. } = &*self.lock();
        DeviceUsage {
            bytes_in_use: allocator.cache.in_use,
            bytes_cached: allocator.cache.cached,
            graph_replays: queue.replays,
            ..*usage
        }
    }

    fn has_f64(&self) -> bool {
        true
    }

    fn allow_tf32(&self, allowed: bool) {
        self.allows_tf32.store(allowed, Relaxed);
    }

    fn begin_capture(&self) {
        self.lock().queue.captures += 1;
    }

    fn end_capture(&self) {
        let state = &mut *self.lock();
        let outcome = state.queue.flush().and_then(|()| state.allocator.free_pending(&mut state.queue));
        state.queue.captures -= 1;
        state.faults.note(outcome);
    }

    fn synchronize(&self) -> Result<()> {
        self.finish(|_| Ok(()))
    }

    fn has_fault(&self) -> bool {
        self.lock().faults.is_pending()
    }

    fn allocate(&'static self, dtype: DType, dims: Dims) -> Memory {
        let State { faults, allocator, queue, .. } = &mut *self.lock();
        faults.allocated(self, dtype, dims, |bytes| allocator.take(bytes, queue))
    }

    fn release(&self, address: u64, bytes: usize) {
        let state = &mut *self.lock();
        let outcome = state.allocator.give_back(address, bytes, &mut state.queue);
        state.faults.note(outcome);
    }

    fn upload(&self, target: &Array, bytes: &[u8]) {
        assert_eq!(bytes.len(), byte_len(target), "an upload fills its array");
        if bytes.len() <= queue::LARGEST_ATTACHMENT && self.lock().queue.captures > 0 {
            return self.launch("copy", "copy_bytes").attach(bytes).write(target).size(bytes.len()).over(bytes.len());
        }
        let state = &mut *self.lock();
        if !target.is_lost() {
            let outcome = state.queue.upload(address_of(target), bytes);
            state.faults.note(outcome);
        }
    }

    fn download(&self, source: &Array, bytes: &mut [u8]) -> Result<()> {
        assert_eq!(bytes.len(), byte_len(source), "a download reads its whole array");
        self.finish(|state| {
            if !state.faults.can_read(source) {
                return Ok(());
            }
            state.usage.downloads += 1;
            state.queue.download(address_of(source), bytes)
        })
    }

    fn write(&self, target: &Array, source: &Array) {
        kernels::pointwise::write(self, target, source);
    }

    fn add(&self, a: &Array, b: &Array) -> Result<Array> {
        kernels::pointwise::add(self, a, b)
    }

    fn map(
        &self,
        expression: &'static Expression,
        dims: Dims,
        inputs: &[&Array],
        outputs: &[Option<Array>],
    ) -> Result<()> {
        kernels::pointwise::map(self, expression, dims, inputs, outputs)
    }

    fn attention_weights(&self, scores: &Array, diagonal: Option<isize>) -> Result<Array> {
        kernels::softmax::attention_weights(self, scores, diagonal)
    }
}
