//! The CUDA back end.
//!
//! A device has one stream, and one lock over it and its memory. So work runs in the order in which any thread gave
//! it, and a block that a tensor lets go can serve the next kernel at once.

mod allocator;
mod blas;
mod driver;
mod faults;
mod kernels;
mod launch;
mod modules;
#[cfg(feature = "mpi")]
pub(crate) mod nccl;
mod queue;
pub(crate) mod source;
mod staging;
mod tables;

use super::{Array, Backend, DType, Device, DeviceUsage, Dims, Expression, Memory};
use crate::{Error, Result};
use allocator::Allocator;
use driver::Context;
use faults::Faults;
use modules::Modules;
use queue::Queue;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use tables::Tables;

/// Why a call failed, in words.
type Outcome<T = ()> = std::result::Result<T, String>;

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
    usage: DeviceUsage,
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
    let cuda = Box::leak(Box::new(Cuda {
        name: format!("cuda:{index}"),
        context,
        has_blas: queue.has_blas(),
        allows_tf32: AtomicBool::new(false),
        tables: Tables::default(),
        state: Mutex::new(State {
            faults: Faults::new(&queue)?,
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
        state.faults.take(&state.queue).map_or(Ok(()), |cause| Err(Error::Device { device: self.name.clone(), cause }))
    }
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
            bytes_in_use: allocator.in_use,
            bytes_cached: allocator.cached,
            graph_replays: queue.replays,
            ..*usage
        }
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
        let (state, bytes) = (&mut *self.lock(), dims.count() * dtype.size());
        let mut memory = Memory { backend: self, address: 0, bytes, lost: OnceLock::new() };
        match state.allocator.take(bytes, &mut state.queue) {
            Ok(address) => memory.address = address,
            Err(cause) => {
                memory.lost = state.faults.raise(format!("cannot allocate {dims:?} of {dtype}: {cause}")).into()
            }
        }
        memory
    }

    fn release(&self, address: u64, bytes: usize) {
        let state = &mut *self.lock();
        let outcome = state.allocator.give_back(address, bytes, &mut state.queue);
        state.faults.note(outcome);
    }

    fn upload(&self, target: &Array, bytes: &[u8]) {
        if bytes.len() <= queue::LARGEST_ATTACHMENT && self.lock().queue.captures > 0 {
            return self.launch("copy", "copy_bytes").attach(bytes).write(target).size(bytes.len()).over(bytes.len());
        }
        let state = &mut *self.lock();
        if !target.is_lost() {
            let outcome = state.queue.upload(launch::address_of(target), bytes);
            state.faults.note(outcome);
        }
    }

    fn download(&self, source: &Array, bytes: &mut [u8]) -> Result<()> {
        self.finish(|state| {
            if let Some(cause) = source.memory().and_then(|memory| memory.lost.get()) {
                state.faults.repeat(cause);
                return Ok(());
            }
            state.usage.downloads += 1;
            state.queue.download(launch::address_of(source), bytes)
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
