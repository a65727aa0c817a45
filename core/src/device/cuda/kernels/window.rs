//! The two halves of a convolution, pooling and interpolation.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::gpu::conv::{Unfolds, fields};
use crate::device::gpu::tables::Tables;
use crate::device::gpu::window::{Planes, Pools, Visit};
use crate::device::{Array, DType, Sweep};

impl Cuda {
    fn sweep(&self, kernel: &'static str, [from, to]: [&Array; 2], planes: usize, axes: [Sweep; 2], per_plane: usize) {
        let launch = self.launch_for(from, "window", kernel).read(from).write(to).size(planes);
        launch.sizes(axes.into_iter().flat_map(fields)).over(planes * per_plane);
    }
}

impl Unfolds for Cuda {
    fn largest_array(&self) -> usize {
        usize::MAX
    }

    fn unfold(&self, images: &Array, windows: &Array, planes: usize, axes: [Sweep; 2]) -> Result<()> {
        self.sweep("unfold", [images, windows], planes, axes, axes[0].output * axes[1].output);
        Ok(())
    }

    fn fold(&self, windows: &Array, images: &Array, planes: usize, axes: [Sweep; 2]) -> Result<()> {
        self.sweep("fold", [windows, images], planes, axes, axes[0].input * axes[1].input);
        Ok(())
    }
}

impl Pools for Cuda {
    fn tables(&self, _: DType) -> (&Tables, DType) {
        (&self.tables, DType::F64)
    }

    fn visit(&self, Planes { from, to, terms }: &Planes<'_>, visit: Visit<'_>) -> Result<()> {
        let start = |kernel| self.launch_for(from, "window", kernel).read(*from).write(*to);
        let launch = match visit {
            Visit::Resample => start("resample").read(None),
            Visit::MaxPool(winners) => start("max_pool").write(winners),
            Visit::AddAtWinners(winners) => start("add_at_winners").read(winners),
        };
        let launch = launch.size(to.dims()[0] * to.dims()[1]);
        terms.iter().fold(launch, |launch, (table, sizes)| launch.read(table).sizes(*sizes)).over(to.dims().count());
        Ok(())
    }
}

pub(super) fn take_winners(cuda: &Cuda, array: &Array, winners: &Array) -> Result<Array> {
    let (from, to) = (array.contiguous()?, array.fresh(array.dtype(), *winners.dims())?);
    let planes = [&from, &to].map(|array| array.dims().around(1).2);
    let launch = cuda.launch_for(&from, "window", "take_winners").read(&from).write(&to).read(winners);
    launch.size(to.dims().count()).sizes(planes).over(to.dims().count());
    Ok(to)
}
