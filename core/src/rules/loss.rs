//! Losses against a target of the prediction's own shape. Those against class labels are in [`labels`].

mod labels;

pub(crate) use labels::{LabelTreatment, Scores, class_loss};

use super::fused::Gradients;
use super::{Fused, Over, apply, broadcast, composed, fused, log_softmax};
use crate::Result;
use crate::device::{Array, Device, cpu};
use crate::graph::{AnyTensor, Call, Saved, Wanted};
use crate::number::table;

/// What becomes of a loss's terms.
#[derive(Clone, Copy, PartialEq)]
pub enum Reduce {
    Mean,
    Sum,
    Keep,
}

impl Reduce {
    fn of(self, terms: AnyTensor) -> AnyTensor {
        match self {
            Reduce::Mean => terms.mean(Over::all(terms.rank())),
            Reduce::Sum => terms.sum(Over::all(terms.rank())),
            Reduce::Keep => terms,
        }
    }
}

/// A target must match exactly: one that only broadcast would give a wrong loss with no error.
#[track_caller]
fn check_target(name: &str, prediction: &AnyTensor, target: &AnyTensor) {
    let (expected, found) = (prediction.dims(), target.dims());
    assert!(expected == found, "{name}: the prediction has shape {expected:?}, but the target has shape {found:?}");
}

/// A loss whose terms are a function of the prediction and the target.
#[track_caller]
fn paired(
    name: &'static str,
    [prediction, target]: [&AnyTensor; 2],
    reduce: Reduce,
    terms: impl FnOnce(&AnyTensor, &AnyTensor) -> AnyTensor + 'static,
) -> Call {
    check_target(name, prediction, target);
    composed(name, [prediction, target], move |inputs| reduce.of(terms(&inputs[0], &inputs[1])))
}

/// `weight * value`, where a weight of 0 cancels even an infinite value.
fn weighted(weight: &AnyTensor, value: &AnyTensor) -> AnyTensor {
    apply(table::Scale, [weight, value])
}

fn sum_last(terms: AnyTensor) -> AnyTensor {
    terms.sum(Over::axis(terms.rank() - 1))
}

#[track_caller]
pub(crate) fn mse(prediction: &AnyTensor, target: &AnyTensor, reduce: Reduce) -> Call {
    /// The common case, as one node of the graph.
    struct MeanSquare;
    impl Fused for MeanSquare {
        fn has_kernel(&self, device: Device) -> bool {
            device.is_cpu()
        }
        fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
            Reduce::Mean.of((&inputs[0] - &inputs[1]).square())
        }
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            cpu::mean_square(inputs[0], inputs[1])
        }
        fn run_backward(&self, saved: &Saved, cotangent: &Array, wanted: Wanted) -> Result<Gradients> {
            let (x, target) = (saved.input(0).array(), saved.input(1).array());
            let slope = 2.0 / x.dims().count() as f64;
            let side = |side, slope| wanted.has(side).then(|| cpu::scaled_difference(x, target, slope, cotangent));
            Ok([side(0, slope).transpose()?, side(1, -slope).transpose()?].into_iter().collect())
        }
    }
    if reduce != Reduce::Mean {
        return paired("mse", [prediction, target], reduce, |x, target| (x - target).square());
    }
    check_target("mse", prediction, target);
    fused("mse", MeanSquare, [prediction, target])
}

#[track_caller]
pub(crate) fn l1(prediction: &AnyTensor, target: &AnyTensor, reduce: Reduce) -> Call {
    paired("l1", [prediction, target], reduce, |x, target| (x - target).abs())
}

fn huber_terms(error: AnyTensor, delta: f64) -> AnyTensor {
    let slope = error.clamp(-delta, delta);
    &slope * (error - &slope * 0.5)
}

#[track_caller]
pub(crate) fn huber(prediction: &AnyTensor, target: &AnyTensor, delta: f64, reduce: Reduce) -> Call {
    assert!(delta > 0.0 && delta.is_finite(), "huber: delta must be finite and above 0, not {delta}");
    paired("huber", [prediction, target], reduce, move |x, target| huber_terms(x - target, delta))
}

#[track_caller]
pub(crate) fn smooth_l1(prediction: &AnyTensor, target: &AnyTensor, beta: f64, reduce: Reduce) -> Call {
    assert!(beta >= 0.0 && beta.is_finite(), "smooth_l1: beta must be finite and at least 0, not {beta}");
    paired("smooth_l1", [prediction, target], reduce, move |x, target| {
        if beta == 0.0 { (x - target).abs() } else { huber_terms(x - target, beta) / beta }
    })
}

#[track_caller]
pub(crate) fn bce(probabilities: &AnyTensor, target: &AnyTensor, reduce: Reduce) -> Call {
    paired("bce", [probabilities, target], reduce, |p, target| {
        let floored = |logarithm: AnyTensor| logarithm.clamp(-100.0, f64::INFINITY);
        (target - 1.0) * floored((-p).log1p()) - target * floored(p.log())
    })
}

#[track_caller]
pub(crate) fn bce_logits(logits: &AnyTensor, target: &AnyTensor, weight: Option<&AnyTensor>, reduce: Reduce) -> Call {
    check_target("bce_logits", logits, target);
    if let Some(weight) = weight.map(AnyTensor::dims) {
        let dims = logits.dims();
        let fits = broadcast("bce_logits", &[dims, weight]) == *dims;
        assert!(fits, "bce_logits: weights of shape {weight:?} do not fit logits of shape {dims:?}");
    }
    composed("bce_logits", [logits, target].into_iter().chain(weight), move |inputs| {
        let (x, target) = (&inputs[0], &inputs[1]);
        let positive = inputs.get(2).map_or_else(|| target.clone(), |weight| target * weight);
        reduce.of(weighted(&positive, &(-x).softplus()) + weighted(&(1.0 - target), &x.softplus()))
    })
}

#[track_caller]
pub(crate) fn soft_cross_entropy(logits: &AnyTensor, target: &AnyTensor, reduce: Reduce) -> Call {
    paired("soft_cross_entropy", [logits, target], reduce, |x, target| {
        -sum_last(weighted(target, &log_softmax(x, x.rank() - 1).run()))
    })
}

fn divergence(log_probabilities: &AnyTensor, target: &AnyTensor, log_target: &AnyTensor) -> AnyTensor {
    // Both logarithms are minus infinity at a masked class, so they are weighted before they are subtracted.
    sum_last(weighted(target, log_target) - weighted(target, log_probabilities))
}

#[track_caller]
pub(crate) fn kl_div(log_probabilities: &AnyTensor, target: &AnyTensor, reduce: Reduce) -> Call {
    paired("kl_div", [log_probabilities, target], reduce, |x, target| divergence(x, target, &target.log()))
}

#[track_caller]
pub(crate) fn kl_div_log(log_probabilities: &AnyTensor, log_target: &AnyTensor, reduce: Reduce) -> Call {
    paired("kl_div_log", [log_probabilities, log_target], reduce, |x, log_target| {
        divergence(x, &log_target.exp(), log_target)
    })
}
