//! Direct convolution: its value and its two gradients.
//!
//! No image is unfolded. A patch of it is copied once onto a padded [`canvas`], where each tap of the kernel is a
//! fixed offset, and an indirect product does the rest.

mod canvas;
mod image;
#[cfg(test)]
mod tests;
mod weight;

use super::{for_each_with_scratch, threads};
use crate::device::{Array, Convolution, Dims, Layout, Role, with_float};
use crate::{Error, Result};

pub(crate) fn convolve(sizes: &Convolution, role: Role, operands: [&Array; 2], bias: Option<&Array>) -> Result<Array> {
    let dtype = operands[0].dtype();
    let dims = Dims::from(sizes.sizes(role));
    let mut result = Array::stale(dtype, dims)?;
    let (first, second) = (operands[0].contiguous()?, operands[1].contiguous()?);
    let bias = bias.map(Array::contiguous).transpose()?;
    with_float!(dtype, T => {
        let (bias, out) = (bias.as_ref().map(Array::values::<T>), result.values_mut::<T>());
        match role {
            Role::Output => image::Pass::forward::<T>(sizes)?.run(first.values(), second.values(), bias, out),
            Role::Input => {
                let weight = channels_swapped(sizes, &first)?;
                image::Pass::transposed::<T>(sizes)?.run(second.values(), weight.values(), bias, out)
            }
            Role::Weight => weight::gradient(sizes, first.values(), second.values(), out),
        }
    })?;
    Ok(result)
}

/// A contiguous weight as `[groups, inputs, outputs, taps]`, so that the terms of one input channel lie together.
fn channels_swapped(sizes: &Convolution, weight: &Array) -> Result<Array> {
    let dims = [sizes.groups, sizes.outputs, sizes.inputs, sizes.axes[0].kernel * sizes.axes[1].kernel];
    let layout = Layout { offset: weight.layout().offset, ..Layout::row_major(dims.into()) };
    weight.view(layout.permuted(&[0, 2, 1, 3])).contiguous()
}

/// How many tasks share a convolution.
fn task_count(sizes: &Convolution) -> usize {
    /// The multiply-adds that make a task worth handing to another thread.
    const TASK_WORK: usize = 1 << 18;
    let [_, inputs, rows, columns] = sizes.sizes(Role::Weight);
    let work = sizes.sizes(Role::Output).into_iter().fold(inputs * rows * columns, usize::saturating_mul);
    if threads::count() == 1 { 1 } else { (work / TASK_WORK).clamp(1, 4 * threads::count()) }
}

fn too_wide() -> Error {
    Error::Invalid(format!("one window, over all its channels, spans more than {} elements", u32::MAX))
}
