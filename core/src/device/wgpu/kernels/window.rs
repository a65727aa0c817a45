//! The two halves of a convolution, pooling and interpolation.

use crate::Result;
use crate::device::gpu::conv::{Unfolds, fields};
use crate::device::gpu::tables::Tables;
use crate::device::gpu::window::{Planes, Pools, Visit};
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::wgpu::launch::Launch;
use crate::device::{Array, DType, Sweep};

impl Wgpu {
    /// Starts a kernel of `unfold.wgsl`.
    fn sweep(&self, kernel: Kernel, images: &Array, axes: [Sweep; 2]) -> Launch<'_> {
        let launch = axes.into_iter().fold(self.launch_for(images, kernel), |launch, axis| {
            let padded = axis.input + 2 * axis.padding;
            // A step that is longer than the image is never taken.
            let axis = Sweep { stride: axis.stride.min(padded), dilation: axis.dilation.min(padded), ..axis };
            launch.sizes(fields(axis)).sizes([padded]).align(16)
        });
        launch.sizes([images.layout().offset])
    }
}

impl Unfolds for Wgpu {
    fn largest_array(&self) -> usize {
        self.abilities.largest_buffer
    }

    fn unfold(&self, images: &Array, windows: &Array, planes: usize, axes: [Sweep; 2]) -> Result<()> {
        self.sweep(Kernel::Unfold, images, axes)
            .read_view(images)
            .write(windows)
            .over(planes * axes[0].output * axes[1].output)
    }

    fn fold(&self, windows: &Array, images: &Array, _: usize, axes: [Sweep; 2]) -> Result<()> {
        self.sweep(Kernel::Fold, images, axes).read(windows).write(images).over(images.dims().count())
    }
}

impl Pools for Wgpu {
    fn tables(&self, images: DType) -> (&Tables, DType) {
        (&self.tables, images)
    }

    fn visit(&self, Planes { from, to, terms: [down, across] }: &Planes<'_>, visit: Visit<'_>) -> Result<()> {
        // A term is four words of its table, and each result's start is two.
        let terms = |(table, [_, results]): &(Array, [usize; 2])| table.dims().count() / 4 / results;
        let (kernel, team, given, found) = match visit {
            Visit::Resample => (Kernel::Resample, self.team(terms(down) * terms(across)), None, None),
            Visit::MaxPool(winners) => (Kernel::MaxPool, 1, None, Some(winners)),
            Visit::AddAtWinners(winners) => (Kernel::AddAtWinners, 1, Some(winners), None),
        };
        let launch = self.launch_for(from, kernel).sizes(down.1).sizes(across.1).read(&down.0).read(&across.0);
        launch.read(*from).read(given).write(*to).write(found).by_teams(to.dims().count(), team)
    }
}

pub(super) fn take_winners(gpu: &Wgpu, array: &Array, winners: &Array) -> Result<Array> {
    let out = array.fresh(array.dtype(), *winners.dims())?;
    let launch =
        gpu.launch_for(array, Kernel::TakeWinners).sizes([array, &out].map(|own| own.dims().around(1).2)).sizes([1, 1]);
    launch.read(None).read(None).read(array).read(winners).write(&out).over(out.dims().count())?;
    Ok(out)
}
