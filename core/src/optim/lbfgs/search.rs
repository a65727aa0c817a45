//! A line search for the strong Wolfe conditions: algorithms 3.5 and 3.6 of Nocedal and Wright's *Numerical
//! Optimization*, with cubic interpolation.

use crate::Result;

/// The share of the promised decrease that a step must deliver.
const DECREASE: f64 = 1e-4;
/// The share of the starting slope that may remain.
const CURVATURE: f64 = 0.9;
const MAX_TRIALS: usize = 50;

/// The function at some distance along the line.
#[derive(Clone)]
pub(super) struct Trial {
    pub distance: f64,
    pub loss: f64,
    pub slope: f64,
    pub gradient: Vec<f64>,
}

impl Trial {
    fn is_finite(&self) -> bool {
        self.loss.is_finite() && self.slope.is_finite()
    }
}

/// A trial that meets the conditions, or else the lowest one found. It is `None` if none is lower than the start.
pub(super) fn strong_wolfe(
    start: &Trial,
    mut distance: f64,
    mut evaluate: impl FnMut(f64) -> Result<Trial>,
) -> Result<Option<Trial>> {
    // `low` is the best trial so far. Once there is a `high`, a minimum lies between the two.
    let (mut low, mut high) = (start.clone(), None::<Trial>);
    for _ in 0..MAX_TRIALS {
        let trial = evaluate(distance)?;
        let falls = trial.loss <= start.loss + DECREASE * distance * start.slope && trial.loss < low.loss;
        if !(trial.is_finite() && falls) {
            high = Some(trial);
        } else if trial.slope.abs() <= -CURVATURE * start.slope {
            return Ok(Some(trial));
        } else {
            let towards_high = high.as_ref().map_or(1.0, |high| high.distance - low.distance);
            let has_passed = trial.slope * towards_high >= 0.0;
            let previous = std::mem::replace(&mut low, trial);
            high = if has_passed { Some(previous) } else { high };
        }
        let Some(high) = &high else {
            distance *= 4.0;
            continue;
        };
        // Nothing in the bracket can differ from its ends by more than rounding.
        if ((high.distance - low.distance) * start.slope).abs() <= f64::EPSILON * low.loss.abs() {
            break;
        }
        distance = between(&low, high);
    }
    Ok((low.distance > 0.0).then_some(low))
}

/// The minimum of the cubic through two trials, kept a tenth of the way from either so that the bracket shrinks.
fn between(low: &Trial, high: &Trial) -> f64 {
    let width = high.distance - low.distance;
    let d1 = low.slope + high.slope - 3.0 * (high.loss - low.loss) / width;
    let d2 = width.signum() * (d1 * d1 - low.slope * high.slope).sqrt();
    let share = 1.0 - (high.slope + d2 - d1) / (high.slope - low.slope + 2.0 * d2);
    let fallback = if high.is_finite() { 0.5 } else { 0.1 };
    low.distance + width * if share.is_finite() { share.clamp(0.1, 0.9) } else { fallback }
}
