//! What `shapegrad::distributed` amounts to in one process, so that `fashion_mnist` builds where there is no MPI.

use crate::classifiers::{Batch, Images};
use shapegrad::Result;
use shapegrad::data::Loader;
use shapegrad::prelude::*;

type Labelled = (Images, Tensor<shape![Batch], u32>);

/// Rank 0 of 1.
pub struct Cluster;

pub fn run<R>(job: impl FnOnce(&Cluster) -> R) -> R {
    job(&Cluster)
}

impl Cluster {
    pub fn rank(&self) -> usize {
        0
    }

    pub fn size(&self) -> usize {
        1
    }

    pub fn device(&self, name: &str) -> Result<Device> {
        name.parse()
    }

    pub fn broadcast(&self, _model: &mut impl Module) -> Result<()> {
        Ok(())
    }

    pub fn next_share(&self, loader: &mut Loader<&Dataset<Labelled>>) -> Option<(Labelled, usize)> {
        let (x, y) = loader.next()?;
        let count = y.numel();
        Some(((x, y), count))
    }

    pub fn average_grads<M: Differentiable>(&self, _model: &M, _grads: &mut M::Gradient, _count: usize) -> Result<()> {
        Ok(())
    }

    pub fn mean(&self, value: impl Into<f64>, _count: usize) -> Result<f64> {
        Ok(value.into())
    }

    pub fn on_rank_0(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        work()
    }
}
