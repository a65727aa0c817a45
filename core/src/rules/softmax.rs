//! Softmax and its logarithm.

use super::fused::Gradients;
use super::{Fused, Over, extreme, fused};
use crate::Result;
use crate::device::cpu::{self, Reduction, Scale};
use crate::device::{Array, Dims};
use crate::graph::{AnyTensor, Call, Form, Saved, Wanted};

#[track_caller]
pub(crate) fn softmax(x: &AnyTensor, axis: usize) -> Call {
    fused("softmax", Softmax { axis, scale: Scale::Probability }, [x])
}

#[track_caller]
pub(crate) fn log_softmax(x: &AnyTensor, axis: usize) -> Call {
    fused("log_softmax", Softmax { axis, scale: Scale::Logarithm }, [x])
}

struct Softmax {
    axis: usize,
    scale: Scale,
}

impl Softmax {
    /// Swaps the axis with the last one, which the kernels work along. Doing so twice undoes it.
    fn swapped(&self, array: &Array) -> Array {
        let mut axes: Dims = (0..array.dims().len()).collect();
        axes.swap(self.axis, array.dims().len() - 1);
        array.view(array.layout().permuted(&axes))
    }
}

impl Fused for Softmax {
    const READS_OUTPUT: bool = true;

    fn form(&self) -> Form {
        Form::Softmax { axis: self.axis, logarithm: self.scale == Scale::Logarithm }
    }

    fn plain(&self, inputs: &[AnyTensor]) -> AnyTensor {
        let (x, over) = (&inputs[0], Over::axis(self.axis).keeping());
        let shifted =
            if x.dims().count() == 0 { x.clone() } else { x - extreme(&x.detach(), over, Reduction::Max).run() };
        let weights = shifted.exp();
        match self.scale {
            Scale::Probability => &weights / weights.sum(over),
            Scale::Logarithm => shifted - weights.sum(over).log(),
        }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        Ok(self.swapped(&cpu::softmax(&self.swapped(inputs[0]), self.scale)?))
    }

    fn run_backward(&self, saved: &Saved, cotangent: &Array, _: Wanted) -> Result<Gradients> {
        let gradient =
            cpu::softmax_backward(&self.swapped(saved.output().array()), &self.swapped(cotangent), self.scale)?;
        Ok([Some(self.swapped(&gradient))].into_iter().collect())
    }
}
