//! Layer norm, RMS norm and batch norm.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::{Launch, Teams};
use crate::device::gpu::norm::{NormalisesRows, per_channel};
use crate::device::{Array, ChannelNorm, RowNorm, Statistics};

fn by_rows(cuda: &Cuda, kernel: &'static str, norm: RowNorm, inputs: [&Array; 3], outputs: [Option<&Array>; 2]) {
    let (rows, width, _) = inputs[0].dims().around(1);
    let teams = Teams::new(if width == 0 { 0 } else { rows }, width);
    let launch =
        cuda.launch_for(inputs[0], "norm", kernel).teams(teams).size(width).flag(norm.centred).reals([norm.eps]);
    outputs.into_iter().fold(inputs.into_iter().fold(launch, Launch::read), Launch::write).by(teams);
}

pub(super) fn row_norm(cuda: &Cuda, norm: RowNorm, x: &Array, weight: &Array, bias: &Array) -> Result<Array> {
    let (x, out) = (x.contiguous()?, x.fresh_like()?);
    by_rows(cuda, "row_norm", norm, [&x, weight, bias], [Some(&out), None]);
    Ok(out)
}

impl NormalisesRows for Cuda {
    fn pull_rows(&self, norm: RowNorm, inputs: [&Array; 3], outputs: [&Array; 2]) -> Result<()> {
        by_rows(self, "row_norm_backward", norm, inputs, outputs.map(Some));
        Ok(())
    }
}

/// The `Channels` of `norm.cu`, and a team for each.
fn channels(x: &Array) -> ([usize; 3], Teams) {
    let (batch, channels, plane) = x.dims().around(1);
    ([batch, channels, plane], Teams::new(channels, batch * plane))
}

pub(super) fn measure_channels(
    cuda: &Cuda,
    x: &Array,
    running: [&Array; 2],
    momentum: f64,
) -> Result<(Statistics, [Array; 2])> {
    let ((sizes, teams), x, old) = (channels(x), x.contiguous()?, [running[0].contiguous()?, running[1].contiguous()?]);
    let ([mean, rest_of_mean, variance], moved) = (per_channel(&x)?, per_channel(&x)?);
    let launch = cuda.launch_for(&x, "norm", "measure_channels").teams(teams).sizes(sizes).read(&x);
    let launch = launch.write(&mean).write(&rest_of_mean).write(&variance).reals([momentum]);
    moved.iter().fold(old.iter().fold(launch, Launch::read), Launch::write).by(teams);
    Ok((Statistics { mean, rest_of_mean: Some(rest_of_mean), variance }, moved))
}

/// The arrays of a `Normalised`, which must live until the launch.
fn contiguous(norm: ChannelNorm<'_>) -> Result<Vec<Option<Array>>> {
    let Statistics { mean, rest_of_mean, variance } = norm.statistics;
    let arrays = [Some(norm.x), Some(mean), Some(variance), rest_of_mean.as_ref(), norm.weight];
    arrays.into_iter().map(|array| array.map(Array::contiguous).transpose()).collect()
}

fn start<'a>(cuda: &'a Cuda, kernel: &'static str, norm: ChannelNorm<'_>, arrays: &[Option<Array>]) -> Launch<'a> {
    let launch = cuda.launch_for(norm.x, "norm", kernel).sizes(channels(norm.x).0).reals([norm.eps]);
    arrays.iter().map(Option::as_ref).fold(launch, Launch::read)
}

pub(super) fn batch_norm(cuda: &Cuda, norm: ChannelNorm<'_>, bias: Option<&Array>) -> Result<Array> {
    let (arrays, bias, out) = (contiguous(norm)?, bias.map(Array::contiguous).transpose()?, norm.x.fresh_like()?);
    start(cuda, "batch_norm", norm, &arrays).read(bias.as_ref()).write(&out).over(out.dims().count());
    Ok(out)
}

pub(super) fn batch_norm_backward(
    cuda: &Cuda,
    norm: ChannelNorm<'_>,
    cotangent: &Array,
    of_x: bool,
) -> Result<(Option<Array>, [Array; 4])> {
    let (arrays, cotangent, teams) = (contiguous(norm)?, cotangent.contiguous()?, channels(norm.x).1);
    let (of_x, vectors) = (of_x.then(|| norm.x.fresh_like()).transpose()?, per_channel(norm.x)?);
    let launch = start(cuda, "batch_norm_backward", norm, &arrays).teams(teams).read(&cotangent).write(of_x.as_ref());
    vectors.iter().fold(launch, Launch::write).by(teams);
    Ok((of_x, vectors))
}
