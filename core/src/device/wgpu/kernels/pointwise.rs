//! The ops of the table, and users' formulas.

use crate::Result;
use crate::device::gpu::broadcast;
use crate::device::kernels::cast;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::source::{Formula, Shader, operands};
use crate::device::{Array, Backend, DType, Dims, Entry, Expression, Layout, Line};
use smallvec::SmallVec;
use std::sync::LazyLock;

pub(in crate::device::wgpu) static SUM: LazyLock<Expression> = LazyLock::new(|| Expression {
    symbol: Some("accumulate".to_owned()),
    inputs: 2,
    lines: vec![Line::Input(0), Line::Input(1), Line::Primitive(Entry(0, "plus"), [0, 1][..].into())],
    outputs: vec![2],
});

pub(in crate::device::wgpu) fn add(gpu: &Wgpu, a: &Array, b: &Array) -> Result<Array> {
    let sum = a.fresh_like()?;
    map(gpu, &SUM, *a.dims(), &[a, b], &[Some(sum.clone())]).map(|()| sum)
}

/// New arrays of these sizes that lie end to end in one buffer.
fn side_by_side(
    like: &Array,
    dtype: DType,
    sizes: impl Iterator<Item = Dims> + Clone,
) -> Result<impl Iterator<Item = Array>> {
    let total = sizes.clone().fold(0, |total: usize, dims| total.saturating_add(dims.count()));
    let whole = like.fresh(dtype, [total].into())?;
    Ok(sizes.scan(0, move |end, dims| {
        let offset = std::mem::replace(end, *end + dims.count());
        Some(whole.view(Layout { offset, ..Layout::row_major(dims) }))
    }))
}

pub(in crate::device::wgpu) fn map(
    gpu: &Wgpu,
    expression: &'static Expression,
    dims: Dims,
    inputs: &[&Array],
    outputs: &[Option<Array>],
) -> Result<()> {
    let (like, wide) = (inputs[0], inputs[0].dtype().computed_as());
    let (inputs, wanted) = (operands(expression).into_iter().map(|input| inputs[input]), outputs.iter().flatten());
    let is_packed = inputs.len() + outputs.len() > gpu.abilities.most_arrays;
    let (sources, targets): (SmallVec<[Array; 4]>, SmallVec<[Array; 2]>) = if is_packed {
        let sources: SmallVec<_> = side_by_side(like, wide, inputs.clone().map(|input| *input.dims()))?.collect();
        sources.iter().zip(inputs).for_each(|(source, input)| gpu.write(source, input));
        (sources, side_by_side(like, wide, wanted.clone().map(|_| dims))?.collect())
    } else {
        let target = |output: &Array| if output.dtype() == wide { Ok(output.clone()) } else { like.fresh(wide, dims) };
        (
            inputs.map(|input| cast(input, wide)).collect::<Result<_>>()?,
            wanted.clone().map(target).collect::<Result<_>>()?,
        )
    };

    let mut each_target = targets.iter();
    let slots: SmallVec<[_; 2]> =
        outputs.iter().map(|output| output.as_ref().and_then(|_| each_target.next())).collect();
    let launch = gpu.launch_shader(Shader::Printed(Formula { expression, is_packed }, wide));
    let launch = launch.strided(dims, &broadcast(dims, &sources.iter().collect::<SmallVec<[_; 4]>>()));
    let launch = slots.iter().fold(launch, |launch, slot| {
        launch.flag(slot.is_some()).sizes([slot.map_or(0, |target| target.layout().offset)]).align(16)
    });
    let launch = match is_packed {
        true => launch.read_view(&sources[0]).write(targets.first()),
        false => slots
            .iter()
            .fold(sources.iter().fold(launch, |launch, source| launch.read_view(source)), |launch, &slot| {
                launch.write(slot)
            }),
    };
    launch.over(dims.count())?;
    for (output, target) in wanted.zip(&targets).filter(|(output, _)| is_packed || output.dtype() != wide) {
        gpu.write(output, target);
    }
    Ok(())
}
