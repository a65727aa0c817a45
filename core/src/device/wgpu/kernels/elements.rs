//! Kernels that take the bits of any type: copies, conversions, comparisons, masks and integer arithmetic.

use crate::Result;
use crate::device::gpu::{admitted, broadcast};
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::wgpu::launch::Launch;
use crate::device::wgpu::source::Shader;
use crate::device::{Arithmetic, Array, Check, Comparison, DType, Dims, Layout, Logic};

/// Starts a kernel of `elements.wgsl`, with each array seen through a layout of the sizes `dims`.
pub(super) fn start<'a>(
    gpu: &'a Wgpu,
    kernel: Kernel,
    dims: Dims,
    inputs: &[(&Array, Layout)],
    out: (&'a Array, Layout),
) -> Launch<'a> {
    let operands = [0, 1, 2, 3].map(|slot| inputs.get(slot).copied().unwrap_or(out));
    let launch = gpu.launch_shader(Shader::Written(kernel, None)).strided(dims, &operands);
    (0..3).fold(launch, |launch, slot| launch.read_view(inputs.get(slot).map(|input| input.0))).write(out.0)
}

fn elementwise<'a>(gpu: &'a Wgpu, kernel: Kernel, inputs: &[&Array], out: &'a Array) -> Launch<'a> {
    start(gpu, kernel, *out.dims(), &broadcast(*out.dims(), inputs), (out, *out.layout()))
}

pub(in crate::device::wgpu) fn write(gpu: &Wgpu, target: &Array, source: &Array) {
    let kernel = if source.dtype() == target.dtype() { Kernel::Copy } else { Kernel::Convert };
    elementwise(gpu, kernel, &[source], target)
        .over(target.dims().count())
        .expect("what lies in buffers is counted in 32 bits");
}

fn binary(gpu: &Wgpu, (kernel, op): (Kernel, u32), dtype: DType, dims: Dims, inputs: [&Array; 2]) -> Result<Array> {
    let out = inputs[0].fresh(dtype, dims)?;
    elementwise(gpu, kernel, &inputs, &out).word(op).over(dims.count())?;
    Ok(out)
}

pub(super) fn compare(gpu: &Wgpu, comparison: Comparison, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    binary(gpu, (Kernel::Compare, comparison as u32), DType::Bool, dims, [a, b])
}

pub(super) fn logic(gpu: &Wgpu, logic: Logic, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    binary(gpu, (Kernel::Logic, logic as u32), DType::Bool, dims, [a, b])
}

pub(super) fn integer_arithmetic(gpu: &Wgpu, op: Arithmetic, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    binary(gpu, (Kernel::Arithmetic, op as u32), DType::I64, dims, [a, b])
}

pub(super) fn choose(gpu: &Wgpu, dims: Dims, then: &Array, mask: &Array, otherwise: &Array) -> Result<Array> {
    let out = then.fresh(then.dtype(), dims)?;
    elementwise(gpu, Kernel::Choose, &[then, mask, otherwise], &out).over(dims.count())?;
    Ok(out)
}

pub(super) fn checked(gpu: &Wgpu, integers: &Array, check: Check) -> Result<Array> {
    let (dims, (first, count)) = (*integers.dims(), admitted(integers, check)?);
    let out = integers.fresh(DType::I64, dims)?;
    elementwise(gpu, Kernel::Admit, &[integers], &out)
        .long(first as u64)
        .long(count)
        .check(check, dims)
        .over(dims.count())?;
    Ok(out)
}
