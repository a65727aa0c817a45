//! Convolution as matrix products of unfolded windows, a few images at a time.

use super::matmul::{Multiplies, matmul};
use crate::Result;
use crate::device::kernels::reduce;
use crate::device::{Array, Convolution, Dims, Reduction, Role, Sweep};

/// The bytes of unfolded windows and of partial gradients that exist at once, unless one image needs more.
const WORKSPACE: usize = 256 << 20;

/// Windows are `[planes, taps down, taps across, outputs down, outputs across]`. All arrays are contiguous.
pub(in crate::device) trait Unfolds: Multiplies {
    /// The bytes that one array can have.
    fn largest_array(&self) -> usize;
    fn unfold(&self, images: &Array, windows: &Array, planes: usize, axes: [Sweep; 2]) -> Result<()>;
    /// The transpose of [`unfold`](Self::unfold).
    fn fold(&self, windows: &Array, images: &Array, planes: usize, axes: [Sweep; 2]) -> Result<()>;
}

/// A sweep as kernels take it.
pub(in crate::device) fn fields(axis: Sweep) -> [usize; 6] {
    [axis.input, axis.output, axis.kernel, axis.stride, axis.padding, axis.dilation]
}

struct Plan<'a, Gpu> {
    gpu: &'a Gpu,
    sizes: &'a Convolution,
    /// The elements of one window over the channels of its group, and the windows of one image.
    depth: usize,
    positions: usize,
}

impl<Gpu: Unfolds> Plan<'_, Gpu> {
    /// With a window of one pixel that visits each, an image is its own unfolding.
    fn is_pointwise(&self) -> bool {
        self.sizes
            .axes
            .iter()
            .all(|axis| (axis.kernel, axis.stride, axis.padding, axis.input) == (1, 1, 0, axis.output))
    }

    fn windows(&self, images: usize) -> Dims {
        [images, self.sizes.groups, self.depth, self.positions].into()
    }

    fn planes(&self, images: &Array) -> usize {
        images.dims()[0] * self.sizes.groups * self.sizes.inputs
    }

    fn unfold(&self, images: &Array) -> Result<Array> {
        let dims = self.windows(images.dims()[0]);
        if self.is_pointwise() {
            return images.reshaped(dims);
        }
        let windows = images.fresh(images.dtype(), dims)?;
        self.gpu.unfold(images, &windows, self.planes(images), self.sizes.axes)?;
        Ok(windows)
    }

    /// Fills images from the transposed weight and the output.
    fn fold(&self, images: &Array, weight: &Array, output: &Array) -> Result<()> {
        let dims = self.windows(images.dims()[0]);
        if self.is_pointwise() {
            return self.gpu.multiply(&images.reshaped(dims)?, weight, output, None);
        }
        let windows = matmul(self.gpu, weight, output, None, dims[..2].into())?;
        self.gpu.fold(&windows, images, self.planes(images), self.sizes.axes)
    }
}

pub(in crate::device) fn convolve(
    gpu: &impl Unfolds,
    sizes: &Convolution,
    role: Role,
    operands: [&Array; 2],
    bias: Option<&Array>,
) -> Result<Array> {
    let (Convolution { batch, groups, inputs, outputs, axes: [down, across] }, dtype) = (*sizes, operands[0].dtype());
    let plan = Plan { gpu, sizes, depth: inputs * down.kernel * across.kernel, positions: down.output * across.output };
    let per_image = (groups * plan.depth).saturating_mul(plan.positions + outputs).saturating_mul(dtype.size());
    let at_once = (WORKSPACE.min(gpu.largest_array()) / per_image).max(1);
    let parts = (0..batch)
        .step_by(at_once)
        .map(|first| move |array: &Array| array.view(array.layout().sliced(0, first, at_once.min(batch - first), 1)));
    let (first, second) = (operands[0].contiguous()?, operands[1].contiguous()?);
    let as_weight = |weight: &Array| weight.reshaped([groups, outputs, plan.depth].into());
    let as_output = |output: &Array| output.reshaped([batch, groups, outputs, plan.positions].into());
    let dims = Dims::from(sizes.sizes(role));
    match role {
        Role::Output => {
            let (result, weight) = (first.fresh(dtype, dims)?, as_weight(&second)?);
            let (output, bias) =
                (as_output(&result)?, bias.map(|bias| bias.reshaped([groups, outputs, 1].into())).transpose()?);
            for part in parts {
                gpu.multiply(&part(&output), &weight, &plan.unfold(&part(&first))?, bias.as_ref())?;
            }
            Ok(result)
        }
        Role::Input => {
            let (result, weight, output) =
                (first.fresh(dtype, dims)?, as_weight(&first)?.transposed(), as_output(&second)?);
            for part in parts {
                plan.fold(&part(&result), &weight, &part(&output))?;
            }
            bias.map_or(Ok(result.clone()), |bias| gpu.add(&result, &bias.reshaped([dims[1], 1, 1].into())?))
        }
        Role::Weight => {
            let (output, mut total) = (as_output(&second)?, None);
            for part in parts {
                let windows = plan.unfold(&part(&first))?.transposed();
                let each = matmul(gpu, &part(&output), &windows, None, windows.dims()[..2].into())?;
                let sum = reduce(&each, &[0], Reduction::Sum)?;
                total = Some(total.map_or(Ok(sum.clone()), |total| gpu.add(&total, &sum))?);
            }
            total.expect("the batch is not empty").into_reshaped(dims)
        }
    }
}
