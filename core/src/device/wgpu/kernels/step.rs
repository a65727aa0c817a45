//! The optimisers' updates.

use crate::Result;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{AdamStep, Array, RmsPropStep, SgdStep};

/// The settings among the `Parameters` of `step.wgsl`.
#[derive(Default)]
struct Settings {
    is_variant: bool,
    rate: f64,
    weight_decay: f64,
    eps: f64,
    momentum: f64,
    keep: f64,
    spread: f64,
    shrink: f64,
}

fn update(
    gpu: &Wgpu,
    kernel: Kernel,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    settings: Settings,
) -> Result<()> {
    if !param.make_writable_with(state)? {
        return Ok(());
    }
    let Settings { is_variant, rate, weight_decay, eps, momentum, keep, spread, shrink } = settings;
    let part = |part: usize| state.get(part).map(|array| &**array);
    let arrays = [Some(&*param), part(0), part(1), part(2)];
    let launch =
        gpu.launch_for(param, kernel).sizes(arrays.map(|array| array.map_or(0, |array| array.layout().offset)));
    let launch = launch.sizes([state.len()]).flag(is_variant).reals([
        rate,
        weight_decay,
        eps,
        momentum,
        keep,
        1.0 - keep,
        spread,
        shrink,
    ]);
    arrays.into_iter().fold(launch.read(gradient), |launch, array| launch.update(array)).over(param.dims().count())
}

pub(super) fn sgd(
    gpu: &Wgpu,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &SgdStep,
) -> Result<()> {
    let SgdStep { rate, momentum, nesterov, weight_decay } = *step;
    update(
        gpu,
        Kernel::Sgd,
        param,
        gradient,
        state,
        Settings { is_variant: nesterov, rate, weight_decay, momentum, ..Settings::default() },
    )
}

pub(super) fn adam(
    gpu: &Wgpu,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &AdamStep,
) -> Result<()> {
    let AdamStep { step_size: rate, spread, betas: (beta1, keep), eps, weight_decay, shrink } = *step;
    let settings = Settings { is_variant: false, rate, weight_decay, eps, momentum: 1.0 - beta1, keep, spread, shrink };
    update(gpu, Kernel::Adam, param, gradient, state, settings)
}

pub(super) fn rms_prop(
    gpu: &Wgpu,
    param: &mut Array,
    gradient: &Array,
    state: &mut [&mut Array],
    step: &RmsPropStep,
) -> Result<()> {
    let RmsPropStep { rate, alpha: keep, eps, momentum, centered, weight_decay } = *step;
    let settings = Settings { is_variant: centered, rate, weight_decay, eps, momentum, keep, ..Settings::default() };
    update(gpu, Kernel::RmsProp, param, gradient, state, settings)
}
