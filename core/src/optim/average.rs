//! Averaging a model's weights over training.

use super::Range;
use crate::graph::AnyTensor;
use crate::nn::visit::{each_buffer, replace_streams};
use crate::nn::{Convert, Module};

/// A running average of a model's parameters, which often tests better than the model's last state.
///
/// Buffers are not averaged: they follow the model's. A half type cannot hold small changes, so average in `f32`.
///
/// ```
/// # use shapegrad::prelude::*;
/// let mut weight = Param::new(Tensor::new([1.0_f32]));
/// let mut average = optim::Average::uniform(&weight);
/// average.update(&weight);
/// weight += 2.0;
/// average.update(&weight);
/// assert_eq!(average.model().to_vec(), [2.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Average<M> {
    pub(crate) model: M,
    /// With none, every update has the same weight.
    pub(crate) decay: Option<f64>,
    pub(crate) count: u64,
}

impl<M: Module + Convert<M>> Average<M> {
    /// An exponential moving average: each update keeps `decay` of the old average. The first replaces it.
    ///
    /// # Panics
    /// If `decay` is not from 0 to 1.
    #[track_caller]
    pub fn exponential(model: &M, decay: f64) -> Self {
        Average { decay: Some(Range::UpToOne.check("`decay`", decay)), ..Average::uniform(model) }
    }

    /// The plain mean over all updates, as in stochastic weight averaging.
    pub fn uniform(model: &M) -> Self {
        let mut model: M = model.convert();
        // Running the average must not change the dropout masks of training.
        replace_streams(&mut model, Clone::clone);
        Average { model, decay: None, count: 0 }
    }

    /// Takes in the model's present parameters. The average follows a model that has moved to another device.
    ///
    /// # Panics
    /// If its run-time sizes or its ties differ from those of the model that this was made from.
    #[track_caller]
    pub fn update(&mut self, model: &M) {
        let outline = |model: &M| -> Vec<_> {
            let tensors = model.named_parameters().into_iter().chain(model.named_buffers());
            tensors.map(|(name, tensor)| (name, *tensor.dims())).collect()
        };
        assert!(outline(model) == outline(&self.model), "update: this model has other parameters than its average");
        let device = |model: &M| model.named_parameters().first().map(|(_, value)| value.device());
        if let Some(moved) = device(model).filter(|&found| Some(found) != device(&self.model))
            && let Err(error) = self.model.to_device(&moved)
        {
            panic!("update: {error}");
        }
        self.count += 1;
        let share = self.decay.filter(|_| self.count > 1).map_or(1.0 / self.count as f64, |decay| 1.0 - decay);
        let mut values = model.named_parameters().into_iter().map(|(_, value)| value);
        self.model.update(|_, old| {
            let new: AnyTensor = values.next().expect("the two have the same parameters");
            if share == 1.0 { new } else { old + (new - old) * share }
        });
        let mut buffers = model.named_buffers().into_iter();
        each_buffer(&self.model, |_, cell| cell.set(&buffers.next().expect("the two have the same buffers").1));
    }

    /// The model with the averaged parameters.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The same, to change, as for [`eval`](Module::eval).
    pub fn model_mut(&mut self) -> &mut M {
        &mut self.model
    }
}
