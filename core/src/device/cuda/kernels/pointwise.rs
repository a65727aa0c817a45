//! Pointwise kernels: copies, the ops of the table and users' formulas.

use crate::Result;
use crate::device::cuda::launch::{Kernel, Launch, THREADS};
use crate::device::cuda::operands::{is_aligned, lanes};
use crate::device::cuda::{Cuda, source};
use crate::device::gpu::tables::Table;
use crate::device::{Array, DType, Dims, Expression};
use smallvec::SmallVec;

/// Runs a kernel of `map.cuh`.
fn run_map<'a>(launch: Launch<'a>, dims: Dims, inputs: &[&Array], outputs: &[Option<&'a Array>]) {
    let Some(dtype) = outputs.iter().flatten().next().map(|output| output.dtype()) else { return };
    let launch = launch.broadcast(dims, Some(dtype as u64), inputs);
    outputs.iter().copied().fold(launch, Launch::write).over(dims.count().div_ceil(lanes(dtype)));
}

pub(in crate::device::cuda) fn write(cuda: &Cuda, target: &Array, source: &Array) {
    let (from, to, dims) = (source.dtype(), target.dtype(), *target.dims());
    // The way through `f32` is four times as wide, but would change the bits of a half float's NaN.
    let is_exact = from.is_float() && from.computed_as() == to.computed_as() && (from != to || from.size() > 2);
    if is_exact && target.is_contiguous() && is_aligned(target) {
        return run_map(cuda.launch_for(target, "copy", "Identity"), dims, &[source], &[Some(target)]);
    }
    let mut launch = cuda.launch("copy", "copy");
    launch.arrays.write(target);
    launch.broadcast(dims, None, &[source, target]).over(dims.count());
}

pub(in crate::device::cuda) fn add(cuda: &Cuda, a: &Array, b: &Array) -> Result<Array> {
    let sum = a.fresh_like()?;
    run_map(cuda.launch_for(a, "copy", "Accumulate"), *a.dims(), &[a, b], &[Some(&sum)]);
    Ok(sum)
}

pub(in crate::device::cuda) fn map(
    cuda: &Cuda,
    expression: &'static Expression,
    dims: Dims,
    inputs: &[&Array],
    outputs: &[Option<Array>],
) -> Result<()> {
    let wide = inputs[0].dtype().computed_as();
    let outputs: SmallVec<[_; 3]> = outputs.iter().map(Option::as_ref).collect();
    let kernel = match &expression.symbol {
        Some(symbol) => {
            Some(Kernel::Shipped((if wide == DType::F64 { "map_f64" } else { "map_f32" }, symbol, Some(wide))))
        }
        None => cuda.lock().modules.compiled(expression, wide).map(Kernel::Compiled),
    };
    let Some(kernel) = kernel else { return interpret(cuda, expression, dims, inputs, &outputs) };
    run_map(cuda.launch_kernel(kernel), dims, inputs, &outputs);
    Ok(())
}

fn interpret(
    cuda: &Cuda,
    expression: &'static Expression,
    dims: Dims,
    inputs: &[&Array],
    outputs: &[Option<&Array>],
) -> Result<()> {
    /// As in `interpret.cu`.
    const MAX_OPERANDS: usize = 16;
    const NEAR_REGISTERS: usize = 32;
    /// The words of an `Operand`.
    const OPERAND: usize = 4 + crate::device::MAX_RANK;
    crate::error::ensure!(inputs.len() <= MAX_OPERANDS, "without NVRTC, a pointwise function has at most 14 arguments");
    let ((code, registers), like) = (source::instructions(expression), inputs[0]);
    let len = code.len();
    let program = cuda.tables.get(like.device(), Table::Program(std::ptr::from_ref(expression).addr()), || code)?;
    let blocks = dims.count().min(cuda.width()).div_ceil(THREADS);
    let far =
        like.fresh(like.dtype().computed_as(), [registers.saturating_sub(NEAR_REGISTERS), blocks * THREADS].into())?;

    let launch = cuda.launch_for(like, "interpret", "interpret").broadcast(dims, Some(like.dtype() as u64), inputs);
    let launch = launch.sizes(std::iter::repeat_n(0, (MAX_OPERANDS - inputs.len()) * OPERAND));
    let launch = outputs.iter().copied().chain([None; MAX_OPERANDS]).take(MAX_OPERANDS).fold(launch, Launch::write);
    launch.read(&program).size(len).write(&far).run(blocks, THREADS);
    Ok(())
}
