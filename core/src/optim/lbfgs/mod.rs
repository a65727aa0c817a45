//! Limited-memory BFGS, for smooth losses with no noise.

mod flat;
mod search;

use super::Range;
use crate::adjoint::{Rebuild, Variable};
use crate::error::ensure;
use crate::{Float, Result, Scalar};
use flat::Spans;
use search::{Trial, strong_wolfe};
use std::collections::VecDeque;

/// L-BFGS with a strong-Wolfe line search. It minimises over any differentiable value: a model, a tensor, plain floats.
///
/// ```
/// # use shapegrad::optim::Lbfgs;
/// let bowl = |&[x, y]: &[f64; 2]| ((x - 1.0).powi(2) + 4.0 * y * y, [2.0 * (x - 1.0), 8.0 * y]);
/// let found = Lbfgs::new().minimize(&[5.0, 5.0], bowl)?;
/// assert!((found.value[0] - 1.0).abs() < 1e-6);
/// # Ok::<(), shapegrad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lbfgs {
    max_iterations: usize,
    history: usize,
    gradient_tolerance: f64,
    change_tolerance: f64,
}

/// What [`Lbfgs::minimize`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Minimum<T> {
    /// The best value. A model's parameters keep their identities.
    pub value: T,
    /// The loss there.
    pub loss: f64,
    /// The loss at the start and after each iteration.
    pub losses: Vec<f64>,
    /// How often the function was called.
    pub evaluations: usize,
    /// Why it stopped.
    pub stop: Stop,
}

/// Why [`Lbfgs::minimize`] stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No element of the gradient exceeds the tolerance.
    SmallGradient,
    /// An iteration lowered the loss by less than the tolerance.
    SmallChange,
    /// No step along the gradient lowers the loss: it is at the limit of its precision, or the gradient is wrong.
    NoProgress,
    /// The iterations ran out.
    Iterations,
}

/// A loss as a function returns it.
#[diagnostic::on_unimplemented(message = "a loss is a float or a `Scalar` tensor, not `{Self}`")]
pub trait Loss {
    fn number(self) -> f64;
}

impl<E: Float> Loss for E {
    fn number(self) -> f64 {
        self.to_float()
    }
}

impl<E: Float> Loss for Scalar<E> {
    fn number(self) -> f64 {
        self.item().to_float()
    }
}

impl Default for Lbfgs {
    fn default() -> Lbfgs {
        Lbfgs { max_iterations: 1000, history: 20, gradient_tolerance: 1e-7, change_tolerance: 1e-12 }
    }
}

impl Lbfgs {
    /// The default settings.
    pub fn new() -> Lbfgs {
        Lbfgs::default()
    }

    /// Stops after this many iterations. It starts at 1000.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Lbfgs {
        Lbfgs { max_iterations, ..self }
    }

    /// Estimates curvature from this many past steps, at least 1. It starts at 20.
    #[must_use]
    #[track_caller]
    pub fn history(self, history: usize) -> Lbfgs {
        assert!(history > 0, "`history` must be at least 1");
        Lbfgs { history, ..self }
    }

    /// Stops when no element of the gradient is larger than this. It starts at 1e-7.
    #[must_use]
    #[track_caller]
    pub fn gradient_tolerance(self, tolerance: f64) -> Lbfgs {
        Lbfgs { gradient_tolerance: Range::NotNegative.check("`gradient_tolerance`", tolerance), ..self }
    }

    /// Stops when an iteration lowers the loss by less than this share of it. It starts at 1e-12.
    #[must_use]
    #[track_caller]
    pub fn change_tolerance(self, tolerance: f64) -> Lbfgs {
        Lbfgs { change_tolerance: Range::NotNegative.check("`change_tolerance`", tolerance), ..self }
    }

    /// Minimises from `start`. The function returns the loss and its gradient, as `f::value_and_grad` does.
    ///
    /// Frozen parameters stay, and tied ones move as one. A step to where the loss is not finite is shortened.
    ///
    /// # Errors
    /// If the loss or the gradient is not finite at the start, or the gradient has other sizes than the value.
    pub fn minimize<T: Rebuild<Owned = T> + Variable, L: Loss>(
        &self,
        start: &T,
        mut value_and_grad: impl FnMut(&T) -> (L, T::Gradient),
    ) -> Result<Minimum<T>> {
        let ((spans, mut point), mut evaluations) = (Spans::of(start), 0);
        let (losses, stop) = self.descend(&mut point, &mut |point| {
            evaluations += 1;
            let (loss, gradient) = value_and_grad(&spans.value(start, point));
            Ok((loss.number(), spans.gradient(gradient)?))
        })?;
        Ok(Minimum { value: spans.value(start, &point), loss: losses[losses.len() - 1], losses, evaluations, stop })
    }

    fn descend(&self, point: &mut Vec<f64>, evaluate: Objective<'_>) -> Result<(Vec<f64>, Stop)> {
        let (mut loss, mut gradient) = evaluate(point)?;
        ensure!(loss.is_finite(), "minimize: the loss is {loss} at the start");
        ensure!(gradient.iter().all(|part| part.is_finite()), "minimize: the gradient is not finite at the start");
        let (mut losses, mut past) = (vec![loss], VecDeque::<Curvature>::new());
        let stop = loop {
            if gradient.iter().all(|part| part.abs() <= self.gradient_tolerance) {
                break Stop::SmallGradient;
            } else if losses.len() > self.max_iterations {
                break Stop::Iterations;
            }
            let direction = direction(&gradient, &past);
            let along =
                |distance: f64| -> Vec<f64> { point.iter().zip(&direction).map(|(x, d)| x + distance * d).collect() };
            let here = Trial { distance: 0.0, loss, slope: dot(&gradient, &direction), gradient: Vec::new() };
            // With no curvature known, the first try moves the point by 1 at most.
            let first = if past.is_empty() { (-here.slope).sqrt().recip().min(1.0) } else { 1.0 };
            let trial = |distance| {
                let (loss, gradient) = evaluate(&along(distance))?;
                Ok(Trial { distance, loss, slope: dot(&gradient, &direction), gradient })
            };
            let Some(next) = (if here.slope < 0.0 { strong_wolfe(&here, first, trial)? } else { None }) else {
                if past.is_empty() {
                    break Stop::NoProgress;
                }
                past.clear();
                continue;
            };
            let step: Vec<f64> = direction.iter().map(|d| next.distance * d).collect();
            let change: Vec<f64> = next.gradient.iter().zip(&gradient).map(|(new, old)| new - old).collect();
            let product = dot(&step, &change);
            if product > f64::EPSILON * -here.slope * next.distance {
                past.truncate(self.history - 1);
                past.push_front(Curvature { step, change, product });
            }
            let is_settled = loss - next.loss <= self.change_tolerance * loss.abs();
            (*point, loss, gradient) = (along(next.distance), next.loss, next.gradient);
            losses.push(loss);
            if is_settled {
                break Stop::SmallChange;
            }
        };
        Ok((losses, stop))
    }
}

type Objective<'a> = &'a mut dyn FnMut(&[f64]) -> Result<(f64, Vec<f64>)>;

/// One past step, the change that it made in the gradient, and their dot product.
struct Curvature {
    step: Vec<f64>,
    change: Vec<f64>,
    product: f64,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, part: &[f64]) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += scale * part);
}

/// Minus the estimated inverse Hessian times the gradient, by the two-loop recursion. `past` has the newest first.
fn direction(gradient: &[f64], past: &VecDeque<Curvature>) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|part| -part).collect();
    let mut weights = Vec::new();
    for Curvature { step, change, product } in past {
        let weight = dot(step, &direction) / product;
        add_scaled(&mut direction, -weight, change);
        weights.push(weight);
    }
    let scale = past.front().map_or(1.0, |newest| newest.product / dot(&newest.change, &newest.change));
    direction.iter_mut().for_each(|part| *part *= scale);
    for (Curvature { step, change, product }, weight) in past.iter().zip(weights).rev() {
        let correction = weight - dot(change, &direction) / product;
        add_scaled(&mut direction, correction, step);
    }
    direction
}
