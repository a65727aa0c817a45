//! Matrix products: by cuBLAS where it is installed, and otherwise by our own tiles.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::blas::{Gemm, Matrices};
use crate::device::cuda::launch::THREADS;
use crate::device::cuda::queue::Command;
use crate::device::gpu::faults::Arrays;
use crate::device::gpu::matmul::{Multiplies, batch_of, last_two, lined_up};
use crate::device::{Array, Backend, DType};
use std::sync::atomic::Ordering::Relaxed;

impl Multiplies for Cuda {
    fn multiply(&self, out: &Array, left: &Array, right: &Array, bias: Option<&Array>) -> Result<()> {
        multiply(self, out, left, right, bias)
    }
}

fn multiply(cuda: &Cuda, out: &Array, left: &Array, right: &Array, bias: Option<&Array>) -> Result<()> {
    let (dims, ([rows, depth, columns], [left, right])) = (*out.dims(), lined_up(out, left, right));
    if dims.count() == 0 {
        return Ok(());
    }
    let sizes = [dims.count() / (rows * columns), rows, depth, columns].map(|size| i32::try_from(size).unwrap_or(0));
    // cuBLAS counts in 32 bits. Before sm_80 it has no tensor cores for bf16, and has failed on very large batches.
    let is_beyond_gpu = cuda.context.capability < (8, 0) && (out.dtype() == DType::BF16 || sizes[0] > u16::MAX.into());
    if !cuda.has_blas || sizes.contains(&0) || is_beyond_gpu {
        let zero = Array::constant(out.device(), out.dtype(), -0.0);
        by_tiles(cuda, out, [&left, &right, &bias.unwrap_or(&zero).expanded(dims)]);
        return Ok(());
    }
    let (left, right) = (readable(left)?, readable(right)?);
    bias.inspect(|bias| cuda.write(out, bias));
    let mut arrays = Arrays::default();
    let gemm = Gemm {
        dtype: out.dtype(),
        allows_tf32: cuda.allows_tf32.load(Relaxed),
        adds: bias.is_some(),
        sizes,
        left: Matrices { address: arrays.read(&left.0), ..left.1 },
        right: Matrices { address: arrays.read(&right.0), ..right.1 },
        out: arrays.write(out),
    };
    cuda.submit(arrays, |_| Ok(Command::Gemm(gemm)));
    Ok(())
}

/// How cuBLAS can read a stack where it lies, if it can.
fn as_matrices(array: &Array) -> Option<Matrices> {
    let layout = array.memory().map(|_| array.layout())?;
    let ([rows, columns], [down, across]) = (last_two(&layout.dims), last_two(&layout.strides));
    let &[stride] = &*batch_of(layout).coalesced().strides else { return None };
    // The stride of an axis of size 1 means nothing, but cuBLAS wants lines to lie at least their length apart.
    let lines = |count: usize, apart: usize, len: usize, step: usize| {
        let apart = if count == 1 { len } else { apart };
        i32::try_from(apart).ok().filter(|_| (len == 1 || step == 1) && apart >= len)
    };
    let by_rows = lines(rows, down, columns, across).map(|leading| (false, leading));
    let (by_columns, leading) = by_rows.or_else(|| Some((true, lines(columns, across, rows, down)?)))?;
    let stride = if layout.dims.count() == rows * columns { 0 } else { stride as i64 };
    Some(Matrices { address: 0, by_columns, leading, stride })
}

fn readable(array: Array) -> Result<(Array, Matrices)> {
    if let Some(matrices) = as_matrices(&array) {
        return Ok((array, matrices));
    }
    // A copy reads fastest along the axis that is contiguous already.
    let by_columns = last_two(&array.layout().strides)[0] == 1;
    let copy = if by_columns { array.transposed().contiguous()?.transposed() } else { array.contiguous()? };
    let matrices = as_matrices(&copy).expect("cuBLAS reads a contiguous stack");
    Ok((copy, matrices))
}

/// The operands and the bias have the leading axes of `out`.
fn by_tiles(cuda: &Cuda, out: &Array, inputs: [&Array; 3]) {
    /// As in `matmul.cu`.
    const TILE: usize = 64;
    let (batch, [rows, columns]) = (batch_of(out.layout()).dims, last_two(out.dims()));
    let [left, [along_depth, along_columns], bias] = inputs.map(|input| last_two(&input.layout().strides));
    let launch = cuda.launch_for(out, "matmul", "matmul").strided(
        batch,
        None,
        &inputs.map(|input| (input, batch_of(input.layout()))),
    );
    let launch = launch.sizes(left).sizes([along_columns, along_depth]).sizes(bias).write(out);
    launch
        .sizes([rows, last_two(inputs[0].dims())[1], columns])
        .run(batch.count() * rows.div_ceil(TILE) * columns.div_ceil(TILE), THREADS);
}
