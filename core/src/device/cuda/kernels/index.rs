//! Reading and adding at checked indices.

use crate::Result;
use crate::device::Array;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::Launch;
use crate::device::gpu::index::{Addressing, Indexes};

/// Up to this many entries along the axis, sums are made in a fixed order. Each thread reads every index for that, so
/// past it they are made by atomic additions, whose order varies.
const MOST_IN_ORDER: usize = 1 << 16;

/// Writes the `Addressing` of `index.cu`.
fn start<'a>(launch: Launch<'a>, at: &Addressing<'_>) -> Launch<'a> {
    let (outer, size, inner) = at.whole.around(at.axis);
    launch.read(at.indices).flag(at.per_element).sizes([outer, at.len, size, inner])
}

impl Indexes for Cuda {
    fn pick(&self, at: &Addressing<'_>, whole: &Array, parts: &Array) -> Result<()> {
        let launch = start(self.launch("index", "gather"), at).read(whole).write(parts);
        launch.word(whole.dtype() as u64).over(parts.dims().count());
        Ok(())
    }

    fn add_parts(&self, at: &Addressing<'_>, parts: &Array, whole: &Array) -> Result<()> {
        let (owners, tasks) = at.owners(self.width());
        let (kernel, tasks) = match at.len {
            1..=MOST_IN_ORDER => ("scatter_ordered", tasks),
            _ => ("scatter_unordered", parts.dims().count()),
        };
        start(self.launch_for(parts, "index", kernel), at).read(parts).write(whole).size(owners).over(tasks);
        Ok(())
    }
}
