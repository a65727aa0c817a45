//! Pooling and interpolation. The host lists which inputs make each output, so the kernels know no geometry.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::{Array, DType, Dims, Resampling, Windows};

/// The table of a `Terms` of `window.cu`.
fn table(axis: Resampling, transposed: bool) -> Vec<i64> {
    let mut terms = Vec::new();
    for output in 0..axis.sizes()[1] {
        axis.terms(output, |cells, weight| {
            terms.extend(
                cells.iter().map(|input| if transposed { (input, output, weight) } else { (output, input, weight) }),
            );
        });
    }
    terms.sort_by_key(|&(result, ..)| result);
    let starts =
        (0..=axis.sizes()[usize::from(!transposed)]).map(|result| terms.partition_point(|term| term.0 < result) as i64);
    starts.chain(terms.iter().flat_map(|&(_, source, weight)| [source as i64, weight.to_bits() as i64])).collect()
}

/// Runs a kernel that takes a `Planes`, whose result has sizes `dims`.
fn by_terms(
    cuda: &Cuda,
    kernel: &'static str,
    (from, winners): (&Array, Option<&Array>),
    (axes, transposed): ([Resampling; 2], bool),
    dims: Dims,
) -> Result<Array> {
    let (from, to) = (from.contiguous()?, from.fresh(from.dtype(), dims)?);
    if dims.count() == 0 {
        return Ok(to);
    }
    let on_device = |axis| cuda.tables.get(from.device(), bytemuck::cast_slice(&table(axis, transposed)));
    let tables = [on_device(axes[0])?, on_device(axes[1])?];
    let launch = cuda.launch_for(&from, "window", kernel).read(&from).write(&to);
    let launch = if transposed { launch.read(winners) } else { launch.write(winners) }.size(dims[0] * dims[1]);
    let launch = tables.iter().zip(axes).fold(launch, |launch, (table, axis)| {
        let [input, output] = axis.sizes();
        launch.read(table).sizes(if transposed { [output, input] } else { [input, output] })
    });
    launch.over(dims.count());
    Ok(to)
}

fn covering(windows: [Windows; 2]) -> [Resampling; 2] {
    windows.map(|windows| Resampling::Average { windows, count_padding: false })
}

pub(super) fn resample(
    cuda: &Cuda,
    array: &Array,
    axes: [Resampling; 2],
    transposed: bool,
    dims: Dims,
) -> Result<Array> {
    by_terms(cuda, "resample", (array, None), (axes, transposed), dims)
}

pub(super) fn max_pool(cuda: &Cuda, array: &Array, windows: [Windows; 2], dims: Dims) -> Result<(Array, Array)> {
    let winners = array.fresh(DType::U32, dims)?;
    Ok((by_terms(cuda, "max_pool", (array, Some(&winners)), (covering(windows), false), dims)?, winners))
}

pub(super) fn add_at_winners(
    cuda: &Cuda,
    array: &Array,
    winners: &Array,
    windows: [Windows; 2],
    dims: Dims,
) -> Result<Array> {
    by_terms(cuda, "add_at_winners", (array, Some(winners)), (covering(windows), true), dims)
}

pub(super) fn take_winners(cuda: &Cuda, array: &Array, winners: &Array) -> Result<Array> {
    let (from, to) = (array.contiguous()?, array.fresh(array.dtype(), *winners.dims())?);
    let planes = [&from, &to].map(|array| array.dims().around(1).2);
    let launch = cuda.launch_for(&from, "window", "take_winners").read(&from).write(&to).read(winners);
    launch.size(to.dims().count()).sizes(planes).over(to.dims().count());
    Ok(to)
}
