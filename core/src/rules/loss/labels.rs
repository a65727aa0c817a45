//! Losses of scores `[.., classes]` against class labels `[..]`.

use super::{Reduce, sum_last, weighted};
use crate::Result;
use crate::device::{Array, Check, Comparison, DType, Scale, kernels};
use crate::graph::{AnyTensor, Call, Form, Saved, Wanted};
use crate::number::table;
use crate::rules::fused::Gradients;
use crate::rules::{Fused, apply, composed, discrete, fused, log_softmax};
use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scores {
    Logits,
    LogProbabilities,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LabelTreatment {
    pub ignored: Option<i64>,
    pub smoothing: f64,
}

/// Minus the log-probability of each row's label, times its class's weight.
#[track_caller]
pub(crate) fn class_loss(
    kind: Scores,
    [scores, labels]: [&AnyTensor; 2],
    weights: Option<&AnyTensor>,
    treatment: LabelTreatment,
    reduce: Reduce,
) -> Call {
    let name = if kind == Scores::Logits { "cross_entropy" } else { "nll" };
    let (dims, found) = (scores.dims(), labels.dims());
    let (rows, classes) = dims.split_at(dims.len() - 1);
    assert!(*rows == **found, "{name}: labels of shape {found:?} do not fit scores of shape {dims:?}");
    if let Some(found) = weights.map(AnyTensor::dims).filter(|found| ***found != *classes) {
        panic!("{name}: class weights of shape {found:?} do not fit scores of shape {dims:?}");
    }
    if kind == Scores::Logits && weights.is_none() && treatment == LabelTreatment::default() && reduce == Reduce::Mean {
        return fused(name, CrossEntropy::default(), [scores, labels]);
    }
    let picks = Picks::new(name, labels, classes[0], treatment.ignored);
    composed(name, [scores, labels].into_iter().chain(weights), move |inputs| {
        let scores = &inputs[0];
        let scores = if kind == Scores::Logits { log_softmax(scores, scores.rank() - 1).run() } else { scores.clone() };
        picks.loss(&scores, inputs.get(2), treatment.smoothing, reduce)
    })
}

/// Where each label points. An ignored one points at class 0, and has no share in the result.
struct Picks {
    classes: AnyTensor,
    is_counted: AnyTensor,
}

impl Picks {
    #[track_caller]
    fn new(name: &'static str, labels: &AnyTensor, count: usize, ignored: Option<i64>) -> Picks {
        let labels = labels.cast(DType::I64);
        let is_counted = match ignored {
            Some(ignored) => labels.compare(Comparison::Unequal, &Array::scalar(labels.device(), ignored).into()),
            None => labels.compare(Comparison::Equal, &labels),
        };
        let classes = labels.choose(&is_counted, &labels.scalar_like(0.0));
        let checked =
            discrete(name, [&classes], move |inputs| kernels::checked(inputs[0], Check::Below(count, "label")));
        Picks { classes: checked.described(|| Form::Identity).run(), is_counted }
    }

    /// The loss of log-probabilities.
    fn loss(&self, scores: &AnyTensor, weights: Option<&AnyTensor>, smoothing: f64, reduce: Reduce) -> AnyTensor {
        let (classes, is_counted, last) = (&self.classes, self.is_counted.cast(scores.dtype()), self.classes.rank());
        let shares = match weights {
            Some(weights) => weights.index_select(0, classes) * &is_counted,
            None => is_counted.clone(),
        };
        let picked = scores.gather(last, &classes.reshape(classes.dims().inserted(last, 1)));
        let mut terms = weighted(&shares, &picked.reshape(*classes.dims()));
        if smoothing > 0.0 {
            let all = sum_last(weights.map_or_else(|| scores.clone(), |weights| weighted(weights, scores)));
            terms = terms * (1.0 - smoothing) + all * (smoothing / scores.dims()[last] as f64);
        }
        // Selecting gives ignored rows a gradient of 0 even when the mean divides by 0.
        let terms = apply(table::Select, [&is_counted, &-terms, &scores.scalar_like(0.0)]);
        if reduce == Reduce::Mean { Reduce::Sum.of(terms) / Reduce::Sum.of(shares) } else { reduce.of(terms) }
    }
}

/// The mean cross-entropy with no options.
#[derive(Default)]
struct CrossEntropy {
    /// The log-probabilities, and the checked labels.
    found: OnceLock<(Array, Array)>,
}

impl Fused for CrossEntropy {
    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (logits, last) = (&inputs[0], inputs[1].rank());
        let picks = Picks::new("cross_entropy", &inputs[1], logits.dims()[last], None);
        picks.loss(&log_softmax(logits, last).run(), None, 0.0, Reduce::Mean)
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let labels = kernels::checked(inputs[1], Check::Below(inputs[0].dims()[inputs[1].dims().len()], "label"))?;
        let found = (kernels::softmax(inputs[0], Scale::Logarithm)?, labels);
        let (log_probabilities, labels) = self.found.get_or_init(|| found);
        kernels::mean_surprise(log_probabilities, labels)
    }

    fn run_backward(&self, _: &Saved, cotangent: &Array, _: Wanted) -> Result<Gradients> {
        let (log_probabilities, labels) = self.found.get().expect("the forward pass ran");
        let gradient = kernels::mean_surprise_backward(log_probabilities, labels, cotangent)?;
        Ok([Some(gradient), None].into_iter().collect())
    }
}
