//! The wgpu back end, for Metal, Vulkan and DirectX 12.
//!
//! As on CUDA, a device has one queue, and one lock over it and its memory. So work runs in the order in which any
//! thread gave it, and a buffer that a tensor lets go can serve the next kernel at once.

mod adapter;
mod buffers;
mod catalogue;
mod kernels;
mod launch;
mod pipelines;
mod queue;
mod source;

pub(crate) use source::every_shader;

use super::gpu::Outcome;
use super::gpu::faults::{Faults, Record};
use super::gpu::tables::Tables;
use super::{Array, Backend, DType, Device, DeviceUsage, Dims, Expression, Memory};
use crate::Result;
use adapter::{Abilities, Connection};
use buffers::Buffers;
use pipelines::Pipelines;
use queue::{Queue, Read};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Wgpu {
    name: String,
    description: String,
    abilities: Abilities,
    tables: Tables,
    state: Mutex<State>,
}

struct State {
    queue: Queue,
    buffers: Buffers,
    pipelines: Pipelines,
    faults: Faults,
    usage: DeviceUsage,
}

impl AsMut<Faults> for State {
    fn as_mut(&mut self) -> &mut Faults {
        &mut self.faults
    }
}

/// A device is opened once, and stays open for the life of the process.
pub(super) fn open(index: usize) -> Outcome<Device> {
    static OPEN: Mutex<BTreeMap<usize, &'static Wgpu>> = Mutex::new(BTreeMap::new());
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&known) = open.get(&index) {
        return Ok(Device(Some(known)));
    }
    let Connection { device, queue, abilities, description } = Connection::open(index)?;
    let state = Mutex::new(State {
        queue: Queue::new(&device, queue)?,
        buffers: Buffers::new(&device, &abilities)?,
        pipelines: Pipelines::new(device, abilities.dialect),
        faults: Faults::default(),
        usage: DeviceUsage::default(),
    });
    let opened = Wgpu { name: format!("wgpu:{index}"), description, abilities, tables: Tables::default(), state };
    Ok(Device(Some(*open.entry(index).or_insert(Box::leak(Box::new(opened))))))
}

impl Wgpu {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs what is queued, reads an array if there is one, and reports the first fault since the last time.
    fn finish(&self, download: Option<(&Array, &mut [u8])>) -> Result<()> {
        let State { queue, buffers, faults, usage, .. } = &mut *self.lock();
        let download = download.filter(|(source, _)| faults.can_read(source)).inspect(|_| usage.downloads += 1);
        let read = download.filter(|(_, bytes)| !bytes.is_empty()).map(|(source, bytes)| Read {
            buffer: buffers.get(buffer_of(source)),
            start: source.layout().offset * source.dtype().size(),
            bytes,
        });
        let mut record = Record::default();
        faults.note(queue.finish(read).map(|own| record = own));
        faults.report(&self.name, || Ok(record))
    }
}

/// The number of an array's buffer, or 0 if it has none.
fn buffer_of(array: &Array) -> u64 {
    array.memory().map_or(0, |memory| memory.address)
}

impl Backend for Wgpu {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> String {
        self.description.clone()
    }

    fn usage(&self) -> DeviceUsage {
        let State { queue, buffers: Buffers { cache, .. }, usage, .. } = &*self.lock();
        DeviceUsage { bytes_in_use: cache.in_use, bytes_cached: cache.cached, submissions: queue.submissions, ..*usage }
    }

    fn has_f64(&self) -> bool {
        self.abilities.has_f64
    }

    /// WGSL has no such type.
    fn allow_tf32(&self, _: bool) {}

    /// Kernels are always held back until there is a batch of them.
    fn begin_capture(&self) {}

    fn end_capture(&self) {
        self.lock().queue.flush();
    }

    fn synchronize(&self) -> Result<()> {
        self.finish(None)
    }

    fn has_fault(&self) -> bool {
        self.lock().faults.is_pending()
    }

    fn allocate(&'static self, dtype: DType, dims: Dims) -> Memory {
        let State { faults, buffers, queue, .. } = &mut *self.lock();
        faults.allocated(self, dtype, dims, |bytes| buffers.take(bytes, queue))
    }

    fn release(&self, address: u64, bytes: usize) {
        self.lock().buffers.give_back(address, bytes);
    }

    fn upload(&self, target: &Array, bytes: &[u8]) {
        let (State { queue, buffers, .. }, number) = (&mut *self.lock(), buffer_of(target));
        if number != 0 {
            queue.upload(number, buffers.get(number), bytes);
        }
    }

    fn download(&self, source: &Array, bytes: &mut [u8]) -> Result<()> {
        self.finish(Some((source, bytes)))
    }

    fn write(&self, target: &Array, source: &Array) {
        kernels::elements::write(self, target, source);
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
