//! Softmax, attention weights and cross-entropy.

use crate::Result;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{Array, Dims, Scale};

/// Runs a kernel of `softmax.wgsl`. `attention` is the number of queries and the diagonal.
fn by_rows(
    gpu: &Wgpu,
    kernel: Kernel,
    x: &Array,
    cotangent: Option<&Array>,
    scale: Scale,
    attention: (usize, isize),
) -> Result<Array> {
    let ((rows, width, _), out) = (x.dims().around(x.dims().len() - 1), x.fresh_like()?);
    let launch = gpu.launch_for(x, kernel).sizes([width]).flag(scale == Scale::Logarithm).sizes([attention.0]);
    let launch = launch.word(attention.1 as u32).read(x).read(cotangent).write(&out);
    launch.by_teams(if width == 0 { 0 } else { rows }, gpu.team(width))?;
    Ok(out)
}

pub(super) fn softmax(gpu: &Wgpu, logits: &Array, scale: Scale) -> Result<Array> {
    by_rows(gpu, Kernel::Softmax, logits, None, scale, (0, 0))
}

pub(super) fn softmax_backward(gpu: &Wgpu, output: &Array, cotangent: &Array, scale: Scale) -> Result<Array> {
    by_rows(gpu, Kernel::SoftmaxBackward, output, Some(cotangent), scale, (0, 0))
}

pub(in crate::device::wgpu) fn attention_weights(gpu: &Wgpu, scores: &Array, diagonal: Option<isize>) -> Result<Array> {
    let (_, queries, keys) = scores.dims().around(scores.dims().len() - 2);
    by_rows(gpu, Kernel::Softmax, scores, None, Scale::Probability, (queries, diagonal.unwrap_or(keys as isize)))
}

fn rows_and_width(log_probabilities: &Array, labels: &Array) -> [usize; 2] {
    [labels.dims().count(), log_probabilities.dims()[labels.dims().len()]]
}

pub(super) fn mean_surprise(gpu: &Wgpu, log_probabilities: &Array, labels: &Array) -> Result<Array> {
    let (out, sizes) =
        (labels.fresh(log_probabilities.dtype(), Dims::default())?, rows_and_width(log_probabilities, labels));
    let launch = gpu.launch_for(&out, Kernel::MeanSurprise).sizes(sizes).read(log_probabilities).read(labels);
    launch.read(None).write(&out).by_teams(1, gpu.team(sizes[0]))?;
    Ok(out)
}

pub(super) fn mean_surprise_backward(
    gpu: &Wgpu,
    log_probabilities: &Array,
    labels: &Array,
    cotangent: &Array,
) -> Result<Array> {
    let out = log_probabilities.fresh_like()?;
    let launch = gpu.launch_for(&out, Kernel::MeanSurpriseBackward).sizes(rows_and_width(log_probabilities, labels));
    launch.read(log_probabilities).read(labels).read(cotangent).write(&out).over(out.dims().count())?;
    Ok(out)
}
