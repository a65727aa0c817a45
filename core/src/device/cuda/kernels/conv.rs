//! Convolution as matrix products of unfolded windows, a few images at a time.

use super::matmul::{matmul, multiply};
use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::kernels::reduce;
use crate::device::{Array, Backend, Convolution, Dims, Reduction, Role, Sweep};

/// The bytes of unfolded windows and of partial gradients that exist at once, unless one image needs more.
const WORKSPACE: usize = 256 << 20;

struct Plan<'a> {
    cuda: &'a Cuda,
    sizes: &'a Convolution,
    /// The elements of one window over the channels of its group, and the windows of one image.
    depth: usize,
    positions: usize,
}

impl Plan<'_> {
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

    fn run(&self, kernel: &'static str, [from, to]: [&Array; 2], per_plane: usize) {
        let planes = from.dims()[0] * self.sizes.groups * self.sizes.inputs;
        let fields = |Sweep { input, output, kernel, stride, padding, dilation }| {
            [input, output, kernel, stride, padding, dilation]
        };
        let launch = self.cuda.launch_for(from, "window", kernel).read(from).write(to).size(planes);
        launch.sizes(self.sizes.axes.into_iter().flat_map(fields)).over(planes * per_plane);
    }

    fn unfold(&self, images: &Array) -> Result<Array> {
        let dims = self.windows(images.dims()[0]);
        if self.is_pointwise() {
            return images.reshaped(dims);
        }
        let windows = images.fresh(images.dtype(), dims)?;
        self.run("unfold", [images, &windows], self.positions);
        Ok(windows)
    }

    /// Fills images from the transposed weight and the output.
    fn fold(&self, images: &Array, weight: &Array, output: &Array) -> Result<()> {
        let dims = self.windows(images.dims()[0]);
        if self.is_pointwise() {
            return multiply(self.cuda, &images.reshaped(dims)?, weight, output, None);
        }
        let windows = matmul(self.cuda, weight, output, None, dims[..2].into())?;
        self.run("fold", [&windows, images], self.sizes.axes[0].input * self.sizes.axes[1].input);
        Ok(())
    }
}

pub(super) fn convolve(
    cuda: &Cuda,
    sizes: &Convolution,
    role: Role,
    operands: [&Array; 2],
    bias: Option<&Array>,
) -> Result<Array> {
    let (Convolution { batch, groups, inputs, outputs, axes: [down, across] }, dtype) = (*sizes, operands[0].dtype());
    let plan =
        Plan { cuda, sizes, depth: inputs * down.kernel * across.kernel, positions: down.output * across.output };
    let per_image = (groups * plan.depth).saturating_mul(plan.positions + outputs).saturating_mul(dtype.size());
    let at_once = (WORKSPACE / per_image).max(1);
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
                multiply(cuda, &part(&output), &weight, &plan.unfold(&part(&first))?, bias.as_ref())?;
            }
            Ok(result)
        }
        Role::Input => {
            let (result, weight, output) =
                (first.fresh(dtype, dims)?, as_weight(&first)?.transposed(), as_output(&second)?);
            for part in parts {
                plan.fold(&part(&result), &weight, &part(&output))?;
            }
            bias.map_or(Ok(result.clone()), |bias| cuda.add(&result, &bias.reshaped([dims[1], 1, 1].into())?))
        }
        Role::Weight => {
            let (output, mut total) = (as_output(&second)?, None);
            for part in parts {
                let windows = plan.unfold(&part(&first))?.transposed();
                let each = matmul(cuda, &part(&output), &windows, None, windows.dims()[..2].into())?;
                let sum = reduce(&each, &[0], Reduction::Sum)?;
                total = Some(total.map_or(Ok(sum.clone()), |total| cuda.add(&total, &sum))?);
            }
            total.expect("the batch is not empty").into_reshaped(dims)
        }
    }
}
