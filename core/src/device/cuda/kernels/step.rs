//! The optimisers' updates. The numbers that a schedule or the count of steps changes are `Varying`.

use crate::Result;
use crate::device::cuda::Cuda;
use crate::device::cuda::launch::Launch;
use crate::device::{AdamStep, Array, RmsPropStep, SgdStep};

/// Runs a kernel whose parameter is a `Tensors`, these numbers, and then what `rest` writes.
fn update<const N: usize>(
    cuda: &Cuda,
    kernel: &'static str,
    (param, gradient, state): (&mut Array, &Array, &mut [&mut Array]),
    varying: [f64; N],
    rest: impl for<'a> FnOnce(Launch<'a>) -> Launch<'a>,
) -> Result<()> {
    let gradient = gradient.contiguous()?;
    if !param.make_writable_with(state)? {
        return Ok(());
    }
    let count = param.dims().count();
    let mut launch = cuda.launch_for(param, "step", kernel).record().size(count).read(&gradient).read(&*param);
    launch.arrays.updates = true;
    let launch = (0..3).fold(launch, |launch, part| launch.read(state.get(part).map(|array| &**array)));
    rest(varying.map(f64::to_bits).into_iter().fold(launch, Launch::varying)).over(count);
    Ok(())
}

pub(super) fn sgd(
    cuda: &Cuda,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &SgdStep,
) -> Result<()> {
    update(cuda, "sgd", (param, gradient, state), [step.rate], |launch| {
        launch.reals([step.momentum, step.weight_decay]).flag(step.nesterov)
    })
}

pub(super) fn adam(
    cuda: &Cuda,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &AdamStep,
) -> Result<()> {
    update(cuda, "adam", (param, gradient, state), [step.step_size, step.spread, step.shrink], |launch| {
        launch.reals([step.betas.0, step.betas.1, step.eps, step.weight_decay])
    })
}

pub(super) fn rms_prop(
    cuda: &Cuda,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &RmsPropStep,
) -> Result<()> {
    update(cuda, "rms_prop", (param, gradient, state), [step.rate], |launch| {
        launch.reals([step.alpha, step.eps, step.momentum, step.weight_decay]).flag(step.centered)
    })
}
