//! Layer norm, RMS norm and batch norm.

use crate::Result;
use crate::device::gpu::norm::{NormalisesRows, per_channel};
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::wgpu::launch::Launch;
use crate::device::{Array, ChannelNorm, Layout, RowNorm, Statistics};

fn by_rows(gpu: &Wgpu, kernel: Kernel, norm: RowNorm, inputs: [&Array; 3], outputs: [Option<&Array>; 2]) -> Result<()> {
    let (rows, width, _) = inputs[0].dims().around(1);
    let launch = gpu.launch_for(inputs[0], kernel).sizes([width]).flag(norm.centred).reals([norm.eps]);
    let launch = outputs.into_iter().fold(inputs.into_iter().fold(launch, Launch::read), Launch::write);
    launch.by_teams(if width == 0 { 0 } else { rows }, gpu.team(width))
}

pub(super) fn row_norm(gpu: &Wgpu, norm: RowNorm, x: &Array, weight: &Array, bias: &Array) -> Result<Array> {
    let out = x.fresh_like()?;
    by_rows(gpu, Kernel::RowNorm, norm, [x, weight, bias], [Some(&out), None]).map(|()| out)
}

impl NormalisesRows for Wgpu {
    fn pull_rows(&self, norm: RowNorm, inputs: [&Array; 3], outputs: [&Array; 2]) -> Result<()> {
        by_rows(self, Kernel::RowNormBackward, norm, inputs, outputs.map(Some))
    }
}

/// The elements of a channel, the channels, and the elements of a plane.
fn channels(x: &Array) -> [usize; 3] {
    let (batch, channels, plane) = x.dims().around(1);
    [batch * plane, channels, plane]
}

/// One new array of several vectors with an element for each channel, and each of those.
fn stacked<const N: usize>(x: &Array) -> Result<(Array, [Array; N])> {
    let channels = x.dims()[1];
    let whole = x.fresh(x.dtype(), [N, channels].into())?;
    let rows = std::array::from_fn(|row| {
        whole.view(Layout { offset: row * channels, ..Layout::row_major([channels].into()) })
    });
    Ok((whole, rows))
}

pub(super) fn measure_channels(
    gpu: &Wgpu,
    x: &Array,
    running: [&Array; 2],
    momentum: f64,
) -> Result<(Statistics, [Array; 2])> {
    let (sizes, [mean, rest_of_mean, variance], (both, moved)) = (channels(x), per_channel(x)?, stacked(x)?);
    let launch = gpu.launch_for(x, Kernel::MeasureChannels).sizes(sizes).reals([momentum, 1.0 - momentum]);
    let launch = launch.read(x).read(running[0]).read(running[1]).write(&mean).write(&rest_of_mean).write(&variance);
    launch.write(&both).by_teams(sizes[1], gpu.team(sizes[0]))?;
    Ok((Statistics { mean, rest_of_mean: Some(rest_of_mean), variance }, moved))
}

/// The `Channel`s of `batch_norm.wgsl`.
fn packed(gpu: &Wgpu, ChannelNorm { x, statistics, weight, eps }: ChannelNorm<'_>) -> Result<Array> {
    let (Statistics { mean, rest_of_mean, variance }, out) = (statistics, x.fresh(x.dtype(), [x.dims()[1], 4].into())?);
    let launch =
        gpu.launch_for(x, Kernel::PackChannels).flag(rest_of_mean.is_some()).flag(weight.is_some()).reals([eps]);
    launch.read(mean).read(rest_of_mean).read(variance).read(weight).write(&out).over(x.dims()[1])?;
    Ok(out)
}

pub(super) fn batch_norm(gpu: &Wgpu, norm: ChannelNorm<'_>, bias: Option<&Array>) -> Result<Array> {
    let (packed, out) = (packed(gpu, norm)?, norm.x.fresh_like()?);
    let launch = gpu.launch_for(&out, Kernel::BatchNorm).sizes(channels(&out)).flag(bias.is_some()).flag(false);
    launch.read(norm.x).read(&packed).read(bias).write(&out).over(out.dims().count())?;
    Ok(out)
}

pub(super) fn batch_norm_backward(
    gpu: &Wgpu,
    norm: ChannelNorm<'_>,
    cotangent: &Array,
    of_x: bool,
) -> Result<(Option<Array>, [Array; 4])> {
    let (x, sizes, packed) = (norm.x, channels(norm.x), packed(gpu, norm)?);
    let (out, (all, vectors)) = (of_x.then(|| x.fresh_like()).transpose()?, stacked(x)?);
    let launch = gpu
        .launch_for(x, Kernel::BatchNormBackward)
        .sizes(sizes)
        .flag(of_x)
        .flag(norm.statistics.rest_of_mean.is_some());
    launch.read(x).read(&packed).read(cotangent).write(&out).write(&all).by_teams(sizes[1], gpu.team(sizes[0]))?;
    Ok((out, vectors))
}
