//! What the timing loop runs: a step, and what becomes of its state.

use crate::data::norm;
use crate::setup::Setup;
use shapegrad::nn::Init;
use shapegrad::optim::{Optimizer, Update};
use shapegrad::prelude::*;

/// A tensor is read only when its value is wanted, since reading waits for the device.
pub enum Loss {
    Number(f64),
    Tensor(Scalar),
}

impl Loss {
    pub fn read(self) -> f64 {
        match self {
            Loss::Number(loss) => loss,
            Loss::Tensor(loss) => loss.item().into(),
        }
    }
}

/// Runs one step and returns its loss. It fills the probe when it gets one.
pub type Step = Box<dyn FnMut(Option<&mut Vec<f64>>) -> Loss>;

pub struct Workload {
    pub step: Step,
    pub trains: bool,
    /// A slow workload is set up and checked once, and goes on from round to round.
    pub is_slow: bool,
}

impl Workload {
    /// A step that is the same each time.
    pub fn stateless(step: impl FnMut(Option<&mut Vec<f64>>) -> Loss + 'static) -> Workload {
        Workload { step: Box::new(step), trains: false, is_slow: false }
    }

    /// Forward, backward and the optimiser. The probe is the norm of each parameter's gradient.
    pub fn training<M: Module + Differentiable, X: 'static, Y: 'static>(
        setup: &Setup,
        (mut model, mut optimizer): (M, Optimizer<impl Update + 'static>),
        (x, y): (X, Y),
        loss: fn(&M, &X, &Y) -> Scalar,
        value_and_grad: fn(&M, &X, &Y) -> (Scalar, M::Gradient),
    ) -> Workload {
        let uses_tape = setup.uses_tape;
        let step = move |probe: Option<&mut Vec<f64>>| {
            let (value, grads) = if uses_tape {
                let value = loss(&model, &x, &y);
                value.backward();
                (value, model.take_grads())
            } else {
                value_and_grad(&model, &x, &y)
            };
            if let Some(probe) = probe {
                probe.extend(model.named_grads(&grads).iter().map(|(_, gradient)| norm(gradient)));
            }
            optimizer.step(&mut model, &grads);
            Loss::Tensor(value)
        };
        Workload { step: Box::new(step), trains: true, is_slow: false }
    }
}

/// A model in its starting state, and its optimiser.
pub fn with_adam<M: Init>(setup: &Setup) -> (M, Adam) {
    (crate::data::model(setup), Adam::new(1e-3))
}
