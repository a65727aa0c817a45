//! The timing loop, which is the same for every library.

use crate::data::{self, norm};
use crate::setup::Setup;
use shapegrad::prelude::*;
use std::hint::black_box;
use std::time::Instant;

/// How many steps a model trains for before it starts afresh, so that all libraries are timed on like values.
const EPISODE: usize = 200;

/// A tensor is read only when its value is wanted, since reading waits for the device.
pub enum Loss {
    Number(f64),
    Tensor(Scalar),
}

impl Loss {
    fn read(self) -> f64 {
        match self {
            Loss::Number(loss) => loss,
            Loss::Tensor(loss) => loss.item().into(),
        }
    }
}

/// Runs one step and returns its loss. It fills the probe when it gets one.
type Step = Box<dyn FnMut(Option<&mut Vec<f64>>) -> Loss>;

pub struct Workload {
    step: Step,
    trains: bool,
}

impl Workload {
    /// A step that is the same each time.
    pub fn stateless(step: impl FnMut(Option<&mut Vec<f64>>) -> Loss + 'static) -> Workload {
        Workload { step: Box::new(step), trains: false }
    }

    /// Forward, backward and Adam. The probe is the norm of each parameter's gradient.
    pub fn training<M: Init + Differentiable>(
        setup: &Setup,
        value_and_grad: impl Fn(&M) -> (Scalar, M::Gradient) + 'static,
    ) -> Workload {
        let (mut model, mut adam) = (data::model::<M>(setup), Adam::new(1e-3));
        let step = move |probe: Option<&mut Vec<f64>>| {
            let (loss, grads) = value_and_grad(&model);
            if let Some(probe) = probe {
                probe.extend(model.named_grads(&grads).iter().map(|(_, gradient)| norm(gradient)));
            }
            adam.step(&mut model, &grads);
            Loss::Tensor(loss)
        };
        Workload { step: Box::new(step), trains: true }
    }
}

/// The seconds that this many steps take, up to the end of their work on the device.
fn time(device: &Device, step: &mut Step, count: usize) -> f64 {
    let clock = Instant::now();
    for _ in 0..count {
        black_box(step(black_box(None)));
    }
    device.synchronize().expect("the steps are sound");
    clock.elapsed().as_secs_f64()
}

/// Times a workload for this long, and returns the answer as JSON.
pub fn measure(setup: &Setup, fresh: impl Fn() -> Option<Workload>, seconds: f64) -> Option<String> {
    let (device, earlier_replays) = (setup.device, setup.device.usage().graph_replays);
    // On a GPU a block is longer, so that the wait at its end is a small part of it.
    let block_seconds = if device == Device::CPU { 1e-3 } else { 1e-2 };
    let (mut samples, mut spent, mut block) = (Vec::new(), 0.0, 1);
    loop {
        let (Workload { mut step, trains }, mut probe) = (fresh()?, Vec::new());
        if setup.captures {
            step = Box::new(move |probe| device.capture(|| step(probe)));
        }
        let losses = [step(Some(&mut probe)).read(), step(None).read(), step(None).read()];
        time(&device, &mut step, 1);
        let mut done = 0;
        while !trains || done + block <= EPISODE {
            let elapsed = time(&device, &mut step, block);
            samples.push(elapsed / block as f64);
            (spent, done) = (spent + elapsed, done + block);
            block = ((block as f64 * block_seconds / elapsed) as usize).clamp(1, 100);
            if spent >= seconds && samples.len() >= 3 {
                samples.sort_by(f64::total_cmp);
                let ns = samples[samples.len() / 2] * 1e9;
                let replays = device.usage().graph_replays - earlier_replays;
                let measured = format!(r#""ns":{ns},"losses":{losses:?},"probe":{probe:?}"#);
                return Some(format!(r#"{{{measured},"replays":{replays},"device":{:?}}}"#, format!("{device:?}")));
            }
        }
    }
}
