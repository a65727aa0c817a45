//! Elementwise kernels on integers and masks.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::gpu::admitted;
use crate::device::{Arithmetic, Array, Check, Comparison, DType, Dims, Logic};

fn binary(
    cuda: &Cuda,
    (kernel, op): (&'static str, u64),
    dtype: DType,
    dims: Dims,
    inputs: [&Array; 2],
) -> Result<Array> {
    let out = inputs[0].fresh(dtype, dims)?;
    cuda.launch("discrete", kernel).broadcast(dims, None, &inputs).write(&out).word(op).over(dims.count());
    Ok(out)
}

pub(super) fn compare(cuda: &Cuda, comparison: Comparison, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    binary(cuda, ("compare", comparison as u64), DType::Bool, dims, [a, b])
}

pub(super) fn logic(cuda: &Cuda, logic: Logic, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    binary(cuda, ("logic", logic as u64), DType::Bool, dims, [a, b])
}

pub(super) fn integer_arithmetic(cuda: &Cuda, op: Arithmetic, dims: Dims, a: &Array, b: &Array) -> Result<Array> {
    binary(cuda, ("arithmetic", op as u64), DType::I64, dims, [a, b])
}

pub(super) fn choose(cuda: &Cuda, dims: Dims, then: &Array, mask: &Array, otherwise: &Array) -> Result<Array> {
    let out = then.fresh(then.dtype(), dims)?;
    cuda.launch("discrete", "choose").broadcast(dims, None, &[then, mask, otherwise]).write(&out).over(dims.count());
    Ok(out)
}

pub(super) fn checked(cuda: &Cuda, integers: &Array, check: Check) -> Result<Array> {
    let (dims, (first, count)) = (*integers.dims(), admitted(integers, check)?);
    let out = integers.fresh(DType::I64, dims)?;
    let launch = cuda.launch("discrete", "admit").broadcast(dims, None, &[integers]).write(&out);
    launch.word(first as u64).word(count).check(check, dims).over(dims.count());
    Ok(out)
}
