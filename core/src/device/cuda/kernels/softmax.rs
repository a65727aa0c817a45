//! Softmax, attention weights and cross-entropy.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::{Launch, Teams};
use crate::device::{Array, Dims, Scale};

/// Runs a kernel whose parameter is its teams, these inputs, an output like them, and then what `rest` writes.
fn by_rows<const N: usize>(
    cuda: &Cuda,
    kernel: &'static str,
    inputs: [&Array; N],
    rest: impl for<'a> FnOnce(Launch<'a>, usize) -> Launch<'a>,
) -> Result<Array> {
    let (rows, width, _) = inputs[0].dims().around(inputs[0].dims().len() - 1);
    let inputs: Vec<Array> = inputs.iter().map(|input| input.contiguous()).collect::<Result<_>>()?;
    let (out, teams) = (inputs[0].fresh_like()?, Teams::new(if width == 0 { 0 } else { rows }, width));
    let launch = inputs.iter().fold(cuda.launch_for(&out, "softmax", kernel).teams(teams), Launch::read);
    rest(launch.write(&out), width).by(teams);
    Ok(out)
}

pub(super) fn softmax(cuda: &Cuda, logits: &Array, scale: Scale) -> Result<Array> {
    by_rows(cuda, "softmax", [logits], |launch, width| launch.size(width).flag(scale == Scale::Logarithm))
}

pub(super) fn softmax_backward(cuda: &Cuda, output: &Array, cotangent: &Array, scale: Scale) -> Result<Array> {
    by_rows(cuda, "softmax_backward", [output, cotangent], |launch, width| {
        launch.size(width).flag(scale == Scale::Logarithm)
    })
}

pub(in crate::device::cuda) fn attention_weights(
    cuda: &Cuda,
    scores: &Array,
    diagonal: Option<isize>,
) -> Result<Array> {
    let queries = scores.dims()[scores.dims().len() - 2];
    by_rows(cuda, "attention_weights", [scores], |launch, keys| {
        launch.sizes([queries, keys]).word(diagonal.unwrap_or(keys as isize) as u64)
    })
}

fn rows_and_width(log_probabilities: &Array, labels: &Array) -> [usize; 2] {
    [labels.dims().count(), log_probabilities.dims()[labels.dims().len()]]
}

pub(super) fn mean_surprise(cuda: &Cuda, log_probabilities: &Array, labels: &Array) -> Result<Array> {
    let (out, teams) =
        (labels.fresh(log_probabilities.dtype(), Dims::default())?, Teams::new(1, labels.dims().count()));
    let launch = cuda.launch_for(&out, "softmax", "mean_surprise").teams(teams).read(log_probabilities).read(labels);
    launch.write(&out).sizes(rows_and_width(log_probabilities, labels)).by(teams);
    Ok(out)
}

pub(super) fn mean_surprise_backward(
    cuda: &Cuda,
    log_probabilities: &Array,
    labels: &Array,
    cotangent: &Array,
) -> Result<Array> {
    let out = log_probabilities.fresh_like()?;
    let launch =
        cuda.launch_for(&out, "softmax", "mean_surprise_backward").broadcast(Dims::default(), None, &[cotangent]);
    let launch = launch.read(log_probabilities).read(labels).write(&out);
    launch.sizes(rows_and_width(log_probabilities, labels)).over(out.dims().count());
    Ok(out)
}
