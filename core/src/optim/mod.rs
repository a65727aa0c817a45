//! Optimisers, learning-rate schedules, and what is done to gradients before a step.
//!
//! An optimiser takes a model and its gradient, whether a derived `grad` made that or
//! [`take_grads`](crate::nn::Module::take_grads) did. There is no `zero_grad` to call in either case.
//!
//! ```
//! use shapegrad::prelude::*;
//!
//! #[differentiable]
//! fn loss(model: &Linear<1, 1>, x: &Tensor<shape![3, 1]>) -> Scalar {
//!     model.forward(x).mse(&(x * 2.0))
//! }
//!
//! let (mut model, x) = (Linear::init(&mut Rng::new(0)), Tensor::new([[-1.0], [0.0], [1.0]]));
//! let mut sgd = optim::Sgd::new(0.1).momentum(0.5).schedule(optim::Schedule::warmup(4));
//! for _ in 0..50 {
//!     let mut grads = loss::grad(&model, &x);
//!     optim::clip_grad_norm(&model, &mut grads, 1.0);
//!     sgd.step(&mut model, &grads);
//!
//!     // The same on the eager tape.
//!     loss(&model, &x).backward();
//!     let grads = model.take_grads();
//!     sgd.step(&mut model, &grads);
//! }
//! assert!(loss(&model, &x).item() < 1e-6);
//! ```
//!
//! [`Sgd`], [`Adam`], [`AdamW`] and [`RmsProp`] share the methods of [`Optimizer`]. To write another, implement
//! [`Update`].

mod average;
mod gradients;
mod lbfgs;
mod optimizer;
mod resume;
mod rules;
mod schedule;

pub use average::Average;
#[cfg(feature = "mpi")]
pub(crate) use gradients::paired;
pub use gradients::{clip_grad_norm, clip_grad_value, scale_grads};
pub use lbfgs::{Lbfgs, Minimum, Stop};
#[cfg(feature = "safetensors")]
pub(crate) use optimizer::State;
pub use optimizer::{Optimizer, Step, Update};
pub use rules::{Adam, AdamRule, AdamW, RmsProp, RmsPropRule, Sgd, SgdRule};
pub use schedule::Schedule;

/// The values that a hyperparameter may take. None takes a NaN.
#[derive(Clone, Copy)]
enum Range {
    NotNegative,
    Positive,
    BelowOne,
    UpToOne,
}

impl Range {
    #[track_caller]
    fn check(self, name: &str, value: f64) -> f64 {
        let (holds, expected) = match self {
            Range::NotNegative => (value.is_finite() && value >= 0.0, "finite and at least 0"),
            Range::Positive => (value.is_finite() && value > 0.0, "finite and above 0"),
            Range::BelowOne => ((0.0..1.0).contains(&value), "at least 0 and below 1"),
            Range::UpToOne => ((0.0..=1.0).contains(&value), "from 0 to 1"),
        };
        assert!(holds, "{name} must be {expected}, not {value}");
        value
    }
}
