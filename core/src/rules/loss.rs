//! Losses.

use super::fused::Gradients;
use super::{Fused, Over, apply, composed, fused, log_softmax};
use crate::Result;
use crate::device::cpu::{self, Scale};
use crate::device::{Array, DType};
use crate::graph::{AnyTensor, Call, Keeps, Op, Parts, Saved, Wanted};
use crate::number::table;
use std::sync::OnceLock;

/// A target must match exactly: one that only broadcast would give a wrong loss with no error.
#[track_caller]
pub(crate) fn check_target(name: &str, prediction: &AnyTensor, target: &AnyTensor) {
    let (expected, found) = (prediction.dims(), target.dims());
    assert!(expected == found, "{name}: the prediction has shape {expected:?}, but the target has shape {found:?}");
}

/// The mean of the squared differences.
#[track_caller]
pub(crate) fn mse(prediction: &AnyTensor, target: &AnyTensor) -> Call {
    struct MeanSquare;
    impl Op for MeanSquare {
        fn run(&self, inputs: &[&Array]) -> Result<Array> {
            let error = AnyTensor::from(inputs[0].clone()) - AnyTensor::from(inputs[1].clone());
            Ok(error.square().mean(Over::all(error.rank())).array().clone())
        }
        fn keeps(&self, _: Wanted) -> Keeps {
            Keeps::EVERYTHING
        }
        fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
            let error = saved.input(0) - saved.input(1);
            let slope = 2.0 / error.numel() as f64;
            wanted.each(2, |side| &error * (&cotangent * [slope, -slope][side]))
        }
    }
    check_target("mse", prediction, target);
    Call::new("mse", MeanSquare, [prediction, target])
}

/// The mean over rows of the cross-entropy between `softmax(logits)` and probabilities, along the last axis.
#[track_caller]
pub(crate) fn soft_cross_entropy(logits: &AnyTensor, target: &AnyTensor) -> Call {
    check_target("soft_cross_entropy", logits, target);
    composed("soft_cross_entropy", [logits, target], |inputs| cross_entropy_plain(&inputs[0], &inputs[1]))
}

fn cross_entropy_plain(logits: &AnyTensor, probabilities: &AnyTensor) -> AnyTensor {
    let last = logits.rank() - 1;
    // A class of probability 0 adds nothing, even if its logit is minus infinity.
    let terms = apply(table::Scale, [probabilities, &log_softmax(logits, last).run()]);
    -terms.sum(Over::axis(last)).mean(Over::all(last))
}

/// The mean over rows of the cross-entropy between `softmax(logits)` and class labels.
#[track_caller]
pub(crate) fn cross_entropy(logits: &AnyTensor, labels: &AnyTensor) -> Call {
    let (scores, found) = (logits.dims(), labels.dims());
    assert!(
        scores[..scores.len() - 1] == **found,
        "cross_entropy: labels of shape {found:?} do not fit scores of shape {scores:?}"
    );
    fused("cross_entropy", CrossEntropy::default(), [logits, labels])
}

#[derive(Default)]
struct CrossEntropy {
    /// The log-probabilities, and the checked labels.
    found: OnceLock<(Array, Array)>,
}

impl Fused for CrossEntropy {
    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (logits, labels) = (&inputs[0], &inputs[1]);
        let classes = Array::from_fn([logits.dims()[labels.rank()]].into(), |class| class as f64);
        let classes = AnyTensor::from(classes.unwrap_or_else(|error| panic!("cross_entropy: {error}")));
        let labels = labels.cast(DType::F64).reshape(labels.dims().inserted(labels.rank(), 1));
        cross_entropy_plain(logits, &apply(table::IsEqualTo, [&labels, &classes]).cast(logits.dtype()))
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let labels = cpu::checked_indices(inputs[1], inputs[0].dims()[inputs[1].dims().len()], "label")?;
        let found = (cpu::softmax(inputs[0], Scale::Logarithm)?, labels);
        let (log_probabilities, labels) = self.found.get_or_init(|| found);
        cpu::mean_surprise(log_probabilities, labels.values())
    }

    fn run_backward(&self, _: &Saved, cotangent: &Array, _: Wanted) -> Result<Gradients> {
        let (log_probabilities, labels) = self.found.get().expect("the forward pass ran");
        let gradient = cpu::mean_surprise_backward(log_probabilities, labels.values(), cotangent)?;
        Ok([Some(gradient), None].into_iter().collect())
    }
}
