//! Writing a kernel's parameter, word by word in the order of its struct, and queueing the kernel.

use super::modules::{Function, Name};
use super::queue::Command;
use super::{Cuda, Outcome, State};
use crate::device::gpu::faults::Arrays;
use crate::device::{Array, Check, Dims};
use smallvec::SmallVec;

/// The threads in a block, unless a kernel says otherwise.
pub(super) const THREADS: usize = 256;

pub(super) enum Kernel {
    Shipped(Name),
    Compiled(Function),
}

/// A word that is known only once the device is locked.
enum Blank<'a> {
    /// An address, followed by a number. During a capture the number moves to that address.
    Varying,
    Attachment(&'a [u8]),
    Record,
    Number(Check, Dims),
}

#[must_use]
pub(super) struct Launch<'a> {
    cuda: &'a Cuda,
    kernel: Kernel,
    words: Vec<u64>,
    blanks: SmallVec<[(usize, Blank<'a>); 2]>,
    pub arrays: Arrays<'a>,
}

impl Cuda {
    pub(super) fn submit(&self, arrays: Arrays<'_>, command: impl FnOnce(&mut State) -> Outcome<Command>) {
        arrays.submit(&mut *self.lock(), |state| {
            state.queue.reserve()?;
            let command = command(state)?;
            state.queue.submit(command).map(|()| state.usage.launches += 1)
        });
    }

    pub(super) fn launch_kernel(&self, kernel: Kernel) -> Launch<'_> {
        Launch { cuda: self, kernel, words: Vec::with_capacity(48), blanks: SmallVec::new(), arrays: Arrays::default() }
    }

    pub(super) fn launch(&self, module: &'static str, kernel: &'static str) -> Launch<'_> {
        self.launch_kernel(Kernel::Shipped((module, kernel, None)))
    }

    /// The kernel's form for the type that this array is computed in.
    pub(super) fn launch_for(&self, array: &Array, module: &'static str, kernel: &'static str) -> Launch<'_> {
        self.launch_kernel(Kernel::Shipped((module, kernel, Some(array.dtype().computed_as()))))
    }

    /// The blocks of a launch. Past a few waves, more would only cost their starts: each kernel loops over its grid.
    pub(super) fn blocks(&self, wanted: usize) -> usize {
        wanted.min(self.context.multiprocessors * 64)
    }

    /// About as many threads as run at once.
    pub(super) fn width(&self) -> usize {
        self.context.multiprocessors * 1024
    }
}

/// The threads that share each of some rows.
#[derive(Clone, Copy)]
pub(super) struct Teams {
    pub rows: usize,
    pub size: usize,
}

impl Teams {
    /// A thread takes about four elements of a row, up to a warp's worth. Only a long row pays for a block's barriers.
    pub fn new(rows: usize, len: usize) -> Teams {
        let size = match len {
            ..=1024 => len.div_ceil(4).next_power_of_two().min(32),
            1025..=8192 => THREADS,
            _ => 1024,
        };
        Teams { rows, size }
    }
}

impl<'a> Launch<'a> {
    pub fn word(mut self, word: u64) -> Self {
        self.words.push(word);
        self
    }

    pub fn size(self, size: usize) -> Self {
        self.word(size as u64)
    }

    pub fn sizes(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        sizes.into_iter().fold(self, Launch::size)
    }

    pub fn flag(self, flag: bool) -> Self {
        self.word(flag.into())
    }

    pub fn reals(self, numbers: impl IntoIterator<Item = f64>) -> Self {
        numbers.into_iter().map(f64::to_bits).fold(self, Launch::word)
    }

    fn blank(mut self, blank: Blank<'a>) -> Self {
        self.blanks.push((self.words.len(), blank));
        self.word(0)
    }

    /// A `Varying`.
    pub fn varying(self, bits: u64) -> Self {
        self.blank(Blank::Varying).word(bits)
    }

    /// The address of a copy of these bytes.
    pub fn attach(self, bytes: &'a [u8]) -> Self {
        self.blank(Blank::Attachment(bytes))
    }

    /// The address of the record of a failed check.
    pub fn record(self) -> Self {
        self.blank(Blank::Record)
    }

    /// A `Check` of a tensor of these sizes.
    pub fn check(self, check: Check, dims: Dims) -> Self {
        self.record().blank(Blank::Number(check, dims))
    }

    /// The address of a contiguous array, or null.
    pub fn read<'b>(mut self, array: impl Into<Option<&'b Array>>) -> Self {
        let array = array.into().inspect(|array| assert!(array.is_contiguous(), "the kernel takes a contiguous array"));
        let address = array.map_or(0, |array| self.arrays.read(array));
        self.word(address)
    }

    /// The address of a contiguous array that the kernel fills, or null.
    pub fn write(mut self, array: impl Into<Option<&'a Array>>) -> Self {
        let array = array.into();
        array.inspect(|array| _ = self.arrays.write(array));
        self.read(array)
    }

    pub fn teams(self, teams: Teams) -> Self {
        self.sizes([teams.rows, teams.size])
    }

    /// Runs a kernel that loops over this many tasks, one to a thread.
    pub fn over(self, tasks: usize) {
        self.run(tasks.div_ceil(THREADS), tasks.min(THREADS).next_multiple_of(32));
    }

    /// Runs a kernel that gives each row a team.
    pub fn by(self, Teams { rows, size }: Teams) {
        let threads = if size > 32 { size } else { rows.saturating_mul(size).min(THREADS).next_multiple_of(32) };
        self.run(rows.div_ceil((threads / size).max(1)), threads);
    }

    pub fn run(self, blocks: usize, threads: usize) {
        let Launch { cuda, kernel, mut words, blanks, arrays } = self;
        if blocks == 0 {
            return;
        }
        cuda.submit(arrays, |State { queue, modules, faults, record, allocator, .. }| {
            let function = match kernel {
                // The driver needs memory to load a kernel, and the cache may hold it all.
                Kernel::Shipped(name) => modules
                    .function(name)
                    .or_else(|_| allocator.free_all(queue).and_then(|()| modules.function(name)))?,
                Kernel::Compiled(function) => function,
            };
            assert_eq!(size_of_val(&*words), function.bytes, "the host and the kernel agree on its parameter");
            for (at, blank) in blanks {
                words[at] = match blank {
                    Blank::Varying if queue.captures == 0 => 0,
                    Blank::Varying => queue.attach(&std::mem::take(&mut words[at + 1]).to_le_bytes()),
                    Blank::Attachment(bytes) => queue.attach(bytes),
                    Blank::Record => *record,
                    Blank::Number(check, dims) => faults.number(check, dims),
                };
            }
            Ok(Command::Kernel {
                function: function.handle,
                blocks: cuda.blocks(blocks) as u32,
                threads: threads as u32,
                words,
            })
        });
    }
}
