//! Writing a kernel's `Parameters` field by field, binding its arrays, and queueing it.

use super::buffers::spare;
use super::catalogue::Kernel;
use super::pipelines::Signature;
use super::queue::Bound;
use super::source::Shader;
use super::{State, Wgpu, buffer_of};
use crate::device::gpu::faults::Arrays;
use crate::device::{Array, Check, DType, Dims, Layout, MAX_RANK, kernels};
use crate::{Error, Result};
use smallvec::SmallVec;

/// The words of a `Grid`.
const GRID: usize = 4;

#[must_use]
pub(super) struct Launch<'a> {
    gpu: &'a Wgpu,
    shader: Shader,
    words: Vec<u32>,
    bound: Bound,
    reads: usize,
    /// The word that is to have the number of this check, which is known only once the device is locked.
    check: Option<(usize, Check, Dims)>,
    /// Copies that were made for this launch, which must keep their buffers until it is queued.
    copies: SmallVec<[Array; 2]>,
    refusal: Option<Error>,
    pub arrays: Arrays<'a>,
}

impl Wgpu {
    pub(super) fn launch_shader(&self, shader: Shader) -> Launch<'_> {
        let (words, bound, copies) = (vec![0; GRID], Bound::new(), SmallVec::new());
        Launch {
            gpu: self,
            shader,
            words,
            bound,
            reads: 0,
            check: None,
            copies,
            refusal: None,
            arrays: Arrays::default(),
        }
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::Device { device: self.name.clone(), cause: cause.into() }
    }

    /// The kernel's form for the type that this array is computed in.
    pub(super) fn launch_for(&self, array: &Array, kernel: Kernel) -> Launch<'_> {
        self.launch_shader(Shader::Written(kernel, Some(array.dtype().computed_as())))
    }

    /// The threads in a workgroup.
    pub(super) fn threads(&self) -> usize {
        self.abilities.dialect.side.pow(2)
    }

    /// The threads that share a row of this length. Each takes about eight elements, or more of a long row.
    pub(super) fn team(&self, len: usize) -> usize {
        (len / 8).next_power_of_two().min(self.threads())
    }
}

/// A `Format`.
fn format(dtype: DType) -> [usize; 4] {
    let exponent_bits = match dtype {
        DType::F16 => 5,
        DType::BF16 | DType::F32 => 8,
        DType::F64 => 11,
        _ => 0,
    };
    [dtype.size(), exponent_bits, matches!(dtype, DType::I32 | DType::I64).into(), (dtype == DType::Bool).into()]
}

impl<'a> Launch<'a> {
    fn refuse(mut self, error: Error) -> Self {
        self.refusal.get_or_insert(error);
        self
    }

    pub fn word(mut self, word: u32) -> Self {
        self.words.push(word);
        self
    }

    /// Moves on to where WGSL puts a field that is aligned to so many bytes.
    pub fn align(mut self, bytes: usize) -> Self {
        self.words.resize(self.words.len().next_multiple_of(bytes / 4), 0);
        self
    }

    pub fn sizes(self, sizes: impl IntoIterator<Item = usize>) -> Self {
        sizes.into_iter().fold(self, |launch, size| match u32::try_from(size) {
            Ok(word) => launch.word(word),
            Err(_) => {
                let error = launch.gpu.error(format!("the size {size} is beyond a shader, which counts in 32 bits"));
                launch.refuse(error).word(0)
            }
        })
    }

    pub fn flag(self, flag: bool) -> Self {
        self.word(flag.into())
    }

    pub fn long(self, long: u64) -> Self {
        self.align(8).word(long as u32).word((long >> 32) as u32)
    }

    /// Numbers of the kernel's type.
    pub fn reals(self, numbers: impl IntoIterator<Item = f64>) -> Self {
        numbers.into_iter().fold(self, |launch, number| match launch.shader.dtype() {
            Some(DType::F64) => launch.long(number.to_bits()),
            _ => launch.word((number as f32).to_bits()),
        })
    }

    /// The number of a check of a tensor of these sizes.
    pub fn check(mut self, check: Check, dims: Dims) -> Self {
        self.check = Some((self.words.len(), check, dims));
        self.word(0)
    }

    /// An `Extent`, and an `Operand` for each array, seen through a layout of the sizes `dims`. It binds none of them.
    pub fn strided(self, dims: Dims, operands: &[(&Array, Layout)]) -> Self {
        let padded =
            |launch: Self, values: &Dims| launch.sizes(values.iter().copied().chain([0; MAX_RANK]).take(MAX_RANK));
        let mut layouts: SmallVec<[Layout; 4]> = operands.iter().map(|(_, layout)| *layout).collect();
        let extent = Layout::coalesce_together(dims, &mut layouts);
        let launch = padded(self.sizes([extent.len()]).align(16), &extent);
        operands.iter().zip(&layouts).fold(launch, |launch, ((array, _), layout)| {
            let constant = array.constant_bits();
            let launch = launch.long(constant.unwrap_or(0)).flag(constant.is_some());
            padded(launch.sizes([layout.offset]).sizes(format(array.dtype())), &layout.strides)
        })
    }

    fn bind(mut self, array: Option<&Array>) -> Self {
        self.bound.push(array.map(buffer_of).filter(|&number| number != 0).unwrap_or(spare(self.bound.len())));
        self
    }

    /// Binds the buffer of an array whose layout the kernel is told, or of none.
    pub fn read_view<'b>(mut self, array: impl Into<Option<&'b Array>>) -> Self {
        assert_eq!(self.reads, self.bound.len(), "what is read is bound first");
        let array = array.into().filter(|array| array.memory().is_some());
        array.inspect(|array| _ = self.arrays.read(array));
        self.reads += 1;
        self.bind(array)
    }

    /// Binds an array that the kernel indexes in row-major order from the start of its buffer, or none.
    pub fn read<'b>(mut self, array: impl Into<Option<&'b Array>>) -> Self {
        let array = array.into();
        match array.filter(|array| !array.is_contiguous() || array.layout().offset != 0).map(kernels::copy) {
            None => self.read_view(array),
            Some(Ok(copy)) => {
                self.copies.push(copy.clone());
                self.read_view(&copy)
            }
            Some(Err(error)) => self.refuse(error).read_view(None),
        }
    }

    /// Binds an array that the kernel writes, or none. It is new, or the kernel is told its layout.
    pub fn write(mut self, array: impl Into<Option<&'a Array>>) -> Self {
        let array = array.into();
        array.inspect(|array| _ = self.arrays.write(array));
        self.bind(array)
    }

    /// Binds a parameter or its state. If the launch fails they keep their values, so they are not lost.
    pub fn update(mut self, array: Option<&Array>) -> Self {
        self.arrays.updates = true;
        array.inspect(|array| _ = self.arrays.read(array));
        self.bind(array)
    }

    /// Runs a kernel that gives each task a thread.
    pub fn over(self, tasks: usize) -> Result<()> {
        self.by_teams(tasks, 1)
    }

    /// Runs a kernel that gives each task a team of this size.
    pub fn by_teams(self, tasks: usize, size: usize) -> Result<()> {
        let Launch { gpu, shader, mut words, bound, reads, check, copies: _copies, refusal, arrays } = self.align(16);
        let groups = tasks.div_ceil(gpu.threads() / size);
        if shader.dtype() == Some(DType::F64) && !gpu.abilities.has_f64 {
            return Err(
                gpu.error("this adapter cannot compute in f64; `cast` the tensor to f32, or move it to the CPU")
            );
        }
        // Arrays that are empty or lost may have any sizes, as no shader sees them.
        refusal.filter(|_| groups > 0 && !arrays.are_lost()).map_or(Ok(()), Err)?;
        if groups == 0 {
            return Ok(());
        }
        // Each task has an element of some buffer, so they are not too many to count.
        words[..GRID].copy_from_slice(&[0, tasks as u32, size as u32, 0]);
        let signature = Signature { parameter_bytes: size_of_val(&*words), reads, writes: bound.len() - reads };
        arrays.submit(&mut *gpu.lock(), |State { queue, buffers, pipelines, faults, usage }| {
            let pipeline = pipelines.get(shader, signature)?;
            check.inspect(|&(at, check, dims)| words[at] = faults.number(check, dims) as u32);
            for first in (0..groups).step_by(gpu.abilities.most_groups) {
                words[0] = first as u32;
                queue.dispatch(pipeline, buffers, &bound, &words, gpu.abilities.most_groups.min(groups - first));
            }
            usage.launches += 1;
            Ok(())
        });
        Ok(())
    }
}
