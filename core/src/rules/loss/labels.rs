//! Losses of scores `[.., classes]` against class labels `[..]`.

use super::{Reduce, sum_last, weighted};
use crate::Result;
use crate::device::cpu::{self, Scale};
use crate::device::{Array, DType};
use crate::error::ensure;
use crate::graph::{AnyTensor, Call, Origin, Saved, Wanted};
use crate::number::table;
use crate::rules::fused::Gradients;
use crate::rules::{Fused, apply, composed, fused, index_select, log_softmax};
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
    let picks = match Picks::new(labels.array(), classes[0], treatment.ignored) {
        Ok(picks) => picks,
        Err(error) => Origin::here(name).fail(error),
    };
    composed(name, [scores, labels].into_iter().chain(weights), move |inputs| {
        let scores = &inputs[0];
        let scores = if kind == Scores::Logits { log_softmax(scores, scores.rank() - 1).run() } else { scores.clone() };
        picks.loss(&scores, inputs.get(2), treatment.smoothing, reduce)
    })
}

/// Where each label points. An ignored one points at class 0.
struct Picks {
    classes: AnyTensor,
    /// Positions in the flattened scores.
    positions: AnyTensor,
    is_counted: AnyTensor,
}

impl Picks {
    fn new(labels: &Array, count: usize, ignored: Option<i64>) -> Result<Picks> {
        let labels = cpu::cast(labels, DType::I64)?.contiguous()?;
        let (dims, values) = (*labels.dims(), labels.values::<i64>());
        let is_counted = |row: usize| Some(values[row]) != ignored;
        for (row, &label) in values.iter().enumerate() {
            ensure!(
                !is_counted(row) || usize::try_from(label).is_ok_and(|label| label < count),
                "label {label} at position {:?} is out of range for an axis of size {count}",
                labels.layout().unravel(row)
            );
        }
        let class = |row| if is_counted(row) { values[row] } else { 0 };
        Ok(Picks {
            classes: Array::from_fn(dims, class)?.into(),
            positions: Array::from_fn(dims, |row| (row * count) as i64 + class(row))?.into(),
            is_counted: Array::from_fn(dims, is_counted)?.into(),
        })
    }

    fn loss(&self, scores: &AnyTensor, weights: Option<&AnyTensor>, smoothing: f64, reduce: Reduce) -> AnyTensor {
        let is_counted = self.is_counted.cast(scores.dtype());
        let shares = match weights {
            Some(weights) => index_select(weights, 0, &self.classes).run() * &is_counted,
            None => is_counted.clone(),
        };
        let mut terms = weighted(&shares, &index_select(&scores.reshape([scores.numel()]), 0, &self.positions).run());
        if smoothing > 0.0 {
            let all = sum_last(weights.map_or_else(|| scores.clone(), |weights| weighted(weights, scores)));
            terms = terms * (1.0 - smoothing) + all * (smoothing / scores.dims()[scores.rank() - 1] as f64);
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
        let picks = Picks::new(inputs[1].array(), logits.dims()[last], None);
        let picks = picks.unwrap_or_else(|error| Origin::here("cross_entropy").fail(error));
        picks.loss(&log_softmax(logits, last).run(), None, 0.0, Reduce::Mean)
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
