//! Reading and adding at checked indices.

use super::{elements, parts};
use crate::Result;
use crate::device::gpu::index::{Addressing, Indexes};
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::wgpu::launch::Launch;
use crate::device::{Array, Dims, Layout};

/// About as many threads as a GPU runs at once. wgpu does not say.
const WIDTH: usize = 1 << 13;

fn addressed<'a>(launch: Launch<'a>, at: &Addressing<'_>) -> Launch<'a> {
    let (_, size, inner) = at.whole.around(at.axis);
    launch.flag(at.per_element).sizes([at.len, size, inner])
}

impl Indexes for Wgpu {
    fn pick(&self, at: &Addressing<'_>, whole: &Array, parts: &Array) -> Result<()> {
        let first = |array: &Array| Layout { offset: array.layout().offset, ..Layout::row_major(Dims::default()) };
        let inputs = [whole, at.indices].map(|array| (array, first(array)));
        addressed(elements::start(self, Kernel::Gather, Dims::default(), &inputs, (parts, first(parts))), at)
            .over(parts.dims().count())
    }

    fn add_parts(&self, at: &Addressing<'_>, terms: &Array, whole: &Array) -> Result<()> {
        let (owners, tasks) = at.owners(WIDTH);
        parts(at.len).try_for_each(|entries| {
            let launch = addressed(self.launch_for(terms, Kernel::Scatter), at).sizes([owners]).sizes(entries);
            launch.read(at.indices).read(terms).write(whole).over(tasks)
        })
    }
}
