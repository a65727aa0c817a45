//! Keeping the copies of a model the same.

use super::meeting::{Call, Card};
use super::{Cluster, buckets};
use crate::Result;
use crate::adjoint::{Differentiable, Gradient, scatter};
use crate::device::{Array, kernels};
use crate::graph::AnyTensor;
use crate::nn::visit::{each_buffer, each_place, each_stream, replace_streams};
use crate::nn::{Module, RandomStream};
use crate::optim::paired;

impl Cluster {
    /// Gives every rank the parameters, buffers and random streams of rank 0's model.
    ///
    /// # Errors
    /// If the models differ in their names, shapes, element types, ties, frozen parameters or kinds of device. The
    /// message names the first difference.
    #[track_caller]
    pub fn broadcast(&self, model: &mut impl Module) -> Result<()> {
        if self.size() == 1 {
            return Ok(());
        }
        let (values, positions) = self.with_models_alike(Call::Broadcast, model, 0, |_| {
            self.copy_buffers(0, model)?;
            // A parameter gets storage of its own, or one that is frozen would keep its whole bucket alive.
            let views = self.values_of(0, model.named_parameters())?;
            let values = views.into_iter().map(|view| kernels::copy(&view)?.or_fault()).collect::<Result<Vec<_>>>()?;
            let mut positions: Vec<[u64; 2]> = Vec::new();
            each_stream(model, |_, stream| positions.push(stream.position().into()));
            self.transport.overwrite(0, bytemuck::cast_slice_mut(&mut positions));
            Ok((values, positions))
        })?;
        let (mut values, mut positions) = (values.into_iter(), positions.into_iter());
        model.update(|_, _| values.next().expect("both walks meet the same parameters").into());
        replace_streams(model, |_| {
            let [key, drawn] = positions.next().expect("both walks meet the same streams");
            RandomStream::at(key, drawn)
        });
        Ok(())
    }

    /// Turns the gradient of a loss that is a mean over this rank's `count` examples into that of the mean over the
    /// examples of all ranks. It may come from a derived `grad` or from [`take_grads`](Module::take_grads).
    ///
    /// A parameter that only some ranks used counts as zeros on the others. One that no rank used still has no
    /// gradient, so optimisers skip it. A gradient whose count is 0 is ignored, even if it is NaN.
    ///
    /// Every rank also takes the buffers, such as batch norm's running statistics, of the first rank whose count is
    /// not 0.
    ///
    /// # Errors
    /// If the models differ, as for [`broadcast`](Self::broadcast), or they are on CUDA and NCCL is missing or fails.
    ///
    /// # Panics
    /// If the gradient is another model's.
    #[track_caller]
    pub fn average_grads<M>(&self, model: &M, grads: &mut M::Gradient, count: usize) -> Result<()>
    where
        M: Module + Differentiable,
    {
        if self.size() == 1 && count > 0 {
            return Ok(());
        }
        let own = paired("average_grads", model, grads).into_iter().map(|part| part.filter(|_| count > 0)).collect();
        let means =
            self.with_models_alike(Call::AverageGrads, model, count, |cards| self.average(model, own, &cards))?;
        let mut adjoint = model.blank();
        scatter(&mut adjoint, means);
        *grads = Gradient::from_adjoint(adjoint);
        Ok(())
    }

    /// `own` and the result have an entry for each place of the model.
    fn average(
        &self,
        model: &dyn Module,
        own: Vec<Option<AnyTensor>>,
        cards: &[Card],
    ) -> Result<Vec<Option<AnyTensor>>> {
        // A stream in a branch that only some ranks took is ahead there. All must agree for one checkpoint to serve.
        let mut streams = Vec::new();
        each_stream(model, |_, stream| streams.push(stream));
        let flags = own.iter().map(|part| u64::from(part.is_some()));
        let most = self.transport.maximum(&flags.chain(streams.iter().map(|s| s.position().1)).collect::<Vec<_>>());
        let (is_used, draws) = most.split_at(own.len());
        streams.iter().zip(draws).for_each(|(stream, &drawn)| stream.skip_to(drawn));

        let mut params = Vec::new();
        each_place(model, |_, param| params.push(param.value));
        let used: Vec<_> = (0..own.len()).filter(|&place| is_used[place] == 1).collect();
        // Half floats are added as `f32`, and rounded once.
        let widened = used.iter().map(|&place| {
            let part = own[place].clone().unwrap_or_else(|| params[place].zeros_like());
            kernels::cast(part.array(), params[place].dtype().computed_as())
        });
        let mut parts = widened.collect::<Result<Vec<_>>>()?;
        let weight = cards[self.rank()].count as f64 / cards.iter().map(|card| card.count as f64).sum::<f64>();
        buckets::exchange(&mut parts, |bucket| {
            let weighted = (AnyTensor::from(bucket) * weight).array().clone();
            self.transport.sum(weighted)
        })?;
        self.copy_buffers(cards.iter().position(|card| card.count > 0).unwrap_or(0), model)?;

        let mut means = vec![None; own.len()];
        for (place, part) in used.into_iter().zip(parts) {
            means[place] = Some(kernels::cast(&part, params[place].dtype())?.into());
        }
        Ok(means)
    }

    fn copy_buffers(&self, root: usize, model: &dyn Module) -> Result<()> {
        let mut values = self.values_of(root, model.named_buffers())?.into_iter();
        each_buffer(model, |_, cell| cell.replace(&values.next().expect("both walks meet the same buffers").into()));
        Ok(())
    }

    /// The values that these tensors have on another rank.
    fn values_of(&self, root: usize, named: Vec<(String, AnyTensor)>) -> Result<Vec<Array>> {
        let mut arrays: Vec<_> = named.into_iter().map(|(_, tensor)| tensor.array().clone()).collect();
        buckets::exchange(&mut arrays, |bucket| self.transport.copy_from(root, bucket))?;
        Ok(arrays)
    }
}
