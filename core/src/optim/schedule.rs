//! Learning-rate schedules.

use super::Range;
use std::f64::consts::PI;
use std::fmt;
use std::sync::Arc;

/// A factor on the learning rate for each step, counted from 0. It has no state of its own.
///
/// ```
/// # use shapegrad::prelude::*;
/// let schedule = optim::Schedule::cosine(900, 0.1).after_warmup(99);
/// assert_eq!([0, 49, 99, 999].map(|step| schedule.factor(step)), [0.01, 0.5, 1.0, 0.1]);
/// let adamw = optim::AdamW::new(3e-4).schedule(schedule);
/// ```
#[derive(Clone)]
pub struct Schedule {
    factor: Option<Arc<dyn Fn(u64) -> f64 + Send + Sync>>,
    /// The calls that made it, by which a checkpoint knows it again.
    description: String,
}

impl Schedule {
    /// Always 1.
    pub fn constant() -> Schedule {
        Schedule { factor: None, description: "constant()".to_owned() }
    }

    /// Any function of the step, as PyTorch's `LambdaLR`.
    pub fn from_fn(factor: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Schedule {
        Schedule::described("from_fn(..)".to_owned(), factor)
    }

    fn described(description: String, factor: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Schedule {
        Schedule { factor: Some(Arc::new(factor)), description }
    }

    pub(crate) fn description(&self) -> &str {
        &self.description
    }

    /// Rises for `steps` steps, as [`after_warmup`](Self::after_warmup) does, and then stays at 1.
    pub fn warmup(steps: u64) -> Schedule {
        Schedule::constant().after_warmup(steps)
    }

    /// Starts at 1, and is multiplied by `gamma` after each `every` steps, as PyTorch's `StepLR`.
    ///
    /// # Panics
    /// If `every` is 0, or `gamma` is not from 0 to 1.
    #[track_caller]
    pub fn step(every: u64, gamma: f64) -> Schedule {
        assert!(every > 0, "a step schedule needs at least 1 step between changes");
        Range::UpToOne.check("`gamma`", gamma);
        Schedule::described(format!("step({every}, {gamma:?})"), move |step| libm::pow(gamma, (step / every) as f64))
    }

    /// Falls along half a cosine from 1 to `floor` in `steps` steps, and stays there.
    ///
    /// # Panics
    /// If `steps` is 0, or `floor` is not from 0 to 1.
    #[track_caller]
    pub fn cosine(steps: u64, floor: f64) -> Schedule {
        assert!(steps > 0, "a cosine schedule needs at least 1 step");
        Range::UpToOne.check("`floor`", floor);
        let wave = move |step: u64| (1.0 + libm::cos(PI * step.min(steps) as f64 / steps as f64)) / 2.0;
        Schedule::described(format!("cosine({steps}, {floor:?})"), move |step| floor + (1.0 - floor) * wave(step))
    }

    /// Puts `steps` steps before this schedule, which rise in equal parts from `1 / (steps + 1)` towards 1.
    #[must_use]
    pub fn after_warmup(self, steps: u64) -> Schedule {
        let rising = move |step| (step as f64 + 1.0) / (steps as f64 + 1.0);
        let description = format!("{}.after_warmup({steps})", self.description);
        Schedule::described(
            description,
            move |step| if step < steps { rising(step) } else { self.factor(step - steps) },
        )
    }

    /// The factor at this step.
    ///
    /// # Panics
    /// If the function given to [`from_fn`](Self::from_fn) returns a negative number, an infinity or NaN.
    #[track_caller]
    pub fn factor(&self, step: u64) -> f64 {
        let Some(factor) = &self.factor else { return 1.0 };
        Range::NotNegative.check("a schedule's factor", factor(step))
    }

    pub(super) fn is_constant(&self) -> bool {
        self.factor.is_none()
    }
}

impl Default for Schedule {
    fn default() -> Schedule {
        Schedule::constant()
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Schedule::{}", self.description())
    }
}
