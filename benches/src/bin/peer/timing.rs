//! The timing loop, which is the same for every library.

use crate::data::norm;
use shapegrad::prelude::*;
use std::hint::black_box;
use std::time::Instant;

/// How many steps a model trains for before it starts afresh, so that all libraries are timed on like values.
const EPISODE: usize = 200;

/// Runs one step and returns its loss. It fills the probe when it gets one.
type Step = Box<dyn FnMut(Option<&mut Vec<f64>>) -> f64>;

pub struct Workload {
    step: Step,
    trains: bool,
}

impl Workload {
    /// A step that is the same each time.
    pub fn stateless(step: impl FnMut(Option<&mut Vec<f64>>) -> f64 + 'static) -> Workload {
        Workload { step: Box::new(step), trains: false }
    }

    /// Forward, backward and Adam. The probe is the norm of each parameter's gradient.
    pub fn training<M: Module + Differentiable>(
        mut model: M,
        value_and_grad: impl Fn(&M) -> (Scalar, M::Gradient) + 'static,
    ) -> Workload {
        let mut adam = Adam::new(1e-3);
        let step = move |probe: Option<&mut Vec<f64>>| {
            let (loss, grads) = value_and_grad(&model);
            if let Some(probe) = probe {
                probe.extend(model.named_grads(&grads).iter().map(|(_, gradient)| norm(gradient)));
            }
            adam.step(&mut model, &grads);
            loss.item().into()
        };
        Workload { step: Box::new(step), trains: true }
    }
}

/// Times a workload for this long, and returns the answer as JSON.
pub fn measure(fresh: impl Fn() -> Option<Workload>, seconds: f64) -> Option<String> {
    let (mut samples, mut spent) = (Vec::new(), 0.0);
    loop {
        let (Workload { mut step, trains }, mut probe) = (fresh()?, Vec::new());
        let (first, second) = (step(Some(&mut probe)), step(None));
        let clock = Instant::now();
        let losses = [first, second, step(None)];
        let block = ((1e-3 / clock.elapsed().as_secs_f64()) as usize).clamp(1, 100);
        let mut done = 0;
        while !trains || done + block <= EPISODE {
            let clock = Instant::now();
            for _ in 0..block {
                black_box(step(black_box(None)));
            }
            let elapsed = clock.elapsed().as_secs_f64();
            samples.push(elapsed / block as f64);
            (spent, done) = (spent + elapsed, done + block);
            if spent >= seconds && samples.len() >= 3 {
                samples.sort_by(f64::total_cmp);
                let ns = samples[samples.len() / 2] * 1e9;
                return Some(format!(r#"{{"ns":{ns},"losses":{losses:?},"probe":{probe:?}}}"#));
            }
        }
    }
}
