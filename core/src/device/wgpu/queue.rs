//! Batches of dispatches, and copies to and from the host.
//!
//! A submission costs far more than a dispatch, so dispatches are held back until there are many or the host reads.
//! Their parameters travel in one upload, and a bind group is made once for each kernel and set of buffers.

use super::buffers::{Buffers, STORAGE, create};
use super::pipelines::Pipeline;
use crate::device::gpu::Outcome;
use crate::device::gpu::faults::Record;
use smallvec::SmallVec;
use std::collections::{HashMap, HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, PollType, SubmissionIndex};

const MOST_DISPATCHES: usize = 256;
/// The room for the parameters of one batch.
const PARAMETER_BYTES: usize = 256 << 10;
/// Past this many the host waits, which bounds the memory of uploads on their way.
const MOST_IN_FLIGHT: usize = 4;
/// The bytes of uploads that fill a batch.
const UPLOAD_BYTES: usize = 16 << 20;
/// The bytes of a download that come back at once, with the record. A download needs no other memory.
const READBACK_BYTES: usize = 1 << 20;
const MOST_BIND_GROUPS: usize = 1 << 14;
/// The words of the `Record` of `base.wgsl`.
type RecordWords = [u32; 6];

/// The numbers of a kernel's buffers, in the order of its bindings.
pub(super) type Bound = SmallVec<[u64; 8]>;

pub(super) struct Read<'a> {
    pub buffer: &'a Buffer,
    pub start: usize,
    pub bytes: &'a mut [u8],
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    parameters_at: u32,
    groups: u32,
}

pub(super) struct Queue {
    device: wgpu::Device,
    queue: wgpu::Queue,
    parameters: Buffer,
    record: Buffer,
    readback: Buffer,
    /// The words between the starts of two dispatches' parameters are a multiple of this.
    alignment: usize,
    batch: Vec<Dispatch>,
    words: Vec<u32>,
    /// The buffers that the batch uses.
    touched: HashSet<u64>,
    uploaded: usize,
    bind_groups: HashMap<(usize, Bound), wgpu::BindGroup>,
    in_flight: VecDeque<SubmissionIndex>,
    pub submissions: u64,
    /// Why work did not run. Nobody knows which tensors it left unwritten, so this is for good.
    broken: Arc<OnceLock<String>>,
}

impl Queue {
    pub fn new(device: &wgpu::Device, queue: wgpu::Queue) -> Outcome<Queue> {
        let broken = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (broken.clone(), broken.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, cause| drop(on_loss.set(format!("the GPU was lost: {cause}"))));
        Ok(Queue {
            parameters: create(device, PARAMETER_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            record: create(device, size_of::<RecordWords>(), STORAGE)?,
            readback: create(device, READBACK_BYTES, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
            alignment: device.limits().min_uniform_buffer_offset_alignment as usize / 4,
            device: device.clone(),
            queue,
            batch: Vec::new(),
            words: Vec::new(),
            touched: HashSet::new(),
            uploaded: 0,
            bind_groups: HashMap::new(),
            in_flight: VecDeque::new(),
            submissions: 0,
            broken,
        })
    }

    pub fn dispatch(&mut self, pipeline: &Pipeline, buffers: &Buffers, bound: &Bound, words: &[u32], groups: usize) {
        if size_of_val(&*self.words) + size_of_val(words) > PARAMETER_BYTES {
            self.flush();
        }
        if self.bind_groups.len() == MOST_BIND_GROUPS {
            self.bind_groups.clear();
        }
        let bind_group = self.bind_groups.entry((pipeline.number, bound.clone())).or_insert_with(|| {
            let size = wgpu::BufferSize::new(size_of_val(words) as u64);
            let parameters = BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.parameters, offset: 0, size });
            let arrays = bound.iter().map(|&number| buffers.get(number).as_entire_binding());
            let resources = [parameters, self.record.as_entire_binding()].into_iter().chain(arrays);
            let entries: Vec<_> =
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.layout,
                entries: &entries,
            })
        });
        self.batch.push(Dispatch {
            pipeline: pipeline.handle.clone(),
            bind_group: bind_group.clone(),
            parameters_at: size_of_val(&*self.words) as u32,
            groups: groups as u32,
        });
        self.words.extend_from_slice(words);
        self.words.resize(self.words.len().next_multiple_of(self.alignment), 0);
        self.touched.extend(bound);
        if self.batch.len() == MOST_DISPATCHES {
            self.flush();
        }
    }

    /// Fills the start of a buffer.
    pub fn upload(&mut self, number: u64, buffer: &Buffer, bytes: &[u8]) {
        // wgpu makes an upload before the next batch, which may still want what the buffer held for its last tensor.
        if self.touched.contains(&number) {
            self.flush();
        }
        let (whole_words, rest) = bytes.split_at(bytes.len() & !3);
        let last_word: Vec<u8> = rest.iter().copied().chain([0; 3]).take(rest.len().next_multiple_of(4)).collect();
        let mut start = 0;
        for piece in whole_words.chunks(UPLOAD_BYTES).chain(last_word.chunks(4)) {
            self.queue.write_buffer(buffer, start, piece);
            (start, self.uploaded) = (start + piece.len() as u64, self.uploaded + piece.len());
            if self.uploaded >= UPLOAD_BYTES {
                self.flush();
            }
        }
    }

    pub fn flush(&mut self) {
        if !self.batch.is_empty() || self.uploaded > 0 {
            self.submit(|_, _| ());
        }
    }

    /// Submits the batch, and after it what `copies` encodes.
    fn submit(&mut self, copies: impl FnOnce(&Queue, &mut CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if !self.batch.is_empty() {
            self.queue.write_buffer(&self.parameters, 0, bytemuck::cast_slice(&self.words));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for Dispatch { pipeline, bind_group, parameters_at, groups } in self.batch.drain(..) {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &bind_group, &[parameters_at]);
                pass.dispatch_workgroups(groups, 1, 1);
            }
        }
        copies(self, &mut encoder);
        self.words.clear();
        self.touched.clear();
        (self.uploaded, self.submissions) = (0, self.submissions + 1);
        self.in_flight.extend(self.queue.submit([encoder.finish()]));
        if self.in_flight.len() > MOST_IN_FLIGHT {
            let oldest = self.in_flight.pop_front();
            self.wait(oldest);
        }
    }

    /// Waits for a submission, or for all.
    fn wait(&mut self, submission_index: Option<SubmissionIndex>) {
        if submission_index.is_none() {
            self.in_flight.clear();
        }
        // wgpu panics if the GPU is lost during the wait.
        let poll = AssertUnwindSafe(|| self.device.poll(PollType::Wait { submission_index, timeout: None }));
        match catch_unwind(poll) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => drop(self.broken.set(error.to_string())),
            Err(_) => drop(self.broken.set("the GPU was lost".to_owned())),
        }
    }

    /// Finishes all work, and drops the bind groups, as buffers that they hold are about to be freed.
    pub fn let_go_of_buffers(&mut self) {
        self.flush();
        self.wait(None);
        self.bind_groups.clear();
    }

    /// Runs the batch, makes the read, and takes the record of a failed check. A small read needs only one wait.
    pub fn finish(&mut self, read: Option<Read<'_>>) -> Outcome<Record> {
        /// With room for the record, and for a part of a word at each end.
        const PIECE: usize = READBACK_BYTES - size_of::<RecordWords>() - 8;
        let Some(Read { buffer, start, bytes }) = read else { return self.fetch(None) };
        let mut record = None;
        for (index, bytes) in bytes.chunks_mut(PIECE).enumerate() {
            // No work runs after the first piece, so only its record says anything.
            record.get_or_insert(self.fetch(Some(Read { buffer, start: start + index * PIECE, bytes }))?);
        }
        record.map_or_else(|| self.fetch(None), Ok)
    }

    /// [`finish`](Self::finish) for a read that fits beside the record.
    fn fetch(&mut self, read: Option<Read<'_>>) -> Outcome<Record> {
        // A copy moves whole words.
        let (start, end) =
            read.as_ref().map_or((0, 0), |read| (read.start & !3, (read.start + read.bytes.len()).next_multiple_of(4)));
        let (len, record_len) = (end - start, size_of::<RecordWords>());
        self.submit(|queue, encoder| {
            encoder.copy_buffer_to_buffer(&queue.record, 0, &queue.readback, 0, record_len as u64);
            encoder.clear_buffer(&queue.record, 0, None);
            if let Some(read) = &read {
                encoder.copy_buffer_to_buffer(
                    read.buffer,
                    start as u64,
                    &queue.readback,
                    record_len as u64,
                    len as u64,
                );
            }
        });
        let mut words = RecordWords::default();
        self.with_mapped(self.readback.clone(), record_len + len, |mapped| {
            words = bytemuck::pod_read_unaligned(&mapped[..record_len]);
            if let Some(read) = read {
                read.bytes.copy_from_slice(&mapped[record_len + read.start - start..][..read.bytes.len()]);
            }
        })?;
        match words.map(u64::from) {
            [_, 0, check, position, low, high] => Ok([check, high << 32 | low, position]),
            _ => Err("llvmpipe cut a kernel short, as it allows a thread 65,535 rounds of its loops".to_owned()),
        }
    }

    /// Waits for all work, and shows `body` the start of a buffer.
    fn with_mapped(&mut self, buffer: Buffer, len: usize, body: impl FnOnce(&[u8])) -> Outcome {
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, ..len as u64, move |outcome| drop(sender.send(outcome)));
        self.wait(None);
        if let Some(cause) = self.broken.get() {
            return Err(format!("work failed, so no tensor can be trusted: {cause}"));
        }
        // Only the holder of the device's lock polls, so the answer has come.
        receiver.try_recv().map_err(cannot_download)?.map_err(cannot_download)?;
        let outcome = buffer.get_mapped_range(..len as u64).map(|mapped| body(&mapped));
        buffer.unmap();
        outcome.map_err(cannot_download)
    }
}

fn cannot_download(cause: impl std::fmt::Display) -> String {
    format!("cannot download: {cause}")
}
